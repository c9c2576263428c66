// Turns the contacts that an adapter lists after each step into enters, stays and exits.
#include "engine/bridge.h"
#include "engine/frames.h"

// The cosine against gravity that parts a floor from a wall.
#define FLOOR_COSINE 0.7f

// ---- Gathering

void bridge_take_contact(phys_adapter_host *host, const phys_adapter_contact *contact) {
    bridge *link = (bridge *)host;
    if (!link->listing_contacts) {
        bridge_fail(link, "reported a contact outside list_contacts");
    }
    if (!bridge_is_sound(link) || !bridge_check_collider(link, contact->a, "contact") ||
        !bridge_check_collider(link, contact->b, "contact")) {
        return;
    }
    const bridge_collider *a = &link->colliders.items[contact->a];
    const bridge_collider *b = &link->colliders.items[contact->b];
    bridge_pair pair = {*contact, (uint32_t)link->reported.count, 0, a->trigger || b->trigger};
    if (contact->a > contact->b) {
        pair.contact.a = contact->b;
        pair.contact.b = contact->a;
        pair.contact.point = frame_add(contact->point, -contact->penetration, contact->normal);
        pair.contact.normal = frame_add((phys_vec3){0}, -1, contact->normal);
    }
    if (!isfinite(frame_length(pair.contact.point) + frame_length(contact->normal) +
                  contact->penetration + contact->impulse)) {
        bridge_fail(link, "reported a contact that is not finite");
    } else if (a->body == b->body) {
        bridge_fail(link, "reported a contact of body %u with itself", a->body);
    } else if (!ARRAY_PUSH(link->reported, pair)) {
        bridge_out_of_memory(link);
    }
}

static uint64_t key_of(const bridge_pair *pair) {
    return (uint64_t)pair->contact.a << 32 | pair->contact.b;
}

static int by_colliders(const void *left, const void *right) {
    const bridge_pair *a = left, *b = right;
    if (key_of(a) != key_of(b)) {
        return key_of(a) < key_of(b) ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

// Reads `grounded` and `on_wall` from every contact, before a pair is reduced to one.
static void note_support(bridge *link, const bridge_pair *pair) {
    phys_vec3 down = phys_world_get_def(link->mirror).gravity, n = pair->contact.normal;
    down = frame_length(down) > 0 ? down : (phys_vec3){0, -1, 0};
    float cosine = (n.x * down.x + n.y * down.y + n.z * down.z) / frame_length(down);
    const uint32_t sides[] = {pair->contact.a, pair->contact.b};
    for (int i = 0; i < 2 && !pair->trigger; i++) {
        bridge_body *body = &link->bodies.items[link->colliders.items[sides[i]].body];
        body->grounded |= (i == 0 ? cosine : -cosine) > FLOOR_COSINE;
        body->on_wall |= fabsf(cosine) <= FLOOR_COSINE;
    }
}

// Leaves one entry for each pair, in the order of events.
static void gather(bridge *link) {
    bridge_pairs *all = &link->reported;
    all->count = 0;
    link->listing_contacts = true;
    link->adapter->list_contacts(link->remote);
    link->listing_contacts = false;
    if (all->count > 1) {
        qsort(all->items, all->count, sizeof *all->items, by_colliders);
    }
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        bridge_pair pair = all->items[i];
        note_support(link, &pair);
        if (kept == 0 || key_of(&all->items[kept - 1]) != key_of(&pair)) {
            all->items[kept++] = pair;
            continue;
        }
        phys_adapter_contact *best = &all->items[kept - 1].contact;
        float impulse = best->impulse + pair.contact.impulse;
        *best = pair.contact.penetration > best->penetration ? pair.contact : *best;
        best->impulse = impulse;
    }
    all->count = kept;
}

// ---- Raising

static phys_event describe(const bridge *link, const bridge_pair *pair,
                           phys_event_kind solid_kind) {
    const phys_adapter_contact *contact = &pair->contact;
    phys_event event = {.kind = pair->trigger ? solid_kind + PHYS_EVENT_TRIGGER_ENTER : solid_kind,
                        .stays = pair->stays,
                        .self = link->colliders.items[contact->a].side,
                        .other = link->colliders.items[contact->b].side,
                        .triangle = PHYS_NO_INDEX,
                        .material = PHYS_NO_INDEX};
    if (solid_kind != PHYS_EVENT_COLLISION_EXIT) {
        event.point = contact->point;
        event.normal = contact->normal;
        event.penetration = contact->penetration > 0 ? contact->penetration : 0;
        event.impulse = pair->trigger ? 0 : contact->impulse;
    }
    return event;
}

void bridge_raise(bridge *link, const phys_event *event) {
    const uint64_t parts[] = {event->kind, event->self.body_user, event->self.collider_user,
                              event->other.body_user, event->other.collider_user};
    link->event_digest = bridge_digest(link->event_digest, parts, sizeof parts);
    link->events_raised++;
    if (!ARRAY_PUSH(link->events, *event)) {
        bridge_out_of_memory(link);
    }
}

static const bridge_body *body_of(const bridge *link, uint32_t collider) {
    return &link->bodies.items[link->colliders.items[collider].body];
}

static void raise_pair(bridge *link, const bridge_pair *pair, phys_event_kind solid_kind) {
    phys_event event = describe(link, pair, solid_kind);
    uint32_t heard = body_of(link, pair->contact.a)->heard | body_of(link, pair->contact.b)->heard;
    size_t listed = link->events.count;
    bridge_raise(link, &event);
    if (solid_kind == PHYS_EVENT_COLLISION_STAY && !link->list_stays &&
        !(heard & PHYS_EVENT_BIT(event.kind))) {
        link->events.count = listed;
    }
    if (solid_kind != PHYS_EVENT_COLLISION_EXIT && !ARRAY_PUSH(link->spare, *pair)) {
        bridge_out_of_memory(link);
    }
}

static bool is_whole(const bridge *link, const bridge_pair *pair) {
    return link->colliders.items[pair->contact.a].exists &&
           link->colliders.items[pair->contact.b].exists;
}

static bool is_asleep(const bridge *link, const bridge_pair *pair) {
    const bridge_body *a = body_of(link, pair->contact.a), *b = body_of(link, pair->contact.b);
    return (a->asleep || a->is_static) && (b->asleep || b->is_static) && (a->asleep || b->asleep);
}

// For a pair that touched before the step, and that the adapter has now left out.
static void follow_unreported(bridge *link, bridge_pair *old) {
    const bridge_collider *a = &link->colliders.items[old->contact.a];
    const bridge_collider *b = &link->colliders.items[old->contact.b];
    if (is_whole(link, old) && is_asleep(link, old)) {
        old->stays++;
        note_support(link, old);
        raise_pair(link, old, PHYS_EVENT_COLLISION_STAY);
    } else if (is_whole(link, old) || a->exit_due || b->exit_due) {
        raise_pair(link, old, PHYS_EVENT_COLLISION_EXIT);
    }
}

void bridge_raise_pair_events(bridge *link) {
    for (size_t i = 0; i < link->bodies.count; i++) {
        link->bodies.items[i].grounded = link->bodies.items[i].on_wall = false;
    }
    gather(link);
    link->spare.count = 0;
    bridge_pairs before = link->touching, now = link->reported;
    for (size_t i = 0, k = 0; i < before.count || k < now.count;) {
        uint64_t old_key = i < before.count ? key_of(&before.items[i]) : UINT64_MAX;
        uint64_t new_key = k < now.count ? key_of(&now.items[k]) : UINT64_MAX;
        if (old_key < new_key) {
            follow_unreported(link, &before.items[i++]);
        } else if (new_key < old_key) {
            raise_pair(link, &now.items[k++], PHYS_EVENT_COLLISION_ENTER);
        } else if (before.items[i].trigger != now.items[k].trigger) {
            raise_pair(link, &before.items[i++], PHYS_EVENT_COLLISION_EXIT);
        } else {
            now.items[k].stays = before.items[i++].stays + 1;
            raise_pair(link, &now.items[k++], PHYS_EVENT_COLLISION_STAY);
        }
    }
    link->touching = link->spare;
    link->spare = before;
}

size_t bridge_touching(const bridge *link, phys_event *out, size_t capacity) {
    size_t count = 0;
    for (size_t i = 0; i < link->touching.count; i++) {
        const bridge_pair *pair = &link->touching.items[i];
        if (is_whole(link, pair) && count++ < capacity) {
            out[count - 1] = describe(link, pair, PHYS_EVENT_COLLISION_STAY);
        }
    }
    return count;
}

// ---- Delivering

static int count_sides(const phys_world *world, const phys_event *event) {
    return event->kind == PHYS_EVENT_JOINT_BREAK
               ? phys_body_exists(world, event->self.body) +
                     phys_body_exists(world, event->other.body)
               : phys_collider_exists(world, event->self.collider) +
                     phys_collider_exists(world, event->other.collider);
}

// `sides` is how many of its sides existed as the step ended: once a callback has removed one, the
// event goes no further.
static void deliver(bridge *link, const phys_event *event, int sides) {
    if (!bridge_is_sound(link) || !phys_body_exists(link->mirror, event->self.body)) {
        return;
    }
    uint32_t body = link->body_numbers.items[event->self.body.index];
    if ((link->bodies.items[body].heard & PHYS_EVENT_BIT(event->kind)) &&
        count_sides(link->mirror, event) == sides) {
        link->listener(link->mirror, event, link->listener_context);
    }
}

void bridge_deliver_events(bridge *link) {
    size_t count = link->listener ? link->events.count : 0;
    int *sides = calloc(count + 1, sizeof *sides);
    if (!sides) {
        bridge_out_of_memory(link);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        sides[i] = count_sides(link->mirror, &link->events.items[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const phys_event *event = &link->events.items[i];
        phys_event turned = *event;
        turned.self = event->other;
        turned.other = event->self;
        turned.normal = frame_add((phys_vec3){0}, -1, event->normal);
        deliver(link, event, sides[i]);
        deliver(link, &turned, sides[i]);
    }
    free(sides);
}
