// The part of a checkpoint that is copied whole: all that world/lasting.h lists.
#ifndef PHYS_CHECKPOINT_ARRAYS_H
#define PHYS_CHECKPOINT_ARRAYS_H

#include "world/world.h"

// The values and the arrays' counts, then each array from the start of a line. Empty when zeroed.
typedef ARRAY(phys_cache_line) phys_arrays;

bool phys_arrays_reserve(phys_heap *heap, phys_arrays *arrays, const phys_world *world);
void phys_arrays_save(phys_arrays *arrays, const phys_world *world);
void phys_arrays_restore(const phys_arrays *arrays, phys_world *world);

#endif
