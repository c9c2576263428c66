#include "audit/joint_reading.h"

// Between unit vectors, to 0.1%, with no call to a C library whose bits may vary: Huygens's rule
// gives an arc from its chord and that of its half.
static double angle_between(dvec3 a, dvec3 b) {
    double bisector = dvec3_length(dvec3_add(a, b));
    double half = dvec3_distance(a, b) / sqrt(2 + bisector);
    double quarter = half / sqrt(2 + sqrt(2 + bisector));
    return 2 * (8 * quarter - half) / 3;
}

static double past(phys_joint_limits limits, double at) {
    return limits.enabled ? greater(greater(limits.min - at, at - limits.max), 0) : 0;
}

static phys_quat frame_in_world(const sample *moment, phys_body_id id, phys_pose frame) {
    return id.generation != 0
               ? quat_compose(moment->bodies.items[id.index].def.rotation, frame.rotation)
               : frame.rotation;
}

// The angle from one rotation to another is twice that between them as unit vectors, and that is
// twice the angle between 1 and the turn from one to the other, in their plane.
static double turn_between(phys_quat a, phys_quat b) {
    phys_quat turn = quat_compose(a, (phys_quat){b.x, b.y, b.z, -b.w});
    dvec3 way = {fabsf(turn.w), length_of((phys_vec3){turn.x, turn.y, turn.z}), 0};
    return 2 * angle_between(dvec3_scale(way, 1 / dvec3_length(way)), (dvec3){1, 0, 0});
}

static void read_generic(const sample_joint *joint, reading *now) {
    const double travels[] = {now->offset.x, now->offset.y, now->offset.z};
    double locked[2] = {0}, beyond[2] = {0}; // Sums of squares: linear, and angular.
    for (int i = 0; i < PHYS_JOINT_AXES; i++) {
        const phys_joint_axis *axis = &joint->def.axes[i];
        bool angular = i >= PHYS_ANGULAR_X;
        now->axes[i] = angular ? joint->state.axes[i] : travels[i];
        double error = axis->free ? past(axis->limits, now->axes[i]) : now->axes[i];
        (axis->free ? beyond : locked)[angular] += error * error;
    }
    now->gap = sqrt(locked[0]);
    now->skew = sqrt(locked[1]);
    now->overrun = sqrt(beyond[0]);
    now->overturn = sqrt(beyond[1]);
}

static reading read_joint(const sample *moment, const sample_joint *joint) {
    static const dvec3 axes[] = {{1, 0, 0}, {0, 1, 0}};
    const phys_joint_def *def = &joint->def;
    phys_quat a = frame_in_world(moment, def->a, def->frame_a);
    phys_quat b = frame_in_world(moment, def->b, def->frame_b);
    reading now = {
        .offset = dvec3_unrotate(b, dvec3_sub(dvec3_of(def->anchor), dvec3_of(def->anchor_b)))};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        now.directions[i] = dvec3_unrotate(b, dvec3_rotate(a, axes[i]));
    }
    now.gap = dvec3_length(now.offset);
    now.swing = angle_between(now.directions[0], axes[0]);
    now.turn = turn_between(a, b);
    now.position = joint_is_angular(def) ? joint->state.angle : joint->state.travel;
    switch (def->type) {
    case PHYS_JOINT_FIXED: now.skew = now.turn; return now;
    case PHYS_JOINT_GENERIC: read_generic(joint, &now); return now;
    case PHYS_JOINT_HINGE: now.skew = now.swing; break;
    case PHYS_JOINT_BALL:
        now.past_cone = def->cone < 0 ? 0 : greater(now.swing - def->cone, 0);
        if (def->drive.enabled) {
            phys_pose target = {.rotation =
                                    quat_compose(def->drive.rotation, def->frame_b.rotation)};
            now.off_target = turn_between(a, frame_in_world(moment, def->b, target));
        }
        break;
    case PHYS_JOINT_SLIDER:
        now.gap = dvec3_length(dvec3_cross(now.offset, axes[0]));
        now.skew = now.turn;
        break;
    default:
        now.position = now.gap;
        now.gap =
            def->limits.enabled || def->motor.enabled || def->spring.enabled || def->drive.enabled
                ? 0
                : fabsf(joint->state.travel);
        break;
    }
    *(joint_is_angular(def) ? &now.overturn : &now.overrun) = past(def->limits, now.position);
    return now;
}

static load load_of(const auditor *audit, const phys_joint_def *def) {
    load sum = {.least_reach = INFINITY};
    const phys_body_id sides[] = {def->a, def->b};
    for (size_t i = 0; i < COUNT_OF(sides) && sides[i].generation != 0; i++) {
        const sample_body *body = &audit->before.bodies.items[sides[i].index];
        if (body_is(body, PHYS_BODY_DYNAMIC)) {
            bool own_end = i == 1 && def->type == PHYS_JOINT_DISTANCE;
            double lever =
                dvec3_distance(body->centre, dvec3_of(own_end ? def->anchor_b : def->anchor));
            double moment = body->mass.mass * lever * lever;
            sum.mass += 1 / (double)body->mass.mass;
            sum.inertia += 1 / (most_inertia(body) + moment);
            sum.arm = greater(sum.arm, lever + body->reach);
            const sample_body *later = &audit->after.bodies.items[sides[i].index];
            double spin = greater(length_of(body->def.angular_velocity),
                                  length_of(later->def.angular_velocity));
            sum.sweep += lever * lesser(spin * audit->dt, 2);
            sum.least_reach = lesser(sum.least_reach, body->reach);
            sum.mobility = greater(sum.mobility, 1 + moment / least_inertia(body));
            sum.spin_ease += 1 / least_inertia(body);
            sum.locked |= body->def.lock_rotation != 0 || body->def.lock_position != 0;
        }
    }
    sum.mass = 1 / sum.mass;
    sum.inertia = 1 / sum.inertia;
    return sum;
}

joint_step joint_follow(const auditor *audit, const sample_joint *joint) {
    joint_step step = {.joint = joint,
                       .ended = sample_find_joint(&audit->after, joint->id),
                       .before = read_joint(&audit->before, joint),
                       .moved = load_of(audit, &joint->def)};
    if (step.ended) {
        step.after = read_joint(&audit->after, step.ended);
    }
    return step;
}
