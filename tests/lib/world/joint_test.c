// The life of a joint: its calls, sleep, breaking and removal.
#include "joint_rig.h"
#include "support/allocator.h"

#define UP vec3_make(0, 1, 0)

static phys_joint_def hanger(phys_joint_type type, phys_body_id a, phys_body_id b) {
    return rig_def(type, a, b, VEC3_ZERO, UP);
}

Test(joint, bad_definitions_are_refused) {
    phys_world *world = rig_world(0);
    phys_body_id body = rig_ball(world, VEC3_ZERO, 1), gone = rig_ball(world, UP, 1);
    OK(phys_body_remove(world, gone, false));
    phys_joint_def bad[11];
    for (int i = 0; i < 11; i++) {
        bad[i] = hanger(PHYS_JOINT_DISTANCE, body, THE_WORLD);
    }
    bad[0].b = body;
    bad[1].a = THE_WORLD;
    bad[2].type = (phys_joint_type)(PHYS_JOINT_GEAR + 1);
    bad[3].axis = VEC3_ZERO;
    bad[4].anchor.x = NAN;
    bad[5].limits = (phys_joint_limits){true, 1, 0};
    bad[6].limits = (phys_joint_limits){true, -2, -1};
    bad[7].motor = (phys_joint_motor){true, 1, -1};
    bad[8].spring = (phys_joint_spring){true, 0, 1};
    bad[9].cone = 4;
    bad[10].break_force = -1;
    for (int i = 0; i < 11; i++) {
        cr_assert_eq(phys_joint_create(world, &bad[i], NULL), PHYS_ERROR_INVALID, "case %d", i);
    }
    phys_joint_def def = hanger(PHYS_JOINT_BALL, body, gone);
    cr_assert_eq(phys_joint_create(world, &def, NULL), PHYS_ERROR_STALE);
    cr_assert_eq(phys_world_joints(world, NULL, 0), 0);

    phys_joint_id joint = rig_join(world, hanger(PHYS_JOINT_HINGE, body, THE_WORLD));
    cr_assert_eq(phys_joint_set_limits(world, joint, bad[5].limits), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_joint_set_motor(world, joint, bad[7].motor), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_joint_set_spring(world, joint, bad[8].spring), PHYS_ERROR_INVALID);
    OK(phys_joint_remove(world, joint));
    rig_join(world, hanger(PHYS_JOINT_HINGE, body, THE_WORLD));
    cr_assert_not(phys_joint_exists(world, joint));
    cr_assert_eq(phys_joint_remove(world, joint), PHYS_ERROR_STALE);
    rig_finish(world);
}

static void note_edit(const phys_world *world, const phys_edit *edit, void *context) {
    (void)world;
    *(uint64_t *)context |= UINT64_C(1) << edit->kind;
}

Test(joint, each_edit_is_observed_and_read_back) {
    phys_world *world = rig_world(0);
    phys_joint_def def = hanger(PHYS_JOINT_SLIDER, rig_ball(world, UP, 1), THE_WORLD);
    uint64_t kinds = 0;
    phys_world_observe(world, note_edit, &kinds);
    def.axis = vec3_make(-3, 4, 0);
    def.user = 7;
    phys_joint_id joint = rig_join(world, def);
    OK(phys_joint_set_limits(world, joint, (phys_joint_limits){true, -1, 2}));
    OK(phys_joint_set_motor(world, joint, (phys_joint_motor){true, 3, 4}));
    OK(phys_joint_set_spring(world, joint, (phys_joint_spring){true, 5, 6}));
    OK(phys_joint_get_def(world, joint, &def));
    cr_assert(def.limits.max == 2 && def.motor.speed == 3 && def.spring.hz == 5 && def.user == 7);
    NEAR_VECTOR(def.axis, vec3_make(-0.6f, 0.8f, 0), 1e-6f);
    OK(phys_joint_remove(world, joint));
    cr_assert_eq(kinds, UINT64_C(0x1F) << PHYS_EDIT_JOINT_CREATE);
    rig_finish(world);
}

Test(joint, joined_solids_meet_only_if_asked) {
    for (int collide = 0; collide < 2; collide++) {
        phys_world *world = rig_world(0);
        phys_body_id a = rig_ball(world, VEC3_ZERO, 1),
                     b = rig_ball(world, vec3_scale(UP, 0.1f), 1);
        phys_joint_def def = hanger(PHYS_JOINT_SLIDER, a, b);
        def.collide = collide;
        phys_joint_id joint = rig_join(world, def);
        rig_run(world, 60);
        NEAR(rig_reading(world, joint).travel, collide ? -0.1f : 0, 1e-4f);
        OK(phys_joint_remove(world, joint));
        rig_run(world, 1);
        NEAR(rig_state(world, b).position.y, 0.15f, 1e-4f);

        phys_collider_id collider;
        phys_body_colliders(world, a, &collider, 1);
        OK(phys_collider_set_trigger(world, collider, true));
        OK(phys_body_set_pose(world, b, POSE_IDENTITY));
        rig_join(world, def);
        rig_run(world, 1);
        cr_assert_eq(phys_world_get_stats(world).touching, 1);
        rig_finish(world);
    }
}

Test(joint, slow_drives_do_not_sleep) {
    phys_world *world = rig_world(0);
    phys_body_id driven = rig_ball(world, VEC3_ZERO, 1), towed = rig_ball(world, UP, 1);
    phys_body_id tug = rig_body(world, PHYS_BODY_KINEMATIC, phys_shape_sphere(0.1f),
                                (phys_pose){{0, 2, 0}, QUAT_IDENTITY}, 1);
    phys_joint_id rail = rig_join(world, hanger(PHYS_JOINT_SLIDER, driven, THE_WORLD));
    rig_join(world, rig_def(PHYS_JOINT_FIXED, tug, towed, UP, UP));
    rig_run(world, 60);
    cr_assert_eq(phys_world_get_stats(world).awake_bodies, 0);
    OK(phys_joint_set_motor(world, rail, (phys_joint_motor){true, 0.01f, 1}));
    OK(phys_body_set_velocity(world, tug, vec3_scale(UP, 0.01f), VEC3_ZERO));
    rig_run(world, 180);
    NEAR(rig_state(world, driven).position.y, 0.03f, 1e-4f);
    NEAR(rig_state(world, towed).position.y, 1.03f, 1e-4f);
    rig_finish(world);
}

Test(joint, a_joint_follows_its_bodies_through_edits) {
    phys_world *world = rig_world(GRAVITY);
    phys_body_id hook =
        rig_body(world, PHYS_BODY_STATIC, phys_shape_sphere(0.1f), POSE_IDENTITY, 1);
    phys_body_id load = rig_ball(world, vec3_negate(UP), 1);
    phys_joint_id joint = rig_join(world, hanger(PHYS_JOINT_FIXED, load, hook));
    rig_run(world, 60);
    cr_assert(rig_state(world, load).asleep);
    OK(phys_body_set_pose(world, hook, (phys_pose){UP, QUAT_IDENTITY}));
    rig_run(world, 60);
    NEAR_VECTOR(rig_state(world, load).position, VEC3_ZERO, 0.001f);

    phys_collider_def side = phys_collider_def_default();
    side.shape = phys_shape_sphere(0.3f);
    side.offset.x = 0.5f;
    OK(phys_collider_create(world, load, &side, NULL));
    rig_run(world, 60);
    NEAR_VECTOR(rig_state(world, load).position, VEC3_ZERO, 0.001f);

    OK(phys_body_set_type(world, hook, PHYS_BODY_DYNAMIC));
    rig_run(world, 60);
    NEAR(rig_state(world, hook).velocity.y, -GRAVITY, 0.02f);
    NEAR(rig_gap(world, joint), 0, 0.001f);
    OK(phys_body_remove(world, load, false));
    cr_assert_not(phys_joint_exists(world, joint));
    rig_finish(world);
}

typedef struct hearing {
    uint64_t joints[4];
    int count;
} hearing;

static void hear_and_remove(phys_world *world, const phys_event *event, void *context) {
    hearing *heard = context;
    heard->joints[heard->count++] = event->joint_user;
    cr_assert_not(phys_joint_exists(world, event->joint));
    if (event->joint_user == 2) {
        OK(phys_body_remove(world, event->self.body, false));
    }
}

Test(joint, breaks_reach_both_bodies_by_age) {
    phys_world *world = rig_world(GRAVITY);
    hearing heard = {0};
    phys_body_id beam =
        rig_body(world, PHYS_BODY_STATIC, phys_shape_sphere(0.1f), POSE_IDENTITY, 1);
    OK(phys_listener_create(world, beam, PHYS_EVENT_ALL, hear_and_remove, &heard, NULL));
    phys_joint_id joints[3];
    for (int i = 0; i < 3; i++) {
        phys_vec3 at = {(float)i + 1, 0, 0};
        phys_joint_def def = rig_def(PHYS_JOINT_BALL, rig_ball(world, at, 1), beam, at, UP);
        def.break_force = i < 2 ? 9 : 12;
        def.user = (uint64_t)i + 1;
        joints[i] = rig_join(world, def);
        OK(phys_listener_create(world, def.a, PHYS_EVENT_ALL, hear_and_remove, &heard, NULL));
    }
    rig_run(world, 60);
    cr_assert(heard.count == 3 && heard.joints[0] == 1 && heard.joints[1] == 1 &&
              heard.joints[2] == 2);
    cr_assert(phys_joint_exists(world, joints[2]));
    rig_finish(world);
}

// A whole tangle is one large linkage in a jam, which takes every iteration that it is allowed.
enum { TANGLE = 60, SMALL_TANGLE = 14 };

static phys_status add_to_tangle(phys_world *world, test_random *random, phys_body_id *bodies,
                                 uint32_t count) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = count % 2 ? phys_shape_sphere(0.2f) : phys_shape_capsule(0.1f, 0.2f);
    collider.restitution = count % 5 ? 0 : 0.8f;
    phys_body_def body = phys_body_def_default();
    body.type = count % 9 < 2 ? (phys_body_type)(count % 9) : PHYS_BODY_DYNAMIC;
    body.position = random_vec3(random, -1.5f, 1.5f);
    body.colliders = &collider;
    body.collider_count = 1;
    phys_status status = phys_body_create(world, &body, &bodies[count]);
    // Most are tied to one hub, which runs out of colours.
    uint32_t other = count % 5 ? 2 : random_below(random, count + 1);
    phys_joint_def def = rig_def((phys_joint_type)random_below(random, 5), bodies[count],
                                 other < count ? bodies[other] : THE_WORLD, body.position, UP);
    def.axis = random_direction(random);
    def.limits = (phys_joint_limits){count % 3 == 0, 0, 2};
    def.motor = (phys_joint_motor){count % 7 == 0, 1, 5};
    def.spring = (phys_joint_spring){count % 4 == 0, 3, 0.5f};
    def.break_force = count % 6 ? 0 : 12;
    return status == PHYS_OK ? phys_joint_create(world, &def, NULL) : status;
}

static void meddle(phys_world *world, test_random *random, const phys_body_id *bodies,
                   uint32_t size) {
    phys_joint_id joints[TANGLE] = {0};
    phys_world_joints(world, joints, TANGLE);
    phys_joint_id joint = joints[random_below(random, size)];
    phys_body_id body = bodies[random_below(random, size)];
    switch (random_below(random, 8)) {
    case 0: phys_body_remove(world, body, true); break;
    case 1: phys_joint_remove(world, joint); break;
    case 2: phys_joint_set_motor(world, joint, (phys_joint_motor){true, -1, 5}); break;
    case 3: phys_joint_set_spring(world, joint, (phys_joint_spring){0}); break;
    case 4: phys_body_set_type(world, body, (phys_body_type)random_below(random, 3)); break;
    default: break;
    }
}

// Builds, steps and edits a tangle. Its calls may fail, but the world must stay sound.
static uint64_t run_tangle(phys_world_def def, uint64_t seed, uint32_t size, int steps) {
    phys_world *world;
    if (phys_world_create(&def, &world) != PHYS_OK) {
        return 0;
    }
    test_random random = {seed};
    phys_body_id bodies[TANGLE] = {0};
    for (uint32_t i = 0; i < size; i++) {
        add_to_tangle(world, &random, bodies, i);
    }
    for (int step = 0; step < steps; step++) {
        cr_assert_neq(phys_world_step(world), PHYS_ERROR_DIVERGED);
        meddle(world, &random, bodies, size);
        const char *fault = NULL;
        cr_assert_neq(phys_world_validate(world, &fault), PHYS_ERROR_CORRUPT, "%s", fault);
    }
    uint64_t hash = phys_world_hash(world);
    phys_world_destroy(world);
    return hash;
}

static void compare_widths(uint64_t seed, uint32_t size, int steps) {
    phys_world_def wide = phys_world_def_default(), narrow = wide;
    narrow.simd = PHYS_SIMD_BASELINE;
    narrow.threads = 3;
    cr_assert_eq(run_tangle(wide, seed, size, steps), run_tangle(narrow, seed, size, steps));
}

Test(joint, tangles_have_the_same_bits_at_any_width) {
    compare_widths(1, TANGLE, 2);
    for (uint64_t seed = 1; seed <= TEST_SEEDS(4); seed++) {
        compare_widths(seed, SMALL_TANGLE, 60);
    }
}

static void fail_each_allocation(uint32_t size, int steps) {
    for (size_t fail_at = 1, failures = 1; failures > 0; fail_at++) {
        test_memory memory = {.fail_at = fail_at};
        phys_world_def def = phys_world_def_default();
        def.allocator = test_allocator(&memory);
        run_tangle(def, 5, size, steps);
        cr_assert_eq(memory.blocks, 0);
        failures = memory.failures;
    }
}

Test(joint, any_allocation_may_fail) {
    fail_each_allocation(TANGLE, 0);
    fail_each_allocation(SMALL_TANGLE, 2);
}
