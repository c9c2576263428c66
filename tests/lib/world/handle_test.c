// Handles and definitions: whatever is wrong with one is reported, and changes nothing.
#include "stage.h"

#define STALE(call) cr_assert_eq(call, PHYS_ERROR_STALE, "%s", #call)
#define INVALID(call) cr_assert_eq(call, PHYS_ERROR_INVALID, "%s", #call)

static void ignore(phys_world *world, const phys_event *event, void *context) {
    (void)world, (void)event, (void)context;
}

static void refuses_body(phys_world *world, phys_body_id body) {
    phys_body_def def = phys_body_def_default();
    phys_collider_def collider = phys_collider_def_default();
    phys_slide_def slide = phys_slide_def_default();
    cr_assert_not(phys_body_exists(world, body));
    cr_assert_eq(phys_body_colliders(world, body, NULL, 0), 0);
    STALE(phys_body_remove(world, body, true));
    STALE(phys_body_get_state(world, body, &(phys_body_state){0}));
    STALE(phys_body_get_def(world, body, &def));
    STALE(phys_body_get_mass(world, body, &(phys_mass_data){0}));
    STALE(phys_body_set_pose(world, body, POSE_IDENTITY));
    STALE(phys_body_set_velocity(world, body, vec3_splat(1), VEC3_ZERO));
    STALE(phys_body_set_type(world, body, PHYS_BODY_STATIC));
    STALE(phys_body_set_mass(world, body, 2));
    STALE(phys_body_set_gravity_scale(world, body, 2));
    STALE(phys_body_set_damping(world, body, 1, 1));
    STALE(phys_body_apply_impulse(world, body, vec3_splat(1), NULL));
    STALE(phys_body_apply_force(world, body, vec3_splat(1), NULL));
    STALE(phys_body_apply_torque(world, body, vec3_splat(1)));
    STALE(phys_body_slide(world, body, &slide, NULL));
    STALE(phys_collider_create(world, body, &collider, NULL));
    STALE(phys_listener_create(world, body, PHYS_EVENT_ALL, ignore, NULL, NULL));
}

static void refuses_collider(phys_world *world, phys_collider_id collider) {
    phys_collider_def def = phys_collider_def_default();
    cr_assert_not(phys_collider_exists(world, collider));
    cr_assert(same_body(phys_collider_body(world, collider), (phys_body_id){0}));
    STALE(phys_collider_remove(world, collider, true));
    STALE(phys_collider_get_def(world, collider, &def));
    STALE(phys_collider_get_pose(world, collider, &(phys_pose){0}));
    STALE(phys_collider_set_filter(world, collider, 0, 0));
    STALE(phys_collider_set_trigger(world, collider, true));
    STALE(phys_collider_set_material(world, collider, 1, 1));
}

Test(handle, goes_stale_for_good_though_its_slot_is_used_again) {
    phys_world *world = rig_world(GRAVITY);
    phys_body_id body = stage_crate(world, 0, 0);
    phys_collider_id collider = stage_collider(world, body);
    phys_joint_id joint =
        rig_join(world, rig_def(PHYS_JOINT_BALL, body, THE_WORLD, VEC3_ZERO, vec3_splat(1)));
    phys_listener_id listener;
    OK(phys_listener_create(world, body, PHYS_EVENT_ALL, ignore, NULL, &listener));
    OK(phys_body_remove(world, body, false));
    for (int round = 0; round < 2; round++) {
        uint64_t hash = phys_world_hash(world);
        refuses_body(world, body);
        refuses_collider(world, collider);
        STALE(phys_joint_remove(world, joint));
        STALE(phys_listener_remove(world, listener));
        cr_assert_eq(phys_world_hash(world), hash);
        phys_body_id heir = stage_crate(world, 0, 0);
        OK(phys_listener_create(world, heir, PHYS_EVENT_ALL, ignore, NULL, NULL));
        cr_assert(round > 0 || heir.index == body.index);
    }
    rig_finish(world);
}

Test(handle, cannot_be_forged) {
    phys_world *world = rig_world(GRAVITY);
    stage_floor(world);
    OK(phys_body_remove(world, stage_crate(world, 0, 0), false));
    const uint32_t forged[][2] = {{0, 0}, {0, 2}, {0, 3}, {1, 2},          {1, 3},
                                  {2, 0}, {2, 1}, {9, 1}, {UINT32_MAX, 1}, {0, UINT32_MAX}};
    for (size_t i = 0; i < sizeof forged / sizeof *forged; i++) {
        refuses_body(world, (phys_body_id){forged[i][0], forged[i][1]});
        refuses_collider(world, (phys_collider_id){forged[i][0], forged[i][1]});
        STALE(phys_joint_remove(world, (phys_joint_id){forged[i][0], forged[i][1]}));
        STALE(phys_listener_remove(world, (phys_listener_id){forged[i][0], forged[i][1]}));
    }
    rig_finish(world);
}

Test(handle, needs_a_world) {
    refuses_body(NULL, (phys_body_id){0, 1});
    refuses_collider(NULL, (phys_collider_id){0, 1});
    phys_body_def def = phys_body_def_default();
    INVALID(phys_body_create(NULL, &def, NULL));
    INVALID(phys_world_step(NULL));
    INVALID(phys_world_set_gravity(NULL, VEC3_ZERO));
    INVALID(phys_world_advance(NULL, &(phys_clock){0}, 1, 1));
    size_t count = 1;
    cr_assert(!phys_world_events(NULL, &count) && count == 0);
    phys_world_destroy(NULL);
}

// Tries the default definition with one member changed.
#define TRY_WITH(kind, member, value, wanted, call)                                                \
    do {                                                                                           \
        phys_##kind##_def def = phys_##kind##_def_default();                                       \
        def.member = value;                                                                        \
        cr_assert_eq(call, wanted, "%s = %s", #member, #value);                                    \
    } while (0)

#define BAD_WORLD(member, value)                                                                   \
    TRY_WITH(world, member, value, PHYS_ERROR_INVALID, phys_world_create(&def, &world))
#define BAD_BODY(member, value)                                                                    \
    TRY_WITH(body, member, value, PHYS_ERROR_INVALID, phys_body_create(world, &def, NULL))
#define BAD_COLLIDER(member, value)                                                                \
    TRY_WITH(collider, member, value, PHYS_ERROR_INVALID,                                          \
             phys_collider_create(world, body, &def, NULL))

Test(definition, of_a_world_is_checked) {
    phys_world *world = NULL;
    BAD_WORLD(gravity.x, NAN);
    BAD_WORLD(hz, 0.5f);
    BAD_WORLD(hz, NAN);
    BAD_WORLD(hz, 10001);
    BAD_WORLD(substeps, 0);
    BAD_WORLD(substeps, PHYS_MAX_SUBSTEPS + 1);
    BAD_WORLD(touch_margin, -1);
    BAD_WORLD(sleep_speed, -1);
    BAD_WORLD(sleep_time, NAN);
    BAD_WORLD(bounce_speed, INFINITY);
    BAD_WORLD(hit_speed, -1);
    BAD_WORLD(threads, 0);
    BAD_WORLD(threads, PHYS_MAX_THREADS + 1);
    BAD_WORLD(simd, (phys_simd)9);
    INVALID(phys_world_create(NULL, &world));
    cr_assert_null(world);
}

Test(definition, of_a_body_or_collider_is_checked) {
    phys_world *world = rig_world(GRAVITY);
    phys_body_id body = stage_crate(world, 0, 0);
    BAD_BODY(type, (phys_body_type)3);
    BAD_BODY(position.y, 2 * PHYS_MAX_LENGTH);
    BAD_BODY(rotation.w, 0);
    BAD_BODY(rotation.x, NAN);
    BAD_BODY(velocity.z, INFINITY);
    BAD_BODY(angular_velocity.z, NAN);
    BAD_BODY(mass, 0);
    BAD_BODY(density, -1);
    BAD_BODY(gravity_scale, NAN);
    BAD_BODY(linear_damping, -1);
    BAD_BODY(angular_damping, NAN);
    BAD_BODY(max_speed, NAN);
    BAD_BODY(lock_rotation, 8);
    BAD_BODY(lock_position, 8);
    BAD_BODY(centre_of_mass.x, NAN);
    BAD_BODY(inertia, vec3_make(1, 0, 1));
    BAD_BODY(inertia, vec3_make(1, 1, INFINITY));
    BAD_BODY(inertia_rotation.w, 0);
    BAD_BODY(collider_count, 1);
    BAD_COLLIDER(shape.type, (phys_shape_type)7);
    BAD_COLLIDER(shape, phys_shape_sphere(0));
    BAD_COLLIDER(shape, phys_shape_capsule(1, NAN));
    BAD_COLLIDER(shape, phys_shape_box(vec3_make(1, -1, 1)));
    BAD_COLLIDER(shape, phys_shape_hull(NULL));
    BAD_COLLIDER(shape, phys_shape_mesh(NULL, vec3_splat(1)));
    BAD_COLLIDER(offset.x, INFINITY);
    BAD_COLLIDER(rotation.w, 0);
    BAD_COLLIDER(friction, -1);
    BAD_COLLIDER(restitution, 1.5f);
    BAD_COLLIDER(density, -1);
    BAD_COLLIDER(surface_velocity.x, INFINITY);
    BAD_COLLIDER(rolling_resistance, NAN);
    BAD_COLLIDER(friction_combine, (phys_combine)256);
    BAD_COLLIDER(restitution_combine, (phys_combine)5);
    BAD_COLLIDER(one_way.y, NAN);
    BAD_COLLIDER(fluid.density, -1);
    BAD_COLLIDER(fluid.drag, NAN);
    BAD_COLLIDER(fluid.velocity.z, NAN);

    phys_collider_def parts[2] = {phys_collider_def_default(), phys_collider_def_default()};
    parts[1].friction = NAN;
    phys_body_def half_sound = phys_body_def_default();
    half_sound.colliders = parts;
    half_sound.collider_count = 2;
    INVALID(phys_body_create(world, &half_sound, NULL));
    phys_world_stats stats = phys_world_get_stats(world);
    cr_assert(stats.bodies == 1 && stats.colliders == 1);
    rig_finish(world);
}

Test(definition, a_refused_change_leaves_the_body_asleep) {
    phys_world *world = rig_world(0);
    phys_body_id body = stage_crate(world, 0, 0);
    phys_vec3 broken = {0, NAN, 0}, far = {2 * PHYS_MAX_LENGTH, 0, 0};
    rig_run(world, 40);
    INVALID(phys_body_set_pose(world, body, (phys_pose){far, QUAT_IDENTITY}));
    INVALID(phys_body_set_pose(world, body, (phys_pose){0}));
    INVALID(phys_body_set_velocity(world, body, VEC3_ZERO, broken));
    INVALID(phys_body_set_type(world, body, (phys_body_type)3));
    INVALID(phys_body_set_mass(world, body, -1));
    INVALID(phys_body_set_gravity_scale(world, body, INFINITY));
    INVALID(phys_body_set_damping(world, body, 0, -1));
    INVALID(phys_body_apply_impulse(world, body, broken, NULL));
    INVALID(phys_body_apply_force(world, body, VEC3_ZERO, &far));
    INVALID(phys_body_apply_torque(world, body, broken));
    INVALID(phys_body_get_state(world, body, NULL));
    INVALID(phys_collider_set_material(world, stage_collider(world, body), 1, 2));
    INVALID(phys_listener_create(world, body, PHYS_EVENT_ALL, NULL, NULL, NULL));
    INVALID(phys_listener_create(world, body, PHYS_EVENT_ALL + 1, ignore, NULL, NULL));
    INVALID(phys_world_set_gravity(world, broken));
    cr_assert(rig_state(world, body).asleep);
    rig_finish(world);
}
