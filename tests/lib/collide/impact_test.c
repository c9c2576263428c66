#include "any_shape.h"
#include "collide/impact.h"

#include <criterion/criterion.h>

#define TOLERANCE 2.5e-4f

static const phys_held CLOSE = {.distance = 0.002f};

static phys_motion motion_from(phys_pose start, phys_vec3 translation, phys_vec3 turn) {
    return (phys_motion){start, start.position, translation, turn};
}

static phys_motion any_motion(test_random *random, float travel, float turn) {
    phys_motion motion;
    motion.start = any_pose(random, 0.5f);
    motion.translation = vec3_scale(random_direction(random), travel);
    motion.start.position = vec3_add_scaled(motion.start.position, motion.translation, -0.5f);
    motion.pivot = vec3_add(motion.start.position, random_vec3(random, -0.3f, 0.3f));
    motion.turn = random_vec3(random, -turn, turn);
    return motion;
}

static phys_closest_points closest_at(const phys_shape *a, const phys_motion *motion_a,
                                      const phys_shape *b, const phys_motion *motion_b,
                                      float time) {
    return closest_of(a, motion_pose_at(motion_a, time), b, motion_pose_at(motion_b, time));
}

// Up to a time, in steps that could just close the gap at `speed`, but none under `least_step`.
static float least_gap(const phys_shape *a, const phys_motion *motion_a, const phys_shape *b,
                       const phys_motion *motion_b, float until, float speed, float least_step) {
    float least = 1, time = 0;
    while (time < until) {
        float gap = closest_at(a, motion_a, b, motion_b, time).distance;
        least = float_min(least, gap);
        time += float_max(gap / speed, least_step);
    }
    return least;
}

Test(impact, it_is_a_true_touch_with_none_before_it) {
    test_random random = {1};
    int impacts = 0;
    for (int trial = 0; trial < 1470; trial++) {
        phys_shape a = any_shape(&random, trial % SHAPE_TYPES, 0.5f);
        phys_shape b = any_shape(&random, trial / SHAPE_TYPES % SHAPE_TYPES, 0.5f);
        phys_motion motion_a = any_motion(&random, trial % 3 ? 0 : 2, trial % 5 ? 4 : 0);
        phys_motion motion_b = any_motion(&random, 3, trial % 4 ? 4 : 0);
        phys_impact impact = {.time = 1};
        if (phys_find_impact(&a, &motion_a, &b, &motion_b, TOLERANCE, NULL, &impact)) {
            phys_closest_points then = closest_at(&a, &motion_a, &b, &motion_b, impact.time);
            cr_expect_lt(then.distance, TOLERANCE + 1e-5f, "trial %d", trial);
            if (impact.time > 0) {
                phys_vec3 on_b = vec3_add_scaled(impact.point, impact.normal, TOLERANCE / 2);
                float off_a =
                    distance_to_point(&a, motion_pose_at(&motion_a, impact.time), impact.point);
                float off_b = distance_to_point(&b, motion_pose_at(&motion_b, impact.time), on_b);
                cr_expect(then.distance > 0 && fabsf(off_a) < 1e-5f && off_b < TOLERANCE * 0.55f,
                          "trial %d: %g, %g, %g", trial, then.distance, off_a, off_b);
                impacts++;
            }
        }
        float least = least_gap(&a, &motion_a, &b, &motion_b, impact.time, 25, 0.002f);
        cr_expect_gt(least, 0, "trial %d", trial);
        phys_shape_release(&a);
        phys_shape_release(&b);
    }
    cr_assert(impacts > 400 && impacts < 1300, "%d", impacts);
}

Test(impact, so_it_is_for_shapes_that_turn_many_times_on_their_way) {
    test_random random = {3};
    int impacts = 0;
    for (int trial = 0; trial < 294; trial++) {
        phys_shape a = any_shape(&random, trial % SHAPE_TYPES, 0.5f);
        phys_shape b = any_shape(&random, trial / SHAPE_TYPES % SHAPE_TYPES, 0.5f);
        phys_motion motion_a = any_motion(&random, 0, trial % 3 ? 0 : 40);
        phys_motion motion_b = any_motion(&random, 8, 40);
        phys_impact impact = {.time = 1};
        if (phys_find_impact(&a, &motion_a, &b, &motion_b, TOLERANCE, NULL, &impact)) {
            float gap = closest_at(&a, &motion_a, &b, &motion_b, impact.time).distance;
            cr_expect_lt(gap, TOLERANCE + 1e-5f, "trial %d", trial);
            impacts++;
        }
        float least = least_gap(&a, &motion_a, &b, &motion_b, impact.time, 200, 2e-4f);
        cr_expect_gt(least, 0, "trial %d", trial);
        phys_shape_release(&a);
        phys_shape_release(&b);
    }
    cr_assert_gt(impacts, 150);
}

Test(impact, a_tumbling_bullet_stops_at_a_vast_sheet) {
    test_random random = {2};
    phys_shape sheet = level_sheet(1, 2000);
    phys_motion still = motion_from(POSE_IDENTITY, VEC3_ZERO, VEC3_ZERO);
    for (int trial = 0; trial < 500; trial++) {
        phys_shape bullet = any_shape(&random, trial % CONVEX_TYPES, 0.01f);
        phys_pose start = any_pose(&random, 900);
        start.position.y = 3;
        phys_motion flight = motion_from(start, vec3_make(3, -6, 0), random_vec3(&random, -20, 20));
        phys_impact impact;
        cr_assert(phys_find_impact(&sheet, &still, &bullet, &flight, TOLERANCE, &CLOSE, &impact));
        float gap = closest_at(&sheet, &still, &bullet, &flight, impact.time).distance;
        cr_assert(impact.time < 0.501f && gap > 0 && gap < 1.01f * TOLERANCE, "trial %d", trial);
        cr_assert_gt(impact.normal.y, 0.9999f);
        phys_shape_release(&bullet);
    }
    phys_shape_release(&sheet);
}

Test(impact, a_thin_bar_meets_a_post_within_several_turns) {
    phys_shape bar = phys_shape_box(vec3_make(2, 0.005f, 0.005f));
    phys_shape post = phys_shape_capsule(0.005f, 1);
    phys_motion spin = motion_from(POSE_IDENTITY, VEC3_ZERO, vec3_make(0, 6 * PHYS_PI, 0));
    phys_motion near = motion_from(pose_at(0, 0, 1.5f), VEC3_ZERO, VEC3_ZERO);
    phys_motion clear = motion_from(pose_at(0, 0, 2.006f), VEC3_ZERO, VEC3_ZERO);
    phys_impact impact;
    cr_assert(phys_find_impact(&bar, &spin, &post, &near, TOLERANCE, &CLOSE, &impact));
    cr_assert_float_eq(impact.time * 6 * PHYS_PI, acosf(0.01f / 1.5f), TOLERANCE);
    cr_assert_not(phys_find_impact(&bar, &spin, &post, &clear, TOLERANCE, &CLOSE, &impact));
}

Test(impact, rolling_just_above_a_floor_meets_nothing) {
    phys_shape sheet = level_sheet(20, 1);
    phys_motion still = motion_from(POSE_IDENTITY, VEC3_ZERO, VEC3_ZERO);
    const phys_shape wheels[] = {phys_shape_sphere(0.5f), phys_shape_capsule(0.5f, 0.2f),
                                 phys_shape_cylinder(0.5f, 0.2f)};
    phys_pose start = {{0, 0.501f, 0}, quat_normalize((phys_quat){1, 0, 0, 1})};
    phys_motion roll = motion_from(start, vec3_make(5, 0, 0), vec3_make(0, 0, -1000));
    for (int i = 0; i < 3; i++) {
        phys_impact impact;
        cr_assert_not(
            phys_find_impact(&wheels[i], &roll, &sheet, &still, TOLERANCE, NULL, &impact));
    }
    phys_shape_release(&sheet);
}

Test(impact, pieces_that_start_within_the_skip_are_passed_over) {
    phys_shape ball = phys_shape_sphere(0.5f);
    phys_motion still = motion_from(POSE_IDENTITY, VEC3_ZERO, VEC3_ZERO);
    phys_motion fall = motion_from(pose_at(0, 1.001f, 0), vec3_make(0, -1, 0), VEC3_ZERO);
    phys_impact impact;
    cr_assert_not(phys_find_impact(&ball, &still, &ball, &fall, TOLERANCE, &CLOSE, &impact));
    cr_assert(phys_find_impact(&ball, &still, &ball, &fall, TOLERANCE, NULL, &impact));
    cr_assert(impact.time >= 0.001f - TOLERANCE && impact.time < 0.001f);
    fall.start.position.y = 0.9f;
    cr_assert(phys_find_impact(&ball, &still, &ball, &fall, TOLERANCE, NULL, &impact));
    cr_assert_eq(impact.time, 0);
}

// The second search starts from what the first has left.
Test(impact, any_cache_leads_to_the_same_one) {
    test_random random = {4};
    int impacts = 0, rewritten = 0;
    for (int trial = 0; trial < 500; trial++) {
        phys_shape a = any_shape(&random, trial % CONVEX_TYPES, 0.5f);
        phys_shape b = any_shape(&random, trial / CONVEX_TYPES % CONVEX_TYPES, 0.5f);
        phys_motion motion_a = any_motion(&random, 0, 1), motion_b = any_motion(&random, 3, 1);
        phys_manifold_cache first = {{1}};
        for (int i = 1; i < 4; i++) {
            first.words[i] = random_below(&random, 10) << 16 | random_below(&random, 10);
        }
        phys_manifold_cache cache = first;
        phys_impact cold = {.time = 1}, warm = {.time = 1};
        bool hits = phys_find_impact(&a, &motion_a, &b, &motion_b, TOLERANCE, NULL, &cold);
        for (int search = 0; search < 2; search++) {
            bool found =
                phys_find_impact_from(&a, &motion_a, &b, &motion_b, TOLERANCE, NULL, &cache, &warm);
            float gap = closest_at(&a, &motion_a, &b, &motion_b, warm.time).distance;
            cr_assert_eq(found, hits, "trial %d", trial);
            cr_expect(!hits || (gap < TOLERANCE + 1e-5f && (gap > 0 || cold.time == 0)), "trial %d",
                      trial);
            cr_expect_float_eq(warm.time, cold.time, 0.01f, "trial %d", trial);
        }
        bool changed = memcmp(&cache, &first, sizeof cache) != 0;
        cr_expect(hits || !changed, "trial %d", trial);
        impacts += hits;
        rewritten += changed;
        phys_shape_release(&a);
        phys_shape_release(&b);
    }
    cr_assert(impacts > 150 && rewritten > 50, "%d and %d", impacts, rewritten);
}
