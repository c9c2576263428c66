// Parts from which the tests of worlds are put together.
#ifndef PHYS_TESTS_STAGE_H
#define PHYS_TESTS_STAGE_H

#include "joint_rig.h"

static inline phys_world *stage_world(phys_world_def def) {
    phys_world *world = NULL;
    OK(phys_world_create(&def, &world));
    return world;
}

static inline phys_body_id stage_box(phys_world *world, phys_body_type type, phys_vec3 position,
                                     phys_vec3 half_extents) {
    return rig_body(world, type, phys_shape_box(half_extents), (phys_pose){position, QUAT_IDENTITY},
                    1);
}

// Its top is at y = 0.
static inline phys_body_id stage_floor(phys_world *world) {
    return stage_box(world, PHYS_BODY_STATIC, vec3_make(0, -1, 0), vec3_make(50, 1, 50));
}

// A dynamic cube of side 1 whose bottom is at `height`.
static inline phys_body_id stage_crate(phys_world *world, float x, float height) {
    return stage_box(world, PHYS_BODY_DYNAMIC, vec3_make(x, height + 0.5f, 0), vec3_splat(0.5f));
}

static inline phys_collider_id stage_collider(const phys_world *world, phys_body_id body) {
    phys_collider_id first = {0};
    cr_assert_gt(phys_body_colliders(world, body, &first, 1), 0);
    return first;
}

// A static trigger cube of side 20 about the origin.
static inline phys_body_id stage_zone(phys_world *world) {
    phys_body_id zone = stage_box(world, PHYS_BODY_STATIC, VEC3_ZERO, vec3_splat(10));
    OK(phys_collider_set_trigger(world, stage_collider(world, zone), true));
    return zone;
}

static inline void stage_move(phys_world *world, phys_body_id body, phys_vec3 position) {
    OK(phys_body_set_pose(world, body, (phys_pose){position, QUAT_IDENTITY}));
}

static inline bool same_body(phys_body_id a, phys_body_id b) {
    return a.index == b.index && a.generation == b.generation;
}

// Steps, and spells the events' kinds: "+=-" for a collision's enter, stay and exit, "<~>" for a
// trigger's, and "!" for a break.
static inline const char *stage_step(phys_world *world) {
    static char kinds[32];
    OK(phys_world_step(world));
    rig_check(world);
    size_t count = 0;
    const phys_event *events = phys_world_events(world, &count);
    cr_assert_lt(count, sizeof kinds);
    for (size_t i = 0; i < count; i++) {
        kinds[i] = "+=-<~>!"[events[i].kind];
    }
    kinds[count] = '\0';
    return kinds;
}

#define STEP_RAISES(world, wanted) cr_assert_str_eq(stage_step(world), wanted)

// One of a heap of mixed shapes that fall on each other about `centre`, eight by eight in a layer.
static inline phys_body_id stage_heap_body(phys_world *world, phys_vec3 centre, uint32_t index) {
    const phys_shape shapes[] = {phys_shape_box(vec3_splat(0.3f)), phys_shape_sphere(0.35f),
                                 phys_shape_capsule(0.2f, 0.2f), phys_shape_cylinder(0.3f, 0.25f)};
    test_random random = {index};
    uint32_t row = index / 8, layer = row / 8;
    phys_vec3 place = {0.8f * (float)(index % 8), 0.5f + 0.8f * (float)layer,
                       0.8f * (float)(row % 8)};
    phys_pose pose = {vec3_add(centre, place), random_rotation(&random)};
    return rig_body(world, PHYS_BODY_DYNAMIC, shapes[random_below(&random, 4)], pose, 1);
}

// A floor and such a heap, with a joint to every tenth body. `out` may be null.
static inline void stage_heap(phys_world *world, uint32_t count, phys_body_id *out) {
    stage_floor(world);
    phys_body_id last = {0};
    for (uint32_t i = 0; i < count; i++) {
        phys_body_id body = stage_heap_body(world, VEC3_ZERO, i);
        if (i % 10 == 1) {
            rig_join(world, rig_def(i % 20 == 1 ? PHYS_JOINT_BALL : PHYS_JOINT_HINGE, body, last,
                                    rig_state(world, body).position, vec3_make(0, 0, 1)));
        }
        last = body;
        if (out) {
            out[i] = body;
        }
    }
}

#endif
