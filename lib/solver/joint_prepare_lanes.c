// Moving joints into a wide constraint of rows, and their results back out.
#include "solver/joint_rows_lanes.h"
#include "solver/refinement.h"

// The solver body of a still side does not turn, so its frame is taken in world axes.
static lane4 load_frame(const phys_workspace *space, const lane_records *joints, unsigned index,
                        const lane_side *side) {
    lane_records states = joint_states(space, joints, index);
    lane4 frame = lane_gather(joints, offsetof(phys_joint, frames) + index * sizeof(phys_quat));
    lane4 turned =
        lane_quat_mul(lane_gather(&states, offsetof(phys_motion_state, rotation)), frame);
    lane_mask still = are_still(side->bodies);
    return lane4_select(still, turned, frame);
}

// A soft weld has one frequency in every direction, so small motions are the same wherever it acts.
// At the lighter body's centre, large ones are stable too.
static lane3 shift_to_lighter(const joint_lanes *joint) {
    const joint_ends *ends = &joint->ends;
    return lane3_sub(LANE3_ZERO, lane3_select(ends->a.inverse_mass >= ends->b.inverse_mass,
                                              lane_quat_unrotate(joint->frame_a, ends->anchor_a),
                                              lane_quat_unrotate(joint->frame_b, ends->anchor_b)));
}

// To where its levers turn the bodies least. Rounding would swamp the rows of a long one on a small
// body, and a force along it would pass for a tension. Frames that are out of line take the shift
// different ways, which must not tear the joint.
static lane3 shift_to_least_lever(const phys_workspace *space, joint_lanes *joint) {
    joint_ends *ends = &joint->ends;
    lane4 a = side_rotation(space, &ends->a), b = side_rotation(space, &ends->b);
    lane3 gap = joint_follow(space, ends, a, b, NULL);
    lane ease_a = trace_of(&ends->a.inverse_inertia), ease_b = trace_of(&ends->b.inverse_inertia);
    lane scale = -lane_inverse_or_zero(ease_a + ease_b);
    lane3 way = lane3_add_scaled(lane3_scale(ends->arm_a, ease_a * scale),
                                 lane3_add(ends->arm_b, gap), ease_b * scale);
    lane3 shift = lane_quat_unrotate(lane_quat_mul(a, joint->frame_a), way);
    lane parted =
        lane3_length(lane3_sub(lane_quat_rotate(lane_quat_mul(b, joint->frame_b), shift), way));
    return lane3_scale(shift, TORN_GAP / lane_max(parted, lane_splat(TORN_GAP)));
}

static void shift_anchors(const phys_workspace *space, joint_lanes *joint, phys_joint_form form) {
    joint_ends *ends = &joint->ends;
    joint->shift =
        form == PHYS_FORM_SOFT_WELD ? shift_to_lighter(joint) : shift_to_least_lever(space, joint);
    for (unsigned k = PHYS_ANGULAR_X; form == PHYS_FORM_GENERIC && k < PHYS_JOINT_AXES; k++) {
        joint->shift = lane3_keep(joint->drives[k].locked, joint->shift);
    }
    ends->anchor_a = lane3_add(ends->anchor_a, lane_quat_rotate(joint->frame_a, joint->shift));
    ends->anchor_b = lane3_add(ends->anchor_b, lane_quat_rotate(joint->frame_b, joint->shift));
}

// A lock ties a body to the ground as another joint would.
static lane_mask side_is_locked(const phys_workspace *space, const lane_side *side) {
    const lane_sym3 *w = &side->inverse_inertia;
    lane ease = lane_min(w->xx, lane_min(w->yy, w->zz));
    if (has_position_locks(space)) {
        lane3 free = side_freedom(space, side);
        ease *= free.x * free.y * free.z;
    }
    return (side->inverse_mass > 0) & (ease == 0);
}

static void load_places(const phys_workspace *space, const phys_wide *wide, joint_lanes *joint) {
    lane_mask flags = {0};
    for (unsigned i = 0; wide->in_tree && i < wide->count; i++) {
        flags[i] = space->plan->trees.joints.items[entries_of(space, wide)[i].item].flags;
    }
    joint->parent_is_a = (flags & TREE_PARENT_IS_A) != 0;
    joint->first_of_a = (flags & TREE_FIRST_OF_A) != 0;
    joint->first_of_b = (flags & TREE_FIRST_OF_B) != 0;
    joint->redundant = ((flags & TREE_REDUNDANT) != 0) | side_is_locked(space, &joint->ends.a) |
                       side_is_locked(space, &joint->ends.b);
    joint->last_of_parent = (flags & TREE_LAST_OF_PARENT) != 0;
    joint->open = (flags & TREE_OPEN) != 0;
}

// One inverse moment for every axis, so that joints which contradict each other find the same
// compromise however the scene is turned. It is near the middle one, if there are two. It ignores
// the stiffening that their tension causes, which would raise that tension without end.
static lane typical_ease(const phys_workspace *space, const lane_side *side) {
    lane_records states = side_states(space, side);
    lane after[2];
    lane_sym3 w = sym3_gather(&states, offsetof(phys_motion_state, inverse_inertia), after);
    lane trace = trace_of(&w), scale = lane_inverse_or_zero(trace);
    lane middle = w.xx * scale * (w.yy + w.zz) + w.yy * scale * w.zz -
                  (w.xy * scale * w.xy + w.xz * scale * w.xz + w.yz * scale * w.yz);
    return lane_select(middle > LEAST_PIVOT * trace, middle, trace);
}

static lane play_of(const phys_workspace *space, const lane_records *joints,
                    const joint_lanes *joint) {
    lane size = LANE_ZERO;
    for (unsigned side = 0; side < 2; side++) {
        lane_records states = joint_states(space, joints, side);
        size = lane_max(size,
                        lane3_length(lane_gather(&states, offsetof(phys_motion_state, centre)).v));
    }
    return lane_keep(joint->redundant, PLAY_SHARE * (size + 1));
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

// A drive that is far from its target would otherwise be tried with no cap first, and what that
// threw into contacts would take many iterations to bring back.
static void foresee_caps(const phys_workspace *space, joint_lanes *joint, phys_joint_form form) {
    row_layout layout = layout_of(form);
    LANE_NAME(phys_joints_begin_drives)(space, joint, form, true, false);
    lane_both v = joint_read(space->velocities, &joint->ends);
    lane_spatial relative = joint_relative(&joint->ends, &v);
    for (unsigned k = layout.locked; k < layout.count; k++) {
        free_axis *axis = &joint->axes[k - layout.locked];
        const drive_lanes *drive = &joint->drives[k - layout.locked];
        lane asked = -(axis->pull + axis->drag * row_part(joint, layout, k, &relative)) /
                     (1 + axis->drag * joint->rows[k].response);
        lane_mask capped =
            drive->enabled & (axis->hold == UNHELD) & (lane_abs(asked) > drive->most);
        axis->hold = lane_select(
            capped, lane_select(asked > 0, lane_splat(AT_CAP), lane_splat(-AT_CAP)), axis->hold);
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

void LANE_NAME(phys_joints_prepare)(phys_workspace *space, const phys_wide *wide,
                                    joint_lanes *joint) {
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
    joint->play = lane_bits(joint->redundant) ? play_of(space, &joints, joint) : LANE_ZERO;
    for (unsigned side = 0; side < 2 && layout.angular; side++) {
        joint->eases[side] = typical_ease(space, side ? &joint->ends.b : &joint->ends.a);
    }
    if (layout.count == 1) {
        atomic_store_explicit(&space->strung, true, memory_order_relaxed);
    }
    joint->frame_a = load_frame(space, &joints, 0, &joint->ends.a);
    joint->frame_b = load_frame(space, &joints, 1, &joint->ends.b);
    joint->step_angular = LANE3_ZERO;
    joint->haste = joint->iterations = LANE_ZERO;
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
    if (may_shift(form)) {
        shift_anchors(space, joint, form);
    }
    LANE_NAME(phys_joints_aim_and_tune)(space, joint, form);
    if (form != PHYS_FORM_GENERIC) {
        joint->rows[layout.count - 1].impulse = angular.w;
        share_out(joint, layout, (lane_spatial){linear.v, angular.v});
    }
    if (free_rows(layout) > 0) {
        load_axes(joint, form, &joints, substep);
    }
    if (lane_bits(joint->driven)) {
        foresee_caps(space, joint, form);
    }
    burden = LANE_NAME(phys_joints_load_thrust)(space, wide, joint, layout, burden);
    joint_bear_load(space, &joint->ends, burden, impulse_of(joint, layout, layout.count).linear,
                    joint->rest);
    if (wide->in_tree) { // It has no leak to harden.
        joint->ends.tolerance = lane_splat(LOOSE_TOLERANCE);
    }
    LANE_NAME(phys_joints_factor_wide)(space, wide, joint);
}

static uint8_t halvings_wanted(float haste) {
    uint8_t more = 0;
    float allowed = REFINED_SHARE * HURRIED_TURN;
    while (haste > HURRIED_TURN * HURRIED_TURN && haste > allowed * allowed &&
           more < MOST_HALVINGS) {
        more++;
        allowed *= 2;
    }
    return more;
}

// Only a joint that began the step torn has a budget. One that merely takes many iterations may be
// bearing a heavy load, which shorter sub-steps do help with.
static uint8_t halvings_afforded(uint32_t substeps, float iterations, bool began_torn) {
    uint8_t more = 0;
    while (!substeps_are_shortest(substeps << more) &&
           !(began_torn && iterations * (float)(2u << more) > MOST_REFINED_ITERATIONS)) {
        more++;
    }
    return more;
}

static void report_haste(phys_workspace *space, const phys_wide *wide, const joint_lanes *joint) {
    for (unsigned i = 0; i < wide->count; i++) {
        uint8_t had = space->batch->halvings;
        phys_halvings found = {had, had + halvings_wanted(joint->haste[i]),
                               had + halvings_afforded(space->settings.substeps,
                                                       joint->iterations[i], joint->began_torn[i])};
        space->plan->trees.joints.items[entries_of(space, wide)[i].item].halvings = found;
        if (halvings_due(found) > 0) {
            atomic_store_explicit(space->hurried, true, memory_order_relaxed);
        }
    }
}

void LANE_NAME(phys_joints_store)(phys_workspace *space, const phys_wide *wide,
                                  const joint_lanes *joint) {
    row_layout layout = layout_of(form_of(wide));
    phys_joint sink;
    report_haste(space, wide, joint);
    lane_records joints = joint_records(space, wide, &sink);
    lane_spatial held = impulse_of(joint, layout, undriven_rows(layout));
    lane3 step_angular = joint->step_angular;
    if (may_shift(form_of(wide))) { // It is reported about the caller's anchor.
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
