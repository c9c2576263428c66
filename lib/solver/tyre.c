// A wheel's suspension, tyre and brake.
//
// The tyre is the linear model: its force is load * stiffness * slip speed / rolling speed, within
// the circle of friction. That is a damper, and an ever stiffer one as the wheel slows, so it is
// integrated implicitly, and at a standstill it is static friction.
#include "solver/coupled.h"

#include "math/trig.h"

enum { CHASSIS, GROUND, NEWTON_STEPS = 6 };

static phys_screw wrench_of(const phys_tyre *tyre, unsigned side, unsigned row) {
    phys_vec3 force = vec3_scale(tyre->directions[row], side == CHASSIS ? 1 : -1);
    return (phys_screw){force, vec3_cross(tyre->arms[side], force)};
}

// Of the chassis at the contact, over the ground's surface.
static float speed_along(const phys_workspace *space, const phys_coupling *coupling, unsigned row) {
    const phys_tyre *tyre = &coupling->tyre;
    float speed = row == TYRE_NORMAL ? 0 : -vec3_dot(tyre->directions[row], tyre->surface_velocity);
    for (unsigned side = 0; side < 2; side++) {
        speed += screw_dot(wrench_of(tyre, side, row),
                           phys_coupled_velocity(space, coupling->states[side]));
    }
    return speed;
}

static void push(phys_workspace *space, phys_coupling *coupling, unsigned row, float impulse) {
    for (unsigned side = 0; side < 2; side++) {
        phys_coupled_push(space, coupling->states[side], wrench_of(&coupling->tyre, side, row),
                          impulse);
    }
}

static void push_all(phys_workspace *space, phys_coupling *coupling, float sign) {
    for (unsigned row = 0; row < TYRE_ROWS; row++) {
        push(space, coupling, row, sign * coupling->tyre.impulses[row]);
    }
}

// Returns the speed that this changed.
static float set_impulse(phys_workspace *space, phys_coupling *coupling, unsigned row, float to) {
    phys_tyre *tyre = &coupling->tyre;
    float change = to - tyre->impulses[row];
    push(space, coupling, row, change);
    tyre->impulses[row] = to;
    return fabsf(change) * tyre->responses[row];
}

static void aim(const phys_workspace *space, phys_coupling *coupling) {
    phys_tyre *tyre = &coupling->tyre;
    phys_quat rotation = phys_coupled_rotation(space, coupling->states[CHASSIS]);
    phys_vec3 up = quat_rotate(rotation, tyre->up), axle = quat_rotate(rotation, tyre->axle);
    phys_vec3 mount = quat_rotate(rotation, tyre->mount), normal = tyre->normal;
    phys_screw ground = phys_coupled_displacement(space, coupling->states[GROUND]);
    phys_vec3 moved =
        vec3_sub(phys_coupled_displacement(space, coupling->states[CHASSIS]).linear, ground.linear);
    phys_vec3 offset = vec3_add(tyre->ground_offset, moved);
    float tilt = vec3_dot(normal, vec3_cross(ground.angular, vec3_add(offset, mount)));
    tyre->lean = float_max(vec3_dot(normal, up), LEAST_WHEEL_LEAN);
    tyre->compression =
        (tyre->level + tilt - vec3_dot(normal, vec3_add(moved, mount))) / tyre->lean;

    phys_vec3 along = vec3_normalize_or(vec3_cross(axle, normal), vec3_perpendicular(normal));
    phys_vec3 centre = vec3_add_scaled(mount, up, float_clamp(tyre->compression, 0, tyre->travel));
    tyre->directions[TYRE_NORMAL] = normal;
    tyre->directions[TYRE_ALONG] = along;
    tyre->directions[TYRE_ACROSS] = vec3_cross(normal, along);
    tyre->arms[CHASSIS] = vec3_add_scaled(centre, vec3_cross(axle, along), tyre->radius);
    // Velocities are those of the coming move, so surfaces are to agree half way along it.
    phys_vec3 passing = vec3_sub(phys_coupled_velocity(space, coupling->states[CHASSIS]).linear,
                                 phys_coupled_velocity(space, coupling->states[GROUND]).linear);
    tyre->arms[GROUND] = vec3_add_scaled(vec3_add(tyre->arms[CHASSIS], offset), passing,
                                         0.5f * space->settings.substep);
    for (unsigned row = 0; row < TYRE_ROWS; row++) {
        tyre->responses[row] = 0;
        for (unsigned side = 0; side < 2; side++) {
            phys_screw wrench = wrench_of(tyre, side, row);
            tyre->responses[row] +=
                screw_dot(wrench, phys_coupled_response(space, coupling->states[side], wrench));
        }
    }
}

// An anti-roll bar lifts a wheel that hangs free until its own spring holds it.
static float suspension_force(const phys_coupling *coupling) {
    const phys_tyre *tyre = &coupling->tyre, *other = &coupling[tyre->partner].tyre;
    float own = float_min(tyre->compression, tyre->travel), force = tyre->stiffness * own;
    if (tyre->bar > 0) {
        float lifted = float_max(own, 0) * tyre->bar / (tyre->bar + other->stiffness);
        float borne = other->grounded ? float_min(other->compression, other->travel) : 0;
        force += tyre->bar * (own - float_max(lifted, borne));
    }
    return force;
}

static void begin(phys_workspace *space, phys_coupling *coupling) {
    phys_tyre *tyre = &coupling->tyre;
    float h = space->settings.substep;
    tyre->free_spin = tyre->spin + h * tyre->torque / tyre->inertia;
    if (!tyre->grounded) {
        float slowing = h * tyre->brake / tyre->inertia;
        tyre->spin = tyre->free_spin - float_clamp(tyre->free_spin, -slowing, slowing);
        return;
    }
    // As explicit as is stable, like a joint's spring.
    float force = suspension_force(coupling), squared = tyre->lean * tyre->lean;
    float stiffness = h * h * (tyre->stiffness + 2 * tyre->bar) / squared;
    float implicit = float_min(0.5f * stiffness * tyre->responses[TYRE_NORMAL] * tyre->company, 1);
    bool bears = tyre->compression > 0 && force >= 0;
    tyre->pull = bears ? h * force / tyre->lean : 0;
    tyre->drag = bears ? h * tyre->damping / squared + implicit * stiffness : 0;
    push_all(space, coupling, 1);
}

// What the relaxed solve takes back must be what the biased one gave.
static void follow(phys_workspace *space, phys_coupling *coupling) {
    push_all(space, coupling, -1);
    aim(space, coupling);
    push_all(space, coupling, 1);
}

static void end(phys_workspace *space, phys_coupling *coupling) {
    phys_tyre *tyre = &coupling->tyre;
    tyre->load += tyre->impulses[TYRE_NORMAL];
    tyre->roll += tyre->spin * space->settings.substep;
}

static void store(phys_workspace *space, phys_coupling *coupling) {
    phys_tyre *tyre = &coupling->tyre;
    float along = speed_along(space, coupling, TYRE_ALONG);
    float rolling = float_max(fabsf(along), LEAST_ROLLING_SPEED);
    tyre->slip_ratio = (tyre->spin * tyre->radius - along) / rolling;
    tyre->slip_angle = phys_atan2(speed_along(space, coupling, TYRE_ACROSS), rolling);
    raise_burden(&space->next_burdens[coupled_body(space, coupling->states[GROUND])],
                 tyre->impulses[TYRE_NORMAL] / (BURDEN_ACCELERATION * space->settings.substep));
}

void phys_tyre_run(phys_workspace *space, phys_coupling *coupling, phys_coupling_pass pass) {
    if (pass == COUPLING_BEGIN) {
        begin(space, coupling);
    } else if (pass == COUPLING_END) {
        end(space, coupling);
    } else if (coupling->tyre.grounded && pass == COUPLING_STORE) {
        store(space, coupling);
    } else if (coupling->tyre.grounded && pass == COUPLING_LOAD) {
        aim(space, coupling);
    } else if (coupling->tyre.grounded && pass == COUPLING_FOLLOW) {
        follow(space, coupling);
    }
}

// The spring and damper only push, and at the end of its travel there is a hard stop.
static float solve_suspension(phys_workspace *space, phys_coupling *coupling, bool biased) {
    const phys_tyre *tyre = &coupling->tyre;
    float response = tyre->responses[TYRE_NORMAL], h = space->settings.substep;
    float free = speed_along(space, coupling, TYRE_NORMAL) - response * tyre->impulses[TYRE_NORMAL];
    float sprung = (tyre->pull - tyre->drag * free) / (1 + tyre->drag * response);
    float room = (tyre->travel - tyre->compression) * tyre->lean;
    float slowest = room > 0 ? -room / h
                    : biased ? float_min(-room * JOINT_CORRECTION / h, MAX_PUSH_SPEED)
                             : 0;
    float stopped = response > 0 ? (slowest - free) / response : 0;
    return set_impulse(space, coupling, TYRE_NORMAL, float_max(float_max(sprung, stopped), 0));
}

// The impulses -slip / (response + give), with the least give that keeps them within the limit.
// Newton's method on the inverse of their length (More and Sorensen 1983) needs few steps.
static void grip(const float slips[2], const float responses[2], float limit, float impulses[2]) {
    float give = 0, length = 0;
    for (unsigned step = 0; step < NEWTON_STEPS; step++) {
        float slope = 0;
        for (unsigned i = 0; i < 2; i++) {
            float response = responses[i] + give;
            impulses[i] = response > 0 ? -slips[i] / response : 0;
            slope += response > 0 ? impulses[i] * impulses[i] / response : 0;
        }
        length = sqrtf(impulses[0] * impulses[0] + impulses[1] * impulses[1]);
        if (!(length > limit && slope > 0)) {
            return;
        }
        give += length * length / slope * (length - limit) / limit;
    }
    impulses[0] *= limit / length;
    impulses[1] *= limit / length;
}

// The wheel is first taken to be held by its brake. If that takes more than the brake has, it
// turns.
static float solve_tread(phys_workspace *space, phys_coupling *coupling) {
    phys_tyre *tyre = &coupling->tyre;
    float load = tyre->impulses[TYRE_NORMAL], limit = tyre->friction * load, r = tyre->radius;
    float brake = space->settings.substep * tyre->brake + tyre->rolling_resistance * r * load;
    float along = speed_along(space, coupling, TYRE_ALONG), impulses[2] = {0, 0};
    float slips[2] = {along - tyre->responses[TYRE_ALONG] * tyre->impulses[TYRE_ALONG],
                      speed_along(space, coupling, TYRE_ACROSS) -
                          tyre->responses[TYRE_ACROSS] * tyre->impulses[TYRE_ACROSS]};
    float responses[2] = {tyre->responses[TYRE_ALONG], tyre->responses[TYRE_ACROSS]};
    bool grips = limit > FLT_MIN;
    if (grips) {
        responses[0] += fabsf(along) / (load * tyre->slip_stiffness);
        responses[1] += fabsf(along) / (load * tyre->cornering_stiffness);
        grip(slips, responses, limit, impulses);
    }
    float needed = r * impulses[0] - tyre->inertia * tyre->free_spin;
    tyre->spin = 0;
    if (fabsf(needed) > brake) {
        float braked = tyre->free_spin + (needed > 0 ? brake : -brake) / tyre->inertia;
        slips[0] -= r * braked;
        responses[0] += r * r / tyre->inertia;
        if (grips) {
            grip(slips, responses, limit, impulses);
        }
        tyre->spin = braked - r * impulses[0] / tyre->inertia;
    }
    float changed = set_impulse(space, coupling, TYRE_ALONG, impulses[0]);
    return changed + set_impulse(space, coupling, TYRE_ACROSS, impulses[1]);
}

float phys_tyre_solve(phys_workspace *space, phys_coupling *coupling, bool biased) {
    if (!coupling->tyre.grounded) {
        return 0;
    }
    float changed = solve_suspension(space, coupling, biased);
    return changed + solve_tread(space, coupling);
}
