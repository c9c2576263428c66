// The passes over a wide joint that is made of rows.
#include "solver/joint_haste_lanes.h"
#include "solver/joint_pull_lanes.h"

// The speed at which a stop lets a gap close: all of it, or if it is passed by more than its play,
// a share back.
LANE_INLINE lane closing_speed(lane gap, lane play, lane_mask biased, float substep) {
    return lane_select(gap > 0, gap * (1 / substep),
                       lane_keep(biased, joint_bias(lane_min(gap + play, LANE_ZERO), substep)));
}

LANE_INLINE lane_mask is_stopped(lane hold) {
    return (hold == AT_LOWER_STOP) | (hold == AT_UPPER_STOP);
}

// If a motor braked in the relaxed solve for a stop that it will meet in the next move, it would
// take back the push that it gave in the last.
static void run_on(free_axis *axis, lane position) {
    lane_mask runs = (axis->most > 0) & ~is_stopped(axis->hold) & ~is_stopped(axis->assumed_hold);
    lane_mask down = runs & (axis->target < 0) & (position - axis->min > STOP_REACH);
    lane_mask up = runs & (axis->target > 0) & (axis->max - position > STOP_REACH);
    axis->slowest = lane_select(down, lane_splat(-PHYS_NO_LIMIT), axis->slowest);
    axis->fastest = lane_select(up, lane_splat(PHYS_NO_LIMIT), axis->fastest);
}

static void begin_solve(joint_lanes *joint, row_layout layout, phys_pass pass, float substep) {
    joint->biased = pass == PHYS_SOLVE_BIASED ? EVERY_LANE : (lane_mask){0};
    for (unsigned k = layout.locked; k < layout.count; k++) {
        free_axis *axis = &joint->axes[k - layout.locked];
        lane position = joint->rows[k].position;
        lane play = play_along(joint, row_turns(layout, k));
        axis->slowest = -closing_speed(position - axis->min, play, joint->biased, substep);
        axis->fastest = closing_speed(axis->max - position, play, joint->biased, substep);
        if (pass == PHYS_SOLVE_RELAXED) {
            run_on(axis, position);
        }
        if (pass == PHYS_SOLVE_BIASED) {
            axis->pull = axis->stiffness * (position - joint->rest) * (1 / substep);
        }
    }
}

static uint32_t unbias(joint_lanes *joint, row_layout layout) {
    for (unsigned k = 0; k < layout.count; k++) {
        joint->rows[k].bias = joint->rows[k].drift;
    }
    return lane_bits(joint->torn);
}

// A tension that comes all at once, as in the crack of a whip, finds its links not yet stiffened.
// Where sub-steps can get no shorter, their spin is then integrated implicitly, as a knot's is.
static void absorb_snap(phys_workspace *space, joint_lanes *joint, phys_joint_form form) {
    const joint_ends *ends = &joint->ends;
    lane pulls[2];
    find_whole_pulls(joint, form, space->settings.substep, pulls);
    for (unsigned index = 0; index < 2; index++) {
        const lane_side *side = index ? &ends->b : &ends->a;
        lane_spatial v = side_read(space->velocities, side);
        lane lost = 1 - HURRIED_PULL / lane_max(pulls[index], lane_splat(HURRIED_PULL));
        lane_spatial undone = {LANE3_ZERO, lane3_scale(v.angular, lost)};
        side_write(space, side, PHYS_ALL_LANES, spatial_sub(v, undone));
        side_amend_warm_start(space, side, undone, LANE_ZERO);
    }
}

// Guesses that a free row will be held by a stop which its speed takes it past in the next move.
// To find that out by solving would cost its tree another factorisation and solve.
LANE_INLINE void foresee_stops(joint_lanes *joint, row_layout layout, const lane_spatial *relative,
                               float substep) {
    for (unsigned k = layout.locked; k < layout.count; k++) {
        free_axis *axis = &joint->axes[k - layout.locked];
        lane position = joint->rows[k].position;
        lane next = position + row_part(joint, layout, k, relative) * substep;
        lane_mask coasts = (axis->hold == UNHELD) & (axis->most == 0) & ~joint->driven;
        lane stop =
            lane_select(next < lane_min(axis->min, position), lane_splat(AT_LOWER_STOP),
                        lane_keep(next > lane_max(axis->max, position), lane_splat(AT_UPPER_STOP)));
        axis->hold = lane_select(coasts, stop, axis->hold);
    }
}

// Takes in the move that the bodies have just made.
static void follow(phys_workspace *space, joint_lanes *joint, phys_joint_form form) {
    joint_ends *ends = &joint->ends;
    row_layout layout = layout_of(form);
    lane_spatial held = impulse_of(joint, layout, undriven_rows(layout));
    lane_spatial impulse = impulse_of(joint, layout, layout.count);
    lane_both before = joint_motions(ends, impulse);
    ends->step_linear = lane3_add(ends->step_linear, impulse.linear);
    joint->step_angular = lane3_add(joint->step_angular, impulse.angular);
    lane3 swing_pull = form == PHYS_FORM_SOCKET
                           ? lane3_scale(joint->rows[SWING_ROW].direction, joint->axes[0].pull)
                           : LANE3_ZERO;

    side_load_mass(space, &ends->a);
    side_load_mass(space, &ends->b);
    old_aim old = old_aim_of(space, joint, layout);
    LANE_NAME(phys_joints_aim_and_tune)(space, joint, form);
    joint->haste = lane_max(haste_of(joint, form, &old), joint->haste);
    foresee_stops(joint, layout, &old.relative, space->settings.substep);
    share_out(joint, layout, held);
    for (unsigned i = 0; form == PHYS_FORM_SOCKET && i < 2; i++) {
        joint->axes[i].pull = lane3_dot(swing_pull, joint->rows[SWING_ROW + i].direction);
    }

    impulse = impulse_of(joint, layout, layout.count);
    lane_both after = joint_motions(ends, impulse);
    lane pulls[2];
    find_pulls(joint, form, impulse.linear, space->settings.substep, pulls);
    joint->haste = lane_max(jolt_of(joint, pulls), joint->haste);
    side_amend_warm_start(space, &ends->a, spatial_sub(after.a, before.a), pulls[0]);
    side_amend_warm_start(space, &ends->b, spatial_sub(after.b, before.b), pulls[1]);
}

// A linkage's joints are factored alone, for their compliances, and as a whole when next solved.
void LANE_NAME(phys_joints_factor_wide)(phys_workspace *space, const phys_wide *wide,
                                        joint_lanes *joint) {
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

// The drift was refined for the velocities of a wrong guess, such as that a weak drive has no cap.
static void unrefine(phys_workspace *space, joint_lanes *joint, phys_joint_form form,
                     lane_mask lanes) {
    if (lane_bits(lanes)) {
        LANE_NAME(phys_joints_refine)(space, joint, form, space->coasting, lanes);
    }
}

static uint32_t solve(phys_workspace *space, phys_pass pass, const phys_wide *wide,
                      joint_lanes *joint, const joint_turn *turn) {
    phys_joint_form form = form_of(wide);
    row_layout layout = layout_of(form);
    bool biased = pass == PHYS_SOLVE_BIASED;
    if (turn->iterating) {
        joint->iterations += lane_keep(turn->lanes, lane_splat(1));
    }
    if (!turn->iterating && biased) {
        LANE_NAME(phys_joints_set_biases)(space, wide, joint);
    } else if (biased && wide->in_tree && form == PHYS_FORM_ROPE) { // It may only now be taut.
        LANE_NAME(phys_joints_refine)(space, joint, form, space->velocities, turn->lanes);
    } else if (biased && wide->in_tree) {
        unrefine(space, joint, form, joint->guessing & turn->lanes);
    } else if (!turn->iterating) {
        follow(space, joint, form);
        LANE_NAME(phys_joints_factor_wide)(space, wide, joint);
    }
    if (form == PHYS_FORM_SOFT_WELD && !biased) {
        return 0;
    }
    begin_solve(joint, layout, pass, space->settings.substep);
    if (free_rows(layout) > 0 && lane_bits(joint->stall_impulse > 0)) {
        LANE_NAME(phys_joints_stall)
        (space, wide, joint, layout, turn->lanes, biased && !turn->iterating);
    }
    if (lane_bits(joint->driven)) {
        LANE_NAME(phys_joints_begin_drives)(space, joint, form, biased, !turn->iterating);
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
    joint_write(space, &joint->ends, PHYS_ALL_LANES, &v);
}

uint32_t LANE_NAME(phys_run_joints)(phys_workspace *space, phys_pass pass, const phys_wide *wide,
                                    joint_lanes *joint, const joint_turn *turn) {
    row_layout layout = layout_of(form_of(wide));
    switch (pass) {
    case PHYS_PREPARE: LANE_NAME(phys_joints_prepare)(space, wide, joint); return 0;
    case PHYS_WARM_START: warm_start(space, joint, layout); return 0;
    case PHYS_SOLVE_BIASED:
    case PHYS_SOLVE_RELAXED:
    case PHYS_SOLVE_IMPACT: return solve(space, pass, wide, joint, turn);
    case PHYS_DESCEND:
        return wide->linked ? LANE_NAME(phys_linkages_apply)(space, wide, joint, turn)
                            : LANE_NAME(phys_joints_descend)(space, joint, layout, true, turn);
    case PHYS_REFINE:
        LANE_NAME(phys_joints_refine)(space, joint, form_of(wide), space->velocities, EVERY_LANE);
        ascend(space, wide, joint);
        return 0;
    case PHYS_TAUTEN:
        if (layout.count == 1) {
            LANE_NAME(phys_joints_tauten)(space, joint);
        }
        return 0;
    case PHYS_SNAP: absorb_snap(space, joint, form_of(wide)); return 0;
    case PHYS_UNBIAS: return unbias(joint, layout);
    case PHYS_STORE: LANE_NAME(phys_joints_store)(space, wide, joint); return 0;
    case PHYS_REFACTOR:
        joint->guessing |= turn->lanes;
        refactor(space, wide, joint, turn->lanes);
        return 0;
    case PHYS_JOIN_IMPACT:
    case PHYS_FINISH_IMPACT:
        if (form_of(wide) == PHYS_FORM_SOFT_WELD) {
            return 0;
        }
        swap_impulses(joint, layout, turn->lanes, pass == PHYS_JOIN_IMPACT);
        refactor(space, wide, joint, turn->lanes);
        return PHYS_ALL_LANES;
    default: return 0;
    }
}
