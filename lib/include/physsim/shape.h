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

/// In place of a triangle or a material, where there is none.
#define PHYS_NO_INDEX UINT32_MAX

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
    float radius;      ///< Positive (m). If it is tapered, that of the bottom, which may be 0.
    float half_height; ///< Of the straight part (m): positive, or 0 for a sphere.
    float radius_top;  ///< Read only if it is tapered (m). It may be 0 if `radius` is not.
    bool tapered;      ///< False for a sphere.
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
/// The convex hull of two balls: one of `radius` at y = -half_height, and one of `radius_top` at
/// y = half_height. With equal radii it is phys_shape_capsule().
PHYS_API phys_shape phys_shape_tapered_capsule(float radius, float radius_top, float half_height);
/// The convex hull of two discs, placed likewise: a cone if one radius is 0. With equal radii it is
/// phys_shape_cylinder().
PHYS_API phys_shape phys_shape_tapered_cylinder(float radius, float radius_top, float half_height);
/// A hull. The shape borrows it; a collider made from the shape keeps it alive.
PHYS_API phys_shape phys_shape_hull(const phys_hull *hull);
/// A mesh or, if it was made as one, a heightfield. It is borrowed as a hull is.
PHYS_API phys_shape phys_shape_mesh(const phys_mesh *mesh, phys_vec3 scale);

/// The radius at the top of a sphere, capsule or cylinder, tapered or not (m).
static inline float phys_shape_radius_top(const phys_shape *shape) {
    return shape->round.tapered ? shape->round.radius_top : shape->round.radius;
}

/// The surface of some triangles of a mesh, in place of their collider's. Begin from
/// phys_material_default().
typedef struct phys_material {
    float friction;             ///< Not negative. Default: 0.5.
    float restitution;          ///< 0 to 1. Default: 0.
    float rolling_resistance;   ///< Not negative. Default: 0.
    phys_vec3 surface_velocity; ///< In the body's frame, as a collider's is (m/s). Default: 0.
} phys_material;

/// The surface of a default collider.
static inline phys_material phys_material_default(void) {
    phys_material material;
    memset(&material, 0, sizeof material);
    material.friction = 0.5f;
    return material;
}

/// What a hull is made from. Begin from phys_hull_def_default().
typedef struct phys_hull_def {
    const phys_vec3 *points; ///< Any cloud: duplicates, inner and coplanar points are fine.
    uint32_t point_count;
    phys_vec3 scale; ///< Applied to the points; a negative component mirrors. Default: 1.
    phys_allocator allocator;
} phys_hull_def;

/// What a mesh is made from. Begin from phys_mesh_def_default().
typedef struct phys_mesh_def {
    const phys_vec3 *vertices; ///< Equal vertices are welded.
    uint32_t vertex_count;
    const uint32_t *indices; ///< Three a triangle, in any winding. Those with no area are skipped.
    uint32_t triangle_count;
    phys_allocator allocator;
    const phys_material *materials; ///< With none, the mesh has its collider's surface.
    uint32_t material_count;
    const uint32_t *triangle_materials; ///< An index for each triangle. If null, all are 0.
} phys_mesh_def;

/// What a heightfield is made from. Begin from phys_heightfield_def_default().
///
/// A height of NaN is a hole: it takes away the four cells around it. Triangles are numbered two to
/// a cell, row after row, holes included; a cell's first has the corner [r+1][c].
typedef struct phys_heightfield_def {
    const float *heights;   ///< Row after row. Rows run along z, columns along x, from the origin.
    uint32_t rows, columns; ///< At least 2. A cell's diagonal joins [r][c] and [r+1][c+1].
    float cell_x, cell_z;   ///< Positive (m). Default: 1.
    phys_allocator allocator;
    const phys_material *materials; ///< As for a mesh.
    uint32_t material_count;
    const uint32_t *triangle_materials; ///< 2 * (rows - 1) * (columns - 1) indices, or null.
} phys_heightfield_def;

/// New heights for a rectangle of a heightfield.
typedef struct phys_height_patch {
    const float *heights; ///< `rows` times `columns`, row after row. NaN makes a hole.
    uint32_t first_row, first_column;
    uint32_t rows, columns; ///< At least 1. The rectangle lies within the grid.
} phys_height_patch;

/// No points, at scale 1.
static inline phys_hull_def phys_hull_def_default(void) {
    phys_hull_def def;
    memset(&def, 0, sizeof def);
    def.scale.x = def.scale.y = def.scale.z = 1;
    return def;
}

/// No triangles.
static inline phys_mesh_def phys_mesh_def_default(void) {
    phys_mesh_def def;
    memset(&def, 0, sizeof def);
    return def;
}

/// No heights, with cells of 1 m.
static inline phys_heightfield_def phys_heightfield_def_default(void) {
    phys_heightfield_def def;
    memset(&def, 0, sizeof def);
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

/// Makes a new heightfield from an old one, which stays as it is, and with its allocator. The new
/// one behaves as if phys_heightfield_create() had made it, bit for bit.
/// @return As phys_mesh_create(); PHYS_ERROR_INVALID also if `field` is no heightfield.
PHYS_API phys_status phys_heightfield_edit(const phys_mesh *field, const phys_height_patch *patch,
                                           phys_mesh **out);

/// Gives up the caller's reference; see phys_hull_release().
PHYS_API void phys_mesh_release(const phys_mesh *mesh);

/// Whether the mesh encloses a volume. An open mesh weighs as a thin shell and takes no density.
PHYS_API bool phys_mesh_is_closed(const phys_mesh *mesh);

/// A definition from which phys_hull_create() makes this very hull, bit for bit. It borrows from
/// the hull.
PHYS_API phys_hull_def phys_hull_source(const phys_hull *hull);

/// A definition from which phys_mesh_create() makes a mesh that behaves as this one (or this
/// heightfield) does, bit for bit. It borrows from the mesh. Triangles keep their numbers and
/// materials, so one that was skipped is there as {0, 0, 0}.
PHYS_API phys_mesh_def phys_mesh_source(const phys_mesh *mesh);

/// The definition of a heightfield, borrowed from it. For any other mesh it has no heights.
PHYS_API phys_heightfield_def phys_heightfield_source(const phys_mesh *field);

/// The hull's surface, for drawing: triangles wound anticlockwise from outside, borrowed from it.
PHYS_API phys_mesh_def phys_hull_surface(const phys_hull *hull);

PHYS_END_DECLS

#endif
