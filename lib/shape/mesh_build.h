// The stages that make a mesh, in their order. Those that return false have run out of memory.
#ifndef PHYS_SHAPE_MESH_BUILD_H
#define PHYS_SHAPE_MESH_BUILD_H

#include "math/wide.h"
#include "shape/mesh.h"

// So that three indices a triangle, and eight slots a node, can be counted in 32 bits.
enum { MOST_TRIANGLES = 1 << 28 };

// A mesh with more triangles than this on one edge is open. It keeps the time linear.
enum { MOST_SIDES_ON_AN_EDGE = 64 };

// An empty mesh with one reference, or null.
phys_mesh *phys_mesh_allocate(phys_allocator allocator);

// Fills one of a new mesh's arrays.
#define MESH_COPY(mesh, array, from, length)                                                       \
    ((length) == 0 ||                                                                              \
     (ARRAY_RESET(&(mesh)->heap, (mesh)->array, length) &&                                         \
      memcpy((mesh)->array.items, from, (mesh)->array.count * sizeof *(mesh)->array.items)))

// Sets the vertices, indices, numbers and triangle count from a checked definition. Vertices and
// triangles with area keep their order.
bool phys_mesh_weld(phys_mesh *mesh, const phys_mesh_def *def);

// Sets the opposite vertices and whether the mesh is closed, and then winds it. It needs the tree.
// If it drops repeated triangles, both must be made again.
bool phys_mesh_connect(phys_mesh *mesh);

// Sets the moments and the balls.
bool phys_mesh_measure(phys_mesh *mesh);

// Decides whether the first `triangle_count` triangles enclose a volume, and if they do, winds them
// outward. `rings` leads from each side (3 * triangle + edge) to the next on the same edge.
bool phys_mesh_try_closing(phys_mesh *mesh, const uint32_t *rings, uint32_t triangle_count);

// Drops the copies of triangles that keep the mesh from being closed. `rings` covers all indices.
bool phys_mesh_drop_repeats(phys_mesh *mesh, const uint32_t *rings);

// Whether a point is inside a closed mesh, and not on it. If `parts` is given, it numbers the
// triangles' connected parts, and those of `skipped_part` are left out.
bool phys_mesh_encloses(const phys_mesh *mesh, phys_vec3 point, const uint32_t *parts,
                        uint32_t skipped_part);

// The side that follows this one in its triangle, and so starts where this one ends.
static inline uint32_t side_next(uint32_t side) { return side % 3 == 2 ? side - 2 : side + 1; }

// The vertex of its triangle that a side does not touch.
static inline uint32_t side_apex(const phys_mesh *mesh, uint32_t side) {
    return mesh->indices.items[side_next(side_next(side))];
}

typedef struct phys_wide_triangle {
    phys_wide3 a, b, c;
} phys_wide_triangle;

static inline phys_wide_triangle wide_triangle_about(const phys_vec3 *vertices,
                                                     const uint32_t indices[3], phys_wide3 origin) {
    return (phys_wide_triangle){wide3_sub(wide3_from(vertices[indices[0]]), origin),
                                wide3_sub(wide3_from(vertices[indices[1]]), origin),
                                wide3_sub(wide3_from(vertices[indices[2]]), origin)};
}

// Unscaled, and seen from `origin`.
static inline phys_wide_triangle mesh_wide_triangle(const phys_mesh *mesh, uint32_t triangle,
                                                    phys_wide3 origin) {
    return wide_triangle_about(mesh->vertices.items, &mesh->indices.items[3 * (size_t)triangle],
                               origin);
}

// Its length is twice the area.
static inline phys_wide3 wide_triangle_normal(const phys_wide_triangle *triangle) {
    return wide3_cross(wide3_sub(triangle->b, triangle->a), wide3_sub(triangle->c, triangle->a));
}

// The signed volume of the tetrahedron that it forms with the origin.
static inline double wide_triangle_volume(const phys_wide_triangle *triangle) {
    return wide3_dot(triangle->a, wide_triangle_normal(triangle)) / 6;
}

#endif
