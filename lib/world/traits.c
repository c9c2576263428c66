#include "world/traits.h"

#include "world/limits.h"

phys_traits phys_traits_from_def(const phys_collider_def *def) {
    return (phys_traits){.density = def->density,
                         .rolling_resistance = def->rolling_resistance,
                         .surface_velocity = def->surface_velocity,
                         .one_way = def->one_way,
                         .fluid = def->fluid,
                         .group = def->group,
                         .friction_combine = (uint8_t)def->friction_combine,
                         .restitution_combine = (uint8_t)def->restitution_combine,
                         .callbacks = def->callbacks};
}

void phys_traits_to_def(const phys_traits *traits, phys_collider_def *def) {
    def->density = traits->density;
    def->rolling_resistance = traits->rolling_resistance;
    def->surface_velocity = traits->surface_velocity;
    def->one_way = traits->one_way;
    def->fluid = traits->fluid;
    def->group = traits->group;
    def->friction_combine = (phys_combine)traits->friction_combine;
    def->restitution_combine = (phys_combine)traits->restitution_combine;
    def->callbacks = traits->callbacks;
}

bool phys_traits_are_valid(const phys_traits *traits) {
    return is_amount(traits->density) && is_amount(traits->rolling_resistance) &&
           vec3_is_within(traits->surface_velocity, PHYS_MAX_LENGTH) &&
           vec3_is_finite(traits->one_way) && is_amount(traits->fluid.density) &&
           is_amount(traits->fluid.drag) &&
           vec3_is_within(traits->fluid.velocity, PHYS_MAX_LENGTH) &&
           traits->friction_combine <= PHYS_COMBINE_MULTIPLY &&
           traits->restitution_combine <= PHYS_COMBINE_MULTIPLY;
}

bool phys_traits_are_equal(const phys_traits *a, const phys_traits *b) {
    return a->density == b->density && a->rolling_resistance == b->rolling_resistance &&
           vec3_is_zero(vec3_sub(a->surface_velocity, b->surface_velocity)) &&
           vec3_is_zero(vec3_sub(a->one_way, b->one_way)) && a->fluid.density == b->fluid.density &&
           a->fluid.drag == b->fluid.drag &&
           vec3_is_zero(vec3_sub(a->fluid.velocity, b->fluid.velocity)) && a->group == b->group &&
           a->friction_combine == b->friction_combine &&
           a->restitution_combine == b->restitution_combine && a->callbacks == b->callbacks;
}

static bool are_default(const phys_traits *traits) {
    return phys_traits_are_equal(traits, &(phys_traits){0});
}

bool phys_traits_reserve(phys_world *world, const phys_collider_def *defs, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        phys_traits traits = phys_traits_from_def(&defs[i]);
        if (!are_default(&traits)) {
            return ARRAY_RESERVE(&world->heap, world->traits,
                                 (size_t)world->colliders.count + count);
        }
    }
    return true;
}

void phys_traits_store(phys_world *world, uint32_t collider, const phys_traits *traits) {
    if (collider >= world->traits.count && are_default(traits)) {
        return;
    }
    while (world->traits.count <= collider) {
        ARRAY_APPEND(world->traits, (phys_traits){0});
    }
    world->traits.items[collider] = *traits;
    world->has_fluids |= traits_have_fluid(traits);
    world->has_callbacks |= traits->callbacks;
}
