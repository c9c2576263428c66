// Moving the bodies to where the solver left them, and readying them for the next step.
#include "step/guard.h"
#include "step/material.h"
#include "step/strike.h"
#include "world/edit.h"
#include "world/envelope.h"
#include "world/goal.h"
#include "world/joint_state.h"
#include "world/motion_state.h"
#include "world/padding.h"
#include "world/refit.h"

enum { STATE_GRAIN = 8 };

// Kinematic bodies move in a second round, since the guard reads where they were.
typedef struct move_round {
    phys_world *world;
    phys_body_type type;
    phys_aabb kinematic; // For the guard.
    _Atomic bool passed_over;
} move_round;

static bool is_sound(const phys_motion_state *state, const phys_delta_pose *delta,
                     const phys_outcome *outcome) {
    phys_vec3 sizes = vec3_add(vec3_abs(outcome->velocity), vec3_abs(outcome->angular_velocity));
    sizes = vec3_add(sizes, vec3_abs(vec3_add(state->centre, delta->translation)));
    return sizes.x + sizes.y + sizes.z + delta->angle + fabsf(outcome->rotation.w) < MOST_STATE;
}

// The same delta, by an even turn that ends at the body's real rotation. The sum of the sub-steps'
// turns does not, where the axis wanders or a spin is too fast for them.
static const phys_delta_pose *evened(const phys_delta_pose *delta, phys_quat from, phys_quat to,
                                     phys_delta_pose *room) {
    if (delta->angle <= FAITHFUL_TURN) {
        return delta;
    }
    *room = *delta;
    room->turn = phys_turn_from_quat(quat_mul(to, quat_conjugate(from)), delta->turn);
    room->angle = vec3_length(room->turn);
    return room;
}

// The spin that gives a body at another rotation the angular momentum of its outcome. That rotation
// may lie off its true path, and it must gain no energy by that.
static phys_vec3 spin_at(const phys_motion_state *state, const phys_outcome *outcome,
                         phys_quat rotation) {
    phys_quat from = quat_mul(outcome->rotation, state->principal_axes);
    phys_quat to = quat_mul(rotation, state->principal_axes);
    phys_vec3 m = state->moments, spin = quat_unrotate(from, outcome->angular_velocity);
    phys_vec3 momentum = quat_unrotate(to, quat_rotate(from, vec3_mul(m, spin)));
    phys_vec3 kept = vec3_make(momentum.x / m.x, momentum.y / m.y, momentum.z / m.z);
    float before = vec3_dot(spin, vec3_mul(m, spin)), after = vec3_dot(kept, momentum);
    return quat_rotate(to, vec3_scale(kept, after > before ? sqrtf(before / after) : 1));
}

static float restitution_of(const phys_world *world, const phys_touch_note *note) {
    uint32_t a = note->from.index, b = note->to.index;
    phys_material solid =
        phys_surface_at(world, a, collider_pose(world, a), note->point, note->normal);
    return phys_combine_restitution(solid.restitution, collider_at(world, b)->restitution,
                                    traits_at(world, a)->restitution_combine,
                                    traits_at(world, b)->restitution_combine);
}

// Stops the delta at a solid, and takes the speed into it as a contact would have. Returns whether
// that solid was kinematic.
static bool stop_short(phys_world *world, phys_worker *worker, const phys_guard *guard,
                       phys_delta_pose *delta, phys_outcome *outcome) {
    const phys_motion_state *state = state_at(world, guard->body->state);
    phys_delta_pose room;
    const phys_delta_pose *path = evened(delta, state->rotation, outcome->rotation, &room);
    phys_block block;
    if (!phys_find_block(guard, path, &block)) {
        return false;
    }
    *delta = phys_delta_until(*guard, *path, &block);
    phys_quat rotation =
        quat_normalize(quat_mul(phys_quat_from_turn(delta->turn), state->rotation));
    if (state->tumbles > 0) {
        outcome->angular_velocity = spin_at(state, outcome, rotation);
    }
    outcome->rotation = rotation;

    phys_vec3 relative = vec3_sub(outcome->velocity, state_at(world, block.state)->velocity);
    float speed = float_max(-vec3_dot(relative, block.note.normal), 0);
    float pressing = fabsf(vec3_dot(state->acceleration, block.note.normal));
    float resting =
        float_max(pressing * RESTING_STEPS * world->dt + RESTING_SPEED, world->def.bounce_speed);
    if (speed > resting && !block.was_inside) {
        speed *= 1 + restitution_of(world, &block.note);
    }
    outcome->velocity = vec3_add_scaled(
        outcome->velocity, vec3_unlocked(state->position_locks, block.note.normal), speed);
    block.note.impulse = speed / state->inverse_mass;
    WORKER_PUSH(world, worker, notes, block.note);
    return block.state != PHYS_STATIC_STATE;
}

// In a crush, the static solid has the last word.
static void guard(const move_round *round, phys_worker *worker, const phys_body *body,
                  bool squeezed, phys_delta_pose *delta, phys_outcome *outcome) {
    phys_world *world = round->world;
    phys_guard all = {world, body, squeezed ? GUARD_ALL : GUARD_FAST,
                      .kinematic = &round->kinematic, .bend = bend_of(world, body->state)};
    if (stop_short(world, worker, &all, delta, outcome)) {
        stop_short(world, worker, &(phys_guard){world, body, .scope = GUARD_ALL}, delta, outcome);
    }
}

static bool take_flag(_Atomic bool *flag) {
    bool raised = atomic_load_explicit(flag, memory_order_relaxed);
    atomic_store_explicit(flag, false, memory_order_relaxed);
    return raised;
}

static float farthest_move(const phys_activity *activity, const phys_delta_pose *delta) {
    return vec3_length(delta->translation) + delta_tilt(delta) * activity->reach;
}

static void advance(phys_world *world, phys_body *body, phys_delta_pose *delta,
                    const phys_quat *rotation) {
    const phys_collider *spindle = body_spindle(world, body, delta);
    phys_vec3 axis = spindle ? collider_axis(spindle) : VEC3_ZERO;
    phys_body_advance(world, body, &delta->translation, rotation);
    if (spindle) { // The sum of the turns may not show all that the axis has moved.
        float squared = float_max(vec3_length_squared(vec3_cross(delta->turn, axis)),
                                  vec3_length_squared(vec3_sub(collider_axis(spindle), axis)));
        delta->roll = float_max(delta->angle - sqrtf(squared), 0);
    }
}

static void refit(phys_world *world, phys_worker *worker, const phys_body *body) {
    const phys_delta_pose *delta = &world->solver.deltas.items[body->state];
    const phys_strike *bend = bend_of(world, body->state);
    phys_vec3 detour = bend ? vec3_sub(bend->approach, delta->translation) : VEC3_ZERO;
    if (body->compound != 0) {
        if (phys_envelope_refit(world, compound_of(world, body), delta, detour)) {
            phys_compound_rebox(world, compound_of(world, body));
        }
        return;
    }
    phys_activity *activity = activity_at(world, body->state);
    float next = farthest_move(activity, &world->predictions.items[body->state]);
    if (activity->spare_room > 0 && !bend) {
        activity->spare_room -= farthest_move(activity, delta);
        if (activity->spare_room > next) {
            return;
        }
    }
    activity->spare_room = next < CRAWL_SHARE * padding_for(activity->reach) ? FLT_MAX : 0;
    FOR_COLLIDERS(slot, world, body) {
        phys_collider *collider = collider_at(world, slot);
        course_advance(course_of(world, collider));
        if (phys_collider_refit(world, collider, body->state, delta, detour)) {
            ARRAY_APPEND(worker->moved, slot);
        }
        if (activity->spare_room > 0) {
            activity->spare_room =
                float_min(activity->spare_room, phys_collider_spare_room(world, collider));
        }
    }
}

static void move_one(const move_round *round, phys_worker *worker, uint32_t slot) {
    phys_world *world = round->world;
    phys_motion_state *state = state_at(world, slot);
    phys_activity *activity = activity_at(world, slot);
    phys_body *body = body_at(world, state->body);
    phys_delta_pose *delta = &world->solver.deltas.items[slot];
    phys_outcome outcome = world->solver.outcomes.items[slot];
    bool squeezed = take_flag(&activity->squeezed), stirred = take_flag(&activity->stirred);
    if (!is_sound(state, delta, &outcome)) {
        *delta = (phys_delta_pose){0};
        outcome = (phys_outcome){.rotation = state->rotation};
        worker->diverged = activity->diverged = true;
    } else if (world->def.continuous && body->type == PHYS_BODY_DYNAMIC) {
        guard(round, worker, body, squeezed, delta, &outcome);
    }
    float gained = vec3_dot(vec3_sub(outcome.velocity, state->velocity), state->acceleration);
    activity->supported =
        fabsf(gained) < 0.5f * world->dt * vec3_length_squared(state->acceleration);
    worker->any_drowsy |= phys_watch_rest(world, body, &outcome, stirred);
    activity->refined /= 2;
    state->burden = outcome.burden;
    state->stiffening = outcome.stiffening;
    activity->force = activity->torque = VEC3_ZERO;
    state->velocity = outcome.velocity;
    state->angular_velocity = outcome.angular_velocity;
    if (!vec3_is_zero(delta->translation) || delta->angle > 0) {
        advance(world, body, delta, &outcome.rotation);
    }
    if (body->steps_to_go > 0) {
        phys_goal_count_step(world, body);
    }
    if (body->type == PHYS_BODY_KINEMATIC && body->first_joint != PHYS_NONE && delta->angle > 0) {
        WORKER_PUSH(world, worker, turned, slot);
    }
    phys_state_ready(world, body);
    refit(world, worker, body);
}

static void move_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    move_round *round = context;
    phys_world *world = round->world;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t slot = world->solver.awake.items[i];
        if (body_at(world, state_at(world, slot)->body)->type == round->type) {
            move_one(round, &world->scratch.workers.items[worker], slot);
        } else if (round->type == PHYS_BODY_DYNAMIC) {
            atomic_store_explicit(&round->passed_over, true, memory_order_relaxed);
        }
    }
}

// Before anything moves, so that the tree cannot be left behind.
static bool reserve_moved(phys_world *world) {
    uint32_t most = world->moving_tree.item_count;
    for (uint32_t i = 0; i < phys_team_width(world->team); i++) {
        if (!ARRAY_RESERVE(&world->heap, world->scratch.workers.items[i].moved, most)) {
            return false;
        }
    }
    return ARRAY_RESERVE(&world->heap, world->scratch.moved, most);
}

phys_status phys_move(phys_world *world) {
    TRY(status_of_allocation(reserve_moved(world)));
    move_round round = {world, PHYS_BODY_DYNAMIC, phys_kinematic_bounds(world), false};
    phys_team_share(world->team, world->solver.awake.count, STATE_GRAIN, move_loop, &round);
    if (take_flag(&round.passed_over)) {
        round.type = PHYS_BODY_KINEMATIC;
        phys_team_share(world->team, world->solver.awake.count, STATE_GRAIN, move_loop, &round);
    }
    bool diverged = false;
    FOR_WORKERS(worker, world) {
        for (uint32_t i = 0; i < worker->moved.count; i++) {
            uint32_t slot = worker->moved.items[i];
            phys_dynamic_tree_shift(&world->moving_tree, slot, collider_at(world, slot)->box);
            collider_search_again(world, collider_at(world, slot));
            ARRAY_APPEND(world->scratch.moved, slot);
        }
        for (uint32_t i = 0; i < worker->notes.count; i++) {
            if (!ARRAY_PUSH(&world->heap, world->touch_notes, worker->notes.items[i])) {
                worker->status = PHYS_ERROR_MEMORY;
            }
        }
        while (worker->turned.count > 0) {
            uint32_t state = worker->turned.items[--worker->turned.count];
            phys_body_count_turns(world, body_at(world, state_at(world, state)->body), true);
        }
        diverged |= worker->diverged;
        worker->moved.count = worker->notes.count = 0;
        worker->diverged = false;
    }
    for (uint32_t i = 0; i < world->compounds.count; i++) {
        const phys_compound *compound = &world->compounds.items[i];
        if (compound->moved) {
            phys_dynamic_tree_shift(&world->moving_tree,
                                    body_at(world, compound->body)->first_collider, compound->box);
        }
    }
    phys_dynamic_tree_refit(&world->moving_tree);
    if (diverged) {
        phys_recover(world);
    }
    TRY(workers_status(world));
    return diverged ? PHYS_ERROR_DIVERGED : PHYS_OK;
}
