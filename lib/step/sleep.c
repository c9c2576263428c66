// Sleep goes by the islands that the solver has just used.
#include "step/phases.h"
#include "world/motion_state.h"
#include "world/wake.h"

static float speed_within(float reach, phys_vec3 linear, phys_vec3 angular) {
    return vec3_length(linear) + vec3_length(angular) * reach;
}

// A little short, for the rounding in a sum of steps. Never 0, which stands for not resting.
static float time_to_sleep(const phys_world *world) {
    return float_max(world->def.sleep_time * (1 - 2e-4f), FLT_MIN);
}

static float sleep_distance(const phys_world *world) {
    return SLEEP_DISTANCE * (world->def.sleep_speed / SLEEP_SPEED);
}

// The vertical, if a body floats and its bobbing spans less than the distance allowed; or else
// zero. The square of the bobbing's rate follows from the ballast, to within a half.
static phys_vec3 slight_bobbing(const phys_world *world, const phys_motion_state *state,
                                const phys_outcome *outcome) {
    float squared_rate = state->ballast / fall_factor(world);
    float rising = vec3_dot(world->up, outcome->velocity);
    float pull = (rising - vec3_dot(world->up, state->velocity)) * world->def.hz;
    float most = sleep_distance(world) * squared_rate;
    return rising * rising * squared_rate + pull * pull < most * most ? world->up : VEC3_ZERO;
}

static phys_vec3 across(phys_vec3 axis, phys_vec3 v) {
    return vec3_add_scaled(v, axis, -vec3_dot(axis, v));
}

// Whether a dynamic body is slow, stays in its place, and neither falls, drifts nor gathers speed.
static bool is_at_rest(const phys_world *world, uint32_t slot, const phys_outcome *outcome) {
    const phys_motion_state *state = state_at(world, slot);
    const phys_delta_pose *delta = &world->solver.deltas.items[slot];
    phys_activity *activity = activity_at(world, slot);
    float speed = speed_within(activity->reach, outcome->velocity, outcome->angular_velocity);
    bool supported = activity->supported || state->afloat;
    if (speed >= world->def.sleep_speed || !(supported || vec3_is_zero(state->acceleration))) {
        return false;
    }
    if (state->rest_time == 0) {
        activity->rest_shift = activity->rest_turn = VEC3_ZERO;
    }
    activity->rest_shift = vec3_add(activity->rest_shift, delta->translation);
    activity->rest_turn = vec3_add(activity->rest_turn, delta->turn);
    phys_vec3 old = state->velocity, velocity = outcome->velocity;
    if (state->ballast > 0) {
        phys_vec3 bobbing = slight_bobbing(world, state, outcome);
        old = across(bobbing, old);
        velocity = across(bobbing, velocity);
        speed = speed_within(activity->reach, velocity, outcome->angular_velocity);
    }
    float before = speed_within(activity->reach, old, state->angular_velocity);
    bool steady = speed > STILL_SPEED && speed >= STEADY_SHARE * before;
    if (steady && !supported) { // Nothing is there to stop it.
        return false;
    }
    // At the turn of a swing, its speed is falling but its acceleration is not.
    phys_vec3 gain = vec3_sub(velocity, old);
    steady |=
        vec3_length(gain) > STILL_ACCELERATION * world->dt &&
        vec3_dot(gain, activity->gain) > STEADY_GAIN_SHARE * vec3_length_squared(activity->gain);
    activity->gain = gain;
    activity->steady_time = steady ? float_min(activity->steady_time + world->dt, STEADY_TIME) : 0;
    return activity->steady_time < STEADY_TIME &&
           speed_within(activity->reach, activity->rest_shift, activity->rest_turn) <
               sleep_distance(world);
}

bool phys_watch_rest(phys_world *world, const phys_body *body, const phys_outcome *outcome,
                     bool stirred) {
    phys_motion_state *state = state_at(world, body->state);
    bool rests = world->def.sleep && body->can_sleep && !stirred && body->steps_to_go == 0 &&
                 (body->type == PHYS_BODY_DYNAMIC
                      ? is_at_rest(world, body->state, outcome)
                      : vec3_is_zero(outcome->velocity) && vec3_is_zero(outcome->angular_velocity));
    state->rest_time =
        rests ? float_min(state->rest_time + world->dt, 2 * time_to_sleep(world)) : 0;
    return state->rest_time >= time_to_sleep(world);
}

void phys_sleep(phys_world *world) {
    bool any_drowsy = false;
    FOR_WORKERS(worker, world) {
        any_drowsy |= worker->any_drowsy;
        worker->any_drowsy = false;
    }
    if (!any_drowsy) {
        return;
    }
    const phys_index_array *awake = &world->solver.awake;
    for (uint32_t i = 0; i < world->solver.islands.list.count; i++) {
        world->solver.islands.list.items[i].restless = false;
    }
    for (uint32_t i = 0; i < awake->count; i++) {
        uint32_t state = awake->items[i];
        phys_island *island = island_at(&world->solver.islands, state);
        if (island && (state_at(world, state)->rest_time < time_to_sleep(world) ||
                       activity_at(world, state)->stirred)) {
            island->restless = true;
        }
    }
    for (uint32_t i = awake->count; i-- > 0;) {
        const phys_island *island = island_at(&world->solver.islands, awake->items[i]);
        if (island && !island->restless) {
            phys_state_rest(world, awake->items[i]);
        }
    }
}
