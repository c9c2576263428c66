#include "world/wake.h"

#include "world/changes.h"
#include "world/joint.h"
#include "world/pair.h"
#include "world/traits.h"

static void enlist(phys_world *world, uint32_t state) {
    activity_at(world, state)->awake_index = world->solver.awake.count;
    state_at(world, state)->rest_time = 0;
    ARRAY_APPEND(world->solver.awake, state);
    changes_note_sleep(world, state, PHYS_BODY_WOKE);
}

static bool pair_ties(const phys_pair *pair) {
    return pair->kind != PAIR_TRIGGER && (pair->first_contact != PHYS_NONE || pair->touching);
}

static void spread_over_joints(phys_world *world, const phys_body *body) {
    FOR_JOINT_ENDS(end, world, body) {
        if (joint_at(world, end_pair(end))->colour == JOINT_NO_COLOUR) {
            continue;
        }
        uint32_t other = joint_far_state(world, end);
        phys_joint_activate(world, end_pair(end));
        if (state_at(world, other)->inverse_mass > 0 && !state_is_awake(world, other)) {
            enlist(world, other);
        }
    }
}

// A kinematic body passes nothing on: what it carries wakes when it moves.
static void spread_from(phys_world *world, uint32_t state) {
    const phys_body *body = body_at(world, state_at(world, state)->body);
    if (body->type == PHYS_BODY_DYNAMIC) {
        spread_over_joints(world, body);
    }
    FOR_PLACED_COLLIDERS(slot, world, body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            uint32_t other = pair->states[1 - end_side(end)];
            phys_pair_activate(world, end_pair(end));
            if (!pair->anchored && pair_ties(pair) && !state_is_awake(world, other)) {
                enlist(world, other);
            }
        }
    }
}

void phys_state_wake(phys_world *world, uint32_t state) {
    if (state == PHYS_STATIC_STATE) {
        return;
    }
    state_at(world, state)->rest_time = 0;
    if (state_is_awake(world, state) || body_at(world, state_at(world, state)->body)->disabled) {
        return;
    }
    uint32_t next = world->solver.awake.count; // The end of the list serves as the queue.
    enlist(world, state);
    while (next < world->solver.awake.count) {
        spread_from(world, world->solver.awake.items[next++]);
    }
    graph_mark_changed(&world->solver.graph);
}

void phys_collider_wake_neighbours(phys_world *world, const phys_collider *collider) {
    FOR_PAIR_ENDS(end, world, collider) {
        const phys_pair *pair = pair_at(world, end_pair(end));
        if (pair_ties(pair) ||
            (collider->trigger && pair_is_bathed_by(world, pair, end_side(end)))) {
            phys_state_wake(world, pair->states[1 - end_side(end)]);
        }
    }
}

static void swap_places(phys_world *world, uint32_t state, uint32_t place) {
    uint32_t *awake = world->solver.awake.items;
    uint32_t old = activity_at(world, state)->awake_index, other = awake[place];
    awake[old] = other;
    activity_at(world, other)->awake_index = old;
    awake[place] = state;
    activity_at(world, state)->awake_index = place;
}

// A state that is asleep, or already gathered, has no place before `first`.
static void gather(phys_world *world, uint32_t state, uint32_t *first) {
    if (activity_at(world, state)->awake_index < *first) {
        swap_places(world, state, --*first);
    }
}

static void gather_around(phys_world *world, const phys_body *body, uint32_t *first) {
    FOR_JOINT_ENDS(end, world, body) {
        uint32_t other = joint_far_state(world, end);
        if (state_at(world, other)->inverse_mass > 0) {
            gather(world, other, first);
        }
    }
    FOR_PLACED_COLLIDERS(slot, world, body) {
        FOR_PAIR_ENDS(end, world, collider_at(world, slot)) {
            const phys_pair *pair = pair_at(world, end_pair(end));
            if (!pair->anchored && pair_ties(pair)) {
                gather(world, pair->states[1 - end_side(end)], first);
            }
        }
    }
}

uint32_t phys_gather_island(phys_world *world, uint32_t state) {
    const phys_index_array *awake = &world->solver.awake;
    uint32_t first = awake->count;
    gather(world, state, &first);
    for (uint32_t next = awake->count; next > first;) {
        const phys_body *body = body_at(world, state_at(world, awake->items[--next])->body);
        if (body->type == PHYS_BODY_DYNAMIC) {
            gather_around(world, body, &first);
        }
    }
    graph_mark_changed(&world->solver.graph);
    return first;
}

bool phys_state_may_sleep(const phys_world *world, uint32_t state) {
    const phys_body *body = body_at(world, state_at(world, state)->body);
    bool may = world->def.sleep && body->can_sleep && !activity_at(world, state)->stirred;
    if (body->type == PHYS_BODY_DYNAMIC) {
        FOR_JOINT_ENDS(end, world, body) {
            may = may && !phys_joint_is_driven(world, end_pair(end));
        }
    }
    return may;
}

// Its pairs stay active until the narrow phase finds both of their sides at rest.
static void delist(phys_world *world, uint32_t state) {
    phys_solver *solver = &world->solver;
    swap_places(world, state, --solver->awake.count);
    activity_at(world, state)->awake_index = PHYS_NONE;

    solver->deltas.items[state] = world->predictions.items[state] = (phys_delta_pose){0};
    const phys_body *body = body_at(world, state_at(world, state)->body);
    if (body->type == PHYS_BODY_DYNAMIC) {
        FOR_JOINT_ENDS(end, world, body) { phys_joint_deactivate(world, end_pair(end)); }
    }
    islands_forget(&solver->islands, state);
    graph_mark_changed(&solver->graph);
}

void phys_state_suspend(phys_world *world, uint32_t state) {
    delist(world, state);
    phys_activity *activity = activity_at(world, state);
    *activity = (phys_activity){.carry = activity->carry,
                                .reach = activity->reach,
                                .awake_index = PHYS_NONE,
                                .changes = activity->changes};
    state_at(world, state)->burden = state_at(world, state)->stiffening = 0;
}

void phys_state_rest(phys_world *world, uint32_t state) {
    delist(world, state);
    state_at(world, state)->velocity = state_at(world, state)->angular_velocity = VEC3_ZERO;
    changes_note_sleep(world, state, PHYS_BODY_SLEPT);
}
