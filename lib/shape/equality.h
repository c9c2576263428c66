// Comparing shapes by what they are, since where a hull or mesh is kept must not show in a result.
#ifndef PHYS_SHAPE_EQUALITY_H
#define PHYS_SHAPE_EQUALITY_H

#include "shape/shape.h"

// For valid shapes. It reads a hull's or mesh's data only if the two do not share it.
bool phys_shapes_are_equal(const phys_shape *a, const phys_shape *b);

#endif
