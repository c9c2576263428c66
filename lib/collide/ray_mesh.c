// A ray against a mesh, in the mesh's unscaled space. The direction is unscaled with the rest, and
// not normalised again, so that the line's parameter stays a distance in metres.
#include "collide/ray.h"
#include "shape/mesh_build.h"
#include "shape/triangle_ray.h"

typedef struct mesh_cast {
    const phys_mesh *mesh;
    phys_sheared_ray ray;
    uint32_t triangle; // The best so far, or PHYS_NONE.
    double distance;
} mesh_cast;

static float cast_at_triangle(void *context, uint32_t triangle, float limit) {
    mesh_cast *cast = context;
    double distance;
    if (!sheared_ray_cross(&cast->ray, cast->mesh->vertices.items,
                           &cast->mesh->indices.items[3 * (size_t)triangle], &distance) ||
        !(distance >= 0 && distance <= FLT_MAX)) {
        return limit;
    }
    float rounded = (float)distance;
    if (rounded > limit || (rounded == limit && triangle > cast->triangle)) {
        return limit;
    }
    cast->triangle = triangle;
    cast->distance = distance;
    return rounded;
}

static phys_wide3 divide(phys_wide3 v, phys_vec3 by) {
    return wide3_make(v.x / by.x, v.y / by.y, v.z / by.z);
}

// An extreme scale may take the ray beyond the range of a float.
static phys_vec3 narrow_within_range(phys_wide3 v) {
    const phys_wide3 most = {FLT_MAX / 4, FLT_MAX / 4, FLT_MAX / 4};
    return wide3_narrow(wide3_max(wide3_min(v, most), wide3_negate(most)));
}

bool phys_mesh_chord(const phys_line *line, const phys_mesh_shape *shape, float limit,
                     const phys_tree_walks *walks, phys_chord *chord) {
    bool is_scaled = shape->scale.x != 1 || shape->scale.y != 1 || shape->scale.z != 1;
    phys_wide3 origin = is_scaled ? divide(line->origin, shape->scale) : line->origin;
    phys_wide3 direction = is_scaled ? divide(line->direction, shape->scale) : line->direction;
    mesh_cast cast = {shape->data, sheared_ray_make(origin, direction), PHYS_NONE, 0};
    phys_vec3 start = narrow_within_range(origin), motion = narrow_within_range(direction);
    walks->sweep(&shape->data->tree, &(phys_aabb){start, start}, &motion, limit, cast_at_triangle,
                 &cast);
    if (cast.triangle == PHYS_NONE) {
        return false;
    }
    phys_wide_triangle corners = mesh_wide_triangle(shape->data, cast.triangle, WIDE3_ZERO);
    phys_wide3 normal = wide_triangle_normal(&corners);
    normal = wide3_scale(normal, wide3_dot(normal, direction) > 0 ? -1 : 1);
    *chord = (phys_chord){cast.distance, cast.distance,
                          is_scaled ? divide(normal, shape->scale) : normal};
    return true;
}
