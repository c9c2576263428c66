// What the kernels of every joint share. For *_lanes.c files.
//
// A joint is aimed anew after each move of its bodies, as it relaxes, and the next biased solve
// uses that aim. With the arc of its anchors allowed for, that is RATTLE (Andersen 1983), which
// keeps a swing's energy.
#ifndef PHYS_SOLVER_JOINT_LANES_H
#define PHYS_SOLVER_JOINT_LANES_H

#include "solver/sides_lanes.h"

// A wide joint holds only vectors, so that some of its lanes can be copied.
typedef struct joint_ends {
    lane_side a, b;
    lane3 anchor_a, anchor_b; // From the centres, in the frames of the solver bodies.
    lane3 offset;             // From b's centre to a's, when the step began.
    lane3 arm_a, arm_b;       // From the centres to where the impulse acts, in world axes.
    lane3 step_linear;
    lane leak, tolerance;
} joint_ends;

// Which lanes a pass is for, and by what factor it over-relaxes them.
typedef struct joint_turn {
    lane_mask lanes;
    float relaxation;
    bool iterating;
    bool careful; // See BOLD_GUESSES.
} joint_turn;

// A plain ball joint on a loop.
typedef struct ball_lanes {
    joint_ends ends;
    lane_mask uneven;
    lane3 bias;
    lane3 impulse;
    // The response of the points to an impulse, as L D L^T: the inverse of D, and the rest of L.
    lane3 masses;
    lane yx, zx, zy;
} ball_lanes;

// Idle lanes use `idle`.
LANE_INLINE lane_records joint_records(const phys_workspace *space, const phys_wide *wide,
                                       const phys_joint *idle) {
    const phys_entry *entries = entries_of(space, wide);
    const phys_joint *joints = space->graph->joints.items;
    lane_records records;
    LANE_EACH(i) { records.at[i] = (char *)(i < wide->count ? &joints[entries[i].item] : idle); }
    return records;
}

LANE_INLINE lane_records joint_states(const phys_workspace *space, const lane_records *joints,
                                      unsigned side) {
    lane_records states;
    LANE_EACH(i) {
        uint32_t state = ((const phys_joint *)joints->at[i])->sides[side].state;
        states.at[i] = (char *)&space->graph->states.items[state];
    }
    return states;
}

// Returns the side's centre. A still side's is moved to its anchor.
LANE_INLINE lane3 joint_load_side(const phys_workspace *space, const lane_records *joints,
                                  unsigned index, const lane_side *side, lane3 *anchor) {
    lane_records states = joint_states(space, joints, index);
    *anchor = lane_gather(joints, offsetof(phys_joint, sides) + index * sizeof(phys_joint_side)).v;
    lane3 centre = lane_gather(&states, offsetof(phys_motion_state, centre)).v;
    lane_mask still = are_still(side->bodies);
    if (lane_bits(still)) {
        lane3 arm =
            lane_quat_rotate(lane_gather(&states, offsetof(phys_motion_state, rotation)), *anchor);
        centre = lane3_select(still, lane3_add(centre, arm), centre);
        *anchor = lane3_keep(~still, *anchor);
    }
    return centre;
}

// Returns the greater of the bodies' burdens.
LANE_INLINE lane joint_load_ends(const phys_workspace *space, const phys_wide *wide,
                                 const lane_records *joints, joint_ends *ends) {
    const phys_entry *entries = entries_of(space, wide);
    LANE_EACH(i) {
        ends->a.bodies[i] = ends->b.bodies[i] = PHYS_STATIC_BODY;
        if (i < wide->count) {
            bool crossed = state_of(space, entries[i].b) ==
                           ((const phys_joint *)joints->at[i])->sides[0].state;
            ends->a.bodies[i] = crossed ? entries[i].b : entries[i].a;
            ends->b.bodies[i] = crossed ? entries[i].a : entries[i].b;
        }
    }
    ends->offset = lane3_sub(joint_load_side(space, joints, 0, &ends->a, &ends->anchor_a),
                             joint_load_side(space, joints, 1, &ends->b, &ends->anchor_b));
    ends->step_linear.x = ends->step_linear.y = ends->step_linear.z = LANE_ZERO;
    return lane_max(side_load_mass(space, &ends->a), side_load_mass(space, &ends->b));
}

// Sets the leak that a joint on a loop has under a warm impulse, as for a contact. `span` is how
// far apart its anchors are meant to be.
LANE_INLINE void joint_bear_load(phys_workspace *space, joint_ends *ends, lane burden,
                                 lane3 impulse, lane span) {
    lane load = bear_load(space, &ends->a, &ends->b, burden, lane3_length(impulse));
    lane size =
        lane_sqrt(lane3_dot(ends->arm_a, ends->arm_a) + lane3_dot(ends->arm_b, ends->arm_b));
    lane sag = load * (ends->a.inverse_mass + ends->b.inverse_mass) *
               (space->settings.substep * LOOP_LEAK / (1 - LOOP_LEAK) / JOINT_CORRECTION);
    lane hardness = sag / (STRETCH_SHARE * lane_max(size + span, lane_splat(JOINT_ARM)));
    ends->leak = hardened(lane_splat(LOOP_LEAK), hardness);
    ends->tolerance =
        lane_select(hardness > 1, lane_splat(TIGHT_TOLERANCE), lane_splat(LOOSE_TOLERANCE));
}

LANE_INLINE lane4 side_rotation(const phys_workspace *space, const lane_side *side) {
    lane_records records = records_at(space->rotations, sizeof *space->rotations, side->bodies);
    return lane_gather(&records, 0);
}

// Turns the arms, and returns the vector from b's anchor to a's. `reweighed`, if given, is set
// where a body's mass has changed.
LANE_INLINE lane3 joint_follow(const phys_workspace *space, joint_ends *ends, lane4 rotation_a,
                               lane4 rotation_b, lane_mask *reweighed) {
    lane_record a = read_record(space->displacements, ends->a.bodies);
    lane_record b = read_record(space->displacements, ends->b.bodies);
    if (reweighed) {
        *reweighed = a.after_linear + b.after_linear > 0;
    }
    ends->arm_a = lane_quat_rotate(rotation_a, ends->anchor_a);
    ends->arm_b = lane_quat_rotate(rotation_b, ends->anchor_b);
    return lane3_add(lane3_add(ends->offset, lane3_sub(ends->arm_a, ends->arm_b)),
                     lane3_sub(a.v.linear, b.v.linear));
}

LANE_INLINE lane_both joint_read(const phys_spatial *array, const joint_ends *ends) {
    return (lane_both){side_read(array, &ends->a), side_read(array, &ends->b)};
}

LANE_INLINE void joint_write(phys_workspace *space, const joint_ends *ends, uint32_t lanes,
                             const lane_both *v) {
    side_write(space, &ends->a, lanes, v->a);
    side_write(space, &ends->b, lanes, v->b);
}

// The velocity of a's point relative to b's.
LANE_INLINE lane3 joint_slip(const joint_ends *ends, const lane_both *v) {
    lane3 from_spins =
        lane3_sub(lane3_cross(v->a.angular, ends->arm_a), lane3_cross(v->b.angular, ends->arm_b));
    return lane3_add(lane3_sub(v->a.linear, v->b.linear), from_spins);
}

// The lanes whose spin is slow enough for a sub-step to follow.
LANE_INLINE lane_mask is_followed(lane3 spin, float substep) {
    return lane3_dot(spin, spin) < MOST_ARC * MOST_ARC / (substep * substep);
}

// The speed at which a rigid row removes its error, negated.
LANE_INLINE lane joint_bias(lane error, float substep) {
    return lane_clamp(error * (JOINT_CORRECTION / substep), lane_splat(-JOINT_CORRECTION_SPEED),
                      lane_splat(JOINT_CORRECTION_SPEED));
}

// The same for one part of an error whose whole has this square, so that no axis is favoured.
LANE_INLINE lane joint_bias_part(lane part, lane squared, float substep) {
    float rate = JOINT_CORRECTION / substep;
    lane most = JOINT_CORRECTION_SPEED * lane_inverse_or_zero(lane_sqrt(squared));
    return part * lane_min(lane_splat(rate), most);
}

// An impulse along an arm turns its body back into line. This is the square of the phase which that
// spring gains in a sub-step: see MOST_PULL. `carried` is the square of the radius at which the
// body's mass must go round as it turns.
LANE_INLINE lane side_pull(const lane_side *side, lane3 arm, lane3 impulse, lane carried,
                           float substep) {
    const lane_sym3 *inverse = &side->inverse_inertia;
    lane along =
        lane3_dot(arm, lane_sym3_apply(inverse, arm)) * lane_inverse_or_zero(lane3_dot(arm, arm));
    lane across = trace_of(inverse) - along;
    if (lane_bits(carried > 0)) {
        lane whole = side->inverse_mass + across * carried;
        across = lane_select(carried > 0, across * side->inverse_mass * lane_inverse_or_zero(whole),
                             across);
    }
    return lane_abs(lane3_dot(impulse, arm)) * across * substep;
}

// One kernel for plain balls on loops, and one for the rest. They give the lanes left unsettled.
uint32_t LANE_NAME(phys_run_balls)(phys_workspace *space, phys_pass pass, const phys_wide *wide,
                                   ball_lanes *ball, const joint_turn *turn);

#endif
