// A ray against a mesh, in the mesh's unscaled space. The direction is unscaled with the rest, and
// not normalised again, so that the line's parameter stays a distance in metres.
#include "collide/ray.h"
#include "shape/mesh_build.h"
#include "shape/triangle_ray.h"
#include "tree/node.h"

// Fewer lines than this are not worth a walk together.
enum { SMALLEST_VOLLEY = 4 };

typedef struct mesh_cast {
    const phys_mesh *mesh;
    phys_sheared_ray ray;
    phys_vec3 start, motion; // For the walk.
    uint32_t triangle;       // The best so far, or PHYS_NONE.
    double distance;
} mesh_cast;

static inline phys_wide3 unscale(const phys_mesh_shape *shape, phys_wide3 v) {
    phys_vec3 by = shape->scale;
    return by.x == 1 && by.y == 1 && by.z == 1 ? v : wide3_make(v.x / by.x, v.y / by.y, v.z / by.z);
}

// An extreme scale may take the ray beyond the range of a float.
static inline phys_vec3 narrow_within_range(phys_wide3 v) {
    const phys_wide3 most = {FLT_MAX / 4, FLT_MAX / 4, FLT_MAX / 4};
    return wide3_narrow(wide3_max(wide3_min(v, most), wide3_negate(most)));
}

static inline void begin_cast(mesh_cast *cast, const phys_line *line,
                              const phys_mesh_shape *shape) {
    phys_wide3 origin = unscale(shape, line->origin), direction = unscale(shape, line->direction);
    cast->mesh = shape->data;
    cast->ray = sheared_ray_make(origin, direction);
    cast->start = narrow_within_range(origin);
    cast->motion = narrow_within_range(direction);
    cast->triangle = PHYS_NONE;
}

static inline float cast_at_triangle(void *context, uint32_t triangle, float limit) {
    mesh_cast *cast = context;
    double distance;
    if (!sheared_ray_cross(&cast->ray, cast->mesh->vertices.items,
                           &cast->mesh->indices.items[3 * (size_t)triangle], &distance) ||
        !(distance >= 0)) {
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

static void walk_alone(mesh_cast *cast, float limit, const phys_tree_walks *walks) {
    walks->sweep(&cast->mesh->tree, &(phys_aabb){cast->start, cast->start}, &cast->motion, limit,
                 cast_at_triangle, cast);
}

static inline bool finish_cast(const mesh_cast *cast, const phys_line *line,
                               const phys_mesh_shape *shape, phys_chord *chord) {
    if (cast->triangle == PHYS_NONE) {
        return false;
    }
    phys_wide_triangle corners = mesh_wide_triangle(cast->mesh, cast->triangle, WIDE3_ZERO);
    phys_wide3 normal = unscale(shape, wide_triangle_normal(&corners));
    *chord = (phys_chord){cast->distance, cast->distance,
                          wide3_scale(normal, wide3_dot(normal, line->direction) > 0 ? -1 : 1),
                          cast->triangle};
    return true;
}

bool phys_mesh_chord(const phys_line *line, const phys_mesh_shape *shape, float limit,
                     const phys_tree_walks *walks, phys_chord *chord) {
    mesh_cast cast;
    begin_cast(&cast, line, shape);
    walk_alone(&cast, limit, walks);
    return finish_cast(&cast, line, shape, chord);
}

typedef struct mesh_volley {
    phys_volley volley;
    mesh_cast casts[PHYS_VOLLEY_SIZE];
} mesh_volley;

static void cast_all_at_triangle(void *context, uint32_t triangle, uint32_t members) {
    mesh_volley *all = context;
    while (members) {
        uint32_t i = slots_pop(&members);
        all->volley.limits[i] = cast_at_triangle(&all->casts[i], triangle, all->volley.limits[i]);
    }
}

uint32_t phys_mesh_chords(const phys_line *lines, const float *limits, uint32_t members,
                          const phys_mesh_shape *shape, const phys_tree_walks *walks,
                          phys_chord *chords) {
    mesh_volley all;
    uint32_t count = 0, hitting = 0;
    for (uint32_t left = members; left; count++) {
        uint32_t i = slots_pop(&left);
        begin_cast(&all.casts[i], &lines[i], shape);
    }
    // The places of absent lines are filled with one that is present, so as not to widen the beam.
    for (uint32_t i = 0, present = (uint32_t)__builtin_ctz(members); i < PHYS_VOLLEY_SIZE; i++) {
        bool is_member = members >> i & 1;
        const mesh_cast *cast = &all.casts[is_member ? i : present];
        volley_set(&all.volley, i, (phys_aabb){cast->start, cast->start}, cast->motion,
                   is_member ? limits[i] : -1);
    }
    bool is_done = count >= SMALLEST_VOLLEY &&
                   walks->volley(&shape->data->tree, &all.volley, cast_all_at_triangle, &all);
    while (members) {
        uint32_t i = slots_pop(&members);
        if (!is_done) {
            walk_alone(&all.casts[i], all.volley.limits[i], walks);
        }
        hitting |= (uint32_t)finish_cast(&all.casts[i], &lines[i], shape, &chords[i]) << i;
    }
    return hitting;
}
