// The work that joints, their motors, springs and drives, and gears can have done in a step.
#include "audit/joint_reading.h"

bool joints_reserve(auditor *audit, size_t joints) {
    while (audit->joints.count < joints) {
        if (!ARRAY_PUSH(audit->joints, (joint_history){0})) {
            return audit_out_of_memory(audit);
        }
    }
    return true;
}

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

// No less than the angle that the joint turned through, while that is small.
static double turned_by(const joint_step *step) {
    return dvec3_distance(step->before.directions[0], step->after.directions[0]) +
           dvec3_distance(step->before.directions[1], step->after.directions[1]);
}

// A spring's stiffness is at most m w^2, so it gives at most k (x0^2 - x1^2) / 2. In several
// directions k may differ among them, and convexity leaves k |x0| |x0 - x1|. Returns its pull.
static double add_spring(const auditor *audit, island *whole, const joint_step *step,
                         reaction mean) {
    const phys_joint_def *def = &step->joint->def;
    double rate = 2 * HALF_TURN * def->spring.hz, pull = 0, held = 0;
    double linear = step->moved.mass * rate * rate, angular = step->moved.inertia * rate * rate;
    double turn = step->before.turn, turned = turned_by(step);
    if (def->type == PHYS_JOINT_FIXED || def->type == PHYS_JOINT_BALL) {
        double stretch = def->type == PHYS_JOINT_FIXED ? step->before.gap : 0;
        double moved = dvec3_distance(step->before.offset, step->after.offset);
        turn = greater(turn, fabs(step->before.position));
        pull = angular * turn;
        held = linear * stretch * stretch + pull * turn;
        // Twice, since stretch and turn are coupled.
        whole->inner_work += lesser(held, 2 * (linear * stretch * moved + pull * turned));
    } else {
        bool hinge = def->type == PHYS_JOINT_HINGE;
        double from = hinge ? step->joint->state.angle : step->joint->state.travel;
        double to = step->ended ? from + step->after.position - step->before.position : 0;
        double stiffness = hinge ? angular : linear;
        pull = stiffness * greater(fabs(from), fabs(to));
        held = 0.5 * stiffness * from * from;
        whole->inner_work += greater(held - 0.5 * stiffness * to * to, 0);
    }
    if (step->moved.locked && def->type != PHYS_JOINT_SLIDER && def->type != PHYS_JOINT_DISTANCE) {
        whole->inner_work += mean.torque * turned; // A lock raises the inertia without bound.
    }
    double phase = rate * audit->substep * sqrt(step->moved.mobility);
    whole->spring_phase = greater(whole->spring_phase, phase);
    whole->held_energy += lesser(phase, 1) * held;
    return pull;
}

// A drive over the step, in its own units.
typedef struct servo {
    double from, to; // Its distance from its target.
    double travel;
    double force; // The mean of the joint's.
    double ease;  // The most speed that a unit of impulse gives it.
} servo;

// Its force is a share of k (target - x) + c (speed - v). The first part gives no more than the
// fall in k (target - x)^2 / 2. The second works only while v is short of `speed`, and at a rate of
// at most c speed^2 / 4. Returns its greatest pull.
static double add_drive(const auditor *audit, island *whole, const phys_joint_drive *drive,
                        servo run) {
    double stiffness = drive->stiffness, speed = fabsf(drive->speed), most = drive->max_force;
    double left = run.from * run.to > 0 ? run.to : 0, held = 0.5 * stiffness * run.from * run.from;
    double pull = stiffness * greater(fabs(run.from), fabs(run.to));
    double by_spring = greater(held - 0.5 * stiffness * left * left, 0);
    double by_damper = lesser(0.25 * drive->damping * speed, run.force + pull) * speed * audit->dt;
    whole->inner_work += lesser(by_spring + by_damper, most * (run.travel + speed * audit->dt));

    // At its cap it gives sqrt(2 E) no more than an impulse of that force does.
    double phase = audit->substep * sqrt(stiffness * run.ease), impulse = most * audit->dt;
    whole->spring_phase = greater(whole->spring_phase, phase);
    whole->held_energy += lesser(lesser(phase, 1) * held, 0.5 * run.ease * impulse * impulse);
    return lesser(pull, most) + lesser(drive->damping * (speed + run.travel / audit->dt), most);
}

static servo servo_of(const joint_step *step, bool angular, reaction mean) {
    const load *moved = &step->moved;
    return (servo){.force = angular ? mean.torque : mean.force,
                   .ease = angular ? moved->spin_ease : moved->mobility / moved->mass};
}

// A joint that broke is taken to have reached its target first.
static servo along(servo run, const joint_step *step, double target, double from, double to) {
    run.from = from - target;
    run.to = step->ended ? to - target : 0;
    run.travel = fabs(run.to - run.from);
    return run;
}

static double add_drives(const auditor *audit, island *whole, const joint_step *step,
                         reaction mean) {
    const phys_joint_def *def = &step->joint->def;
    const reading *from = &step->before, *to = &step->after;
    for (int i = 0; def->type == PHYS_JOINT_GENERIC && i < PHYS_JOINT_AXES; i++) {
        const phys_joint_drive *drive = &def->axes[i].drive;
        if (def->axes[i].free && drive->enabled) {
            servo run = servo_of(step, i >= PHYS_ANGULAR_X, mean);
            add_drive(audit, whole, drive,
                      along(run, step, drive->target, from->axes[i], to->axes[i]));
        }
    }
    if (!joint_has_one_axis(def) || !def->drive.enabled) {
        return 0;
    }
    servo run = servo_of(step, joint_is_angular(def), mean);
    if (def->type != PHYS_JOINT_BALL) {
        run = along(run, step, def->drive.target, from->position, to->position);
    } else { // It may go round its target, as well as toward it.
        run = along(run, step, 0, from->off_target, to->off_target);
        run.travel = greater(run.travel, turned_by(step));
    }
    return add_drive(audit, whole, &def->drive, run);
}

static void add_joint(auditor *audit, island *whole, const constraint *link) {
    joint_step step = joint_follow(audit, link->joint);
    const phys_joint_def *def = &link->joint->def;
    reaction mean = reaction_of(audit, whole, &step);
    double pull = add_drives(audit, whole, &step, mean);
    if (def->spring.enabled && def->type != PHYS_JOINT_GENERIC) {
        pull += add_spring(audit, whole, &step, mean);
    }

    // A motor does work only while it is slower than its target, and pays for its spring too.
    if (def->motor.enabled && joint_has_one_axis(def)) {
        // The mean of a force that turns within the step understates it.
        double turn = def->type == PHYS_JOINT_DISTANCE
                          ? whole->top_speed * audit->dt / greater(step.before.position, SOFT_DEPTH)
                          : whole->turn * audit->settings.substeps;
        double force =
            (joint_is_angular(def) ? mean.torque : mean.force) * (1 + turn * turn) + pull;
        whole->inner_work +=
            lesser(force, def->motor.max_force) * fabsf(def->motor.speed) * audit->dt;
    }
    dvec3 velocity;
    if (link->support && link->other.generation != 0 &&
        !supports_translate(audit, whole, &velocity)) {
        double spin = length_of(audit->before.bodies.items[link->other.index].def.angular_velocity);
        whole->inner_work +=
            (mean.force * support_speed(audit, link) + mean.torque * spin) * audit->dt;
    }

    // An edit or the removal of overlap that pulls a joint apart, or draws its limit in, does its
    // work as the joint closes.
    double gaps[] = {linear_error(&step.before), linear_error(&step.after)};
    double skews[] = {angular_error(&step.before), angular_error(&step.after)};
    whole->inner_work += mean.force * (fabs(gaps[0] - gaps[1]) + whole->intrusion) +
                         mean.torque * fabs(skews[0] - skews[1]);
    whole->held_energy += mean.force * gaps[0] + mean.torque * skews[0];
    double slip = greater(gaps[0], gaps[1]) + step.moved.sweep;
    whole->joint_couple += mean.reported_force * audit->dt * slip;
    whole->joint_twist += greater(skews[0], skews[1]);

    joint_history *past = &audit->joints.items[link->joint->id.index];
    double error = joint_error(&step, &step.before);
    whole->joint_error += greater(error, joint_error(&step, &step.after));
    past->forced += greater(error - past->error, 0);
    whole->misfit += greater(past->forced - SOFT_DEPTH, 0);
}

// ---- Gears

// How far what cannot be resisted took one of a gear's joints (m or rad).
static double forced_travel(const auditor *audit, const sample_joint *joint) {
    const sample_body *mover = NULL;
    bool yields = false;
    const phys_body_id sides[] = {joint->def.a, joint->def.b};
    for (size_t i = 0; i < COUNT_OF(sides) && sides[i].generation != 0; i++) {
        const sample_body *body = &audit->before.bodies.items[sides[i].index];
        yields |= body_is(body, PHYS_BODY_DYNAMIC);
        mover = body_is(body, PHYS_BODY_KINEMATIC) ? body : mover;
    }
    if (!yields) {
        joint_step step = joint_follow(audit, joint);
        return step.ended ? fabs(step.after.position - step.before.position) : 0;
    }
    return !mover
               ? 0
               : audit->dt * (joint->def.type == PHYS_JOINT_HINGE
                                  ? length_of(mover->def.angular_velocity)
                                  : dvec3_length(velocity_at(mover, dvec3_of(joint->def.anchor))));
}

// A gear only passes work on, from one of its joints to the other. So what it adds comes from
// kinematic bodies.
static void add_gear(auditor *audit, const sample_joint *gear) {
    island *whole = island_of_gear(audit, gear);
    if (!whole) {
        return;
    }
    double ratio = fabsf(gear->def.ratio);
    double travels[2];
    for (size_t i = 0; i < COUNT_OF(travels); i++) {
        travels[i] = forced_travel(audit, sample_find_joint(&audit->before, gear->def.joints[i]));
    }
    double travel =
        travels[0] * greater(ratio, 1) + travels[1] / (ratio > 0 ? lesser(ratio, 1) : 1);
    const sample_joint *ended = sample_find_joint(&audit->after, gear->id);
    double reported = ended ? length_of(ended->state.force) + length_of(ended->state.torque)
                            : breaking_force(audit, gear->id);
    whole->inner_work += travel * greater(reported, (whole->impulses + whole->moments) / audit->dt);
    whole->misfit += travel;
    whole->geared = true;
    whole->driven |= travel > 0;
}

void joints_measure(auditor *audit) {
    for (size_t i = 0; i < audit->before.joints.count; i++) {
        if (audit->before.joints.items[i].def.type == PHYS_JOINT_GEAR) {
            add_gear(audit, &audit->before.joints.items[i]);
        }
    }
    FOR_ISLANDS(whole, audit) {
        FOR_CONSTRAINTS(link, audit, whole) {
            if (link->joint) {
                add_joint(audit, whole, link);
            }
        }
    }
}
