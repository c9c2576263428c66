// Sliding among things that move, and what a slide reports.
#include "slide_course.h"
#include "support/allocator.h"

static const phys_vec3 forward = {2, -1, 0}, still = {0, -1, 0};
static const phys_vec3 deck = {2, 0.1f, 2}, below = {0, -0.1f, 0};

Test(slide, it_rides_a_platform_any_way) {
    const phys_vec3 velocities[] = {{1, 0.5f, 0}, {0, -8, 2}, {0, 20, 0}, {30, 0, 0}};
    for (int i = 0; i < 4; i++) {
        FOR_VARIANTS(c) {
            set_motion(&c, add_box(&c, PHYS_BODY_KINEMATIC, below, deck), velocities[i], VEC3_ZERO);
            add_walker(&c, VEC3_ZERO);
            walk(&c, still, 30);
            ASSERT_NEAR(c, vec3_distance(c.feet, vec3_scale(velocities[i], 0.5f)), 0, 0.003f);
            ASSERT_COUNT(c, c.airborne, 0);
            ASSERT_COUNT(c, c.events[PHYS_EVENT_COLLISION_EXIT], 0);
        }
    }
}

Test(slide, it_goes_round_with_a_turntable) {
    FOR_VARIANTS(c) {
        set_motion(&c, add_box(&c, PHYS_BODY_KINEMATIC, below, deck), VEC3_ZERO,
                   (phys_vec3){0, PHYS_PI, 0});
        add_walker(&c, (phys_vec3){1, 0, 0});
        walk(&c, still, 30);
        ASSERT_NEAR(c, vec3_distance(c.feet, (phys_vec3){0, 0, -1}), 0, 0.005f);
        ASSERT_NEAR(c, vec3_length(c.result.ground_velocity), PHYS_PI, 0.02f);
        ASSERT_COUNT(c, c.airborne, 0);
    }
}

Test(slide, it_rides_a_body_that_slides_before_or_after_it) {
    for (int order = 0; order < 2; order++) {
        FOR_VARIANTS(c) {
            phys_body_id cart = add_box(&c, PHYS_BODY_KINEMATIC, below, deck);
            add_walker(&c, (phys_vec3){0, 0.002f, 0});
            walk(&c, still, 1);
            phys_slide_def def = c.def;
            def.velocity = quat_rotate(c.frame.rotation, (phys_vec3){3, -2, 0});
            for (int frame = 0; frame < 30; frame++) {
                phys_body_slide(c.world, order ? cart : c.walker, order ? &def : &c.def, NULL);
                phys_body_slide(c.world, order ? c.walker : cart, order ? &c.def : &def, NULL);
                phys_world_step(c.world);
            }
            walk(&c, still, 2);
            ASSERT_NEAR(c, vec3_distance(c.feet, (phys_vec3){1.5f, -1, 0}), 0, 0.003f);
        }
    }
}

Test(slide, a_moving_wall_shoves_it_but_not_through_a_static_one) {
    const float speeds[] = {2, 60};
    for (int i = 0; i < 2; i++) {
        FOR_VARIANTS(c) {
            add_floor(&c);
            add_box(&c, PHYS_BODY_STATIC, (phys_vec3){2.6f, 0, 0}, (phys_vec3){0.01f, 5, 5});
            phys_body_id wall = add_box(&c, PHYS_BODY_KINEMATIC, (phys_vec3){-0.55f, 0, 0},
                                        (phys_vec3){0.05f, 4, 4});
            set_motion(&c, wall, (phys_vec3){speeds[i], 0, 0}, VEC3_ZERO);
            add_walker(&c, VEC3_ZERO);
            walk(&c, still, (int)(120 / speeds[i]));
            ASSERT_NEAR(c, c.feet.x, 1.8f, 0.005f);
            ASSERT_COUNT(c, c.state.on_wall, true);
            walk(&c, still, 40);
            ASSERT_COUNT(c, c.feet.x < 2.3f && fabsf(c.feet.y) < 0.01f, true);
        }
    }
}

Test(slide, it_pushes_a_crate_without_flicker) {
    FOR_VARIANTS(c) {
        add_floor(&c);
        phys_body_id crate =
            add_box(&c, PHYS_BODY_DYNAMIC, (phys_vec3){1, 0.4f, 0}, (phys_vec3){0.5f, 0.4f, 0.5f});
        add_walker(&c, VEC3_ZERO);
        walk(&c, forward, 60);
        ASSERT_NEAR(c, c.feet.x, 1.9f, 0.1f);
        ASSERT_NEAR(c, c.feet.y, 0, 0.002f);
        ASSERT_NEAR(c, position_of(&c, crate).x - c.feet.x, 0.83f, 0.02f);
        ASSERT_COUNT(c, c.events[PHYS_EVENT_COLLISION_ENTER], 2);
        ASSERT_COUNT(c, c.events[PHYS_EVENT_COLLISION_EXIT], 0);
    }
}

Test(slide, its_path_crosses_triggers_up_to_a_wall) {
    FOR_VARIANTS(c) {
        add_floor(&c);
        phys_collider_def sheet = solid(phys_shape_box((phys_vec3){0.01f, 0.5f, 2}));
        sheet.trigger = true;
        add_body(&c, PHYS_BODY_STATIC, (phys_vec3){2, 0, 0}, &sheet, 1);
        add_body(&c, PHYS_BODY_STATIC, (phys_vec3){5, 0, 0}, &sheet, 1);
        add_box(&c, PHYS_BODY_STATIC, (phys_vec3){4, 0, 0}, (phys_vec3){0.1f, 5, 5});
        add_walker(&c, VEC3_ZERO);
        walk(&c, (phys_vec3){400, -1, 0}, 1);
        ASSERT_COUNT(c, c.events[PHYS_EVENT_TRIGGER_ENTER], 1);
        ASSERT_COUNT(c, c.events[PHYS_EVENT_TRIGGER_EXIT], 0);
        walk(&c, still, 1);
        ASSERT_COUNT(c, c.events[PHYS_EVENT_TRIGGER_ENTER], 1);
        ASSERT_COUNT(c, c.events[PHYS_EVENT_TRIGGER_EXIT], 1);
    }
}

Test(slide, filters_apply_and_no_gravity_is_added) {
    FOR_VARIANTS(c) {
        phys_collider_def wall = solid(phys_shape_box((phys_vec3){0.1f, 5, 5}));
        wall.mask = 2;
        add_body(&c, PHYS_BODY_STATIC, (phys_vec3){1, 0, 0}, &wall, 1);
        add_walker(&c, VEC3_ZERO);
        walk(&c, (phys_vec3){4, 0, 0}, 30);
        ASSERT_NEAR(c, vec3_distance(c.feet, (phys_vec3){2, 0, 0}), 0, 0.001f);
        ASSERT_COUNT(c, vec3_is_zero(c.state.velocity) && !c.result.support.generation, true);
    }
}

Test(slide, groups_apply_and_a_disabled_body_meets_nothing) {
    course c = course_begin(0);
    phys_collider_def wall = solid(phys_shape_box((phys_vec3){0.1f, 5, 5}));
    phys_collider_def ball = solid(phys_shape_sphere(0.3f));
    wall.group = ball.group = 7;
    add_body(&c, PHYS_BODY_STATIC, (phys_vec3){1, 0, 0}, &wall, 1);
    wall.group = 8;
    add_body(&c, PHYS_BODY_STATIC, (phys_vec3){2, 0, 0}, &wall, 1);
    c.walker = add_body(&c, PHYS_BODY_KINEMATIC, VEC3_ZERO, &ball, 1);
    walk(&c, (phys_vec3){6, 0, 0}, 30);
    ASSERT_NEAR(c, c.feet.x, 1.6f, 0.002f);
    cr_assert_eq(phys_body_set_enabled(c.world, c.walker, false), PHYS_OK);
    walk(&c, (phys_vec3){6, 0, 0}, 10);
    ASSERT_NEAR(c, c.feet.x, 2.6f, 0.002f);
    phys_world_destroy(c.world);
}

Test(slide, steep_faces_hold_it_up_together) {
    const float rises[] = {1.2f, 5};
    for (int i = 0; i < 2; i++) {
        FOR_VARIANTS(c) {
            ADD_GROUND(&c, {-2, 2 * rises[i]}, {0, 0}, {2, 3});
            add_walker(&c, (phys_vec3){0.1f, 2.5f, 0});
            walk(&c, (phys_vec3){0, -20, 0}, 20);
            ASSERT_COUNT(c, c.state.grounded && c.result.support.generation, true);
            phys_vec3 rest = c.feet;
            c.airborne = 0;
            walk(&c, (phys_vec3){0, -1, 6}, 10);
            ASSERT_NEAR(c, vec3_distance(c.feet, vec3_add(rest, (phys_vec3){0, 0, 1})), 0, 0.003f);
            ASSERT_COUNT(c, c.airborne, 0);
        }
    }
}

// One mesh holds both floors, so that the one it is passing could hide the other.
static void add_one_way_floors(course *c, float first, float second) {
    phys_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] =
            (phys_vec3){i & 1 ? 2.0f : -2.0f, i & 4 ? second : first, i & 2 ? 2.0f : -2.0f};
    }
    phys_mesh *mesh = mesh_of(corners, 8, (uint32_t[]){0, 2, 1, 1, 2, 3, 4, 6, 5, 5, 6, 7}, 4);
    phys_collider_def floors[2] = {solid(phys_shape_box((phys_vec3){2, 0.05f, 2}))};
    floors[0].one_way.y = 1;
    floors[1] = floors[0];
    floors[0].offset.y = first - 0.05f;
    floors[1].offset.y = second - 0.05f;
    if (c->of_triangles) {
        floors[0].shape = phys_shape_mesh(mesh, vec3_splat(1));
        floors[0].offset.y = 0;
    }
    add_body(c, PHYS_BODY_STATIC, VEC3_ZERO, floors, c->of_triangles ? 1 : 2);
    phys_mesh_release(mesh);
}

Test(slide, a_one_way_floor_bears_it_only_once_it_is_through) {
    FOR_VARIANTS(c) {
        add_one_way_floors(&c, 0, 2);
        add_walker(&c, (phys_vec3){0, 0.002f, 0});
        walk(&c, (phys_vec3){0, 6, 0}, 18);
        ASSERT_NEAR(c, c.feet.y, 1.8f, 0.005f);
        walk(&c, (phys_vec3){0, -200, 0}, 2);
        ASSERT_NEAR(c, c.feet.y, 0, 0.002f);
        walk(&c, (phys_vec3){0, 6, 0}, 22);
        walk(&c, (phys_vec3){0, -3, 0}, 20);
        ASSERT_NEAR(c, c.feet.y, 2, 0.002f);
        ASSERT_COUNT(c, c.state.grounded, true);
    }
}

Test(slide, a_conveyor_carries_it_as_far_as_a_wall) {
    FOR_VARIANTS(c) {
        phys_collider_def belt = solid(phys_shape_box((phys_vec3){9, 0.1f, 2}));
        belt.surface_velocity = (phys_vec3){3, 1, 0};
        add_body(&c, c.of_triangles ? PHYS_BODY_KINEMATIC : PHYS_BODY_STATIC, below, &belt, 1);
        add_box(&c, PHYS_BODY_STATIC, (phys_vec3){2.4f, 0, 0}, (phys_vec3){0.1f, 5, 5});
        add_walker(&c, VEC3_ZERO);
        walk(&c, (phys_vec3){-1, -1, 0}, 30);
        ASSERT_NEAR(c, vec3_distance(c.feet, (phys_vec3){1, 0, 0}), 0, 0.003f);
        phys_vec3 ground = quat_unrotate(c.frame.rotation, c.result.ground_velocity);
        ASSERT_NEAR(c, vec3_distance(ground, (phys_vec3){3, 0, 0}), 0, 0.003f);
        walk(&c, still, 30);
        ASSERT_NEAR(c, c.feet.x, 2, 0.003f);
        ASSERT_COUNT(c, c.result.crushed, false);
    }
}

Test(slide, the_result_lists_what_it_hit) {
    FOR_VARIANTS(c) {
        add_floor(&c);
        phys_body_id walls[] = {
            add_box(&c, PHYS_BODY_STATIC, (phys_vec3){1, 0, 0}, (phys_vec3){0.1f, 5, 5}),
            add_box(&c, PHYS_BODY_STATIC, (phys_vec3){0, 0, 1}, (phys_vec3){5, 5, 0.1f})};
        add_walker(&c, VEC3_ZERO);
        walk(&c, (phys_vec3){3, -1, 3}, 20);
        ASSERT_COUNT(c, c.result.hit_count, 3);
        const phys_vec3 normals[] = {{0, 1, 0}, {-1, 0, 0}, {0, 0, -1}};
        for (int i = 0; i < 3; i++) {
            const phys_slide_hit *hit = &c.result.hits[i];
            phys_vec3 point = pose_unapply(c.frame, hit->point);
            ASSERT_NEAR(c, vec3_dot(quat_unrotate(c.frame.rotation, hit->normal), normals[i]), 1,
                        0.001f);
            ASSERT_NEAR(c, vec3_dot(point, normals[i]), i ? -0.9f : 0, 0.002f);
            ASSERT_COUNT(c, phys_collider_body(c.world, hit->own).index, c.walker.index);
            ASSERT_COUNT(
                c, !i || phys_collider_body(c.world, hit->collider).index == walls[i - 1].index,
                true);
        }
    }
}

Test(slide, a_kinematic_lift_crushes_it_against_a_ceiling) {
    FOR_VARIANTS(c) {
        phys_body_id lift = add_box(&c, PHYS_BODY_KINEMATIC, below, deck);
        add_box(&c, PHYS_BODY_STATIC, (phys_vec3){0, 2 * c.half_height + 0.6f, 0}, deck);
        set_motion(&c, lift, (phys_vec3){0, 1, 0}, VEC3_ZERO);
        add_walker(&c, VEC3_ZERO);
        walk(&c, still, 30);
        ASSERT_COUNT(c, c.result.crushed, false);
        walk(&c, still, 3);
        ASSERT_COUNT(c, c.result.crushed, true);
        ASSERT_NEAR(c, c.feet.y, 0.5f, 0.003f);
    }
}

static void count_edit(const phys_world *world, const phys_edit *edit, void *context) {
    (void)world;
    if (edit->kind == PHYS_EDIT_END) {
        return;
    }
    cr_assert(edit->kind == PHYS_EDIT_BODY_SLIDE && edit->slide_def->velocity.x == 30);
    ++*(int *)context;
}

Test(slide, it_is_one_edit_or_changes_nothing) {
    test_memory memory = {.failures = 1};
    for (size_t request = 1; memory.failures > 0; request++) {
        memory = (test_memory){0};
        course c = {.frame = POSE_IDENTITY, .half_height = 0.9f, .def = phys_slide_def_default()};
        phys_world_def def = phys_world_def_default();
        def.allocator = test_allocator(&memory);
        cr_assert_eq(phys_world_create(&def, &c.world), PHYS_OK);
        phys_body_id floor = add_box(&c, PHYS_BODY_STATIC, below, deck);
        add_box(&c, PHYS_BODY_DYNAMIC, (phys_vec3){1, 0.5f, 0}, vec3_splat(0.5f));
        add_walker(&c, VEC3_ZERO);
        int edits = 0;
        phys_world_observe(c.world, count_edit, &edits);
        uint64_t before = phys_world_hash(c.world);
        memory.fail_at = memory.requests + request;
        c.def.velocity.x = 30;
        phys_status status = phys_body_slide(c.world, c.walker, &c.def, &c.result);
        cr_assert_eq(status, memory.failures ? PHYS_ERROR_MEMORY : PHYS_OK);
        cr_assert_eq(edits, status == PHYS_OK);
        cr_assert_eq(phys_world_hash(c.world) != before, status == PHYS_OK);
        if (status == PHYS_OK) {
            cr_assert_eq(phys_collider_body(c.world, c.result.support).index, floor.index);
            cr_assert(c.result.blocked && c.result.support_normal.y > 0.999f);
        }
        phys_world_destroy(c.world);
    }
}

Test(slide, bad_calls_are_refused) {
    course c = course_begin(0);
    phys_body_id crate = add_box(&c, PHYS_BODY_DYNAMIC, below, deck);
    add_walker(&c, VEC3_ZERO);
    cr_assert_eq(phys_body_slide(c.world, crate, &c.def, NULL), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_body_slide(c.world, (phys_body_id){0}, &c.def, NULL), PHYS_ERROR_STALE);
    cr_assert_eq(phys_body_slide(c.world, c.walker, NULL, NULL), PHYS_ERROR_INVALID);
    phys_slide_def bad[5] = {c.def, c.def, c.def, c.def, c.def};
    bad[0].velocity.z = NAN;
    bad[1].step_height = -1;
    bad[2].max_slope = 2;
    bad[3].mass = 0;
    bad[4].push_force = NAN;
    for (int i = 0; i < 5; i++) {
        cr_assert_eq(phys_body_slide(c.world, c.walker, &bad[i], NULL), PHYS_ERROR_INVALID);
    }
    c.def.velocity = vec3_splat(FLT_MAX);
    cr_assert_eq(phys_body_slide(c.world, c.walker, &c.def, NULL), PHYS_OK);
    cr_assert_eq(phys_world_validate(c.world, NULL), PHYS_OK);
    phys_world_destroy(c.world);
}
