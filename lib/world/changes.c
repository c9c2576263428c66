#include "world/changes.h"

static bool take(phys_world *world, uint32_t slot) {
    const phys_body *body = body_at(world, slot);
    return !generation_is_live(body->generation) || body->type == PHYS_BODY_STATIC ||
           ARRAY_PUSH(&world->heap, world->scratch.changed, (phys_keyed){body->serial, slot, 0});
}

bool phys_changes_take_edited(phys_world *world) {
    world->changes.count = world->scratch.changed.count = 0;
    if (!world->list_changes) {
        return true;
    }
    // A step that was cut short has forgotten which those were.
    uint32_t count = world->interrupted ? world->bodies.count : world->edited.count;
    bool room = true;
    for (uint32_t i = 0; room && i < count; i++) {
        room = take(world, world->interrupted ? i : world->edited.items[i]);
    }
    return room;
}

bool phys_changes_take_awake(phys_world *world) {
    if (!world->list_changes) {
        return true;
    }
    bool room = true;
    for (uint32_t i = 0; room && i < world->solver.awake.count; i++) {
        room = take(world, state_at(world, world->solver.awake.items[i])->body);
    }
    return room && phys_sort_keyed(&world->heap, &world->scratch.changed) &&
           ARRAY_RESERVE(&world->heap, world->changes, world->scratch.changed.count);
}

void phys_changes_publish(phys_world *world) {
    for (uint32_t i = 0; i < world->scratch.changed.count; i++) {
        uint32_t slot = world->scratch.changed.items[i].value;
        const phys_body *body = body_at(world, slot);
        phys_activity *activity = activity_at(world, body->state);
        if (activity->changes) {
            ARRAY_APPEND(world->changes, (phys_body_change){.body = body_id_of(world, slot),
                                                            .user = body->user,
                                                            .pose = body->pose,
                                                            .changes = activity->changes});
            activity->changes = 0; // So that one which was taken twice is listed once.
        }
    }
}

void phys_world_list_changes(phys_world *world, bool list) {
    if (world && world->list_changes != list) {
        world->list_changes = list;
        for (uint32_t state = 0; state < world->activities.count; state++) {
            activity_at(world, state)->changes = 0;
        }
    }
}

const phys_body_change *phys_world_changes(const phys_world *world, size_t *count) {
    if (count) {
        *count = world ? world->changes.count : 0;
    }
    return world ? world->changes.items : NULL;
}
