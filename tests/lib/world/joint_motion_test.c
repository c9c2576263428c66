// How joints move, against closed forms.
#include "joint_rig.h"

#define X_AXIS vec3_make(1, 0, 0)
#define Y_AXIS vec3_make(0, 1, 0)
#define Z_AXIS vec3_make(0, 0, 1)

typedef enum pairing { TO_WORLD, A_STATIC, A_KINEMATIC, BOTH_DYNAMIC, PAIRINGS } pairing;

// Two spheres about one point, turned at random, and a joint of `type` yet to be made there.
typedef struct couple {
    phys_world *world;
    phys_joint_def def;
    float mass; // Their reduced mass.
} couple;

static couple couple_of(phys_joint_type type, pairing kind, test_random *random) {
    phys_world *world = rig_world(0);
    phys_vec3 centre = random_vec3(random, -5, 5);
    phys_body_id bodies[2] = {0};
    for (int side = 0; side < (kind == TO_WORLD ? 1 : 2); side++) {
        phys_body_type body_type = side == 0 && kind == A_STATIC      ? PHYS_BODY_STATIC
                                   : side == 0 && kind == A_KINEMATIC ? PHYS_BODY_KINEMATIC
                                                                      : PHYS_BODY_DYNAMIC;
        bodies[side] = rig_body(world, body_type, phys_shape_sphere(0.5f),
                                (phys_pose){centre, random_rotation(random)}, 10);
    }
    return (couple){world, rig_def(type, bodies[0], bodies[1], centre, random_direction(random)),
                    kind == BOTH_DYNAMIC ? 5 : 10};
}

static float position_of(const couple *c, phys_joint_id joint) {
    phys_joint_state state = rig_reading(c->world, joint);
    return c->def.type == PHYS_JOINT_SLIDER ? state.travel : state.angle;
}

Test(joint_motion, motors_accelerate_by_their_force_and_stop_at_limits) {
    test_random random = {1};
    const phys_joint_type types[] = {PHYS_JOINT_HINGE, PHYS_JOINT_SLIDER, PHYS_JOINT_BALL};
    for (int i = 0; i < 3 * PAIRINGS * 2; i++) {
        couple c = couple_of(types[i % 3], (pairing)(i / 3 % PAIRINGS), &random);
        bool slides = c.def.type == PHYS_JOINT_SLIDER;
        float sign = i % 2 ? -1 : 1, force = 2 * (slides ? c.mass : 0.1f * c.mass);
        c.def.motor = (phys_joint_motor){true, 100 * sign, force};
        c.def.limits = (phys_joint_limits){true, -2, 2.5f};
        phys_joint_id joint = rig_join(c.world, c.def);
        rig_run(c.world, 60);
        NEAR(position_of(&c, joint), sign, 0.006f);
        phys_joint_state state = rig_reading(c.world, joint);
        NEAR_VECTOR(slides ? state.force : state.torque, vec3_scale(c.def.axis, sign * force),
                    0.01f * force);
        rig_run(c.world, 120);
        NEAR(position_of(&c, joint), sign > 0 ? 2.5f : -2, 0.001f);
        cr_assert_eq(phys_world_get_stats(c.world).awake_bodies, 0);
        rig_finish(c.world);
    }
}

Test(joint_motion, a_hinge_counts_whole_turns) {
    test_random random = {2};
    for (pairing kind = 0; kind < PAIRINGS; kind++) {
        couple c = couple_of(PHYS_JOINT_HINGE, kind, &random);
        c.def.motor = (phys_joint_motor){true, -100, 1e6f};
        c.def.limits = (phys_joint_limits){true, -150, 0};
        phys_joint_id joint = rig_join(c.world, c.def);
        rig_run(c.world, 60);
        NEAR(position_of(&c, joint), -100, 0.02f);
        OK(phys_joint_set_motor(c.world, joint, (phys_joint_motor){0}));
        rig_run(c.world, 60);
        NEAR(position_of(&c, joint), -150, 0.01f);
        rig_finish(c.world);
    }
}

// Either side turns alone, or both do. The fastest makes over half a turn in a step.
Test(joint_motion, whole_turns_are_counted_while_neither_body_is_dynamic) {
    test_random random = {5};
    const float speeds[][2] = {{7, 0}, {0, 9}, {40, -10}, {200, -10}};
    for (int i = 0; i < 8; i++) {
        couple c = couple_of(i % 2 ? PHYS_JOINT_GENERIC : PHYS_JOINT_HINGE, BOTH_DYNAMIC, &random);
        c.def.axes[PHYS_ANGULAR_X].free = i % 2;
        c.def.axis = i % 2 ? X_AXIS : c.def.axis;
        phys_joint_id joint = rig_join(c.world, c.def);
        const float *spins = speeds[i / 2];
        for (int side = 0; side < 2; side++) {
            phys_body_id body = side ? c.def.b : c.def.a;
            bool turns = spins[side] != 0;
            OK(phys_body_set_type(c.world, body, turns ? PHYS_BODY_KINEMATIC : PHYS_BODY_STATIC));
            if (turns) {
                OK(phys_body_set_velocity(c.world, body, VEC3_ZERO,
                                          vec3_scale(c.def.axis, spins[side])));
            }
        }
        rig_run(c.world, 60);
        phys_joint_state state = rig_reading(c.world, joint);
        NEAR(i % 2 ? state.axes[PHYS_ANGULAR_X] : state.angle, spins[0] - spins[1], 0.01f);
        rig_finish(c.world);
    }
}

Test(joint_motion, a_hinge_counts_the_turns_of_a_body_that_is_posed_by_hand) {
    test_random random = {6};
    couple c = couple_of(PHYS_JOINT_HINGE, TO_WORLD, &random);
    phys_joint_id joint = rig_join(c.world, c.def);
    OK(phys_body_set_type(c.world, c.def.a, PHYS_BODY_KINEMATIC));
    phys_body_state start = rig_state(c.world, c.def.a);
    for (int angle = 1; angle <= 20; angle++) {
        phys_quat turn = phys_quat_from_turn(vec3_scale(c.def.axis, (float)angle));
        OK(phys_body_set_pose(c.world, c.def.a,
                              (phys_pose){start.position, quat_mul(turn, start.rotation)}));
        rig_run(c.world, 1);
    }
    OK(phys_body_set_type(c.world, c.def.a, PHYS_BODY_DYNAMIC));
    rig_run(c.world, 5);
    NEAR(position_of(&c, joint), 20, 0.001f);
    rig_finish(c.world);
}

// Kinematic bodies are moved in one frame, and disabled ones a frame apart.
Test(joint_motion, to_turn_a_whole_hinge_about_face_adds_no_turn) {
    test_random random = {7};
    for (int i = 0; i < 16; i++) {
        couple c = couple_of(PHYS_JOINT_HINGE, BOTH_DYNAMIC, &random);
        phys_joint_id joint = rig_join(c.world, c.def);
        const phys_body_id bodies[] = {c.def.a, c.def.b};
        const phys_quat half = {c.def.axis.x, c.def.axis.y, c.def.axis.z, 0};
        for (int side = 0; side < 2; side++) {
            OK(i % 2 ? phys_body_set_enabled(c.world, bodies[side], false)
                     : phys_body_set_type(c.world, bodies[side], PHYS_BODY_KINEMATIC));
        }
        for (int side = 0; side < 2; side++) {
            phys_body_state state = rig_state(c.world, bodies[side]);
            OK(phys_body_set_pose(c.world, bodies[side],
                                  (phys_pose){state.position, quat_mul(half, state.rotation)}));
            rig_run(c.world, i % 2 || side == 1);
        }
        NEAR(position_of(&c, joint), 0, 0.001f);
        rig_finish(c.world);
    }
}

Test(joint_motion, springs_swing_at_their_frequency) {
    test_random random = {3};
    const phys_joint_type types[] = {PHYS_JOINT_HINGE, PHYS_JOINT_SLIDER, PHYS_JOINT_BALL,
                                     PHYS_JOINT_FIXED};
    for (int i = 0; i < 4; i++) {
        couple c = couple_of(types[i], i % 2 ? BOTH_DYNAMIC : TO_WORLD, &random);
        c.def.spring = (phys_joint_spring){true, 0.5f, 0};
        phys_joint_id joint = rig_join(c.world, c.def);
        bool turns = i % 2 == 0;
        phys_vec3 speed = vec3_scale(c.def.axis, PHYS_PI);
        OK(phys_body_set_velocity(c.world, c.def.a, turns ? VEC3_ZERO : speed,
                                  turns ? speed : VEC3_ZERO));
        for (int quarter = 1; quarter <= 4; quarter++) {
            rig_run(c.world, 30);
            float reach = turns ? fabsf(position_of(&c, joint)) : rig_gap(c.world, joint);
            NEAR(reach, (float)(quarter % 2), i < 2 ? 0.003f : 0.04f);
        }
        rig_finish(c.world);
    }
}

Test(joint_motion, a_spring_turns_a_door_about_its_hinge) {
    phys_world *world = rig_world(0);
    phys_body_id door = rig_ball(world, X_AXIS, 3);
    phys_joint_def def = rig_def(PHYS_JOINT_HINGE, door, THE_WORLD, VEC3_ZERO, Z_AXIS);
    def.spring = (phys_joint_spring){true, 1, 0};
    phys_joint_id joint = rig_join(world, def);
    OK(phys_body_set_velocity(world, door, Y_AXIS, Z_AXIS));
    rig_run(world, 75);
    NEAR(rig_reading(world, joint).angle, 1 / (2 * PHYS_PI), 0.001f);
    rig_finish(world);
}

Test(joint_motion, reactions_balance_the_load) {
    for (phys_joint_type type = PHYS_JOINT_FIXED; type <= PHYS_JOINT_DISTANCE; type++) {
        phys_world *world = rig_world(GRAVITY);
        bool hangs = type == PHYS_JOINT_BALL || type == PHYS_JOINT_DISTANCE;
        phys_vec3 position = hangs ? vec3_make(0, -2, 0) : vec3_make(0.2f, 0, 0);
        phys_joint_def def = rig_def(type, rig_ball(world, position, 3), THE_WORLD,
                                     type == PHYS_JOINT_DISTANCE ? position : VEC3_ZERO, X_AXIS);
        phys_joint_id joint = rig_join(world, def);
        rig_run(world, 90);
        cr_assert(rig_state(world, def.a).asleep);
        phys_joint_state state = rig_reading(world, joint);
        NEAR_VECTOR(state.force, vec3_make(0, 3 * GRAVITY, 0), 0.01f);
        NEAR_VECTOR(state.torque, vec3_make(0, 0, hangs ? 0 : 0.6f * GRAVITY), 0.01f);
        NEAR_VECTOR(rig_state(world, def.a).position, position, 0.001f);
        rig_finish(world);
    }
}

Test(joint_motion, a_soft_weld_sags_and_bears_its_load) {
    phys_world *world = rig_world(GRAVITY);
    phys_joint_def def =
        rig_def(PHYS_JOINT_FIXED, rig_ball(world, X_AXIS, 3), THE_WORLD, VEC3_ZERO, Y_AXIS);
    def.spring = (phys_joint_spring){true, 2, 1};
    phys_joint_id joint = rig_join(world, def);
    rig_run(world, 90);
    NEAR_VECTOR(rig_state(world, def.a).position,
                vec3_make(1, -GRAVITY / (16 * PHYS_PI * PHYS_PI), 0), 0.001f);
    NEAR_VECTOR(rig_reading(world, joint).torque, vec3_scale(Z_AXIS, 3 * GRAVITY), 0.1f);
    rig_finish(world);
}

Test(joint_motion, a_cone_and_a_twist_limit_hold_in_every_direction) {
    test_random random = {4};
    for (int i = 0; i < 4 * PAIRINGS; i++) {
        couple c = couple_of(PHYS_JOINT_BALL, (pairing)(i % PAIRINGS), &random);
        c.def.cone = random_float(&random, 0.1f, 2.2f);
        c.def.limits = (phys_joint_limits){true, -0.3f, 0.5f};
        phys_joint_id joint = rig_join(c.world, c.def);
        phys_body_id spun = c.def.b.generation ? c.def.b : c.def.a;
        phys_vec3 local = quat_unrotate(rig_state(c.world, c.def.a).rotation, c.def.axis);
        phys_vec3 spin = vec3_scale(vec3_perpendicular(c.def.axis), 9);
        OK(phys_body_set_velocity(c.world, spun, VEC3_ZERO, vec3_add_scaled(spin, c.def.axis, 4)));
        float widest = 0;
        for (int step = 0; step < 60; step++) {
            rig_run(c.world, 1);
            phys_joint_def now = phys_joint_def_default();
            OK(phys_joint_get_def(c.world, joint, &now));
            phys_vec3 axis = quat_rotate(rig_state(c.world, c.def.a).rotation, local);
            widest = float_max(widest, acosf(float_min(vec3_dot(axis, now.axis), 1)));
            NEAR(rig_reading(c.world, joint).angle, 0.1f, 0.41f);
        }
        NEAR(widest, c.def.cone, 0.01f);
        rig_finish(c.world);
    }
}

Test(joint_motion, a_fast_spin_keeps_its_radius_and_speed) {
    const phys_joint_type types[] = {PHYS_JOINT_BALL, PHYS_JOINT_HINGE, PHYS_JOINT_DISTANCE};
    for (int i = 0; i < 3; i++) {
        phys_world *world = rig_world(0);
        phys_joint_def def = rig_def(types[i], rig_ball(world, X_AXIS, 2), THE_WORLD,
                                     i == 2 ? X_AXIS : VEC3_ZERO, Z_AXIS);
        phys_joint_id joint = rig_join(world, def);
        OK(phys_body_set_velocity(world, def.a, vec3_scale(Y_AXIS, 20), vec3_scale(Z_AXIS, 20)));
        rig_run(world, 120);
        NEAR(vec3_length(rig_state(world, def.a).position), 1, 0.003f);
        NEAR(vec3_length(rig_state(world, def.a).velocity), 20, 0.05f);
        NEAR(vec3_length(rig_reading(world, joint).force), 800, 20);
        rig_finish(world);
    }
}

Test(joint_motion, a_bead_flies_out_along_a_turning_rail) {
    phys_world *world = rig_world(0);
    phys_body_id rail =
        rig_body(world, PHYS_BODY_KINEMATIC, phys_shape_sphere(0.1f), POSE_IDENTITY, 1);
    phys_body_id bead = rig_ball(world, X_AXIS, 1);
    phys_joint_id joint = rig_join(world, rig_def(PHYS_JOINT_SLIDER, bead, rail, X_AXIS, X_AXIS));
    OK(phys_body_set_velocity(world, rail, VEC3_ZERO, Z_AXIS));
    OK(phys_body_set_velocity(world, bead, Y_AXIS, Z_AXIS));
    rig_run(world, 120);
    NEAR(rig_reading(world, joint).travel, coshf(2) - 1, 0.01f);
    rig_finish(world);
}

Test(joint_motion, locked_axes_leave_a_hinge_its_own) {
    phys_world *world = rig_world(0);
    phys_body_def body = phys_body_def_default();
    body.type = PHYS_BODY_DYNAMIC;
    body.rotation = phys_quat_from_axis_angle(vec3_make(1, 2, 3), 1);
    body.angular_velocity = Z_AXIS;
    body.lock_rotation = PHYS_AXIS_X | PHYS_AXIS_Y;
    phys_body_id wheel;
    OK(phys_body_create(world, &body, &wheel));
    phys_joint_id joint =
        rig_join(world, rig_def(PHYS_JOINT_HINGE, wheel, THE_WORLD, VEC3_ZERO, Z_AXIS));
    rig_run(world, 120);
    NEAR(rig_reading(world, joint).angle, 2, 0.002f);
    rig_finish(world);
}

Test(joint_motion, a_teleported_body_comes_back_without_speed) {
    for (phys_joint_type type = PHYS_JOINT_FIXED; type <= PHYS_JOINT_SLIDER; type++) {
        phys_world *world = rig_world(0);
        phys_body_id body = rig_ball(world, VEC3_ZERO, 1);
        phys_joint_id joint = rig_join(world, rig_def(type, body, THE_WORLD, VEC3_ZERO, X_AXIS));
        OK(phys_body_set_pose(world, body, (phys_pose){{0, 3, 0}, {0, 1, 0, 0}}));
        rig_run(world, 25);
        NEAR(rig_gap(world, joint), 0, 0.001f);
        NEAR_VECTOR(rig_state(world, body).velocity, VEC3_ZERO, 0.01f);
        NEAR(quat_rotate(rig_state(world, body).rotation, X_AXIS).x,
             type == PHYS_JOINT_BALL ? -1.0f : 1, 0.001f);
        rig_finish(world);
    }
}

static float energy_of(const phys_world *world, phys_body_id body) {
    phys_body_state state = rig_state(world, body);
    phys_mass_data data;
    OK(phys_body_get_mass(world, body, &data));
    phys_vec3 spin = quat_unrotate(state.rotation, state.angular_velocity);
    return data.mass * (GRAVITY * state.position.y + 0.5f * vec3_length_squared(state.velocity)) +
           0.5f * vec3_dot(spin, mat3_apply(data.inertia, spin));
}

Test(joint_motion, swinging_chains_hold_together_and_gain_no_energy) {
    enum { MOST = 12 };
    for (int i = 0; i < 12; i++) {
        phys_world *world = rig_world(GRAVITY);
        int count = i % 2 ? MOST : 3;
        float weight = i % 3 == 0 ? 100 : i % 3 == 1 ? 1 : 0.2f;
        phys_body_id links[MOST];
        phys_joint_id joints[MOST];
        for (int k = 0; k < count; k++) {
            phys_pose pose = {{0.5f * (float)k + 0.25f, 0, 0}, QUAT_IDENTITY};
            links[k] =
                rig_body(world, PHYS_BODY_DYNAMIC, phys_shape_box(vec3_make(0.2f, 0.03f, 0.02f)),
                         pose, k + 1 == count ? weight : 1);
            joints[k] = rig_join(world, rig_def(i < 6 ? PHYS_JOINT_BALL : PHYS_JOINT_HINGE,
                                                links[k], k ? links[k - 1] : THE_WORLD,
                                                vec3_make(0.5f * (float)k, 0, 0), Z_AXIS));
        }
        OK(phys_body_set_velocity(world, links[count - 1], vec3_scale(Z_AXIS, 0.3f), VEC3_ZERO));
        float mass = (float)count - 1 + weight;
        for (int step = 0; step < 400; step++) {
            rig_run(world, 1);
            float energy = 0;
            for (int k = 0; k < count; k++) {
                energy += energy_of(world, links[k]);
                NEAR(rig_gap(world, joints[k]), 0, 0.02f);
            }
            float released = mass * GRAVITY * 0.25f * (float)count;
            cr_assert_lt(energy, 0.02f * released, "chain %d gained %g J", i, (double)energy);
        }
        rig_finish(world);
    }
}

Test(joint_motion, a_long_lever_on_a_small_body_gains_no_energy) {
    test_random random = {5};
    for (int i = 0; i < 24; i++) {
        phys_world *world = rig_world(0);
        phys_body_id body =
            rig_body(world, PHYS_BODY_DYNAMIC, phys_shape_box(vec3_make(0.1f, 0.08f, 0.3f)),
                     POSE_IDENTITY, 1);
        phys_vec3 anchor = vec3_scale(random_direction(&random), 4);
        phys_joint_def def =
            rig_def((phys_joint_type)(i % 4), body, THE_WORLD, anchor, random_direction(&random));
        def.limits.enabled = i / 4 % 2;
        def.cone = 2; // Twist has no meaning at a swing of half a turn.
        def.spring = (phys_joint_spring){!def.limits.enabled, 1, 0.5f};
        rig_join(world, def);
        OK(phys_body_set_velocity(world, body, vec3_scale(random_direction(&random), 10),
                                  vec3_splat(5)));
        for (int step = 0; step < 60; step++) {
            rig_run(world, 1);
            cr_assert_lt(vec3_length(rig_state(world, body).velocity), 10.5f, "case %d", i);
        }
        rig_finish(world);
    }
}
