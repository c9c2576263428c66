// The broad phase. Only colliders whose boxes have changed are searched around.
#include "step/callbacks.h"

enum { SEARCH_GRAIN = 24 };

typedef struct search {
    phys_world *world;
    phys_worker *worker;
    const phys_collider *collider;
    uint32_t slot;
    uint32_t known, met; // Marks: it has a pair with that collider; and their boxes still overlap.
} search;

// Of two colliders that are both being searched around, one answers for their pair. Each answers
// for about half of its own, so that a crowd in one place reaches the limit on pairs sooner.
static bool answers_for(const search *s, uint32_t other) {
    const phys_collider *collider = collider_at(s->world, other);
    if (!collider->moved) {
        return true;
    }
    return s->collider->type != collider->type ? s->collider->type > collider->type
                                               : (s->slot > other) == ((s->slot ^ other) & 1);
}

static void meet(void *context, uint32_t other) {
    search *s = context;
    uint32_t *mark = &s->worker->marks.items[other];
    if (*mark == s->known) {
        *mark = s->met;
    } else if (answers_for(s, other) &&
               phys_pair_kind_of(s->world, s->collider, collider_at(s->world, other)) !=
                   PAIR_VACANT) {
        WORKER_PUSH(s->world, s->worker, found, (phys_collider_pair){other, s->slot});
    }
}

static void search_around(phys_world *world, phys_worker *worker, uint32_t slot) {
    if (worker->searches >= UINT32_MAX - 2) {
        memset(worker->marks.items, 0, worker->marks.count * sizeof *worker->marks.items);
        worker->searches = 0;
    }
    const phys_collider *collider = collider_at(world, slot);
    search s = {world, worker, collider, slot, worker->searches + 1, worker->searches + 2};
    worker->searches += 2;
    uint32_t *marks = worker->marks.items;
    FOR_PAIR_ENDS(end, world, collider) {
        marks[pair_at(world, end_pair(end))->colliders[1 - end_side(end)]] = s.known;
    }
    phys_dynamic_tree_query(&world->moving_tree, collider->box, meet, &s);
    if (collider->type != PHYS_BODY_STATIC) {
        phys_dynamic_tree_query(&world->static_tree, collider->box, meet, &s);
    }
    FOR_PAIR_ENDS(end, world, collider) {
        const phys_pair *pair = pair_at(world, end_pair(end));
        uint32_t other = pair->colliders[1 - end_side(end)];
        // One that touches has yet to raise its exit, and one with contacts perhaps its enter.
        if (marks[other] == s.known && !pair->touching && !pair_is_pushed(pair) &&
            pair->first_contact == PHYS_NONE && answers_for(&s, other)) {
            WORKER_PUSH(world, worker, parted, end_pair(end));
        }
    }
}

static void search_loop(void *context, uint32_t begin, uint32_t end, uint32_t index) {
    phys_world *world = context;
    phys_worker *worker = &world->scratch.workers.items[index];
    for (uint32_t i = begin; i < end && worker->found.count <= world->def.max_pairs; i++) {
        search_around(world, worker, world->scratch.moved.items[i]);
    }
}

static bool reserve_marks(phys_world *world) {
    for (uint32_t i = 0; i < phys_team_width(world->team); i++) {
        phys_index_array *marks = &world->scratch.workers.items[i].marks;
        if (!ARRAY_RESERVE(&world->heap, *marks, world->colliders.count)) {
            return false;
        }
        while (marks->count < world->colliders.count) {
            ARRAY_APPEND(*marks, 0);
        }
    }
    return true;
}

phys_status phys_find_pairs(phys_world *world) {
    phys_index_array *moved = &world->scratch.moved;
    phys_dynamic_tree_maintain(&world->heap, &world->static_tree);
    phys_dynamic_tree_maintain(&world->heap, &world->moving_tree);
    if (moved->count == 0) {
        return phys_filter_pairs(world);
    }
    TRY(status_of_allocation(reserve_marks(world)));
    phys_team_share(world->team, moved->count, SEARCH_GRAIN, search_loop, world);
    TRY(workers_status(world));

    size_t found = 0;
    FOR_WORKERS(worker, world) {
        for (uint32_t i = 0; i < worker->parted.count; i++) {
            phys_pair_destroy(world, worker->parted.items[i]);
        }
        worker->parted.count = 0;
        found += worker->found.count;
    }
    TRY(phys_pairs_reserve(world, found));
    FOR_WORKERS(worker, world) {
        for (uint32_t i = 0; i < worker->found.count; i++) {
            phys_pair_create(world, worker->found.items[i].a, worker->found.items[i].b);
        }
        worker->found.count = 0;
    }
    while (moved->count > 0) {
        collider_at(world, moved->items[--moved->count])->moved = false;
    }
    return phys_filter_pairs(world);
}

static phys_status apply_note(phys_world *world, const phys_touch_note *note) {
    const phys_collider *from = collider_find(world, note->from);
    const phys_collider *to = collider_find(world, note->to);
    if (!from || !to || body_at(world, from->body)->disabled ||
        body_at(world, to->body)->disabled || phys_pair_kind_of(world, from, to) == PAIR_VACANT) {
        return PHYS_OK;
    }
    uint32_t slot = phys_pair_find(world, note->from.index, note->to.index);
    if (slot == PHYS_NONE) {
        TRY(phys_pairs_reserve(world, 1));
        slot = phys_pair_create(world, note->from.index, note->to.index);
    }
    phys_pair_activate(world, slot);
    phys_pair *pair = pair_at(world, slot);
    bool forwards = pair->colliders[0] == note->from.index;
    pair_note_push(world, pair, note->point, forwards ? note->normal : vec3_negate(note->normal),
                   note->impulse);
    return PHYS_OK;
}

phys_status phys_apply_touch_notes(phys_world *world) {
    for (uint32_t i = 0; i < world->touch_notes.count; i++) {
        TRY(apply_note(world, &world->touch_notes.items[i]));
    }
    world->touch_notes.count = 0;
    return PHYS_OK;
}
