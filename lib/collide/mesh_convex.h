// A mesh's triangles as convex proxies, in the mesh's own frame.
#ifndef PHYS_COLLIDE_MESH_CONVEX_H
#define PHYS_COLLIDE_MESH_CONVEX_H

#include "collide/convex.h"
#include "shape/mesh.h"

static inline phys_convex convex_of_mesh(const phys_mesh_shape *mesh, uint32_t index) {
    phys_mesh_triangle triangle = mesh_triangle(mesh, index);
    return convex_of_triangle(triangle.points[0], triangle.points[1], triangle.points[2]);
}

// Walks are in single precision. This is what to add to their boxes and limits (m), so that they
// miss no triangle that matters to a query about `box`.
static inline float mesh_walk_padding(const phys_mesh_shape *mesh, phys_aabb box) {
    phys_aabb all = aabb_union(box, mesh_bounds(mesh));
    return 8 * FLT_EPSILON * vec3_largest(vec3_max(vec3_abs(all.min), vec3_abs(all.max)));
}

#endif
