// The time-of-impact clamp: the last defence against passing through an immovable solid, for motion
// that nothing foresaw: a body that is struck, deflected, crushed or moved out of overlap.
#ifndef PHYS_STEP_GUARD_H
#define PHYS_STEP_GUARD_H

#include "step/phases.h"

typedef struct phys_block {
    float time; // The part of the delta that is free.
    phys_touch_note note;
    uint32_t state;   // The solid's.
    bool was_inside;  // It began against the solid, so it neither bounces nor stops turning.
    phys_vec3 beyond; // If so, the rest of the path of the part that is stopped, turning included.
} phys_block;

typedef enum phys_guard_scope {
    GUARD_FAST, // Colliders that move too little to get through anything are not tested.
    GUARD_ALL,
    GUARD_ESCAPE, // All, but not against the solids that an edit has left them in.
} phys_guard_scope;

typedef struct phys_guard {
    const phys_world *world;
    const phys_body *body;
    phys_guard_scope scope;
    // Until the solver's deltas are applied, a kinematic body that does not turn is a static solid
    // in its own frame of reference, and blocks as one. This holds all of those; later it is null.
    const phys_aabb *kinematic;
    const phys_strike *bend; // Where the path may leave its chord, or null.
} phys_guard;

// What a guard's `kinematic` is to be, after the solver.
phys_aabb phys_kinematic_bounds(phys_world *world);

// Whether a solid is in the way of the body's delta from where it is now. Safe from many threads.
bool phys_find_block(const phys_guard *guard, const phys_delta_pose *delta, phys_block *out);

// The part of `delta` that a block leaves.
phys_delta_pose phys_delta_until(phys_guard guard, phys_delta_pose delta, const phys_block *block);

#endif
