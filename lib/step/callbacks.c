#include "step/callbacks.h"

#include "step/contacts.h"
#include "step/material.h"
#include "world/event.h"
#include "world/limits.h"

void phys_world_set_contact_callbacks(phys_world *world, phys_contact_callbacks callbacks) {
    if (world) {
        world->callbacks = callbacks;
    }
}

// Lists some of the pairs in the scratch's `sorted`, by age.
static bool list_pairs(phys_world *world, const phys_index_array *pairs,
                       bool (*wanted)(const phys_world *, const phys_pair *)) {
    phys_keyed_array *sorted = &world->scratch.sorted;
    sorted->count = 0;
    for (uint32_t i = 0; i < pairs->count; i++) {
        uint32_t slot = pairs->items[i];
        const phys_pair *pair = pair_at(world, slot);
        if (wanted(world, pair) &&
            !ARRAY_PUSH(&world->heap, *sorted, (phys_keyed){pair_key(world, pair), slot, 0})) {
            return false;
        }
    }
    return phys_sort_keyed(&world->heap, sorted);
}

static bool is_unasked(const phys_world *world, const phys_pair *pair) {
    (void)world;
    return pair->unasked;
}

static void ask(phys_world *world, phys_pair *pair) {
    phys_event_side first = phys_pair_side(world, pair, true);
    phys_event_side second = phys_pair_side(world, pair, false);
    bool meet = !world->callbacks.filter ||
                world->callbacks.filter(world->callbacks.context, &first, &second);
    pair->unasked = false;
    if (meet == ((pair->excuses & EXCUSE_FILTERED) != 0)) {
        pair->excuses ^= EXCUSE_FILTERED;
        pair->state = PAIR_UNMEASURED;
        phys_pair_trim(world, pair, 0);
    }
    world_report(world, &(phys_edit){.kind = PHYS_EDIT_PAIR_FILTER,
                                     .collider = first.collider,
                                     .other_collider = second.collider,
                                     .flag = meet});
}

phys_status phys_filter_pairs(phys_world *world) {
    if (world->has_callbacks) {
        TRY(status_of_allocation(list_pairs(world, &world->active_pairs, is_unasked)));
        for (uint32_t i = 0; i < world->scratch.sorted.count; i++) {
            ask(world, pair_at(world, world->scratch.sorted.items[i].value));
        }
    }
    return PHYS_OK;
}

static bool is_modifiable(const phys_world *world, const phys_pair *pair) {
    return pair_has_callbacks(world, pair) && state_is_awake(world, pair->states[1]);
}

static phys_contact_info describe(const phys_world *world, const phys_pair *pair,
                                  const phys_contact *contact) {
    phys_closest_points where = phys_contact_meeting(world, pair, contact);
    bool forwards = pair_older_side(world, pair) == 0;
    return (phys_contact_info){.first = phys_pair_side(world, pair, true),
                               .second = phys_pair_side(world, pair, false),
                               .point = forwards ? where.on_a : where.on_b,
                               .normal = forwards ? where.normal : vec3_negate(where.normal),
                               .separation = contact_separation(contact),
                               .speed = phys_pair_approach(world, pair, &where)};
}

// Keeps what the callback gave that is in range. Returns whether that changes anything.
static bool accept(phys_contact_settings *settings, const phys_contact_settings *given) {
    phys_contact_settings old = *settings;
    settings->enabled = given->enabled;
    settings->friction = is_amount(given->friction) ? given->friction : old.friction;
    settings->restitution =
        is_within(given->restitution, 0, 1) ? given->restitution : old.restitution;
    settings->rolling_resistance =
        is_amount(given->rolling_resistance) ? given->rolling_resistance : old.rolling_resistance;
    settings->surface_velocity = vec3_is_within(given->surface_velocity, PHYS_MAX_LENGTH)
                                     ? given->surface_velocity
                                     : old.surface_velocity;
    return !settings->enabled || settings->friction != old.friction ||
           settings->restitution != old.restitution ||
           settings->rolling_resistance != old.rolling_resistance ||
           !vec3_is_zero(vec3_sub(settings->surface_velocity, old.surface_velocity));
}

static void impose(phys_world *world, phys_pair *pair, const phys_contact_settings *settings,
                   float sign) {
    FOR_CONTACTS(slot, world, pair) {
        phys_contact *contact = contact_at(world, slot);
        contact->friction = settings->friction;
        contact->restitution = settings->restitution;
        contact->rolling = float_min(settings->rolling_resistance, MOST_ROLLING_RESISTANCE) *
                           phys_rolling_radius(pair, contact);
        contact->surface_velocity = vec3_scale(settings->surface_velocity, sign);
        if (!settings->enabled) {
            phys_contact_set_mode(world, contact, CONTACT_SUSPENDED);
        }
    }
    pair->modified = true;
    pair->excuses |= settings->enabled ? 0 : EXCUSE_MODIFIED;
    pair->state = pair->state < PAIR_STALE ? PAIR_STALE : pair->state;
}

static void modify(phys_world *world, phys_pair *pair, const phys_contact *contact) {
    phys_contact_info info = describe(world, pair, contact);
    float sign = pair_older_side(world, pair) == 0 ? 1 : -1;
    float radius = phys_rolling_radius(pair, contact);
    phys_contact_settings settings = {
        .enabled = true,
        .friction = contact->friction,
        .restitution = contact->restitution,
        .rolling_resistance = radius > 0 ? contact->rolling / radius : 0,
        .surface_velocity = vec3_scale(contact->surface_velocity, sign)};
    phys_contact_settings given = settings;
    if (world->callbacks.modify) {
        world->callbacks.modify(world->callbacks.context, &info, &given);
    }
    bool changed = accept(&settings, &given);
    pair->excuses &= (uint8_t)~EXCUSE_MODIFIED;
    if (changed) {
        impose(world, pair, &settings, sign);
    }
    world_report(world, &(phys_edit){.kind = PHYS_EDIT_PAIR_MODIFY,
                                     .collider = info.first.collider,
                                     .other_collider = info.second.collider,
                                     .contact = &settings,
                                     .flag = changed});
}

phys_status phys_modify_contacts(phys_world *world, const phys_index_array *pairs) {
    if (world->has_callbacks) {
        TRY(status_of_allocation(list_pairs(world, pairs, is_modifiable)));
        const phys_keyed *sorted = world->scratch.sorted.items;
        for (uint32_t i = 0; i < world->scratch.sorted.count; i++) {
            phys_pair *pair = pair_at(world, sorted[i].value);
            const phys_contact *contact = pair_nearest_contact(world, pair);
            if (contact && (i == 0 || sorted[i].value != sorted[i - 1].value)) {
                modify(world, pair, contact);
            }
        }
    }
    return PHYS_OK;
}
