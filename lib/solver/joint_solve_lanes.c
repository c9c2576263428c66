// The passes over a wide joint that is made of rows.
#include "solver/joint_rows_lanes.h"

#define EVERY_LANE (~(lane_mask){0})

// The sum of the first `count` rows' impulses, in world axes.
static lane_spatial impulse_of(const joint_lanes *joint, row_layout layout, unsigned count) {
    lane_spatial sum = LANE_SPATIAL_ZERO;
    for (unsigned i = 0; i < count; i++) {
        add_row_impulse(&sum, joint, layout, i, joint->rows[i].impulse);
    }
    return sum;
}

// The rows other than a motor's or a generic joint's have no lasting directions, so what they hold
// is kept from one aim to the next in world axes.
static unsigned undriven_rows(row_layout layout) {
    return is_generic(layout)
               ? 0
               : layout.count - (layout.count > layout.locked || layout.count == 1 ? 1u : 0u);
}

static void share_out(joint_lanes *joint, row_layout layout, lane_spatial held) {
    for (unsigned i = 0; i < undriven_rows(layout); i++) {
        joint->rows[i].impulse = row_part(joint, layout, i, &held);
    }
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
    for (unsigned k = layout.locked; k < layout.count; k++) {
        const joint_row *row = &joint->rows[k];
        free_axis *axis = &joint->axes[k - layout.locked];
        lane mass = row_turns(layout, k) ? row->mass : pair_mass;
        axis->stiffness = mass * joint->spring_turn * joint->spring_turn;
        // A socket's stiffness varies with direction, which could add energy.
        lane implicit = form == PHYS_FORM_SOCKET
                            ? lane_splat(1)
                            : lane_min(0.5f * axis->stiffness * row->response, lane_splat(1));
        axis->drag =
            implicit * axis->stiffness + 2 * mass * joint->spring_damping * joint->spring_turn;
        axis->hold = holds[k - layout.locked];
    }
    if (lane_bits(joint->driven)) {
        LANE_NAME(phys_joints_tune_drives)(joint, form);
    }
}

static void aim(phys_workspace *space, joint_lanes *joint, phys_joint_form form) {
    LANE_NAME(phys_joints_aim)(space, joint, form);
    if (free_rows(layout_of(form)) > 0 && lane_bits((joint->spring_turn > 0) | joint->driven)) {
        tune_springs(space, joint, form);
    }
}

// The speed at which a stop lets a gap close: all of it, or if it is negative, a share back.
LANE_INLINE lane closing_speed(lane gap, lane_mask biased, float substep) {
    return lane_select(gap > 0, gap * (1 / substep), lane_keep(biased, joint_bias(gap, substep)));
}

static void begin_solve(joint_lanes *joint, row_layout layout, phys_pass pass, float substep) {
    joint->biased = pass == PHYS_SOLVE_BIASED ? EVERY_LANE : (lane_mask){0};
    for (unsigned k = layout.locked; k < layout.count; k++) {
        free_axis *axis = &joint->axes[k - layout.locked];
        lane position = joint->rows[k].position;
        axis->slowest = -closing_speed(position - axis->min, joint->biased, substep);
        axis->fastest = closing_speed(axis->max - position, joint->biased, substep);
        if (pass == PHYS_SOLVE_BIASED) {
            axis->pull = axis->stiffness * (position - joint->rest) * (1 / substep);
        }
    }
}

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

// On a loop only half of the drift is allowed for, as for plain balls.
static void set_biases(phys_workspace *space, const phys_wide *wide, joint_lanes *joint) {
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
    for (unsigned k = 0; k < layout.count; k++) {
        joint_row *row = &joint->rows[k];
        row->bias = row->drift = row_part(joint, layout, k, &drift) * (wide->in_tree ? 1 : 0.5f);
        if (k < layout.locked) {
            row->bias +=
                form == PHYS_FORM_SOFT_WELD
                    ? row->position * rate
                    : joint_bias_part(row->position, squared[row_turns(layout, k)], substep);
        }
    }
    lane worst = lane_max(squared[0], squared[1] * (JOINT_ARM * JOINT_ARM));
    joint->torn = form == PHYS_FORM_SOFT_WELD ? (lane_mask){0} : worst > TORN_GAP * TORN_GAP;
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

// One step of Newton's method on the positions: the drift was foreseen from the velocities before
// the solve, and what that misses would add energy to every swing.
static void refine(phys_workspace *space, joint_lanes *joint, phys_joint_form form,
                   lane_mask lanes) {
    row_layout layout = layout_of(form);
    float substep = space->settings.substep;
    lane_both v = joint_read(space->velocities, &joint->ends);
    lane_spatial drift = drift_of(joint, form, &v, substep);
    lane fastest =
        lane_max(lane3_dot(v.a.angular, v.a.angular), lane3_dot(v.b.angular, v.b.angular));
    lane_mask converges = fastest * (substep * substep) < MOST_REFINED_ARC * MOST_REFINED_ARC;
    for (unsigned k = 0; k < layout.count; k++) {
        joint_row *row = &joint->rows[k];
        lane change = lane_keep(lanes & converges, row_part(joint, layout, k, &drift) - row->drift);
        row->bias += change;
        row->drift += change;
    }
}

static uint32_t unbias(joint_lanes *joint, row_layout layout) {
    for (unsigned k = 0; k < layout.count; k++) {
        joint->rows[k].bias = LANE_ZERO;
    }
    return lane_bits(joint->torn);
}

LANE_INLINE lane_both warm_start_of(const joint_ends *ends, lane_spatial impulse) {
    lane_both v = {LANE_SPATIAL_ZERO, LANE_SPATIAL_ZERO};
    joint_apply(ends, &v, impulse);
    return v;
}

static void tauten(phys_workspace *space, joint_lanes *joint) {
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
    joint_write(space, ends, &(lane_both){spatial_sub(v.a, undone.a), spatial_sub(v.b, undone.b)});
    side_amend_warm_start(space, &ends->a, undone.a, LANE_ZERO);
    side_amend_warm_start(space, &ends->b, undone.b, LANE_ZERO);
}

// See side_pull().
LANE_INLINE void find_pulls(const joint_lanes *joint, phys_joint_form form, lane3 impulse,
                            float substep, lane pulls[2]) {
    const joint_ends *ends = &joint->ends;
    lane_mask pins =
        layout_of(form).locked >= 3 && form != PHYS_FORM_SOFT_WELD ? EVERY_LANE : (lane_mask){0};
    if (form == PHYS_FORM_GENERIC) {
        pins = joint->drives[0].locked & joint->drives[1].locked & joint->drives[2].locked;
    }
    pulls[0] =
        side_pull(&ends->a, ends->arm_a, impulse, pins & (ends->b.inverse_mass == 0), substep);
    pulls[1] =
        side_pull(&ends->b, ends->arm_b, impulse, pins & (ends->a.inverse_mass == 0), substep);
}

static void find_snaps(phys_workspace *space, const joint_lanes *joint, phys_joint_form form) {
    lane pulls[2];
    find_pulls(joint, form, impulse_of(joint, layout_of(form), layout_of(form).count).linear,
               space->settings.substep, pulls);
    for (unsigned i = 0; i < 2; i++) {
        const lane_side *side = i ? &joint->ends.b : &joint->ends.a;
        if (lane_bits(pulls[i] > SNAP_PULL)) {
            lane_record v = read_record(space->velocities, side->bodies);
            write_record(space->velocities, side->bodies, v.v,
                         v.after_linear + lane_keep(pulls[i] > SNAP_PULL, pulls[i]));
            atomic_store_explicit(&space->snapped, true, memory_order_relaxed);
        }
    }
}

static uint32_t reweigh(phys_workspace *space, const phys_wide *wide, joint_lanes *joint) {
    joint_ends *ends = &joint->ends;
    lane_mask lanes = sides_snap(space, &ends->a, &ends->b);
    if (!lane_bits(lanes)) {
        return 0;
    }
    row_layout layout = layout_of(form_of(wide));
    lane_spatial impulse = impulse_of(joint, layout, layout.count);
    lane_both before = warm_start_of(ends, impulse);
    side_load_mass(space, &ends->a);
    side_load_mass(space, &ends->b);
    lane_both after = warm_start_of(ends, impulse);
    side_amend_warm_start(space, &ends->a, spatial_sub(after.a, before.a), LANE_ZERO);
    side_amend_warm_start(space, &ends->b, spatial_sub(after.b, before.b), LANE_ZERO);

    if (wide->in_tree) {
        refine(space, joint, form_of(wide), lanes);
    }
    return lane_bits(lanes) | lane_bits(lanes) << PHYS_FLAGGED;
}

// Takes in the move that the bodies have just made.
static void follow(phys_workspace *space, joint_lanes *joint, phys_joint_form form) {
    joint_ends *ends = &joint->ends;
    row_layout layout = layout_of(form);
    lane_spatial held = impulse_of(joint, layout, undriven_rows(layout));
    lane_spatial impulse = impulse_of(joint, layout, layout.count);
    lane_both before = warm_start_of(ends, impulse);
    ends->step_linear = lane3_add(ends->step_linear, impulse.linear);
    joint->step_angular = lane3_add(joint->step_angular, impulse.angular);
    lane3 swing_pull = form == PHYS_FORM_SOCKET
                           ? lane3_scale(joint->rows[SWING_ROW].direction, joint->axes[0].pull)
                           : LANE3_ZERO;

    side_load_mass(space, &ends->a);
    side_load_mass(space, &ends->b);
    aim(space, joint, form);
    share_out(joint, layout, held);
    for (unsigned i = 0; form == PHYS_FORM_SOCKET && i < 2; i++) {
        joint->axes[i].pull = lane3_dot(swing_pull, joint->rows[SWING_ROW + i].direction);
    }

    impulse = impulse_of(joint, layout, layout.count);
    lane_both after = warm_start_of(ends, impulse);
    lane pulls[2];
    find_pulls(joint, form, impulse.linear, space->settings.substep, pulls);
    side_amend_warm_start(space, &ends->a, spatial_sub(after.a, before.a), pulls[0]);
    side_amend_warm_start(space, &ends->b, spatial_sub(after.b, before.b), pulls[1]);
}

// A linkage's joints are factored alone, for their compliances, and as a whole when next solved.
static void factor(phys_workspace *space, const phys_wide *wide, joint_lanes *joint) {
    LANE_NAME(phys_joints_factor)
    (space, joint, layout_of(form_of(wide)), wide->in_tree && !wide->linked);
    joint->unfactored = EVERY_LANE;
}

static void ascend(phys_workspace *space, const phys_wide *wide, joint_lanes *joint) {
    if (wide->linked) {
        LANE_NAME(phys_linkages_measure)(space, joint, layout_of(form_of(wide)));
    } else {
        LANE_NAME(phys_joints_ascend)(space, joint, layout_of(form_of(wide)), wide->in_tree);
    }
}

static uint32_t solve(phys_workspace *space, phys_pass pass, const phys_wide *wide,
                      joint_lanes *joint, joint_turn turn) {
    phys_joint_form form = form_of(wide);
    row_layout layout = layout_of(form);
    bool biased = pass == PHYS_SOLVE_BIASED;
    if (!turn.iterating && biased) {
        set_biases(space, wide, joint);
    } else if (biased && wide->in_tree && form == PHYS_FORM_ROPE) { // It may only now be taut.
        refine(space, joint, form, turn.lanes);
    } else if (!turn.iterating) {
        follow(space, joint, form);
        factor(space, wide, joint);
    }
    if (form == PHYS_FORM_SOFT_WELD && !biased) {
        return 0;
    }
    begin_solve(joint, layout, pass, space->settings.substep);
    if (free_rows(layout) > 0 && lane_bits(joint->stall_impulse > 0)) {
        LANE_NAME(phys_joints_stall)(space, joint, layout, biased && !turn.iterating);
    }
    if (lane_bits(joint->driven)) {
        LANE_NAME(phys_joints_begin_drives)(space, joint, form, biased, !turn.iterating);
    }
    ascend(space, wide, joint);
    return wide->in_tree ? 0 : LANE_NAME(phys_joints_descend)(space, joint, layout, false, turn);
}

// The other lanes' bodies are made static in a copy, so that their trees are left alone.
static void refactor(phys_workspace *space, const phys_wide *wide, joint_lanes *joint,
                     lane_mask lanes) {
    row_layout layout = layout_of(form_of(wide));
    if (wide->linked) {
        joint->unfactored |= lanes;
        return;
    }
    if (lane_bits(lanes) + 1 == 1u << wide->count) {
        LANE_NAME(phys_joints_factor)(space, joint, layout, wide->in_tree);
        return;
    }
    joint_lanes copy;
    size_t couplings = row_coupling(layout.count) * sizeof(lane);
    memcpy(&copy, joint, offsetof(joint_lanes, couplings));
    memcpy(copy.rows, joint->rows, layout.count * sizeof *copy.rows);
    memcpy(copy.axes, joint->axes, free_rows(layout) * sizeof *copy.axes);
    LANE_EACH(i) {
        if (!lanes[i]) {
            copy.ends.a.bodies[i] = copy.ends.b.bodies[i] = PHYS_STATIC_BODY;
        }
    }
    LANE_NAME(phys_joints_factor)(space, &copy, layout, wide->in_tree);
    copy_lanes(joint->axes, copy.axes, free_rows(layout) * sizeof *copy.axes, lanes);
    copy_lanes(joint->couplings, copy.couplings, couplings, lanes);
    copy_lanes(joint->rows, copy.rows, layout.count * sizeof *copy.rows, lanes);
}

// The impulses of an impact start from nothing, and the warm start is put aside meanwhile.
static void swap_impulses(joint_lanes *joint, row_layout layout, lane_mask lanes, bool beginning) {
    joint->impact = beginning ? joint->impact | lanes : joint->impact & ~lanes;
    for (joint_row *row = joint->rows; row < joint->rows + layout.count; row++) {
        lane impulse = row->impulse;
        row->impulse = lane_select(lanes, beginning ? LANE_ZERO : row->warm_impulse, impulse);
        row->warm_impulse = lane_select(lanes, impulse, row->warm_impulse);
    }
}

static void warm_start(phys_workspace *space, const joint_lanes *joint, row_layout layout) {
    lane_both v = joint_read(space->velocities, &joint->ends);
    joint_apply(&joint->ends, &v, impulse_of(joint, layout, layout.count));
    joint_write(space, &joint->ends, &v);
}

// The solver body of a still side does not turn, so its frame is taken in world axes.
static lane4 load_frame(const phys_workspace *space, const lane_records *joints, unsigned index,
                        const lane_side *side) {
    lane_records states = joint_states(space, joints, index);
    lane4 frame = lane_gather(joints, offsetof(phys_joint, frames) + index * sizeof(phys_quat));
    lane4 turned =
        lane_quat_mul(lane_gather(&states, offsetof(phys_motion_state, rotation)), frame);
    lane_mask still = side_is_still(side);
    return lane4_select(still, turned, frame);
}

// A soft weld has one frequency in every direction, so small motions are the same wherever it acts.
// At the lighter body's centre, large ones are stable too.
static void centre_soft_weld(joint_lanes *joint) {
    joint_ends *ends = &joint->ends;
    lane3 from_centre = lane3_select(ends->a.inverse_mass >= ends->b.inverse_mass,
                                     lane_quat_unrotate(joint->frame_a, ends->anchor_a),
                                     lane_quat_unrotate(joint->frame_b, ends->anchor_b));
    joint->shift = lane3_sub(LANE3_ZERO, from_centre);
    ends->anchor_a = lane3_add(ends->anchor_a, lane_quat_rotate(joint->frame_a, joint->shift));
    ends->anchor_b = lane3_add(ends->anchor_b, lane_quat_rotate(joint->frame_b, joint->shift));
}

static void load_places(const phys_workspace *space, const phys_wide *wide, joint_lanes *joint) {
    lane_mask flags = {0};
    for (unsigned i = 0; wide->in_tree && i < wide->count; i++) {
        flags[i] = space->plan->trees.joints.items[entries_of(space, wide)[i].item].flags;
    }
    joint->parent_is_a = (flags & TREE_PARENT_IS_A) != 0;
    joint->first_of_a = (flags & TREE_FIRST_OF_A) != 0;
    joint->first_of_b = (flags & TREE_FIRST_OF_B) != 0;
    joint->redundant = (flags & TREE_REDUNDANT) != 0;
    joint->last_of_parent = (flags & TREE_LAST_OF_PARENT) != 0;
}

// A limit may have been lifted or moved away since it last held.
static void load_axis(free_axis *axis, lane position, lane min, lane max, lane hold) {
    lane gap = lane_select(hold == AT_LOWER_STOP, position - min, max - position);
    lane_mask lost = lane_select(hold == AT_MOTOR_SPEED, -axis->most, gap - STOP_REACH) >= 0;
    lost |= lane_abs(hold) == AT_CAP;
    axis->min = min;
    axis->max = max;
    axis->hold = lane_keep(~lost, hold);
}

// A drive that was at its cap is taken to be so still, unless that has been raised.
static void load_drive_holds(joint_lanes *joint, row_layout layout, const lane *holds) {
    for (unsigned k = 0; k < free_rows(layout); k++) {
        free_axis *axis = &joint->axes[k];
        if (is_generic(layout)) {
            load_axis(axis, joint->rows[layout.locked + k].position, axis->min, axis->max,
                      holds[k]);
        }
        lane given = LANE_ZERO;
        for (unsigned i = 0; i < free_rows(layout); i++) {
            given += i == k || !is_generic(layout)
                         ? lane_abs(joint->rows[layout.locked + i].impulse)
                         : LANE_ZERO;
        }
        lane_mask capped = joint->drives[k].enabled & (2 * given >= joint->drives[k].most);
        axis->hold =
            lane_select(lane_abs(holds[k]) == AT_CAP, lane_keep(capped, holds[k]), axis->hold);
    }
}

// The laws of the free rows, and what held them in the last step.
static void load_axes(joint_lanes *joint, phys_joint_form form, const lane_records *joints,
                      float substep) {
    row_layout layout = layout_of(form);
    unsigned last = free_rows(layout) - 1;
    lane holds[FREE_ROWS];
    for (unsigned k = 0; k <= last; k++) {
        holds[k] = joint->axes[k].hold;
    }
    if (form == PHYS_FORM_SOCKET) {
        holds[0] = lane_gather(joints, offsetof(phys_joint, memory.step_angular)).w;
        lane cone = lane_gather(joints, offsetof(phys_joint, spring_hz)).w;
        load_axis(&joint->axes[0], joint->rows[SWING_ROW].position, -cone, cone, holds[0]);
        load_axis(&joint->axes[1], LANE_ZERO, -cone, cone, LANE_ZERO);
    }
    if (form != PHYS_FORM_GENERIC) {
        lane4 law = lane_gather(joints, offsetof(phys_joint, min));
        holds[last] = lane_gather(joints, offsetof(phys_joint, memory.step_linear)).w;
        joint->axes[last].target = law.v.z;
        joint->axes[last].most = law.w * substep;
        load_axis(&joint->axes[last], joint->rows[layout.count - 1].position, law.v.x, law.v.y,
                  holds[last]);
    }
    if (lane_bits(joint->driven)) {
        load_drive_holds(joint, layout, holds);
    }
}

static void prepare(phys_workspace *space, const phys_wide *wide, joint_lanes *joint) {
    static const phys_joint idle = {.edge = PHYS_NONE};
    phys_joint_form form = form_of(wide);
    row_layout layout = layout_of(form);
    float substep = space->settings.substep;
    lane_records joints = joint_records(space, wide, &idle);
    lane4 linear = lane_gather(&joints, offsetof(phys_joint, memory.warm_linear));
    lane4 angular = lane_gather(&joints, offsetof(phys_joint, memory.warm_angular));
    lane4 spring = lane_gather(&joints, offsetof(phys_joint, spring_hz));

    lane burden = joint_load_ends(space, wide, &joints, &joint->ends);
    load_places(space, wide, joint);
    if (layout.count == 1) {
        atomic_store_explicit(&space->strung, true, memory_order_relaxed);
    }
    joint->frame_a = load_frame(space, &joints, 0, &joint->ends.a);
    joint->frame_b = load_frame(space, &joints, 1, &joint->ends.b);
    if (form == PHYS_FORM_SOFT_WELD) {
        centre_soft_weld(joint);
    }
    joint->step_angular = LANE3_ZERO;
    joint->impact = joint->guessing = (lane_mask){0};
    joint->angle = linear.w;
    joint->rest = spring.v.z;
    joint->spring_turn =
        lane_min(spring.v.x * (2 * PHYS_PI * substep), lane_splat(MOST_SPRING_TURN));
    joint->spring_damping = lane_min(spring.v.y, lane_splat(MOST_DAMPING_RATIO));
    memset(joint->axes, 0, (free_rows(layout) > 0 ? free_rows(layout) : 1) * sizeof *joint->axes);
    LANE_EACH(i) { joint->driven[i] = ((const phys_joint *)joints.at[i])->driven ? -1 : 0; }
    if (lane_bits(joint->driven)) {
        LANE_NAME(phys_joints_load_drives)(space, wide, joint);
    }
    aim(space, joint, form);
    if (form != PHYS_FORM_GENERIC) {
        joint->rows[layout.count - 1].impulse = angular.w;
        share_out(joint, layout, (lane_spatial){linear.v, angular.v});
    }
    if (free_rows(layout) > 0) {
        load_axes(joint, form, &joints, substep);
        burden = LANE_NAME(phys_joints_load_thrust)(space, joint, layout, burden);
    }
    joint_bear_load(space, &joint->ends, burden, impulse_of(joint, layout, layout.count).linear,
                    joint->rest);
    if (wide->in_tree) { // It has no leak to harden.
        joint->ends.tolerance = lane_splat(LOOSE_TOLERANCE);
    }
    factor(space, wide, joint);
}

static void store(phys_workspace *space, const phys_wide *wide, const joint_lanes *joint) {
    row_layout layout = layout_of(form_of(wide));
    phys_joint sink;
    lane_records joints = joint_records(space, wide, &sink);
    lane_spatial held = impulse_of(joint, layout, undriven_rows(layout));
    lane3 step_angular = joint->step_angular;
    if (form_of(wide) == PHYS_FORM_SOFT_WELD) { // It is reported about the caller's anchor.
        lane4 frame = lane_quat_mul(side_rotation(space, &joint->ends.a), joint->frame_a);
        step_angular = lane3_add(step_angular, lane3_cross(lane_quat_rotate(frame, joint->shift),
                                                           joint->ends.step_linear));
    }
    unsigned driven = layout.count > layout.locked ? layout.count - layout.locked - 1u : 0;
    lane_scatter(&joints, offsetof(phys_joint, memory.warm_linear),
                 lane4_settle((lane4){held.linear, joint->angle}));
    lane_scatter(&joints, offsetof(phys_joint, memory.step_linear),
                 lane4_settle((lane4){joint->ends.step_linear, joint->axes[driven].hold}));
    lane_scatter(&joints, offsetof(phys_joint, memory.warm_angular),
                 lane4_settle((lane4){held.angular, joint->rows[layout.count - 1].impulse}));
    lane_scatter(&joints, offsetof(phys_joint, memory.step_angular),
                 lane4_settle((lane4){step_angular, joint->axes[0].hold}));
    if (is_generic(layout)) {
        LANE_NAME(phys_joints_store_generic)(space, wide, joint);
    }
}

uint32_t LANE_NAME(phys_run_joints)(phys_workspace *space, phys_pass pass, const phys_wide *wide,
                                    joint_lanes *joint, joint_turn turn) {
    row_layout layout = layout_of(form_of(wide));
    switch (pass) {
    case PHYS_PREPARE: prepare(space, wide, joint); return 0;
    case PHYS_WARM_START: warm_start(space, joint, layout); return 0;
    case PHYS_SOLVE_BIASED:
    case PHYS_SOLVE_RELAXED:
    case PHYS_SOLVE_IMPACT: return solve(space, pass, wide, joint, turn);
    case PHYS_DESCEND:
        return wide->linked ? LANE_NAME(phys_linkages_apply)(space, wide, joint, turn)
                            : LANE_NAME(phys_joints_descend)(space, joint, layout, true, turn);
    case PHYS_REFINE:
        refine(space, joint, form_of(wide), EVERY_LANE);
        ascend(space, wide, joint);
        return 0;
    case PHYS_TAUTEN:
        if (layout.count == 1) {
            tauten(space, joint);
        }
        return 0;
    case PHYS_UNBIAS: return unbias(joint, layout);
    case PHYS_FIND_SNAPS: find_snaps(space, joint, form_of(wide)); return 0;
    case PHYS_REWEIGH: return reweigh(space, wide, joint);
    case PHYS_STORE: store(space, wide, joint); return 0;
    case PHYS_REFACTOR:
        joint->guessing |= turn.lanes;
        refactor(space, wide, joint, turn.lanes);
        return 0;
    case PHYS_JOIN_IMPACT:
    case PHYS_FINISH_IMPACT:
        if (form_of(wide) == PHYS_FORM_SOFT_WELD) {
            return 0;
        }
        swap_impulses(joint, layout, turn.lanes, pass == PHYS_JOIN_IMPACT);
        refactor(space, wide, joint, turn.lanes);
        return UINT8_MAX;
    default: return 0;
    }
}
