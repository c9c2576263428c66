#include "world/motion_state.h"

#include "world/changes.h"
#include "world/mass.h"
#include "world/stride.h"
#include "world/wake.h"

// A moving box has room for this many steps of its prediction, and some on every side.
#define STEPS_AHEAD 4.0f
#define PADDING_SHARE 0.1f
#define MOST_PADDING 0.04f

// Bounds round either way, by up to this share of their largest coordinate.
#define ROUNDING_SHARE 1e-6f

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

static inline void place_collider(const phys_body *body, phys_collider *collider, phys_vec3 centre,
                                  phys_vec3 to_origin) {
    collider->centre = centre;
    collider->arm = to_origin;
    collider->pose = body->pose;
    if (!collider->centred) {
        phys_vec3 offset = quat_rotate(body->pose.rotation, collider->local.position);
        collider->arm = vec3_add(to_origin, offset);
        collider->pose = (phys_pose){vec3_add(body->pose.position, offset),
                                     quat_mul(body->pose.rotation, collider->local.rotation)};
    }
}

static void place_colliders(phys_world *world, const phys_body *body, phys_vec3 centre,
                            phys_vec3 to_origin) {
    FOR_COLLIDERS(slot, world, body) {
        place_collider(body, collider_at(world, slot), centre, to_origin);
    }
}

void phys_collider_place_static(const phys_body *body, phys_collider *collider) {
    place_collider(body, collider, body->pose.position, VEC3_ZERO);
}

void phys_body_put(phys_world *world, phys_body *body, phys_pose pose) {
    phys_vec3 to_centre = quat_rotate(pose.rotation, body->local_centre);
    phys_vec3 centre = vec3_add(pose.position, to_centre);
    body->pose = pose;
    if (body->state != PHYS_STATIC_STATE) {
        state_at(world, body->state)->centre = centre;
        state_at(world, body->state)->rotation = pose.rotation;
        activity_at(world, body->state)->carry = VEC3_ZERO;
    }
    place_colliders(world, body, centre, vec3_negate(to_centre));
}

void phys_body_advance(phys_world *world, phys_body *body, phys_vec3 translation,
                       phys_quat rotation) {
    phys_motion_state *state = state_at(world, body->state);
    phys_activity *activity = activity_at(world, body->state);
    phys_vec3 wanted = vec3_add(translation, activity->carry);
    phys_vec3 centre = vec3_add(state->centre, wanted);
    activity->carry = vec3_sub(wanted, vec3_sub(centre, state->centre));
    state->centre = centre;
    state->rotation = rotation;
    changes_note_move(world, body->state);

    phys_vec3 to_origin = activity->carry;
    body->pose = (phys_pose){centre, rotation};
    if (!vec3_is_zero(body->local_centre)) {
        to_origin = vec3_sub(to_origin, quat_rotate(rotation, body->local_centre));
        body->pose.position = vec3_add(centre, to_origin);
    }
    place_colliders(world, body, centre, to_origin);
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
        if (vec3_is_zero(body->inertia)) {
            phys_state_set_inertia(state, sym3_from_mat3(data.inertia), body->locks);
        } else { // Turning the tensor and back would lose a small moment beside a large one.
            phys_state_set_inertia(state, sym3_from_mat3(mat3_diagonal(body->inertia)),
                                   body->locks);
            state->principal_axes = quat_mul(body->inertia_rotation, state->principal_axes);
        }
        activity_at(world, body->state)->reach = measure_colliders(world, body);
    }
    phys_body_put(world, body, body->pose);
}

phys_vec3 phys_unlocked_spin(unsigned locks, phys_vec3 spin) {
    return (phys_vec3){locks & PHYS_AXIS_X ? 0 : spin.x, locks & PHYS_AXIS_Y ? 0 : spin.y,
                       locks & PHYS_AXIS_Z ? 0 : spin.z};
}

void phys_body_set_motion(phys_world *world, const phys_body *body, phys_vec3 velocity,
                          phys_vec3 angular_velocity) {
    phys_motion_state *state = state_at(world, body->state);
    state->velocity = phys_unlocked_spin(body->position_locks, velocity);
    state->angular_velocity = phys_unlocked_spin(body->locks, angular_velocity);
}

static phys_mat3 free_part(unsigned locks, phys_mat3 m) {
    phys_vec3 free = phys_unlocked_spin(locks, vec3_splat(1));
    return (phys_mat3){vec3_scale(vec3_mul(m.x, free), free.x),
                       vec3_scale(vec3_mul(m.y, free), free.y),
                       vec3_scale(vec3_mul(m.z, free), free.z)};
}

// The inverse of the inertia among the free axes, which is not a part of the whole inverse.
static phys_sym3 locked_inverse_inertia(const phys_motion_state *state, unsigned locks) {
    phys_mat3 inertia = state_turn_tensor(state, state->moments);
    phys_vec3 filler = phys_unlocked_spin(~locks, vec3_splat(inertia.x.x + inertia.y.y));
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

static phys_delta_pose prediction_of(const phys_world *world, const phys_motion_state *state,
                                     bool supported) {
    float fall = fall_factor(world);
    phys_vec3 translation = vec3_scale(state->velocity, world->dt);
    if (!supported) {
        translation = vec3_add_scaled(translation, state->acceleration, fall);
    }
    phys_delta_pose prediction = {
        .translation =
            at_most(translation, float_min(state->max_speed * world->dt, PHYS_MAX_LENGTH)),
        .turn = vec3_add_scaled(vec3_scale(state->angular_velocity, world->dt),
                                state->angular_acceleration, fall)};
    prediction.angle = vec3_length(prediction.turn);
    // A state that overflows is caught after the solver; nothing may trip over it before then.
    return vec3_is_finite(prediction.translation) && float_is_finite(prediction.angle)
               ? prediction
               : (phys_delta_pose){0};
}

void phys_state_predict(phys_world *world, uint32_t state) {
    world->predictions.items[state] =
        prediction_of(world, state_at(world, state), activity_at(world, state)->supported);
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
    state->acceleration = vec3_scale(world->def.gravity, dynamic ? body->gravity_scale : 0);
    state->acceleration = phys_unlocked_spin(
        body->position_locks,
        vec3_add_scaled(state->acceleration, activity->force, state->inverse_mass));
    state->angular_acceleration = sym3_apply(state->inverse_inertia, activity->torque);
    phys_state_predict(world, body->state);
}

// All that the bounds cover over a motion.
static phys_aabb covered(phys_aabb bounds, phys_vec3 translation, float angle, float swing) {
    return aabb_grow(aabb_sweep(bounds, translation), float_min(angle, 2) * swing);
}

static float girth(phys_aabb box) {
    phys_vec3 size = vec3_sub(box.max, box.min);
    return size.x + size.y + size.z;
}

bool phys_collider_refit(const phys_world *world, phys_collider *collider, uint32_t state,
                         const phys_delta_pose *delta, phys_vec3 detour) {
    phys_aabb bounds = phys_shape_bounds(&collider->shape, collider->pose);
    float farthest = vec3_largest(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max)));
    bounds = aabb_grow(bounds, ROUNDING_SHARE * farthest);
    if (state == PHYS_STATIC_STATE) {
        collider->box = bounds;
        return true;
    }
    const phys_delta_pose *prediction = &world->predictions.items[state];
    phys_aabb ahead = covered(bounds, prediction->translation, prediction->angle, collider->swing);
    phys_aabb behind =
        covered(bounds, vec3_negate(delta->translation), delta->angle, collider->swing);
    if (!vec3_is_zero(detour)) {
        behind = aabb_union(behind, covered(bounds, detour, delta->angle, collider->swing));
    }
    phys_aabb needed = aabb_grow(aabb_union(ahead, behind), world->margin);

    float size = vec3_largest(aabb_half_extents(bounds));
    float padding = float_min(PADDING_SHARE * size, MOST_PADDING);
    phys_vec3 further = at_most(vec3_scale(prediction->translation, STEPS_AHEAD), 2 * size);
    phys_aabb roomy = aabb_grow(aabb_sweep(needed, further), padding);
    if (aabb_contains(collider->box, needed) && girth(collider->box) <= girth(roomy) + size) {
        return false;
    }
    collider->box = roomy;
    return true;
}
