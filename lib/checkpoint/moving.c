#include "checkpoint/moving.h"

#define FOR_MOVING_BODIES(slot, world)                                                             \
    for (uint32_t state = 0, slot; state < (world)->solver.graph.states.count; state++)            \
        if (((slot) = state_at(world, state)->body) != PHYS_NONE)

void phys_moving_free(phys_heap *heap, phys_moving *moving) {
    collider_copies_release(moving->colliders.items, moving->colliders.count);
    ARRAY_FREE(heap, moving->bodies);
    ARRAY_FREE(heap, moving->colliders);
    ARRAY_FREE(heap, moving->nodes);
}

bool phys_moving_reserve(phys_heap *heap, phys_moving *moving, const phys_world *world) {
    size_t colliders = 0;
    FOR_MOVING_BODIES(body, world) {
        FOR_COLLIDERS(slot, world, body_at(world, body)) { colliders++; }
    }
    return ARRAY_RESERVE(heap, moving->bodies, POOL_LIVE(world->solver.graph.states)) &&
           ARRAY_RESERVE(heap, moving->colliders, colliders) &&
           ARRAY_RESERVE(heap, moving->nodes, world->moving_tree.nodes.count);
}

static void copy_nodes(phys_tree *to, const phys_tree *from) {
    to->count = from->count;
    if (from->count > 0) {
        memcpy(to->items, from->items, from->count * sizeof *from->items);
    }
}

// All of a tree but its arrays.
static void copy_counts(phys_dynamic_tree *to, const phys_dynamic_tree *from) {
    phys_dynamic_tree copy = *from;
    copy.nodes = to->nodes;
    copy.places = to->places;
    copy.builder = to->builder;
    *to = copy;
}

void phys_moving_save(phys_moving *moving, const phys_world *world) {
    collider_copies_release(moving->colliders.items, moving->colliders.count);
    moving->bodies.count = moving->colliders.count = 0;
    FOR_MOVING_BODIES(body, world) {
        phys_body_copy *copy = &moving->bodies.items[moving->bodies.count++];
        copy->record = *body_at(world, body);
        copy->slot = body;
        FOR_COLLIDERS(slot, world, &copy->record) {
            collider_copy_take(&moving->colliders.items[moving->colliders.count++], world,
                               &world->moving_tree, slot);
        }
    }
    copy_nodes(&moving->nodes, &world->moving_tree.nodes);
    copy_counts(&moving->tree, &world->moving_tree);
}

void phys_moving_clear(phys_world *world) {
    phys_index_array *places = &world->moving_tree.places;
    FOR_MOVING_BODIES(body, world) {
        FOR_COLLIDERS(slot, world, body_at(world, body)) {
            phys_shape_release(&collider_at(world, slot)->shape);
            if (slot < places->count) {
                places->items[slot] = PHYS_NONE;
            }
        }
    }
}

// A tree's arrays never give back their room, so what they once held still fits.
void phys_moving_restore(const phys_moving *moving, phys_world *world) {
    for (uint32_t i = 0; i < moving->bodies.count; i++) {
        *body_at(world, moving->bodies.items[i].slot) = moving->bodies.items[i].record;
    }
    for (uint32_t i = 0; i < moving->colliders.count; i++) {
        const phys_collider_copy *copy = &moving->colliders.items[i];
        collider_copy_put(copy, world);
        if (copy->place != PHYS_NONE) {
            world->moving_tree.places.items[copy->slot] = copy->place;
        }
    }
    copy_nodes(&world->moving_tree.nodes, &moving->nodes);
    copy_counts(&world->moving_tree, &moving->tree);
}
