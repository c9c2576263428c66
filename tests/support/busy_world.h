// Seeded worlds that hold some of everything, and seeded edits to them. Unlike those of caller.h,
// the edits keep no state and add no listener, so a restored world can take the same ones.
#ifndef PHYS_TESTS_BUSY_WORLD_H
#define PHYS_TESTS_BUSY_WORLD_H

#include "physsim/physsim.h"
#include "solver/tuning.h"
#include "support/random.h"

enum { BUSY_MOST_BODIES = 512 };

// The hull and the meshes that all of a world's colliders share.
typedef struct busy_data {
    phys_hull *hull;
    phys_mesh *mesh, *terrain;
} busy_data;

static inline busy_data busy_data_create(void) {
    static const phys_vec3 corners[] = {
        {-0.3f, -0.2f, -0.3f}, {0.4f, -0.2f, -0.2f}, {0, -0.2f, 0.4f}, {0, 0.4f, 0}};
    static const uint32_t faces[] = {0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0};
    static const float heights[] = {0.4f, 0.1f, 0.3f, NAN, 0.2f, -0.1f,
                                    0.1f, 0.2f, 0.3f, 0,   0.5f, 0.1f};
    static const phys_material materials[] = {{0.5f, 0, 0, {0, 0, 0}},
                                              {0.9f, 0.3f, 0.05f, {0.2f, 0, 0}}};
    static const uint32_t surfaces[] = {0, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0};
    phys_hull_def hull = phys_hull_def_default();
    phys_mesh_def mesh = phys_mesh_def_default();
    phys_heightfield_def terrain = phys_heightfield_def_default();
    hull.points = mesh.vertices = corners;
    hull.point_count = mesh.vertex_count = mesh.triangle_count = 4;
    hull.scale.x = -1.2f;
    mesh.indices = faces;
    terrain.heights = heights;
    terrain.rows = 3;
    terrain.columns = 4;
    mesh.materials = terrain.materials = materials;
    mesh.material_count = terrain.material_count = 2;
    mesh.triangle_materials = terrain.triangle_materials = surfaces;
    busy_data data = {0};
    phys_hull_create(&hull, &data.hull);
    phys_mesh_create(&mesh, &data.mesh);
    phys_heightfield_create(&terrain, &data.terrain);
    return data;
}

static inline void busy_data_release(const busy_data *data) {
    phys_hull_release(data->hull);
    phys_mesh_release(data->mesh);
    phys_mesh_release(data->terrain);
}

// At most one of the settings that few colliders have.
static inline void busy_add_trait(phys_collider_def *def, test_random *random) {
    phys_vec3 direction = random_direction(random);
    switch (random_below(random, 16)) {
    case 0: def->density = 300; break;
    case 1: def->surface_velocity = direction; break;
    case 2: def->rolling_resistance = 0.1f; break;
    case 3: def->friction_combine = def->restitution_combine = PHYS_COMBINE_AVERAGE; break;
    case 4: def->one_way = direction; break;
    case 5: def->group = 7; break;
    case 6: def->callbacks = true; break;
    case 7:
        def->fluid = (phys_fluid){20, 1, direction};
        def->trigger = true;
        break;
    default: break;
    }
}

// The same for a body.
static inline void busy_add_setting(phys_body_def *def, test_random *random) {
    switch (random_below(random, 16)) {
    case 0: def->lock_position = 1 + random_below(random, PHYS_AXIS_ALL); break;
    case 1: def->lock_rotation = 1 + random_below(random, PHYS_AXIS_ALL); break;
    case 2: def->fixed_mass = true; break;
    case 3:
        def->has_centre_of_mass = true;
        def->centre_of_mass = random_vec3(random, -0.1f, 0.1f);
        break;
    case 4:
        def->inertia = (phys_vec3){0.05f * def->mass, 0.07f * def->mass, 0.1f * def->mass};
        def->inertia_rotation = random_rotation(random);
        break;
    case 5: def->enabled = false; break;
    case 6: def->asleep = true; break;
    default: break;
    }
}

static inline phys_collider_def busy_collider(const busy_data *data, test_random *random) {
    const phys_shape shapes[] = {phys_shape_sphere(0.3f),
                                 phys_shape_capsule(0.2f, 0.2f),
                                 phys_shape_box((phys_vec3){0.3f, 0.2f, 0.25f}),
                                 phys_shape_cylinder(0.3f, 0.2f),
                                 phys_shape_tapered_capsule(0.25f, 0.1f, 0.2f),
                                 phys_shape_tapered_cylinder(0.3f, 0, 0.25f),
                                 phys_shape_hull(data->hull),
                                 phys_shape_mesh(data->mesh, (phys_vec3){1, 1.5f, -1})};
    phys_collider_def def = phys_collider_def_default();
    def.shape = shapes[random_below(random, sizeof shapes / sizeof *shapes)];
    def.trigger = random_below(random, 8) == 0;
    def.restitution = random_below(random, 4) == 0 ? 0.5f : 0;
    def.user = random_bits(random);
    busy_add_trait(&def, random);
    return def;
}

static inline phys_pose busy_pose(test_random *random, float spread) {
    phys_pose pose = {random_vec3(random, -spread, spread), {0, 0, 0, 1}};
    pose.position.y = random_float(random, 0.3f, 1.5f);
    pose.rotation = random_rotation(random);
    return pose;
}

static inline phys_body_id busy_add_body(phys_world *world, const busy_data *data,
                                         test_random *random, float spread) {
    phys_collider_def colliders[2];
    colliders[0] = busy_collider(data, random);
    colliders[1] = busy_collider(data, random);
    colliders[1].offset.x = 0.4f;
    phys_pose pose = busy_pose(random, spread);
    phys_body_def def = phys_body_def_default();
    def.type = random_below(random, 5) == 0 ? PHYS_BODY_KINEMATIC : PHYS_BODY_DYNAMIC;
    def.position = pose.position;
    def.rotation = pose.rotation;
    def.mass = random_below(random, 6) == 0 ? 80 : 1;
    def.angular_damping = 2;
    def.user = random_bits(random);
    def.colliders = colliders;
    def.collider_count = 1 + (random_below(random, 4) == 0);
    busy_add_setting(&def, random);
    phys_body_id id = {0};
    phys_body_create(world, &def, &id);
    return id;
}

// A ring of enough small parts that the broad phase takes it as one item.
static inline phys_body_id busy_add_compound(phys_world *world, test_random *random, float spread) {
    phys_collider_def parts[LEAST_COMPOUND_PARTS + 1];
    for (uint32_t i = 0; i <= LEAST_COMPOUND_PARTS; i++) {
        const phys_shape shapes[] = {phys_shape_sphere(0.05f), phys_shape_capsule(0.03f, 0.04f),
                                     phys_shape_box((phys_vec3){0.05f, 0.04f, 0.03f})};
        float angle = 6.28f * (float)i / LEAST_COMPOUND_PARTS;
        parts[i] = phys_collider_def_default();
        parts[i].shape = shapes[i % 3];
        parts[i].offset = (phys_vec3){cosf(angle), 0.3f * sinf(3 * angle), sinf(angle)};
        parts[i].rotation = random_rotation(random);
        parts[i].trigger = random_below(random, 16) == 0;
        parts[i].user = i;
    }
    phys_pose pose = busy_pose(random, spread);
    phys_body_def def = phys_body_def_default();
    def.type = PHYS_BODY_DYNAMIC;
    def.position = pose.position;
    def.position.y += 1;
    def.rotation = pose.rotation;
    def.velocity = random_vec3(random, -3, 3);
    def.angular_velocity = random_vec3(random, -3, 3);
    def.colliders = parts;
    def.collider_count = LEAST_COMPOUND_PARTS + 1;
    phys_body_id id = {0};
    phys_body_create(world, &def, &id);
    return id;
}

// Any body but the first, which is the ground.
static inline phys_body_id busy_pick(const phys_world *world, test_random *random) {
    phys_body_id bodies[BUSY_MOST_BODIES];
    uint32_t count = phys_world_bodies(world, bodies, BUSY_MOST_BODIES);
    count = count < BUSY_MOST_BODIES ? count : BUSY_MOST_BODIES;
    return count > 1 ? bodies[1 + random_below(random, count - 1)] : (phys_body_id){0};
}

static inline phys_joint_id busy_pick_joint(const phys_world *world, test_random *random) {
    phys_joint_id joints[BUSY_MOST_BODIES];
    uint32_t count = phys_world_joints(world, joints, BUSY_MOST_BODIES);
    count = count < BUSY_MOST_BODIES ? count : BUSY_MOST_BODIES;
    return count > 0 ? joints[random_below(random, count)] : (phys_joint_id){0};
}

static inline phys_joint_drive busy_drive(test_random *random) {
    phys_joint_drive drive = phys_joint_drive_default();
    drive.enabled = random_below(random, 2) == 0;
    drive.target = random_float(random, 0, 1);
    drive.rotation = random_rotation(random);
    drive.stiffness = 20;
    drive.damping = 2;
    drive.max_force = 10;
    return drive;
}

static inline phys_joint_axis busy_axis(test_random *random) {
    phys_joint_axis axis = {.free = random_below(random, 2) == 0};
    axis.limits = (phys_joint_limits){random_below(random, 2) == 0, -0.3f, 0.4f};
    axis.drive = busy_drive(random);
    return axis;
}

// Gives two bodies a hinge or a slider each, and ties those.
static inline void busy_add_gear(phys_world *world, test_random *random) {
    phys_joint_def gear = phys_joint_def_default();
    for (int i = 0; i < 2; i++) {
        phys_joint_def def = phys_joint_def_default();
        phys_body_state state = {0};
        def.type = random_below(random, 3) == 0 ? PHYS_JOINT_SLIDER : PHYS_JOINT_HINGE;
        def.a = busy_pick(world, random);
        phys_body_get_state(world, def.a, &state);
        def.anchor = state.position;
        def.axis = random_direction(random);
        phys_joint_create(world, &def, &gear.joints[i]);
    }
    gear.type = PHYS_JOINT_GEAR;
    gear.ratio = -2;
    gear.break_torque = random_below(random, 2) == 0 ? 5 : 0;
    phys_joint_create(world, &gear, NULL);
}

// Its wheels point down, however the body lies now. One is a ray.
static inline void busy_add_wheels(phys_world *world, phys_body_id body, test_random *random) {
    phys_body_state state = {0};
    phys_body_get_state(world, body, &state);
    phys_quat q = state.rotation;
    phys_vehicle_def def = phys_vehicle_def_default();
    def.forward = (phys_vec3){1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y - q.z * q.w),
                              2 * (q.x * q.z + q.y * q.w)};
    def.up = (phys_vec3){2 * (q.x * q.y + q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z),
                         2 * (q.y * q.z - q.x * q.w)};
    phys_wheel_def wheels[3];
    for (int i = 0; i < 3; i++) {
        wheels[i] = phys_wheel_def_default();
        wheels[i].position = random_vec3(random, -0.4f, 0.4f);
        wheels[i].stiffness = 100;
        wheels[i].damping = 5;
        wheels[i].inertia = 0.02f;
        wheels[i].drive = 0.3f;
    }
    wheels[2].width = 0;
    wheels[2].steering = 1;
    def.wheels = wheels;
    def.wheel_count = 3;
    def.bars = &(phys_anti_roll_bar){{0, 1}, 20};
    def.bar_count = 1;
    phys_vehicle_set_wheels(world, body, &def);
    float torque = random_below(random, 2) == 0 ? 1 : 0;
    phys_vehicle_set_controls(world, body, (phys_vehicle_controls){0.3f, torque, 1 - torque, 0});
}

static inline void busy_add_joint(phys_world *world, phys_body_id body, test_random *random) {
    phys_joint_def def = phys_joint_def_default();
    phys_body_state state = {0};
    def.type = (phys_joint_type)random_below(random, PHYS_JOINT_GEAR);
    def.a = body;
    def.b = random_below(random, 4) == 0 ? def.b : busy_pick(world, random);
    phys_body_get_state(world, def.a, &state);
    def.anchor = state.position;
    def.axis = random_direction(random);
    def.limits = (phys_joint_limits){random_below(random, 2) == 0, -0.5f, 1.5f};
    def.motor = (phys_joint_motor){random_below(random, 4) == 0, 1, 5};
    def.spring = (phys_joint_spring){random_below(random, 4) == 0, 2, 0.5f};
    def.break_force = random_below(random, 2) == 0 ? 15 : 0;
    def.break_torque = random_below(random, 4) == 0 ? 10 : 0;
    def.collide = random_below(random, 2) == 0;
    def.has_frames = random_below(random, 6) == 0;
    def.drive = busy_drive(random);
    for (int k = 0; def.type == PHYS_JOINT_GENERIC && k < PHYS_JOINT_AXES; k++) {
        def.axes[k] = busy_axis(random);
    }
    phys_joint_create(world, &def, NULL);
}

static inline float busy_spread(const phys_world *world) {
    return 0.3f * sqrtf((float)phys_world_get_stats(world).bodies + 4);
}

// Null if the world itself could not be made. Whatever else fails is left out.
static inline phys_world *busy_world_create(const phys_world_def *def, const busy_data *data,
                                            uint64_t seed, uint32_t bodies) {
    test_random random = {seed};
    phys_world *world = NULL;
    phys_world_def settings = *def;
    settings.hit_speed = 1;
    settings.bounce_speed = seed % 2 ? 0 : 0.3f;
    phys_world_create(&settings, &world);
    phys_world_list_changes(world, seed % 3 != 0);
    phys_collider_def ground[2] = {phys_collider_def_default(), phys_collider_def_default()};
    ground[0].shape = phys_shape_box((phys_vec3){30, 0.5f, 30});
    ground[0].offset.y = -0.5f;
    ground[1].shape = phys_shape_mesh(data->terrain, (phys_vec3){1, 1, 1});
    phys_body_def body = phys_body_def_default();
    body.colliders = ground;
    body.collider_count = 2;
    phys_body_create(world, &body, NULL);
    for (uint32_t i = 0; i < bodies; i++) {
        phys_body_id added = busy_add_body(world, data, &random, busy_spread(world));
        if (i % 4 == 3) { // These make trees. Edits add the loops, which may contradict each other.
            busy_add_joint(world, added, &random);
        }
        if (i % 128 == 7) {
            busy_add_wheels(world, busy_pick(world, &random), &random);
        }
        if (i % 128 == 9) {
            busy_add_compound(world, &random, busy_spread(world));
        }
        if (i % 128 == 11) {
            busy_add_gear(world, &random);
        }
    }
    return world;
}

static inline void busy_slide(phys_world *world, phys_body_id body, phys_vec3 velocity) {
    phys_slide_def def = phys_slide_def_default();
    def.velocity = velocity;
    phys_body_slide(world, body, &def, NULL);
}

static inline void busy_update_body(phys_world *world, phys_body_id body, test_random *random) {
    phys_body_def def = phys_body_def_default();
    busy_add_setting(&def, random);
    phys_body_update(world, body, &def);
}

static inline void busy_blast(phys_world *world, phys_vec3 centre) {
    phys_radial_impulse_def def = phys_radial_impulse_def_default();
    def.centre = centre;
    def.radius = 2;
    def.impulse = 3;
    phys_world_apply_radial_impulse(world, &def);
}

// Moves a height of the terrain, which is the ground's second collider.
static inline void busy_dig(phys_world *world, test_random *random) {
    phys_body_id ground = {0};
    phys_collider_id colliders[2] = {{0}};
    phys_collider_def def = phys_collider_def_default();
    phys_world_bodies(world, &ground, 1);
    phys_body_colliders(world, ground, colliders, 2);
    phys_collider_get_def(world, colliders[1], &def);
    float height = random_float(random, 0, 0.4f);
    phys_height_patch patch = {&height, random_below(random, 3), 1, 1, 1};
    phys_mesh *dug = NULL;
    if (def.shape.type == PHYS_SHAPE_HEIGHTFIELD &&
        phys_heightfield_edit(def.shape.mesh.data, &patch, &dug) == PHYS_OK) {
        def.shape.mesh.data = dug;
        phys_collider_update(world, colliders[1], &def);
    }
    phys_mesh_release(dug);
}

// One edit that follows from the seed and the world's handles. It need not succeed.
static inline void busy_edit(phys_world *world, const busy_data *data, uint64_t seed) {
    test_random random = {seed};
    phys_body_id body = busy_pick(world, &random);
    phys_vec3 vector = random_vec3(&random, -5, 5);
    phys_collider_def extra = busy_collider(data, &random);
    phys_collider_id collider = {0};
    phys_joint_id joint = busy_pick_joint(world, &random);
    phys_body_colliders(world, body, &collider, 1);
    switch (random_below(&random, 32)) {
    case 0: phys_body_remove(world, body, true); break;
    case 1: busy_add_body(world, data, &random, busy_spread(world)); break;
    case 2: phys_body_set_pose(world, body, busy_pose(&random, busy_spread(world))); break;
    case 3: phys_body_set_type(world, body, (phys_body_type)random_below(&random, 3)); break;
    case 4: phys_body_set_velocity(world, body, vector, vector); break;
    case 5: phys_body_apply_force(world, body, vector, &vector); break;
    case 6: phys_collider_create(world, body, &extra, NULL); break;
    case 7: phys_collider_remove(world, collider, true); break;
    case 8: phys_collider_set_trigger(world, collider, vector.x > 0); break;
    case 9: phys_collider_set_filter(world, collider, 1, vector.x > 0); break;
    case 10: busy_add_joint(world, body, &random); break;
    case 11: phys_joint_remove(world, joint); break;
    case 12: phys_joint_set_motor(world, joint, (phys_joint_motor){vector.x > 0, 1, 5}); break;
    case 13: phys_body_set_enabled(world, body, vector.x > 0); break;
    case 14: phys_body_set_asleep(world, body, vector.x > -3); break;
    case 15: busy_update_body(world, body, &random); break;
    case 16: phys_collider_update(world, collider, &extra); break;
    case 17: busy_blast(world, busy_pose(&random, busy_spread(world)).position); break;
    case 18: busy_dig(world, &random); break;
    case 19:
        for (int i = 0; i < 4; i++) {
            body = busy_pick(world, &random);
            phys_body_move_to(world, body, busy_pose(&random, busy_spread(world)), 25);
        }
        break;
    case 20: phys_joint_set_drive(world, joint, busy_drive(&random)); break;
    case 21: phys_joint_set_axis(world, joint, PHYS_ANGULAR_Y, busy_axis(&random)); break;
    case 22: phys_joint_set_strength(world, joint, 0, 8); break;
    case 23:
        phys_joint_set_frames(world, joint, (phys_pose){extra.offset, extra.rotation},
                              busy_pose(&random, 0.3f));
        break;
    case 24: busy_add_gear(world, &random); break;
    case 25: busy_add_wheels(world, body, &random); break;
    default:
        for (int i = 0; i < 8; i++) {
            busy_slide(world, busy_pick(world, &random), vector);
        }
    }
}

#endif
