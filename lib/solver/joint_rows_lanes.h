// A wide joint of any form, as rows of a Jacobian J. For *_lanes.c files.
//
// The locked rows come first. Each of the rest is a free axis with one impulse, which its spring,
// motor and limits settle together; the last is the motor's. A generic joint has a row of each sort
// for each axis, one of which is zero.
#ifndef PHYS_SOLVER_JOINT_ROWS_LANES_H
#define PHYS_SOLVER_JOINT_ROWS_LANES_H

#include "solver/joint_lanes.h"

enum {
    FREE_ROWS = PHYS_JOINT_AXES,
    JOINT_ROWS = 2 * PHYS_JOINT_AXES,
    SWING_ROW = 3, // Of a hinge or socket: about the axis that it has swung.
    TWIST_ROW = 5,
};

typedef struct row_layout {
    uint8_t locked, count;
    uint16_t angular; // A bit for each row that turns.
    uint16_t across;  // And for two linear rows that may lie any way about the next.
} row_layout;

LANE_INLINE row_layout layout_of(phys_joint_form form) {
    static const row_layout layouts[PHYS_FORMS] = {
        [PHYS_FORM_BALL] = {3, 3, 0, 003},      [PHYS_FORM_SOCKET] = {3, 6, 070, 003},
        [PHYS_FORM_HINGE] = {5, 6, 070, 003},   [PHYS_FORM_SLIDER] = {5, 6, 007, 030},
        [PHYS_FORM_WELD] = {6, 6, 007, 030},    [PHYS_FORM_SOFT_WELD] = {6, 6, 007, 030},
        [PHYS_FORM_ROD] = {1, 1, 0, 0},         [PHYS_FORM_ROPE] = {0, 1, 0, 0},
        [PHYS_FORM_GENERIC] = {6, 12, 07070, 0}};
    return layouts[form];
}

LANE_INLINE unsigned free_rows(row_layout layout) { return (unsigned)layout.count - layout.locked; }

LANE_INLINE bool is_generic(row_layout layout) { return layout.count == JOINT_ROWS; }

// A joint that lets nothing turn is the same wherever its anchor is.
LANE_INLINE bool may_shift(phys_joint_form form) {
    return form == PHYS_FORM_SLIDER || form == PHYS_FORM_WELD || form == PHYS_FORM_SOFT_WELD ||
           form == PHYS_FORM_GENERIC;
}

LANE_INLINE phys_joint_form form_of(const phys_wide *wide) {
    return (phys_joint_form)(wide->kind - PHYS_EDGE_JOINT);
}

typedef struct joint_row {
    lane3 direction;            // Of its force or torque. All but the driven row's are orthonormal.
    lane position;              // A locked row's error, or a free row's angle, travel or length.
    lane impulse, warm_impulse; // The second is put aside during an impact.
    lane bias, drift; // What the solve adds to its speed, and the part of that for its arc.

    // With every earlier row eliminated, those of the joints below it included.
    lane response, mass, compliance;
    lane answer;                  // The impulse with which it is expected to meet a unit of speed.
    lane_spatial parent_response; // The parent body's velocity for a unit of its own.
    lane speed, change;           // Before the joints above it are known.
} joint_row;

// The law of a free row. At a speed u, a spring gives it the impulse -(pull + drag u), a motor up
// to `most` towards `target`, and its stops whatever keeps u within `slowest` and `fastest`.
typedef struct free_axis {
    lane min, max; // Of its position.
    lane target, most;
    lane stiffness, pull, drag;
    lane slowest, fastest;
    lane hold, assumed_hold; // As in phys_joint_memory: in the last solve, and in `answer`.
} free_axis;

// What a free row has more if any lane is `driven`: see joint_drive_lanes.c.
typedef struct drive_lanes {
    lane_mask enabled, locked;
    lane target, speed;
    lane stiffness, damping, most; // h^2 k, h c, and h times its greatest force.
    lane cap;                      // On the impulse of the row's spring.
} drive_lanes;

typedef struct joint_lanes {
    joint_ends ends;
    lane_mask parent_is_a, first_of_a, first_of_b, last_of_parent, redundant, open; // See trees.h.
    lane4 frame_a, frame_b;
    lane3 step_angular;
    lane3 shift;       // From the anchor to where it acts if it `may_shift`, in the joint's frame.
    lane residual;     // Of its locked rows, when its tree was last ascended: see residual_of().
    lane span;         // Between the anchors.
    lane play;         // See PLAY_SHARE.
    lane eases[2];     // Each side's typical inverse moment, before any stiffening.
    lane inherited[2]; // What is left of the linear and the angular error that the step began with.
    lane_mask began_torn;
    lane iterations; // In which it has taken part, in this step.
    lane haste;      // The square of the most that its rows have turned in a sub-step.
    lane angle;      // A hinge's last, or the centre of a socket's limits.
    lane rest;
    lane spring_turn, spring_damping; // Its phase gained in a sub-step, and its ratio.
    lane_mask biased, impact;         // Which solve is in progress.
    lane_mask torn;                   // See TORN_GAP.
    lane_mask guessing; // Its holds have just changed, so to over-relax would mislead.
    lane_mask driven;
    lane crush;                   // That of its island, when it last looked.
    lane_mask stalled;            // In this step: see joint_stall_lanes.c.
    lane stall_impulse;           // 0 unless its motor runs.
    lane motor_speed, motor_most; // As they are set.
    lane_mask unfactored;         // Its rows have changed since its linkage was factored.
    // A row's speed for a unit of each earlier row's impulse: see row_coupling().
    lane couplings[JOINT_ROWS * (JOINT_ROWS - 1) / 2];
    joint_row rows[JOINT_ROWS];
    free_axis axes[FREE_ROWS];

    drive_lanes drives[FREE_ROWS];
    lane_mask slots;
    lane4 goal;        // A socket's: see phys_joint_axes.
    lane3 error, pull; // The turn from that goal, and what its drive makes of it.
} joint_lanes;

LANE_INLINE lane play_along(const joint_lanes *joint, bool turns) {
    return turns ? lane_min(joint->play, lane_splat(PLAY_SHARE)) : joint->play;
}

// By a stop or a motor, so that its speed is known.
LANE_INLINE lane_mask is_held(lane hold) { return (hold != UNHELD) & (lane_abs(hold) != AT_CAP); }

// Where a row's couplings start.
LANE_INLINE unsigned row_coupling(unsigned row) { return row * (row - 1) / 2; }

LANE_INLINE bool row_turns(row_layout layout, unsigned row) { return (layout.angular >> row) & 1; }

// From the sums of the squares of some rows' speeds, linear and angular. Unlike any one row's
// speed, it does not depend on how they lie.
LANE_INLINE lane residual_of(const lane squares[2]) {
    return lane_max(squares[0], squares[1] * (JOINT_ARM * JOINT_ARM));
}

LANE_INLINE lane tolerance_of(const joint_lanes *joint) {
    return lane_select(joint->impact, lane_splat(SHOCK_TOLERANCE), joint->ends.tolerance);
}

// Gives the part of a motion or an impulse that lies along a row.
LANE_INLINE lane row_part(const joint_lanes *joint, row_layout layout, unsigned row,
                          const lane_spatial *whole) {
    return lane3_dot(joint->rows[row].direction,
                     row_turns(layout, row) ? whole->angular : whole->linear);
}

LANE_INLINE void add_row_impulse(lane_spatial *sum, const joint_lanes *joint, row_layout layout,
                                 unsigned row, lane impulse) {
    lane3 *part = row_turns(layout, row) ? &sum->angular : &sum->linear;
    *part = lane3_add_scaled(*part, joint->rows[row].direction, impulse);
}

#define EVERY_LANE (~(lane_mask){0})

// The sum of the first `count` rows' impulses, in world axes.
LANE_INLINE lane_spatial impulse_of(const joint_lanes *joint, row_layout layout, unsigned count) {
    lane_spatial sum = LANE_SPATIAL_ZERO;
    for (unsigned i = 0; i < count; i++) {
        add_row_impulse(&sum, joint, layout, i, joint->rows[i].impulse);
    }
    return sum;
}

// The rows other than a motor's or a generic joint's have no lasting directions, so what they hold
// is kept from one aim to the next in world axes.
LANE_INLINE unsigned undriven_rows(row_layout layout) {
    return is_generic(layout)
               ? 0
               : layout.count - (layout.count > layout.locked || layout.count == 1 ? 1u : 0u);
}

LANE_INLINE void share_out(joint_lanes *joint, row_layout layout, lane_spatial held) {
    for (unsigned i = 0; i < undriven_rows(layout); i++) {
        joint->rows[i].impulse = row_part(joint, layout, i, &held);
    }
}

// J^T: what an impulse on a at the anchor comes to at each body's centre.
LANE_INLINE lane_both joint_wrenches(const joint_ends *ends, lane_spatial impulse) {
    lane_spatial on_b = spatial_sub(LANE_SPATIAL_ZERO, impulse);
    return (lane_both){
        {impulse.linear, lane3_add(lane3_cross(ends->arm_a, impulse.linear), impulse.angular)},
        {on_b.linear, lane3_add(lane3_cross(ends->arm_b, on_b.linear), on_b.angular)}};
}

LANE_INLINE void joint_apply(const joint_ends *ends, lane_both *v, lane_spatial impulse) {
    lane_both wrenches = joint_wrenches(ends, impulse);
    side_gain(&ends->a, &v->a, wrenches.a.linear, wrenches.a.angular);
    side_gain(&ends->b, &v->b, wrenches.b.linear, wrenches.b.angular);
}

// M^-1 J^T: what it does to bodies at rest.
LANE_INLINE lane_both joint_motions(const joint_ends *ends, lane_spatial impulse) {
    lane_both v = {LANE_SPATIAL_ZERO, LANE_SPATIAL_ZERO};
    joint_apply(ends, &v, impulse);
    return v;
}

// Applies a solve's impulse.
LANE_INLINE void joint_push(phys_workspace *space, joint_lanes *joint, lane_mask lanes,
                            lane_spatial impulse) {
    joint_ends *ends = &joint->ends;
    lane_both v = joint_read(space->velocities, ends);
    joint_apply(ends, &v, impulse);
    joint_write(space, ends, lane_bits(lanes), &v);
    ends->step_linear = lane3_add(ends->step_linear, lane3_keep(~joint->biased, impulse.linear));
    joint->step_angular =
        lane3_add(joint->step_angular, lane3_keep(~joint->biased, impulse.angular));
}

// The motion of a relative to b.
LANE_INLINE lane_spatial joint_relative(const joint_ends *ends, const lane_both *v) {
    return (lane_spatial){joint_slip(ends, v), lane3_sub(v->a.angular, v->b.angular)};
}

// Whether an impulse on its own bodies changes the speeds of the first `count` rows by too much.
LANE_INLINE lane_mask is_unsettled_by(const joint_lanes *joint, row_layout layout, unsigned count,
                                      lane_spatial impulse) {
    lane_both v = joint_motions(&joint->ends, impulse);
    lane_spatial relative = joint_relative(&joint->ends, &v);
    lane squares[2] = {LANE_ZERO, LANE_ZERO};
    for (unsigned k = 0; k < count; k++) {
        lane speed = row_part(joint, layout, k, &relative);
        squares[row_turns(layout, k)] += speed * speed;
    }
    return residual_of(squares) > tolerance_of(joint) * tolerance_of(joint);
}

// Sets the rows' directions and positions for the bodies' present poses.
void LANE_NAME(phys_joints_aim)(const phys_workspace *space, joint_lanes *joint,
                                phys_joint_form form);

// The same, and then tunes the springs and drives to those rows.
void LANE_NAME(phys_joints_aim_and_tune)(phys_workspace *space, joint_lanes *joint,
                                         phys_joint_form form);

void LANE_NAME(phys_joints_prepare)(phys_workspace *space, const phys_wide *wide,
                                    joint_lanes *joint);
void LANE_NAME(phys_joints_store)(phys_workspace *space, const phys_wide *wide,
                                  const joint_lanes *joint);

// See joint_bias_lanes.c.
void LANE_NAME(phys_joints_set_biases)(phys_workspace *space, const phys_wide *wide,
                                       joint_lanes *joint);
void LANE_NAME(phys_joints_refine)(const phys_workspace *space, joint_lanes *joint,
                                   phys_joint_form form, const phys_spatial *velocities,
                                   lane_mask lanes);
void LANE_NAME(phys_joints_tauten)(phys_workspace *space, joint_lanes *joint);

// Only if a lane is `driven`. Drives are tuned once the rows have been factored with nothing held,
// and begun before each solve, which is `fresh` unless it is an iteration.
void LANE_NAME(phys_joints_load_drives)(const phys_workspace *space, const phys_wide *wide,
                                        joint_lanes *joint);
void LANE_NAME(phys_joints_tune_drives)(const phys_workspace *space, joint_lanes *joint,
                                        phys_joint_form form);
void LANE_NAME(phys_joints_begin_drives)(const phys_workspace *space, joint_lanes *joint,
                                         phys_joint_form form, bool biased, bool fresh);
void LANE_NAME(phys_joints_store_generic)(phys_workspace *space, const phys_wide *wide,
                                          const joint_lanes *joint);

// The first returns its bodies' burden, with the thrust of its mechanism. The second amends a
// motor's law before a solve, and after its stops have been set.
lane LANE_NAME(phys_joints_load_thrust)(phys_workspace *space, const phys_wide *wide,
                                        joint_lanes *joint, row_layout layout, lane burden);
void LANE_NAME(phys_joints_stall)(const phys_workspace *space, const phys_wide *wide,
                                  joint_lanes *joint, row_layout layout, lane_mask lanes,
                                  bool new_substep);

// Direct solution: see joint_tree_lanes.c. Each joint of a tree is factored and then ascended from
// the leaves, and descended from the root. The last gives the lanes left unsettled.
void LANE_NAME(phys_joints_factor)(phys_workspace *space, joint_lanes *joint, row_layout layout,
                                   bool in_tree);
void LANE_NAME(phys_joints_ascend)(phys_workspace *space, joint_lanes *joint, row_layout layout,
                                   bool in_tree);
uint32_t LANE_NAME(phys_joints_descend)(phys_workspace *space, joint_lanes *joint,
                                        row_layout layout, bool in_tree, const joint_turn *turn);

// Factors it as its place calls for: in a tree, in a linkage or alone.
void LANE_NAME(phys_joints_factor_wide)(phys_workspace *space, const phys_wide *wide,
                                        joint_lanes *joint);

// What a linkage's joints do in place of ascending and descending. The first to be applied solves
// it.
void LANE_NAME(phys_linkages_measure)(const phys_workspace *space, joint_lanes *joint,
                                      row_layout layout);
uint32_t LANE_NAME(phys_linkages_apply)(phys_workspace *space, const phys_wide *wide,
                                        joint_lanes *joint, const joint_turn *turn);

uint32_t LANE_NAME(phys_run_joints)(phys_workspace *space, phys_pass pass, const phys_wide *wide,
                                    joint_lanes *joint, const joint_turn *turn);

#endif
