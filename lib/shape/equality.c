#include "shape/equality.h"

static bool same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || a == b || (a && b && memcmp(a, b, size) == 0);
}

static bool same_hulls(phys_hull_def a, phys_hull_def b) {
    return a.point_count == b.point_count && vec3_is_zero(vec3_sub(a.scale, b.scale)) &&
           same_bytes(a.points, b.points, a.point_count * sizeof *a.points);
}

static bool same_meshes(phys_mesh_def a, phys_mesh_def b) {
    size_t triangles = a.triangle_count;
    return a.vertex_count == b.vertex_count && triangles == b.triangle_count &&
           a.material_count == b.material_count &&
           same_bytes(a.vertices, b.vertices, a.vertex_count * sizeof *a.vertices) &&
           same_bytes(a.indices, b.indices, 3 * triangles * sizeof *a.indices) &&
           same_bytes(a.materials, b.materials, a.material_count * sizeof *a.materials) &&
           same_bytes(a.triangle_materials, b.triangle_materials,
                      triangles * sizeof *a.triangle_materials);
}

bool phys_shapes_are_equal(const phys_shape *a, const phys_shape *b) {
    if (a->type != b->type) {
        return false;
    }
    switch (a->type) {
    case PHYS_SHAPE_BOX: return vec3_is_zero(vec3_sub(a->half_extents, b->half_extents));
    case PHYS_SHAPE_HULL: return same_hulls(phys_hull_source(a->hull), phys_hull_source(b->hull));
    case PHYS_SHAPE_MESH:
    case PHYS_SHAPE_HEIGHTFIELD:
        return vec3_is_zero(vec3_sub(a->mesh.scale, b->mesh.scale)) &&
               same_meshes(phys_mesh_source(a->mesh.data), phys_mesh_source(b->mesh.data));
    default:
        return a->round.radius == b->round.radius && a->round.half_height == b->round.half_height &&
               phys_shape_radius_top(a) == phys_shape_radius_top(b);
    }
}
