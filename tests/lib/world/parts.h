// Bodies that are described in full, for the tests of their settings.
#ifndef PHYS_TESTS_PARTS_H
#define PHYS_TESTS_PARTS_H

#include "stage.h"

static inline phys_collider_def part_box(phys_vec3 half_extents) {
    phys_collider_def def = phys_collider_def_default();
    def.shape = phys_shape_box(half_extents);
    return def;
}

static inline phys_body_def part_body(phys_body_type type, phys_vec3 position) {
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = position;
    return def;
}

static inline phys_body_id part_create(phys_world *world, phys_body_def def,
                                       const phys_collider_def *colliders, uint32_t count) {
    def.colliders = colliders;
    def.collider_count = count;
    phys_body_id body = {0};
    OK(phys_body_create(world, &def, &body));
    return body;
}

static inline phys_body_def part_body_def(const phys_world *world, phys_body_id body) {
    phys_body_def def;
    OK(phys_body_get_def(world, body, &def));
    return def;
}

static inline phys_collider_def part_collider_def(const phys_world *world, phys_collider_id id) {
    phys_collider_def def;
    OK(phys_collider_get_def(world, id, &def));
    return def;
}

static inline phys_mass_data part_mass(const phys_world *world, phys_body_id body) {
    phys_mass_data data;
    OK(phys_body_get_mass(world, body, &data));
    return data;
}

#define ASLEEP(world, body) cr_assert(rig_state(world, body).asleep, "%s is awake", #body)
#define AWAKE(world, body) cr_assert_not(rig_state(world, body).asleep, "%s sleeps", #body)

#endif
