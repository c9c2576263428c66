// How far a joint's rows turned and strayed in a move: see refinement.h. For *_lanes.c files.
#ifndef PHYS_SOLVER_JOINT_HASTE_LANES_H
#define PHYS_SOLVER_JOINT_HASTE_LANES_H

#include "solver/joint_rows_lanes.h"

// A joint as it was aimed for the move.
typedef struct old_aim {
    lane3 arm_a, arm_b, axis;
    lane_spatial relative;        // The velocity of that move.
    lane_spatial error, foreseen; // The second is where the solve took the move to leave it.
} old_aim;

LANE_INLINE lane_spatial error_of(const joint_lanes *joint, row_layout layout) {
    lane_spatial error = LANE_SPATIAL_ZERO;
    for (unsigned k = 0; k < layout.locked; k++) {
        add_row_impulse(&error, joint, layout, k, joint->rows[k].position);
    }
    return error;
}

LANE_INLINE old_aim old_aim_of(const phys_workspace *space, const joint_lanes *joint,
                               row_layout layout) {
    const joint_ends *ends = &joint->ends;
    lane_spatial error = error_of(joint, layout);
    lane_both v = joint_read(space->moves, ends);
    old_aim old = {
        ends->arm_a, ends->arm_b, joint->rows[layout.count - 1].direction, joint_relative(ends, &v),
        error,       error};
    for (unsigned k = 0; k < layout.locked; k++) {
        lane speed = row_part(joint, layout, k, &old.relative) + joint->rows[k].drift;
        add_row_impulse(&old.foreseen, joint, layout, k, speed * space->settings.substep);
    }
    return old;
}

LANE_INLINE lane unforeseen_growth(lane3 old, lane3 foreseen, lane3 now) {
    return lane_min(lane3_length(now) - lane3_length(old), lane3_length(lane3_sub(now, foreseen)));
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
    bool has_axis = form == PHYS_FORM_HINGE || form == PHYS_FORM_SLIDER || form >= PHYS_FORM_ROD;
    if (has_axis) { // It is that of the last row.
        lane3 turn = lane3_sub(last->direction, old->axis);
        haste = lane_max(haste, lane3_dot(turn, turn));
    }
    if (form != PHYS_FORM_SOFT_WELD) {
        lane_spatial error = error_of(joint, layout_of(form));
        lane opened = unforeseen_growth(old->error.linear, old->foreseen.linear, error.linear);
        if (layout_of(form).locked > 3) {
            opened = lane_max(opened,
                              JOINT_ARM * unforeseen_growth(old->error.angular,
                                                            old->foreseen.angular, error.angular));
        }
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
