// The signed distance between any two shapes.
#ifndef PHYS_COLLIDE_DISTANCE_H
#define PHYS_COLLIDE_DISTANCE_H

#include "collide/convex.h"

// As phys_shape_closest_points(), for checked input. If the shapes are more than `reach` apart it
// may return false and set only `distance`, to a lower bound that is over `reach`. Two surfaces
// that cross have a distance below zero. It allocates nothing.
bool phys_find_closest(const phys_shape *a, phys_pose pose_a, const phys_shape *b, phys_pose pose_b,
                       float reach, phys_closest_points *out);

// The same between any shape and a proxy, with nothing rounded.
bool phys_shape_convex_separation(const phys_shape *shape, const phys_pose *pose,
                                  const phys_convex *proxy, double reach, phys_separation *out);

// The same for a mesh. If it is true, `triangle` is the one that gave the answer.
bool phys_mesh_convex_separation(const phys_mesh_shape *mesh, const phys_pose *pose,
                                 const phys_convex *proxy, double reach, phys_separation *out,
                                 uint32_t *triangle);

#endif
