// The work and the angular momentum that a vehicle's wheels can give its body. Tyres and brakes
// only take energy.
#include "audit/auditor.h"

static const sample_wheel *wheel_at(const sample *moment, size_t slot, uint32_t index) {
    return &moment->wheels.items[moment->bodies.items[slot].first_wheel + index];
}

// The drive's work, and what the wheel's spin and its spring gave up.
static double own_work(const auditor *audit, const island *whole, size_t slot, uint32_t index) {
    const phys_wheel_def *def = &wheel_at(&audit->before, slot, index)->def;
    const phys_wheel_state *from = &wheel_at(&audit->before, slot, index)->state;
    const phys_wheel_state *to = &wheel_at(&audit->after, slot, index)->state;
    double torque = fabsf(audit->before.bodies.items[slot].controls.torque * def->drive);
    double spin = greater(fabsf(from->spin), fabsf(to->spin)) + whole->turn / audit->substep;
    double spun =
        0.5 * def->inertia * ((double)from->spin * from->spin - (double)to->spin * to->spin);
    double sprung =
        0.5 * def->stiffness *
        ((double)from->compression * from->compression - (double)to->compression * to->compression);
    return greater(torque * spin * audit->dt + spun, 0) + greater(sprung, 0);
}

// A wheel that is cast onto a kerb is pressed in at once, with no work done on it. So what its
// suspension gives is taken from its load, and from how fast the body rises off the ground.
static double lifting_work(const auditor *audit, const constraint *link) {
    const phys_wheel_state *state = &link->wheel->state;
    const sample *moments[] = {&audit->before, &audit->after};
    double rise = 0;
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        const sample_body *bodies = moments[i]->bodies.items;
        dvec3 parting = dvec3_sub(velocity_at(&bodies[link->body], dvec3_of(state->point)),
                                  velocity_at(&bodies[link->other.index], dvec3_of(state->point)));
        rise = greater(rise, dvec3_dot(parting, dvec3_of(state->normal)));
    }
    return state->load * rise * audit->dt;
}

void wheels_measure(auditor *audit) {
    FOR_ISLANDS(whole, audit) {
        FOR_MEMBERS(slot, audit, whole) {
            for (uint32_t i = 0; i < audit->before.bodies.items[slot].wheel_count; i++) {
                whole->inner_work += own_work(audit, whole, slot, i);
            }
        }
        FOR_CONSTRAINTS(link, audit, whole) {
            whole->inner_work += link->wheel ? lifting_work(audit, link) : 0;
        }
    }
}

// A wheel's own angular momentum changes as it speeds up, and as its axle turns.
double wheel_moments(const auditor *audit, const island *whole, size_t slot) {
    double sum = 0, turn = lesser(whole->turn * audit->settings.substeps, 2);
    for (uint32_t i = 0; i < audit->before.bodies.items[slot].wheel_count; i++) {
        const sample_wheel *from = wheel_at(&audit->before, slot, i);
        double spin = wheel_at(&audit->after, slot, i)->state.spin;
        sum += from->def.inertia * (fabs(spin - from->state.spin) + fabs(spin) * turn);
    }
    return sum;
}
