// The settings that few colliders have, which are kept beside their records.
#ifndef PHYS_WORLD_TRAITS_H
#define PHYS_WORLD_TRAITS_H

#include "world/world.h"

// To and from a definition, whose combine modes must be in range.
phys_traits phys_traits_from_def(const phys_collider_def *def);
void phys_traits_to_def(const phys_traits *traits, phys_collider_def *def);

bool phys_traits_are_valid(const phys_traits *traits);
bool phys_traits_are_equal(const phys_traits *a, const phys_traits *b);

// Makes room for the traits of these colliders, in present slots or in new ones.
bool phys_traits_reserve(phys_world *world, const phys_collider_def *defs, uint32_t count);

// Default traits need no room.
void phys_traits_store(phys_world *world, uint32_t collider, const phys_traits *traits);

static inline bool traits_have_fluid(const phys_traits *traits) {
    return traits->fluid.density > 0 || traits->fluid.drag > 0;
}

// Null unless the collider is a trigger with a fluid in it.
static inline const phys_fluid *fluid_of(const phys_world *world, const phys_collider *collider) {
    const phys_traits *traits = traits_of(world, collider);
    return collider->trigger && traits_have_fluid(traits) ? &traits->fluid : NULL;
}

// Whether this side of a pair is a fluid, and the other a dynamic solid that overlaps it.
static inline bool pair_is_bathed_by(const phys_world *world, const phys_pair *pair,
                                     uint32_t side) {
    const phys_collider *other = collider_at(world, pair->colliders[1 - side]);
    return pair->gap < 0 && fluid_of(world, collider_at(world, pair->colliders[side])) &&
           other->type == PHYS_BODY_DYNAMIC && !other->trigger;
}

#endif
