// Seeded worlds that hold some of everything, and seeded edits to them. Unlike those of caller.h,
// the edits keep no state and add no listener, so a restored world can take the same ones.
#ifndef PHYS_TESTS_BUSY_WORLD_H
#define PHYS_TESTS_BUSY_WORLD_H

#include "physsim/physsim.h"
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
    static const float heights[] = {0.4f, 0.1f, 0.3f, 0.2f, -0.1f, 0.1f, 0.3f, 0, 0.5f};
    phys_hull_def hull = phys_hull_def_default();
    phys_mesh_def mesh = phys_mesh_def_default();
    phys_heightfield_def terrain = phys_heightfield_def_default();
    hull.points = mesh.vertices = corners;
    hull.point_count = mesh.vertex_count = mesh.triangle_count = 4;
    hull.scale.x = -1.2f;
    mesh.indices = faces;
    terrain.heights = heights;
    terrain.rows = terrain.columns = 3;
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

static inline phys_collider_def busy_collider(const busy_data *data, test_random *random) {
    const phys_shape shapes[] = {phys_shape_sphere(0.3f),
                                 phys_shape_capsule(0.2f, 0.2f),
                                 phys_shape_box((phys_vec3){0.3f, 0.2f, 0.25f}),
                                 phys_shape_cylinder(0.3f, 0.2f),
                                 phys_shape_hull(data->hull),
                                 phys_shape_mesh(data->mesh, (phys_vec3){1, 1.5f, -1})};
    phys_collider_def def = phys_collider_def_default();
    def.shape = shapes[random_below(random, 6)];
    def.trigger = random_below(random, 8) == 0;
    def.restitution = random_below(random, 4) == 0 ? 0.5f : 0;
    def.user = random_bits(random);
    return def;
}

static inline phys_pose busy_pose(test_random *random, float spread) {
    phys_pose pose = {random_vec3(random, -spread, spread), {0, 0, 0, 1}};
    pose.position.y = random_float(random, 0.3f, 1.5f);
    pose.rotation = random_rotation(random);
    return pose;
}

static inline void busy_add_body(phys_world *world, const busy_data *data, test_random *random,
                                 float spread) {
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
    phys_body_create(world, &def, NULL);
}

// Any body but the first, which is the ground.
static inline phys_body_id busy_pick(const phys_world *world, test_random *random) {
    phys_body_id bodies[BUSY_MOST_BODIES];
    uint32_t count = phys_world_bodies(world, bodies, BUSY_MOST_BODIES);
    count = count < BUSY_MOST_BODIES ? count : BUSY_MOST_BODIES;
    return count > 1 ? bodies[1 + random_below(random, count - 1)] : (phys_body_id){0};
}

static inline void busy_add_joint(phys_world *world, test_random *random) {
    phys_joint_def def = phys_joint_def_default();
    phys_body_state state = {0};
    def.type = (phys_joint_type)random_below(random, 5);
    def.a = busy_pick(world, random);
    def.b = random_below(random, 4) == 0 ? def.b : busy_pick(world, random);
    phys_body_get_state(world, def.a, &state);
    def.anchor = state.position;
    def.axis = random_direction(random);
    def.limits = (phys_joint_limits){random_below(random, 2) == 0, -0.5f, 1.5f};
    def.motor = (phys_joint_motor){random_below(random, 4) == 0, 1, 5};
    def.spring = (phys_joint_spring){random_below(random, 4) == 0, 2, 0.5f};
    def.break_force = random_below(random, 2) == 0 ? 15 : 0;
    def.collide = random_below(random, 2) == 0;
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
    phys_world_create(def, &world);
    phys_collider_def ground[2] = {phys_collider_def_default(), phys_collider_def_default()};
    ground[0].shape = phys_shape_box((phys_vec3){30, 0.5f, 30});
    ground[0].offset.y = -0.5f;
    ground[1].shape = phys_shape_mesh(data->terrain, (phys_vec3){1, 1, 1});
    phys_body_def body = phys_body_def_default();
    body.colliders = ground;
    body.collider_count = 2;
    phys_body_create(world, &body, NULL);
    for (uint32_t i = 0; i < bodies; i++) {
        busy_add_body(world, data, &random, busy_spread(world));
        if (i % 4 == 3) {
            busy_add_joint(world, &random);
        }
    }
    return world;
}

static inline void busy_slide(phys_world *world, phys_body_id body, phys_vec3 velocity) {
    phys_slide_def def = phys_slide_def_default();
    def.velocity = velocity;
    phys_body_slide(world, body, &def, NULL);
}

// One edit that follows from the seed and the world's handles. It need not succeed.
static inline void busy_edit(phys_world *world, const busy_data *data, uint64_t seed) {
    test_random random = {seed};
    phys_body_id body = busy_pick(world, &random);
    phys_vec3 vector = random_vec3(&random, -5, 5);
    phys_collider_def extra = busy_collider(data, &random);
    phys_collider_id collider = {0};
    phys_joint_id joint = {0};
    phys_body_colliders(world, body, &collider, 1);
    phys_world_joints(world, &joint, 1);
    switch (random_below(&random, 16)) {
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
    case 10: busy_add_joint(world, &random); break;
    case 11: phys_joint_remove(world, joint); break;
    case 12: phys_joint_set_motor(world, joint, (phys_joint_motor){vector.x > 0, 1, 5}); break;
    default:
        for (int i = 0; i < 8; i++) {
            busy_slide(world, busy_pick(world, &random), vector);
        }
    }
}

#endif
