#include "any_shape.h"
#include "collide/near_miss.h"

#include <criterion/criterion.h>

#define CLEARANCE 2.5e-4f

static phys_motion any_motion(test_random *random, float turn) {
    phys_pose start = any_pose(random, 0.6f);
    return (phys_motion){start, vec3_add(start.position, random_vec3(random, -0.2f, 0.2f)),
                         random_vec3(random, -0.3f, 0.3f), random_vec3(random, -turn, turn)};
}

Test(near_miss, is_claimed_of_no_hit_and_of_most_clear_misses) {
    test_random random = {1};
    int clear = 0, proved = 0;
    for (int trial = 0; trial < 1000; trial++) {
        phys_shape a = any_shape(&random, trial % CONVEX_TYPES, 0.5f);
        phys_shape b = any_shape(&random, trial / CONVEX_TYPES % CONVEX_TYPES, 0.5f);
        bool is_gentle = trial % 3 != 0;
        phys_motion motion_a = any_motion(&random, 0.1f);
        phys_motion motion_b = any_motion(&random, is_gentle ? 0.1f : 1.5f);
        phys_vec3 hint = trial % 2 ? random_direction(&random) : VEC3_ZERO;
        phys_miss miss;
        bool misses = phys_prove_miss(&a, &motion_a, &b, &motion_b, hint, CLEARANCE, &miss);
        float least = FLT_MAX;
        for (int i = 0; i <= 16 && least > 0; i++) {
            float time = (float)i / 16;
            float distance =
                closest_of(&a, motion_pose_at(&motion_a, time), &b, motion_pose_at(&motion_b, time))
                    .distance;
            cr_assert(!misses || i > 0 || miss.gap < distance + 3e-5f, "trial %d", trial);
            least = float_min(least, distance);
        }
        cr_assert(!misses || least > CLEARANCE, "trial %d", trial);
        clear += is_gentle && least > 0.05f;
        proved += is_gentle && least > 0.05f && misses;
        phys_shape_release(&a);
        phys_shape_release(&b);
    }
    cr_assert(clear > 200 && proved > clear - clear / 20, "%d of %d", proved, clear);
}

Test(near_miss, a_rod_that_spins_about_its_length_is_no_wider_for_it) {
    phys_shape rods[] = {phys_shape_capsule(0.03f, 1), phys_shape_cylinder(0.03f, 1)};
    phys_shape post = phys_shape_sphere(0.01f);
    phys_motion spin = {POSE_IDENTITY, .turn = {0, 2, 0}};
    phys_motion beside = {pose_at(0.042f, 0.9f, 0), .pivot = {0.042f, 0.9f, 0}};
    // Its tip goes once round a circle 4 cm across, and ends where it began.
    phys_motion wobble = {POSE_IDENTITY, .turn = {0.04f * PHYS_PI, 2 * PHYS_PI, 0}};
    phys_miss miss;
    for (int i = 0; i < 2; i++) {
        cr_expect(phys_prove_miss(&rods[i], &spin, &post, &beside, VEC3_ZERO, CLEARANCE, &miss));
        cr_expect_not(
            phys_prove_miss(&rods[i], &wobble, &post, &beside, VEC3_ZERO, CLEARANCE, &miss));
    }
}

Test(near_miss, a_bar_that_swings_through_a_post_is_clear_only_at_its_ends) {
    phys_shape bar = phys_shape_box(vec3_make(1, 0.01f, 0.01f)), post = phys_shape_sphere(0.01f);
    phys_motion swing = {{VEC3_ZERO, phys_quat_from_turn(vec3_make(0, -0.3f, 0))},
                         .turn = {0, 0.6f, 0}};
    phys_motion near = {pose_at(1, 0, 0), .pivot = {1, 0, 0}};
    phys_motion far = {pose_at(1.1f, 0, 0), .pivot = {1.1f, 0, 0}};
    phys_miss miss;
    cr_assert_not(phys_prove_miss(&bar, &swing, &post, &near, VEC3_ZERO, CLEARANCE, &miss));
    cr_assert(phys_prove_miss(&bar, &swing, &post, &far, VEC3_ZERO, CLEARANCE, &miss));
}
