// Joints hold together and keep within their limits, and locked or disabled bodies stay put.
#include "audit/joint_reading.h"

#define DEGREES (180 / HALF_TURN)

// A twist has no meaning near a swing of half a turn, so not beyond this one (rad).
#define PLAIN_SWING 2.0

// One of a joint's errors.
typedef struct breach {
    const char *what;
    double excess;
    invariant which;
    bool angular;
} breach;

static bool check_breach(auditor *audit, const constraint *link, breach found, double allowed) {
    double scale = found.angular ? DEGREES : 1;
    const char *unit = found.angular ? "degrees" : "m";
    return found.excess <= allowed ||
           audit_fail(audit, found.which,
                      "the joint %s of %s is %.4g %s %s, and %.4g %s is allowed",
                      run_joint_name(audit->run, link->joint->def.user),
                      audit_body_name(audit, 0, &audit->after.bodies.items[link->body]),
                      found.excess * scale, unit, found.what, allowed * scale, unit);
}

// A generic joint that turns every way may twist about any of its axes.
static bool has_lost_twist(const joint_step *step) {
    const phys_joint_def *def = &step->joint->def;
    const phys_joint_axis *turns = &def->axes[PHYS_ANGULAR_X];
    if (def->type == PHYS_JOINT_GENERIC) {
        return turns[0].free && turns[1].free && turns[2].free &&
               greater(step->before.turn, step->after.turn) > PLAIN_SWING;
    }
    return def->type == PHYS_JOINT_BALL &&
           greater(step->before.swing, step->after.swing) > PLAIN_SWING;
}

// No motor or load pulls a joint apart or past its stop. What cannot be resisted may: an edit, a
// kinematic body, the removal of overlap, or another joint that one of those has forced. Each is
// granted the distance that it moved, until the joint has closed again.
static bool check_limits(auditor *audit, const island *whole, const constraint *link) {
    joint_step step = joint_follow(audit, link->joint);
    const phys_joint_def *def = &link->joint->def;
    joint_history *past = &audit->joints.items[link->joint->id.index];
    if (!step.ended) {
        return true;
    }
    double others = whole->misfit - greater(past->forced - SOFT_DEPTH, 0);
    double shove = others + whole->intrusion;
    dvec3 velocity;
    if (!supports_translate(audit, whole, &velocity)) {
        shove += whole->support_speed * audit->dt;
    }
    double arm = step.moved.arm, error = joint_error(&step, &step.after);
    double granted = LEVERAGE * shove + (has_lost_twist(&step) ? step.after.overturn * arm : 0);
    past->forced = lesser(past->forced + granted, greater(error, MEMORY * past->forced));
    past->error = error;

    // A soft stop takes a sub-step to halt what hits it.
    double travel = whole->top_speed * audit->substep;
    past->give = greater(MEMORY * past->give, travel + whole->turn * arm);
    past->angular_give =
        greater(MEMORY * past->angular_give, travel / step.moved.least_reach + whole->turn);
    double slack = past->forced + rounding_at(def->anchor);
    double length = LIMIT_LENGTH + slack + past->give;
    double angle = LIMIT_ANGLE + slack / arm + past->angular_give;
    bool soft = def->type == PHYS_JOINT_FIXED && def->spring.enabled;
    const breach breaches[] = {{"past its limit", step.after.overrun, INVARIANT_LIMIT, false},
                               {"past its limit", step.after.overturn, INVARIANT_LIMIT, true},
                               {"past its cone", step.after.past_cone, INVARIANT_LIMIT, true},
                               {"apart", step.after.gap, INVARIANT_JOINT, false},
                               {"out of line", step.after.skew, INVARIANT_JOINT, true}};
    for (size_t i = 0; !soft && i < COUNT_OF(breaches); i++) {
        if (!check_breach(audit, link, breaches[i], breaches[i].angular ? angle : length)) {
            return false;
        }
    }
    return true;
}

// A lock or a disabled body gives way to nothing in a step.
static bool check_still(auditor *audit, size_t slot) {
    const sample_body *before = &audit->before.bodies.items[slot];
    const sample_body *after = &audit->after.bodies.items[slot];
    uint32_t lock = body_is(before, PHYS_BODY_DYNAMIC) ? before->def.lock_position : 0;
    lock = before->id.generation != 0 && !before->def.enabled ? PHYS_AXIS_ALL : lock;
    dvec3 travel = dvec3_sub(after->centre, before->centre);
    double moved = dvec3_distance(travel, dvec3_without(travel, lock));
    double allowed = LOCK_LENGTH + rounding_at(before->def.position);
    return moved <= allowed ||
           audit_fail(audit, INVARIANT_LIMIT, "%s moved by %.4g m %s, and %.4g m is allowed",
                      audit_body_name(audit, 0, before), moved,
                      before->def.enabled ? "along a locked axis" : "while it was disabled",
                      allowed);
}

bool limit_check(auditor *audit) {
    for (size_t slot = 0; slot < audit->after.bodies.count; slot++) {
        if (!check_still(audit, slot)) {
            return false;
        }
    }
    FOR_ISLANDS(whole, audit) {
        FOR_CONSTRAINTS(link, audit, whole) {
            if (link->joint && !check_limits(audit, whole, link)) {
                return false;
            }
        }
    }
    return true;
}
