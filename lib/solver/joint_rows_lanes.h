// A bundle of joints of any form but the plain ball, as up to six rows. For *_lanes.c files.
//
// The locked rows come first, and are solved exactly as one block. They are eliminated from the
// free rows after them, so a spring, motor or limit acts on the mass that the joint really moves:
// a door's about its hinge, not about its centre. The last free row is the driven one.
#ifndef PHYS_SOLVER_JOINT_ROWS_LANES_H
#define PHYS_SOLVER_JOINT_ROWS_LANES_H

#include "solver/joint_lanes.h"

enum {
    JOINT_ROWS = 6,
    SWING_ROW = 3 /* Of a hinge or socket: about the axis that it has swung. */
};

typedef struct joint_row {
    lane3 direction;     // Of its force or torque. All but the driven row's are orthonormal.
    lane position;       // A locked row's error, or a free row's angle, delta or length.
    lane impulse;        // On a free row, the spring's part.
    lane response, mass; // With the locked rows before it eliminated.
    // For each earlier row: if that is locked, the factor of L in L D L^T; else their coupling.
    lane lower[JOINT_ROWS - 1];
} joint_row;

// A range for a row's position, and the impulse that keeps it there.
typedef struct joint_limit {
    lane min, max, impulse;
} joint_limit;

typedef struct joint_lanes {
    phys_joint_form form;
    unsigned locked, count;
    unsigned angular; // A bit for each row that turns.
    joint_ends ends;
    lane4 frame_a, frame_b;
    lane_motion applied; // All of its rows' impulses together, in world axes.
    lane3 owed_linear, step_angular;
    lane3 gap;   // From b's anchor to a's.
    lane3 arc;   // What the next push adds to the slip.
    lane3 shift; // From the anchor to where a soft weld acts, in the joint's frame.
    lane angle;  // A hinge's last, or the centre of a socket's limits.
    lane rest;
    lane spring_turn, spring_damping; // Its phase gained in a sub-step, and its ratio.
    lane motor_speed, motor_most, motor_impulse;
    joint_limit limit, cone;
    joint_row rows[JOINT_ROWS];
} joint_lanes;

LANE_INLINE bool row_turns(const joint_lanes *joint, unsigned row) {
    return (joint->angular >> row) & 1;
}

// Gives the part of a motion or an impulse that lies along a row.
LANE_INLINE lane row_part(const joint_lanes *joint, unsigned row, const lane_motion *whole) {
    return lane3_dot(joint->rows[row].direction,
                     row_turns(joint, row) ? whole->angular : whole->linear);
}

LANE_INLINE void joint_apply(const joint_ends *ends, joint_motion *v, lane_motion impulse) {
    side_gain(&ends->a, &v->a, impulse.linear,
              lane3_add(lane3_cross(ends->arm_a, impulse.linear), impulse.angular));
    side_lose(&ends->b, &v->b, impulse.linear,
              lane3_add(lane3_cross(ends->arm_b, impulse.linear), impulse.angular));
}

// The motion of a relative to b.
LANE_INLINE lane_motion joint_relative(const joint_ends *ends, const joint_motion *v) {
    return (lane_motion){joint_slip(ends, v), lane3_sub(v->a.angular, v->b.angular)};
}

// Sets out the rows for the bodies' present rotations: everything in them but their impulses.
void LANE_NAME(phys_joints_aim)(const phys_workspace *space, joint_lanes *joint, lane4 a, lane4 b);

#endif
