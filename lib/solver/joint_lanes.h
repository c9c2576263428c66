// What the kernels of every joint share. For *_lanes.c files.
//
// A joint is aimed anew after each move of its bodies, as it relaxes; the next push uses that aim.
// The bodies carry into the next sub-step the impulses of the old aim, so the joint then owes them
// the difference.
#ifndef PHYS_SOLVER_JOINT_LANES_H
#define PHYS_SOLVER_JOINT_LANES_H

#include "solver/seats.h"

// A rigid row is a stiff spring: each push removes this share of its error, and lets this share of
// its impulse leak away. With less leak than half the correction, chains ring and gain energy.
#define JOINT_CORRECTION 0.2f
#define JOINT_LEAK 0.1f

// The fastest that a rigid row's error is removed (m/s or rad/s).
#define JOINT_CORRECTION_SPEED 20.0f

// Errors that go unnoticed (m and rad). Larger ones call for finer sub-steps.
#define JOINT_SLOP 0.001f
#define JOINT_ANGULAR_SLOP 0.003f

// Below this share of a row's response, what is left of it after elimination is rounding.
#define LEAST_PIVOT 1e-6f

// A contact makes do with the inertia that a step began with. Through a joint, a slender body would
// gain energy by that, so its inertia is turned with it.
typedef struct turning_inertia {
    lane_mask tumbles;
    lane_sym3 local_inverse; // Set only if some lane tumbles.
} turning_inertia;

typedef struct joint_ends {
    lane_side a, b;
    lane3 anchor_a, anchor_b; // From the centres, in the frames of the seats.
    lane3 offset;             // From b's centre to a's, when the step began.
    lane3 arm_a, arm_b;       // From the centres to where the impulse acts, in world axes.
    lane3 owed_a, owed_b;     // Angular velocities, for a to gain and b to lose.
    lane3 step_linear;
    turning_inertia inertia_a, inertia_b;
} joint_ends;

typedef struct joint_motion {
    lane_motion a, b;
} joint_motion;

// Idle lanes use `idle`.
LANE_INLINE lane_records joint_records(const phys_workspace *space, const phys_bundle *bundle,
                                       const phys_joint *idle) {
    const phys_entry *entries = &space->entries[bundle->first_entry];
    const phys_joint *joints = space->graph->joints.items;
    lane_records records;
    LANE_EACH(i) { records.at[i] = (char *)(i < bundle->count ? &joints[entries[i].item] : idle); }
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

// The lanes whose body has no seat of its own, being static or a kinematic one that sleeps.
LANE_INLINE lane_mask side_is_still(const lane_side *side) {
    lane_mask seats;
    memcpy(&seats, side->seats, sizeof seats);
    return seats == PHYS_STATIC_SEAT;
}

// Returns the side's centre. A still side's is moved to its anchor.
LANE_INLINE lane3 joint_load_side(const phys_workspace *space, const lane_records *joints,
                                  unsigned index, lane_side *side, lane3 *anchor,
                                  turning_inertia *inertia) {
    lane_records states = joint_states(space, joints, index);
    lane after[2];
    side->inverse_inertia =
        sym3_gather(&states, offsetof(phys_motion_state, inverse_inertia), after);
    side->inverse_mass = after[0];
    inertia->tumbles = lane_gather(&states, offsetof(phys_motion_state, acceleration)).w > 0;
    if (lane_bits(inertia->tumbles)) {
        lane4 rotation = lane_gather(&states, offsetof(phys_motion_state, rotation));
        inertia->local_inverse =
            lane_sym3_turn(&side->inverse_inertia, (lane4){rotation.v, -rotation.w});
    }
    *anchor = lane_gather(joints, offsetof(phys_joint, sides) + index * sizeof(phys_joint_side)).v;
    lane3 centre = lane_gather(&states, offsetof(phys_motion_state, centre)).v;
    lane_mask still = side_is_still(side);
    if (lane_bits(still)) {
        lane3 arm =
            lane_quat_rotate(lane_gather(&states, offsetof(phys_motion_state, rotation)), *anchor);
        centre = lane3_select(still, lane3_add(centre, arm), centre);
        *anchor = lane3_keep(~still, *anchor);
    }
    return centre;
}

// gcc would clear the whole struct with a slow string instruction.
LANE_INLINE void clear(lane3 *v) { v->x = v->y = v->z = LANE_ZERO; }

LANE_INLINE void joint_load_ends(const phys_workspace *space, const phys_bundle *bundle,
                                 const lane_records *joints, joint_ends *ends) {
    const phys_entry *entries = &space->entries[bundle->first_entry];
    LANE_EACH(i) {
        ends->a.seats[i] = ends->b.seats[i] = PHYS_STATIC_SEAT;
        if (i < bundle->count) {
            bool crossed = space->members[entries[i].b - PHYS_FIRST_SEAT] ==
                           ((const phys_joint *)joints->at[i])->sides[0].state;
            ends->a.seats[i] = crossed ? entries[i].b : entries[i].a;
            ends->b.seats[i] = crossed ? entries[i].a : entries[i].b;
        }
    }
    lane3 centre_a = joint_load_side(space, joints, 0, &ends->a, &ends->anchor_a, &ends->inertia_a);
    lane3 centre_b = joint_load_side(space, joints, 1, &ends->b, &ends->anchor_b, &ends->inertia_b);
    ends->offset = lane3_sub(centre_a, centre_b);
    clear(&ends->owed_a);
    clear(&ends->owed_b);
    clear(&ends->step_linear);
}

LANE_INLINE lane4 side_rotation(const phys_workspace *space, const lane_side *side) {
    lane_records records;
    LANE_EACH(i) { records.at[i] = (char *)&space->rotations[side->seats[i]]; }
    return lane_gather(&records, 0);
}

LANE_INLINE lane3 side_translation(const phys_workspace *space, const lane_side *side) {
    lane_records records = seat_records(space->displacements, side->seats);
    return lane_gather(&records, offsetof(phys_seat, linear)).v;
}

// Returns how much more spin an angular impulse gives after that.
LANE_INLINE lane3 side_turn_inertia(lane_side *side, const turning_inertia *inertia, lane4 rotation,
                                    lane3 impulse) {
    if (!lane_bits(inertia->tumbles)) {
        return LANE3_ZERO;
    }
    lane3 before = lane_sym3_apply(&side->inverse_inertia, impulse);
    lane_sym3 turned = lane_sym3_turn(&inertia->local_inverse, rotation);
    side->inverse_inertia = lane_sym3_select(inertia->tumbles, &turned, &side->inverse_inertia);
    return lane3_sub(lane_sym3_apply(&side->inverse_inertia, impulse), before);
}

// Turns the arms, and returns the vector from b's anchor to a's.
LANE_INLINE lane3 joint_follow(const phys_workspace *space, joint_ends *ends, lane4 rotation_a,
                               lane4 rotation_b) {
    ends->arm_a = lane_quat_rotate(rotation_a, ends->anchor_a);
    ends->arm_b = lane_quat_rotate(rotation_b, ends->anchor_b);
    lane3 moved = lane3_sub(side_translation(space, &ends->a), side_translation(space, &ends->b));
    return lane3_add(lane3_add(ends->offset, lane3_sub(ends->arm_a, ends->arm_b)), moved);
}

LANE_INLINE joint_motion joint_read(const phys_workspace *space, const joint_ends *ends) {
    return (joint_motion){side_read(space->velocities, &ends->a),
                          side_read(space->velocities, &ends->b)};
}

LANE_INLINE void joint_pay(const joint_ends *ends, joint_motion *v) {
    v->a.angular = lane3_add(v->a.angular, ends->owed_a);
    v->b.angular = lane3_sub(v->b.angular, ends->owed_b);
}

LANE_INLINE void joint_write(phys_workspace *space, const joint_ends *ends, const joint_motion *v) {
    side_write(space->velocities, &ends->a, v->a);
    side_write(space->velocities, &ends->b, v->b);
}

// The lanes in which a bounce has reached either body. Only those are to be written back.
LANE_INLINE lane_mask joint_jolted(const phys_workspace *space, const joint_ends *ends) {
    lane_records a = seat_records(space->velocities, ends->a.seats);
    lane_records b = seat_records(space->velocities, ends->b.seats);
    return (lane_gather(&a, offsetof(phys_seat, linear)).w > 0) |
           (lane_gather(&b, offsetof(phys_seat, linear)).w > 0);
}

LANE_INLINE void side_write_jolted(phys_workspace *space, const lane_side *side,
                                   lane_motion velocity, lane_mask jolted) {
    phys_seat sink;
    lane_records records = seat_targets(space->velocities, side->seats, &sink);
    LANE_EACH(i) { records.at[i] = jolted[i] ? records.at[i] : (char *)&sink; }
    motion_scatter(&records, velocity, lane_splat(1));
}

// The velocity of a's point relative to b's.
LANE_INLINE lane3 joint_slip(const joint_ends *ends, const joint_motion *v) {
    lane3 from_spins =
        lane3_sub(lane3_cross(v->a.angular, ends->arm_a), lane3_cross(v->b.angular, ends->arm_b));
    return lane3_add(lane3_sub(v->a.linear, v->b.linear), from_spins);
}

// The rate at which a spin turns a vector, unless it is too fast for a sub-step to follow.
LANE_INLINE lane3 turning_of(lane3 spin, lane3 v, float substep) {
    return lane3_keep(lane3_dot(spin, spin) < 1 / (substep * substep), lane3_cross(spin, v));
}

LANE_INLINE lane3 centripetal(lane3 spin, lane3 arm, float substep) {
    return turning_of(spin, lane3_cross(spin, arm), substep);
}

// How the slip would change by itself, as the anchors go along their arcs.
LANE_INLINE lane3 joint_curve(const joint_ends *ends, const joint_motion *v, float substep) {
    return lane3_sub(centripetal(v->a.angular, ends->arm_a, substep),
                     centripetal(v->b.angular, ends->arm_b, substep));
}

// A push allows for this long a stretch of that curve, or a fast spin would open the joint and lose
// its speed. Half a sub-step is exact, but along a chain, which one pass cannot settle, it adds
// energy.
LANE_INLINE lane joint_lead(const joint_ends *ends, float substep) {
    lane_mask chained = (ends->a.inverse_mass > 0) & (ends->b.inverse_mass > 0);
    return lane_select(chained, lane_splat(0.25f * substep), lane_splat(0.5f * substep));
}

LANE_INLINE void side_report(phys_workspace *space, const lane_side *side, lane3 arm, lane3 impulse,
                             lane stretch) {
    const lane_sym3 *inverse = &side->inverse_inertia;
    lane along =
        lane3_dot(arm, lane_sym3_apply(inverse, arm)) * lane_inverse_or_zero(lane3_dot(arm, arm));
    lane pull =
        lane_abs(lane3_dot(impulse, arm)) * (inverse->xx + inverse->yy + inverse->zz - along);
    LANE_EACH(i) {
        uint32_t seat = side->seats[i];
        if (seat != PHYS_STATIC_SEAT) {
            space->velocities[seat].pull += pull[i];
            space->displacements[seat].stretch =
                float_max(space->displacements[seat].stretch, stretch[i]);
        }
    }
}

// Ends a step: tells the bodies how hard they were pulled, and the joint's error in slops.
LANE_INLINE void joint_report(phys_workspace *space, const joint_ends *ends, lane slops) {
    const phys_solver_settings *settings = &space->settings;
    lane3 impulse =
        lane3_scale(ends->step_linear, lane_splat(settings->substep / (float)settings->substeps));
    lane stretch = slops * (settings->refinement_factor * settings->refinement_factor);
    side_report(space, &ends->a, ends->arm_a, impulse, stretch);
    side_report(space, &ends->b, ends->arm_b, impulse, stretch);
}

// Warm impulses are stored as for the world's own sub-step.
LANE_INLINE lane joint_to_stored(const phys_workspace *space) {
    return lane_splat(space->settings.refinement_factor);
}

LANE_INLINE lane joint_from_stored(const phys_workspace *space) {
    return lane_splat(1 / space->settings.refinement_factor);
}

// The speed at which a rigid row removes its error, negated.
LANE_INLINE lane joint_bias(lane error, float substep) {
    return lane_clamp(error * (JOINT_CORRECTION / substep), lane_splat(-JOINT_CORRECTION_SPEED),
                      lane_splat(JOINT_CORRECTION_SPEED));
}

// A joint's size in a bundle, and its kernel: one pair for plain balls, and one for the rest.
uint32_t LANE_NAME(phys_ball_vectors)(void);
uint32_t LANE_NAME(phys_joint_vectors)(void);
void LANE_NAME(phys_run_balls)(phys_workspace *space, phys_bundle_pass pass,
                               const phys_bundle *bundle);
void LANE_NAME(phys_run_joints)(phys_workspace *space, phys_bundle_pass pass,
                                const phys_bundle *bundle);

#endif
