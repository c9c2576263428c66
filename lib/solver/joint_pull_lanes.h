// How hard a joint's tension turns its bodies back into line: see side_pull(). For *_lanes.c files.
#ifndef PHYS_SOLVER_JOINT_PULL_LANES_H
#define PHYS_SOLVER_JOINT_PULL_LANES_H

#include "solver/joint_rows_lanes.h"

// A body goes round an anchor that is pinned to something immovable, and round any that lets
// nothing turn, except along a rail.
LANE_INLINE lane carried_by(const joint_lanes *joint, phys_joint_form form, lane3 arm,
                            const lane_side *other) {
    lane_mask pinned = other->inverse_mass == 0;
    lane whole = lane3_dot(arm, arm);
    switch (form) {
    case PHYS_FORM_WELD: return whole;
    case PHYS_FORM_SLIDER: {
        lane along = lane3_dot(arm, joint->rows[layout_of(form).locked].direction);
        return lane_select(pinned, whole, along * along);
    }
    case PHYS_FORM_GENERIC:
        pinned &= joint->drives[0].locked & joint->drives[1].locked & joint->drives[2].locked;
        return lane_keep(pinned, whole);
    case PHYS_FORM_BALL:
    case PHYS_FORM_SOCKET:
    case PHYS_FORM_HINGE: return lane_keep(pinned, whole);
    default: return LANE_ZERO;
    }
}

LANE_INLINE void find_pulls(const joint_lanes *joint, phys_joint_form form, lane3 impulse,
                            float substep, lane pulls[2]) {
    const joint_ends *ends = &joint->ends;
    pulls[0] = side_pull(&ends->a, ends->arm_a, impulse,
                         carried_by(joint, form, ends->arm_a, &ends->b), substep);
    pulls[1] = side_pull(&ends->b, ends->arm_b, impulse,
                         carried_by(joint, form, ends->arm_b, &ends->a), substep);
}

// The same for its present impulse. A body's swing turns a rod too, which adds to that.
LANE_INLINE void find_whole_pulls(const joint_lanes *joint, phys_joint_form form, float substep,
                                  lane pulls[2]) {
    row_layout layout = layout_of(form);
    find_pulls(joint, form, impulse_of(joint, layout, layout.count).linear, substep, pulls);
    if (layout.count == 1) {
        lane span = lane_max(joint->span, lane_splat(SHORTEST_ROD));
        pulls[0] *= 1 + lane3_length(joint->ends.arm_a) / span;
        pulls[1] *= 1 + lane3_length(joint->ends.arm_b) / span;
    }
}

#endif
