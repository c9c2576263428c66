// Small worlds of jointed bodies.
#ifndef PHYS_TESTS_JOINT_RIG_H
#define PHYS_TESTS_JOINT_RIG_H

#include "math/rotation.h"
#include "physsim/physsim.h"
#include "support/random.h"

#include <criterion/criterion.h>

#define GRAVITY 9.81f
#define THE_WORLD ((phys_body_id){0})

#define OK(call) cr_assert_eq(call, PHYS_OK, "%s", #call)
#define NEAR(value, wanted, within)                                                                \
    cr_assert(fabsf((value) - (wanted)) <= (within), "%s is %g, not %g", #value, (double)(value),  \
              (double)(wanted))
#define NEAR_VECTOR(value, wanted, within) NEAR(vec3_distance(value, wanted), 0, within)

static inline phys_world *rig_world(float gravity) {
    phys_world_def def = phys_world_def_default();
    def.gravity.y = -gravity;
    phys_world *world = NULL;
    OK(phys_world_create(&def, &world));
    return world;
}

static inline void rig_check(const phys_world *world) {
    const char *fault = NULL;
    cr_assert_eq(phys_world_validate(world, &fault), PHYS_OK, "%s", fault);
}

static inline void rig_finish(phys_world *world) {
    rig_check(world);
    phys_world_destroy(world);
}

static inline void rig_run(phys_world *world, int steps) {
    for (int i = 0; i < steps; i++) {
        OK(phys_world_step(world));
    }
}

static inline phys_body_id rig_body(phys_world *world, phys_body_type type, phys_shape shape,
                                    phys_pose pose, float mass) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = shape;
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = pose.position;
    def.rotation = pose.rotation;
    def.mass = mass;
    def.colliders = &collider;
    def.collider_count = 1;
    phys_body_id body = {0};
    OK(phys_body_create(world, &def, &body));
    return body;
}

// A dynamic sphere of radius 0.1, whose inertia is 0.004 times its mass.
static inline phys_body_id rig_ball(phys_world *world, phys_vec3 position, float mass) {
    return rig_body(world, PHYS_BODY_DYNAMIC, phys_shape_sphere(0.1f),
                    (phys_pose){position, QUAT_IDENTITY}, mass);
}

static inline phys_joint_def rig_def(phys_joint_type type, phys_body_id a, phys_body_id b,
                                     phys_vec3 anchor, phys_vec3 axis) {
    phys_joint_def def = phys_joint_def_default();
    def.type = type;
    def.a = a;
    def.b = b;
    def.anchor = anchor;
    def.axis = axis;
    return def;
}

static inline phys_joint_id rig_join(phys_world *world, phys_joint_def def) {
    phys_joint_id joint = {0};
    OK(phys_joint_create(world, &def, &joint));
    return joint;
}

static inline phys_body_state rig_state(const phys_world *world, phys_body_id body) {
    phys_body_state state;
    OK(phys_body_get_state(world, body, &state));
    return state;
}

static inline phys_joint_state rig_reading(const phys_world *world, phys_joint_id joint) {
    phys_joint_state state;
    OK(phys_joint_get_state(world, joint, &state));
    return state;
}

// How far the two bodies' anchors have parted.
static inline float rig_gap(const phys_world *world, phys_joint_id joint) {
    phys_joint_def def = phys_joint_def_default();
    OK(phys_joint_get_def(world, joint, &def));
    return vec3_distance(def.anchor, def.anchor_b);
}

#endif
