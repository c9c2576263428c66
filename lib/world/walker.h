// What the world keeps for a walker: a kinematic body that has slid since the last step.
#ifndef PHYS_WORLD_WALKER_H
#define PHYS_WORLD_WALKER_H

#include "base/sort.h"
#include "physsim/types.h"

// A body's latest slides, so that what stands on it can follow.
typedef struct phys_stride {
    uint64_t step;   // How many the world had made.
    uint64_t order;  // Counts the world's slides from 1; 0 if the body has made none.
    phys_vec3 moved; // By all of its slides since that step.
} phys_stride;

// What a walker is to the solver, at one contact with a dynamic body.
typedef struct phys_stand_in {
    uint32_t contact;
} phys_stand_in;

// None of this outlasts a step.
typedef struct phys_walker_scratch {
    phys_keyed_array bodies;        // The walkers, lowest first. `detail` counts their stand-ins.
    ARRAY(phys_stand_in) stand_ins; // In the same order.
    phys_keyed_array by_contact;
} phys_walker_scratch;

static inline void walker_scratch_free(phys_heap *heap, phys_walker_scratch *scratch) {
    ARRAY_FREE(heap, scratch->bodies);
    ARRAY_FREE(heap, scratch->stand_ins);
    ARRAY_FREE(heap, scratch->by_contact);
}

#endif
