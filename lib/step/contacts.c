#include "step/contacts.h"

#include "step/strain.h"
#include "world/wake.h"

// Contacts whose normals are closer than this, as a cosine, may be the same one.
#define SAME_DIRECTION 0.9f

// A point that has moved by this share of its distance from the centre of mass is a new one.
#define SAME_POINT_SHARE 0.2f

// Contacts with something immovable are stiffer, so that a body is not pressed through the ground.
#define ANCHORED_STIFFNESS 1.5f

enum { WORKER_SHIFT = 26 }; // A change's `detail`: its worker, then its first extra contact.

void phys_contact_from_manifold(const phys_sides *sides, const phys_manifold *manifold,
                                phys_vec3 centre_a, phys_vec3 centre_b, phys_contact *out) {
    const phys_collider *a = sides->a, *b = sides->b;
    *out = (phys_contact){
        .separations = {PHYS_UNUSED_POINT, PHYS_UNUSED_POINT, PHYS_UNUSED_POINT, PHYS_UNUSED_POINT},
        .normal = manifold->normal,
        .friction =
            a->friction == b->friction ? a->friction : sqrtf(a->friction) * sqrtf(b->friction),
        .offset = a->type == PHYS_BODY_STATIC ? VEC3_ZERO : vec3_sub(centre_b, centre_a),
        .restitution = float_max(a->restitution, b->restitution),
        .stiffness = a->type == PHYS_BODY_DYNAMIC ? 1 : ANCHORED_STIFFNESS,
        .point_count = (uint8_t)manifold->point_count,
    };
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        out->anchors[i] = vec3_sub(manifold->points[i].position, centre_b);
        out->separations[i] = manifold->points[i].separation;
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
        float touching = float_max(contact_gap(contact), 0), takers = 0;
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
        heir->temper = old->temper;
        if (likeness > SAME_DIRECTION && !heir->suspended) {
            inherit_points(old, heir);
            heir->friction_impulse = vec3_add(heir->friction_impulse, old->friction_impulse);
            heir->twist_impulse += heir->point_count > 1 ? old->twist_impulse : 0;
        }
    }
}

static void update_edge(phys_world *world, const phys_contact *contact, uint8_t old_kind) {
    uint8_t kind = contact_edge_kind(contact);
    if (kind != old_kind) {
        world->solver.graph.edges.items[contact->edge].kind = kind;
        graph_mark_changed(&world->solver.graph);
    }
}

void phys_contact_suspend(phys_world *world, phys_contact *contact) {
    uint8_t old_kind = contact_edge_kind(contact);
    contact->suspended = true;
    contact->step_impulse = contact->push = 0;
    update_edge(world, contact, old_kind);
}

void phys_contacts_install(phys_world *world, phys_worker *worker, uint32_t slot,
                           const phys_contact_list *list) {
    phys_pair *pair = pair_at(world, slot);
    uint32_t placed = 0, next = pair->first_contact;
    for (; placed < list->count && next != PHYS_NONE; placed++) {
        phys_contact *contact = contact_at(world, next);
        uint8_t old_kind = contact_edge_kind(contact);
        memcpy(contact, &list->items[placed], offsetof(phys_contact, next));
        contact->turns[0] = contact->turns[1] = VEC3_ZERO;
        contact->point_count = list->items[placed].point_count;
        contact->suspended = list->items[placed].suspended;
        update_edge(world, contact, old_kind);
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
    return status_of_allocation(
        phys_graph_reserve_contacts(&world->heap, &world->solver.graph, extras));
}

phys_status phys_apply_contact_changes(phys_world *world) {
    phys_keyed_array *growing = &world->scratch.sorted;
    TRY(workers_status(world));
    TRY(trim_pairs(world, growing));
    TRY(status_of_allocation(phys_sort_keyed(&world->heap, growing)));
    for (uint32_t i = 0; i < growing->count; i++) {
        phys_keyed change = growing->items[i];
        const phys_worker *worker = &world->scratch.workers.items[change.detail >> WORKER_SHIFT];
        phys_foresee_strain(world, pair_at(world, change.value));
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
