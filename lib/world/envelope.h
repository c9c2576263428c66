// The boxes that an envelope gives to the parts of a compound.
#ifndef PHYS_WORLD_ENVELOPE_H
#define PHYS_WORLD_ENVELOPE_H

#include "world/world.h"

// Holds a compound as it makes a motion from where it is now.
phys_envelope phys_envelope_ahead(const phys_world *world, const phys_body *body,
                                  const phys_delta_pose *delta);

// As phys_collider_refit(), for a compound's envelope. The second is for a new prediction within a
// step, and only ever adds to it.
bool phys_envelope_refit(const phys_world *world, phys_compound *compound,
                         const phys_delta_pose *delta, phys_vec3 detour);
bool phys_envelope_extend(const phys_world *world, phys_compound *compound);

// From a part's bounds in the body's frame to its box in the world.
phys_aabb phys_envelope_box(const phys_envelope *envelope, phys_aabb part);

// The same for the boxes of a node. That of a child node holds those of all the parts below it.
void phys_envelope_node(const phys_envelope *envelope, const phys_tree_node *node,
                        phys_tree_node *out);

#endif
