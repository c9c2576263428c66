#include "manifold_fixture.h"

#ifndef ROUNDS
#define ROUNDS 120
#endif

static float height_along(const posed *shape, phys_vec3 direction) {
    return vec3_dot(direction, shape->pose.position) +
           phys_shape_height(&shape->shape, quat_unrotate(shape->pose.rotation, direction));
}

static float gap_along(const posed *a, const posed *b, phys_vec3 normal) {
    return -height_along(b, vec3_negate(normal)) - height_along(a, normal);
}

// What is wrong with the manifolds of two convex shapes, or null.
static const char *fault_in(const posed *a, const posed *b, const phys_manifolds *manifolds) {
    float truth = closest_of(a, b).distance, least = FLT_MAX;
    if (manifolds->count == 0) {
        bool holds =
            manifolds->gap > MARGIN && gap_along(a, b, manifolds->axis) > manifolds->gap - 1e-4f;
        return holds ? NULL : "no manifold, and no axis that parts them";
    }
    const phys_manifold *manifold = &manifolds->items[0];
    if (manifolds->count != 1 || fabsf(manifolds->gap - truth) > 1e-4f) {
        return "the gap is not the distance";
    }
    if (gap_along(a, b, manifold->normal) < truth - 3e-4f) {
        return "the normal is not that of the shortest move";
    }
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        phys_manifold_point point = manifold->points[i];
        phys_vec3 on_a = vec3_add_scaled(point.position, manifold->normal, -point.separation);
        float slack = 3e-4f + (point.separation - truth) + float_max(-truth, 0);
        if (distance_from_surface(b, point.position) > slack ||
            distance_from_surface(a, on_a) > slack) {
            return "a point is off its surface";
        }
        least = float_min(least, point.separation);
    }
    return fabsf(least - truth) > 1.5e-4f ? "the deepest point is missing" : NULL;
}

static void check_pair(const posed *a, const posed *b, phys_manifold_cache *cache, int round) {
    phys_manifolds manifolds = manifolds_with(a, b, cache);
    const char *fault = fault_in(a, b, &manifolds);
    if (fault) {
        cr_expect_fail("types %d and %d, round %d: %s (gap %g, distance %g)", a->shape.type,
                       b->shape.type, round, fault, manifolds.gap, closest_of(a, b).distance);
    }
}

typedef void pair_trial(test_random *random, const posed *a, posed *b, int round);

static void for_random_pairs(uint64_t seed, int rounds, pair_trial *trial) {
    test_random random = {seed};
    for (int round = 0; round < 25 * rounds; round++) {
        float size = round / 25 % 4 == 0 ? 0.02f : 0.5f;
        posed a = posed_at(any_convex(&random, round % 5, size), 0, 0, 0);
        posed b = posed_at(any_convex(&random, round / 5 % 5, size), 0, 0, 0);
        a.pose.rotation = any_rotation(&random);
        b.pose.rotation = any_rotation(&random);
        b.pose.position = random_vec3(&random, -2 * size, 2 * size);
        trial(&random, &a, &b, round);
        phys_shape_release(&a.shape);
        phys_shape_release(&b.shape);
    }
}

static void try_afresh(test_random *random, const posed *a, posed *b, int round) {
    check_pair(a, b, &(phys_manifold_cache){{0}}, round);
    const float gaps[] = {0.03f, random_float(random, 0, MARGIN), 5e-5f, 0, RESTING, -3e-3f};
    for (size_t i = 0; i < sizeof gaps / sizeof *gaps; i++) {
        bring_to(a, b, gaps[i]);
        check_pair(a, b, &(phys_manifold_cache){{0}}, round);
    }
    b->pose.position = a->pose.position;
    check_pair(a, b, &(phys_manifold_cache){{0}}, round);
}

Test(manifold_convex, agrees_with_the_distance_at_any_depth) {
    for_random_pairs(1, ROUNDS / 3, try_afresh);
}

static void try_tumbling(test_random *random, const posed *a, posed *b, int round) {
    phys_manifold_cache cache = {{0}};
    phys_quat turn = phys_quat_from_turn(random_vec3(random, -0.03f, 0.03f));
    for (int step = 0; step < 8; step++) {
        bring_to(a, b, step % 4 == 0 ? 0.01f : RESTING);
        check_pair(a, b, &cache, round);
        b->pose.rotation = quat_normalize(quat_mul(turn, b->pose.rotation));
    }
}

Test(manifold_convex, follows_a_tumbling_pair_through_its_cache) {
    for_random_pairs(2, ROUNDS / 3, try_tumbling);
}

static void try_any_cache(test_random *random, const posed *a, posed *b, int round) {
    phys_manifold_cache cache;
    for (int i = 0; i < 4; i++) {
        cache.words[i] = (uint32_t)random_bits(random) & (i > 0 && round % 2 ? 0x70007 : ~0u);
    }
    bring_to(a, b, round % 3 ? RESTING : 0.01f);
    check_pair(a, b, &cache, round);
}

Test(manifold_convex, any_cache_is_safe) { for_random_pairs(3, ROUNDS, try_any_cache); }

// The way out at the top is still the shortest of those near it.
Test(manifold_convex, a_sunken_shape_that_slides_to_an_edge_is_let_out_at_the_side) {
    phys_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = vec3_make(i & 1 ? 0.5f : -0.5f, i & 2 ? 0.5f : -0.5f, i & 4 ? 0.5f : -0.5f);
    }
    posed cube = posed_at(hull_of(corners, 8), 0, 0, 0);
    const phys_shape riders[] = {cube.shape, phys_shape_cylinder(0.5f, 0.5f)};
    for (size_t i = 0; i < sizeof riders / sizeof *riders; i++) {
        phys_manifold_cache cache = {{0}};
        posed rider = posed_at(riders[i], 0.7f, 0.97f, 0.1f);
        phys_manifolds manifolds = manifolds_with(&cube, &rider, &cache);
        cr_expect(is_one_manifold(&manifolds, UP, -0.03f));
        rider.pose.position.x = 0.999f;
        manifolds = manifolds_with(&cube, &rider, &cache);
        cr_expect(is_one_manifold(&manifolds, vec3_make(1, 0, 0), -0.001f), "%g", manifolds.gap);
    }
    phys_shape_release(&cube.shape);
}

// Expects a manifold that pushes up, whose points are up to `width` apart.
static void expect_support(posed below, posed above, uint32_t points, float width) {
    phys_manifolds manifolds = manifolds_of(&below, &above);
    cr_assert(is_one_manifold(&manifolds, UP, RESTING));
    const phys_manifold *manifold = &manifolds.items[0];
    cr_assert_eq(manifold->point_count, points);
    for (uint32_t i = 0; i < points; i++) {
        float farthest = 0;
        for (uint32_t j = 0; j < points; j++) {
            farthest = float_max(farthest, vec3_distance(manifold->points[i].position,
                                                         manifold->points[j].position));
        }
        cr_expect_float_eq(farthest, width, 1e-3);
    }
}

static posed lying(phys_shape shape, float x, float y) {
    return (posed){shape, {{x, y, 0}, phys_quat_from_turn(vec3_make(0, 0, PHYS_PI / 2))}};
}

Test(manifold_convex, resting_shapes_are_held_across_their_whole_width) {
    posed floor = posed_at(phys_shape_box(vec3_make(1000, 1, 1000)), 700, -1, -300);
    phys_shape box = phys_shape_box(vec3_make(0.01f, 0.005f, 0.02f));
    phys_shape capsule = phys_shape_capsule(0.2f, 0.5f), cylinder = phys_shape_cylinder(0.2f, 0.5f);
    expect_support(floor, posed_at(box, 0, 0.005f + RESTING, 0), 4, hypotf(0.02f, 0.04f));
    expect_support(floor, lying(capsule, 0, 0.2f + RESTING), 2, 1);
    expect_support(floor, lying(cylinder, 0, 0.2f + RESTING), 2, 1);
    expect_support(floor, posed_at(cylinder, 0, 0.5f + RESTING, 0), 4, 0.4f);
    expect_support(posed_at(box, 0, 0, 0), posed_at(box, 0, 0.01f + RESTING, 0), 4,
                   hypotf(0.02f, 0.04f));
    expect_support(lying(capsule, 0, 0), lying(capsule, 0.25f, 0.4f + RESTING), 2, 0.75f);
    expect_support(lying(cylinder, 0, 0), lying(cylinder, 0.25f, 0.4f + RESTING), 2, 0.75f);
    expect_support(posed_at(cylinder, 0, 0, 0), posed_at(cylinder, 0, 1 + RESTING, 0), 4, 0.4f);
}

Test(manifold_convex, faces_of_many_corners_are_held_at_their_rim) {
    enum { SIDES = 500 };
    phys_vec3 points[2 * SIDES];
    for (int i = 0; i < SIDES; i++) {
        float angle = 2 * PHYS_PI * (float)i / SIDES;
        points[i] = vec3_make(cosf(angle), 0.5f, sinf(angle));
        points[i + SIDES] = vec3_make(cosf(angle), -0.5f, sinf(angle));
    }
    posed below = posed_at(hull_of(points, 2 * SIDES), 0, 0, 0);
    posed above = posed_at(below.shape, 0, 1 + RESTING, 0);
    phys_manifolds manifolds = manifolds_of(&below, &above);
    cr_assert(is_one_manifold(&manifolds, UP, RESTING));
    cr_expect_eq(manifolds.items[0].point_count, 4);
    phys_aabb span = span_of(&manifolds.items[0]);
    cr_expect(span.min.x < -0.65f && span.max.x > 0.65f && span.min.z < -0.65f &&
              span.max.z > 0.65f);
    phys_shape_release(&below.shape);
}
