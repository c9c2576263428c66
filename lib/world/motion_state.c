#include "world/motion_state.h"

#include "tree/span.h"
#include "world/changes.h"
#include "world/mass.h"
#include "world/padding.h"
#include "world/stride.h"
#include "world/wake.h"

// Of the ball around a cube whose half extent is 1.
#define CUBE_RADIUS 1.7321f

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

// What a motion does to one collider: it stays within `turned` as that moves by `shift`.
typedef struct travel {
    span turned;
    lane shift;
} travel;

// For a turn about the centre of mass. No point of a shape without rounding leaves the ball of its
// swing, however wide the turn.
LANE_INLINE span turned_bounds(const phys_collider *collider, span bounds, float angle,
                               float rounding) {
    span grown = span_grow(bounds, float_min(angle, 2) * collider->swing);
    if (collider->shape.type <= PHYS_SHAPE_CAPSULE) {
        return grown;
    }
    lane centre = lane_of_vec3(collider->centre);
    span ball = span_grow((span){centre, centre}, collider->swing + rounding);
    return span_intersection(grown, span_union(ball, bounds));
}

// A part that is far from the centre of mass mostly moves along its tangent:
// |R v - v - turn x v| <= angle^2 |v| / 2.
LANE_INLINE travel travel_of(const phys_collider *collider, span bounds, float size, float rounding,
                             const phys_delta_pose *delta) {
    float radius = CUBE_RADIUS * size, swing = collider->swing, angle = delta->angle;
    if (2 * radius >= swing || angle >= FAITHFUL_TURN) {
        return (travel){turned_bounds(collider, bounds, angle, rounding),
                        lane_of_vec3(delta->translation)};
    }
    phys_vec3 lever = vec3_sub(vec3_of_lane(0.5f * (bounds.low + bounds.high)), collider->centre);
    return (travel){span_grow(bounds, angle * (radius + 0.5f * angle * (swing + radius))),
                    lane_of_vec3(vec3_add(delta->translation, vec3_cross(delta->turn, lever)))};
}

LANE_INLINE float girth(span box) {
    lane size = box.high - box.low;
    return size[0] + size[1] + size[2];
}

bool phys_collider_refit(const phys_world *world, phys_collider *collider, uint32_t state,
                         const phys_delta_pose *delta, phys_vec3 detour) {
    span bounds = span_of(phys_shape_bounds(&collider->shape, collider->pose));
    lane farthest = lane_max(lane_abs(bounds.low), lane_abs(bounds.high));
    float rounding = ROUNDING_SHARE * vec3_largest(vec3_of_lane(farthest));
    bounds = span_grow(bounds, rounding);
    if (state == PHYS_STATIC_STATE) {
        collider->box = span_box(bounds);
        return true;
    }
    float size = 0.5f * vec3_largest(vec3_of_lane(bounds.high - bounds.low));
    travel next = travel_of(collider, bounds, size, rounding, &world->predictions.items[state]);
    travel last = travel_of(collider, bounds, size, rounding, delta);
    span needed =
        span_union(span_sweep(next.turned, next.shift), span_sweep(last.turned, -last.shift));
    if (!vec3_is_zero(detour)) {
        span turned = turned_bounds(collider, bounds, delta->angle, rounding);
        needed = span_union(needed, span_sweep(turned, lane_of_vec3(detour)));
    }
    needed = span_grow(needed, world->margin);

    lane further = lane_clamp(STEPS_AHEAD * next.shift, lane_splat(-size), lane_splat(size));
    span roomy = span_grow(span_sweep(needed, further), padding_for(size));
    span old = span_of(collider->box);
    if (span_contains(old, needed) && girth(old) <= girth(roomy) + size) {
        return false;
    }
    collider->box = span_box(roomy);
    return true;
}
