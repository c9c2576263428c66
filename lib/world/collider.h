// Adding and removing colliders, for the calls that make and remove whole bodies.
#ifndef PHYS_WORLD_COLLIDER_H
#define PHYS_WORLD_COLLIDER_H

#include "world/world.h"

// Checks a definition for a body of this type and density.
phys_status phys_collider_check(const phys_collider_def *def, unsigned type, float density);

// Whether there is room for this many more colliders and one more body.
phys_status phys_colliders_reserve(phys_world *world, uint32_t more);

// Adds a checked collider at the end of a body's list. Its pose and box are not set, and it is in
// no tree.
uint32_t phys_collider_attach(phys_world *world, uint32_t body_slot, const phys_collider_def *def);

// Takes a collider that has no pairs and is in no tree off its body, and frees it.
void phys_collider_detach(phys_world *world, uint32_t slot);

// Puts colliders, from `first` to the end of their body's list, in the tree for `type`. On failure
// none is in it.
bool phys_colliders_enter_tree(phys_world *world, uint32_t first, unsigned type);

// How many exits removing the collider would raise.
uint32_t phys_collider_touch_count(const phys_world *world, const phys_collider *collider);

// Ends a collider's pairs and frees it. With `exit_events`, there must be room to raise them.
void phys_collider_destroy(phys_world *world, uint32_t slot, bool exit_events);

#endif
