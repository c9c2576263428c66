// Bodies whose boxes overlap but whose courses do not cross have no pair, and gain one in time.
#include "stage.h"

static phys_body_id flying_ball(phys_world *world, phys_vec3 position, phys_vec3 velocity) {
    phys_body_id ball = rig_body(world, PHYS_BODY_DYNAMIC, phys_shape_sphere(0.5f),
                                 (phys_pose){position, QUAT_IDENTITY}, 1);
    OK(phys_body_set_velocity(world, ball, velocity, VEC3_ZERO));
    return ball;
}

static float distance_between(const phys_world *world, phys_body_id a, phys_body_id b) {
    return vec3_distance(rig_state(world, a).position, rig_state(world, b).position);
}

Test(course, balls_that_fly_in_file_have_no_pairs) {
    phys_world *world = rig_world(0);
    for (int i = 0; i < 10; i++) {
        flying_ball(world, vec3_make(1.5f * (float)i, 0, 0), vec3_make(30, 0, 0));
    }
    for (int step = 0; step < 30; step++) {
        STEP_RAISES(world, "");
        cr_assert_eq(phys_world_get_stats(world).pairs, 0);
    }
    rig_finish(world);
}

Test(course, a_ball_that_is_stopped_at_any_time_is_hit_by_the_one_behind) {
    for (int when = 0; when < 24; when++) {
        phys_world *world = rig_world(0);
        phys_body_id first = flying_ball(world, vec3_make(1.4f, 0, 0), vec3_make(30, 0, 0));
        phys_body_id second = flying_ball(world, VEC3_ZERO, vec3_make(30, 0, 0));
        rig_run(world, when / 2 + 1);
        OK(when % 2 ? phys_body_set_asleep(world, first, true)
                    : phys_body_set_velocity(world, first, VEC3_ZERO, VEC3_ZERO));
        STEP_RAISES(world, "+");
        cr_assert_geq(distance_between(world, first, second), 0.995f);
        rig_finish(world);
    }
}

Test(course, a_ball_that_falls_asleep_at_speed_is_hit_by_the_one_behind) {
    for (int steps = 1; steps < 8; steps++) {
        phys_world_def def = phys_world_def_default();
        def.sleep_speed = 100;
        def.sleep_time = (float)steps / def.hz;
        phys_world *world = stage_world(def);
        stage_floor(world);
        phys_body_id first = flying_ball(world, vec3_make(1.3f, 0.5f, 0), vec3_make(10, 0, 0));
        phys_body_id second = flying_ball(world, vec3_make(0, 0.5f, 0), vec3_make(10, 0, 0));
        phys_body_def restless;
        OK(phys_body_get_def(world, second, &restless));
        restless.can_sleep = false;
        OK(phys_body_update(world, second, &restless));
        bool slept = false;
        for (int step = 0; step < 30; step++) {
            stage_step(world);
            slept |= rig_state(world, first).asleep;
            cr_assert_geq(distance_between(world, first, second), 0.99f);
        }
        cr_assert(slept);
        rig_finish(world);
    }
}

// The self-check finds any pair that is missing, from the bodies' own places and motions.
Test(course, a_swarm_never_lacks_a_pair) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        phys_world *world = rig_world(0);
        test_random random = {seed};
        phys_vec3 origin = vec3_splat(seed % 2 ? 3000 : 0);
        phys_vec3 wind = vec3_scale(random_direction(&random), 10 * (float)seed);
        for (uint32_t i = 0; i < 192; i++) {
            phys_body_id body = stage_heap_body(world, origin, i);
            OK(phys_body_set_velocity(
                world, body, vec3_add_scaled(wind, random_direction(&random), 2), VEC3_ZERO));
        }
        for (int step = 0; step < 40; step++) {
            OK(phys_world_step(world));
            rig_check(world);
        }
        cr_assert_gt(phys_world_get_stats(world).events, 50);
        rig_finish(world);
    }
}

// Its bounds are those of its own box, whose corners move further than any point of it.
Test(course, a_mesh_that_turns_slowly_stays_in_its_box) {
    const phys_vec3 tips[] = {{3, 0, 0}, {0, 3, 0}, {0, 0, 3}, {-3, 0, 0}, {0, -3, 0}, {0, 0, -3}};
    const uint32_t corners[] = {0, 1, 2, 3, 4, 5};
    phys_mesh *mesh = NULL;
    phys_mesh_def def = {
        .vertices = tips, .vertex_count = 6, .indices = corners, .triangle_count = 2};
    OK(phys_mesh_create(&def, &mesh));
    phys_world *world = rig_world(0);
    phys_body_id body = rig_body(world, PHYS_BODY_KINEMATIC, phys_shape_mesh(mesh, vec3_splat(1)),
                                 POSE_IDENTITY, 1);
    OK(phys_body_set_velocity(world, body, VEC3_ZERO, vec3_make(0, 0.02f, 0.02f)));
    for (int step = 0; step < 100; step++) {
        STEP_RAISES(world, "");
    }
    rig_finish(world);
    phys_mesh_release(mesh);
}

Test(course, a_body_that_creeps_stays_in_its_box_and_meets_what_is_ahead) {
    phys_world *world = rig_world(0);
    phys_body_id plank = stage_box(world, PHYS_BODY_DYNAMIC, VEC3_ZERO, vec3_make(1, 0.1f, 0.1f));
    OK(phys_body_set_velocity(world, plank, VEC3_ZERO, vec3_make(0, 0, 0.1f)));
    phys_body_id ball = flying_ball(world, vec3_make(10, 0, 0), vec3_make(0.1f, 0, 0));
    stage_box(world, PHYS_BODY_STATIC, vec3_make(11.5f, 0, 0), vec3_splat(0.5f));
    for (int step = 0; step < 400; step++) {
        stage_step(world);
    }
    cr_assert_float_eq(rig_state(world, ball).position.x, 10.5f, 0.002f);
    rig_finish(world);
}
