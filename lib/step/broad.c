// The broad phase. Only colliders whose boxes or courses have changed are searched around.
#include "step/callbacks.h"
#include "step/prefetch.h"
#include "tree/walk.h"

enum { SEARCH_GRAIN = 24, COMPOUND_GRAIN = 4, DRAFT_GRAIN = 32, PREFETCHED_LISTS = 12 };

// Bodies in one place have pairs by the square of their number. A world may have this share of
// `max_pairs`, and one search this multiple of it in overlaps, beyond an allowance for each
// collider.
enum { CROWD_DIVISOR = 20, OVERLAP_FACTOR = 5, PAIRS_EACH = 100 };

// What all searches of one pass share.
typedef struct survey {
    phys_world *world;
    const phys_tree_walks *walks;
    uint64_t most_pairs, most_overlaps;
} survey;

typedef struct search {
    phys_world *world;
    phys_worker *worker;
    const phys_collider *collider;
    uint32_t slot;
    uint32_t known, met; // Marks: it has a pair with that collider; and they may still meet.
    uint32_t unmet;      // How many are marked `known`.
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

static void meet(void *context, uint32_t slot) {
    search *s = context;
    uint32_t *mark = &s->worker->marks.items[slot];
    const phys_collider *other = collider_at(s->world, slot);
    if (*mark == s->known) {
        *mark = s->met;
        s->unmet--;
    } else if (other->body == s->collider->body) {
        return;
    } else if (filters_meet(s->collider, other) && answers_for(s, slot) &&
               phys_pair_kind_of(s->world, s->collider, other) != PAIR_VACANT) {
        WORKER_PUSH(s->world, s->worker, found, (phys_collider_pair){slot, s->slot});
    }
    s->worker->overlaps++;
}

static void meet_if_crossing(void *context, uint32_t slot) {
    const search *s = context;
    if (courses_cross(&s->world->courses.items[s->slot], &s->world->courses.items[slot])) {
        meet(context, slot);
    } else {
        s->worker->overlaps++;
    }
}

static void meet_item(void *context, uint32_t item) {
    search *s = context;
    if (collider_at(s->world, item)->body != s->collider->body) {
        phys_query_item(s->world, item, s->collider->box, meet_if_crossing, s);
    }
}

static void list_parted(const search *s) {
    FOR_PAIR_ENDS(end, s->world, s->collider) {
        const phys_pair *pair = pair_at(s->world, end_pair(end));
        uint32_t other = link_at(s->world, end)->other;
        // One that touches has yet to raise its exit, and one with contacts perhaps its enter.
        if (s->worker->marks.items[other] == s->known && !pair->touching && !pair_is_pushed(pair) &&
            pair->first_contact == PHYS_NONE && answers_for(s, other)) {
            WORKER_PUSH(s->world, s->worker, parted, end_pair(end));
        }
    }
}

static void search_around(const survey *all, phys_worker *worker, uint32_t slot) {
    phys_world *world = all->world;
    const phys_collider *collider = collider_at(world, slot);
    uint32_t mark = take_marks(worker);
    search s = {world, worker, collider, slot, mark, mark + 1, 0};
    FOR_PAIR_ENDS(end, world, collider) {
        worker->marks.items[link_at(world, end)->other] = s.known;
        s.unmet++;
    }
    bool has_course = course_of(world, collider)->radius > 0;
    all->walks->box(&world->moving_tree.nodes, &collider->box,
                    world->compounds.count > 0 ? meet_item
                    : has_course               ? meet_if_crossing
                                               : meet,
                    &s);
    if (collider->type != PHYS_BODY_STATIC && world->static_tree.item_count > 0) {
        all->walks->box(&world->static_tree.nodes, &collider->box, meet, &s);
    }
    if (s.unmet > 0) {
        list_parted(&s);
    }
}

// One list of pairs is a chain of cache misses. Several that are followed in turn wait together.
static void prefetch_pairs(const phys_world *world, const uint32_t *slots, uint32_t count) {
    uint32_t ends[PREFETCHED_LISTS], open = 0;
    for (uint32_t i = 0; i < count; i++) {
        ends[open] = collider_at(world, slots[i])->first_pair;
        open += ends[open] != PHYS_NONE;
    }
    while (open > 1) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < open; i++) {
            const phys_pair_link *link = link_at(world, ends[i]);
            __builtin_prefetch(link); // Without this, the whole loop could be dropped.
            ends[i] = link->next;
        }
        // Apart, since a store whose place depends on one link would hold up the load of the next.
        for (uint32_t i = 0; i < open; i++) {
            ends[kept] = ends[i];
            kept += ends[i] != PHYS_NONE;
        }
        open = kept;
    }
}

static void search_loop(void *context, uint32_t begin, uint32_t end, uint32_t index) {
    const survey *all = context;
    phys_worker *worker = &all->world->scratch.workers.items[index];
    const uint32_t *slots = all->world->scratch.moved.items;
    for (uint32_t i = begin; i < end && worker->found.count <= all->most_pairs &&
                             worker->overlaps <= all->most_overlaps;
         i++) {
        if ((i - begin) % PREFETCHED_LISTS == 0) {
            prefetch_pairs(all->world, &slots[i],
                           end - i < PREFETCHED_LISTS ? end - i : PREFETCHED_LISTS);
        }
        search_around(all, worker, slots[i]);
    }
}

static void place_exposed(void *world, uint32_t slot) { place_if_stowed(world, slot); }

// Each writes only to its own parts.
static void expose_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    phys_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        phys_compound *compound = &world->compounds.items[i];
        if (compound->moved) {
            phys_compound_stow(world, compound);
            phys_query_exposed(world, body_at(world, compound->body), &compound->envelope, true,
                               place_exposed, world);
        }
    }
}

// Of a compound that has moved, only the parts that have pairs or may gain one are searched around.
static bool list_exposed_parts(phys_world *world) {
    phys_team_share(world->team, world->compounds.count, COMPOUND_GRAIN, expose_loop, world);
    for (uint32_t i = 0; i < world->compounds.count; i++) {
        phys_compound *compound = &world->compounds.items[i];
        if (!compound->moved) {
            continue;
        }
        if (!ARRAY_RESERVE_MORE(&world->heap, world->scratch.moved, compound->placed_count)) {
            return false;
        }
        FOR_PLACED_COLLIDERS(slot, world, body_at(world, compound->body)) {
            collider_at(world, slot)->moved = true;
            ARRAY_APPEND(world->scratch.moved, slot);
        }
        compound->moved = false;
    }
    return true;
}

// Leaves the pairs to be made and ended in the workers' lists.
static phys_status search_all(phys_world *world) {
    TRY(reserve_marks(world));
    uint64_t limit = world->def.max_pairs;
    uint64_t allowance = (uint64_t)PAIRS_EACH * POOL_LIVE(world->colliders);
    uint64_t crowd = limit / CROWD_DIVISOR + allowance;
    survey all = {.world = world,
                  .walks = tree_walks_fastest(),
                  .most_pairs = crowd < limit ? crowd : limit,
                  .most_overlaps = OVERLAP_FACTOR * limit + allowance};
    phys_team_share(world->team, world->scratch.moved.count, SEARCH_GRAIN, search_loop, &all);

    uint64_t found = 0, parted = 0, overlaps = 0;
    FOR_WORKERS(worker, world) {
        found += worker->found.count;
        parted += worker->parted.count;
        overlaps += worker->overlaps;
        worker->overlaps = 0;
    }
    TRY(workers_status(world));
    bool is_crowded = found > parted && POOL_LIVE(world->pairs) + found - parted > all.most_pairs;
    return is_crowded || found > all.most_pairs || overlaps > all.most_overlaps ? PHYS_ERROR_LIMIT
                                                                                : PHYS_OK;
}

static void end_pairs(phys_world *world, phys_worker *worker) {
    const phys_index_array *slots = &worker->parted;
    for (uint32_t i = 0; i < slots->count; i++) {
        FOR_AHEAD(k, i, FIRST_LEAD, slots->count) {
            prefetch_record(pair_at(world, slots->items[k]), offsetof(phys_pair, entered));
            __builtin_prefetch(link_at(world, pair_end(slots->items[k], 0)));
        }
        phys_pair_destroy(world, slots->items[i]);
    }
    worker->parted.count = 0;
}

typedef struct drafting {
    phys_world *world;
    const phys_collider_pair *found;
} drafting;

static void draft_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    phys_world *world = ((drafting *)context)->world;
    const phys_collider_pair *found = ((drafting *)context)->found + begin;
    for (uint32_t i = 0; i < end - begin; i++) {
        FOR_AHEAD(k, i, FIRST_LEAD, end - begin) {
            prefetch_record(collider_at(world, found[k].a), sizeof(phys_collider));
            prefetch_record(collider_at(world, found[k].b), sizeof(phys_collider));
            prefetch_record(pair_at(world, POOL_NEXT(world->pairs, begin + k)), sizeof(phys_pair));
        }
        FOR_AHEAD(k, i, SECOND_LEAD, end - begin) {
            __builtin_prefetch(body_at(world, collider_at(world, found[k].a)->body));
            __builtin_prefetch(body_at(world, collider_at(world, found[k].b)->body));
        }
        phys_pair_draft(world, POOL_NEXT(world->pairs, begin + i), found[i].a, found[i].b);
    }
}

static void make_pairs(phys_world *world, phys_worker *worker) {
    phys_team_split(world->team, 0, worker->found.count, DRAFT_GRAIN, draft_loop,
                    &(drafting){world, worker->found.items});
    phys_pairs_adopt(world, worker->found.count);
    worker->found.count = 0;
}

phys_status phys_find_pairs(phys_world *world) {
    phys_index_array *moved = &world->scratch.moved;
    phys_dynamic_tree_maintain(&world->heap, &world->static_tree);
    phys_dynamic_tree_maintain(&world->heap, &world->moving_tree);
    TRY(status_of_allocation(list_exposed_parts(world)));
    if (moved->count == 0) {
        return phys_filter_pairs(world);
    }
    TRY(search_all(world));
    size_t found = 0;
    FOR_WORKERS(worker, world) {
        end_pairs(world, worker);
        found += worker->found.count;
    }
    TRY(phys_pairs_reserve(world, found));
    FOR_WORKERS(worker, world) { make_pairs(world, worker); }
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
