// Making, changing and removing gears, drives and vehicles.
#include "stage.h"

static phys_joint_id axle(phys_world *world, phys_body_id body) {
    return rig_join(world, rig_def(PHYS_JOINT_HINGE, body, THE_WORLD,
                                   rig_state(world, body).position, vec3_make(0, 0, 1)));
}

static phys_joint_def gear_of(phys_joint_id first, phys_joint_id second) {
    phys_joint_def def = phys_joint_def_default();
    def.type = PHYS_JOINT_GEAR;
    def.joints[0] = first;
    def.joints[1] = second;
    return def;
}

Test(gear, it_goes_with_either_joint_or_body) {
    phys_world *world = rig_world(GRAVITY);
    phys_body_id last = rig_ball(world, vec3_make(2, 0, 0), 1);
    phys_joint_id axles[3] = {axle(world, rig_ball(world, VEC3_ZERO, 1)),
                              axle(world, rig_ball(world, vec3_make(1, 0, 0), 1)),
                              axle(world, last)};
    phys_joint_id first = rig_join(world, gear_of(axles[0], axles[1]));
    phys_joint_id second = rig_join(world, gear_of(axles[1], axles[2]));
    rig_run(world, 2);
    OK(phys_body_remove(world, last, false));
    cr_assert(phys_joint_exists(world, first) && !phys_joint_exists(world, second));
    STEP_RAISES(world, "");
    OK(phys_joint_remove(world, axles[0]));
    cr_assert_not(phys_joint_exists(world, first));
    STEP_RAISES(world, "");
    rig_finish(world);
}

Test(gear, it_ties_only_two_different_hinges_or_sliders) {
    phys_world *world = rig_world(0);
    phys_body_id body = rig_ball(world, VEC3_ZERO, 1);
    phys_joint_id hinge = axle(world, body);
    phys_joint_id ball =
        rig_join(world, rig_def(PHYS_JOINT_BALL, body, THE_WORLD, VEC3_ZERO, vec3_make(0, 0, 1)));
    phys_joint_def wrong[] = {gear_of(hinge, hinge), gear_of(hinge, ball),
                              gear_of(hinge, (phys_joint_id){0})};
    cr_assert_eq(phys_joint_create(world, &wrong[0], NULL), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_joint_create(world, &wrong[1], NULL), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_joint_create(world, &wrong[2], NULL), PHYS_ERROR_STALE);
    rig_finish(world);
}

Test(gear, it_breaks_by_the_torque_on_its_first_joint) {
    for (int strong = 0; strong < 2; strong++) {
        phys_world *world = rig_world(0);
        phys_joint_id driven = axle(world, rig_ball(world, VEC3_ZERO, 1));
        phys_joint_id braked = axle(world, rig_ball(world, vec3_make(1, 0, 0), 1));
        OK(phys_joint_set_motor(world, driven, (phys_joint_motor){true, 1, 10}));
        OK(phys_joint_set_motor(world, braked, (phys_joint_motor){true, 0, 1}));
        phys_joint_def def = gear_of(driven, braked);
        def.ratio = 2;
        def.break_torque = strong ? 3.5f : 1.5f; // It bears 2 N m, and 1 more as it starts.
        phys_joint_id gear = rig_join(world, def);
        rig_run(world, 30);
        cr_assert_eq(phys_joint_exists(world, gear), strong);
        rig_finish(world);
    }
}

Test(gear, a_kinematic_crank_turns_it) {
    phys_world *world = rig_world(0);
    phys_body_id crank = stage_box(world, PHYS_BODY_KINEMATIC, VEC3_ZERO, vec3_splat(0.1f));
    phys_body_id wheel = rig_ball(world, vec3_make(1, 0, 0), 1);
    rig_join(world, gear_of(axle(world, crank), axle(world, wheel)));
    rig_run(world, 60);
    cr_assert(rig_state(world, wheel).asleep);
    OK(phys_body_set_velocity(world, crank, VEC3_ZERO, vec3_make(0, 0, 0.01f)));
    rig_run(world, 120);
    NEAR(rig_state(world, wheel).angular_velocity.z, 0.01f, 1e-4f);
    rig_finish(world);
}

Test(drive, it_is_refused_where_it_has_no_meaning_or_is_out_of_range) {
    phys_world *world = rig_world(0);
    phys_body_id body = rig_ball(world, VEC3_ZERO, 1);
    phys_joint_id hinge = axle(world, body);
    phys_joint_id weld =
        rig_join(world, rig_def(PHYS_JOINT_FIXED, body, THE_WORLD, VEC3_ZERO, vec3_make(0, 0, 1)));
    phys_joint_drive drive = phys_joint_drive_default();
    cr_assert_eq(phys_joint_set_drive(world, weld, drive), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_joint_set_axis(world, hinge, 0, (phys_joint_axis){0}), PHYS_ERROR_INVALID);
    drive.stiffness = -1;
    cr_assert_eq(phys_joint_set_drive(world, hinge, drive), PHYS_ERROR_INVALID);
    drive.stiffness = 7;
    OK(phys_joint_set_drive(world, hinge, drive));
    phys_joint_def def;
    OK(phys_joint_get_def(world, hinge, &def));
    cr_assert(def.drive.enabled && def.drive.stiffness == 7);
    rig_finish(world);
}

static phys_status give_wheels(phys_world *world, phys_body_id body, uint32_t count, float radius) {
    phys_wheel_def wheels[4];
    for (int i = 0; i < 4; i++) {
        wheels[i] = phys_wheel_def_default();
        wheels[i].radius = radius;
    }
    phys_vehicle_def def = phys_vehicle_def_default();
    def.wheels = wheels;
    def.wheel_count = count;
    return phys_vehicle_set_wheels(world, body, &def);
}

static void expect_wheels(const phys_world *world, phys_body_id body, uint32_t count,
                          float radius) {
    phys_wheel_def defs[4];
    cr_assert_eq(phys_vehicle_wheels(world, body, NULL, defs, 4), count);
    for (uint32_t i = 0; i < count; i++) {
        cr_assert_eq(defs[i].radius, radius);
    }
}

Test(vehicle, each_body_keeps_its_own_wheels_as_others_come_and_go) {
    phys_world *world = rig_world(0);
    phys_body_id cars[3] = {stage_crate(world, 0, 0), stage_crate(world, 5, 0),
                            stage_crate(world, 10, 0)};
    OK(give_wheels(world, cars[2], 4, 0.5f));
    OK(give_wheels(world, cars[0], 2, 0.1f));
    OK(give_wheels(world, cars[1], 3, 0.2f));
    OK(give_wheels(world, cars[1], 1, 0.3f));
    cr_assert_eq(give_wheels(world, cars[1], 4, 0), PHYS_ERROR_INVALID);
    OK(phys_body_remove(world, cars[0], false));
    expect_wheels(world, stage_crate(world, 0, 0), 0, 0);
    STEP_RAISES(world, "");
    expect_wheels(world, cars[1], 1, 0.3f);
    expect_wheels(world, cars[2], 4, 0.5f);
    OK(give_wheels(world, cars[1], 0, 1));
    cr_assert_eq(phys_vehicle_set_controls(world, cars[1], (phys_vehicle_controls){0}),
                 PHYS_ERROR_INVALID);
    cr_assert_eq(phys_vehicle_set_controls(world, cars[0], (phys_vehicle_controls){0}),
                 PHYS_ERROR_STALE);
    rig_finish(world);
}

Test(vehicle, a_wheel_in_the_air_spins_up_and_is_drawn_on_its_axle) {
    phys_world *world = rig_world(0);
    phys_body_id car = stage_crate(world, 0, 0);
    phys_wheel_def wheel = phys_wheel_def_default();
    wheel.drive = wheel.steering = 1;
    phys_vehicle_def def = phys_vehicle_def_default();
    def.wheels = &wheel;
    def.wheel_count = 1;
    OK(phys_vehicle_set_wheels(world, car, &def));
    OK(phys_vehicle_set_controls(world, car, (phys_vehicle_controls){.steer = 0.5f, .torque = 3}));
    rig_run(world, 60);
    phys_wheel_state state;
    phys_vehicle_wheels(world, car, &state, NULL, 1);
    NEAR(state.spin, 3, 1e-3f);
    cr_assert_eq(state.ground.generation, 0);
    NEAR_VECTOR(quat_rotate(state.pose.rotation, vec3_make(0, 1, 0)),
                vec3_make(-sinf(0.5f), 0, -cosf(0.5f)), 1e-5f);
    rig_finish(world);
}
