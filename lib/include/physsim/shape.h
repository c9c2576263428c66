/// @file
/// Shapes, and the hull and mesh data that colliders share.
#ifndef PHYSSIM_SHAPE_H
#define PHYSSIM_SHAPE_H

#include "physsim/types.h"

PHYS_BEGIN_DECLS

/// An immutable convex polyhedron. It may be shared between colliders, worlds and threads.
typedef struct phys_hull phys_hull;

/// An immutable two-sided triangle surface with its own tree. Shared like a hull.
typedef struct phys_mesh phys_mesh;

/// Which member of a phys_shape is in use. The first five are convex.
typedef enum phys_shape_type {
    PHYS_SHAPE_SPHERE,
    PHYS_SHAPE_CAPSULE,
    PHYS_SHAPE_BOX,
    PHYS_SHAPE_CYLINDER,
    PHYS_SHAPE_HULL,
    PHYS_SHAPE_MESH,
    PHYS_SHAPE_HEIGHTFIELD, ///< Uses `mesh`. It cannot be on a dynamic body.
} phys_shape_type;

/// A sphere, capsule or cylinder about the origin, with its axis along y.
typedef struct phys_round_shape {
    float radius;      ///< Positive (m).
    float half_height; ///< Of the straight part (m): positive, or 0 for a sphere.
} phys_round_shape;

/// A mesh at some scale. Scaling copies nothing.
typedef struct phys_mesh_shape {
    const phys_mesh *data;
    phys_vec3 scale; ///< No component is zero; a negative one mirrors.
} phys_mesh_shape;

/// A shape in its own frame: a small value, made by the `phys_shape_*` functions below.
typedef struct phys_shape {
    phys_shape_type type;
    union {
        phys_round_shape round;
        phys_vec3 half_extents; ///< Of a box; positive (m).
        const phys_hull *hull;
        phys_mesh_shape mesh;
    };
} phys_shape;

/// A sphere about the origin.
PHYS_API phys_shape phys_shape_sphere(float radius);
/// A capsule along y; `half_height` is that of its straight part.
PHYS_API phys_shape phys_shape_capsule(float radius, float half_height);
/// A box about the origin.
PHYS_API phys_shape phys_shape_box(phys_vec3 half_extents);
/// A true cylinder along y.
PHYS_API phys_shape phys_shape_cylinder(float radius, float half_height);
/// A hull. The shape borrows it; a collider made from the shape keeps it alive.
PHYS_API phys_shape phys_shape_hull(const phys_hull *hull);
/// A mesh or, if it was made as one, a heightfield. It is borrowed as a hull is.
PHYS_API phys_shape phys_shape_mesh(const phys_mesh *mesh, phys_vec3 scale);

/// What a hull is made from. Begin from phys_hull_def_default().
typedef struct phys_hull_def {
    uint32_t size;
    const phys_vec3 *points; ///< Any cloud: duplicates, inner and coplanar points are fine.
    uint32_t point_count;
    phys_vec3 scale; ///< Applied to the points; a negative component mirrors. Default: 1.
    phys_allocator allocator;
} phys_hull_def;

/// What a mesh is made from. Begin from phys_mesh_def_default().
typedef struct phys_mesh_def {
    uint32_t size;
    const phys_vec3 *vertices; ///< Equal vertices are welded.
    uint32_t vertex_count;
    const uint32_t *indices; ///< Three a triangle, in any winding. Those with no area are skipped.
    uint32_t triangle_count;
    phys_allocator allocator;
} phys_mesh_def;

/// What a heightfield is made from. Begin from phys_heightfield_def_default().
typedef struct phys_heightfield_def {
    uint32_t size;
    const float *heights;   ///< Row after row. Rows run along z, columns along x, from the origin.
    uint32_t rows, columns; ///< At least 2. A cell's diagonal joins [r][c] and [r+1][c+1].
    float cell_x, cell_z;   ///< Positive (m). Default: 1.
    phys_allocator allocator;
} phys_heightfield_def;

/// No points, at scale 1.
static inline phys_hull_def phys_hull_def_default(void) {
    phys_hull_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.scale.x = def.scale.y = def.scale.z = 1;
    return def;
}

/// No triangles.
static inline phys_mesh_def phys_mesh_def_default(void) {
    phys_mesh_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    return def;
}

/// No heights, with cells of 1 m.
static inline phys_heightfield_def phys_heightfield_def_default(void) {
    phys_heightfield_def def;
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.cell_x = def.cell_z = 1;
    return def;
}

/// Builds the convex hull of some points. Release it when you no longer need it yourself.
/// @return PHYS_ERROR_DEGENERATE if the points span no volume, PHYS_ERROR_INVALID or _MEMORY.
PHYS_API phys_status phys_hull_create(const phys_hull_def *def, phys_hull **out);

/// Gives up the caller's reference. The data lasts while a collider uses it. Null is ignored.
PHYS_API void phys_hull_release(const phys_hull *hull);

/// Builds a mesh from a copy of the data. Release it when you no longer need it yourself.
/// @return PHYS_ERROR_DEGENERATE if no triangle has area, PHYS_ERROR_INVALID or _MEMORY.
PHYS_API phys_status phys_mesh_create(const phys_mesh_def *def, phys_mesh **out);

/// Builds the mesh of a grid of heights; see phys_mesh_create().
PHYS_API phys_status phys_heightfield_create(const phys_heightfield_def *def, phys_mesh **out);

/// Gives up the caller's reference; see phys_hull_release().
PHYS_API void phys_mesh_release(const phys_mesh *mesh);

/// Whether the mesh encloses a volume. An open mesh weighs as a thin shell and takes no density.
PHYS_API bool phys_mesh_is_closed(const phys_mesh *mesh);

/// A definition from which phys_hull_create() makes this very hull, bit for bit. It borrows from
/// the hull.
PHYS_API phys_hull_def phys_hull_source(const phys_hull *hull);

/// A definition from which phys_mesh_create() makes a mesh that behaves as this one (or this
/// heightfield) does, bit for bit. It borrows from the mesh.
PHYS_API phys_mesh_def phys_mesh_source(const phys_mesh *mesh);

/// The hull's surface, for drawing: triangles wound anticlockwise from outside, borrowed from it.
PHYS_API phys_mesh_def phys_hull_surface(const phys_hull *hull);

PHYS_END_DECLS

#endif
