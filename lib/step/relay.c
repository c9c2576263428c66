#include "step/relay.h"

#include "step/measure.h"
#include "world/edit.h"
#include "world/envelope.h"
#include "world/refit.h"

enum { MEASURE_GRAIN = 32, TICKS = 255 };

static const phys_corner NO_CORNER = {.time = FLT_MAX};

static phys_corner corner_of(const phys_world *world, uint32_t state) {
    return state < world->scratch.corners.count ? world->scratch.corners.items[state] : NO_CORNER;
}

// How far a body has come at a time before the end of the step.
static phys_vec3 approach_at(const phys_world *world, uint32_t state, float time) {
    phys_corner corner = corner_of(world, state);
    phys_vec3 end = world->predictions.items[state].translation;
    if (time > corner.time) {
        return vec3_lerp(corner.approach, end, (time - corner.time) / (1 - corner.time));
    }
    return corner.time > 1      ? vec3_scale(end, time)
           : time < corner.time ? vec3_scale(corner.approach, time / corner.time)
                                : corner.approach;
}

phys_last_leg phys_last_leg_of(const phys_world *world, const phys_pair *pair) {
    uint32_t a = pair->states[0], b = pair->states[1];
    float time = float_min(corner_of(world, a).time, corner_of(world, b).time);
    time = time > 1 ? 0 : time;
    return (phys_last_leg){time, {approach_at(world, a, time), approach_at(world, b, time)}};
}

void phys_forget_corners(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    while (scratch->sent.count > 0) {
        scratch->corners.items[scratch->sent.items[--scratch->sent.count]] = NO_CORNER;
    }
}

// How deep the sides would go in the rest of the step, or 0.
static float depth_of(const phys_sides *sides, const phys_contact *contact) {
    float depth = -vec3_dot(contact->normal, sides_translation(sides)) -
                  float_max(contact_separation(contact), 0);
    return contact->mode != CONTACT_SUSPENDED && depth > 0 ? depth : 0;
}

// How far a central impact would part them.
static float blow_of(const phys_sides *sides, const phys_contact *contact) {
    return (1 + contact->restitution) * depth_of(sides, contact);
}

// How far a blow moves the end of one side's path, or 0 if that is left to the next step: as a
// contact's reach if it may bounce, and otherwise as some overlap.
static float deflection_of(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                           float blow, uint32_t side) {
    float own = state_at(world, pair->states[side])->inverse_mass;
    float moved = blow * own / (own + state_at(world, pair->states[1 - side])->inverse_mass);
    float allowed = sides->a->restitution + sides->b->restitution > 0
                        ? 0
                        : RELAY_SHARE * (side ? sides->b : sides->a)->inner_radius;
    return moved > float_max(allowed, 0.5f * world->margin) ? moved : 0;
}

void phys_note_blow(phys_world *world, phys_worker *worker, uint32_t slot, const phys_sides *sides,
                    const phys_contact *contact) {
    const phys_pair *pair = pair_at(world, slot);
    float blow = blow_of(sides, contact);
    if (blow > 0.5f * world->margin && (deflection_of(world, pair, sides, blow, 0) > 0 ||
                                        deflection_of(world, pair, sides, blow, 1) > 0)) {
        WORKER_PUSH(world, worker, blows, slot);
    }
}

static float time_of(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                     const phys_contact *contact) {
    phys_last_leg leg = phys_last_leg_of(world, pair);
    float opened = vec3_dot(contact->normal, vec3_sub(leg.approaches[1], leg.approaches[0]));
    float gap = float_max(float_max(contact_separation(contact), 0) + opened, 0);
    return leg.time + (1 - leg.time) * gap / (gap + depth_of(sides, contact));
}

static bool turn_corner(phys_world *world, uint32_t state, float time, phys_vec3 deflection) {
    phys_scratch *scratch = &world->scratch;
    if (!ARRAY_RESERVE(&world->heap, scratch->corners, (size_t)state + 1) ||
        !ARRAY_PUSH(&world->heap, scratch->sent, state)) {
        return false;
    }
    while (scratch->corners.count <= state) {
        ARRAY_APPEND(scratch->corners, NO_CORNER);
    }
    phys_corner *corner = &scratch->corners.items[state];
    if (time < corner->time) {
        corner->approach = approach_at(world, state, time);
        corner->time = time;
    }
    corner->sending = scratch->sent.count;
    phys_vec3 *path = &world->predictions.items[state].translation;
    *path = vec3_add(*path, deflection);
    return true;
}

static bool cover_path(phys_world *world, uint32_t state) {
    const phys_body *body = body_at(world, state_at(world, state)->body);
    if (body->compound != 0) {
        if (phys_envelope_extend(world, compound_of(world, body))) {
            phys_compound_rebox(world, compound_of(world, body));
            phys_compound_tell_tree(world, compound_of(world, body));
        }
        return true;
    }
    FOR_COLLIDERS(slot, world, body) {
        phys_collider *collider = collider_at(world, slot);
        if (!phys_collider_extend(world, collider, state)) {
            continue;
        }
        phys_dynamic_tree_move(&world->moving_tree, slot, collider->box);
        if (!collider->moved && !ARRAY_PUSH(&world->heap, world->scratch.moved, slot)) {
            return false;
        }
        collider_search_again(world, collider);
    }
    return true;
}

static const phys_contact *hardest_of(const phys_world *world, const phys_pair *pair,
                                      const phys_sides *sides) {
    const phys_contact *hardest = NULL;
    float blow = 0;
    FOR_CONTACTS(slot, world, pair) {
        float own = blow_of(sides, contact_at(world, slot));
        hardest = own > blow ? contact_at(world, slot) : hardest;
        blow = float_max(blow, own);
    }
    return hardest;
}

static bool send(phys_world *world, const phys_pair *pair) {
    phys_sides sides = sides_of(world, pair, world->predictions.items);
    const phys_contact *hardest = hardest_of(world, pair, &sides);
    if (!hardest) {
        return true;
    }
    float blow = blow_of(&sides, hardest), time = time_of(world, pair, &sides, hardest);
    for (uint32_t side = 0; side < 2; side++) {
        float moved = deflection_of(world, pair, &sides, blow, side);
        phys_vec3 deflection = vec3_scale(hardest->normal, side ? moved : -moved);
        if (moved > 0 && !(turn_corner(world, pair->states[side], time, deflection) &&
                           cover_path(world, pair->states[side]))) {
            return false;
        }
    }
    return true;
}

static bool push_keyed(phys_world *world, uint32_t slot) {
    return ARRAY_PUSH(&world->heap, world->scratch.sorted,
                      (phys_keyed){pair_key(world, pair_at(world, slot)), slot, 0});
}

// Blows in the same tick count as simultaneous, so that rounding seldom orders them.
static uint64_t tick_of(const phys_world *world, const phys_pair *pair) {
    phys_sides sides = sides_of(world, pair, world->predictions.items);
    const phys_contact *hardest = hardest_of(world, pair, &sides);
    return hardest ? (uint64_t)(time_of(world, pair, &sides, hardest) * TICKS) : 0;
}

// In the order of their times, and then of the colliders' ages, since each blow meets the paths
// that earlier ones gave.
static bool send_all(phys_world *world) {
    phys_keyed_array *blows = &world->scratch.sorted;
    blows->count = 0;
    bool room = true;
    FOR_WORKERS(worker, world) {
        while (worker->blows.count > 0) {
            room &= push_keyed(world, worker->blows.items[--worker->blows.count]);
        }
    }
    room = room && phys_sort_keyed(&world->heap, blows);
    for (uint32_t i = 0; i < blows->count; i++) {
        blows->items[i].key = tick_of(world, pair_at(world, blows->items[i].value));
    }
    room = room && phys_sort_keyed(&world->heap, blows);
    for (uint32_t i = 0; room && i < blows->count; i++) {
        room = send(world, pair_at(world, blows->items[i].value));
    }
    return room;
}

// Of two sides that were both sent, the later lists their pair.
static bool queue_pairs_of(phys_world *world, uint32_t sending) {
    const phys_body *body =
        body_at(world, state_at(world, world->scratch.sent.items[sending - 1])->body);
    FOR_PLACED_COLLIDERS(slot, world, body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            if (pair->kind != PAIR_SOLID ||
                corner_of(world, pair->states[1 - end_side(end)]).sending > sending) {
                continue;
            }
            if (!ARRAY_PUSH(&world->heap, world->scratch.queued, end_pair(end))) {
                return false;
            }
            phys_pair_activate(world, end_pair(end));
        }
    }
    return true;
}

static bool queue_pairs(phys_world *world, uint32_t first_sent) {
    const phys_index_array *sent = &world->scratch.sent;
    for (uint32_t i = first_sent; i < sent->count; i++) {
        if (corner_of(world, sent->items[i]).sending == i + 1 && !queue_pairs_of(world, i + 1)) {
            return false;
        }
    }
    return true;
}

static bool stays_apart(const phys_world *world, const phys_pair *pair) {
    phys_sides sides = sides_of(world, pair, world->predictions.items);
    return pair->state == PAIR_MEASURED && pair->first_contact == PHYS_NONE &&
           pair->gap > sides_closing(&sides, pair);
}

// A pair that touches has its contacts already, and so has one whose impact is foreseen.
static void measure_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    phys_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t slot = world->scratch.queued.items[i];
        phys_pair *pair = pair_at(world, slot);
        pair_doubt_ahead(pair);
        if (!pair->touching && !pair->foreseen && pair->state != PAIR_SWEPT &&
            !stays_apart(world, pair)) {
            phys_pair_measure(world, &world->scratch.workers.items[worker], slot, false);
        }
    }
}

phys_status phys_relay_blows(phys_world *world) {
    world->scratch.queued.count = 0;
    uint32_t first_sent = world->scratch.sent.count;
    TRY(status_of_allocation(send_all(world)));
    if (world->scratch.sent.count == first_sent) {
        return PHYS_OK;
    }
    TRY(phys_find_pairs(world));
    TRY(status_of_allocation(queue_pairs(world, first_sent)));
    phys_team_share(world->team, world->scratch.queued.count, MEASURE_GRAIN, measure_loop, world);
    return phys_apply_contact_changes(world);
}
