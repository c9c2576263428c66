#include "world/listener.h"

phys_status phys_listener_create(phys_world *world, phys_body_id body_id, uint32_t kinds,
                                 phys_listener *listener, void *context, phys_listener_id *out) {
    phys_body *body = body_find(world, body_id);
    if (!body || !listener || kinds > PHYS_EVENT_ALL) {
        return body ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
    }
    if (!POOL_RESERVE(&world->heap, world->listeners, 1)) {
        return PHYS_ERROR_MEMORY;
    }
    uint32_t slot = POOL_TAKE(world->listeners);
    phys_listener_record *record = &world->listeners.items[slot];
    *record = (phys_listener_record){.call = listener,
                                     .context = context,
                                     .first_step = world->steps + 1,
                                     .generation = record->generation + 1,
                                     .kinds = kinds,
                                     .body = body_id.index,
                                     .next = PHYS_NONE};
    uint32_t *last = &body->first_listener;
    while (*last != PHYS_NONE) {
        last = &world->listeners.items[*last].next;
    }
    *last = slot;
    world->stay_listeners += (kinds & STAY_KINDS) != 0;
    if (out) {
        *out = (phys_listener_id){slot, record->generation};
    }
    return PHYS_OK;
}

void phys_listener_destroy(phys_world *world, uint32_t slot) {
    phys_listener_record *record = &world->listeners.items[slot];
    uint32_t *next = &body_at(world, record->body)->first_listener;
    while (*next != slot) {
        next = &world->listeners.items[*next].next;
    }
    *next = record->next;
    if (world->next_listener == slot) {
        world->next_listener = record->next;
    }
    world->stay_listeners -= (record->kinds & STAY_KINDS) != 0;
    record->generation++;
    POOL_GIVE(world->listeners, slot);
}

phys_status phys_listener_remove(phys_world *world, phys_listener_id id) {
    if (!world || !POOL_HOLDS(world->listeners, id)) {
        return PHYS_ERROR_STALE;
    }
    phys_listener_destroy(world, id.index);
    return PHYS_OK;
}

uint32_t phys_body_stay_listener(const phys_world *world, const phys_body *body) {
    uint32_t slot = body->first_listener;
    while (slot != PHYS_NONE && !(world->listeners.items[slot].kinds & STAY_KINDS)) {
        slot = world->listeners.items[slot].next;
    }
    return slot;
}

static bool side_is_gone(const phys_world *world, const phys_event_side *side) {
    return side->collider.generation ? !collider_find(world, side->collider)
                                     : !body_find(world, side->body);
}

static uint32_t sides_gone(const phys_world *world, const phys_event *event) {
    return (side_is_gone(world, &event->self) ? 1u : 0u) |
           (side_is_gone(world, &event->other) ? 2u : 0u);
}

// `heard` is the event from the side of the body that hears it. Delivery stops once a callback has
// removed a side; one that was gone before, as in the exit of a removed body, does not stop it.
static void deliver_to_self(phys_world *world, uint32_t index, const phys_event *heard) {
    const phys_body *body = body_find(world, heard->self.body);
    world->next_listener = body ? body->first_listener : PHYS_NONE;
    while (world->next_listener != PHYS_NONE && !world->doomed &&
           sides_gone(world, &world->events.items[index]) == world->delivery.items[index].detail) {
        phys_listener_record record = world->listeners.items[world->next_listener];
        world->next_listener = record.next;
        if ((record.kinds & PHYS_EVENT_BIT(heard->kind)) && record.first_step <= world->steps) {
            record.call(world, heard, record.context);
        }
    }
}

void phys_events_deliver(phys_world *world) {
    if (POOL_LIVE(world->listeners) == 0) {
        return;
    }
    for (uint32_t i = 0; i < world->events.count; i++) {
        world->delivery.items[i].detail = sides_gone(world, &world->events.items[i]);
    }
    world->delivering = true;
    for (uint32_t i = 0; i < world->events.count; i++) {
        const phys_event *event = &world->events.items[i];
        phys_event turned = *event;
        turned.self = event->other;
        turned.other = event->self;
        turned.normal = vec3_negate(event->normal);
        deliver_to_self(world, i, event);
        deliver_to_self(world, i, &turned);
    }
    world->delivering = false;
    world->next_listener = PHYS_NONE;
}
