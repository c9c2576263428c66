#include "any_shape.h"
#include "shape/mesh.h"

#include <criterion/criterion.h>

// Of the surface above the centre, along a direction of the world, once the shape has turned.
static float height_after(const phys_shape *shape, phys_vec3 centre, phys_vec3 turn, phys_vec3 up) {
    phys_vec3 own = quat_unrotate(phys_quat_from_turn(turn), up);
    return phys_shape_height(shape, own) - vec3_dot(centre, own);
}

// The distance between two convex sets is the greatest difference in their heights.
Test(swing, no_turn_moves_a_surface_further_than_its_bound) {
    test_random random = {1};
    for (int trial = 0; trial < 1000; trial++) {
        phys_shape shape = any_shape(&random, trial % CONVEX_TYPES, 0.5f);
        phys_shape_balls balls = phys_shape_balls_of(&shape);
        phys_vec3 turn = vec3_mul(random_vec3(&random, -1, 1),
                                  trial % 3 ? vec3_make(0.02f, 2, 0.02f) : vec3_splat(0.3f));
        float bound = phys_shape_swing_by(&shape, balls, turn);
        cr_assert_leq(bound, vec3_length(turn) * phys_shape_swing(&shape, balls) + 1e-6f);
        for (int i = 0; i < 30; i++) {
            phys_vec3 up = random_direction(&random);
            float moved = height_after(&shape, balls.centre, turn, up) -
                          height_after(&shape, balls.centre, VEC3_ZERO, up);
            cr_assert_leq(fabsf(moved), bound + 1e-6f, "trial %d", trial);
        }
        phys_shape_release(&shape);
    }
}

Test(swing, nor_any_vertex_of_a_stretched_or_mirrored_mesh) {
    test_random random = {2};
    for (int trial = 0; trial < 100; trial++) {
        phys_shape shape = any_shape(&random, CONVEX_TYPES + trial % 2, 0.5f);
        shape.mesh.scale = vec3_make(trial % 3 ? -1 : 1, 8, 0.5f);
        phys_shape_balls balls = phys_shape_balls_of(&shape);
        phys_vec3 turn = vec3_mul(random_vec3(&random, -1, 1), vec3_make(0.02f, 0.5f, 0.02f));
        float bound = phys_shape_swing_by(&shape, balls, turn);
        for (uint32_t i = 0; i < shape.mesh.data->vertices.count; i++) {
            phys_vec3 arm = vec3_sub(mesh_vertex(&shape.mesh, i), balls.centre);
            cr_assert_leq(vec3_distance(quat_rotate(phys_quat_from_turn(turn), arm), arm),
                          bound + 1e-6f, "trial %d", trial);
        }
        phys_shape_release(&shape);
    }
}

Test(swing, a_roll_about_the_length_counts_only_the_girth) {
    phys_shape beam = phys_shape_box(vec3_make(0.3f, 5, 0.4f)), log = phys_shape_capsule(0.5f, 5);
    phys_vec3 roll = {0, 0.1f, 0};
    cr_expect_float_eq(phys_shape_swing_by(&beam, phys_shape_balls_of(&beam), roll), 0.05f, 1e-7f);
    cr_expect_eq(phys_shape_swing_by(&log, phys_shape_balls_of(&log), roll), 0);
    phys_shape barrel = phys_shape_cylinder(0.5f, 1);
    cr_expect_eq(phys_shape_swing_by(&barrel, phys_shape_balls_of(&barrel), roll), 0);
}
