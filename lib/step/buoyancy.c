// Buoyancy is a spring whose stiffness has no bound as a body gets lighter, so it is implicit: the
// load Q that acts for the step is the one found at the pose to which Q itself takes the body,
//     Q = buoyancy(x - (1 - theta) v h + theta (v dt + f (a + M^-1 Q))),
// where f is how far a unit acceleration moves it in a step, and h is the sub-step. Theta is 1/2
// for a soft spring, which keeps its energy, and tends to 1 for a stiff one, which would gain
// energy at the surface.
// It is solved by steepest descent, with regula falsi along each line.
//
// The spring resists contacts and joints as well. To the solver, that is a mass which is added for
// the step: theta f times its stiffness.
#include "step/buoyancy.h"

#include "collide/distance.h"
#include "shape/submerged.h"
#include "step/phases.h"
#include "world/motion_state.h"
#include "world/traits.h"

typedef struct swimmer {
    const phys_world *world;
    const phys_body *body;
    float volume; // Of all its solids.
    float inverse_mass;
    float lead;            // Theta f (s^2).
    float ahead;           // Theta dt - (1 - theta) h (s).
    phys_vec3 shift, turn; // To the pose at which buoyancy is found, if there were none.
} swimmer;

// A fluid as one solid meets it.
typedef struct bath {
    const phys_fluid *fluid;
    float level;  // Of its surface, above the solid's centre of mass.
    float rising; // How fast that is (m/s).
    uint32_t serial;
} bath;

static float extent_along(const phys_collider *collider, phys_vec3 direction) {
    return phys_shape_height(&collider->shape, quat_unrotate(collider->pose.rotation, direction));
}

// Whether a solid that is above a fluid will be in it after this step. To wait until it is would
// let it get under for nothing, and so gain energy.
static bool will_dive(const phys_world *world, const phys_pair *pair, const phys_collider *solid,
                      const phys_collider *trigger, float level) {
    phys_sides sides = sides_of(world, pair, world->predictions.items);
    float bottom = vec3_dot(world->up, solid->arm) - extent_along(solid, vec3_negate(world->up));
    if (pair->gap >= sides_closing(&sides, pair) || bottom < level - SWEEP_TOLERANCE) {
        return false;
    }
    const phys_delta_pose *delta = solid == sides.b ? sides.delta_b : sides.delta_a;
    phys_vec3 way = vec3_scale(sides_translation(&sides), solid == sides.b ? 1 : -1);
    phys_quat turn = phys_quat_from_turn(delta->turn);
    phys_pose ahead = {vec3_add(way, quat_rotate(turn, solid->arm)),
                       quat_mul(turn, solid->pose.rotation)};
    phys_closest_points closest;
    phys_find_closest(&trigger->shape, collider_pose_about(trigger, solid->centre), &solid->shape,
                      ahead, 0, &closest);
    return closest.distance < 0;
}

static bool find_bath(const phys_world *world, const phys_collider *solid, uint32_t end,
                      bath *out) {
    const phys_pair *pair = pair_at(world, end_pair(end));
    if (pair->kind != PAIR_TRIGGER || solid->trigger) {
        return false;
    }
    const phys_collider *other = collider_at(world, pair->colliders[1 - end_side(end)]);
    *out = (bath){.fluid = fluid_of(world, other), .serial = other->serial};
    if (!out->fluid) {
        return false;
    }
    out->level = vec3_dot(world->up, collider_pose_about(other, solid->centre).position) +
                 extent_along(other, world->up);
    out->rising = vec3_dot(world->up, state_at(world, pair->states[1 - end_side(end)])->velocity);
    return pair->gap < 0 || will_dive(world, pair, solid, other, out->level);
}

// What one fluid does to one solid.
typedef struct share {
    uint32_t serial; // Of the trigger.
    phys_vec3 flow;
    float displaced; // (kg)
    float drag;      // Times the volume that is under.
    phys_vec3 arm;   // From the centre of mass to the centre of that volume.
} share;

static bool is_stronger(const share *a, const share *b) {
    return a->displaced != b->displaced ? a->displaced > b->displaced
           : a->drag != b->drag         ? a->drag > b->drag
                                        : a->serial < b->serial;
}

// Only the strongest counts, so that a lake may be made of triggers that overlap.
static share share_of(const swimmer *s, const phys_collider *solid, float rise, phys_quat turn) {
    const phys_world *world = s->world;
    phys_pose pose = {quat_rotate(turn, solid->arm), quat_mul(turn, solid->pose.rotation)};
    share strongest = {0};
    FOR_PAIR_ENDS(end, world, solid) {
        bath in;
        if (find_bath(world, solid, end, &in)) {
            phys_submerged under = phys_shape_submerged(
                &solid->shape, quat_unrotate(pose.rotation, world->up),
                in.level + in.rising * s->ahead - rise - vec3_dot(world->up, pose.position));
            share found = {.serial = in.serial,
                           .flow = in.fluid->velocity,
                           .displaced = in.fluid->density * under.volume,
                           .drag = in.fluid->drag * under.volume,
                           .arm = pose_apply(pose, under.centre)};
            strongest = is_stronger(&found, &strongest) ? found : strongest;
        }
    }
    return strongest;
}

// A load, and the acceleration that it gives, have the same form.
typedef struct load {
    phys_vec3 linear, angular;
} load;

static load load_add_scaled(load a, load b, float s) {
    return (load){vec3_add_scaled(a.linear, b.linear, s), vec3_add_scaled(a.angular, b.angular, s)};
}

static load response(const swimmer *s, load q) {
    return (load){vec3_unlocked(s->body->position_locks, vec3_scale(q.linear, s->inverse_mass)),
                  sym3_apply(state_at(s->world, s->body->state)->inverse_inertia, q.angular)};
}

// a . M^-1 b
static float product(const swimmer *s, load a, load b) {
    load gain = response(s, b);
    return vec3_dot(a.linear, gain.linear) + vec3_dot(a.angular, gain.angular);
}

// Finds the immersion at the pose that a load leads to. Returns by how much it exceeds that load.
static load excess_over(const swimmer *s, load q, phys_immersion *out) {
    const phys_world *world = s->world;
    load gain = response(s, q);
    float rise = vec3_dot(world->up, vec3_add_scaled(s->shift, gain.linear, s->lead));
    phys_vec3 turn = vec3_add_scaled(s->turn, gain.angular, s->lead);
    phys_quat rotation =
        float_is_finite(vec3_length(turn)) ? phys_quat_from_turn(turn) : QUAT_IDENTITY;
    *out = (phys_immersion){0};
    FOR_COLLIDERS(slot, world, s->body) {
        share part = share_of(s, collider_at(world, slot), rise, rotation);
        phys_vec3 lift = vec3_scale(world->def.gravity, -part.displaced);
        out->force = vec3_add(out->force, lift);
        out->torque = vec3_add(out->torque, vec3_cross(part.arm, lift));
        if (part.drag > 0) {
            out->damping += part.drag;
            out->flow = vec3_lerp(out->flow, part.flow, part.drag / out->damping);
        }
    }
    out->damping = out->damping > 0 ? out->damping / s->volume : 0;
    return load_add_scaled((load){out->force, out->torque}, q, -1);
}

// Adds as much of the excess to the load as leaves none along that line. Returns what is left.
static load descend(const swimmer *s, load *q, load excess, phys_immersion *out) {
    float start = product(s, excess, excess);
    float near = 0, near_slope = start, far = 1, at = 1;
    load left = excess_over(s, load_add_scaled(*q, excess, far), out);
    float far_slope = product(s, left, excess), slope = far_slope;
    for (int i = 0;
         i < BUOYANCY_LINE_STEPS && far_slope < 0 && fabsf(slope) > BUOYANCY_TOLERANCE * start;
         i++) {
        at = near + (far - near) * near_slope / (near_slope - far_slope);
        left = excess_over(s, load_add_scaled(*q, excess, at), out);
        float last = slope;
        slope = product(s, left, excess);
        float stuck = i > 0 && (slope > 0) == (last > 0) ? 0.5f : 1; // The Illinois rule.
        if (slope > 0) {
            near = at;
            near_slope = slope;
            far_slope *= stuck;
        } else {
            far = at;
            far_slope = slope;
            near_slope *= stuck;
        }
    }
    *q = load_add_scaled(*q, excess, at);
    return left;
}

// Whether a fluid reaches the solid; and if so, the greatest density that does.
static bool is_bathed(const phys_world *world, const phys_collider *solid, float *density) {
    bool any = false;
    FOR_PAIR_ENDS(end, world, solid) {
        bath found;
        if (find_bath(world, solid, end, &found)) {
            *density = float_max(*density, found.fluid->density);
            any = true;
        }
    }
    return any;
}

static float displaced_at(const swimmer *s, float rise) {
    float displaced = 0;
    FOR_COLLIDERS(slot, s->world, s->body) {
        displaced += share_of(s, collider_at(s->world, slot), rise, QUAT_IDENTITY).displaced;
    }
    return displaced;
}

// The stiffness is the mean between where the body coasts to, and where its load takes it.
static float ballast_of(const swimmer *s, load q) {
    const phys_world *world = s->world;
    float from = s->ahead * vec3_dot(world->up, state_at(world, s->body->state)->velocity);
    float to = vec3_dot(world->up, vec3_add_scaled(s->shift, response(s, q).linear, s->lead));
    float low = float_min(from, to), span = float_max(fabsf(to - from), LEAST_INTRUSION);
    float change = float_max(displaced_at(s, low) - displaced_at(s, low + span), 0);
    return s->lead * vec3_length(world->def.gravity) * change / span * s->inverse_mass;
}

static swimmer swimmer_of(const phys_world *world, const phys_body *body, float density) {
    const phys_motion_state *state = state_at(world, body->state);
    swimmer s = {.world = world, .body = body};
    s.inverse_mass = state->inverse_mass;
    float waterplane = 0; // A mean over its height (m^2).
    FOR_COLLIDERS(slot, world, body) {
        phys_collider room;
        const phys_collider *solid = collider_in_place(world, slot, &room);
        if (!solid->trigger) {
            phys_shape_mass whole = phys_shape_mass_of(&solid->shape);
            float volume = whole.volume + whole.area * SHELL_THICKNESS;
            float height =
                extent_along(solid, world->up) + extent_along(solid, vec3_negate(world->up));
            s.volume += volume;
            waterplane += volume / float_max(height, SWEEP_TOLERANCE);
        }
    }
    // (omega dt)^2, for its bobbing.
    float phase = density * vec3_length(world->def.gravity) * waterplane * s.inverse_mass *
                  world->dt * world->dt;
    float theta = 1 - 0.5f / (1 + phase);
    s.lead = theta * fall_factor(world);
    // A refined island is likely to be so again. To take its sub-steps for longer than they are
    // would add energy, and for shorter only damps.
    float substep = activity_at(world, body->state)->refined ? 0 : world->solver.settings.substep;
    s.ahead = theta * world->dt - (1 - theta) * substep;
    s.shift = vec3_add_scaled(vec3_scale(state->velocity, s.ahead), state->acceleration, s.lead);
    s.turn = vec3_add_scaled(vec3_scale(state->angular_velocity, s.ahead),
                             state->angular_acceleration, s.lead);
    return s;
}

bool phys_find_immersion(const phys_world *world, const phys_body *body, phys_immersion *out) {
    float density = 0;
    bool bathed = false;
    FOR_PLACED_COLLIDERS(slot, world, body) {
        bathed |= is_bathed(world, collider_at(world, slot), &density);
    }
    if (!bathed) {
        return false;
    }
    swimmer s = swimmer_of(world, body, density);
    load q = {0}, excess = excess_over(&s, q, out);
    for (int i = 0;
         i < BUOYANCY_DESCENTS &&
         product(&s, excess, excess) > BUOYANCY_TOLERANCE * BUOYANCY_TOLERANCE * product(&s, q, q);
         i++) {
        excess = descend(&s, &q, excess, out);
    }
    out->force = q.linear;
    out->torque = q.angular;
    out->ballast = ballast_of(&s, q);
    return true;
}
