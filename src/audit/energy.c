// An island's kinetic energy after a step is at most what it had before, plus the work of gravity
// and of motors, plus what it has lately lost: contacts and joints yield a little, and give that
// back.
#include "audit/auditor.h"

// The share of lost energy that may still come back one step later.
#define CREDIT_KEPT 0.9

// What the solver's own error may add in a step: a share of the energy, a lift (m) and a speed
// (m/s). None of it is carried over.
#define SLACK_SHARE 0.05
#define SLACK_LIFT 0.005
#define SLACK_SPEED 0.1

enum { MOST_NAMED = 4 };

static double kinetic_energy(const sample_body *body, phys_quat rotation) {
    dvec3 v = dvec3_of(body->def.velocity);
    dvec3 w = dvec3_unrotate(rotation, dvec3_of(body->def.angular_velocity));
    const phys_mat3 *inertia = &body->mass.inertia;
    dvec3 momentum = {dvec3_dot(dvec3_of(inertia->x), w), dvec3_dot(dvec3_of(inertia->y), w),
                      dvec3_dot(dvec3_of(inertia->z), w)};
    return 0.5 * (body->mass.mass * dvec3_dot(v, v) + dvec3_dot(momentum, w));
}

static dvec3 centre_of(const sample_body *body) {
    return dvec3_transform(body->def.position, body->def.rotation, dvec3_of(body->mass.centre));
}

static void add_body(auditor *audit, size_t slot) {
    const sample_body *before = &audit->before.bodies.items[slot];
    const sample_body *after = &audit->after.bodies.items[slot];
    island *whole = island_of(audit, slot);
    double mass = after->mass.mass;
    dvec3 gravity =
        dvec3_add_scaled((dvec3){0}, dvec3_of(audit->settings.gravity), after->def.gravity_scale);
    whole->mass += mass;
    whole->energy_before += kinetic_energy(before, before->def.rotation);
    // A lock holds a body's spin steady as it turns, with whatever torque that takes.
    whole->energy_after +=
        kinetic_energy(after, (after->def.lock_rotation ? before : after)->def.rotation);
    whole->credit += audit->histories.items[slot].credit;
    whole->gravity_work +=
        mass * dvec3_dot(gravity, dvec3_sub(centre_of(after), centre_of(before)));
    whole->pull += mass * dvec3_dot(gravity, gravity);
    whole->slack +=
        mass * (dvec3_length(gravity) * (SLACK_LIFT + rounding_at(after->def.position)) +
                0.5 * SLACK_SPEED * SLACK_SPEED);
}

// Removing overlap and drift lifts bodies without slowing them, so the heights cannot be trusted
// then. Whatever its path, gravity cannot do more than speed the whole island straight ahead.
static double budget_of(const auditor *audit, const island *whole) {
    double work = whole->gravity_work;
    if (whole->overlapped || whole->jointed) {
        double gain = sqrt(whole->pull) / audit->settings.hz;
        work = gain * (sqrt(2 * whole->energy_before) + 0.5 * gain);
    }
    return whole->energy_before + whole->credit + whole->motor_work + work;
}

static bool fail(auditor *audit, const island *whole, double budget) {
    text names = {0};
    uint32_t named = 0;
    for (size_t i = 0; i < audit->after.bodies.count && named < MOST_NAMED; i++) {
        if (island_of(audit, i) == whole) {
            text_format(&names, "%s%s", named++ > 0 ? ", " : "",
                        audit_body_name(audit, 0, &audit->after.bodies.items[i]));
        }
    }
    if (whole->size > named) {
        text_format(&names, " and %u more", whole->size - named);
    }
    audit_fail(audit, INVARIANT_ENERGY,
               "the kinetic energy of %s went from %.4g J to %.4g J, and only %.4g J is explained",
               text_string(&names), whole->energy_before, whole->energy_after, fmax(budget, 0));
    text_free(&names);
    return false;
}

bool energy_check(auditor *audit) {
    const sample_body *bodies = audit->after.bodies.items;
    for (size_t i = 0; i < audit->after.bodies.count; i++) {
        if (body_is(&bodies[i], PHYS_BODY_DYNAMIC)) {
            add_body(audit, i);
        }
    }
    for (size_t i = 0; i < audit->after.bodies.count; i++) {
        if (!body_is(&bodies[i], PHYS_BODY_DYNAMIC)) {
            continue;
        }
        const island *whole = island_of(audit, i);
        double budget = budget_of(audit, whole), spare = budget - whole->energy_after;
        if (!whole->driven && -spare > whole->slack + SLACK_SHARE * whole->energy_before) {
            return fail(audit, whole, budget);
        }
        audit->histories.items[i].credit =
            CREDIT_KEPT * (spare > 0 ? spare : 0) * bodies[i].mass.mass / whole->mass;
    }
    return true;
}
