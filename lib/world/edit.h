// The one door for changes to a body: it wakes what the change affects, keeps queries right at
// once, and tells the next step where to look. None of this can fail.
#ifndef PHYS_WORLD_EDIT_H
#define PHYS_WORLD_EDIT_H

#include "world/compound.h"

// Lists the body for the next step with these BODY_* bits, and does no more.
void phys_body_list(phys_world *world, uint32_t slot, unsigned edits);

// Wakes the body and all that it touches or is joined to.
void phys_body_disturb(phys_world *world, const phys_body *body);

// Both of those: what follows any change.
void phys_body_edit(phys_world *world, uint32_t slot, unsigned edits);

// In place of that, for a body that is out of the simulation and is to stay asleep. It loses its
// velocities, forces and goal.
void phys_body_leave_asleep(phys_world *world, uint32_t slot);

// Brings the body's boxes, and the trees, up to date with its pose and prediction.
void phys_body_refit(phys_world *world, const phys_body *body);

// The same after a move within a step, which the boxes must hold too. Colliders that are now to be
// searched around are added to `moved`, if given, which must have room.
void phys_body_refit_after(phys_world *world, const phys_body *body, const phys_delta_pose *last,
                           phys_index_array *moved);

// Puts the body at a checked pose, with BODY_SHIFTED or BODY_PLACED.
void phys_body_relocate(phys_world *world, uint32_t slot, phys_pose pose, unsigned edits);

// Shifts a dynamic body out of an overlap, during a step.
void phys_body_nudge(phys_world *world, uint32_t state, phys_vec3 translation);

// What follows a change of its colliders or type.
void phys_body_reshape(phys_world *world, uint32_t slot);

// The same for one collider of a static body that is new or changed, and is in its tree. The body's
// other colliders, and what rests on them, are left alone.
void phys_collider_patch(phys_world *world, uint32_t slot);

// Makes the next step find the contacts of the collider's pairs from nothing.
void phys_collider_rebind(phys_world *world, const phys_collider *collider);

// The first of the body's colliders that its edits may bear on.
static inline uint32_t body_first_edited(const phys_body *body) {
    return body->edits == BODY_PATCHED && body->patched_from > 0 ? body->patched_from - 1
                                                                 : body->first_collider;
}

// Makes the next step look for pairs around the collider. A compound is searched as a whole.
static inline void collider_search_again(const phys_world *world, phys_collider *collider) {
    if (collider_is_part(world, collider)) {
        compound_of(world, body_at(world, collider->body))->moved = true;
    } else {
        collider->moved = true;
    }
}

#endif
