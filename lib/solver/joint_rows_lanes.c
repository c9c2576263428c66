// The geometry of each form of joint: its rows' directions and positions.
#include "solver/joint_rows_lanes.h"

LANE_INLINE lane3 frame_axis(lane4 q) {
    return (lane3){1 - 2 * (q.v.y * q.v.y + q.v.z * q.v.z), 2 * (q.v.x * q.v.y + q.w * q.v.z),
                   2 * (q.v.x * q.v.z - q.w * q.v.y)};
}

LANE_INLINE lane4 conjugate(lane4 q) { return (lane4){{-q.v.x, -q.v.y, -q.v.z}, q.w}; }

// The angle of a turn, 0 to pi, from the sine and cosine of its half. They are not negative, and
// may share any factor. Halving twice more brings it to where a short series is exact to a float.
static lane angle_from_half(lane sine, lane cosine) {
    for (int halving = 0; halving < 2; halving++) {
        cosine += lane_sqrt(sine * sine + cosine * cosine);
    }
    lane tangent = sine * lane_inverse_or_zero(cosine), sum = LANE_ZERO;
    for (int n = 15; n > 0; n -= 2) {
        sum = 1 / (float)n - tangent * tangent * sum;
    }
    return 8 * tangent * sum;
}

// The twist about x, with the whole turns that bring it nearest to `near`.
static lane twist_of(lane4 turn, lane near) {
    lane twist = angle_from_half(lane_abs(turn.v.x), lane_abs(turn.w));
    twist = lane_select((turn.v.x < 0) ^ (turn.w < 0), -twist, twist);
    return twist + 2 * PHYS_PI * lane_round((near - twist) * (0.5f / PHYS_PI));
}

// The unit vector along v; or, if v is too short, one at right angles to `normal`.
static lane3 direction_or_across(lane3 v, lane length, lane3 normal) {
    lane_mask short_of = ~(length > LEAST_DIRECTION);
    lane3 unit = lane3_scale(v, 1 / length);
    return lane_bits(short_of) ? lane3_select(short_of, lane3_perpendicular(normal), unit) : unit;
}

LANE_INLINE void set_row(joint_row *row, lane3 direction, lane position) {
    row->direction = direction;
    row->position = position;
}

static void set_three_rows(joint_row *rows, lane3 error) {
    lane one = lane_splat(1);
    set_row(&rows[0], (lane3){one, LANE_ZERO, LANE_ZERO}, error.x);
    set_row(&rows[1], (lane3){LANE_ZERO, one, LANE_ZERO}, error.y);
    set_row(&rows[2], (lane3){LANE_ZERO, LANE_ZERO, one}, error.z);
}

// The turn from b's frame to a's, as a vector in world axes.
static lane3 misalignment(lane4 a, lane4 b) {
    lane4 turn = lane_quat_mul(a, conjugate(b));
    lane sine = lane3_length(turn.v);
    lane scale = angle_from_half(sine, lane_abs(turn.w)) * lane_inverse_or_zero(sine);
    return lane3_scale(turn.v, lane_select(turn.w < 0, -scale, scale));
}

// Two rows of swing, the first about the axis that takes b's axis to a's, and one of twist.
static void set_swing_and_twist(joint_row *rows, lane4 a, lane4 b, lane near) {
    lane3 axis_a = frame_axis(a), axis_b = frame_axis(b);
    lane3 sum = lane3_add(axis_a, axis_b);
    lane twice_cosine = lane3_length(sum);
    lane3 middle = direction_or_across(sum, twice_cosine, axis_b);
    lane3 across = lane3_cross(middle, lane3_sub(axis_a, axis_b));
    lane twice_sine = lane3_length(across);
    lane3 pivot = direction_or_across(across, twice_sine, middle);
    lane swing = angle_from_half(twice_sine, twice_cosine);
    set_row(&rows[0], pivot, lane_keep(twice_sine > LEAST_DIRECTION, swing));
    set_row(&rows[1], lane3_cross(middle, pivot), LANE_ZERO);

    lane stretch = 1 / lane_max(0.5f * twice_cosine, lane_splat(LEAST_HALF_COSINE));
    set_row(&rows[2], lane3_scale(middle, stretch), twist_of(lane_quat_mul(conjugate(b), a), near));
}

// With no swing, any pivot would do, but a cone bounds only the swing about it. So it is put along
// the spin that the joint is about to have, for all that its anchors' slip can tell of that.
static void foresee_pivot(const phys_workspace *space, joint_lanes *joint) {
    joint_row *rows = &joint->rows[SWING_ROW];
    lane_mask straight = rows[0].position == 0;
    if (!lane_bits(straight)) {
        return;
    }
    const joint_ends *ends = &joint->ends;
    lane_both v = joint_read(space->velocities, ends);
    lane3 slip = joint_slip(ends, &v), spin = lane3_sub(v.a.angular, v.b.angular);
    lane3 turn_a = lane_sym3_apply(&ends->a.inverse_inertia, lane3_cross(ends->arm_a, slip));
    lane3 turn_b = lane_sym3_apply(&ends->b.inverse_inertia, lane3_cross(ends->arm_b, slip));
    lane response = (ends->a.inverse_mass + ends->b.inverse_mass) * lane3_dot(slip, slip) +
                    lane3_dot(turn_a, lane3_cross(ends->arm_a, slip)) +
                    lane3_dot(turn_b, lane3_cross(ends->arm_b, slip));
    spin = lane3_sub_scaled(spin, lane3_add(turn_a, turn_b),
                            lane3_dot(slip, slip) * lane_inverse_or_zero(response));
    lane first = lane3_dot(spin, rows[0].direction), second = lane3_dot(spin, rows[1].direction);
    lane length = lane_sqrt(first * first + second * second);
    straight &= length > LEAST_DIRECTION;
    lane3 x = rows[0].direction, y = rows[1].direction;
    rows[0].direction = lane3_select(
        straight, lane3_add_scaled(lane3_scale(x, first / length), y, second / length), x);
    rows[1].direction = lane3_select(
        straight, lane3_sub_scaled(lane3_scale(y, first / length), x, second / length), y);
}

// Two rows across a unit axis, and one along it.
static void set_rail(joint_row *rows, lane3 axis, lane3 gap) {
    lane3 first = lane3_perpendicular(axis), second = lane3_cross(axis, first);
    set_row(&rows[0], first, lane3_dot(gap, first));
    set_row(&rows[1], second, lane3_dot(gap, second));
    set_row(&rows[2], axis, lane3_dot(gap, axis));
}

// Three rows that hold the anchors together. One is along the longer lever, where rounding calls
// for no compliance.
static void set_pin(joint_row *rows, const joint_ends *ends, lane3 gap) {
    lane of_a = lane3_dot(ends->arm_a, ends->arm_a), of_b = lane3_dot(ends->arm_b, ends->arm_b);
    lane_mask is_a =
        of_a * trace_of(&ends->a.inverse_inertia) >= of_b * trace_of(&ends->b.inverse_inertia);
    set_rail(rows,
             direction_or_across(lane3_select(is_a, ends->arm_a, ends->arm_b),
                                 lane_sqrt(lane_select(is_a, of_a, of_b)),
                                 (lane3){.x = lane_splat(1)}),
             gap);
}

LANE_INLINE phys_quat quat_in_lane(lane4 q, unsigned i) {
    return (phys_quat){q.v.x[i], q.v.y[i], q.v.z[i], q.w[i]};
}

// Along b's axes, and then its angles, of which the last ones say how many turns there have been.
static void set_generic_rows(const phys_workspace *space, joint_lanes *joint, lane4 a, lane4 b,
                             lane3 gap) {
    joint_row *rows = &joint->rows[PHYS_JOINT_AXES], *turning = &rows[PHYS_ANGULAR_X];
    set_three_rows(rows, LANE3_ZERO);
    for (unsigned k = 0; k < 3; k++) {
        lane3 axis = lane_quat_rotate(b, rows[k].direction);
        set_row(&rows[k], axis, lane3_dot(gap, axis));
        turning[k].direction = axis;
    }
    for (unsigned i = 0; i < PHYS_LANES && joint->driven[i]; i++) {
        const float near[3] = {turning[0].position[i], turning[1].position[i],
                               turning[2].position[i]};
        phys_joint_angles found =
            phys_joint_angles_of(&space->graph->axes.items[joint->slots[i]], quat_in_lane(a, i),
                                 quat_in_lane(b, i), near);
        for (unsigned k = 0; k < 3; k++) {
            turning[k].position[i] = found.angles[k];
            turning[k].direction.x[i] = found.directions[k].x;
            turning[k].direction.y[i] = found.directions[k].y;
            turning[k].direction.z[i] = found.directions[k].z;
        }
    }
    for (unsigned k = 0; k < PHYS_JOINT_AXES; k++) {
        lane_mask locked = joint->drives[k].locked;
        set_row(&joint->rows[k], lane3_keep(locked, rows[k].direction),
                lane_keep(locked, rows[k].position));
        rows[k].direction = lane3_keep(~locked, rows[k].direction);
    }
}

// Anchors that are apart must be pushed at one point, or angular momentum would not be kept.
static void meet_at_lighter(joint_ends *ends, lane3 gap, lane_mask lanes) {
    lane_mask at_a = ends->a.inverse_mass >= ends->b.inverse_mass;
    ends->arm_a = lane3_sub(ends->arm_a, lane3_keep(lanes & ~at_a, gap));
    ends->arm_b = lane3_add(ends->arm_b, lane3_keep(lanes & at_a, gap));
}

static bool is_pinned(phys_joint_form form) {
    return form == PHYS_FORM_BALL || form == PHYS_FORM_SOCKET || form == PHYS_FORM_HINGE ||
           form == PHYS_FORM_WELD;
}

void LANE_NAME(phys_joints_aim)(const phys_workspace *space, joint_lanes *joint,
                                phys_joint_form form) {
    joint_ends *ends = &joint->ends;
    joint_row *rows = joint->rows;
    lane4 a = side_rotation(space, &ends->a), b = side_rotation(space, &ends->b);
    lane3 gap = joint_follow(space, ends, a, b, NULL);
    joint->span = lane3_length(gap);
    a = lane_quat_mul(a, joint->frame_a);
    b = lane_quat_mul(b, joint->frame_b);
    // A gap would also make redundant rows independent, so that they locked the whole loop.
    if (form == PHYS_FORM_SOFT_WELD) {
        meet_at_lighter(ends, gap, EVERY_LANE);
    } else if (is_pinned(form) && lane_bits(joint->redundant)) {
        meet_at_lighter(ends, gap, joint->redundant);
    }
    switch (form) {
    case PHYS_FORM_BALL: set_pin(rows, ends, gap); break;
    case PHYS_FORM_SOCKET:
    case PHYS_FORM_HINGE:
        set_pin(rows, ends, gap);
        set_swing_and_twist(&rows[SWING_ROW], a, b, joint->angle);
        joint->angle = form == PHYS_FORM_HINGE ? rows[TWIST_ROW].position : joint->angle;
        if (form == PHYS_FORM_SOCKET) {
            foresee_pivot(space, joint);
        }
        if (form == PHYS_FORM_SOCKET && lane_bits(joint->driven)) {
            joint->error = misalignment(a, lane_quat_mul(b, joint->goal));
        }
        break;
    case PHYS_FORM_SLIDER: // The rail is b's, and is pressed where a's anchor is now.
        set_three_rows(rows, misalignment(a, b));
        set_rail(&rows[3], frame_axis(b), gap);
        ends->arm_b = lane3_add(ends->arm_b, gap);
        break;
    case PHYS_FORM_GENERIC:
        set_generic_rows(space, joint, a, b, gap);
        ends->arm_b = lane3_add(ends->arm_b, gap);
        break;
    case PHYS_FORM_ROD:
    case PHYS_FORM_ROPE:
        set_row(rows, direction_or_across(gap, joint->span, (lane3){.x = lane_splat(1)}),
                form == PHYS_FORM_ROD ? joint->span - joint->rest : joint->span);
        break;
    default:
        set_three_rows(rows, misalignment(a, b));
        set_pin(&rows[3], ends, gap);
        break;
    }
}
