// Contacts and joints only pass momentum on. So an island keeps what its supports cannot take:
//
//   no support             all of it, linear and angular
//   one plane              that along the plane, but for Coulomb's friction
//   one pivot              the angular momentum about the pivot
//
// and a ball that touches one thing keeps its own angular momentum about that point.
#include <float.h>

#include "audit/auditor.h"

// A normal that turns by more than this in a step is not known between the ends (rad).
#define STEADY_NORMAL 0.1

// ---- Linear momentum

static bool check_linear(auditor *audit, const island *whole) {
    double scale =
        whole->load * audit->dt + whole->impulses + sqrt(2 * whole->energy_before * whole->mass);
    double allowed = LINEAR_SHARE * scale + whole->mass * TRIFLING_SPEED + whole->drag;
    dvec3 impulse = dvec3_without(whole->impulse, whole->locks);
    if (whole->supports == 0) {
        double change = dvec3_length(impulse);
        return change <= allowed ||
               audit_fail(audit, INVARIANT_MOMENTUM,
                          "nothing outside acts on %s, but the momentum changed by %.4g N s, and "
                          "%.4g N s is allowed",
                          audit_island_name(audit, whole), change, allowed);
    }
    dvec3 normal;
    double friction;
    if (!supports_are_plane(audit, whole, &normal, &friction)) {
        return true;
    }
    double press = dvec3_dot(impulse, normal);
    double change = dvec3_length(dvec3_add_scaled(impulse, normal, -greater(press, 0)));
    allowed += FRICTION_MARGIN * friction * (greater(press, 0) + allowed);
    return change <= allowed ||
           audit_fail(audit, INVARIANT_MOMENTUM,
                      "the momentum of %s changed by %.4g N s other than by a push of the plane "
                      "beneath, and a friction of %.3g allows %.4g N s",
                      audit_island_name(audit, whole), change, friction, allowed);
}

// ---- Angular momentum

// A point to take moments about, before the step and after it.
typedef struct origin {
    dvec3 position[2], velocity[2];
    dvec3 acceleration; // By applied forces, if it is the centre of mass.
} origin;

typedef struct balance {
    dvec3 change; // That applied forces and torques do not explain.
    double scale; // The sum of the sizes of its terms.
    double error; // Of levers, and by drag.
} balance;

static void add_moments(const auditor *audit, const island *whole, size_t slot, const origin *about,
                        balance *sum) {
    const sample_body *states[] = {&audit->before.bodies.items[slot],
                                   &audit->after.bodies.items[slot]};
    double mass = states[0]->mass.mass, speed = 0, spin = 0, distance = 0;
    dvec3 force = dvec3_add_scaled(applied_force(audit, slot), about->acceleration, -mass);
    dvec3 torque = audit->histories.items[slot].given.torque;
    const dvec3 levers[] = {dvec3_sub(states[0]->centre, about->position[0]),
                            dvec3_sub(states[1]->centre, about->position[1])};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        dvec3 lever = levers[i];
        dvec3 velocity = dvec3_sub(dvec3_of(states[i]->def.velocity), about->velocity[i]);
        dvec3 own = angular_momentum(states[i]);
        dvec3 orbit = dvec3_scale(dvec3_cross(lever, velocity), mass);
        sum->change = dvec3_add_scaled(sum->change, dvec3_add(own, orbit), i == 0 ? -1 : 1);
        sum->scale += 0.5 * (dvec3_length(own) + dvec3_length(orbit));
        torque = dvec3_add_scaled(torque, dvec3_cross(lever, force), 0.5);
        speed = greater(speed, dvec3_length(velocity));
        spin = greater(spin, length_of(states[i]->def.angular_velocity));
        distance = greater(distance, dvec3_length(lever));
    }
    sum->change = dvec3_add_scaled(sum->change, torque, -audit->dt);

    // A lever is off by what is left of errors, and by how far the body goes while it is held.
    double offset =
        whole->overlap + whole->joint_error + SOFT_DEPTH + rounding_at(states[0]->def.position);
    speed = greater(speed, dvec3_distance(levers[0], levers[1]) / audit->dt);
    double travel = (speed + spin * states[0]->reach) * audit->dt;
    double impulse =
        dvec3_length(constraint_impulse(audit, slot)) + dvec3_length(force) * audit->dt;
    sum->error += offset * mass * speed + (offset + travel) * impulse +
                  angular_drag_on(audit, whole, slot) +
                  (drag_on(audit, whole, slot) + mass * TRIFLING_SPEED) *
                      (distance + travel + states[0]->reach);
}

static origin centre_of_mass(const auditor *audit, const island *whole) {
    origin centre = {0};
    const sample *moments[] = {&audit->before, &audit->after};
    FOR_MEMBERS(slot, audit, whole) {
        for (size_t i = 0; i < COUNT_OF(moments); i++) {
            const sample_body *body = &moments[i]->bodies.items[slot];
            double share = body->mass.mass / whole->mass;
            centre.position[i] = dvec3_add_scaled(centre.position[i], body->centre, share);
            centre.velocity[i] =
                dvec3_add_scaled(centre.velocity[i], dvec3_of(body->def.velocity), share);
        }
        centre.acceleration =
            dvec3_add_scaled(centre.acceleration, applied_force(audit, slot), 1 / whole->mass);
    }
    return centre;
}

// Whether the island hangs by one joint that gives no torque: about any axis, or else about `axis`.
static bool find_pivot(const auditor *audit, const island *whole, origin *pivot, dvec3 *axis) {
    const constraint *link = audit->constraints.items + whole->first_constraint;
    while (!link->support) {
        link++;
    }
    dvec3 velocity;
    if (!link->joint || !supports_translate(audit, whole, &velocity)) {
        return false;
    }
    const phys_joint_def *def = &link->joint->def;
    dvec3 point = dvec3_of(def->a.index == link->body ? def->anchor_b : def->anchor);
    *pivot = (origin){.position = {point, dvec3_add_scaled(point, velocity, audit->dt)},
                      .velocity = {velocity, velocity}};
    *axis = def->type == PHYS_JOINT_HINGE ? dvec3_of(def->axis) : (dvec3){0};
    bool free = !def->limits.enabled && !def->motor.enabled && !def->spring.enabled &&
                !def->drive.enabled && !whole->geared;
    return def->type == PHYS_JOINT_DISTANCE || (def->type == PHYS_JOINT_HINGE && free) ||
           (def->type == PHYS_JOINT_BALL && free && def->cone < 0);
}

static double angular_share(const island *whole) {
    return ANGULAR_SHARE + lesser(whole->turn * whole->turn, 1) + 2 * whole->joint_twist;
}

static bool check_angular(auditor *audit, const island *whole) {
    origin about;
    dvec3 axis = {0};
    if (whole->locks != 0) {
        return true; // A lock on a position is a support at a body's centre.
    }
    if (whole->supports == 0) {
        about = centre_of_mass(audit, whole);
    } else if (whole->supports > 1 || !find_pivot(audit, whole, &about, &axis)) {
        return true;
    }
    balance sum = {0};
    FOR_MEMBERS(slot, audit, whole) {
        if (audit->before.bodies.items[slot].def.lock_rotation) {
            return true; // A lock is a support that gives any torque.
        }
        add_moments(audit, whole, slot, &about, &sum);
    }
    double change =
        dvec3_length(axis) > 0 ? fabs(dvec3_dot(sum.change, axis)) : dvec3_length(sum.change);
    double allowed = angular_share(whole) * sum.scale + sum.error + whole->joint_couple;
    return change <= allowed ||
           audit_fail(audit, INVARIANT_MOMENTUM,
                      "the angular momentum of %s about the %s changed by %.4g N m s more than "
                      "torques explain, and %.4g N m s is allowed",
                      audit_island_name(audit, whole),
                      whole->supports > 0 ? "pivot" : "centre of mass", change, allowed);
}

// ---- Single bodies

static dvec3 angular_impulse(const auditor *audit, size_t slot) {
    dvec3 change = dvec3_sub(angular_momentum(&audit->after.bodies.items[slot]),
                             angular_momentum(&audit->before.bodies.items[slot]));
    return dvec3_add_scaled(change, audit->histories.items[slot].given.torque, -audit->dt);
}

// In free flight no lever is involved, so the tolerance is for the whole flight. The angular
// velocity is what is rounded, which costs the momentum the inertia's condition number.
static bool check_flight(auditor *audit, const island *whole, size_t slot) {
    const sample_body *body = &audit->before.bodies.items[slot];
    history *past = &audit->histories.items[slot];
    double most = greater(dvec3_length(angular_momentum(body)),
                          dvec3_length(angular_momentum(&audit->after.bodies.items[slot]))) +
                  dvec3_length(past->given.torque) * audit->dt;
    past->drift = dvec3_add(past->drift, angular_impulse(audit, slot));
    past->drift_allowed +=
        angular_drag_on(audit, whole, slot) +
        most * FLT_EPSILON * audit->settings.substeps * most_inertia(body) / least_inertia(body);
    past->flight_scale = greater(past->flight_scale, angular_share(whole) * most);
    double allowed =
        past->drift_allowed + past->flight_scale + body->mass.mass * body->reach * TRIFLING_SPEED;
    return dvec3_length(past->drift) <= allowed ||
           audit_fail(audit, INVARIANT_MOMENTUM,
                      "the angular momentum of %s has changed by %.4g N m s in free flight, and "
                      "%.4g N m s is allowed",
                      audit_body_name(audit, 0, body), dvec3_length(past->drift), allowed);
}

// An impulse J at the point r gives the angular impulse r x J. Friction may add a twist, and
// rolling resistance a torque.
static bool check_ball(auditor *audit, const island *whole, size_t slot, const constraint *link) {
    const sample_body *body = &audit->before.bodies.items[slot];
    if (!link->contact || !link->old_contact || body->def.collider_count != 1 ||
        body->def.lock_position != 0 || audit->histories.items[slot].given.placed ||
        audit->histories.items[link->body == slot ? link->other.index : link->body].given.placed) {
        return true;
    }
    const sample_collider *ball = &audit->before.colliders.items[body->first_collider];
    bool first = same_collider(link->contact->self.collider, ball->id);
    sample_collider other = sample_read_collider(
        audit->world, (first ? link->contact->other : link->contact->self).collider);
    dvec3 normal = dvec3_scale(dvec3_of(link->contact->normal), first ? 1 : -1);
    double turn =
        dvec3_distance(dvec3_of(link->contact->normal), dvec3_of(link->old_contact->normal)) +
        greater(length_of(audit->before.bodies.items[other.body.index].def.angular_velocity),
                length_of(audit->after.bodies.items[other.body.index].def.angular_velocity)) *
            audit->dt;
    if (ball->def.shape.type != PHYS_SHAPE_SPHERE || !shape_is_convex(&other.def.shape) ||
        turn > STEADY_NORMAL) {
        return true;
    }
    double radius = ball->def.shape.round.radius;
    dvec3 point = dvec3_add_scaled(dvec3_of(ball->pose.position), normal, radius);
    dvec3 impulse = constraint_impulse(audit, slot);
    dvec3 change = dvec3_sub(angular_impulse(audit, slot),
                             dvec3_cross(dvec3_sub(point, body->centre), impulse));
    double size = dvec3_length(dvec3_cross(change, normal));
    double spin = greater(length_of(body->def.angular_velocity),
                          length_of(audit->after.bodies.items[slot].def.angular_velocity));
    double wobble = dvec3_distance(dvec3_of(ball->pose.position), body->centre) * spin * audit->dt;
    double offset = radius * (turn + ANGULAR_SHARE) + wobble + SOFT_DEPTH +
                    link->contact->penetration + link->old_contact->penetration +
                    rounding_at(body->def.position);
    double arm = greater(body->reach, audit->before.bodies.items[other.body.index].reach);
    double rolling = surface_of(audit, link).rolling_resistance * arm * normal_impulse(audit, link);
    double allowed = offset * dvec3_length(impulse) + FRICTION_MARGIN * rolling +
                     angular_drag_on(audit, whole, slot) +
                     LINEAR_SHARE * dvec3_length(angular_momentum(body)) +
                     radius * (drag_on(audit, whole, slot) + body->mass.mass * TRIFLING_SPEED);
    return size <= allowed ||
           audit_fail(audit, INVARIANT_MOMENTUM,
                      "the angular momentum of %s about its one contact changed by %.4g N m s, and "
                      "%.4g N m s is allowed",
                      audit_body_name(audit, 0, body), size, allowed);
}

static bool check_body(auditor *audit, const island *whole, size_t slot) {
    const island *own = &audit->islands.items[slot];
    history *past = &audit->histories.items[slot];
    bool locked = audit->before.bodies.items[slot].def.lock_rotation != 0;
    if (own->own_constraints > 0 || past->given.edited) {
        past->drift = (dvec3){0};
        past->drift_allowed = past->flight_scale = 0;
    }
    if (locked || own->own_constraints > 1) {
        return true;
    }
    return own->own_constraints == 0
               ? check_flight(audit, whole, slot)
               : check_ball(audit, whole, slot, &audit->constraints.items[own->own_constraint]);
}

bool momentum_check(auditor *audit) {
    FOR_ISLANDS(whole, audit) {
        if (!check_linear(audit, whole) || !check_angular(audit, whole)) {
            return false;
        }
        FOR_MEMBERS(slot, audit, whole) {
            if (!check_body(audit, whole, slot)) {
                return false;
            }
        }
    }
    return true;
}
