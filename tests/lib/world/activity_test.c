// Disabling, sleep on request, scripted moves, blasts, and the list of changes.
#include "parts.h"

static bool is_seen(const phys_world *world, phys_vec3 place) {
    phys_ray ray = {vec3_add(place, vec3_make(0, 0, 5)), {0, 0, -1}, 10};
    phys_hits hits = {0};
    OK(phys_world_raycast(world, ray, NULL, &hits));
    return hits.count > 0;
}

Test(disabled, a_body_is_out_of_the_world_and_comes_back_as_it_was) {
    phys_world *world = rig_world(GRAVITY);
    stage_floor(world);
    phys_body_id lower = stage_crate(world, 0, 0), upper = stage_crate(world, 0, 1);
    rig_run(world, 60);
    OK(phys_body_set_velocity(world, lower, vec3_make(3, 0, 0), VEC3_ZERO));
    OK(phys_body_set_enabled(world, lower, false));
    cr_assert_not(is_seen(world, vec3_make(0, 0.5f, 0)));
    STEP_RAISES(world, "--");
    rig_run(world, 60);
    NEAR(rig_state(world, upper).position.y, 0.5f, 2e-3f);
    phys_body_state state = rig_state(world, lower);
    cr_assert(!state.enabled && !state.asleep && state.velocity.x == 3);
    NEAR_VECTOR(state.position, vec3_make(0, 0.5f, 0), 2e-3f);

    stage_move(world, lower, vec3_make(9, 9, 0));
    OK(phys_body_apply_force(world, lower, vec3_make(600, 0, 0), NULL));
    STEP_RAISES(world, "");
    OK(phys_body_set_enabled(world, lower, true));
    cr_assert(is_seen(world, vec3_make(9, 9, 0)));
    rig_run(world, 1);
    NEAR_VECTOR(rig_state(world, lower).velocity, vec3_make(3, -GRAVITY / 60, 0), 1e-5f);
    rig_finish(world);
}

Test(disabled, its_joints_are_off_until_it_returns) {
    for (phys_body_type type = PHYS_BODY_STATIC; type <= PHYS_BODY_DYNAMIC; type++) {
        phys_world *world = rig_world(GRAVITY);
        phys_body_id hook = stage_box(world, type, VEC3_ZERO, vec3_splat(0.1f));
        phys_body_id lamp = rig_ball(world, vec3_make(0, -1, 0), 1);
        rig_join(world, rig_def(PHYS_JOINT_FIXED, hook, THE_WORLD, VEC3_ZERO, vec3_splat(1)));
        phys_joint_id cord =
            rig_join(world, rig_def(PHYS_JOINT_BALL, lamp, hook, VEC3_ZERO, vec3_splat(1)));
        rig_run(world, 60);
        OK(phys_body_set_enabled(world, hook, false));
        rig_check(world);
        rig_run(world, 6);
        NEAR(rig_state(world, lamp).velocity.y, -GRAVITY / 10, 1e-3f);
        OK(phys_body_set_enabled(world, hook, true));
        rig_run(world, 30);
        NEAR(rig_gap(world, cord), 0, 1e-3f);
        rig_finish(world);
    }
}

Test(disabled, every_edit_is_allowed) {
    phys_world *world = rig_world(GRAVITY);
    stage_zone(world);
    phys_collider_def box = part_box(vec3_splat(0.5f));
    for (uint32_t types = 0; types < 9; types++) {
        phys_body_def def = part_body((phys_body_type)(types % 3), VEC3_ZERO);
        def.enabled = false;
        phys_body_id body = part_create(world, def, &box, 1);
        phys_collider_id added;
        OK(phys_collider_create(world, body, &box, &added));
        OK(phys_body_set_type(world, body, (phys_body_type)(types / 3)));
        STEP_RAISES(world, "");
        box.offset.x += 0.1f;
        OK(phys_collider_update(world, added, &box));
        OK(phys_collider_remove(world, stage_collider(world, body), true));
        OK(phys_body_set_asleep(world, body, false));
        OK(phys_world_set_gravity(world, VEC3_ZERO));
        STEP_RAISES(world, "");
        OK(phys_body_set_enabled(world, body, true));
        STEP_RAISES(world, types / 3 == PHYS_BODY_STATIC ? "" : "<");
        OK(phys_body_set_enabled(world, body, false));
        OK(phys_body_remove(world, body, true));
        STEP_RAISES(world, types / 3 == PHYS_BODY_STATIC ? "" : ">");
    }
    rig_finish(world);
}

Test(asleep, a_stack_that_is_loaded_so_stays_so_until_it_is_hit) {
    phys_world *world = rig_world(GRAVITY);
    stage_floor(world);
    phys_collider_def box = part_box(vec3_splat(0.5f));
    phys_body_id stack[3];
    for (int i = 0; i < 3; i++) { // With the sag of a stack that was saved.
        phys_body_def def =
            part_body(PHYS_BODY_DYNAMIC, vec3_make(0, 0.4997f + 0.9997f * (float)i, 0));
        def.asleep = true;
        def.velocity.x = 1;
        stack[i] = part_create(world, def, &box, 1);
    }
    STEP_RAISES(world, "+++");
    rig_run(world, 5);
    cr_assert_eq(phys_world_get_stats(world).awake_bodies, 0);
    NEAR_VECTOR(rig_state(world, stack[0]).position, vec3_make(0, 0.4997f, 0), 0);

    stage_crate(world, 0, 3.1f);
    rig_run(world, 15);
    AWAKE(world, stack[0]);
    rig_run(world, 60);
    NEAR_VECTOR(rig_state(world, stack[2]).position, vec3_make(0, 2.5f, 0), 5e-3f);
    rig_finish(world);
}

Test(asleep, takes_a_whole_island_or_none_of_it) {
    phys_world *world = rig_world(GRAVITY);
    stage_floor(world);
    phys_body_id lower = stage_crate(world, 0, 0), upper = stage_crate(world, 0, 1);
    phys_body_id tied = rig_ball(world, vec3_make(2, 1.5f, 0), 0.01f),
                 apart = stage_crate(world, 9, 0);
    phys_joint_id joint = rig_join(
        world, rig_def(PHYS_JOINT_HINGE, tied, upper, vec3_make(1, 1.5f, 0), vec3_make(0, 0, 1)));
    rig_run(world, 5);
    OK(phys_body_set_asleep(world, lower, true));
    rig_check(world);
    phys_vec3 hanging = rig_state(world, tied).position;
    rig_run(world, 5);
    ASLEEP(world, upper);
    AWAKE(world, apart);
    NEAR_VECTOR(rig_state(world, tied).position, hanging, 0);
    OK(phys_body_set_asleep(world, tied, false));
    AWAKE(world, lower);

    phys_body_def def = part_body_def(world, tied);
    def.can_sleep = false;
    OK(phys_body_update(world, tied, &def));
    OK(phys_body_set_asleep(world, lower, true));
    AWAKE(world, lower);
    def.can_sleep = true;
    OK(phys_body_update(world, tied, &def));
    OK(phys_joint_set_motor(world, joint, (phys_joint_motor){true, 1, 1}));
    OK(phys_body_set_asleep(world, lower, true));
    AWAKE(world, lower);
    rig_run(world, 1);
    rig_finish(world);
}

Test(move_to, goes_steadily_by_the_shorter_turn_and_stops_exactly) {
    phys_world *world = rig_world(GRAVITY);
    phys_collider_def box = part_box(vec3_splat(0.5f));
    box.offset.x = 1;
    phys_body_id door = part_create(world, part_body(PHYS_BODY_KINEMATIC, VEC3_ZERO), &box, 1);
    phys_pose goal = {{3, 0.1f, 0}, phys_quat_from_axis_angle(vec3_make(0, 1, 0), 1.5f * PHYS_PI)};
    OK(phys_body_move_to(world, door, goal, 120));
    for (int i = 0; i < 120; i++) {
        NEAR_VECTOR(rig_state(world, door).velocity, vec3_make(1, 0.05f, 0.5f), 1e-3f);
        NEAR_VECTOR(rig_state(world, door).angular_velocity, vec3_make(0, -PHYS_PI / 4, 0), 1e-3f);
        rig_run(world, 1);
    }
    phys_body_state state = rig_state(world, door);
    NEAR_VECTOR(state.position, goal.position, 0);
    NEAR_VECTOR(quat_vector(state.rotation), quat_vector(goal.rotation), 0);
    cr_assert(vec3_is_zero(state.velocity) && vec3_is_zero(state.angular_velocity));
    rig_run(world, 31);
    ASLEEP(world, door);
    rig_finish(world);
}

Test(move_to, is_for_kinematic_bodies_and_ends_with_another_order) {
    phys_world *world = rig_world(0);
    phys_body_id lift = stage_box(world, PHYS_BODY_KINEMATIC, VEC3_ZERO, vec3_splat(1));
    phys_pose goal = {{0, 1, 0}, QUAT_IDENTITY};
    cr_assert_eq(phys_body_move_to(world, lift, goal, 0), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_body_move_to(world, lift, (phys_pose){0}, 1), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_body_move_to(world, stage_crate(world, 9, 0), goal, 1), PHYS_ERROR_INVALID);

    OK(phys_body_move_to(world, lift, goal, 2));
    OK(phys_body_set_velocity(world, lift, vec3_make(6, 0, 0), VEC3_ZERO));
    rig_run(world, 10);
    NEAR_VECTOR(rig_state(world, lift).position, vec3_make(1, 0, 0), 1e-5f);
    OK(phys_body_move_to(world, lift, goal, 2));
    stage_move(world, lift, VEC3_ZERO);
    rig_run(world, 10);
    NEAR_VECTOR(rig_state(world, lift).position, VEC3_ZERO, 0);
    rig_finish(world);
}

Test(blast, pushes_each_body_once_at_its_nearest_point) {
    phys_world *world = rig_world(0);
    phys_collider_def parts[2] = {part_box(vec3_splat(0.5f)), part_box(vec3_splat(0.5f))};
    parts[1].offset.y = 1;
    phys_body_id tall =
        part_create(world, part_body(PHYS_BODY_DYNAMIC, vec3_make(1.5f, 0, 0)), parts, 2);
    parts[0].layer = 2;
    phys_body_id masked =
        part_create(world, part_body(PHYS_BODY_DYNAMIC, vec3_make(-2, 0, 0)), parts, 1);
    phys_body_id around = rig_ball(world, vec3_make(0, 0, 0.05f), 2);
    phys_body_id beyond = rig_ball(world, vec3_make(-3, -3, 0), 1);
    rig_run(world, 40);

    phys_radial_impulse_def def = phys_radial_impulse_def_default();
    def.radius = 4;
    def.impulse = 8;
    def.mask = 1;
    OK(phys_world_apply_radial_impulse(world, &def));
    NEAR_VECTOR(rig_state(world, tall).velocity, vec3_make(6, 0, 0), 1e-3f);
    NEAR_VECTOR(rig_state(world, tall).angular_velocity, vec3_make(0, 0, 6 * 0.5f * 12 / 5), 1e-2f);
    NEAR_VECTOR(rig_state(world, around).velocity, vec3_make(0, 0, 4), 1e-5f);
    ASLEEP(world, masked);
    ASLEEP(world, beyond);

    def.radius = 0;
    cr_assert_eq(phys_world_apply_radial_impulse(world, &def), PHYS_ERROR_INVALID);
    rig_finish(world);
}

// Steps, and spells each change as a digit of its bits.
static const char *step_changes(phys_world *world) {
    static char digits[8];
    rig_run(world, 1);
    size_t count = 0;
    const phys_body_change *changes = phys_world_changes(world, &count);
    cr_assert_lt(count, sizeof digits);
    for (size_t i = 0; i < count; i++) {
        NEAR_VECTOR(changes[i].pose.position, rig_state(world, changes[i].body).position, 0);
        digits[i] = (char)('0' + changes[i].changes);
    }
    digits[count] = '\0';
    return digits;
}

Test(changes, list_what_moved_woke_and_slept_oldest_first) {
    phys_world *world = rig_world(0);
    phys_body_id wall = stage_floor(world), older = stage_crate(world, 0, 5);
    cr_assert_str_eq(step_changes(world), "");
    phys_world_list_changes(world, true);
    phys_body_id newer = stage_crate(world, 5, 5);
    cr_assert_str_eq(step_changes(world), "3");
    rig_run(world, 27);
    cr_assert_str_eq(step_changes(world), "4");
    cr_assert_str_eq(step_changes(world), "4");
    cr_assert_str_eq(step_changes(world), "");

    stage_move(world, wall, vec3_make(0, -2, 0));
    OK(phys_body_set_velocity(world, newer, vec3_make(1, 0, 0), VEC3_ZERO));
    OK(phys_body_set_asleep(world, older, false));
    cr_assert_str_eq(step_changes(world), "23");
    cr_assert_str_eq(step_changes(world), "1");

    stage_move(world, older, vec3_make(0, 9, 0));
    OK(phys_body_set_asleep(world, older, true));
    OK(phys_body_remove(world, newer, false));
    cr_assert_str_eq(step_changes(world), "5");
    rig_finish(world);
}
