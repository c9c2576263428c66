// A walker's weight, strength and momentum among dynamic bodies.
#include "../query/slide_course.h"

#define G 9.81f

static const phys_vec3 still = {0, -1, 0}, forward = {2, -1, 0}, below = {0, -0.1f, 0};

// A capsule and a block, on level ground and in a tilted world.
#define FOR_BUILDS(c)                                                                              \
    for (int build = 0; build < 4; build++)                                                        \
        for (course c = course_begin((build & 1 ? BLOCK : CAPSULE) + build / 2 * 2 * FIGURES);     \
             (c).world; end_course(&(c)))

#define COUNT(array) (sizeof(array) / sizeof *(array))

static void end_course(course *c) {
    cr_expect_eq(phys_world_validate(c->world, NULL), PHYS_OK, "%s", c->name);
    phys_world_destroy(c->world);
    c->world = NULL;
}

static phys_body_id add_load(course *c, phys_vec3 position, phys_vec3 half, float mass,
                             float friction) {
    phys_collider_def collider = solid(phys_shape_box(half));
    collider.friction = friction;
    phys_body_id body = add_body(c, PHYS_BODY_DYNAMIC, position, &collider, 1);
    cr_assert_eq(phys_body_set_mass(c->world, body, mass), PHYS_OK);
    snprintf(c->name + strlen(c->name), sizeof c->name - strlen(c->name), " %g", (double)mass);
    return body;
}

// It cannot turn, and is too high to step on. Its near face is at `x`.
static phys_body_id add_block(course *c, float x, float mass, float friction) {
    phys_body_id block = add_load(c, (phys_vec3){x + copysignf(1, x), 0.5f, 0},
                                  (phys_vec3){1, 0.5f, 1}, mass, friction);
    phys_body_def def;
    cr_assert_eq(phys_body_get_def(c->world, block, &def), PHYS_OK);
    def.lock_rotation = PHYS_AXIS_ALL;
    cr_assert_eq(phys_body_update(c->world, block, &def), PHYS_OK);
    return block;
}

static void add_wide_floor(course *c) {
    add_box(c, PHYS_BODY_STATIC, (phys_vec3){0, -1, 0}, (phys_vec3){200, 1, 20});
}

static phys_vec3 velocity_of(const course *c, phys_body_id body) {
    phys_body_state state;
    cr_assert_eq(phys_body_get_state(c->world, body, &state), PHYS_OK);
    return quat_unrotate(c->frame.rotation, state.velocity);
}

// A deck that runs along an axis.
static phys_body_id add_car(course *c, float mass, phys_vec3 axis, phys_joint_motor motor) {
    phys_joint_def joint = phys_joint_def_default();
    joint.type = PHYS_JOINT_SLIDER;
    joint.a = add_load(c, below, (phys_vec3){4, 0.1f, 2}, mass, 0.5f);
    joint.anchor = pose_apply(c->frame, below);
    joint.axis = quat_rotate(c->frame.rotation, axis);
    joint.motor = motor;
    cr_assert_eq(phys_joint_create(c->world, &joint, NULL), PHYS_OK);
    return joint.a;
}

static phys_body_id add_lift(course *c, float mass, float speed, float force) {
    return add_car(c, mass, (phys_vec3){0, 1, 0}, (phys_joint_motor){true, speed, force});
}

Test(walk, a_lift_accelerates_it_as_so_much_more_mass) {
    const float masses[][2] = {{80, 20}, {80, 500}, {2000, 100}, {0.5f, 2}};
    for (size_t i = 0; i < COUNT(masses); i++) {
        FOR_BUILDS(c) {
            c.def.mass = masses[i][0];
            phys_body_id lift =
                add_lift(&c, masses[i][1], 99, (G + 2) * (masses[i][0] + masses[i][1]));
            add_walker(&c, VEC3_ZERO);
            walk(&c, still, 60);
            ASSERT_NEAR(c, velocity_of(&c, lift).y, 2, 0.04f);
            ASSERT_NEAR(c, c.feet.y - position_of(&c, lift).y, 0.1f, 0.002f);
            ASSERT_COUNT(c, c.airborne + c.result.crushed, 0);
        }
    }
}

Test(walk, it_stalls_a_lift_at_a_ceiling_and_is_crushed) {
    const float speeds[] = {0.2f, 6};
    for (size_t i = 0; i < COUNT(speeds); i++) {
        FOR_BUILDS(c) {
            phys_body_id lift = add_lift(&c, 500, speeds[i], 50000);
            add_box(&c, PHYS_BODY_STATIC, (phys_vec3){0, 2.05f, 0}, (phys_vec3){2, 0.1f, 2});
            add_walker(&c, VEC3_ZERO);
            walk(&c, still, 90);
            ASSERT_NEAR(c, position_of(&c, lift).y, 0.05f, 0.01f);
            ASSERT_NEAR(c, c.feet.y, 0.15f, 0.002f);
            ASSERT_COUNT(c, c.result.crushed, true);
        }
    }
}

Test(walk, its_fall_is_shared_with_what_it_lands_on) {
    FOR_BUILDS(c) {
        phys_body_id cart = add_car(&c, 120, (phys_vec3){1, 0, 0}, (phys_joint_motor){0});
        set_motion(&c, cart, (phys_vec3){5, 0, 0}, VEC3_ZERO);
        add_walker(&c, (phys_vec3){0, 0.2f, 0});
        walk(&c, (phys_vec3){0, -3, 0}, 30);
        ASSERT_NEAR(c, velocity_of(&c, cart).x, 5 * 120.0f / 200, 0.02f);
    }
    FOR_BUILDS(c) {
        phys_body_id scale = add_lift(&c, 120, 99, 200 * G);
        phys_body_set_gravity_scale(c.world, scale, 200.0f / 120);
        add_walker(&c, (phys_vec3){0, 0.22f, 0});
        walk(&c, (phys_vec3){0, -5, 0}, 3);
        ASSERT_NEAR(c, velocity_of(&c, scale).y, -(5 + G / 60) * 80 / 200, 0.02f);
    }
}

Test(walk, it_pushes_with_its_strength_and_no_more) {
    const float cases[][2] = {{1000, 1000}, {10000, 1000}, {100, 50}, {5000, 6000},
                              {3, 2},       {1e7f, 1e7f},  {50, 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        FOR_BUILDS(c) {
            add_wide_floor(&c);
            phys_body_id block = add_block(&c, 0.301f, cases[i][0], 0);
            c.def.push_force = cases[i][1];
            c.def.mass = float_max(80, cases[i][1] / 20);
            add_walker(&c, VEC3_ZERO);
            walk(&c, forward, 60);
            float speed = cases[i][1] / cases[i][0];
            ASSERT_NEAR(c, velocity_of(&c, block).x, 0.99f * speed, 0.011f * speed + 1e-4f);
            ASSERT_NEAR(c, vec3_length(c.result.shove), 0, 1e-3f);
        }
    }
}

// It takes 1,000 N to slide 204 kg.
Test(walk, what_it_can_slide_it_slides_at_full_speed) {
    const float masses[] = {0.2f, 20, 100, 160, 220, 10000};
    for (size_t i = 0; i < COUNT(masses); i++) {
        FOR_BUILDS(c) {
            add_wide_floor(&c);
            phys_body_id block = add_block(&c, 0.5f, masses[i], 0.5f);
            add_walker(&c, VEC3_ZERO);
            walk(&c, forward, 150);
            if (masses[i] < 204) {
                ASSERT_NEAR(c, velocity_of(&c, block).x, 2, 0.02f);
            } else {
                ASSERT_NEAR(c, position_of(&c, block).x, 1.5f, 0.002f);
                ASSERT_NEAR(c, c.feet.x, 0.2f, 0.003f);
            }
            ASSERT_COUNT(c, c.events[PHYS_EVENT_COLLISION_EXIT] + c.result.crushed, 0);
        }
    }
}

Test(walk, a_light_crate_makes_no_ram) {
    FOR_BUILDS(c) {
        add_wide_floor(&c);
        add_block(&c, 0.5f, 1, 0.5f);
        phys_body_id block = add_block(&c, 3, 5000, 0);
        add_walker(&c, VEC3_ZERO);
        walk(&c, forward, 81);
        ASSERT_NEAR(c, velocity_of(&c, block).x, 1000.0f / 5000, 0.01f);
    }
}

Test(walk, a_push_is_the_same_on_a_train) {
    const float speeds[] = {20, -20, 80};
    for (size_t i = 0; i < 2 * COUNT(speeds); i++) {
        FOR_BUILDS(c) {
            phys_vec3 velocity = {speeds[i / 2], 0, 0};
            phys_body_id train =
                i % 2 ? add_car(&c, 50000, (phys_vec3){1, 0, 0}, (phys_joint_motor){0})
                      : add_box(&c, PHYS_BODY_KINEMATIC, below, (phys_vec3){4, 0.1f, 2});
            phys_body_id crate = add_block(&c, 0.5f, 20, 0.5f);
            set_motion(&c, train, velocity, VEC3_ZERO);
            set_motion(&c, crate, velocity, VEC3_ZERO);
            add_walker(&c, VEC3_ZERO);
            walk(&c, forward, 45);
            ASSERT_NEAR(c, velocity_of(&c, crate).x - velocity.x, 2, 0.02f);
            ASSERT_NEAR(c, c.feet.x - 0.75f * velocity.x, 1.45f, 0.06f);
            ASSERT_NEAR(c, quat_unrotate(c.frame.rotation, c.result.ground_velocity).x, velocity.x,
                        0.01f);
        }
    }
}

Test(walk, it_cannot_drive_a_cart_by_pushing_the_load) {
    FOR_BUILDS(c) {
        phys_body_id cart = add_car(&c, 100, (phys_vec3){1, 0, 0}, (phys_joint_motor){0});
        add_block(&c, 0.5f, 400, 0.5f);
        add_walker(&c, VEC3_ZERO);
        walk(&c, forward, 120);
        walk(&c, still, 10);
        ASSERT_NEAR(c, velocity_of(&c, cart).x, 0, 0.02f);
    }
}

Test(walk, it_steps_over_loose_planks_and_leaves_them) {
    FOR_BUILDS(c) {
        add_wide_floor(&c);
        phys_body_id plank =
            add_load(&c, (phys_vec3){1.005f, 0.05f, 0}, (phys_vec3){0.4f, 0.05f, 0.5f}, 2, 0.5f);
        add_walker(&c, VEC3_ZERO);
        walk(&c, forward, 60);
        ASSERT_NEAR(c, c.feet.x, 2, 0.01f);
        ASSERT_NEAR(c, position_of(&c, plank).x, 1.005f, 0.01f);
    }
}

// The ball can get no more energy than the walker loses by coming down.
Test(walk, it_rolls_off_a_ball) {
    course c = course_begin(0);
    add_wide_floor(&c);
    phys_collider_def collider = solid(phys_shape_sphere(0.4f));
    phys_body_id ball = add_body(&c, PHYS_BODY_DYNAMIC, (phys_vec3){0, 0.4f, 0}, &collider, 1);
    phys_body_set_mass(c.world, ball, 200);
    add_walker(&c, (phys_vec3){0.05f, 0.8f, 0});
    walk(&c, (phys_vec3){0, -3, 0}, 400);
    ASSERT_NEAR(c, c.feet.y, 0, 0.002f);
    ASSERT_COUNT(c, 0.7f * 200 * vec3_length_squared(velocity_of(&c, ball)) < 80 * G * 0.8f, true);
    end_course(&c);
}

Test(walk, a_blow_shares_its_momentum) {
    const float cases[][3] = {
        {2000, 15, 80}, {80, 4, 80}, {10, 30, 80}, {2000, 90, 80}, {50, 5, 400}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        FOR_BUILDS(c) {
            add_wide_floor(&c);
            phys_body_id block = add_block(&c, -0.65f, cases[i][0], 0);
            set_motion(&c, block, (phys_vec3){cases[i][1], 0, 0}, VEC3_ZERO);
            c.def.mass = cases[i][2];
            c.def.push_force = 0;
            add_walker(&c, VEC3_ZERO);
            walk(&c, still, 40);
            float speed = cases[i][0] * cases[i][1] / (cases[i][0] + cases[i][2]);
            ASSERT_NEAR(c, velocity_of(&c, block).x, speed, 0.01f * speed);
            ASSERT_NEAR(c, vec3_length(c.result.shove), speed, 0.01f * speed);
            ASSERT_NEAR(c, c.feet.x - position_of(&c, block).x, 1.3f, 0.01f * speed);
            ASSERT_COUNT(c, c.airborne + c.result.crushed, 0);
        }
    }
}

Test(walk, its_strength_brakes_what_shoves_it) {
    FOR_BUILDS(c) {
        add_wide_floor(&c);
        phys_body_id block = add_block(&c, -0.301f, 420, 0);
        set_motion(&c, block, (phys_vec3){5, 0, 0}, VEC3_ZERO);
        add_walker(&c, VEC3_ZERO);
        walk(&c, still, 60);
        ASSERT_NEAR(c, velocity_of(&c, block).x, 4.2f - 2, 0.04f);
        walk(&c, still, 120);
        ASSERT_NEAR(c, velocity_of(&c, block).x, 0, 0.02f);
        ASSERT_NEAR(c, c.feet.x, 4.2f * 4.2f / (2 * 2), 0.1f);
        ASSERT_NEAR(c, c.feet.x - position_of(&c, block).x, 1.3f, 0.02f);
    }
}

Test(walk, it_holds_a_load_that_is_within_its_strength) {
    const float forces[] = {100, 900, 1500};
    for (size_t i = 0; i < COUNT(forces); i++) {
        FOR_BUILDS(c) {
            add_wide_floor(&c);
            phys_body_id block = add_block(&c, -0.301f, 420, 0);
            add_walker(&c, VEC3_ZERO);
            for (int frame = 0; frame < 120; frame++) {
                phys_body_apply_force(c.world, block,
                                      quat_rotate(c.frame.rotation, (phys_vec3){forces[i], 0, 0}),
                                      NULL);
                walk(&c, still, 1);
            }
            float moved = 2 * float_max(forces[i] - 1000, 0) / 500;
            ASSERT_NEAR(c, c.feet.x, moved, 0.003f + 0.05f * moved);
            ASSERT_NEAR(c, c.feet.x - position_of(&c, block).x, 1.3f, 0.01f);
        }
    }
}

// What is behind it: nothing loose, a crate that is against the wall, or a free block.
Test(walk, a_blow_goes_on_into_what_is_behind_it) {
    for (int behind = 0; behind < 3; behind++) {
        FOR_BUILDS(c) {
            add_wide_floor(&c);
            const float walls[] = {1, 3, 90};
            add_box(&c, PHYS_BODY_STATIC, (phys_vec3){walls[behind] + 1, 0, 0},
                    (phys_vec3){1, 5, 5});
            if (behind > 0) {
                add_block(&c, 1, behind == 1 ? 10 : 1920, 0);
            }
            phys_body_id truck = add_block(&c, -1, 2000, 0);
            set_motion(&c, truck, (phys_vec3){8, 0, 0}, VEC3_ZERO);
            c.def.push_force = 100;
            add_walker(&c, VEC3_ZERO);
            bool crushed = false;
            for (int frame = 0; frame < 60; frame++) {
                walk(&c, still, 1);
                crushed |= c.result.crushed;
                ASSERT_COUNT(c, c.feet.x - position_of(&c, truck).x > 1.3f - 8.0f / 60, true);
            }
            ASSERT_NEAR(c, velocity_of(&c, truck).x, behind == 2 ? 4.0f : 0, 0.15f);
            ASSERT_NEAR(c, c.feet.x - position_of(&c, truck).x, 1.3f, 0.05f);
            ASSERT_COUNT(c, crushed, true);
        }
    }
}

Test(walk, a_light_knock_against_a_wall_is_no_crush) {
    FOR_BUILDS(c) {
        add_wide_floor(&c);
        add_box(&c, PHYS_BODY_STATIC, (phys_vec3){1.301f, 0, 0}, (phys_vec3){1, 5, 5});
        set_motion(&c, add_block(&c, -1, 5, 0), (phys_vec3){10, 0, 0}, VEC3_ZERO);
        add_walker(&c, VEC3_ZERO);
        for (int frame = 0; frame < 20; frame++) {
            walk(&c, still, 1);
            ASSERT_COUNT(c, c.result.crushed, false);
        }
    }
}

Test(walk, a_teleport_ends_a_shove_and_a_turn_does_not) {
    FOR_BUILDS(c) {
        add_wide_floor(&c);
        set_motion(&c, add_block(&c, -0.5f, 2000, 0), (phys_vec3){10, 0, 0}, VEC3_ZERO);
        add_walker(&c, VEC3_ZERO);
        walk(&c, still, 10);
        phys_body_set_pose(c.world, c.walker, (phys_pose){c.state.position, c.frame.rotation});
        walk(&c, still, 1);
        ASSERT_COUNT(c, vec3_length(c.result.shove) > 9, true);
        phys_vec3 home = pose_apply(c.frame, (phys_vec3){0, 0.901f, 9});
        phys_body_set_pose(c.world, c.walker, (phys_pose){home, c.frame.rotation});
        walk(&c, still, 10);
        ASSERT_NEAR(c, vec3_distance(c.state.position, home), 0, 0.002f);
    }
}
