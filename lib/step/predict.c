// The sweep phase: which pairs are swept, and a review of the contacts that serve as they are.
#include "step/arrival.h"
#include "step/relay.h"
#include "step/rocking.h"
#include "step/sieve.h"
#include "step/strike.h"
#include "step/sweep.h"

enum { PAIR_GRAIN = 16 };

static bool is_hemmed_in(const phys_world *world, const phys_collider *collider) {
    uint32_t neighbours = 0;
    FOR_PAIR_ENDS(end, world, collider) {
        const phys_pair *pair = pair_at(world, end_pair(end));
        neighbours += pair->touching & (pair->kind == PAIR_SOLID) & !pair->anchored;
        if (neighbours == HEMMING_NEIGHBOURS) {
            return true;
        }
    }
    return false;
}

// Whether a collider has a curve, and room to rock on it. One that lies in a heap has none. Each of
// its pairs asks, so the answer is kept in the worker's last two marks.
static bool may_rock(const phys_world *world, phys_worker *worker, uint32_t slot) {
    uint32_t *mark = &worker->marks.items[slot];
    if (*mark < worker->last_mark - 1) {
        const phys_collider *collider = collider_at(world, slot);
        bool rocks = shape_is_curved(&collider->shape) &&
                     (collider->type != PHYS_BODY_DYNAMIC || !is_hemmed_in(world, collider));
        *mark = worker->last_mark - !rocks;
    }
    return *mark == worker->last_mark;
}

static inline bool may_deal_blow(const phys_world *world, const phys_sides *sides) {
    return vec3_length_squared(sides_translation(sides)) > world->margin * world->margin;
}

static void review_contacts(phys_world *world, phys_worker *worker, uint32_t place,
                            const phys_sides *sides) {
    phys_pair *pair = pair_at(world, place);
    // A contact that its sweep has suspended was to be missed along a path that may not hold.
    bool tips = pair->state == PAIR_STALE &&
                pair_tips_on_mesh(world, pair, sides, contact_at(world, pair->first_contact));
    bool tracked =
        tips || sides_turn_fast(sides, pair, 0) ||
        (pair_is_rocking(world, pair, sides) && (may_rock(world, worker, pair->colliders[1]) ||
                                                 may_rock(world, worker, pair->colliders[0])));
    if (may_deal_blow(world, sides)) {
        phys_note_blow(world, worker, place, sides, contact_at(world, pair->first_contact));
        FOR_CONTACTS(slot, world, pair) {
            phys_note_rebound(world, worker, pair, sides, contact_at(world, slot));
        }
    }
    if (pair->touching && !tracked && world->def.hit_speed == 0) {
        return;
    }
    FOR_CONTACTS(slot, world, pair) {
        const phys_contact *contact = contact_at(world, slot);
        if (pair->touching) {
            phys_watch_for_hit(world, pair, sides, contact);
        } else if (contact->mode != CONTACT_SUSPENDED) {
            phys_expect_contact(world, worker, pair, sides, contact);
            tracked = tracked || needs_tracking(pair, sides, contact);
        }
    }
    if (tips && !pair_has_callbacks(world, pair)) {
        phys_recall_suspended(world, pair, sides);
    }
    if (tracked) {
        phys_track_contacts(world, pair);
    }
}

// Whether a pair's contacts serve as they are. Those that a blow comes from would seem to be missed
// on the path that follows it.
static bool is_held(const phys_world *world, const phys_pair *pair) {
    return (pair->state == PAIR_SWEPT) | (pair->foreseen & (world->scratch.sent.count > 0)) |
           (pair->touching & !pair->concave & (pair->gap <= close_distance(world)));
}

// Pairs whose contacts stand, and have yet to be reviewed.
typedef struct standing {
    pair_queue touching, arriving;
} standing;

static inline void stand_if(standing *out, const phys_pair *pair, uint32_t slot, bool stands) {
    queue_if(&out->touching, slot, stands & pair->touching);
    queue_if(&out->arriving, slot, stands & !pair->touching);
}

static void sweep_queued(phys_world *world, phys_worker *worker, const pair_queue *due,
                         standing *out) {
    for (uint32_t i = 0; i < due->count; i++) {
        FOR_AHEAD(k, i, SECOND_LEAD, due->count) {
            const phys_pair *pair = queued_pair(world, due, k);
            prefetch_colliders(world, pair);
            if (pair->first_contact != PHYS_NONE) {
                prefetch_record(contact_at(world, pair->first_contact), sizeof(phys_contact));
            }
        }
        const phys_pair *pair = queued_pair(world, due, i);
        phys_sides sides = sides_of(world, pair, world->predictions.items);
        bool installed = phys_sweep_for_impact(world, worker, due->slots[i], &sides);
        stand_if(out, pair, due->slots[i], !installed && pair->first_contact != PHYS_NONE);
    }
}

static void sweep_apart(phys_world *world, phys_worker *worker, const pair_queue *apart,
                        standing *out) {
    pair_queue due;
    due.count = 0;
    for (uint32_t i = 0; i < apart->count; i++) {
        const phys_pair *pair = queued_pair(world, apart, i);
        phys_sides sides = sides_of(world, pair, world->predictions.items);
        queue_if(&due, apart->slots[i],
                 (pair->kind == PAIR_SOLID) & !(pair->gap > sides_closing(&sides, pair)));
    }
    sweep_queued(world, worker, &due, out);
}

static void sweep_near(phys_world *world, phys_worker *worker, const pair_queue *near,
                       standing *out) {
    pair_queue due;
    due.count = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        const phys_pair *pair = queued_pair(world, near, i);
        if (pair->intrusion > 0) {
            FOR_CONTACTS(slot, world, pair) {
                contact_at(world, slot)->allowance = pair->intrusion;
            }
        }
        queue_if(&due, near->slots[i], !is_held(world, pair));
        stand_if(out, pair, near->slots[i], is_held(world, pair));
    }
    sweep_queued(world, worker, &due, out);
}

static void review_queued(phys_world *world, phys_worker *worker, const pair_queue *queue) {
    for (uint32_t i = 0; i < queue->count; i++) {
        FOR_AHEAD(k, i, SECOND_LEAD, queue->count) {
            const phys_pair *pair = queued_pair(world, queue, k);
            for (uint32_t side = 0; side < 2 && !pair->touching; side++) {
                __builtin_prefetch(&activity_at(world, pair->states[side])->supported);
                __builtin_prefetch(&state_at(world, pair->states[side])->acceleration);
                __builtin_prefetch(&collider_at(world, pair->colliders[side])->inner_radius);
            }
            phys_sides later = sides_of(world, pair, world->predictions.items);
            if (!pair->touching | (pair->rocks > 0) | may_deal_blow(world, &later)) {
                prefetch_record(contact_at(world, pair->first_contact), sizeof(phys_contact));
            }
        }
        phys_sides sides = sides_of(world, queued_pair(world, queue, i), world->predictions.items);
        review_contacts(world, worker, queue->slots[i], &sides);
    }
}

typedef struct sweep_round {
    phys_world *world;
    const phys_index_array *pairs;
} sweep_round;

static void sweep_loop(void *context, uint32_t begin, uint32_t end, uint32_t index) {
    const sweep_round *round = context;
    phys_world *world = round->world;
    phys_worker *worker = &world->scratch.workers.items[index];
    for (uint32_t i = begin; i < end; i += SIEVE_BLOCK) {
        sieve s;
        sieve_fill(&s, world, &round->pairs->items[i], end - i, world->predictions.items);
        standing kept;
        kept.touching.count = kept.arriving.count = 0;
        sweep_apart(world, worker, &s.apart, &kept);
        sweep_near(world, worker, &s.near, &kept);
        review_queued(world, worker, &kept.touching);
        review_queued(world, worker, &kept.arriving);
    }
}

static phys_status sweep_pairs(phys_world *world, const phys_index_array *pairs) {
    TRY(reserve_marks(world));
    FOR_WORKERS(worker, world) { take_marks(worker); }
    phys_team_share(world->team, pairs->count, PAIR_GRAIN, sweep_loop,
                    &(sweep_round){world, pairs});
    return phys_apply_contact_changes(world);
}

phys_status phys_sweep_queued(phys_world *world) {
    phys_status status = sweep_pairs(world, &world->scratch.queued);
    FOR_WORKERS(worker, world) { worker->strikes.count = worker->blows.count = 0; }
    return status;
}

static phys_status follow_blows(phys_world *world) {
    TRY(phys_relay_blows(world));
    for (uint32_t i = 0; world->scratch.queued.count > 0 && i < MAX_RELAYS; i++) {
        TRY(sweep_pairs(world, &world->scratch.queued));
        TRY(phys_relay_blows(world));
    }
    return PHYS_OK;
}

phys_status phys_sweep(phys_world *world) {
    FOR_WORKERS(worker, world) { worker->rebounds.count = 0; }
    TRY(sweep_pairs(world, &world->active_pairs));
    TRY(phys_review_strikes(world));
    phys_status status = follow_blows(world);
    phys_forget_corners(world);
    FOR_WORKERS(worker, world) { worker->strikes.count = 0; }
    return status;
}
