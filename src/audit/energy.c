// An island's kinetic energy grows by no more than the work that is done on it.
//
// Each step adds its gain beyond that work to a running excess, of which the share MEMORY is kept.
// So energy that went into a soft contact may soon come back, and a small gain in every step adds
// up. The tolerance is for errors that come and go, and is not added up.
#include "audit/auditor.h"

// ---- Work

// A support's speed includes its spin times the body's reach, which covers rolling resistance.
static double reported_work(const auditor *audit, const constraint *link) {
    double speed = support_speed(audit, link);
    if (speed == 0 || !(link->contact || link->wheel)) {
        return 0;
    }
    double normal = normal_impulse(audit, link), along = friction_impulse(audit, link);
    return speed * (sqrt(normal * normal + along * along) +
                    surface_of(audit, link).rolling_resistance * normal);
}

// Supports that move as one at V do the work V . J, and the island's momentum tells J exactly.
// Others may squeeze it, with impulses that cancel: there the engine's report is needed too.
static double support_work(const auditor *audit, const island *whole) {
    dvec3 velocity;
    if (supports_translate(audit, whole, &velocity)) {
        return dvec3_dot(velocity, whole->impulse) + dvec3_length(velocity) * whole->drag;
    }
    double reported = 0;
    FOR_CONSTRAINTS(link, audit, whole) { reported += reported_work(audit, link); }
    return greater(reported, whole->support_speed * (whole->impulses + whole->drag));
}

// What gravity, forces and torques do.
typedef struct applied {
    double work;  // Along the paths that bodies took (J).
    double power; // The sum of F^2 / m and of T^2 / I, which bounds it on any path.
} applied;

static void add_applied(const auditor *audit, size_t slot, applied *sum) {
    const sample_body *before = &audit->before.bodies.items[slot];
    const sample_body *after = &audit->after.bodies.items[slot];
    const inputs *given = &audit->histories.items[slot].given;
    dvec3 force = applied_force(audit, slot), travel = dvec3_sub(after->centre, before->centre);
    double torque = dvec3_length(given->torque), spin_up = torque / least_inertia(before);
    double spin =
        greater(length_of(before->def.angular_velocity), length_of(after->def.angular_velocity));
    double doubt = given->retyped ? dvec3_length(given->force) : 0;
    double most = dvec3_length(force) + doubt;
    sum->work += dvec3_dot(force, travel) + doubt * dvec3_length(travel) +
                 torque * (spin + 0.5 * spin_up * audit->dt) * audit->dt;
    sum->power += most * most / before->mass.mass + torque * spin_up;
}

// Removing overlap and joint error lifts bodies without slowing them, by the sum of the errors on a
// stack, and more on a lever. Where that is much, a bound that needs no positions is the tighter:
// d sqrt(2 E) / dt <= sqrt(power), by the Cauchy-Schwarz inequality.
static double work_on(const auditor *audit, const island *whole, double stored) {
    applied sum = {0};
    FOR_MEMBERS(slot, audit, whole) { add_applied(audit, slot, &sum); }
    double driven = support_work(audit, whole) + whole->inner_work;
    double by_path = sum.work + whole->load * 2 * (whole->overlap + whole->joint_error);
    double gain = sqrt(sum.power) * audit->dt;
    double at_hand = whole->energy_before + stored + greater(driven, 0);
    double by_speed =
        gain * (sqrt(2 * at_hand) + 0.5 * gain) + whole->load * whole->support_speed * audit->dt;
    return driven + lesser(by_path, by_speed);
}

// ---- Tolerance

// A contact that yields by d under a load N holds N d / 2; twice that is allowed. Overlap that an
// edit made has borne no load, so it holds none.
static void add_contact_energy(auditor *audit, const phys_event *pair) {
    double energy = (double)pair->impulse * audit->settings.hz * pair->penetration;
    const phys_body_id sides[] = {pair->self.body, pair->other.body};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (sides[i].index < audit->after.bodies.count &&
            same_body(audit->after.bodies.items[sides[i].index].id, sides[i])) {
            island_of(audit, sides[i].index)->held_energy += 0.5 * energy;
        }
    }
}

// Semi-implicit Euler conserves E + h F . v / 2 and not E (Hairer, Lubich and Wanner, Geometric
// Numerical Integration, IX.3), and a bounce turns the sign of that term. Likewise a spring's
// energy wavers with its phase in a sub-step, and a spinning body's with the square of its turn.
static double tolerance_of(const auditor *audit, const island *whole) {
    double share =
        ENERGY_SHARE + lesser(whole->spring_phase, 1) + lesser(whole->turn * whole->turn, 1) / 2;
    double tolerance = share * whole->energy_before + whole->held_energy +
                       0.5 * whole->mass * ENERGY_SPEED * ENERGY_SPEED;
    FOR_MEMBERS(slot, audit, whole) {
        const phys_body_def *before = &audit->before.bodies.items[slot].def;
        const phys_body_def *after = &audit->after.bodies.items[slot].def;
        double speed = greater(length_of(before->velocity), length_of(after->velocity));
        tolerance += dvec3_length(applied_force(audit, slot)) *
                     (SOFT_DEPTH + rounding_at(after->position) + speed * audit->substep);
    }
    return tolerance;
}

// ---- The check

static bool check_island(auditor *audit, const island *whole) {
    double carried = 0, tolerance = 0;
    FOR_MEMBERS(slot, audit, whole) {
        carried += MEMORY * audit->histories.items[slot].excess;
        tolerance += MEMORY * audit->histories.items[slot].tolerance;
    }
    tolerance = greater(tolerance, tolerance_of(audit, whole));
    double work = work_on(audit, whole, greater(-carried, 0) + whole->held_energy);
    double allowed = whole->energy_before + work - carried;
    if (whole->energy_after > allowed + tolerance) {
        return audit_fail(audit, INVARIANT_ENERGY,
                          "the kinetic energy of %s went from %.4g J to %.4g J, and %.4g J is "
                          "allowed, with %.4g J of work",
                          audit_island_name(audit, whole), whole->energy_before,
                          whole->energy_after, allowed + tolerance, work);
    }
    FOR_MEMBERS(slot, audit, whole) {
        double share = audit->before.bodies.items[slot].mass.mass / whole->mass;
        audit->histories.items[slot].excess = share * (whole->energy_after - allowed);
        audit->histories.items[slot].tolerance = share * tolerance;
    }
    return true;
}

bool energy_check(auditor *audit) {
    for (size_t i = 0; i < audit->touched.count; i++) {
        add_contact_energy(audit, &audit->touched.items[i].pair);
    }
    FOR_ISLANDS(whole, audit) {
        if (!check_island(audit, whole)) {
            return false;
        }
    }
    return true;
}
