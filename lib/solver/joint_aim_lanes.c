// The geometry of each form of joint: its rows, and how they respond to one another.
#include "solver/joint_rows_lanes.h"

// A direction is trusted only if it comes from a vector this long.
#define LEAST_LENGTH 1e-5f

// Twist has no meaning once a swing reaches half a turn. Its row stops growing at this cosine of
// half the swing.
#define LEAST_HALF_COSINE 0.2f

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
    const float rounder = 12582912; // Floats of this size are whole numbers.
    lane twist = angle_from_half(lane_abs(turn.v.x), lane_abs(turn.w));
    twist = lane_select((turn.v.x < 0) ^ (turn.w < 0), -twist, twist);
    lane turns = ((near - twist) * (0.5f / PHYS_PI) + rounder) - rounder;
    return twist + 2 * PHYS_PI * turns;
}

// The unit vector along v; or, if v is too short, one at right angles to `normal`.
static lane3 direction_or_across(lane3 v, lane length, lane3 normal) {
    lane_mask short_of = ~(length > LEAST_LENGTH);
    lane3 unit = lane3_scale(v, 1 / length);
    return lane_bits(short_of) ? lane3_select(short_of, lane3_perpendicular(normal), unit) : unit;
}

LANE_INLINE void add_row(joint_lanes *joint, bool turns, lane3 direction, lane position) {
    joint->angular |= (unsigned)turns << joint->count;
    joint->rows[joint->count].direction = direction;
    joint->rows[joint->count++].position = position;
}

static void add_three_rows(joint_lanes *joint, bool turn, lane3 error) {
    lane one = lane_splat(1);
    add_row(joint, turn, (lane3){one, LANE_ZERO, LANE_ZERO}, error.x);
    add_row(joint, turn, (lane3){LANE_ZERO, one, LANE_ZERO}, error.y);
    add_row(joint, turn, (lane3){LANE_ZERO, LANE_ZERO, one}, error.z);
}

// The turn from b's frame to a's, as a vector in world axes.
static lane3 misalignment(lane4 a, lane4 b) {
    lane4 turn = lane_quat_mul(a, conjugate(b));
    lane sine = lane3_length(turn.v);
    lane scale = angle_from_half(sine, lane_abs(turn.w)) * lane_inverse_or_zero(sine);
    return lane3_scale(turn.v, lane_select(turn.w < 0, -scale, scale));
}

// Two rows of swing, the first about the axis that takes b's axis to a's, and one of twist.
static void add_swing_and_twist(joint_lanes *joint, lane4 a, lane4 b) {
    lane3 axis_a = frame_axis(a), axis_b = frame_axis(b);
    lane3 sum = lane3_add(axis_a, axis_b);
    lane twice_cosine = lane3_length(sum);
    lane3 middle = direction_or_across(sum, twice_cosine, axis_b);
    lane3 across = lane3_cross(middle, lane3_sub(axis_a, axis_b));
    lane twice_sine = lane3_length(across);
    lane3 pivot = direction_or_across(across, twice_sine, middle);
    lane swing = angle_from_half(twice_sine, twice_cosine);
    add_row(joint, true, pivot, lane_keep(twice_sine > LEAST_LENGTH, swing));
    add_row(joint, true, lane3_cross(middle, pivot), LANE_ZERO);

    lane stretch = 1 / lane_max(0.5f * twice_cosine, lane_splat(LEAST_HALF_COSINE));
    lane twist = twist_of(lane_quat_mul(conjugate(b), a), joint->angle);
    add_row(joint, true, lane3_scale(middle, stretch), twist);
    if (joint->form == PHYS_FORM_HINGE) {
        joint->angle = twist;
    }
}

// The rail is b's, and is pressed where a's anchor is now.
static void add_rail(joint_lanes *joint, lane4 b) {
    lane3 axis = frame_axis(b), first = lane3_perpendicular(axis);
    lane3 second = lane3_cross(axis, first);
    joint->ends.arm_b = lane3_add(joint->ends.arm_b, joint->gap);
    add_row(joint, false, first, lane3_dot(joint->gap, first));
    add_row(joint, false, second, lane3_dot(joint->gap, second));
    add_row(joint, false, axis, lane3_dot(joint->gap, axis));
}

static void add_span(joint_lanes *joint) {
    lane length = lane3_length(joint->gap);
    lane3 forward = {lane_splat(1), LANE_ZERO, LANE_ZERO};
    add_row(joint, false, direction_or_across(joint->gap, length, forward),
            joint->form == PHYS_FORM_ROD ? length - joint->rest : length);
}

static void add_rows(joint_lanes *joint, lane4 a, lane4 b) {
    joint->count = joint->angular = 0;
    switch (joint->form) {
    case PHYS_FORM_SOCKET:
    case PHYS_FORM_HINGE:
        add_three_rows(joint, false, joint->gap);
        add_swing_and_twist(joint, a, b);
        joint->locked = joint->form == PHYS_FORM_HINGE ? 5 : 3;
        break;
    case PHYS_FORM_SLIDER:
        add_three_rows(joint, true, misalignment(a, b));
        add_rail(joint, b);
        joint->locked = 5;
        break;
    case PHYS_FORM_ROD:
    case PHYS_FORM_ROPE:
        add_span(joint);
        joint->locked = joint->form == PHYS_FORM_ROD;
        break;
    default:
        add_three_rows(joint, true, misalignment(a, b));
        add_three_rows(joint, false, joint->gap);
        joint->locked = 6;
        break;
    }
}

LANE_INLINE lane trace(const lane_sym3 *m) { return m->xx + m->yy + m->zz; }

// A row that the rows before it, or the bodies' locked axes, already settle has a response that is
// all rounding. It is given no mass, and so does nothing.
static void eliminate(joint_lanes *joint, unsigned index) {
    const joint_ends *ends = &joint->ends;
    joint_row *row = &joint->rows[index];
    bool turns = row_turns(joint, index);
    joint_motion v = {{LANE3_ZERO, LANE3_ZERO}, {LANE3_ZERO, LANE3_ZERO}};
    joint_apply(ends, &v,
                turns ? (lane_motion){LANE3_ZERO, row->direction}
                      : (lane_motion){row->direction, LANE3_ZERO});
    lane_motion response = joint_relative(ends, &v);

    lane couplings[JOINT_ROWS];
    for (unsigned i = 0; i <= index; i++) {
        lane coupling = row_part(joint, i, &response);
        for (unsigned k = 0; k < i && k < joint->locked; k++) {
            coupling -= couplings[k] * joint->rows[i].lower[k];
        }
        couplings[i] = coupling;
        if (i < index) {
            row->lower[i] = i < joint->locked ? coupling * joint->rows[i].mass : coupling;
        }
    }
    lane scale =
        turns ? trace(&ends->a.inverse_inertia) + trace(&ends->b.inverse_inertia) : LANE_ZERO;
    scale = lane_max(scale, row_part(joint, index, &response));
    row->response = lane_keep(couplings[index] > LEAST_PIVOT * scale, couplings[index]);
    row->mass = lane_inverse_or_zero(row->response);
}

void LANE_NAME(phys_joints_aim)(const phys_workspace *space, joint_lanes *joint, lane4 a, lane4 b) {
    joint->gap = joint_follow(space, &joint->ends, a, b);
    add_rows(joint, lane_quat_mul(a, joint->frame_a), lane_quat_mul(b, joint->frame_b));
    for (unsigned i = 0; i < joint->count; i++) {
        eliminate(joint, i);
    }
}
