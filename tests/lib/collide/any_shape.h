// Random shapes and poses of every type, for the tests of distances, sweeps and impacts.
#ifndef PHYS_TESTS_ANY_SHAPE_H
#define PHYS_TESTS_ANY_SHAPE_H

#include "physsim/geometry.h"
#include "shape/shape.h"
#include "support/random.h"

enum { CONVEX_TYPES = 5, SHAPE_TYPES = 7 };

// From a tenth of `size` to `size` in each half extent. Give it to phys_shape_release().
phys_shape any_shape(test_random *random, int type, float size);

// Within `spread` of the origin on each axis. One in four is square to the axes and on a coarse
// grid, which makes ties and parallel features.
phys_pose any_pose(test_random *random, float spread);

// A level grid of `cells` by `cells` squares about the origin, as a mesh.
phys_shape level_sheet(uint32_t cells, float cell_size);

phys_pose pose_at(float x, float y, float z);

phys_closest_points closest_of(const phys_shape *a, phys_pose pose_a, const phys_shape *b,
                               phys_pose pose_b);

// The signed distance from a shape's surface to a point.
float distance_to_point(const phys_shape *shape, phys_pose pose, phys_vec3 point);

#endif
