// Sliding among things that move, and what a slide reports.
#include "slide_course.h"
#include "support/allocator.h"

static const phys_vec3 forward = {2, -1, 0}, still = {0, -1, 0};
static const phys_vec3 deck = {2, 0.1f, 2}, below = {0, -0.1f, 0};

// The last step's motion is followed by the next slide, so the walker is always one frame behind.
Test(slide, it_rides_a_platform_any_way) {
    const phys_vec3 velocities[] = {{1, 0.5f, 0}, {0, -8, 2}, {0, 20, 0}, {30, 0, 0}};
    for (int i = 0; i < 4; i++) {
        FOR_VARIANTS(c) {
            set_motion(&c, add_box(&c, PHYS_BODY_KINEMATIC, below, deck), velocities[i], VEC3_ZERO);
            add_walker(&c, VEC3_ZERO);
            walk(&c, still, 31);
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
        walk(&c, still, 31);
        ASSERT_NEAR(c, vec3_distance(c.feet, (phys_vec3){0, 0, -1}), 0, 0.005f);
        ASSERT_COUNT(c, c.airborne, 0);
    }
}

Test(slide, it_rides_a_dynamic_body) {
    FOR_VARIANTS(c) {
        phys_body_id raft = add_box(&c, PHYS_BODY_DYNAMIC, below, deck);
        phys_body_set_gravity_scale(c.world, raft, 0);
        set_motion(&c, raft, (phys_vec3){1, 0, 0}, VEC3_ZERO);
        add_walker(&c, (phys_vec3){0, 0.002f, 0});
        walk(&c, still, 31);
        ASSERT_NEAR(c, vec3_distance(c.feet, (phys_vec3){0.5f, 0, 0}), 0, 0.003f);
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
            walk(&c, still, 1 + (int)(120 / speeds[i]));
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

Test(slide, a_dynamic_body_does_not_move_it) {
    FOR_VARIANTS(c) {
        add_floor(&c);
        phys_body_id crate =
            add_box(&c, PHYS_BODY_DYNAMIC, (phys_vec3){1, 0.4f, 0}, vec3_splat(0.4f));
        phys_body_set_mass(c.world, crate, 500);
        set_motion(&c, crate, (phys_vec3){-6, 0, 0}, VEC3_ZERO);
        add_walker(&c, VEC3_ZERO);
        walk(&c, still, 30);
        ASSERT_NEAR(c, vec3_length(c.feet), 0, 0.002f);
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
    phys_slide_def bad[3] = {c.def, c.def, c.def};
    bad[0].velocity.z = NAN;
    bad[1].step_height = -1;
    bad[2].max_slope = 2;
    for (int i = 0; i < 3; i++) {
        cr_assert_eq(phys_body_slide(c.world, c.walker, &bad[i], NULL), PHYS_ERROR_INVALID);
    }
    c.def.velocity = vec3_splat(FLT_MAX);
    cr_assert_eq(phys_body_slide(c.world, c.walker, &c.def, NULL), PHYS_OK);
    cr_assert_eq(phys_world_validate(c.world, NULL), PHYS_OK);
    phys_world_destroy(c.world);
}
