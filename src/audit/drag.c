// The most momentum that damping, max_speed, fluids and sleep take from a body or give it in a
// step.
#include "audit/auditor.h"

// The most kinetic energy that an island had within the step, near enough.
static double peak_energy(const island *whole) {
    return greater(whole->energy_before, whole->energy_after) + whole->inner_work +
           2 * whole->mass * whole->support_speed * whole->support_speed;
}

double drag_on(const auditor *audit, const island *whole, size_t slot) {
    const sample_body *body = &audit->before.bodies.items[slot];
    const inputs *given = &audit->histories.items[slot].given;
    double mass = body->mass.mass, push = whole->load * audit->dt;
    double speed = sqrt(2 * peak_energy(whole) / mass) + push / mass;
    double drag = mass * speed * body->def.linear_damping * audit->dt;
    if (speed >= body->def.max_speed) {
        drag += (sqrt(2 * peak_energy(whole) * whole->mass) + push) * audit->settings.substeps;
    }
    if (audit->after.bodies.items[slot].asleep && !body->asleep) {
        drag += mass * audit->settings.sleep_speed;
    }
    if (audit->histories.items[slot].lulled) { // Gravity waits until it wakes.
        drag += dvec3_length(applied_force(audit, slot)) * audit->dt;
    }
    const island *own = &audit->islands.items[slot];
    drag += (own->buoyancy + mass * own->fluid_drag * (speed + own->flow)) * audit->dt;
    return drag + (given->retyped ? dvec3_length(given->force) * audit->dt : 0);
}

void drag_measure(auditor *audit) {
    FOR_ISLANDS(whole, audit) {
        FOR_MEMBERS(slot, audit, whole) { whole->drag += drag_on(audit, whole, slot); }
    }
}

double angular_drag_on(const auditor *audit, const island *whole, size_t slot) {
    const sample_body *body = &audit->before.bodies.items[slot];
    const inputs *given = &audit->histories.items[slot].given;
    double push = dvec3_length(given->torque) * audit->dt;
    double most = sqrt(2 * peak_energy(whole) * most_inertia(body)) + push +
                  whole->load * audit->dt * body->reach;
    double drag = most * body->def.angular_damping * audit->dt;
    if (audit->after.bodies.items[slot].asleep && !body->asleep) {
        drag += most_inertia(body) * audit->settings.sleep_speed / body->reach;
    }
    const island *own = &audit->islands.items[slot];
    double speed = sqrt(2 * peak_energy(whole) / body->mass.mass) + own->flow;
    double wash = own->buoyancy + body->mass.mass * own->fluid_drag * speed;
    drag += (wash * body->reach + most * own->fluid_drag) * audit->dt +
            wheel_moments(audit, whole, slot);
    // A torque is spread over sub-steps in which the inertia turns.
    return drag + push * (given->retyped ? 1 : lesser(whole->turn * audit->settings.substeps, 1));
}
