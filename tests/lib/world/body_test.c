// Mass, changes of type, sleep and the clock.
#include "stage.h"

static phys_mass_data mass_of(const phys_world *world, phys_body_id body) {
    phys_mass_data data;
    OK(phys_body_get_mass(world, body, &data));
    return data;
}

#define NEAR_INERTIA(data, xx, yy, zz)                                                             \
    NEAR_VECTOR(vec3_make((data).inertia.x.x, (data).inertia.y.y, (data).inertia.z.z),             \
                vec3_make(xx, yy, zz), 1e-4f)

Test(body, a_compound_weighs_as_its_solids_and_follows_them) {
    // A cube of side 1 and a box of 2 x 1 x 1, turned into place, make one of 3 x 1 x 1.
    phys_collider_def parts[3] = {phys_collider_def_default(), phys_collider_def_default(),
                                  phys_collider_def_default()};
    parts[0].shape = phys_shape_box(vec3_splat(0.5f));
    parts[1].shape = phys_shape_box(vec3_make(0.5f, 1, 0.5f));
    parts[1].rotation = phys_quat_from_axis_angle(vec3_make(0, 0, 1), PHYS_PI / 2);
    parts[1].offset.x = 1.5f;
    parts[2].trigger = true;
    parts[2].offset.y = 9;
    phys_body_def def = phys_body_def_default();
    def.type = PHYS_BODY_DYNAMIC;
    def.density = 4;
    def.colliders = parts;
    def.collider_count = 3;
    phys_world *world = rig_world(0);
    phys_body_id body;
    OK(phys_body_create(world, &def, &body));
    phys_mass_data data = mass_of(world, body);
    NEAR(data.mass, 12, 1e-4f);
    NEAR_VECTOR(data.centre, vec3_make(1, 0, 0), 1e-5f);
    NEAR_INERTIA(data, 2, 10, 10);

    OK(phys_body_apply_impulse(world, body, vec3_make(0, 6, 0), &(phys_vec3){2, 0, 0}));
    NEAR_VECTOR(rig_state(world, body).velocity, vec3_make(0, 0.5f, 0), 1e-5f);
    NEAR_VECTOR(rig_state(world, body).angular_velocity, vec3_make(0, 0, 0.6f), 1e-5f);

    OK(phys_collider_remove(world, stage_collider(world, body), false));
    data = mass_of(world, body);
    NEAR(data.mass, 8, 1e-4f);
    NEAR_VECTOR(data.centre, vec3_make(1.5f, 0, 0), 1e-5f);

    OK(phys_body_set_mass(world, body, 10));
    OK(phys_collider_set_trigger(world, stage_collider(world, body), true));
    data = mass_of(world, body);
    NEAR_VECTOR(data.centre, VEC3_ZERO, 0);
    NEAR_INERTIA(data, 1, 1, 1);
    rig_finish(world);
}

Test(body, every_change_of_type_leaves_nothing_dangling) {
    // Each of the 27 sequences of three types, awake and asleep, with and without steps between.
    for (uint32_t trial = 0; trial < 27 * 4; trial++) {
        phys_world *world = rig_world(GRAVITY);
        stage_floor(world);
        stage_zone(world);
        phys_body_id middle = stage_crate(world, 0, 0), top = stage_crate(world, 0, 1);
        phys_body_id side = stage_crate(world, 2, 0);
        rig_join(world,
                 rig_def(PHYS_JOINT_BALL, side, middle, vec3_make(1, 0.5f, 0), vec3_splat(1)));
        rig_run(world, trial % 2 ? 45 : 3);
        for (uint32_t types = trial / 4, change = 0; change < 3; change++, types /= 3) {
            OK(phys_body_set_type(world, middle, (phys_body_type)(types % 3)));
            cr_assert_eq(rig_state(world, middle).type, types % 3);
            rig_check(world);
            rig_run(world, trial % 4 < 2 ? 2 : 0);
        }
        rig_run(world, 10);
        NEAR(rig_state(world, top).position.y, 1.5f, 0.01f);
        OK(phys_body_remove(world, middle, true));
        rig_run(world, 40);
        NEAR(rig_state(world, top).position.y, 0.5f, 0.01f);
        cr_assert_eq(phys_world_get_stats(world).joints, 0);
        rig_finish(world);
    }
}

Test(body, becoming_static_stops_it) {
    phys_world *world = rig_world(GRAVITY);
    phys_body_id crate = stage_crate(world, 0, 0);
    rig_run(world, 10);
    OK(phys_body_apply_force(world, crate, vec3_make(600, 0, 0), NULL));
    OK(phys_body_set_type(world, crate, PHYS_BODY_STATIC));
    OK(phys_body_set_type(world, crate, PHYS_BODY_DYNAMIC));
    rig_run(world, 1);
    NEAR_VECTOR(rig_state(world, crate).velocity, vec3_make(0, -GRAVITY / 60, 0), 1e-5f);
    rig_finish(world);
}

Test(body, sleeps_after_half_a_second_unless_it_drifts) {
    phys_world *world = rig_world(0);
    phys_body_id still = stage_crate(world, 0, 0), adrift = stage_crate(world, 5, 0);
    phys_body_id lift = stage_box(world, PHYS_BODY_KINEMATIC, vec3_make(9, 0, 0), vec3_splat(1));
    OK(phys_body_set_velocity(world, adrift, vec3_make(0, 0.001f, 0), VEC3_ZERO));
    OK(phys_body_set_velocity(world, lift, vec3_make(0, 0.001f, 0), VEC3_ZERO));
    rig_run(world, 29);
    cr_assert_not(rig_state(world, still).asleep);
    rig_run(world, 2);
    cr_assert(rig_state(world, still).asleep);
    cr_assert(!rig_state(world, adrift).asleep && !rig_state(world, lift).asleep);
    rig_finish(world);
}

Test(clock, turns_uneven_frames_into_whole_steps) {
    phys_world *world = rig_world(GRAVITY);
    phys_clock clock = {0};
    for (int frame = 0; frame < 1000; frame++) {
        OK(phys_world_advance(world, &clock, 1.0 / 60, 4));
        cr_assert_eq(clock.stepped, 1);
    }
    OK(phys_world_advance(world, &clock, 0.75 / 60, 4));
    cr_assert_eq(clock.stepped, 0);
    NEAR(clock.fraction, 0.75f, 1e-5f);
    OK(phys_world_advance(world, &clock, 1.5 / 60, 4));
    cr_assert(clock.stepped == 2 && clock.dropped == 0);
    NEAR(clock.fraction, 0.25f, 1e-5f);
    cr_assert_eq(phys_world_get_stats(world).steps, 1002);
    rig_finish(world);
}

Test(clock, drops_whole_steps_beyond_its_cap) {
    phys_world *world = rig_world(GRAVITY);
    phys_clock clock = {0};
    OK(phys_world_advance(world, &clock, 10.5 / 60, 4));
    cr_assert_eq(clock.stepped, 4);
    NEAR((float)clock.dropped, 0.1f, 1e-6f);
    NEAR(clock.fraction, 0.5f, 1e-5f);
    OK(phys_world_advance(world, &clock, 1e30, 3));
    cr_assert(clock.stepped == 3 && clock.pending < 1.0 / 60);

    const double faulty[] = {-1, NAN, INFINITY};
    for (size_t i = 0; i < 3; i++) {
        cr_assert_eq(phys_world_advance(world, &clock, faulty[i], 4), PHYS_ERROR_INVALID);
    }
    cr_assert_eq(phys_world_advance(world, &clock, 1, 0), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_world_advance(world, NULL, 1, 1), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_world_get_stats(world).steps, 7);
    rig_finish(world);
}

Test(clock, keeps_its_fraction_below_one) {
    phys_world *world = rig_world(GRAVITY);
    phys_clock clock = {0};
    test_random random = {1};
    double total = 0;
    for (int frame = 0; frame < 5000; frame++) {
        double seconds = random_float(&random, 0, 0.1f);
        total += seconds;
        OK(phys_world_advance(world, &clock, seconds, 4));
        cr_assert(clock.fraction >= 0 && clock.fraction < 1);
    }
    double stepped = (double)phys_world_get_stats(world).steps / 60;
    cr_assert_float_eq(stepped + clock.dropped + clock.pending, total, 1e-6);
    rig_finish(world);
}
