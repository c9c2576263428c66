// The part of a shape that lies under a plane, for buoyancy.
#ifndef PHYS_SHAPE_SUBMERGED_H
#define PHYS_SHAPE_SUBMERGED_H

#include "shape/shape.h"

typedef struct phys_submerged {
    float volume;
    phys_vec3 centre; // Of that volume. Zero if there is none.
} phys_submerged;

// The part where dot(up, x) < level, for a unit `up`; all is in the shape's frame. An open mesh or
// a heightfield is a sheet of SHELL_THICKNESS. It allocates nothing.
phys_submerged phys_shape_submerged(const phys_shape *shape, phys_vec3 up, float level);

#endif
