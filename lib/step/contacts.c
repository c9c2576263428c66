#include "step/contacts.h"

#include "step/material.h"
#include "world/wake.h"

enum { WORKER_SHIFT = 26 }; // A change's `detail`: its worker, then its first extra contact.

static float allowed_sag(const phys_collider *collider) {
    float size = collider->inner_radius;
    return vec3_length_squared(collider->arm) > size * size
               ? float_min(SAG_SHARE * collider->swing, MOST_SAG_SHARE * size)
               : SAG_SHARE * size;
}

static float allowed_sag_between(const phys_collider *a, const phys_collider *b) {
    if (a->type == PHYS_BODY_DYNAMIC) {
        return float_min(allowed_sag(a), allowed_sag(b));
    }
    return b->inner_radius > 0 ? allowed_sag(b) : SHEET_SAG;
}

static bool is_foot(const phys_collider *collider) {
    float reach = FOOT_REACH * collider->inner_radius;
    return collider->type == PHYS_BODY_DYNAMIC &&
           vec3_length_squared(collider->arm) > reach * reach;
}

static float stiffness_of(const phys_collider *a, const phys_collider *b, uint32_t points) {
    bool foot = points > 2 && (is_foot(a) || is_foot(b));
    return (a->type == PHYS_BODY_DYNAMIC ? 1 : ANCHORED_STIFFNESS) * (foot ? FOOT_STIFFNESS : 1);
}

void phys_make_contact(const phys_world *world, const phys_meeting *meeting,
                       const phys_manifold *found, phys_contact *out) {
    const phys_collider *a = meeting->colliders[0], *b = meeting->colliders[1];
    phys_vec3 centre_a = meeting->centres[0], centre_b = meeting->centres[1];
    phys_manifold seen = *found, *manifold = &seen;
    bool seam = phys_find_seam(world, meeting, manifold) == SEAM_IDLE;
    *out = (phys_contact){
        .separations = {PHYS_UNUSED_POINT, PHYS_UNUSED_POINT, PHYS_UNUSED_POINT, PHYS_UNUSED_POINT},
        .normal = manifold->normal,
        .friction = mean_friction(a->friction, b->friction),
        .offset = a->type == PHYS_BODY_STATIC ? VEC3_ZERO : vec3_sub(centre_b, centre_a),
        .restitution = float_max(a->restitution, b->restitution),
        .stiffness = stiffness_of(a, b, manifold->point_count),
        .allowed_sag = allowed_sag_between(a, b),
        .point_count = (uint8_t)manifold->point_count,
        .mode = seam ? CONTACT_SUSPENDED : CONTACT_PLAIN,
    };
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        out->anchors[i] = vec3_sub(manifold->points[i].position, centre_b);
        out->separations[i] = manifold->points[i].separation;
    }
    if (surfaces_are_special(world, meeting)) {
        phys_dress_contact(world, meeting, out);
    }
}

static uint32_t nearest_point(const phys_contact *contact, phys_vec3 anchor, float *squared) {
    uint32_t nearest = 0;
    *squared = FLT_MAX;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        float distance = vec3_length_squared(vec3_sub(contact->anchors[i], anchor));
        nearest = distance < *squared ? i : nearest;
        *squared = float_min(distance, *squared);
    }
    return nearest;
}

// The load stays the same in all: what has no point near it is shared among the points that touch.
static void inherit_points(const phys_contact *old, phys_contact *contact) {
    float homeless = 0;
    for (uint32_t i = 0; i < old->point_count; i++) {
        if (old->impulses[i] > 0) {
            float squared;
            uint32_t nearest = nearest_point(contact, old->anchors[i], &squared);
            float reach =
                SAME_POINT_SHARE * SAME_POINT_SHARE * vec3_length_squared(old->anchors[i]);
            *(squared <= reach ? &contact->impulses[nearest] : &homeless) += old->impulses[i];
        }
    }
    if (homeless > 0) {
        float touching = float_max(contact_separation(contact), 0), takers = 0;
        for (uint32_t i = 0; i < contact->point_count; i++) {
            takers += contact->separations[i] <= touching ? 1.0f : 0.0f;
        }
        for (uint32_t i = 0; i < contact->point_count; i++) {
            contact->impulses[i] += contact->separations[i] <= touching ? homeless / takers : 0;
        }
    }
}

void phys_contacts_inherit(const phys_world *world, const phys_pair *pair,
                           phys_contact_list *list) {
    FOR_CONTACTS(slot, world, pair) {
        const phys_contact *old = contact_at(world, slot);
        if (old->push == 0 || list->count == 0) {
            continue;
        }
        phys_contact *heir = &list->items[0];
        float likeness = vec3_dot(heir->normal, old->normal);
        for (uint32_t i = 1; i < list->count; i++) {
            float cosine = vec3_dot(list->items[i].normal, old->normal);
            heir = cosine > likeness ? &list->items[i] : heir;
            likeness = float_max(cosine, likeness);
        }
        heir->step_impulse += old->step_impulse;
        heir->push += old->push;
        if (likeness > SAME_DIRECTION && heir->mode != CONTACT_SUSPENDED) {
            inherit_points(old, heir);
            heir->friction_impulse = vec3_add(heir->friction_impulse, old->friction_impulse);
            heir->twist_impulse += heir->point_count > 1 ? old->twist_impulse : 0;
            heir->rolling_impulse = vec3_add(heir->rolling_impulse, old->rolling_impulse);
        }
    }
}

void phys_contact_set_mode(phys_world *world, phys_contact *contact, phys_contact_mode mode) {
    uint8_t old_kind = contact_edge_kind(contact);
    contact->mode = (uint8_t)mode;
    if (mode == CONTACT_SUSPENDED) {
        contact->step_impulse = contact->push = 0;
    }
    graph_update_contact(&world->solver.graph, contact, old_kind);
}

void phys_contacts_install(phys_world *world, phys_worker *worker, uint32_t slot,
                           const phys_contact_list *list) {
    phys_pair *pair = pair_at(world, slot);
    uint32_t placed = 0, next = pair->first_contact;
    if (next != PHYS_NONE) {
        world->pair_turns.items[next] = (phys_pair_turns){0};
    }
    for (; placed < list->count && next != PHYS_NONE; placed++) {
        phys_contact *contact = contact_at(world, next);
        uint8_t old_kind = contact_edge_kind(contact);
        contact_overwrite(contact, &list->items[placed]);
        graph_update_contact(&world->solver.graph, contact, old_kind);
        next = contact->next;
    }
    if (placed == list->count && next == PHYS_NONE) {
        return;
    }
    pair->wanted_contacts = (uint8_t)list->count;
    uint32_t who = (uint32_t)(worker - world->scratch.workers.items);
    uint32_t detail =
        placed < list->count ? who << WORKER_SHIFT | worker->extra_contacts.count : PHYS_NONE;
    WORKER_PUSH(world, worker, resized, (phys_keyed){pair_key(world, pair), slot, detail});
    while (placed < list->count) {
        const phys_contact *extra = &list->items[placed++];
        WORKER_PUSH(world, worker, extra_contacts, *extra);
    }
}

// Drops contacts, which frees their colours, and lists the pairs that want more.
static phys_status trim_pairs(phys_world *world, phys_keyed_array *growing) {
    uint32_t extras = 0;
    growing->count = 0;
    FOR_WORKERS(worker, world) {
        TRY(status_of_allocation(
            ARRAY_RESERVE_MORE(&world->heap, *growing, worker->resized.count)));
        for (uint32_t i = 0; i < worker->resized.count; i++) {
            phys_keyed change = worker->resized.items[i];
            phys_pair *pair = pair_at(world, change.value);
            if (change.detail == PHYS_NONE) {
                phys_pair_trim(world, pair, pair->wanted_contacts);
            } else {
                ARRAY_APPEND(*growing, change);
            }
        }
        extras += worker->extra_contacts.count;
    }
    return status_of_allocation(phys_contacts_reserve(world, extras));
}

phys_status phys_apply_contact_changes(phys_world *world) {
    phys_keyed_array *growing = &world->scratch.sorted;
    TRY(workers_status(world));
    TRY(trim_pairs(world, growing));
    TRY(status_of_allocation(phys_sort_keyed(&world->heap, growing)));
    for (uint32_t i = 0; i < growing->count; i++) {
        phys_keyed change = growing->items[i];
        const phys_worker *worker = &world->scratch.workers.items[change.detail >> WORKER_SHIFT];
        phys_pair_extend(world, pair_at(world, change.value),
                         &worker->extra_contacts.items[change.detail % (1u << WORKER_SHIFT)]);
    }
    FOR_WORKERS(worker, world) {
        for (uint32_t i = 0; i < worker->woken.count; i++) {
            phys_state_wake(world, worker->woken.items[i]);
        }
        worker->resized.count = worker->extra_contacts.count = worker->woken.count = 0;
    }
    return PHYS_OK;
}
