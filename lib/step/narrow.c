// The narrow phase: what touches what at the end of the step. Most pairs are settled by a bound on
// how far they have moved, without looking at their shapes.
#include "step/crossing.h"
#include "step/measure.h"
#include "step/sieve.h"
#include "world/event.h"
#include "world/wake.h"

enum { PAIR_GRAIN = 16 };

static void raise_flag(_Atomic bool *flag) {
    atomic_store_explicit(flag, true, memory_order_relaxed);
}

static bool touches(const phys_world *world, const phys_pair *pair, bool pushed) {
    bool near = (pair->gap < 0) | (pair->touching & (pair->gap <= world->def.touch_margin));
    bool reported = pair_is_pushed(pair), excused = pair_is_excused(pair);
    return pushed | reported | (near & !excused);
}

static bool update_trigger(phys_world *world, phys_worker *worker, uint32_t slot,
                           const phys_sides *sides) {
    phys_pair *pair = pair_at(world, slot);
    bool known = pair->state != PAIR_UNMEASURED, was_touching = pair->touching;
    bool was_apart = pair_began_apart(world, pair);
    bool may_cross = !known;
    if (pair_is_bent(world, pair)) { // The bounds are for straight paths.
        known = false;
        may_cross = true;
    } else if (known && pair->gap < 0) {
        float drift = sides_drift(sides, pair);
        pair->gap += drift;
        known = drift == 0 || pair->gap < -BOUND_SAFETY;
        may_cross = true;
    } else if (known) {
        float closing = sides_closing(sides, pair);
        pair->gap -= closing;
        known = (closing == 0 && !was_touching && pair->gap > 0) ||
                (pair->gap > BOUND_SAFETY && !was_touching);
        may_cross = pair->gap < 0;
    }
    if (!known) {
        phys_pair_measure(world, worker, slot, true);
        if (was_apart && may_cross && pair->gap >= 0 && !pair_is_pushed(pair) &&
            (sides_drift(sides, pair) > pair->gap || pair_is_bent(world, pair))) {
            phys_pair_note_crossing(world, pair, sides);
        }
    }
    pair->push = pair->gap < 0 ? PUSH_NONE : pair->push;
    return touches(world, pair, false);
}

// For solids with no contact.
static bool may_be_near(const phys_world *world, phys_pair *pair, const phys_sides *sides) {
    float closing = sides_closing(sides, pair);
    pair->gap -= closing;
    bool still = closing == 0 && sides_drift(sides, pair) == 0;
    return (pair->state == PAIR_UNMEASURED) | (pair->state >= PAIR_STALE) |
           ((pair->gap <= world->margin) & !still);
}

// The solver leaves out a contact with a sleeping dynamic body.
static bool was_solved(const phys_world *world, const phys_pair *pair) {
    const phys_islands *islands = &world->solver.islands;
    return islands_hold(islands, pair->states[1]) &&
           (pair->anchored || islands_hold(islands, pair->states[0]));
}

// By net motion, so that a stack that only sways keeps its contacts. That is also what lets it
// stand tall: contacts that followed every sway would buckle as a column of springs does.
static bool has_drifted(const phys_world *world, phys_pair *pair, const phys_sides *sides) {
    phys_vec3 *turns = pair_turns(world, pair);
    pair->shift = vec3_add(pair->shift, sides_translation(sides));
    turns[0] = vec3_add(turns[0], sides->delta_a->turn);
    turns[1] = vec3_add(turns[1], sides->delta_b->turn);
    float squared = vec3_length_squared(pair->shift) +
                    vec3_length_squared(vec3_scale(turns[0], pair->swings[0])) +
                    vec3_length_squared(vec3_scale(turns[1], pair->swings[1]));
    if (pair->outlying && squared > pair->slack * pair->slack) { // Worth a closer look.
        phys_swing a = collider_swing(sides->a, turns[0], vec3_length(turns[0]));
        phys_swing b = collider_swing(sides->b, turns[1], vec3_length(turns[1]));
        squared = vec3_length_squared(vec3_add(pair->shift, vec3_sub(b.tangent, a.tangent))) +
                  a.spin * a.spin + b.spin * b.spin;
    }
    return squared > pair->slack * pair->slack;
}

// What the step did to a pair with contacts, which a new measurement would hide.
typedef struct bearing {
    bool pushed;
    bool disturbs; // It moves beside one that sleeps.
} bearing;

// Whether its contacts are to be found again.
static bool is_outworn(const phys_world *world, phys_pair *pair, const phys_sides *sides,
                       bearing *out) {
    bool pushed = false, solved = was_solved(world, pair);
    float gap = FLT_MAX;
    FOR_CONTACTS(contact, world, pair) {
        pushed |= contact_at(world, contact)->push > 0;
        gap = float_min(gap, contact_separation(contact_at(world, contact)));
    }
    *out = (bearing){pushed, !solved && sides_drift(sides, pair) > 0};
    bool trusted = solved & (pair->state < PAIR_STALE) & (pair->intrusion == 0);
    pair->gap = trusted ? gap : pair->gap;
    // A change that rests on the gap alone is confirmed from the shapes.
    bool doubtful = !pushed & (touches(world, pair, false) != pair->touching);
    bool stale = !trusted && (solved || out->disturbs);
    bool outworn = has_drifted(world, pair, sides) | doubtful | pair->modified | stale;
    uint8_t kept = pair->state < PAIR_STALE ? PAIR_MEASURED : PAIR_STALE;
    pair->state = outworn ? pair->state : kept;
    return outworn;
}

// What touching something immovable means for the next step of the dynamic side.
static void flag_anchored(const phys_world *world, const phys_pair *pair, const phys_sides *sides) {
    phys_activity *activity = activity_at(world, pair->states[1]);
    if (pair->states[0] != PHYS_STATIC_STATE) {
        if (!vec3_is_zero(sides->delta_a->translation) || sides->delta_a->angle > 0) {
            raise_flag(&activity->stirred);
        }
    } else if (pair->gap < 0 && -pair->gap > 0.5f * DEEPEST_SHARE * sides->b->inner_radius) {
        raise_flag(&activity->squeezed);
    }
}

static inline void conclude(phys_world *world, phys_worker *worker, uint32_t slot, bool touching) {
    phys_pair *pair = pair_at(world, slot);
    if (touching & pair->anchored & (pair->kind == PAIR_SOLID)) {
        phys_sides sides = sides_of(world, pair, world->solver.deltas.items);
        flag_anchored(world, pair, &sides);
    }
    bool pushed = pair_is_pushed(pair), toggled = touching != pair->touching;
    if (pair->push != PUSH_NONE || pair->foreseen) {
        pair->push = pushed ? PUSH_IN_LAST_STEP : PUSH_NONE;
        pair->foreseen &= toggled && touching;
    }
    if (toggled) {
        WORKER_PUSH(world, worker, toggled, slot);
    } else if (!pushed && !islands_hold(&world->solver.islands, pair->states[1]) &&
               !islands_hold(&world->solver.islands, pair->states[0])) {
        WORKER_PUSH(world, worker, retired, slot);
    }
}

static void measure_queued(phys_world *world, phys_worker *worker, const pair_queue *due) {
    for (uint32_t i = 0; i < due->count; i++) {
        FOR_AHEAD(k, i, SECOND_LEAD, due->count) {
            const phys_pair *pair = queued_pair(world, due, k);
            prefetch_colliders(world, pair);
            __builtin_prefetch(&pair->cache);
            __builtin_prefetch(&world->predictions.items[pair->states[0]]);
            if (pair->first_contact != PHYS_NONE) {
                prefetch_record(contact_at(world, pair->first_contact), sizeof(phys_contact));
            }
        }
        FOR_AHEAD(k, i, THIRD_LEAD, due->count) {
            if (queued_pair(world, due, k)->first_contact != PHYS_NONE) {
                prefetch_bodies(world, queued_pair(world, due, k));
            }
        }
        phys_pair_measure(world, worker, due->slots[i], true);
    }
}

static void update_triggers(phys_world *world, phys_worker *worker, const pair_queue *triggers) {
    for (uint32_t i = 0; i < triggers->count; i++) {
        uint32_t slot = triggers->slots[i];
        phys_sides sides = sides_of(world, pair_at(world, slot), world->solver.deltas.items);
        conclude(world, worker, slot, update_trigger(world, worker, slot, &sides));
    }
}

static void update_apart(phys_world *world, phys_worker *worker, const pair_queue *apart) {
    pair_queue due;
    due.count = 0;
    for (uint32_t i = 0; i < apart->count; i++) {
        phys_pair *pair = queued_pair(world, apart, i);
        phys_sides sides = sides_of(world, pair, world->solver.deltas.items);
        queue_if(&due, apart->slots[i], may_be_near(world, pair, &sides));
    }
    measure_queued(world, worker, &due);
    for (uint32_t i = 0; i < apart->count; i++) {
        conclude(world, worker, apart->slots[i],
                 touches(world, queued_pair(world, apart, i), false));
    }
}

static void update_near(phys_world *world, phys_worker *worker, const pair_queue *near) {
    bearing bearings[SIEVE_BLOCK];
    pair_queue due;
    due.count = 0;
    for (uint32_t i = 0; i < near->count; i++) {
        FOR_AHEAD(k, i, FIRST_LEAD, near->count) {
            const phys_pair *pair = queued_pair(world, near, k);
            __builtin_prefetch(pair_turns(world, pair));
            __builtin_prefetch(contact_at(world, pair->first_contact));
            __builtin_prefetch(&contact_at(world, pair->first_contact)->next);
        }
        phys_pair *pair = queued_pair(world, near, i);
        phys_sides sides = sides_of(world, pair, world->solver.deltas.items);
        queue_if(&due, near->slots[i], is_outworn(world, pair, &sides, &bearings[i]));
    }
    measure_queued(world, worker, &due);
    for (uint32_t i = 0; i < near->count; i++) {
        const phys_pair *pair = queued_pair(world, near, i);
        bool touching = touches(world, pair, bearings[i].pushed);
        if (bearings[i].disturbs && touching) {
            WORKER_PUSH(world, worker, woken, pair->states[0]);
            WORKER_PUSH(world, worker, woken, pair->states[1]);
        }
        conclude(world, worker, near->slots[i], touching);
    }
}

static void pair_loop(void *context, uint32_t begin, uint32_t end, uint32_t index) {
    phys_world *world = context;
    phys_worker *worker = &world->scratch.workers.items[index];
    for (uint32_t i = begin; i < end; i += SIEVE_BLOCK) {
        sieve s;
        sieve_fill(&s, world, &world->active_pairs.items[i], end - i, world->solver.deltas.items);
        update_triggers(world, worker, &s.triggers);
        update_apart(world, worker, &s.apart);
        update_near(world, worker, &s.near);
    }
}

// Bodies that newly touch must sleep together or not at all.
static void enter(phys_world *world, phys_pair *pair) {
    phys_pair_raise_enter(world, pair);
    const uint32_t *islands = world->solver.islands.of_state.items;
    if (pair->kind != PAIR_SOLID ||
        (!state_is_awake(world, pair->states[0]) && !state_is_awake(world, pair->states[1]))) {
        return;
    }
    if (!state_is_awake(world, pair->states[1]) ||
        (!pair->anchored && islands[pair->states[0]] != islands[pair->states[1]])) {
        phys_state_wake(world, pair->states[1]);
        phys_state_wake(world, pair->anchored ? PHYS_STATIC_STATE : pair->states[0]);
    }
}

static void toggle(phys_world *world, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    if (!pair->touching) {
        enter(world, pair);
        return;
    }
    phys_pair_raise_exit(world, pair);
    if (!aabb_overlaps(collider_at(world, pair->colliders[0])->box,
                       collider_at(world, pair->colliders[1])->box)) {
        phys_pair_destroy(world, slot);
    }
}

phys_status phys_collide(phys_world *world) {
    phys_team_share(world->team, world->active_pairs.count, PAIR_GRAIN, pair_loop, world);
    TRY(phys_apply_contact_changes(world));
    FOR_WORKERS(worker, world) {
        TRY(status_of_allocation(phys_events_reserve(world, worker->toggled.count)));
        for (uint32_t i = 0; i < worker->toggled.count; i++) {
            prefetch_pairs_in_full(world, &worker->toggled, i);
            toggle(world, worker->toggled.items[i]);
        }
        worker->toggled.count = 0;
    }
    FOR_WORKERS(worker, world) {
        for (uint32_t i = 0; i < worker->retired.count; i++) {
            const phys_pair *pair = pair_at(world, worker->retired.items[i]);
            if (!state_is_awake(world, pair->states[0]) &&
                !state_is_awake(world, pair->states[1])) {
                phys_pair_deactivate(world, worker->retired.items[i]);
            }
        }
        worker->retired.count = 0;
    }
    return PHYS_OK;
}
