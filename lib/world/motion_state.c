#include "world/motion_state.h"

#include "world/body_extras.h"
#include "world/changes.h"
#include "world/mass.h"
#include "world/stride.h"
#include "world/wake.h"

bool phys_state_reserve(phys_world *world) {
    uint32_t slots = world->solver.graph.states.count + 1;
    return phys_solver_reserve_state(&world->heap, &world->solver) &&
           ARRAY_RESERVE(&world->heap, world->activities, slots) &&
           ARRAY_RESERVE(&world->heap, world->predictions, slots);
}

void phys_state_create(phys_world *world, uint32_t body_slot) {
    uint32_t slot = POOL_TAKE(world->solver.graph.states);
    world->activities.count = world->predictions.count = world->solver.graph.states.count;
    *state_at(world, slot) = (phys_motion_state){.body = body_slot};
    *activity_at(world, slot) = (phys_activity){.awake_index = PHYS_NONE};
    world->predictions.items[slot] = (phys_delta_pose){0};
    body_at(world, body_slot)->state = slot;
}

void phys_state_destroy(phys_world *world, phys_body *body) {
    if (state_is_awake(world, body->state)) {
        phys_state_rest(world, body->state);
    }
    state_at(world, body->state)->body = PHYS_NONE;
    strides_forget(world, body->state);
    POOL_GIVE(world->solver.graph.states, body->state);
    body->state = PHYS_STATIC_STATE;
}

static inline void place_collider(phys_collider *collider, phys_vec3 position, phys_quat rotation,
                                  phys_vec3 centre, phys_vec3 to_origin) {
    if (!collider->centred) {
        phys_vec3 offset = quat_rotate(rotation, collider->local.position);
        to_origin = vec3_add(to_origin, offset);
        position = vec3_add(position, offset);
        rotation = quat_mul(rotation, collider->local.rotation);
    }
    collider->centre = centre;
    collider->arm = to_origin;
    collider->pose.position = position;
    collider->pose.rotation = rotation;
}

// From the centre of mass of a body that is not static, with what rounding took from that.
static inline phys_vec3 way_to_origin(const phys_world *world, const phys_body *body) {
    phys_vec3 carry = activity_at(world, body->state)->carry;
    return vec3_is_zero(body->local_centre)
               ? carry
               : vec3_sub(carry, quat_rotate(body->pose.rotation, body->local_centre));
}

void phys_collider_place(const phys_world *world, phys_collider *collider) {
    const phys_body *body = body_at(world, collider->body);
    bool fixed = body->state == PHYS_STATIC_STATE;
    place_collider(collider, body->pose.position, body->pose.rotation,
                   fixed ? body->pose.position : state_at(world, body->state)->centre,
                   fixed ? VEC3_ZERO : way_to_origin(world, body));
}

void phys_body_put(phys_world *world, phys_body *body, phys_pose pose) {
    body->pose = pose;
    if (body->state != PHYS_STATIC_STATE) {
        state_at(world, body->state)->centre = pose_apply(pose, body->local_centre);
        state_at(world, body->state)->rotation = pose.rotation;
        activity_at(world, body->state)->carry = VEC3_ZERO;
    }
    FOR_PLACED_COLLIDERS(slot, world, body) {
        phys_collider_place(world, collider_at(world, slot));
    }
}

void phys_body_advance(phys_world *world, phys_body *body, const phys_vec3 *translation,
                       const phys_quat *to) {
    phys_quat rotation = *to;
    phys_motion_state *state = state_at(world, body->state);
    phys_activity *activity = activity_at(world, body->state);
    phys_vec3 wanted = vec3_add(*translation, activity->carry);
    phys_vec3 centre = vec3_add(state->centre, wanted);
    activity->carry = vec3_sub(wanted, vec3_sub(centre, state->centre));
    state->centre = centre;
    state->rotation = rotation;
    changes_note_move(world, body->state);

    body->pose.rotation = rotation;
    phys_vec3 to_origin = way_to_origin(world, body);
    phys_vec3 position = vec3_is_zero(body->local_centre) ? centre : vec3_add(centre, to_origin);
    body->pose.position = position;
    FOR_PLACED_COLLIDERS(slot, world, body) {
        place_collider(collider_at(world, slot), position, rotation, centre, to_origin);
    }
}

// Sets each collider's swing, and returns the distance to the farthest solid point. A sphere's
// surface does not move as it turns about its own centre, nor does a capsule's rounding.
static float measure_colliders(phys_world *world, const phys_body *body) {
    float reach = 0;
    FOR_COLLIDERS(slot, world, body) {
        phys_collider *collider = collider_at(world, slot);
        phys_shape_balls balls = phys_shape_balls_of(&collider->shape);
        float lever = vec3_distance(pose_apply(collider->local, balls.centre), body->local_centre);
        collider->swing = lever + phys_shape_swing(&collider->shape, balls);
        reach = collider->trigger ? reach : float_max(reach, lever + balls.outer);
    }
    return reach > 0 ? reach : 0.5f;
}

void phys_state_set_inertia(phys_motion_state *state, phys_sym3 inertia, unsigned locks) {
    phys_principal principal = phys_sym3_principal(inertia);
    phys_vec3 m = principal.values;
    bool even = fabsf(m.x - m.z) <= EVEN_INERTIA * m.x;
    state->principal_axes = principal.axes;
    state->moments = m;
    state->tumbles = state->inverse_mass > 0 && !locks && !even ? 1 : 0;
}

void phys_body_reweigh(phys_world *world, phys_body *body) {
    if (body->type == PHYS_BODY_STATIC) {
        body->local_centre = VEC3_ZERO;
    } else {
        phys_mass_data data = phys_body_weigh(world, body);
        phys_motion_state *state = state_at(world, body->state);
        bool dynamic = body->type == PHYS_BODY_DYNAMIC;
        body->local_centre = data.centre;
        state->inverse_mass = dynamic ? 1 / data.mass : 0;
        const phys_body_extras *given = extras_of_body(world, body);
        if (vec3_is_zero(given->inertia)) {
            phys_state_set_inertia(state, sym3_from_mat3(data.inertia), body->locks);
        } else { // Turning the tensor and back would lose a small moment beside a large one.
            phys_state_set_inertia(state, sym3_from_mat3(mat3_diagonal(given->inertia)),
                                   body->locks);
            state->principal_axes = quat_mul(given->inertia_rotation, state->principal_axes);
        }
        activity_at(world, body->state)->reach = measure_colliders(world, body);
    }
    phys_body_put(world, body, body->pose);
}

void phys_body_set_motion(phys_world *world, const phys_body *body, phys_vec3 velocity,
                          phys_vec3 angular_velocity) {
    phys_motion_state *state = state_at(world, body->state);
    state->velocity = vec3_unlocked(body->position_locks, velocity);
    state->angular_velocity = vec3_unlocked(body->locks, angular_velocity);
}

static phys_mat3 free_part(unsigned locks, phys_mat3 m) {
    phys_vec3 free = vec3_unlocked(locks, vec3_splat(1));
    return (phys_mat3){vec3_scale(vec3_mul(m.x, free), free.x),
                       vec3_scale(vec3_mul(m.y, free), free.y),
                       vec3_scale(vec3_mul(m.z, free), free.z)};
}

// The inverse of the inertia among the free axes, which is not a part of the whole inverse.
static phys_sym3 locked_inverse_inertia(const phys_motion_state *state, unsigned locks) {
    phys_mat3 inertia = state_turn_tensor(state, state->moments);
    phys_vec3 filler = vec3_unlocked(~locks, vec3_splat(inertia.x.x + inertia.y.y));
    inertia = mat3_add(free_part(locks, inertia), mat3_diagonal(filler));
    return sym3_from_mat3(free_part(locks, phys_mat3_inverse(inertia)));
}

static phys_sym3 world_inverse_inertia(const phys_motion_state *state, unsigned locks) {
    if (state->inverse_mass == 0 || locks == PHYS_AXIS_ALL) {
        return (phys_sym3){0};
    }
    if (locks) {
        return locked_inverse_inertia(state, locks);
    }
    phys_vec3 inverse = {1 / state->moments.x, 1 / state->moments.y, 1 / state->moments.z};
    if (state->tumbles == 0) {
        return (phys_sym3){.xx = inverse.y, .yy = inverse.y, .zz = inverse.y};
    }
    return sym3_from_mat3(state_turn_tensor(state, inverse));
}

phys_vec3 phys_state_drop(const phys_world *world, uint32_t state) {
    bool left_out = activity_at(world, state)->supported || !state_is_awake(world, state);
    return left_out ? vec3_scale(state_at(world, state)->acceleration, fall_factor(world))
                    : VEC3_ZERO;
}

static phys_vec3 at_most(phys_vec3 v, float length) {
    bool within = vec3_length_squared(v) <= length * length;
    return within || !vec3_is_finite(v) ? v : vec3_scale(vec3_direction(v), length);
}

void phys_state_predict(phys_world *world, uint32_t slot) {
    const phys_motion_state *state = state_at(world, slot);
    float fall = fall_factor(world);
    phys_vec3 translation = vec3_scale(state->velocity, world->dt);
    if (!activity_at(world, slot)->supported) {
        translation = vec3_add_scaled(translation, state->acceleration, fall);
    }
    phys_delta_pose *prediction = &world->predictions.items[slot];
    prediction->translation =
        at_most(translation, float_min(state->max_speed * world->dt, PHYS_MAX_LENGTH));
    prediction->turn = vec3_add_scaled(vec3_scale(state->angular_velocity, world->dt),
                                       state->angular_acceleration, fall);
    prediction->angle = vec3_length(prediction->turn);
    const phys_collider *spindle = body_spindle(world, body_at(world, state->body), prediction);
    prediction->roll = 0;
    if (spindle) {
        float tilt = vec3_length(vec3_cross(prediction->turn, collider_axis(spindle)));
        prediction->roll = float_max(prediction->angle - tilt, 0);
    }
    // A state that overflows is caught after the solver; nothing may trip over it before then.
    if (!vec3_is_finite(prediction->translation) || !float_is_finite(prediction->angle)) {
        *prediction = (phys_delta_pose){0};
    }
}

// A force presses a body into its contacts as a load would.
static void bear_force(phys_motion_state *state) {
    float notable = LEAST_BURDEN_RATIO * BURDEN_ACCELERATION;
    if (vec3_length_squared(state->acceleration) > notable * notable) {
        float weights = vec3_length(state->acceleration) / BURDEN_ACCELERATION;
        state->burden =
            float_max(state->burden, float_min(weights, MOST_THRUST_RATIO) / state->inverse_mass);
    }
}

void phys_state_ready(phys_world *world, const phys_body *body) {
    phys_motion_state *state = state_at(world, body->state);
    const phys_activity *activity = activity_at(world, body->state);
    bool dynamic = body->type == PHYS_BODY_DYNAMIC;
    state->linear_damping = dynamic ? body->linear_damping : 0;
    state->angular_damping = dynamic ? body->angular_damping : 0;
    state->max_speed = dynamic ? body->max_speed : FLT_MAX;
    state->position_locks = dynamic ? body->position_locks : 0;
    state->inverse_inertia = world_inverse_inertia(state, body->locks);
    state->falls = activity->supported ? 0 : 1;
    state->ballast = 0;
    state->afloat = false;
    state->acceleration = vec3_scale(world->def.gravity, dynamic ? body->gravity_scale : 0);
    state->acceleration =
        vec3_unlocked(body->position_locks,
                      vec3_add_scaled(state->acceleration, activity->force, state->inverse_mass));
    // Without a torque, the prediction need not wait for the inertia.
    state->angular_acceleration = vec3_is_zero(activity->torque)
                                      ? VEC3_ZERO
                                      : sym3_apply(state->inverse_inertia, activity->torque);
    bear_force(state);
    phys_state_predict(world, body->state);
}
