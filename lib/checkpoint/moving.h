// The part of a checkpoint that holds the kinematic and dynamic bodies, their colliders and their
// tree. They are found through the motion states, so static bodies are never looked at.
#ifndef PHYS_CHECKPOINT_MOVING_H
#define PHYS_CHECKPOINT_MOVING_H

#include "checkpoint/collider_copy.h"

typedef struct phys_body_copy {
    phys_body record;
    uint32_t slot;
} phys_body_copy;

// Empty when zeroed.
typedef struct phys_moving {
    ARRAY(phys_body_copy) bodies;
    ARRAY(phys_collider_copy) colliders;
    phys_tree nodes;
    phys_dynamic_tree tree; // For its counts: it owns no array.
} phys_moving;

void phys_moving_free(phys_heap *heap, phys_moving *moving);
bool phys_moving_reserve(phys_heap *heap, phys_moving *moving, const phys_world *world);
void phys_moving_save(phys_moving *moving, const phys_world *world);

// Lets go of those that the world has now; and, once its pools are resized, puts back the saved.
void phys_moving_clear(phys_world *world);
void phys_moving_restore(const phys_moving *moving, phys_world *world);

#endif
