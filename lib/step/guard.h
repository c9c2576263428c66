// The last defence against passing through a static solid, for motion that nothing foresaw: a body
// that is struck, deflected, crushed or moved out of overlap.
#ifndef PHYS_STEP_GUARD_H
#define PHYS_STEP_GUARD_H

#include "step/phases.h"

typedef struct phys_block {
    float time; // The part of the delta that is free.
    phys_touch_note note;
    bool was_inside; // It began against the solid, so it neither bounces nor stops turning.
} phys_block;

typedef enum phys_guard_scope {
    GUARD_FAST, // Colliders that move too little to get through anything are not tested.
    GUARD_ALL,
    GUARD_ESCAPE, // All, but not against the solids that an edit has left them in.
} phys_guard_scope;

// Whether a static solid is in the way of a body's delta from where it is now. Safe from many
// threads.
bool phys_find_block(const phys_world *world, const phys_body *body, const phys_delta_pose *delta,
                     phys_guard_scope scope, phys_block *out);

// The part of `delta` that a block leaves.
phys_delta_pose phys_delta_until(const phys_world *world, const phys_body *body,
                                 phys_delta_pose delta, const phys_block *block);

#endif
