// The passes over a bundle of joints that are made of rows.
#include "solver/joint_rows_lanes.h"

// A spring is stiffened no further once it would gain this much phase in a sub-step (rad).
#define MOST_SPRING_TURN 2.0f
#define MOST_DAMPING 1e6f

static lane_motion sum_of(const joint_lanes *joint, const lane *impulses, unsigned count) {
    lane_motion sum = {LANE3_ZERO, LANE3_ZERO};
    for (unsigned i = 0; i < count; i++) {
        if (row_turns(joint, i)) {
            sum.angular = lane3_add_scaled(sum.angular, joint->rows[i].direction, impulses[i]);
        } else {
            sum.linear = lane3_add_scaled(sum.linear, joint->rows[i].direction, impulses[i]);
        }
    }
    return sum;
}

static bool is_driven(const joint_lanes *joint) { return joint->count > joint->locked; }

// The rows other than the driven one have no lasting directions, so what they hold is kept from one
// aim to the next in world axes.
static lane_motion held_by(const joint_lanes *joint) {
    lane impulses[JOINT_ROWS];
    unsigned count = joint->count - is_driven(joint);
    for (unsigned i = 0; i < count; i++) {
        impulses[i] = joint->rows[i].impulse;
    }
    return sum_of(joint, impulses, count);
}

// With that of its motor or limit.
static lane whole_impulse(const joint_lanes *joint, unsigned row) {
    lane impulse = joint->rows[row].impulse;
    if (row < joint->locked) {
        return impulse;
    }
    return row + 1 == joint->count ? impulse + joint->motor_impulse + joint->limit.impulse
           : row == SWING_ROW      ? impulse + joint->cone.impulse
                                   : impulse;
}

static void share_out(joint_lanes *joint, lane_motion held) {
    lane impulses[JOINT_ROWS];
    for (unsigned i = 0; i < joint->count; i++) {
        if (i + is_driven(joint) < joint->count) {
            joint->rows[i].impulse = row_part(joint, i, &held);
        }
        impulses[i] = whole_impulse(joint, i);
    }
    joint->applied = sum_of(joint, impulses, joint->count);
}

// The changes in the first `count` rows are given as for L^T times the impulses. This finds those
// of the locked rows, which also keep still whatever the free rows would move.
static lane_motion apply_changes(joint_lanes *joint, joint_motion *v, lane *changes, unsigned count,
                                 bool lasting) {
    for (unsigned i = joint->locked; i-- > 0;) {
        for (unsigned k = i + 1; k < count; k++) {
            changes[i] -= joint->rows[k].lower[i] * changes[k];
        }
        if (lasting) {
            joint->rows[i].impulse += changes[i];
        }
    }
    lane_motion impulse = sum_of(joint, changes, count);
    joint_apply(&joint->ends, v, impulse);
    return impulse;
}

// Turns the rows' speeds into the changes that stop the locked rows, and the speeds that the free
// rows then have.
static void stop_locked(const joint_lanes *joint, lane *values) {
    for (unsigned i = 0; i < joint->locked; i++) {
        for (unsigned k = i + 1; k < joint->count; k++) {
            values[k] -= joint->rows[k].lower[i] * values[i];
        }
        values[i] *= -joint->rows[i].mass;
    }
}

// Lets a share of each locked row's new impulse leak away. What only answers a free row is exempt:
// over a long lever, that leak would feed back into the free row and grow.
static void soften_locked(const joint_lanes *joint, lane *values, lane leak) {
    for (unsigned i = 0; i < joint->locked; i++) {
        lane total = joint->rows[i].impulse + values[i];
        for (unsigned k = i + 1; k < joint->count; k++) {
            total += joint->rows[k].lower[i] * whole_impulse(joint, k);
        }
        values[i] -= leak * total;
        for (unsigned k = joint->locked; k < joint->count; k++) {
            values[k] -= joint->rows[k].lower[i] * joint->rows[i].response * (leak * total);
        }
    }
}

// One free row while it is being solved.
typedef struct free_row {
    const joint_row *row;
    lane speed, change;
} free_row;

LANE_INLINE void change_impulse(free_row *free, lane *impulse, lane to) {
    lane change = to - *impulse;
    *impulse = to;
    free->change += change;
    free->speed += free->row->response * change;
}

// A slow spring is integrated explicitly, which keeps its energy, and a fast one implicitly, which
// keeps it stable. One that pulls is tuned to the bodies' masses alone, wherever it is fastened.
static lane spring_impulse(const joint_lanes *joint, unsigned index, lane speed, float substep) {
    const joint_row *row = &joint->rows[index];
    lane linear = joint->ends.a.inverse_mass + joint->ends.b.inverse_mass;
    lane mass = row_turns(joint, index) ? row->mass : lane_inverse_or_zero(linear);
    lane stiffness = mass * joint->spring_turn * joint->spring_turn;
    lane implicit = lane_min(0.5f * lane_sqrt(stiffness * row->response), lane_splat(1));
    if (joint->form == PHYS_FORM_SOCKET) {
        implicit = lane_splat(1); // Its stiffness varies with direction, which could add energy.
    }
    lane drag = implicit * stiffness + 2 * mass * joint->spring_damping * joint->spring_turn;
    lane pull = stiffness * (row->position - joint->rest) * (1 / substep);
    return -(pull + drag * (speed - row->response * row->impulse)) / (1 + drag * row->response);
}

// The impulse that keeps a gap from closing by more than itself, or that opens one that is
// negative.
LANE_INLINE lane stop_impulse(lane gap, lane free_speed, lane mass, float substep, bool pushing) {
    lane_mask open = gap > 0;
    lane bias =
        lane_select(open, gap * (1 / substep), pushing ? joint_bias(gap, substep) : LANE_ZERO);
    lane kept = lane_select(open, lane_splat(1), lane_splat(pushing ? 1 - JOINT_LEAK : 1));
    return kept * mass * lane_max(-(free_speed + bias), LANE_ZERO);
}

static void solve_limit(free_row *free, joint_limit *limit, float substep, bool pushing) {
    const joint_row *row = free->row;
    lane speed = free->speed - row->response * limit->impulse;
    change_impulse(
        free, &limit->impulse,
        stop_impulse(row->position - limit->min, speed, row->mass, substep, pushing) -
            stop_impulse(limit->max - row->position, -speed, row->mass, substep, pushing));
}

// Turns the free rows' speeds into their changes. Limits come last, so that they win.
static void solve_free(joint_lanes *joint, lane *values, float substep, bool pushing) {
    for (unsigned i = joint->locked; i < joint->count; i++) {
        joint_row *row = &joint->rows[i];
        free_row free = {row, values[i], LANE_ZERO};
        for (unsigned k = joint->locked; k < i; k++) {
            free.speed += row->lower[k] * values[k];
        }
        if (pushing) {
            change_impulse(&free, &row->impulse, spring_impulse(joint, i, free.speed, substep));
        }
        if (i + 1 == joint->count) {
            lane wanted = joint->motor_impulse + row->mass * (joint->motor_speed - free.speed);
            change_impulse(&free, &joint->motor_impulse,
                           lane_clamp(wanted, -joint->motor_most, joint->motor_most));
            solve_limit(&free, &joint->limit, substep, pushing);
        } else if (i == SWING_ROW) {
            solve_limit(&free, &joint->cone, substep, pushing);
        }
        values[i] = free.change;
    }
}

static void speeds_of(const joint_lanes *joint, lane_motion relative, lane *speeds) {
    for (unsigned i = 0; i < joint->count; i++) {
        speeds[i] = row_part(joint, i, &relative);
    }
}

static void finish_solve(joint_lanes *joint, joint_motion *v, lane *changes) {
    lane_motion impulse = apply_changes(joint, v, changes, joint->count, true);
    joint->applied.linear = lane3_add(joint->applied.linear, impulse.linear);
    joint->applied.angular = lane3_add(joint->applied.angular, impulse.angular);
}

// A rail and a span turn as the bodies move, which adds to the anchors' own curve.
static void look_ahead(joint_lanes *joint, const joint_motion *v, float substep) {
    lane3 curve = joint_curve(&joint->ends, v, substep), slip = joint_slip(&joint->ends, v);
    if (joint->form == PHYS_FORM_SLIDER) {
        curve = lane3_sub_scaled(curve, turning_of(v->b.angular, slip, substep), lane_splat(2));
    } else if (joint->count == 1) {
        lane3 along = joint->rows[0].direction;
        lane sideways = lane3_length(lane3_cross(along, slip));
        lane radius = lane_max(lane3_length(joint->gap), sideways * substep);
        curve = lane3_add_scaled(curve, along, sideways * sideways * lane_inverse_or_zero(radius));
    }
    joint->arc = lane3_scale(curve, joint_lead(&joint->ends, substep));
}

static void push(phys_workspace *space, joint_lanes *joint) {
    const joint_ends *ends = &joint->ends;
    float substep = space->settings.substep;
    joint_motion v = joint_read(space, ends);
    joint_pay(ends, &v);
    v.a.linear = lane3_add_scaled(v.a.linear, joint->owed_linear, ends->a.inverse_mass);
    v.b.linear = lane3_sub_scaled(v.b.linear, joint->owed_linear, ends->b.inverse_mass);

    bool soft = joint->form == PHYS_FORM_SOFT_WELD;
    lane_softness softness = {.impulse_scale = lane_splat(JOINT_LEAK)};
    if (soft) {
        softness = softness_of(joint->spring_turn / (2 * PHYS_PI * substep), joint->spring_damping,
                               substep);
    }
    lane values[JOINT_ROWS];
    lane_motion relative = joint_relative(ends, &v);
    speeds_of(joint, (lane_motion){lane3_add(relative.linear, joint->arc), relative.angular},
              values);
    for (unsigned i = 0; i < joint->locked; i++) {
        lane error = joint->rows[i].position;
        values[i] += soft ? error * softness.rate : joint_bias(error, substep);
    }
    stop_locked(joint, values);
    soften_locked(joint, values, softness.impulse_scale);
    solve_free(joint, values, substep, true);
    finish_solve(joint, &v, values);
    joint_write(space, ends, &v);
}

LANE_INLINE lane3 moment_at(lane3 arm, lane_motion impulse) {
    return lane3_add(lane3_cross(arm, impulse.linear), impulse.angular);
}

LANE_INLINE lane3 side_spin(const lane_side *side, lane3 spin, lane3 impulse) {
    return lane3_add(spin, lane_sym3_apply(&side->inverse_inertia, impulse));
}

static void aim_again(const phys_workspace *space, joint_lanes *joint) {
    joint_ends *ends = &joint->ends;
    lane_motion held = held_by(joint), old = joint->applied;
    lane3 old_a = moment_at(ends->arm_a, old), old_b = moment_at(ends->arm_b, old);
    lane4 a = side_rotation(space, &ends->a), b = side_rotation(space, &ends->b);
    lane3 owed_a = side_turn_inertia(&ends->a, &ends->inertia_a, a, old_a);
    lane3 owed_b = side_turn_inertia(&ends->b, &ends->inertia_b, b, old_b);
    LANE_NAME(phys_joints_aim)(space, joint, a, b);
    share_out(joint, held);
    joint->owed_linear = lane3_sub(joint->applied.linear, old.linear);
    ends->owed_a =
        side_spin(&ends->a, owed_a, lane3_sub(moment_at(ends->arm_a, joint->applied), old_a));
    ends->owed_b =
        side_spin(&ends->b, owed_b, lane3_sub(moment_at(ends->arm_b, joint->applied), old_b));
}

static void count_impulse(joint_lanes *joint, lane_motion impulse) {
    joint->ends.step_linear = lane3_add(joint->ends.step_linear, impulse.linear);
    joint->step_angular = lane3_add(joint->step_angular, impulse.angular);
}

static void relax(phys_workspace *space, joint_lanes *joint) {
    aim_again(space, joint);
    joint_motion v = joint_read(space, &joint->ends);
    if (joint->form != PHYS_FORM_SOFT_WELD) {
        lane values[JOINT_ROWS];
        speeds_of(joint, joint_relative(&joint->ends, &v), values);
        stop_locked(joint, values);
        solve_free(joint, values, space->settings.substep, false);
        finish_solve(joint, &v, values);
        joint_write(space, &joint->ends, &v);
    }
    look_ahead(joint, &v, space->settings.substep);
    count_impulse(joint, joint->applied);
}

// The locked rows pass a bounce on, so that a ball rebounds from a door as from one body.
static void bounce(phys_workspace *space, joint_lanes *joint) {
    lane_mask jolted = joint_jolted(space, &joint->ends);
    if (!lane_bits(jolted) || joint->locked == 0 || joint->form == PHYS_FORM_SOFT_WELD) {
        return;
    }
    joint_motion v = joint_read(space, &joint->ends);
    lane values[JOINT_ROWS];
    speeds_of(joint, joint_relative(&joint->ends, &v), values);
    stop_locked(joint, values);
    lane_motion impulse = apply_changes(joint, &v, values, joint->locked, false);
    count_impulse(joint, (lane_motion){lane3_keep(jolted, impulse.linear),
                                       lane3_keep(jolted, impulse.angular)});
    side_write_jolted(space, &joint->ends.a, v.a, jolted);
    side_write_jolted(space, &joint->ends.b, v.b, jolted);
}

static void warm_start(phys_workspace *space, const joint_lanes *joint) {
    joint_motion v = joint_read(space, &joint->ends);
    joint_apply(&joint->ends, &v, joint->applied);
    joint_write(space, &joint->ends, &v);
}

// The seat of a still side does not turn, so its frame is taken in world axes.
static lane4 load_frame(const phys_workspace *space, const lane_records *joints, unsigned index,
                        const lane_side *side) {
    lane_records states = joint_states(space, joints, index);
    lane4 frame = lane_gather(joints, offsetof(phys_joint, frames) + index * sizeof(phys_quat));
    lane4 turned =
        lane_quat_mul(lane_gather(&states, offsetof(phys_motion_state, rotation)), frame);
    lane_mask still = side_is_still(side);
    return (lane4){lane3_select(still, turned.v, frame.v), lane_select(still, turned.w, frame.w)};
}

// A soft weld has one frequency in every direction, so small motions are the same wherever it acts.
// At the lighter body's centre, large ones are stable too.
static void centre_soft_weld(joint_lanes *joint) {
    joint_ends *ends = &joint->ends;
    lane3 from_centre = lane3_select(ends->a.inverse_mass >= ends->b.inverse_mass,
                                     lane_quat_unrotate(joint->frame_a, ends->anchor_a),
                                     lane_quat_unrotate(joint->frame_b, ends->anchor_b));
    joint->shift = lane3_sub(LANE3_ZERO, from_centre);
    ends->anchor_a = lane3_add(ends->anchor_a, lane_quat_rotate(joint->frame_a, joint->shift));
    ends->anchor_b = lane3_add(ends->anchor_b, lane_quat_rotate(joint->frame_b, joint->shift));
}

// The step's angular impulse, about the anchor that the caller gave.
static lane3 reported_angular(const phys_workspace *space, const joint_lanes *joint) {
    if (joint->form != PHYS_FORM_SOFT_WELD) {
        return joint->step_angular;
    }
    lane4 frame = lane_quat_mul(side_rotation(space, &joint->ends.a), joint->frame_a);
    return moment_at(lane_quat_rotate(frame, joint->shift),
                     (lane_motion){joint->ends.step_linear, joint->step_angular});
}

static void prepare(phys_workspace *space, const phys_bundle *bundle, joint_lanes *joint) {
    static const phys_joint idle = {.edge = PHYS_NONE};
    float substep = space->settings.substep;
    lane_records joints = joint_records(space, bundle, &idle);
    lane4 linear = lane_gather(&joints, offsetof(phys_joint, memory.warm_linear));
    lane4 angular = lane_gather(&joints, offsetof(phys_joint, memory.warm_angular));
    lane scale = joint_from_stored(space);
    lane3 driven =
        lane3_scale(lane_gather(&joints, offsetof(phys_joint, memory.warm_spring)).v, scale);
    lane4 drive = lane_gather(&joints, offsetof(phys_joint, min));
    lane4 spring = lane_gather(&joints, offsetof(phys_joint, spring_hz));

    joint->form = (phys_joint_form)(bundle->kind - PHYS_EDGE_JOINT);
    joint_load_ends(space, bundle, &joints, &joint->ends);
    joint->frame_a = load_frame(space, &joints, 0, &joint->ends.a);
    joint->frame_b = load_frame(space, &joints, 1, &joint->ends.b);
    if (joint->form == PHYS_FORM_SOFT_WELD) {
        centre_soft_weld(joint);
    }
    joint->owed_linear = joint->step_angular = LANE3_ZERO;
    joint->angle = linear.w;
    joint->rest = spring.v.z;
    joint->spring_turn =
        lane_min(spring.v.x * (2 * PHYS_PI * substep), lane_splat(MOST_SPRING_TURN));
    joint->spring_damping = lane_min(spring.v.y, lane_splat(MOST_DAMPING));
    joint->motor_speed = drive.v.z;
    joint->motor_most = drive.w * substep;
    joint->motor_impulse = driven.y;
    joint->limit = (joint_limit){drive.v.x, drive.v.y, driven.z};
    joint->cone = (joint_limit){lane_splat(-PHYS_NO_LIMIT), spring.w, angular.w * scale};
    LANE_NAME(phys_joints_aim)
    (space, joint, side_rotation(space, &joint->ends.a), side_rotation(space, &joint->ends.b));
    joint->rows[joint->count - 1].impulse = driven.x;
    share_out(joint, (lane_motion){lane3_scale(linear.v, scale), lane3_scale(angular.v, scale)});
    joint_motion v = joint_read(space, &joint->ends);
    look_ahead(joint, &v, substep);
}

// The largest error among the locked rows and the limits.
static lane slops_of(const joint_lanes *joint) {
    lane most = LANE_ZERO;
    for (unsigned i = 0; i < joint->count && joint->form != PHYS_FORM_SOFT_WELD; i++) {
        const joint_limit *limit = i + 1 == joint->count ? &joint->limit : &joint->cone;
        lane position = joint->rows[i].position;
        lane error = i < joint->locked ? lane_abs(position)
                                       : lane_max(limit->min - position, position - limit->max);
        most =
            lane_max(most, error * (row_turns(joint, i) ? 1 / JOINT_ANGULAR_SLOP : 1 / JOINT_SLOP));
    }
    return most;
}

static void store(phys_workspace *space, const phys_bundle *bundle, const joint_lanes *joint) {
    joint_report(space, &joint->ends, slops_of(joint));
    phys_joint sink;
    lane_records joints = joint_records(space, bundle, &sink);
    lane scale = joint_to_stored(space);
    lane_motion held = held_by(joint);
    lane3 driven = {joint->rows[joint->count - 1].impulse, joint->motor_impulse,
                    joint->limit.impulse};
    lane_scatter(&joints, offsetof(phys_joint, memory.warm_linear),
                 lane4_settle((lane4){lane3_scale(held.linear, scale), joint->angle}));
    lane_scatter(&joints, offsetof(phys_joint, memory.step_linear),
                 lane4_settle((lane4){joint->ends.step_linear, LANE_ZERO}));
    lane_scatter(
        &joints, offsetof(phys_joint, memory.warm_angular),
        lane4_settle((lane4){lane3_scale(held.angular, scale), joint->cone.impulse * scale}));
    lane_scatter(&joints, offsetof(phys_joint, memory.step_angular),
                 lane4_settle((lane4){reported_angular(space, joint), LANE_ZERO}));
    lane_scatter(&joints, offsetof(phys_joint, memory.warm_spring),
                 lane4_settle((lane4){lane3_scale(driven, scale), LANE_ZERO}));
}

uint32_t LANE_NAME(phys_joint_vectors)(void) { return sizeof(joint_lanes) / sizeof(lane); }

void LANE_NAME(phys_run_joints)(phys_workspace *space, phys_bundle_pass pass,
                                const phys_bundle *bundle) {
    joint_lanes *joint = bundle_data(space, bundle);
    switch (pass) {
    case PHYS_BUNDLES_PREPARE: prepare(space, bundle, joint); break;
    case PHYS_BUNDLES_WARM_START: warm_start(space, joint); break;
    case PHYS_BUNDLES_PUSH: push(space, joint); break;
    case PHYS_BUNDLES_RELAX: relax(space, joint); break;
    case PHYS_BUNDLES_BOUNCE: bounce(space, joint); break;
    case PHYS_BUNDLES_STORE: store(space, bundle, joint); break;
    }
}
