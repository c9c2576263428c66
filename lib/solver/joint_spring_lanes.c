// Tunes a joint's spring, which is given as a frequency, to the inertia that it moves.
#include "solver/joint_rows_lanes.h"

// From 0 to 1. A socket's stiffness varies that much with the direction of its swing, which could
// add energy.
static lane swing_unevenness(const joint_lanes *joint) {
    lane first = joint->rows[SWING_ROW].response, second = joint->rows[SWING_ROW + 1].response;
    lane coupling = joint->couplings[row_coupling(SWING_ROW + 1) + SWING_ROW];
    return lane_sqrt((first - second) * (first - second) + 4 * coupling * coupling) *
           lane_inverse_or_zero(first + second);
}

// No less than a side's inertia about any axis through its anchor, if nothing locked it.
static lane most_inertia(const phys_workspace *space, const lane_side *side, lane3 arm) {
    lane_records states = side_states(space, side);
    lane3 moments = lane_gather(&states, offsetof(phys_motion_state, moments)).v;
    return lane_keep(side->inverse_mass > 0, lane_max(moments.x, lane_max(moments.y, moments.z)) +
                                                 lane3_dot(arm, arm) / side->inverse_mass);
}

// A body's locks may jam its joint, which then has an inertia without bound. A spring that was
// tuned to that would tear it apart.
static lane most_sprung_inertia(const phys_workspace *space, const joint_lanes *joint) {
    const joint_ends *ends = &joint->ends;
    if (!lane_bits(joint->redundant)) {
        return lane_splat(FLT_MAX);
    }
    lane both =
        most_inertia(space, &ends->a, ends->arm_a) + most_inertia(space, &ends->b, ends->arm_b);
    return lane_select(joint->redundant, both, lane_splat(FLT_MAX));
}

// A spring that turns is tuned to the inertia about its axis, with the locked rows in force; one
// that pulls, to the bodies' masses alone. A slow one is integrated explicitly, which keeps its
// energy, and a fast one implicitly, which keeps it stable.
static void tune_springs(phys_workspace *space, joint_lanes *joint, phys_joint_form form) {
    row_layout layout = layout_of(form);
    lane holds[FREE_ROWS];
    for (unsigned i = 0; i < free_rows(layout); i++) {
        holds[i] = joint->axes[i].hold;
        joint->axes[i].hold = joint->axes[i].drag = LANE_ZERO;
    }
    LANE_NAME(phys_joints_factor)(space, joint, layout, false);
    lane pair_mass = lane_inverse_or_zero(joint->ends.a.inverse_mass + joint->ends.b.inverse_mass);
    lane most = most_sprung_inertia(space, joint);
    lane uneven = form == PHYS_FORM_SOCKET ? UNEVEN_DAMPING * swing_unevenness(joint) : LANE_ZERO;
    for (unsigned k = layout.locked; k < layout.count; k++) {
        const joint_row *row = &joint->rows[k];
        free_axis *axis = &joint->axes[k - layout.locked];
        lane mass = row_turns(layout, k) ? lane_min(row->mass, most) : pair_mass;
        axis->stiffness = mass * joint->spring_turn * joint->spring_turn;
        lane implicit =
            lane_min(lane_max(0.5f * axis->stiffness * row->response, uneven), lane_splat(1));
        axis->drag =
            implicit * axis->stiffness + 2 * mass * joint->spring_damping * joint->spring_turn;
        axis->hold = holds[k - layout.locked];
    }
    if (lane_bits(joint->driven)) {
        LANE_NAME(phys_joints_tune_drives)(space, joint, form);
    }
}

void LANE_NAME(phys_joints_aim_and_tune)(phys_workspace *space, joint_lanes *joint,
                                         phys_joint_form form) {
    LANE_NAME(phys_joints_aim)(space, joint, form);
    if (free_rows(layout_of(form)) > 0 && lane_bits((joint->spring_turn > 0) | joint->driven)) {
        tune_springs(space, joint, form);
    }
}
