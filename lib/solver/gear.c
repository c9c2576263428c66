// A gear: one row, which holds the slip x2 - ratio x1 at zero, where x is a joint's angle or
// travel.
//
// A bare torque would find a body far easier to turn than it is on its hinge, and so take very many
// iterations. So outside a linkage, each joint's part of the row comes with the reaction of its
// locked rows.
#include "solver/coupled.h"

enum { ROWS = 6 };

// A hinge or a slider as it stands now.
typedef struct guide {
    const uint32_t *states;
    phys_vec3 arms[2]; // From each centre of mass to a's anchor.
    phys_vec3 axis;
} guide;

static guide guide_of(const phys_workspace *space, const phys_coupling *coupling, size_t which) {
    const phys_joint *joint = &space->graph->joints.items[coupling->gear.joints[which]];
    guide g = {.states = &coupling->states[2 * which]};
    phys_quat b = phys_coupled_rotation(space, g.states[1]);
    const phys_motion_state *states = space->graph->states.items;
    phys_vec3 apart = vec3_add(vec3_sub(states[g.states[0]].centre, states[g.states[1]].centre),
                               vec3_sub(phys_coupled_displacement(space, g.states[0]).linear,
                                        phys_coupled_displacement(space, g.states[1]).linear));
    g.arms[0] = quat_rotate(phys_coupled_rotation(space, g.states[0]), joint->sides[0].anchor);
    g.arms[1] = vec3_add(apart, g.arms[0]);
    g.axis = quat_rotate(quat_mul(b, joint->frames[1]), vec3_make(1, 0, 0));
    return g;
}

// What an impulse on a, at its anchor, comes to at one body's centre.
static phys_screw wrench_on(const guide *g, unsigned side, phys_screw impulse) {
    impulse.angular = vec3_add(impulse.angular, vec3_cross(g->arms[side], impulse.linear));
    return screw_add_scaled((phys_screw){0}, impulse, side ? -1 : 1);
}

// The speed along one row for a unit of impulse along another.
static float coupling_of(const phys_workspace *space, const guide *g, phys_screw x, phys_screw y) {
    float sum = 0;
    for (unsigned side = 0; side < 2; side++) {
        sum += screw_dot(wrench_on(g, side, x),
                         phys_coupled_response(space, g->states[side], wrench_on(g, side, y)));
    }
    return sum;
}

static phys_screw row_along(phys_vec3 direction, bool slides) {
    return slides ? (phys_screw){direction, VEC3_ZERO} : (phys_screw){VEC3_ZERO, direction};
}

// Gram-Schmidt, in the metric of the inverse mass, leaves a free row that moves no locked one.
static phys_screw guided_impulse(const phys_workspace *space, const guide *g, bool slides) {
    phys_vec3 first = vec3_perpendicular(g->axis), second = vec3_cross(g->axis, first);
    phys_screw rows[ROWS] = {row_along(first, false),     row_along(second, false),
                             row_along(first, true),      row_along(second, true),
                             row_along(g->axis, !slides), row_along(g->axis, slides)};
    float masses[ROWS];
    for (unsigned k = 0; k < ROWS; k++) {
        float whole = coupling_of(space, g, rows[k], rows[k]);
        for (unsigned i = 0; i < k; i++) {
            rows[k] = screw_add_scaled(rows[k], rows[i],
                                       -coupling_of(space, g, rows[k], rows[i]) * masses[i]);
        }
        float left = coupling_of(space, g, rows[k], rows[k]);
        masses[k] = left > LEAST_PIVOT * whole ? 1 / left : 0;
    }
    return rows[ROWS - 1];
}

// As a joint's does, it ignores the bodies' stiffening, and grows as sub-steps shrink.
static float compliance_of(const phys_workspace *space, const phys_coupling *coupling) {
    float response = 0;
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        const phys_motion_state *state = &space->graph->states.items[coupling->states[i]];
        phys_screw rate = coupling->gear.rates[i];
        response += state->inverse_mass * vec3_length_squared(rate.linear) +
                    vec3_dot(rate.angular, sym3_apply(state->inverse_inertia, rate.angular));
    }
    float yield = float_max(fabsf(coupling->gear.slip) * (1 / GEAR_YIELD_SLIP), 1);
    float parts = batch_parts(space->batch);
    return float_min(GEAR_COMPLIANCE * yield * yield, MOST_GEAR_COMPLIANCE) * parts * response;
}

static void aim(const phys_workspace *space, phys_coupling *coupling) {
    phys_gear *gear = &coupling->gear;
    for (unsigned which = 0; which < 2; which++) {
        guide g = guide_of(space, coupling, which);
        float share = which ? 1 : -gear->ratio;
        phys_screw bare = row_along(vec3_scale(g.axis, share), gear->slides[which]);
        gear->impulses[which] =
            gear->linked ? bare
                         : screw_add_scaled((phys_screw){0},
                                            guided_impulse(space, &g, gear->slides[which]), share);
        gear->bare[which] = bare;
        for (unsigned side = 0; side < 2; side++) {
            gear->wrenches[2 * which + side] = wrench_on(&g, side, gear->impulses[which]);
            gear->rates[2 * which + side] = wrench_on(&g, side, bare);
        }
    }
    // The joints may share a body, on which the two parts may even cancel.
    float response = 0, whole = 0;
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        gear->motions[i] = phys_coupled_response(space, coupling->states[i], gear->wrenches[i]);
        whole += screw_dot(gear->rates[i],
                           phys_coupled_response(space, coupling->states[i], gear->rates[i]));
        for (unsigned k = 0; k < PHYS_COUPLED_STATES; k++) {
            response += coupling->states[k] == coupling->states[i]
                            ? screw_dot(gear->wrenches[k], gear->motions[i])
                            : 0;
        }
    }
    gear->mass = response > LEAST_PIVOT * whole ? 1 / response : 0;
    gear->compliance = gear->linked ? compliance_of(space, coupling) : 0;
}

static void gain(const phys_workspace *space, phys_spatial *array, const phys_coupling *coupling,
                 float impulse) {
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        uint32_t body = coupled_body(space, coupling->states[i]);
        if (body != PHYS_STATIC_BODY) {
            spatial_gain(&array[body], coupling->gear.motions[i], impulse);
        }
    }
}

static void report(phys_gear *gear, float impulse) {
    for (unsigned which = 0; which < 2; which++) {
        phys_screw reaction = screw_add_scaled(gear->impulses[which], gear->bare[which], -1);
        gear->reactions[which] = screw_add_scaled(gear->reactions[which], reaction, impulse);
    }
    gear->felt = screw_add_scaled(gear->felt, gear->bare[0], impulse);
}

// In a linkage, a gear's impulse is part of the bodies' warm start, like the joints' that answer
// it. An impact sees to the coasting velocities itself.
static void push(phys_workspace *space, phys_coupling *coupling, float impulse, bool in_impact) {
    gain(space, space->velocities, coupling, impulse);
    gain(space, space->coasting, coupling, in_impact || coupling->gear.linked ? 0 : impulse);
    report(&coupling->gear, impulse);
}

static void begin(phys_workspace *space, phys_coupling *coupling) {
    phys_gear *gear = &coupling->gear;
    gear->bias = float_clamp(gear->slip * (JOINT_CORRECTION / space->settings.substep),
                             -JOINT_CORRECTION_SPEED, JOINT_CORRECTION_SPEED);
    if (gear->linked && space->time > 0) {
        report(gear, gear->impulse);
    } else if (gear->linked || gear->mass > 0) {
        push(space, coupling, gear->impulse, false);
    }
}

// The slip is summed from the moves, so a body that the user puts elsewhere leaves none.
static void count_slip(const phys_workspace *space, phys_coupling *coupling) {
    phys_gear *gear = &coupling->gear;
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        phys_screw moved = phys_coupled_displacement(space, coupling->states[i]);
        phys_screw move = screw_add_scaled(moved, gear->moved[i], -1);
        gear->slip += 0.5f * screw_dot(gear->rates[i], move);
    }
}

static void aim_again(phys_workspace *space, phys_coupling *coupling) {
    float warm = coupling->gear.linked ? coupling->gear.impulse : 0;
    gain(space, space->coasting, coupling, warm);
    aim(space, coupling);
    gain(space, space->coasting, coupling, -warm);
}

static void follow(phys_workspace *space, phys_coupling *coupling) {
    count_slip(space, coupling); // Half along the old rows, and half along the new.
    aim_again(space, coupling);
    count_slip(space, coupling);
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        coupling->gear.moved[i] = phys_coupled_displacement(space, coupling->states[i]);
    }
}

// What bears on one of its bodies bears on all, and its force on a rack is a thrust.
static void load(phys_workspace *space, phys_coupling *coupling) {
    aim(space, coupling);
    float burden = 0;
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        burden = float_max(burden, space->masses[coupled_body(space, coupling->states[i])].burden);
    }
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        uint32_t body = coupled_body(space, coupling->states[i]);
        float ease = space->masses[body].inverse_mass;
        float thrust = fabsf(coupling->gear.impulse) * vec3_length(coupling->gear.rates[i].linear) /
                       (BURDEN_ACCELERATION * space->settings.substep);
        float borne = float_max(BURDEN_KEPT * burden, thrust);
        if (borne * ease > LEAST_BURDEN_RATIO) {
            raise_burden(
                &space->next_burdens[body],
                float_max(BURDEN_KEPT * burden, float_min(thrust, MOST_THRUST_RATIO / ease)));
        }
    }
}

// A joint with no dynamic body is in no batch, and reports nothing.
static void store(const phys_workspace *space, const phys_coupling *coupling) {
    const phys_gear *gear = &coupling->gear;
    phys_joint *joints = space->graph->joints.items;
    joints[gear->slot].memory = (phys_joint_memory){.angle = gear->slip,
                                                    .warm_drive = gear->impulse,
                                                    .step_linear = gear->felt.linear,
                                                    .step_angular = gear->felt.angular};
    for (unsigned which = 0; which < 2; which++) {
        phys_joint *joint = &joints[gear->joints[which]];
        if (joint->edge != PHYS_NONE) {
            joint->memory.step_linear =
                vec3_add(joint->memory.step_linear, gear->reactions[which].linear);
            joint->memory.step_angular =
                vec3_add(joint->memory.step_angular, gear->reactions[which].angular);
        }
    }
}

void phys_gear_run(phys_workspace *space, phys_coupling *coupling, phys_coupling_pass pass) {
    phys_gear *gear = &coupling->gear;
    switch (pass) {
    case COUPLING_LOAD: load(space, coupling); break;
    case COUPLING_BEGIN: begin(space, coupling); break;
    case COUPLING_UNBIAS: gear->bias = 0; break;
    case COUPLING_FOLLOW: follow(space, coupling); break;
    case COUPLING_STORE: store(space, coupling); break;
    default: break;
    }
}

float phys_gear_error(const phys_workspace *space, const phys_coupling *coupling, bool biased) {
    const phys_gear *gear = &coupling->gear;
    float speed = biased ? gear->bias + gear->compliance * gear->impulse : 0;
    for (unsigned i = 0; i < PHYS_COUPLED_STATES; i++) {
        speed += screw_dot(gear->wrenches[i], phys_coupled_velocity(space, coupling->states[i]));
    }
    return speed;
}

// An impact's impulses are no part of the next warm start.
void phys_gear_push(phys_workspace *space, phys_coupling *coupling, float impulse, bool in_impact) {
    coupling->gear.impulse += in_impact ? 0 : impulse;
    push(space, coupling, impulse, in_impact);
}

float phys_gear_solve(phys_workspace *space, phys_coupling *coupling, bool biased,
                      float relaxation) {
    phys_gear *gear = &coupling->gear;
    float speed = phys_gear_error(space, coupling, biased);
    phys_gear_push(space, coupling, -speed * gear->mass * relaxation, false);
    return gear->mass > 0 ? fabsf(speed) : 0;
}
