#include "step/screen.h"

#include "step/contacts.h"

static bool is_one_way(const phys_world *world, const phys_pair *pair) {
    return !vec3_is_zero(traits_at(world, pair->colliders[0])->one_way) ||
           !vec3_is_zero(traits_at(world, pair->colliders[1])->one_way);
}

// The solver has followed the separations of a pair's contacts through the step.
static float known_depth(const phys_world *world, const phys_pair *pair) {
    float gap = pair->touching ? pair->gap : 0;
    FOR_CONTACTS(slot, world, pair) {
        gap = float_min(gap, contact_separation(contact_at(world, slot)));
    }
    return float_max(-gap, 0);
}

// Whether an overlap along a blocked normal came from that side, and is not a body on its way out.
static bool came_from_outside(const phys_world *world, const phys_pair *pair,
                              const phys_sides *sides, const phys_manifold *manifold) {
    float depth = -manifold_separation(manifold);
    float closing = -vec3_dot(manifold->normal, sides_translation(sides));
    bool held = pair->touching || pair->first_contact != PHYS_NONE;
    if (depth <= 0 || (pair->intrusion > 0 && !pair_is_excused(pair))) {
        return true;
    }
    return (held || closing >= 0) &&
           depth < known_depth(world, pair) + float_max(closing, 0) + world->margin;
}

static void drop_unblocked(const phys_world *world, phys_pair *pair, const phys_sides *sides,
                           phys_manifolds *manifolds) {
    float gap = FLT_MAX;
    uint32_t kept = 0;
    for (uint32_t i = 0; !(pair->excuses & EXCUSE_FILTERED) && i < manifolds->count; i++) {
        const phys_manifold *manifold = &manifolds->items[i];
        if (phys_colliders_block(world, pair->colliders[0], pair->colliders[1], manifold->normal) &&
            came_from_outside(world, pair, sides, manifold)) {
            gap = float_min(gap, manifold_separation(manifold));
            manifolds->items[kept++] = *manifold;
        }
    }
    if (kept == 0) { // Two meshes would remember which side of each other they belong on.
        pair->cache = (phys_manifold_cache){0};
    }
    manifolds->gap = gap > world->margin ? float_max(manifolds->gap, 0) : gap;
    manifolds->count = kept;
}

void phys_screen_manifolds(const phys_world *world, phys_pair *pair, const phys_sides *sides,
                           phys_manifolds *manifolds) {
    bool filtered = pair->excuses & EXCUSE_FILTERED, within = false;
    if (filtered || is_one_way(world, pair)) {
        within = manifolds->gap < 0 && !filtered;
        drop_unblocked(world, pair, sides, manifolds);
        for (uint32_t i = 0; i < manifolds->count; i++) {
            within &= manifold_separation(&manifolds->items[i]) > world->margin;
        }
    }
    pair->excuses = (uint8_t)((pair->excuses & ~EXCUSE_ONE_WAY) | (within ? EXCUSE_ONE_WAY : 0));
}
