// Triangle meshes and heightfields: their triangles, how those join, and walks over them.
//
// Whatever takes a phys_mesh_shape works in the shape's frame, after scaling. Nothing here
// allocates. A walk may visit triangles that only come close, in an order that depends on the mesh
// and the query alone.
#ifndef PHYS_SHAPE_MESH_H
#define PHYS_SHAPE_MESH_H

#include "math/wide.h"
#include "shape/shape.h"
#include "tree/tree.h"

// Sums over a volume or a surface, about the centre of the mesh's bounds.
typedef struct phys_mesh_moments {
    double amount;       // The volume or area.
    double first[3];     // Of position.
    double second[3][3]; // Of position times position.
    double facing[3];    // For a surface, of the squares of the normal's components.
} phys_mesh_moments;

// What a heightfield was made from.
typedef struct phys_mesh_grid {
    ARRAY(float) heights;
    uint32_t rows, columns;
    float cell_x, cell_z;
} phys_mesh_grid;

struct phys_mesh {
    phys_heap heap;
    atomic_uint references;
    bool is_heightfield;
    bool is_closed;            // If so, its triangles are wound anticlockwise from outside.
    uint32_t triangle_count;   // Each has area.
    ARRAY(phys_vec3) vertices; // No two are equal.
    // Three a triangle. After the triangles come any without area, which may close the surface.
    phys_index_array indices;
    phys_index_array opposite; // Three a triangle; see mesh_opposite_vertex().
    phys_tree tree;            // Its items are the triangles.
    phys_aabb bounds;
    phys_shape_balls balls;
    phys_vec3 marker;                 // A point of the surface, near the balls' centre.
    ARRAY(phys_mesh_moments) moments; // See mesh_mass.c.

    // The user's list of triangles. These two are empty if it matches `indices`.
    phys_index_array numbers; // Where in it each triangle of `indices` is.
    phys_index_array listed;  // Three indices a triangle, for phys_mesh_source().
    ARRAY(phys_material) materials;
    phys_index_array triangle_materials; // In the user's order. If empty, all are 0.
    phys_mesh_grid grid;
};

typedef struct phys_mesh_triangle {
    phys_vec3 points[3];
    uint32_t vertices[3]; // The points' indices. Edge i runs from point i to point (i + 1) % 3.
} phys_mesh_triangle;

static inline uint32_t mesh_triangle_count(const phys_mesh *mesh) { return mesh->triangle_count; }

static inline phys_vec3 mesh_vertex(const phys_mesh_shape *shape, uint32_t vertex) {
    return vec3_mul(shape->data->vertices.items[vertex], shape->scale);
}

static inline phys_mesh_triangle mesh_triangle(const phys_mesh_shape *shape, uint32_t triangle) {
    const uint32_t *at = &shape->data->indices.items[3 * (size_t)triangle];
    return (phys_mesh_triangle){
        {mesh_vertex(shape, at[0]), mesh_vertex(shape, at[1]), mesh_vertex(shape, at[2])},
        {at[0], at[1], at[2]}};
}

// The third vertex of the triangle across an edge, or PHYS_NONE at a border. Where several meet at
// the edge, it is that of the one which continues this triangle most flatly.
static inline uint32_t mesh_opposite_vertex(const phys_mesh *mesh, uint32_t triangle, int edge) {
    return mesh->opposite.items[3 * (size_t)triangle + (size_t)edge];
}

// The tight box in the shape's frame.
static inline phys_aabb mesh_bounds(const phys_mesh_shape *shape) {
    phys_vec3 a = vec3_mul(shape->data->bounds.min, shape->scale);
    phys_vec3 b = vec3_mul(shape->data->bounds.max, shape->scale);
    return (phys_aabb){vec3_min(a, b), vec3_max(a, b)};
}

void phys_mesh_retain(const phys_mesh *mesh);

// As phys_shape_mass_of() and phys_shape_balls_of(), in constant time.
phys_shape_mass phys_mesh_mass(const phys_mesh_shape *shape);
phys_shape_balls phys_mesh_balls(const phys_mesh_shape *shape);

// Whether the mesh is closed, and a point of the shape's frame is inside it and not on it. Where
// parts overlap is inside.
bool phys_mesh_contains(const phys_mesh_shape *shape, phys_wide3 point);

// Visits each triangle whose bounds overlap `box`.
void phys_mesh_walk_box(const phys_mesh_shape *shape, phys_aabb box, phys_tree_visit *visit,
                        void *context);

// Visits each triangle whose bounds `box` meets as it moves by t * `motion`, for t from 0 to
// `limit` (which may be INFINITY), roughly the earliest first. The visitor's limit is in t too.
void phys_mesh_walk_sweep(const phys_mesh_shape *shape, phys_aabb box, phys_vec3 motion,
                          float limit, phys_tree_narrow *visit, void *context);

// Visits each triangle whose bounds are within `limit` (m) of `box`, roughly the nearest first. A
// visitor that has found an overlap returns 0, and goes on to see all whose bounds overlap `box`.
void phys_mesh_walk_near(const phys_mesh_shape *shape, phys_aabb box, float limit,
                         phys_tree_narrow *visit, void *context);

// Visits each pair of triangles whose bounds are within `limit` (m) of each other, roughly the
// nearest first. `b_in_a` is b's pose in a's frame.
void phys_mesh_walk_pairs(const phys_mesh_shape *a, const phys_mesh_shape *b, phys_pose b_in_a,
                          float limit, phys_tree_narrow_pair *visit, void *context);

#endif
