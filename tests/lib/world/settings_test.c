// The settings of worlds, bodies and colliders: how they weigh, and how they are changed.
#include "parts.h"

Test(mass, densities_weigh_their_own_colliders_and_the_rest_share) {
    // Cubes of side 1, at x = 0 and x = 2.
    phys_collider_def parts[2] = {part_box(vec3_splat(0.5f)), part_box(vec3_splat(0.5f))};
    parts[1].offset.x = 2;
    parts[1].density = 3000;
    phys_body_def def = part_body(PHYS_BODY_DYNAMIC, VEC3_ZERO);
    def.mass = 2000;
    phys_world *world = rig_world(0);
    phys_body_id body = part_create(world, def, parts, 2);
    NEAR(part_mass(world, body).mass, 5000, 1e-2f);
    NEAR(part_mass(world, body).centre.x, 1.2f, 1e-5f);
    NEAR(part_mass(world, body).inertia.y.y, 5000 / 6.0f + 2000 * 1.44f + 3000 * 0.64f, 1e-2f);

    def.density = 3000;
    OK(phys_body_update(world, body, &def));
    NEAR(part_mass(world, body).mass, 6000, 1e-2f);
    NEAR(part_mass(world, body).centre.x, 1, 1e-5f);

    OK(phys_body_set_mass(world, body, 8)); // The first then counts as water.
    NEAR(part_mass(world, body).mass, 8, 0);
    NEAR(part_mass(world, body).centre.x, 1.5f, 1e-5f);
    OK(phys_body_apply_impulse(world, body, vec3_make(0, 8, 0), &(phys_vec3){1.5f, 0, 0}));
    NEAR_VECTOR(rig_state(world, body).velocity, vec3_make(0, 1, 0), 1e-6f);
    NEAR_VECTOR(rig_state(world, body).angular_velocity, VEC3_ZERO, 1e-5f);
    rig_finish(world);
}

Test(mass, a_given_inertia_acts_about_its_own_axes_and_the_given_centre) {
    phys_body_def def = part_body(PHYS_BODY_DYNAMIC, VEC3_ZERO);
    def.has_centre_of_mass = true;
    def.centre_of_mass.z = -1;
    def.inertia = vec3_make(2, 5, 4);
    def.inertia_rotation = phys_quat_from_axis_angle(vec3_make(0, 0, 1), PHYS_PI / 2);
    phys_world *world = rig_world(0);
    phys_body_id body = part_create(world, def, NULL, 0);
    NEAR(part_mass(world, body).inertia.x.x, 5, 1e-5f);
    NEAR(part_mass(world, body).inertia.y.y, 2, 1e-5f);
    OK(phys_body_apply_impulse(world, body, vec3_make(1, 1, 0), &(phys_vec3){0, 0, 0}));
    NEAR_VECTOR(rig_state(world, body).angular_velocity, vec3_make(-0.2f, 0.5f, 0), 1e-5f);
    rig_finish(world);
}

Test(mass, a_joint_follows_a_centre_of_mass_that_is_moved) {
    phys_world *world = rig_world(GRAVITY);
    phys_body_id sign = stage_crate(world, 0, -0.5f);
    phys_joint_id pivot = rig_join(
        world, rig_def(PHYS_JOINT_HINGE, sign, THE_WORLD, vec3_make(0, 1, 0), vec3_make(0, 0, 1)));
    rig_run(world, 40);
    phys_body_def def = part_body_def(world, sign);
    def.has_centre_of_mass = true;
    def.centre_of_mass.x = 1;
    def.linear_damping = def.angular_damping = 4;
    OK(phys_body_update(world, sign, &def));
    rig_run(world, 400);
    NEAR(rig_gap(world, pivot), 0, 1e-3f);
    NEAR_VECTOR(rig_state(world, sign).position, vec3_make(-0.7071f, 0.2929f, 0), 0.01f);
    rig_finish(world);
}

Test(settings, a_lock_takes_its_part_of_each_velocity) {
    phys_body_def def = part_body(PHYS_BODY_DYNAMIC, VEC3_ZERO);
    def.velocity = vec3_splat(1);
    def.lock_position = PHYS_AXIS_Y;
    phys_world *world = rig_world(GRAVITY);
    phys_body_id body = part_create(world, def, NULL, 0);
    OK(phys_body_apply_impulse(world, body, vec3_splat(1), NULL));
    rig_run(world, 2);
    NEAR_VECTOR(rig_state(world, body).velocity, vec3_make(2, 0, 2), 0);
    def.lock_position = PHYS_AXIS_X;
    OK(phys_body_update(world, body, &def));
    NEAR_VECTOR(rig_state(world, body).velocity, vec3_make(0, 0, 2), 0);
    OK(phys_body_set_velocity(world, body, vec3_splat(3), VEC3_ZERO));
    NEAR_VECTOR(rig_state(world, body).velocity, vec3_make(0, 3, 3), 0);
    rig_finish(world);
}

Test(settings, of_a_collider_are_read_back_and_go_with_it) {
    phys_collider_def def = part_box(vec3_splat(1));
    def.density = 1;
    def.surface_velocity.x = 2;
    def.rolling_resistance = 3;
    def.friction_combine = PHYS_COMBINE_MINIMUM;
    def.restitution_combine = PHYS_COMBINE_MULTIPLY;
    def.one_way.y = 4;
    def.group = 5;
    def.fluid = (phys_fluid){6, 7, {8, 0, 0}};
    def.callbacks = true;
    phys_world *world = rig_world(0);
    phys_body_id body = part_create(world, phys_body_def_default(), &def, 1);
    phys_collider_def got = part_collider_def(world, stage_collider(world, body));
    cr_assert(got.density == 1 && got.surface_velocity.x == 2 && got.rolling_resistance == 3);
    cr_assert(got.friction_combine == PHYS_COMBINE_MINIMUM &&
              got.restitution_combine == PHYS_COMBINE_MULTIPLY);
    cr_assert(got.one_way.y == 4 && got.group == 5 && got.callbacks);
    cr_assert(got.fluid.density == 6 && got.fluid.drag == 7 && got.fluid.velocity.x == 8);

    OK(phys_body_remove(world, body, false));
    got = part_collider_def(world, stage_collider(world, stage_floor(world)));
    cr_assert(got.density == 0 && got.group == 0 && !got.callbacks);
    rig_finish(world);
}

Test(settings, the_time_to_sleep_may_be_changed_or_be_none) {
    phys_world_def def = phys_world_def_default();
    def.sleep_time = 2;
    phys_world *world = stage_world(def);
    stage_floor(world);
    phys_body_id resting = stage_crate(world, 0, 0), falling = stage_crate(world, 99, 0);
    rig_run(world, 119);
    AWAKE(world, resting);
    rig_run(world, 10);
    ASLEEP(world, resting);

    def.sleep_time = 0;
    OK(phys_world_update(world, &def));
    AWAKE(world, resting);
    rig_run(world, 2);
    ASLEEP(world, resting);
    AWAKE(world, falling);

    def.sleep_speed = 0;
    OK(phys_world_update(world, &def));
    rig_run(world, 60);
    AWAKE(world, resting);
    def.sleep_time = -1;
    cr_assert_eq(phys_world_update(world, &def), PHYS_ERROR_INVALID);
    rig_finish(world);
}

Test(update, a_crouch_keeps_its_pairs_and_standing_up_adds_no_speed) {
    phys_world *world = rig_world(GRAVITY);
    stage_floor(world);
    stage_zone(world);
    phys_body_id body = stage_crate(world, 0, 0);
    phys_collider_id id = stage_collider(world, body);
    rig_run(world, 40);
    phys_collider_def def = part_collider_def(world, id);
    def.shape.half_extents.y = 0.25f;
    def.offset.y = -0.25f;
    OK(phys_collider_update(world, id, &def));
    AWAKE(world, body);
    STEP_RAISES(world, "");
    NEAR(part_mass(world, body).centre.y, -0.25f, 1e-6f);

    def.shape = phys_shape_cylinder(0.5f, 0.7f);
    def.offset.y = 0;
    OK(phys_collider_update(world, id, &def));
    STEP_RAISES(world, "");
    NEAR(rig_state(world, body).position.y, 0.7f, 2e-3f);
    NEAR_VECTOR(rig_state(world, body).velocity, VEC3_ZERO, 0.05f);

    def.friction = -1;
    cr_assert_eq(phys_collider_update(world, id, &def), PHYS_ERROR_INVALID);
    NEAR(part_collider_def(world, id).friction, 0.5f, 0);
    rig_finish(world);
}

Test(update, a_new_group_ends_and_begins_pairs) {
    phys_world *world = rig_world(0);
    phys_collider_id ids[2] = {stage_collider(world, stage_zone(world)),
                               stage_collider(world, stage_crate(world, 0, 0))};
    STEP_RAISES(world, "<");
    for (uint32_t i = 0; i < 4; i++) {
        phys_collider_def def = part_collider_def(world, ids[i % 2]);
        def.group = 1 + i / 2;
        OK(phys_collider_update(world, ids[i % 2], &def));
        STEP_RAISES(world, i == 0 ? "" : i % 2 ? ">" : "<");
    }
    rig_finish(world);
}

Test(update, a_static_collider_disturbs_only_what_it_touches) {
    phys_world *world = rig_world(GRAVITY);
    phys_body_id level = stage_floor(world);
    phys_body_id near = stage_crate(world, 0, 0), far = stage_crate(world, 5, 0);
    rig_run(world, 40);
    phys_vec3 still = rig_state(world, far).position;

    phys_collider_def step = part_box(vec3_make(1, 0.1f, 1));
    step.offset.y = 1.1f;
    phys_collider_id id;
    OK(phys_collider_create(world, level, &step, &id));
    rig_check(world);
    rig_run(world, 60);
    NEAR(rig_state(world, near).position.y, 0.7f, 2e-3f);

    step.offset.y = 1;
    OK(phys_collider_update(world, id, &step));
    rig_run(world, 60);
    NEAR(rig_state(world, near).position.y, 0.6f, 2e-3f);
    ASLEEP(world, near);

    OK(phys_collider_remove(world, id, false));
    ASLEEP(world, far);
    rig_run(world, 60);
    NEAR(rig_state(world, near).position.y, 0.5f, 2e-3f);
    NEAR_VECTOR(rig_state(world, far).position, still, 0);
    rig_finish(world);
}
