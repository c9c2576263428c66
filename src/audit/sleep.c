// A body sleeps only where it would stay at rest: held up if it has weight, and still if it is
// free.
#include "audit/auditor.h"

// A rope that hangs loose holds nothing.
static bool is_slack(const phys_joint_def *joint) {
    double length = dvec3_distance(dvec3_of(joint->anchor), dvec3_of(joint->anchor_b));
    double margin = LIMIT_LENGTH + rounding_at(joint->anchor);
    return joint->type == PHYS_JOINT_DISTANCE && joint->limits.enabled && !joint->motor.enabled &&
           !joint->spring.enabled && !joint->drive.enabled && length < joint->limits.max - margin &&
           (joint->limits.min <= 0 || length > joint->limits.min + margin);
}

// The shapes decide, since an engine that lets a body sleep in mid-air may also keep its contact.
static bool can_bear(const auditor *audit, const constraint *link) {
    if (link->joint) {
        return !is_slack(&link->joint->def);
    }
    if (!link->contact) {
        return link->wheel != NULL;
    }
    sample_collider a = sample_read_collider(audit->world, link->contact->self.collider);
    sample_collider b = sample_read_collider(audit->world, link->contact->other.collider);
    return separation(&a, &b.def.shape, b.pose) <=
           audit->settings.touch_margin + SOFT_DEPTH + rounding_at(b.pose.position);
}

// Marks each body that something can bear on, and says whether a support is among those things.
static bool find_held(auditor *audit, const island *whole) {
    bool supported = false;
    FOR_CONSTRAINTS(link, audit, whole) {
        bool *own = &audit->islands.items[link->body].held;
        bool *other = link->support ? &supported : &audit->islands.items[link->other.index].held;
        if (!(*own && *other) && can_bear(audit, link)) {
            *own = *other = true;
        }
    }
    return supported;
}

static bool fail_falling(auditor *audit, const char *name, const char *where, double acceleration,
                         double allowed) {
    return audit_fail(audit, INVARIANT_SLEEP,
                      "%s is asleep %s, where it would gather %.4g m/s each second, and %.4g is "
                      "allowed",
                      name, where, acceleration, allowed);
}

static bool check_unsupported(auditor *audit, const island *whole, dvec3 weight, double buoyancy) {
    double allowed = (LINEAR_SHARE * whole->load + buoyancy) / whole->mass;
    if (dvec3_length(weight) / whole->mass > allowed) {
        return fail_falling(audit, audit_island_name(audit, whole), "in mid-air",
                            dvec3_length(weight) / whole->mass, allowed);
    }
    // All that it lost in this step was taken by falling asleep, or by damping.
    double speed = dvec3_length(dvec3_without(whole->impulse, whole->locks)) / whole->mass;
    bool damped = false;
    FOR_MEMBERS(slot, audit, whole) {
        damped |= audit->before.bodies.items[slot].def.linear_damping > 0 ||
                  audit->islands.items[slot].fluid_drag > 0;
    }
    allowed =
        (damped ? audit->settings.sleep_speed : DRIFT_SPEED) + buoyancy * audit->dt / whole->mass;
    return whole->supports > 0 || speed <= allowed ||
           audit_fail(audit, INVARIANT_SLEEP,
                      "%s fell asleep while drifting free at %.4g m/s, and %.4g m/s is allowed",
                      audit_island_name(audit, whole), speed, allowed);
}

static bool check_slope(auditor *audit, const island *whole, dvec3 weight, double buoyancy) {
    dvec3 normal;
    double friction;
    if (!supports_are_plane(audit, whole, &normal, &friction)) {
        return true;
    }
    double press = greater(-dvec3_dot(weight, normal), 0);
    double pull = dvec3_length(dvec3_add_scaled(weight, normal, press));
    double excess = (pull - FRICTION_MARGIN * friction * press) / whole->mass;
    double allowed = (LINEAR_SHARE * whole->load + buoyancy) / whole->mass;
    return excess <= allowed || fail_falling(audit, audit_island_name(audit, whole),
                                             "on a plane that cannot hold it", excess, allowed);
}

static bool check_island(auditor *audit, const island *whole) {
    uint32_t sleepers = 0;
    dvec3 weight = {0};
    double buoyancy = 0;
    FOR_MEMBERS(slot, audit, whole) {
        if (audit->histories.items[slot].lulled) {
            return true; // It sleeps by order.
        }
        sleepers += audit->after.bodies.items[slot].asleep;
        weight = dvec3_add(weight, dvec3_without(applied_force(audit, slot), whole->locks));
        buoyancy += audit->islands.items[slot].buoyancy;
    }
    if (sleepers == 0) {
        return true;
    }
    bool supported = find_held(audit, whole);
    FOR_MEMBERS(slot, audit, whole) {
        const sample_body *body = &audit->after.bodies.items[slot];
        double acceleration =
            (dvec3_length(dvec3_without(applied_force(audit, slot), body->def.lock_position)) -
             audit->islands.items[slot].buoyancy) /
            body->mass.mass;
        if (body->asleep && !audit->islands.items[slot].held && acceleration > 0) {
            return fail_falling(audit, audit_body_name(audit, 0, body), "in mid-air", acceleration,
                                0);
        }
    }
    return sleepers < whole->size ||
           (supported ? check_slope(audit, whole, weight, buoyancy)
                      : check_unsupported(audit, whole, weight, buoyancy));
}

bool sleep_check(auditor *audit) {
    FOR_ISLANDS(whole, audit) {
        if (!check_island(audit, whole)) {
            return false;
        }
    }
    return true;
}
