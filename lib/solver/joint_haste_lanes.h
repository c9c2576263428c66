// How far a joint's rows turned and strayed in a move: see refinement.h. For *_lanes.c files.
#ifndef PHYS_SOLVER_JOINT_HASTE_LANES_H
#define PHYS_SOLVER_JOINT_HASTE_LANES_H

#include "solver/joint_rows_lanes.h"

// A joint as it was aimed for the move.
typedef struct old_aim {
    lane3 arm_a, arm_b, axis;
    lane3 gap, foreseen_gap; // The second is where the solve took the move to leave it.
} old_aim;

LANE_INLINE lane3 gap_of(const joint_lanes *joint, row_layout layout) {
    lane3 gap = LANE3_ZERO;
    for (unsigned k = 0; k < layout.locked; k++) {
        if (!row_turns(layout, k)) {
            gap = lane3_add_scaled(gap, joint->rows[k].direction, joint->rows[k].position);
        }
    }
    return gap;
}

LANE_INLINE old_aim old_aim_of(const phys_workspace *space, const joint_lanes *joint,
                               row_layout layout) {
    const joint_ends *ends = &joint->ends;
    old_aim old = {ends->arm_a, ends->arm_b, joint->rows[layout.count - 1].direction,
                   gap_of(joint, layout), LANE3_ZERO};
    lane_both v = joint_read(space->velocities, ends);
    lane3 slip = joint_slip(ends, &v);
    old.foreseen_gap = old.gap;
    for (unsigned k = 0; k < layout.locked; k++) {
        const joint_row *row = &joint->rows[k];
        if (!row_turns(layout, k)) {
            lane opening = (lane3_dot(row->direction, slip) + row->drift) * space->settings.substep;
            old.foreseen_gap = lane3_add_scaled(old.foreseen_gap, row->direction, opening);
        }
    }
    return old;
}

// The square of the angle that an arm has turned by. One that is short beside its body's radius of
// gyration counts for less.
LANE_INLINE lane arm_turn(const lane_side *side, lane3 from, lane3 to) {
    lane3 moved = lane3_sub(to, from);
    lane ease = trace_of(&side->inverse_inertia) * (1.0f / 3);
    return lane3_dot(moved, moved) * ease *
           lane_inverse_or_zero(side->inverse_mass + lane3_dot(to, to) * ease);
}

// Once it has been aimed again. An unforeseen gap counts as a squared turn, since both go as the
// square of the sub-step.
LANE_INLINE lane haste_of(const joint_lanes *joint, phys_joint_form form, const old_aim *old) {
    const joint_ends *ends = &joint->ends;
    const joint_row *last = &joint->rows[layout_of(form).count - 1];
    lane haste = lane_max(arm_turn(&ends->a, old->arm_a, ends->arm_a),
                          arm_turn(&ends->b, old->arm_b, ends->arm_b));
    if (form != PHYS_FORM_SOCKET) { // Its last row is no axis of either body.
        lane3 turn = lane3_sub(last->direction, old->axis);
        haste = lane_max(haste, lane3_dot(turn, turn));
    }
    if (form != PHYS_FORM_SOFT_WELD) {
        lane3 gap = gap_of(joint, layout_of(form));
        lane opened = lane_min(lane3_length(gap) - lane3_length(old->gap),
                               lane3_length(lane3_sub(gap, old->foreseen_gap)));
        haste = lane_max(opened * (HURRIED_TURN * HURRIED_TURN / HURRIED_GAP), haste);
    }
    return form == PHYS_FORM_ROPE ? lane_keep(last->impulse != 0, haste) : haste;
}

// The haste of a leap in tension. A loop that is pulled straight has a leverage without bound, and
// would gain energy. An open tree has none.
LANE_INLINE lane jolt_of(const joint_lanes *joint, const lane pulls[2]) {
    return lane_keep(~joint->open,
                     lane_max(pulls[0], pulls[1]) * (HURRIED_TURN * HURRIED_TURN / HURRIED_PULL));
}

#endif
