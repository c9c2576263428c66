// A body's mass, from its colliders.
#ifndef PHYS_WORLD_MASS_H
#define PHYS_WORLD_MASS_H

#include "world/world.h"

phys_mass_data phys_body_weigh(const phys_world *world, const phys_body *body);

// Whether a body of this type, with this density from itself or the collider, can carry the shape.
bool phys_body_can_carry(unsigned type, float density, const phys_shape *shape, bool trigger);

#endif
