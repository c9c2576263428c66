#include "checkpoint/scenery.h"

#include "checkpoint/collider_copy.h"

typedef struct static_body {
    phys_trie_item item;
    phys_body record;
} static_body;

typedef struct static_collider {
    phys_trie_item item;
    phys_collider_copy copy;
} static_collider;

typedef struct vacancy {
    phys_trie_item item;
    uint32_t slot, generation;
} vacancy;

void phys_scenery_free(phys_heap *heap, phys_scenery *scenery) {
    phys_scenery_assign(heap, scenery, &(phys_scenery){0});
}

void phys_scenery_assign(phys_heap *heap, phys_scenery *to, const phys_scenery *from) {
    phys_trie_assign(heap, &to->static_bodies, from->static_bodies);
    phys_trie_assign(heap, &to->static_colliders, from->static_colliders);
    phys_trie_assign(heap, &to->bodies.stack, from->bodies.stack);
    phys_trie_assign(heap, &to->colliders.stack, from->colliders.stack);
    *to = *from;
}

// ---- Saving

static void destroy_body(phys_heap *heap, phys_trie_item *item) {
    phys_heap_release(heap, item, sizeof(static_body));
}

static void destroy_collider(phys_heap *heap, phys_trie_item *item) {
    collider_copies_release(&((static_collider *)item)->copy, 1);
    phys_heap_release(heap, item, sizeof(static_collider));
}

static bool is_static(const phys_body *body) {
    return generation_is_live(body->generation) && body->type == PHYS_BODY_STATIC;
}

static bool update_body(phys_scenery *next, phys_edit_log *log, uint32_t slot) {
    const phys_body *body = body_at(log->world, slot);
    static_body *leaf = NULL;
    if (is_static(body)) {
        leaf = phys_heap_allocate(&log->heap, sizeof *leaf);
        if (!leaf) {
            return false;
        }
        *leaf = (static_body){{1, destroy_body}, *body};
        leaf->record.first_joint = leaf->record.first_listener = PHYS_NONE;
        leaf->record.edits = 0;
    }
    return phys_trie_set(&log->heap, &next->static_bodies, slot, (phys_trie_item *)leaf);
}

static bool update_collider(phys_scenery *next, phys_edit_log *log, uint32_t slot) {
    const phys_collider *collider = collider_at(log->world, slot);
    static_collider *leaf = NULL;
    if (generation_is_live(collider->generation) && collider->type == PHYS_BODY_STATIC) {
        leaf = phys_heap_allocate(&log->heap, sizeof *leaf);
        if (!leaf) {
            return false;
        }
        leaf->item = (phys_trie_item){1, destroy_collider};
        collider_copy_take(&leaf->copy, log->world, &log->world->static_tree, slot);
        leaf->copy.record.first_pair = PHYS_NONE;
        leaf->copy.record.moved = false;
    }
    return phys_trie_set(&log->heap, &next->static_colliders, slot, (phys_trie_item *)leaf);
}

static uint32_t next_collider_in(const phys_scenery *scenery, uint32_t slot) {
    const static_collider *leaf = phys_trie_find(scenery->static_colliders, slot);
    return leaf->copy.record.next;
}

// An edit to a whole body bears on the colliders that it had, and on those that it has. A new
// collider also changes the link of the one that was last.
static bool take_in(phys_scenery *next, const phys_scenery *old, phys_edit_log *log,
                    phys_logged_edit edit) {
    const static_body *was = phys_trie_find(old->static_bodies, edit.body);
    bool room = update_body(next, log, edit.body);
    if (edit.collider != PHYS_NONE) {
        uint32_t last = was ? was->record.last_collider : PHYS_NONE;
        return room && update_collider(next, log, edit.collider) &&
               (last == PHYS_NONE || update_collider(next, log, last));
    }
    for (uint32_t slot = was ? was->record.first_collider : PHYS_NONE; room && slot != PHYS_NONE;
         slot = next_collider_in(old, slot)) {
        room = update_collider(next, log, slot);
    }
    FOR_COLLIDERS(slot, log->world, body_at(log->world, edit.body)) {
        room = room && update_collider(next, log, slot);
    }
    return room;
}

static bool update_statics(phys_scenery *next, const phys_scenery *old, phys_edit_log *log) {
    bool room = true;
    if (log->overflowed) {
        for (uint32_t slot = 0; room && slot < log->world->bodies.count; slot++) {
            room = update_body(next, log, slot);
        }
        for (uint32_t slot = 0; room && slot < log->world->colliders.count; slot++) {
            room = update_collider(next, log, slot);
        }
        return room;
    }
    for (uint32_t i = 0; room && i < log->edits.count; i++) {
        room = take_in(next, old, log, log->edits.items[i]);
    }
    return room;
}

static void destroy_vacancy(phys_heap *heap, phys_trie_item *item) {
    phys_heap_release(heap, item, sizeof(vacancy));
}

typedef uint32_t generation_reader(const phys_world *world, uint32_t slot);

static uint32_t body_generation(const phys_world *world, uint32_t slot) {
    return body_at(world, slot)->generation;
}

static uint32_t collider_generation(const phys_world *world, uint32_t slot) {
    return collider_at(world, slot)->generation;
}

// Taking a slot raises its generation. So below the first entry that is as it was, all are.
static bool update_vacancies(phys_vacancies *kept, phys_edit_log *log,
                             const phys_index_array *vacant, generation_reader *generation_of) {
    phys_heap *heap = &log->heap;
    while (kept->count > vacant->count) {
        if (!phys_trie_set(heap, &kept->stack, --kept->count, NULL)) {
            return false;
        }
    }
    kept->count = vacant->count;
    for (uint32_t depth = vacant->count; depth-- > 0;) {
        uint32_t slot = vacant->items[depth], generation = generation_of(log->world, slot);
        const vacancy *old = phys_trie_find(kept->stack, depth);
        if (old && old->slot == slot && old->generation == generation) {
            break;
        }
        vacancy *copy = phys_heap_allocate(heap, sizeof *copy);
        if (!copy) {
            return false;
        }
        *copy = (vacancy){{1, destroy_vacancy}, slot, generation};
        if (!phys_trie_set(heap, &kept->stack, depth, &copy->item)) {
            return false;
        }
    }
    return true;
}

bool phys_scenery_update(phys_scenery *scenery, phys_edit_log *log) {
    const phys_world *world = log->world;
    phys_scenery next = {0};
    phys_scenery_assign(&log->heap, &next, scenery);
    next.bodies.slots = world->bodies.count;
    next.colliders.slots = world->colliders.count;
    next.trait_count = world->traits.count;
    bool room =
        update_statics(&next, scenery, log) &&
        update_vacancies(&next.bodies, log, &world->bodies.vacant, body_generation) &&
        update_vacancies(&next.colliders, log, &world->colliders.vacant, collider_generation);
    if (room) {
        phys_scenery_assign(&log->heap, scenery, &next);
        log->edits.count = 0;
        log->overflowed = false;
    }
    phys_scenery_free(&log->heap, &next);
    return room;
}

// ---- Restoring. The static tree is edited, not copied, since its layout shows in no result.

typedef struct planting {
    phys_world *world;
    const phys_scenery *now, *wanted;
    bool failed;
} planting;

static bool is_in_tree(const phys_scenery *scenery, uint32_t slot) {
    const static_collider *leaf = phys_trie_find(scenery->static_colliders, slot);
    return leaf && leaf->copy.place != PHYS_NONE;
}

static void plant(void *context, uint32_t slot, const void *leaf) {
    planting *p = context;
    const phys_collider_copy *copy = &((const static_collider *)leaf)->copy;
    if (!p->failed && copy->place != PHYS_NONE && !is_in_tree(p->now, slot)) {
        p->failed = !phys_dynamic_tree_insert(&p->world->heap, &p->world->static_tree, slot,
                                              copy->record.box);
    }
}

static void unplant(void *context, uint32_t slot, const void *leaf) {
    (void)leaf;
    const planting *p = context;
    if (!is_in_tree(p->now, slot) && place_in_tree(&p->world->static_tree, slot) != PHYS_NONE) {
        phys_dynamic_tree_remove(&p->world->static_tree, slot);
    }
}

bool phys_scenery_prepare(phys_world *world, const phys_scenery *now, const phys_scenery *wanted) {
    planting p = {world, now, wanted, false};
    phys_trie_difference(wanted->static_colliders, now->static_colliders, plant, &p);
    if (p.failed) {
        phys_trie_difference(wanted->static_colliders, now->static_colliders, unplant, &p);
    }
    return !p.failed;
}

static void clear_collider(void *context, uint32_t slot, const void *leaf) {
    const planting *p = context;
    const phys_collider_copy *copy = &((const static_collider *)leaf)->copy;
    collider_copies_release(copy, 1);
    if (copy->place != PHYS_NONE && !is_in_tree(p->wanted, slot)) {
        phys_dynamic_tree_remove(&p->world->static_tree, slot);
    }
}

static void put_collider(void *context, uint32_t slot, const void *leaf) {
    phys_world *world = context;
    const phys_collider_copy *copy = &((const static_collider *)leaf)->copy;
    collider_copy_put(copy, world);
    if (copy->place != PHYS_NONE) {
        phys_dynamic_tree_move(&world->static_tree, slot, copy->record.box);
    }
}

static void put_body(void *context, uint32_t slot, const void *leaf) {
    *body_at(context, slot) = ((const static_body *)leaf)->record;
}

static void vacate_body(void *context, uint32_t depth, const void *leaf) {
    phys_world *world = context;
    const vacancy *entry = leaf;
    world->bodies.vacant.items[depth] = entry->slot;
    *body_at(world, entry->slot) = (phys_body){.generation = entry->generation,
                                               .first_collider = PHYS_NONE,
                                               .last_collider = PHYS_NONE,
                                               .first_listener = PHYS_NONE,
                                               .first_joint = PHYS_NONE};
}

static void vacate_collider(void *context, uint32_t depth, const void *leaf) {
    phys_world *world = context;
    const vacancy *entry = leaf;
    world->colliders.vacant.items[depth] = entry->slot;
    *collider_at(world, entry->slot) = (phys_collider){.generation = entry->generation,
                                                       .body = PHYS_NONE,
                                                       .next = PHYS_NONE,
                                                       .first_pair = PHYS_NONE};
    if (entry->slot < world->traits.count) {
        world->traits.items[entry->slot] = (phys_traits){0};
    }
}

// The traits are cut no shorter than they must be, since filling them again takes the level's time.
static void resize_pools(phys_world *world, const phys_scenery *wanted) {
    world->bodies.count = wanted->bodies.slots;
    world->bodies.vacant.count = wanted->bodies.count;
    world->colliders.count = world->courses.count = wanted->colliders.slots;
    world->colliders.vacant.count = wanted->colliders.count;
    if (world->traits.count > world->colliders.count) {
        world->traits.count = world->colliders.count;
    }
    while (world->traits.count < wanted->trait_count) {
        ARRAY_APPEND(world->traits, (phys_traits){0});
    }
}

// A world's arrays never give back their room, so what they once held still fits.
void phys_scenery_restore(phys_world *world, const phys_scenery *now, const phys_scenery *wanted) {
    resize_pools(world, wanted);
    phys_trie_difference(now->static_colliders, wanted->static_colliders, clear_collider,
                         &(planting){world, now, wanted, false});
    phys_trie_difference(wanted->static_colliders, now->static_colliders, put_collider, world);
    phys_trie_difference(wanted->static_bodies, now->static_bodies, put_body, world);
    phys_trie_difference(wanted->bodies.stack, now->bodies.stack, vacate_body, world);
    phys_trie_difference(wanted->colliders.stack, now->colliders.stack, vacate_collider, world);
}
