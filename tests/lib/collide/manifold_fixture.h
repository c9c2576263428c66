// Random shapes brought into contact, and the checks that every set of manifolds must pass.
#ifndef PHYS_TESTS_MANIFOLD_FIXTURE_H
#define PHYS_TESTS_MANIFOLD_FIXTURE_H

#include "any_taper.h"
#include "collide/distance.h"
#include "collide/manifold.h"
#include "support/random.h"

#include <criterion/criterion.h>

#define MARGIN 0.02f
#define RESTING (-1e-4f)
#define UP ((phys_vec3){0, 1, 0})

typedef struct posed {
    phys_shape shape;
    phys_pose pose;
} posed;

static inline posed posed_at(phys_shape shape, float x, float y, float z) {
    return (posed){shape, {{x, y, z}, QUAT_IDENTITY}};
}

static inline phys_shape hull_of(const phys_vec3 *points, uint32_t count) {
    phys_hull_def def = phys_hull_def_default();
    def.points = points;
    def.point_count = count;
    phys_hull *hull = NULL;
    cr_assert_eq(phys_hull_create(&def, &hull), PHYS_OK);
    return phys_shape_hull(hull);
}

// Between `size` and three times that across. Release it with phys_shape_release().
static inline phys_shape any_convex(test_random *random, int type, float size) {
    phys_vec3 half = random_vec3(random, size / 2, size * 1.5f), points[16];
    float choice = half.z / size - 0.5f;
    switch (type) {
    case PHYS_SHAPE_SPHERE: return phys_shape_sphere(half.x);
    case PHYS_SHAPE_CAPSULE: return any_taper(phys_shape_capsule(half.x / 2, half.y), choice);
    case PHYS_SHAPE_BOX: return phys_shape_box(half);
    case PHYS_SHAPE_CYLINDER: return any_taper(phys_shape_cylinder(half.x, half.y), choice);
    default: break;
    }
    for (int i = 0; i < 16; i++) {
        points[i] = vec3_mul(random_direction(random), half);
    }
    return hull_of(points, 16);
}

// A heightfield about the origin, `width` across.
static inline posed field_of(const float *heights, uint32_t cells, float width) {
    phys_heightfield_def def = phys_heightfield_def_default();
    def.rows = def.columns = cells + 1;
    def.cell_x = def.cell_z = width / (float)cells;
    def.heights = heights;
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_heightfield_create(&def, &mesh), PHYS_OK);
    return posed_at(phys_shape_mesh(mesh, vec3_splat(1)), -width / 2, 0, -width / 2);
}

// The same, with bumps up to `roughness` high.
static inline posed field(test_random *random, uint32_t cells, float width, float roughness) {
    static float heights[101 * 101];
    for (uint32_t i = 0; i < (cells + 1) * (cells + 1); i++) {
        heights[i] = random_float(random, 0, roughness);
    }
    return field_of(heights, cells, width);
}

// Often a quarter turn or close to one, since aligned features are the hard cases.
static inline phys_quat any_rotation(test_random *random) {
    uint32_t kind = random_below(random, 4);
    if (kind < 2) {
        return random_rotation(random);
    }
    phys_vec3 axis = VEC3_ZERO;
    *(random_below(random, 2) ? &axis.x : &axis.z) = (float)random_below(random, 2) * PHYS_PI / 2;
    phys_vec3 wobble = random_vec3(random, -1, 1);
    float size = kind == 2 ? 0 : random_below(random, 2) ? 1e-4f : 1e-2f;
    return quat_mul(phys_quat_from_turn(vec3_scale(wobble, size)), phys_quat_from_turn(axis));
}

static inline phys_closest_points closest_of(const posed *a, const posed *b) {
    phys_closest_points closest;
    phys_find_closest(&a->shape, a->pose, &b->shape, b->pose, FLT_MAX, &closest);
    return closest;
}

// Moves b straight toward a until they are `gap` apart.
static inline void bring_to(const posed *a, posed *b, float gap) {
    phys_closest_points closest = closest_of(a, b);
    b->pose.position = vec3_add_scaled(b->pose.position, closest.normal, gap - closest.distance);
}

static inline phys_manifolds manifolds_with(const posed *a, const posed *b,
                                            phys_manifold_cache *cache) {
    phys_manifolds manifolds;
    phys_find_manifolds(&a->shape, a->pose, &b->shape, b->pose, MARGIN, cache, &manifolds);
    return manifolds;
}

static inline phys_manifolds manifolds_of(const posed *a, const posed *b) {
    phys_manifold_cache cache = {{0}};
    return manifolds_with(a, b, &cache);
}

static inline float distance_from_surface(const posed *shape, phys_vec3 point) {
    posed dot = posed_at(phys_shape_sphere(1e-6f), point.x, point.y, point.z);
    return fabsf(closest_of(shape, &dot).distance);
}

// The box that a manifold's points span.
static inline phys_aabb span_of(const phys_manifold *manifold) {
    phys_aabb span = AABB_EMPTY;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        span = aabb_include(span, manifold->points[i].position);
    }
    return span;
}

static inline bool is_one_manifold(const phys_manifolds *manifolds, phys_vec3 normal, float gap) {
    return manifolds->count == 1 && vec3_distance(manifolds->items[0].normal, normal) < 2e-3f &&
           fabsf(manifolds->gap - gap) < 1e-4f;
}

#endif
