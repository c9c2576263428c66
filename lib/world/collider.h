// Adding and removing colliders, for the calls that make and remove whole bodies.
#ifndef PHYS_WORLD_COLLIDER_H
#define PHYS_WORLD_COLLIDER_H

#include "world/world.h"

// Checks a definition for a body of this type and density.
phys_status phys_collider_check(const phys_collider_def *def, unsigned type, float density);

// Whether there is room for these colliders, which have been checked, and one more body.
phys_status phys_colliders_reserve(phys_world *world, const phys_collider_def *defs,
                                   uint32_t count);

// Takes a checked definition, for whose traits there is room, into a collider's record. It takes a
// reference to the shape, and brings nothing else up to date.
void phys_collider_define(phys_world *world, uint32_t slot, const phys_collider_def *def);

// Adds a checked collider at the end of a body's list. Its pose and box are not set, and it is in
// no tree.
uint32_t phys_collider_attach(phys_world *world, uint32_t body_slot, const phys_collider_def *def);

// Takes a collider that has no pairs and is in no tree off its body, and frees it.
void phys_collider_detach(phys_world *world, uint32_t slot);

// Puts colliders, from `first` to the end of their body's list, in the tree for `type`. On failure
// none is in it.
bool phys_colliders_enter_tree(phys_world *world, uint32_t first, unsigned type);

// Makes room for the exits that ending all of the body's pairs would raise.
bool phys_body_reserve_exits(phys_world *world, const phys_body *body);

// Ends a collider's pairs and takes it out of its tree. With `exit_events`, there must be room to
// raise them.
void phys_collider_withdraw(phys_world *world, uint32_t slot, bool exit_events);

// The same, and frees it.
void phys_collider_destroy(phys_world *world, uint32_t slot, bool exit_events);

// The start of a report to the observer.
static inline phys_edit collider_edit(const phys_world *world, phys_edit_kind kind,
                                      phys_collider_id id) {
    uint32_t body = collider_at(world, id.index)->body;
    return (phys_edit){.kind = kind, .body = body_id_of(world, body), .collider = id};
}

#endif
