#include "math/rotation.h"
#include "math/trig.h"
#include "support/random.h"

#include <criterion/criterion.h>

Test(trig, agrees_with_the_c_library_to_a_float) {
    test_random random = {1};
    for (int i = 0; i < 5000; i++) {
        float angle = random_float(&random, -100, 100);
        phys_sin_cos turn = phys_sin_cos_of(angle);
        cr_assert_float_eq(turn.sin, sin((double)angle), 1e-7);
        cr_assert_float_eq(turn.cos, cos((double)angle), 1e-7);
        phys_vec3 v = random_vec3(&random, -3, 3);
        cr_assert_float_eq(phys_atan2(v.y, v.x), atan2((double)v.y, (double)v.x), 3e-7);
    }
}

Test(rotation, accepting_twice_changes_no_bit) {
    test_random random = {2};
    for (int i = 0; i < 5000; i++) {
        float size = i % 2 ? random_float(&random, 0.1f, 10) : i % 4 ? 1e-30f : 1e30f;
        phys_quat once = quat_scale(random_rotation(&random), size);
        cr_assert(phys_quat_accept(&once));
        cr_assert_float_eq(quat_dot(once, once), 1, 2e-6);
        phys_quat twice = once;
        cr_assert(phys_quat_accept(&twice));
        cr_assert(once.x == twice.x && once.y == twice.y && once.z == twice.z && once.w == twice.w);
    }
    cr_assert_not(phys_quat_accept(&(phys_quat){0}));
    cr_assert_not(phys_quat_accept(&(phys_quat){0, NAN, 0, 1}));
}

Test(rotation, a_turn_is_the_same_by_series_and_by_angle) {
    test_random random = {3};
    for (int i = 0; i < 2000; i++) {
        phys_vec3 axis = random_direction(&random);
        float angle = random_float(&random, 0, 1);
        phys_quat a = phys_quat_from_turn(vec3_scale(axis, angle));
        phys_quat b = phys_quat_from_axis_angle(vec3_scale(axis, 7), angle);
        cr_assert_lt(vec3_distance(quat_vector(a), quat_vector(b)) + fabsf(a.w - b.w), 1e-6f);
    }
}

Test(rotation, interpolation_takes_the_short_way) {
    phys_quat quarter = phys_quat_from_axis_angle(vec3_make(0, 1, 0), PHYS_PI / 2);
    phys_pose half =
        phys_pose_interpolate(POSE_IDENTITY, (phys_pose){{2, 0, 0}, quat_scale(quarter, -1)}, 0.5f);
    phys_vec3 moved = pose_apply(half, vec3_make(1, 0, 0));
    cr_assert_lt(vec3_distance(moved, vec3_make(1 + sqrtf(0.5f), 0, -sqrtf(0.5f))), 1e-6f);
}

Test(matrix, inverts_tiny_and_huge_inertias) {
    const float sizes[] = {1e-20f, 1, 1e20f};
    test_random random = {4};
    for (int i = 0; i < 3; i++) {
        phys_mat3 m = mat3_turn_tensor(mat3_diagonal(vec3_scale(vec3_make(1, 2, 3), sizes[i])),
                                       random_rotation(&random));
        phys_vec3 v = random_direction(&random);
        cr_assert_lt(vec3_distance(mat3_apply(phys_mat3_inverse(m), mat3_apply(m, v)), v), 1e-5f);
    }
    cr_assert(vec3_is_zero(phys_mat3_inverse(mat3_diagonal(vec3_make(1, 0, 1))).x));
}

Test(rotation, a_turn_is_read_back_with_its_whole_revolutions) {
    test_random random = {5};
    for (int i = 0; i < 2000; i++) {
        float angle = random_float(&random, 0.1f, 6.1f) + 2 * PHYS_PI * (float)(i % 3);
        phys_vec3 turn = vec3_scale(random_direction(&random), angle);
        phys_quat q = quat_scale(phys_quat_from_turn(turn), i % 2 ? 1.0f : -1.0f);
        phys_vec3 near = vec3_add(turn, random_vec3(&random, -1, 1));
        cr_assert_lt(vec3_distance(phys_turn_from_quat(q, near), turn), 1e-3f);
    }
}
