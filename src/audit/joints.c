// How far each joint is from what it asks for, the work that it can have done, and its limits.
#include "audit/auditor.h"

#define HALF_TURN 3.14159265358979323846
#define DEGREES (180 / HALF_TURN)

// A ball joint's twist has no meaning near a swing of half a turn, so not beyond this one (rad).
#define PLAIN_SWING 2.0

// ---- Frames

static phys_quat rotation_of(const sample *moment, phys_body_id id) {
    return id.generation != 0 ? moment->bodies.items[id.index].def.rotation
                              : (phys_quat){0, 0, 0, 1};
}

bool joints_note_creation(auditor *audit, phys_joint_id id, bool at_zero) {
    while (audit->joints.count <= id.index) {
        if (!ARRAY_PUSH(audit->joints, (joint_history){0})) {
            return audit_out_of_memory(audit);
        }
    }
    phys_joint_def def = sample_read_joint(audit->sim, id).def;
    dvec3 axis = dvec3_of(def.axis);
    dvec3 across = dvec3_cross(axis, fabs(axis.x) < 0.5 ? (dvec3){1, 0, 0} : (dvec3){0, 1, 0});
    across = dvec3_scale(across, 1 / dvec3_length(across));
    joint_history *past = &audit->joints.items[id.index];
    *past = (joint_history){.zero_known = at_zero};
    const phys_body_id sides[] = {def.a, def.b};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        phys_quat rotation = sample_read_body(audit->world, sides[i]).def.rotation;
        past->frames[i][0] = dvec3_unrotate(rotation, axis);
        past->frames[i][1] = dvec3_unrotate(rotation, across);
    }
    return true;
}

bool joints_begin(auditor *audit) {
    bool room = true;
    for (uint32_t i = 0; room && i < run_joint_count(audit->run); i++) {
        phys_joint_id id = run_joint(audit->run, i);
        room = !phys_joint_exists(audit->world, id) ||
               joints_note_creation(audit, id, !audit->resumed);
    }
    return room;
}

// ---- Measuring

// Between unit vectors, to 0.1%, with no call to a C library whose bits may vary: Huygens's rule
// gives an arc from its chord and that of its half.
static double angle_between(dvec3 a, dvec3 b) {
    double bisector = dvec3_length(dvec3_add(a, b));
    double half = dvec3_distance(a, b) / sqrt(2 + bisector);
    double quarter = half / sqrt(2 + sqrt(2 + bisector));
    return 2 * (8 * quarter - half) / 3;
}

// A joint at one moment. Lengths are in metres, and angles in radians.
typedef struct reading {
    double position;   // Along its free axis, as its limits count it.
    double past_limit; // In the same unit.
    double swing, past_cone;
    double gap, skew;            // Its error in the directions that it locks.
    double turn;                 // At most, from its zero.
    dvec3 offset, directions[2]; // Of `a`'s anchor and frame, in `b`'s space.
} reading;

static bool is_angular(const phys_joint_def *def) {
    return def->type == PHYS_JOINT_HINGE || def->type == PHYS_JOINT_BALL;
}

static reading read_joint(const auditor *audit, const sample *moment, const sample_joint *joint) {
    const phys_joint_def *def = &joint->def;
    const joint_history *past = &audit->joints.items[joint->id.index];
    phys_quat a = rotation_of(moment, def->a), b = rotation_of(moment, def->b);
    reading now = {
        .offset = dvec3_unrotate(b, dvec3_sub(dvec3_of(def->anchor), dvec3_of(def->anchor_b)))};
    for (size_t i = 0; i < 2; i++) {
        now.directions[i] = dvec3_unrotate(b, dvec3_rotate(a, past->frames[0][i]));
    }
    now.gap = dvec3_length(now.offset);
    now.swing = angle_between(now.directions[0], past->frames[1][0]);
    now.turn = now.swing + angle_between(now.directions[1], past->frames[1][1]);
    now.position = is_angular(def) ? joint->state.angle : joint->state.travel;
    switch (def->type) {
    case PHYS_JOINT_FIXED: now.skew = now.turn; return now;
    case PHYS_JOINT_HINGE: now.skew = now.swing; break;
    case PHYS_JOINT_BALL:
        // Two directions within the cone are within twice its angle of each other.
        now.past_cone =
            def->cone < 0 ? 0 : greater(now.swing - (past->zero_known ? 1.0 : 2.0) * def->cone, 0);
        break;
    case PHYS_JOINT_SLIDER:
        now.gap = dvec3_length(dvec3_cross(now.offset, past->frames[1][0]));
        now.skew = now.turn;
        break;
    case PHYS_JOINT_DISTANCE:
        now.position = now.gap;
        now.gap = def->limits.enabled || def->motor.enabled || def->spring.enabled
                      ? 0
                      : fabsf(joint->state.travel);
        break;
    default: break;
    }
    if (def->limits.enabled) {
        now.past_limit =
            greater(greater(def->limits.min - now.position, now.position - def->limits.max), 0);
    }
    return now;
}

// What a joint moves, from its dynamic sides.
typedef struct load {
    double mass, inertia; // Reduced; the inertia about the anchor, at most.
    double arm;           // From the anchor to the farthest point.
    double least_reach;   // Of the smaller body.
    double sweep;         // How far an anchor goes about its centre of mass in the step.
    double mobility;      // How much more readily an anchor moves than its centre of mass, at most.
    bool locked;
} load;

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
            sum.locked |= body->def.lock_rotation != 0;
        }
    }
    sum.mass = 1 / sum.mass;
    sum.inertia = 1 / sum.inertia;
    return sum;
}

// A joint over the step.
typedef struct joint_step {
    const sample_joint *joint, *ended; // The same, if it broke.
    reading before, after;
    load moved;
} joint_step;

static joint_step follow(const auditor *audit, const sample_joint *joint) {
    joint_step step = {.joint = joint,
                       .ended = sample_find_joint(&audit->after, joint->id),
                       .before = read_joint(audit, &audit->before, joint),
                       .moved = load_of(audit, &joint->def)};
    if (step.ended) {
        step.after = read_joint(audit, &audit->after, step.ended);
    }
    return step;
}

static double linear_error(const joint_step *step, const reading *at) {
    return at->gap + (is_angular(&step->joint->def) ? 0 : at->past_limit);
}

static double angular_error(const joint_step *step, const reading *at) {
    return at->skew + at->past_cone + (is_angular(&step->joint->def) ? at->past_limit : 0);
}

// As a distance, at the end of the arm.
static double error_of(const joint_step *step, const reading *at) {
    return linear_error(step, at) + angular_error(step, at) * step->moved.arm;
}

// ---- Work

// The mean force and torque in a joint: what the engine says, or what the bodies' motion shows.
typedef struct reaction {
    double force, torque, reported_force;
} reaction;

static double breaking_force(const auditor *audit, phys_joint_id id) {
    size_t count;
    const phys_event *events = simulation_events(audit->sim, &count);
    while (count > 0 && events[--count].kind == PHYS_EVENT_JOINT_BREAK) {
        if (events[count].joint.index == id.index) {
            return events[count].impulse / audit->dt;
        }
    }
    return 0;
}

static reaction reaction_of(const auditor *audit, const island *whole, const joint_step *step) {
    const phys_joint_state *state = &(step->ended ? step->ended : step->joint)->state;
    double lever = dvec3_distance(audit->before.bodies.items[whole->parent].centre,
                                  dvec3_of(step->joint->def.anchor));
    double force = step->ended ? length_of(state->force) : breaking_force(audit, step->joint->id);
    return (reaction){
        greater(force, whole->impulses / audit->dt),
        greater(length_of(state->torque), (whole->moments + lever * whole->impulses) / audit->dt),
        force};
}

// A spring's stiffness is at most m w^2, so it gives at most k (x0^2 - x1^2) / 2. In several
// directions k may differ among them, and convexity leaves k |x0| |x0 - x1|. Returns its pull.
static double add_spring(const auditor *audit, island *whole, const joint_step *step,
                         reaction mean) {
    const phys_joint_def *def = &step->joint->def;
    double rate = 2 * HALF_TURN * def->spring.hz, pull = 0, held = 0;
    double linear = step->moved.mass * rate * rate, angular = step->moved.inertia * rate * rate;
    double turn =
        audit->joints.items[step->joint->id.index].zero_known ? step->before.turn : HALF_TURN;
    double turned = dvec3_distance(step->before.directions[0], step->after.directions[0]) +
                    dvec3_distance(step->before.directions[1], step->after.directions[1]);
    if (def->type == PHYS_JOINT_FIXED || def->type == PHYS_JOINT_BALL) {
        double stretch = def->type == PHYS_JOINT_FIXED ? step->before.gap : 0;
        double moved = dvec3_distance(step->before.offset, step->after.offset);
        turn = greater(turn, fabs(step->before.position));
        pull = angular * turn;
        held = linear * stretch * stretch + pull * turn;
        // Twice, since stretch and turn are coupled.
        whole->joint_work += lesser(held, 2 * (linear * stretch * moved + pull * turned));
    } else {
        bool hinge = def->type == PHYS_JOINT_HINGE;
        double from = hinge ? step->joint->state.angle : step->joint->state.travel;
        double to = step->ended ? from + step->after.position - step->before.position : 0;
        double stiffness = hinge ? angular : linear;
        pull = stiffness * greater(fabs(from), fabs(to));
        held = 0.5 * stiffness * from * from;
        whole->joint_work += greater(held - 0.5 * stiffness * to * to, 0);
    }
    if (step->moved.locked && def->type != PHYS_JOINT_SLIDER && def->type != PHYS_JOINT_DISTANCE) {
        whole->joint_work += mean.torque * turned; // A lock raises the inertia without bound.
    }
    double phase = rate * audit->substep * sqrt(step->moved.mobility);
    whole->spring_phase = greater(whole->spring_phase, phase);
    whole->held_energy += lesser(phase, 1) * held;
    return pull;
}

static void add_joint(auditor *audit, island *whole, const constraint *link) {
    joint_step step = follow(audit, link->joint);
    const phys_joint_def *def = &link->joint->def;
    reaction mean = reaction_of(audit, whole, &step);
    double pull = def->spring.enabled ? add_spring(audit, whole, &step, mean) : 0;

    // A motor does work only while it is slower than its target, and pays for its spring too.
    if (def->motor.enabled && def->type != PHYS_JOINT_FIXED) {
        // The mean of a force that turns within the step understates it.
        double turn = def->type == PHYS_JOINT_DISTANCE
                          ? whole->top_speed * audit->dt / greater(step.before.position, SOFT_DEPTH)
                          : whole->turn * audit->settings.substeps;
        double force = (is_angular(def) ? mean.torque : mean.force) * (1 + turn * turn) + pull;
        whole->joint_work +=
            lesser(force, def->motor.max_force) * fabsf(def->motor.speed) * audit->dt;
    }
    dvec3 velocity;
    if (link->support && link->other.generation != 0 &&
        !supports_translate(audit, whole, &velocity)) {
        double spin = length_of(audit->before.bodies.items[link->other.index].def.angular_velocity);
        whole->joint_work +=
            (mean.force * support_speed(audit, link) + mean.torque * spin) * audit->dt;
    }

    // An edit or the removal of overlap that pulls a joint apart, or draws its limit in, does its
    // work as the joint closes.
    double gaps[] = {linear_error(&step, &step.before), linear_error(&step, &step.after)};
    double skews[] = {angular_error(&step, &step.before), angular_error(&step, &step.after)};
    whole->joint_work += mean.force * (fabs(gaps[0] - gaps[1]) + whole->intrusion) +
                         mean.torque * fabs(skews[0] - skews[1]);
    whole->held_energy += mean.force * gaps[0] + mean.torque * skews[0];
    double slip = greater(gaps[0], gaps[1]) + step.moved.sweep;
    whole->joint_couple += mean.reported_force * audit->dt * slip;
    whole->joint_twist += greater(skews[0], skews[1]);

    joint_history *past = &audit->joints.items[link->joint->id.index];
    double error = error_of(&step, &step.before);
    whole->joint_error += greater(error, error_of(&step, &step.after));
    past->forced += greater(error - past->error, 0);
    whole->misfit += greater(past->forced - SOFT_DEPTH, 0);
}

void joints_measure(auditor *audit) {
    FOR_ISLANDS(whole, audit) {
        FOR_CONSTRAINTS(link, audit, whole) {
            if (link->joint) {
                add_joint(audit, whole, link);
            }
        }
    }
}

// ---- Limits

static bool check_stop(auditor *audit, const constraint *link, const char *stop, double excess,
                       double allowed, bool angular) {
    double scale = angular ? DEGREES : 1;
    const char *unit = angular ? "degrees" : "m";
    return excess <= allowed ||
           audit_fail(audit, INVARIANT_LIMIT,
                      "the joint %s of %s is %.4g %s past its %s, and %.4g %s is allowed",
                      run_joint_name(audit->run, link->joint->def.user),
                      audit_body_name(audit, 0, &audit->after.bodies.items[link->body]),
                      excess * scale, unit, stop, allowed * scale, unit);
}

// No motor or load takes a joint past its stop. What cannot be resisted may: an edit, a kinematic
// body, the removal of overlap, or another joint that one of those has forced. Each is granted the
// distance that it moved, until the joint has closed again.
static bool check_limits(auditor *audit, const island *whole, const constraint *link) {
    joint_step step = follow(audit, link->joint);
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
    double arm = step.moved.arm, error = error_of(&step, &step.after);
    bool twist_lost = def->type == PHYS_JOINT_BALL &&
                      (past->zero_known ? greater(step.before.swing, step.after.swing) > PLAIN_SWING
                                        : def->cone < 0 || def->cone > PLAIN_SWING);
    double granted = LEVERAGE * shove + (twist_lost ? step.after.past_limit * arm : 0);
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
    return check_stop(audit, link, "limit", step.after.past_limit, is_angular(def) ? angle : length,
                      is_angular(def)) &&
           check_stop(audit, link, "cone", step.after.past_cone, angle, true);
}

bool limit_check(auditor *audit) {
    FOR_ISLANDS(whole, audit) {
        FOR_CONSTRAINTS(link, audit, whole) {
            if (link->joint && !check_limits(audit, whole, link)) {
                return false;
            }
        }
    }
    return true;
}
