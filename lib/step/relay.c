#include "step/relay.h"

#include "step/measure.h"
#include "world/edit.h"
#include "world/motion_state.h"

enum { MEASURE_GRAIN = 32 };

// How far a central impact would part the sides in the rest of the step, from a to b.
static phys_vec3 blow_of(const phys_sides *sides, const phys_contact *contact) {
    float depth = -vec3_dot(contact->normal, sides_translation(sides)) -
                  float_max(contact_separation(contact), 0);
    return contact->mode != CONTACT_SUSPENDED && depth > 0
               ? vec3_scale(contact->normal, (1 + contact->restitution) * depth)
               : VEC3_ZERO;
}

// Gives one side's path after a blow, if that is much longer than the one it was to take, or is
// that one cut short, for what follows to run into. Less is left to the next step: as a contact's
// reach if it may bounce, and otherwise as some overlap.
static bool is_sent(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                    phys_vec3 blow, uint32_t side, phys_vec3 *path) {
    float own = state_at(world, pair->states[side])->inverse_mass;
    float share = own / (own + state_at(world, pair->states[1 - side])->inverse_mass);
    const phys_collider *collider = side ? sides->b : sides->a;
    phys_vec3 old = (side ? sides->delta_b : sides->delta_a)->translation;
    *path = vec3_add_scaled(old, blow, side ? share : -share);
    float allowed = sides->a->restitution + sides->b->restitution > 0
                        ? 0
                        : RELAY_SHARE * collider->inner_radius;
    allowed = float_max(allowed, 0.5f * world->margin);
    float before = vec3_length(old), after = vec3_length(*path);
    bool in_line = vec3_dot(*path, old) > (after - allowed) * before;
    return after > before + allowed || (in_line && after < before - allowed);
}

void phys_note_blow(phys_world *world, phys_worker *worker, uint32_t slot, const phys_sides *sides,
                    const phys_contact *contact) {
    const phys_pair *pair = pair_at(world, slot);
    if (pair->anchored && vec3_is_zero(sides->delta_a->translation)) {
        return; // What stands still sends nothing on, be it static or kinematic.
    }
    phys_vec3 blow = blow_of(sides, contact), path;
    if (!vec3_is_zero(blow) && (is_sent(world, pair, sides, blow, 0, &path) ||
                                is_sent(world, pair, sides, blow, 1, &path))) {
        WORKER_PUSH(world, worker, blows, slot);
    }
}

// Its boxes only grow, since the pairs along its old path may have contacts by now.
static bool send(phys_world *world, uint32_t state, phys_vec3 path) {
    world->predictions.items[state].translation = path;
    FOR_COLLIDERS(slot, world, body_at(world, state_at(world, state)->body)) {
        phys_collider *collider = collider_at(world, slot);
        phys_aabb old = collider->box;
        phys_collider_refit(world, collider, state, &(phys_delta_pose){0}, VEC3_ZERO);
        bool fits = aabb_contains(old, collider->box);
        collider->box = aabb_union(collider->box, old);
        if (fits) {
            continue;
        }
        phys_dynamic_tree_move(&world->moving_tree, slot, collider->box);
        if (!collider->moved && !ARRAY_PUSH(&world->heap, world->scratch.moved, slot)) {
            return false;
        }
        collider_search_again(collider);
    }
    return ARRAY_PUSH(&world->heap, world->scratch.sent, state);
}

static bool push_keyed(phys_world *world, uint32_t slot) {
    return ARRAY_PUSH(&world->heap, world->scratch.sorted,
                      (phys_keyed){pair_key(world, pair_at(world, slot)), slot, 0});
}

// In the order of the colliders' ages, since each blow meets the paths that earlier ones gave.
static bool send_all(phys_world *world) {
    phys_keyed_array *blows = &world->scratch.sorted;
    blows->count = world->scratch.sent.count = 0;
    bool room = true;
    FOR_WORKERS(worker, world) {
        while (worker->blows.count > 0) {
            room &= push_keyed(world, worker->blows.items[--worker->blows.count]);
        }
    }
    room = room && phys_sort_keyed(&world->heap, blows);
    for (uint32_t i = 0; room && i < blows->count; i++) {
        const phys_pair *pair = pair_at(world, blows->items[i].value);
        phys_sides sides = sides_of(world, pair, world->predictions.items);
        phys_vec3 blow = VEC3_ZERO, path;
        FOR_CONTACTS(slot, world, pair) {
            phys_vec3 other = blow_of(&sides, contact_at(world, slot));
            blow = vec3_length_squared(other) > vec3_length_squared(blow) ? other : blow;
        }
        for (uint32_t side = 0; room && side < 2; side++) {
            room = !is_sent(world, pair, &sides, blow, side, &path) ||
                   send(world, pair->states[side], path);
        }
    }
    return room;
}

static bool queue_pairs(phys_world *world) {
    phys_scratch *scratch = &world->scratch;
    scratch->sorted.count = 0;
    for (uint32_t i = 0; i < scratch->sent.count; i++) {
        FOR_COLLIDERS(slot, world, body_at(world, state_at(world, scratch->sent.items[i])->body)) {
            FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
                if (pair_at(world, end_pair(end))->kind == PAIR_SOLID &&
                    !push_keyed(world, end_pair(end))) {
                    return false;
                }
            }
        }
    }
    if (!phys_sort_keyed(&world->heap, &scratch->sorted) ||
        !ARRAY_RESERVE(&world->heap, scratch->queued, scratch->sorted.count)) {
        return false;
    }
    for (uint32_t i = 0; i < scratch->sorted.count; i++) {
        uint32_t slot = scratch->sorted.items[i].value;
        if (i == 0 || slot != scratch->sorted.items[i - 1].value) {
            phys_pair_activate(world, slot);
            ARRAY_APPEND(scratch->queued, slot);
        }
    }
    return true;
}

// A pair that touches has its contacts already, and one that was swept has those of its impact.
static void measure_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    phys_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t slot = world->scratch.queued.items[i];
        if (!pair_at(world, slot)->touching && pair_at(world, slot)->state != PAIR_SWEPT) {
            phys_pair_measure(world, &world->scratch.workers.items[worker], slot, false);
        }
    }
}

phys_status phys_relay_blows(phys_world *world) {
    world->scratch.queued.count = 0;
    TRY(status_of_allocation(send_all(world)));
    if (world->scratch.sent.count == 0) {
        return PHYS_OK;
    }
    TRY(phys_find_pairs(world));
    TRY(status_of_allocation(queue_pairs(world)));
    phys_team_share(world->team, world->scratch.queued.count, MEASURE_GRAIN, measure_loop, world);
    return phys_apply_contact_changes(world);
}
