// What a joint's biased solve allows for: its error, and how the coming move would add to that.
#include "solver/joint_pull_lanes.h"

// Euler's equation, I alpha = (I w) x w, from the inverse inertia by its adjugate. A body with a
// locked axis has no inverse, and does not tumble.
static lane3 tumbling_of(const lane_side *side, lane3 spin) {
    const lane_sym3 *w = &side->inverse_inertia;
    lane scale = lane_inverse_or_zero(trace_of(w));
    lane3 x = lane3_scale((lane3){w->xx, w->xy, w->xz}, scale);
    lane3 y = lane3_scale((lane3){w->xy, w->yy, w->yz}, scale);
    lane3 z = lane3_scale((lane3){w->xz, w->yz, w->zz}, scale);
    lane3 yz = lane3_cross(y, z);
    lane3 momentum = {lane3_dot(yz, spin), lane3_dot(lane3_cross(z, x), spin),
                      lane3_dot(lane3_cross(x, y), spin)};
    lane determinant = lane3_dot(x, yz);
    return lane3_scale(lane_sym3_apply(w, lane3_cross(momentum, spin)),
                       lane_keep(determinant > LEAST_DETERMINANT, scale / determinant));
}

// What a sub-step's turn moves the end of an arm by, beyond its tangent, as a speed.
LANE_INLINE lane3 arc_of(lane3 spin, lane3 tumbling, lane3 arm, float substep) {
    lane3 tangent = lane3_cross(spin, arm);
    lane3 inwards = lane3_add(lane3_cross(spin, tangent), lane3_cross(tumbling, arm));
    // The square of the angle by which that tangent turns.
    lane squared = lane3_dot(inwards, inwards) * lane_inverse_or_zero(lane3_dot(tangent, tangent));
    squared = lane_min(squared, lane3_dot(spin, spin)) * (substep * substep);
    inwards = lane3_scale(inwards, 0.5f * substep * (1 - squared * (1.0f / 12)));
    return lane3_keep(is_followed(spin, substep),
                      lane3_sub_scaled(inwards, tangent, squared * (1.0f / 6)));
}

// A taut line pulls a light knot sideways like a spring of its tension over its length. What of
// that is too stiff for a sub-step is integrated implicitly, and this share of the knot's speed is
// left.
LANE_INLINE lane sway_share(const joint_lanes *joint, float substep) {
    lane ease = joint->ends.a.inverse_mass + joint->ends.b.inverse_mass;
    lane pull = lane_abs(joint->rows[0].impulse) * ease * substep;
    lane most = MOST_SWAY * lane_max(joint->span, lane_splat(SHORTEST_ROD));
    return most / lane_max(pull, most);
}

// How the rows' positions would drift in the coming move, even with no speed along them.
static lane_spatial drift_of(const joint_lanes *joint, phys_joint_form form, const lane_both *v,
                             float substep) {
    const joint_ends *ends = &joint->ends;
    lane3 slip = joint_slip(ends, v);
    lane3 of_a = tumbling_of(&ends->a, v->a.angular), of_b = tumbling_of(&ends->b, v->b.angular);
    lane3 twisting = lane3_add(lane3_cross(v->a.angular, v->b.angular), lane3_sub(of_a, of_b));
    lane_mask followed = is_followed(v->a.angular, substep) & is_followed(v->b.angular, substep);
    lane_spatial drift = {lane3_sub(arc_of(v->a.angular, of_a, ends->arm_a, substep),
                                    arc_of(v->b.angular, of_b, ends->arm_b, substep)),
                          lane3_keep(followed, lane3_scale(twisting, lane_splat(0.5f * substep)))};
    if (form == PHYS_FORM_SLIDER || form == PHYS_FORM_GENERIC) {
        drift.linear = lane3_sub_scaled(drift.linear, lane3_cross(v->b.angular, slip),
                                        lane_keep(followed, lane_splat(substep)));
    } else if (form == PHYS_FORM_ROD || form == PHYS_FORM_ROPE) {
        lane3 along = joint->rows[0].direction;
        lane sideways =
            lane3_length(lane3_cross(along, slip)) * substep * sway_share(joint, substep);
        lane radius = lane_max(joint->span, sideways);
        lane chord = radius + lane_sqrt(radius * radius - sideways * sideways);
        drift.linear = lane3_add_scaled(
            drift.linear, along, sideways * sideways * lane_inverse_or_zero(chord * substep));
    }
    return drift;
}

// The share of its linear or angular error that a joint corrects: none of its play. And an error
// that refined sub-steps inherit goes at the usual rate, or they would throw the bodies.
static lane felt_share(const phys_workspace *space, joint_lanes *joint, unsigned turns,
                       lane error) {
    lane play = play_along(joint, turns);
    lane *inherited = &joint->inherited[turns];
    *inherited = space->time > 0 ? lane_min(*inherited, error) : error;
    lane beyond = lane_max(error - play, LANE_ZERO);
    lane fresh = lane_min(error - *inherited, beyond);
    float usual = 1 / batch_parts(space->batch);
    lane share = (fresh + usual * (beyond - fresh)) * lane_inverse_or_zero(error);
    return space->batch->halvings > 0 ? share : lane_select(play > 0, share, lane_splat(1));
}

// On a loop only half of the drift is allowed for, as for plain balls.
void LANE_NAME(phys_joints_set_biases)(phys_workspace *space, const phys_wide *wide,
                                       joint_lanes *joint) {
    phys_joint_form form = form_of(wide);
    row_layout layout = layout_of(form);
    float substep = space->settings.substep;
    lane_both v = joint_read(space->coasting, &joint->ends);
    lane_spatial drift = drift_of(joint, form, &v, substep);
    lane rate = LANE_ZERO;
    if (form == PHYS_FORM_SOFT_WELD) {
        // As explicit as is stable, like any other spring, and as floats can tell from no spring.
        lane turn = joint->spring_turn, implicit = lane_min(turn * turn, lane_splat(1));
        lane give = turn * (2 * joint->spring_damping + implicit * turn);
        lane leak = joint->ends.leak = 1 / (1 + lane_max(give, lane_splat(LEAST_GIVE)));
        rate = turn * turn * leak / ((1 - leak) * substep);
    }
    lane squared[2] = {LANE_ZERO, LANE_ZERO}; // Of the linear error, and of the angular.
    for (unsigned k = 0; k < layout.locked; k++) {
        squared[row_turns(layout, k)] += joint->rows[k].position * joint->rows[k].position;
    }
    lane felt[2] = {lane_splat(1), lane_splat(1)};
    for (unsigned turns = 0; turns < 2; turns++) {
        if (space->batch->halvings > 0 || lane_bits(joint->play > 0)) {
            felt[turns] = felt_share(space, joint, turns, lane_sqrt(squared[turns]));
        }
    }
    for (unsigned k = 0; k < layout.count; k++) {
        joint_row *row = &joint->rows[k];
        bool turns = row_turns(layout, k);
        row->bias = row->drift = row_part(joint, layout, k, &drift) * (wide->in_tree ? 1 : 0.5f);
        if (k < layout.locked) {
            row->bias += form == PHYS_FORM_SOFT_WELD ? row->position * rate
                                                     : joint_bias_part(row->position * felt[turns],
                                                                       squared[turns], substep);
        }
    }
    float parts = batch_parts(space->batch);
    lane worst = lane_max(squared[0] * felt[0] * felt[0],
                          squared[1] * felt[1] * felt[1] * (JOINT_ARM * JOINT_ARM)) *
                 (parts * parts);
    joint->torn = form == PHYS_FORM_SOFT_WELD ? (lane_mask){0} : worst > TORN_GAP * TORN_GAP;
    if (space->time == 0) {
        joint->began_torn = joint->torn;
    }
    if (!wide->in_tree) {
        joint_ends *ends = &joint->ends;
        ends->leak =
            lane_select(joint->torn, lane_min(ends->leak, lane_splat(TORN_LEAK)), ends->leak);
        ends->tolerance = lane_select(
            joint->torn, lane_min(ends->tolerance, lane_splat(TORN_TOLERANCE)), ends->tolerance);
    } else if (lane_bits(joint->torn)) {
        atomic_store_explicit(&space->torn, true, memory_order_relaxed);
    }
}

// The square of the part of a spin that is about an arm.
LANE_INLINE lane twist_about(lane3 spin, lane3 arm) {
    lane3 tangent = lane3_cross(spin, arm);
    return lane3_dot(spin, spin) -
           lane3_dot(tangent, tangent) * lane_inverse_or_zero(lane3_dot(arm, arm));
}

// One step of Newton's method on the positions: the drift was foreseen from the velocities before
// the solve, and what that misses would add energy to every swing.
void LANE_NAME(phys_joints_refine)(const phys_workspace *space, joint_lanes *joint,
                                   phys_joint_form form, const phys_spatial *velocities,
                                   lane_mask lanes) {
    row_layout layout = layout_of(form);
    float substep = space->settings.substep;
    lane_both v = joint_read(velocities, &joint->ends);
    lane_spatial drift = drift_of(joint, form, &v, substep);
    float most_arc = MOST_REFINED_ARC / substep, most_twist = MOST_REFINED_TWIST / substep;
    lane spin = lane_max(lane3_dot(v.a.angular, v.a.angular), lane3_dot(v.b.angular, v.b.angular));
    lane twist = lane_max(twist_about(v.a.angular, joint->ends.arm_a),
                          twist_about(v.b.angular, joint->ends.arm_b));
    lane_mask turning = lanes & (spin < most_twist * most_twist);
    lane_mask pulling = lanes & (spin < most_arc * most_arc) & (twist < most_twist * most_twist);
    if (layout.count == 1) { // It diverges under a strong pull too, as on a long lever.
        lane pulls[2];
        find_whole_pulls(joint, form, substep, pulls);
        pulling &= lane_max(pulls[0], pulls[1]) < HURRIED_PULL;
    }
    for (unsigned k = 0; k < layout.count; k++) {
        joint_row *row = &joint->rows[k];
        lane change = lane_keep(row_turns(layout, k) ? turning : pulling,
                                row_part(joint, layout, k, &drift) - row->drift);
        row->bias += change;
        row->drift += change;
    }
}

void LANE_NAME(phys_joints_tauten)(phys_workspace *space, joint_lanes *joint) {
    const joint_ends *ends = &joint->ends;
    lane ease = ends->a.inverse_mass + ends->b.inverse_mass;
    lane share = sway_share(joint, space->settings.substep);
    lane_mask stiff = share < 1;
    if (!lane_bits(stiff)) {
        return;
    }
    lane_both v = joint_read(space->velocities, ends), undone = {0};
    lane3 along = joint->rows[0].direction, slip = lane3_sub(v.a.linear, v.b.linear);
    lane3 sideways = lane3_sub_scaled(slip, along, lane3_dot(slip, along));
    lane3 impulse = lane3_scale(sideways, lane_keep(stiff, (1 - share) / ease));
    undone.a.linear = lane3_scale(impulse, ends->a.inverse_mass);
    undone.b.linear = lane3_scale(impulse, -ends->b.inverse_mass);
    joint_write(space, ends, PHYS_ALL_LANES,
                &(lane_both){spatial_sub(v.a, undone.a), spatial_sub(v.b, undone.b)});
    side_amend_warm_start(space, &ends->a, undone.a, LANE_ZERO);
    side_amend_warm_start(space, &ends->b, undone.b, LANE_ZERO);
}
