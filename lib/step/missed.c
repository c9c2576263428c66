#include "step/missed.h"

#include "collide/ray.h"
#include "step/callbacks.h"
#include "step/guard.h"
#include "step/measure.h"
#include "step/strike.h"
#include "step/sweep.h"
#include "world/joint.h"
#include "world/stride.h"

enum { SEARCH_GRAIN = 64 };

bool phys_any_may_rebound(const phys_world *world) {
    bool any = false;
    FOR_WORKERS(worker, world) { any |= worker->rebounds.count > 0; }
    return any && world->def.continuous;
}

typedef struct search {
    phys_world *world;
    phys_worker *worker;
    uint32_t slot;
    const phys_strike *bend;
} search;

static phys_motion solved_motion(const phys_world *world, const phys_collider *collider,
                                 phys_vec3 origin) {
    return motion_of(collider, &world->solver.deltas.items[body_at(world, collider->body)->state],
                     origin);
}

// Whether the middle of one collider enters another, on its way from a pose at a time.
static bool goes_into(const phys_world *world, const phys_collider *mover, phys_vec3 shift,
                      float time, const phys_collider *solid) {
    phys_motion own = solved_motion(world, mover, mover->centre);
    phys_motion other = solved_motion(world, solid, mover->centre);
    phys_vec3 middle = phys_shape_balls_of(&mover->shape).centre;
    phys_vec3 from =
        pose_unapply(motion_pose_at(&other, time), vec3_add(pose_apply(own.start, middle), shift));
    phys_vec3 to =
        pose_unapply(motion_pose_at(&other, 1), pose_apply(motion_pose_at(&own, 1), middle));
    phys_ray ray = {from, vec3_sub(to, from), vec3_distance(from, to)};
    return mover->inner_radius > 0 &&
           phys_shape_raycast(&solid->shape, POSE_IDENTITY, ray, &(phys_shape_hit){0});
}

// The guard sees to a kinematic solid that does not turn, and a walker gives way.
static bool is_guarded(const phys_world *world, const phys_collider *solid) {
    const phys_body *body = body_at(world, solid->body);
    return body->type == PHYS_BODY_KINEMATIC &&
           (world->solver.deltas.items[body->state].angle == 0 || stride_of(world, body));
}

// A pair is shown to the modify callback only once in a step.
static bool may_gain_contacts(const phys_world *world, uint32_t slot) {
    const phys_pair *pair = slot == PHYS_NONE ? NULL : pair_at(world, slot);
    return !pair || !(pair_is_excused(pair) ||
                      (pair_has_callbacks(world, pair) && pair_nearest_contact(world, pair)));
}

static void note_miss(search *s, uint32_t other) {
    phys_world *world = s->world;
    phys_keyed entry = {serials_key(collider_at(world, s->slot), collider_at(world, other)),
                        s->slot, other};
    if (may_gain_contacts(world, phys_pair_find(world, other, s->slot))) {
        WORKER_PUSH(world, s->worker, missed, entry);
    }
}

// The chord of a bent path may cut through a solid that its legs go round.
static void try_other(void *context, uint32_t slot) {
    search *s = context;
    phys_world *world = s->world;
    const phys_collider *own = collider_at(world, s->slot), *other = collider_at(world, slot);
    if (phys_pair_kind_of(world, own, other) != PAIR_SOLID || is_guarded(world, other)) {
        return;
    }
    phys_collider rooms[2];
    own = collider_in_place(world, s->slot, &rooms[0]);
    other = collider_in_place(world, slot, &rooms[1]);
    bool missed = goes_into(world, own, VEC3_ZERO, 0, other);
    missed = s->bend ? missed && goes_into(world, own, s->bend->approach, s->bend->time, other)
                     : missed || goes_into(world, other, VEC3_ZERO, 0, own);
    if (missed) {
        note_miss(s, slot);
    }
}

static bool has_plain_contact(const phys_world *world, const phys_pair *pair) {
    FOR_CONTACTS(slot, world, pair) {
        if (contact_at(world, slot)->mode == CONTACT_PLAIN) {
            return true;
        }
    }
    return false;
}

// A flipper that starts from rest turns far further than its contacts' planes can follow.
static void note_untracked(search *s) {
    FOR_PAIR_ENDS(end, s->world, collider_at(s->world, s->slot)) {
        const phys_pair *pair = pair_at(s->world, end_pair(end));
        phys_sides sides = sides_of(s->world, pair, s->world->solver.deltas.items);
        if (!pair->anchored && has_plain_contact(s->world, pair) &&
            sides_turn_fast(&sides, pair, 0)) {
            note_miss(s, pair->colliders[1 - end_side(end)]);
        }
    }
}

// The guard could stop a jointed body only by tearing it from the rest.
static void note_block(search *s, const phys_body *body, const phys_delta_pose *delta) {
    phys_aabb anywhere = aabb_around(VEC3_ZERO, vec3_splat(FLT_MAX));
    phys_block block;
    if (phys_find_block(&(phys_guard){s->world, body, GUARD_FAST, .kinematic = &anywhere}, delta,
                        &block)) {
        s->slot = block.note.to.index;
        uint32_t pair = phys_pair_find(s->world, block.note.from.index, s->slot);
        if (pair == PHYS_NONE || !pair_nearest_contact(s->world, pair_at(s->world, pair))) {
            note_miss(s, block.note.from.index);
        }
    }
}

typedef enum cause { BOUNCED, PULLED, DRIVEN } cause;

// Where a joint is to break, the solve that was made with it says nothing of the paths.
static void search_path(phys_world *world, phys_worker *worker, uint32_t state, cause why) {
    const phys_island *island = island_at(&world->solver.islands, state);
    if (!island || island->overload > 1) {
        return;
    }
    const phys_delta_pose *delta = &world->solver.deltas.items[state];
    const phys_delta_pose *prediction = &world->predictions.items[state];
    float strayed = vec3_distance(delta->translation, prediction->translation);
    float turned = vec3_distance(delta->turn, prediction->turn);
    bool is_sound = vec3_length(delta->translation) + delta->angle < PHYS_MAX_LENGTH;
    if (!is_sound) {
        return;
    }
    search s = {world, worker, .bend = why == DRIVEN ? NULL : bend_of(world, state)};
    const phys_body *body = body_at(world, state_at(world, state)->body);
    bool has_strayed = false;
    FOR_COLLIDERS(slot, world, body) {
        const phys_collider *collider = collider_at(world, slot);
        float allowed = float_max(why == PULLED ? collider->inner_radius : 0, world->margin);
        if (strayed + turned * collider->swing > allowed) {
            s.slot = slot;
            phys_aabb box = aabb_grow(aabb_sweep(collider_box(world, slot), delta->translation),
                                      float_min(delta->angle, 2) * collider->swing);
            phys_query_moving(world, box, try_other, &s);
            has_strayed = true;
            if (why == DRIVEN && turned > FAITHFUL_TURN) {
                note_untracked(&s);
            }
        }
    }
    if (has_strayed && why != BOUNCED) {
        note_block(&s, body, delta);
    }
}

static void mechanism_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    phys_world *world = context;
    const phys_trees *trees = &world->solver.plan.trees;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t state = world->solver.awake.items[i];
        if (state < trees->bodies.count && trees->bodies.items[state].jointed) {
            search_path(world, &world->scratch.workers.items[worker], state,
                        trees->bodies.items[state].actuated ? DRIVEN : PULLED);
        }
    }
}

// A body is listed once for each contact that may bounce it, and is searched only once.
static void rebound_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    phys_world *world = context;
    const phys_keyed *states = world->scratch.rebounds.items;
    for (uint32_t i = begin; i < end; i++) {
        if (i == 0 || states[i].key != states[i - 1].key) {
            search_path(world, &world->scratch.workers.items[worker], (uint32_t)states[i].key,
                        BOUNCED);
        }
    }
}

// Adds a worker's list to the scratch's own.
static bool gather(phys_world *world, phys_keyed_array *all, const phys_keyed_array *part) {
    bool room = ARRAY_RESERVE_MORE(&world->heap, *all, part->count);
    for (uint32_t i = 0; room && i < part->count; i++) {
        ARRAY_APPEND(*all, part->items[i]);
    }
    return room;
}

phys_status phys_find_missed(phys_world *world) {
    if (!world->def.continuous) {
        return PHYS_OK;
    }
    phys_scratch *scratch = &world->scratch;
    scratch->rebounds.count = 0;
    FOR_WORKERS(worker, world) {
        TRY(status_of_allocation(gather(world, &scratch->rebounds, &worker->rebounds)));
        worker->missed.count = 0;
    }
    TRY(status_of_allocation(phys_sort_keyed(&world->heap, &scratch->rebounds)));
    phys_team_share(world->team, world->scratch.rebounds.count, SEARCH_GRAIN, rebound_loop, world);
    if (world->solver.plan.trees.may_hurry) {
        phys_team_share(world->team, world->solver.awake.count, SEARCH_GRAIN, mechanism_loop,
                        world);
    }
    FOR_WORKERS(worker, world) {
        TRY(status_of_allocation(gather(world, &scratch->missed, &worker->missed)));
    }
    TRY(status_of_allocation(phys_sort_keyed(&world->heap, &scratch->missed)));
    return workers_status(world);
}

static phys_status make_pair(phys_world *world, phys_keyed colliders) {
    uint32_t slot = phys_pair_find(world, colliders.value, colliders.detail);
    if (slot == PHYS_NONE) {
        TRY(phys_pairs_reserve(world, 1));
        slot = phys_pair_create(world, colliders.value, colliders.detail);
    }
    phys_pair_activate(world, slot);
    return PHYS_OK;
}

// What is struck goes on a path that nothing has swept either.
static phys_status add_contacts(phys_world *world, uint32_t slot) {
    phys_pair *pair = pair_at(world, slot);
    if (!may_gain_contacts(world, slot)) {
        return PHYS_OK;
    }
    if (phys_sweep_solved(world, slot)) {
        phys_worker *worker = world->scratch.workers.items;
        for (uint32_t side = pair->anchored; side < 2; side++) {
            WORKER_PUSH(world, worker, rebounds, (phys_keyed){.key = pair->states[side]});
        }
        TRY(status_of_allocation(ARRAY_PUSH(&world->heap, world->scratch.queued, slot)));
        TRY(phys_apply_contact_changes(world));
    }
    phys_sides sides = sides_of(world, pair, world->solver.deltas.items);
    if (sides_turn_fast(&sides, pair, 0)) {
        phys_track_contacts(world, pair);
    }
    return PHYS_OK;
}

phys_status phys_add_missed(phys_world *world) {
    const phys_keyed_array *missed = &world->scratch.missed;
    for (uint32_t i = 0; i < missed->count; i++) {
        TRY(make_pair(world, missed->items[i]));
    }
    TRY(phys_filter_pairs(world));
    for (uint32_t i = 0; i < missed->count; i++) {
        phys_keyed colliders = missed->items[i];
        if (i == 0 || colliders.key != missed->items[i - 1].key) {
            TRY(add_contacts(world, phys_pair_find(world, colliders.value, colliders.detail)));
        }
    }
    return PHYS_OK;
}
