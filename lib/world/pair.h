// Pairs of nearby colliders, and the contacts that they own.
#ifndef PHYS_WORLD_PAIR_H
#define PHYS_WORLD_PAIR_H

#include "world/world.h"

// What two colliders would be to each other now; PAIR_VACANT if they do not meet.
phys_pair_kind phys_pair_kind_of(const phys_world *world, const phys_collider *a,
                                 const phys_collider *b);

// Whether a collider blocks what is on this side of it.
bool phys_collider_blocks_from(const phys_world *world, uint32_t slot, phys_vec3 side);

// Whether neither is a one-way collider that is met from its open side, or by a body that is partly
// on that side. The normal is from a to b.
bool phys_colliders_block(const phys_world *world, uint32_t a, uint32_t b, phys_vec3 normal);

// Makes room for more pairs: PHYS_ERROR_LIMIT or PHYS_ERROR_MEMORY if there is none.
phys_status phys_pairs_reserve(phys_world *world, size_t more);

// Gives every pair that there is room for a hit site, if the world raises hits.
bool phys_hit_sites_reserve(phys_world *world);

// Makes room for more contacts; then gives a pair one more, in the link that ends its list.
bool phys_contacts_reserve(phys_world *world, uint32_t more);
phys_contact *phys_pair_add_contact(phys_world *world, phys_pair *pair, uint32_t *link,
                                    const phys_contact *like);

// Adds an active pair of colliders that meet, in either order, and returns its slot.
uint32_t phys_pair_create(phys_world *world, uint32_t first, uint32_t second);

// The same in two parts. Any thread may draft a pair in a slot that is next in line in the pool,
// and that many are then adopted.
void phys_pair_draft(phys_world *world, uint32_t slot, uint32_t first, uint32_t second);
void phys_pairs_adopt(phys_world *world, uint32_t count);

// Raises no event.
void phys_pair_destroy(phys_world *world, uint32_t slot);

// The pair of two colliders, or PHYS_NONE. It takes as long as the second has pairs.
uint32_t phys_pair_find(const phys_world *world, uint32_t first, uint32_t second);

// Drops its contacts and reads its sides again, after a change of either body's type or shape.
void phys_pair_rebind(phys_world *world, uint32_t slot);

// After a change of a collider's settings: the filter callback is to be asked about its pairs anew.
void phys_collider_ask_again(phys_world *world, const phys_collider *collider);

// An active pair is visited by each step, and its contacts are in the solver's graph.
void phys_pair_activate(phys_world *world, uint32_t slot);
void phys_pair_deactivate(phys_world *world, uint32_t slot);

// Cuts its list of contacts to a length; or brings it up to `wanted_contacts` from `extras`, for
// which the graph has room.
void phys_pair_trim(phys_world *world, phys_pair *pair, uint32_t length);
void phys_pair_extend(phys_world *world, phys_pair *pair, const phys_contact *extras);

// Only for a pair that has contacts.
static inline phys_vec3 *pair_turns(const phys_world *world, const phys_pair *pair) {
    return world->pair_turns.items[pair->first_contact].of;
}

static inline phys_hit_site *pair_hit_site(const phys_world *world, const phys_pair *pair) {
    return &world->scratch.hit_sites.items[pair - world->pairs.items];
}

// Orders pairs by their older collider, then their newer.
static inline uint64_t serials_key(const phys_collider *first, const phys_collider *second) {
    uint64_t a = first->serial, b = second->serial;
    return a < b ? a << 32 | b : b << 32 | a;
}

static inline uint64_t pair_key(const phys_world *world, const phys_pair *pair) {
    return serials_key(collider_at(world, pair->colliders[0]),
                       collider_at(world, pair->colliders[1]));
}

// The nearest of those that the solver will see, or null.
static inline const phys_contact *pair_nearest_contact(const phys_world *world,
                                                       const phys_pair *pair) {
    const phys_contact *nearest = NULL;
    FOR_CONTACTS(slot, world, pair) {
        const phys_contact *contact = contact_at(world, slot);
        if (contact->mode != CONTACT_SUSPENDED &&
            (!nearest || contact_separation(contact) < contact_separation(nearest))) {
            nearest = contact;
        }
    }
    return nearest;
}

// Nothing, unless the contact itself touches: a mesh may touch in one place and be near in another.
static inline uint8_t contact_facing(const phys_world *world, const phys_contact *contact) {
    bool touches = contact->push > 0 || contact_separation(contact) <= world->def.touch_margin;
    return touches ? facing_of(world, contact->normal) : 0;
}

static inline bool pair_is_clear_ahead(const phys_pair *pair) {
    return pair->state == PAIR_CLEAR_AHEAD || pair->state == PAIR_LEVEL_AHEAD;
}

static inline void pair_doubt_ahead(phys_pair *pair) {
    if (pair_is_clear_ahead(pair)) {
        pair->state = PAIR_MEASURED;
    } else if (pair->state == PAIR_ROLLING) {
        pair->state = PAIR_STALE;
    }
}

static inline uint32_t pair_older_side(const phys_world *world, const phys_pair *pair) {
    return collider_at(world, pair->colliders[1])->serial <
           collider_at(world, pair->colliders[0])->serial;
}

static inline bool pair_has_callbacks(const phys_world *world, const phys_pair *pair) {
    return pair->kind != PAIR_TRIGGER && (traits_at(world, pair->colliders[0])->callbacks ||
                                          traits_at(world, pair->colliders[1])->callbacks);
}

static inline bool pair_is_excused(const phys_pair *pair) { return pair->excuses != 0; }

static inline bool pair_is_pushed(const phys_pair *pair) { return pair->push == PUSH_IN_THIS_STEP; }

#endif
