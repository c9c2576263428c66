// Drives, and the six axes of a generic joint.
//
// A drive is a row's spring, with a cap on its impulse. Over a sub-step h at the speed u, that is
//     -(h k (x - target) - h c speed + (h c + implicit h^2 k) u).
#include "solver/joint_rows_lanes.h"

static float bounded(float x) { return float_clamp(x, -PHYS_NO_LIMIT, PHYS_NO_LIMIT); }

static void load_drive(drive_lanes *to, unsigned lane_index, const phys_joint_drive *drive,
                       float substep) {
    if (drive->enabled) {
        to->enabled[lane_index] = -1;
        to->target[lane_index] = bounded(drive->target);
        to->speed[lane_index] = bounded(drive->speed);
        to->stiffness[lane_index] = bounded(drive->stiffness) * substep * substep;
        to->damping[lane_index] = bounded(drive->damping) * substep;
        to->most[lane_index] = bounded(drive->max_force) * substep;
    }
}

static void load_generic_axis(joint_lanes *joint, unsigned i, unsigned k,
                              const phys_joint_axes *from, float substep) {
    const phys_joint_axis *axis = &from->axes[k];
    bool limited = axis->free && axis->limits.enabled;
    joint->axes[k].min[i] = limited ? bounded(axis->limits.min) : -PHYS_NO_LIMIT;
    joint->axes[k].max[i] = limited ? bounded(axis->limits.max) : PHYS_NO_LIMIT;
    joint->axes[k].hold[i] = from->holds[k];
    joint->rows[axis->free ? PHYS_JOINT_AXES + k : k].impulse[i] = from->impulses[k];
    joint->drives[k].locked[i] = axis->free ? 0 : -1;
    if (axis->free) {
        load_drive(&joint->drives[k], i, &axis->drive, substep);
    }
    if (k >= PHYS_ANGULAR_X) {
        joint->rows[PHYS_JOINT_AXES + k].position[i] = from->angles[k - PHYS_ANGULAR_X];
    }
}

void LANE_NAME(phys_joints_load_drives)(const phys_workspace *space, const phys_wide *wide,
                                        joint_lanes *joint) {
    phys_joint_form form = form_of(wide);
    unsigned count = free_rows(layout_of(form));
    memset(joint->drives, 0, count * sizeof *joint->drives);
    joint->goal = (lane4){LANE3_ZERO, lane_splat(1)};
    joint->pull = LANE3_ZERO;
    for (unsigned k = 0; k < count; k++) {
        joint->drives[k].cap = lane_splat(FLT_MAX);
        if (form == PHYS_FORM_GENERIC) {
            joint_row *free = &joint->rows[PHYS_JOINT_AXES + k];
            joint->rows[k].impulse = free->impulse = free->position = LANE_ZERO;
        }
    }
    for (unsigned i = 0; i < wide->count; i++) {
        uint32_t slot = entries_of(space, wide)[i].item;
        if (!joint->driven[i]) {
            continue;
        }
        const phys_joint_axes *from = &space->graph->axes.items[slot];
        joint->slots[i] = (int32_t)slot;
        for (unsigned k = 0; k < count; k++) {
            if (form == PHYS_FORM_GENERIC) {
                load_generic_axis(joint, i, k, from, space->settings.substep);
            } else {
                load_drive(&joint->drives[k], i, &from->axes[0].drive, space->settings.substep);
            }
        }
        joint->goal.v.x[i] = from->goal.x;
        joint->goal.v.y[i] = from->goal.y;
        joint->goal.v.z[i] = from->goal.z;
        joint->goal.w[i] = from->goal.w;
    }
}

void LANE_NAME(phys_joints_store_generic)(phys_workspace *space, const phys_wide *wide,
                                          const joint_lanes *joint) {
    for (unsigned i = 0; i < wide->count; i++) {
        phys_joint_axes *to = &space->graph->axes.items[joint->slots[i]];
        const joint_row *free = &joint->rows[PHYS_JOINT_AXES];
        for (unsigned k = 0; k < PHYS_JOINT_AXES; k++) {
            to->impulses[k] = lane_settle((to->axes[k].free ? free : joint->rows)[k].impulse)[i];
            to->holds[k] = lane_settle(joint->axes[k].hold)[i];
        }
        for (unsigned k = 0; k < 3; k++) {
            to->angles[k] = lane_settle(free[PHYS_ANGULAR_X + k].position)[i];
        }
    }
}

// A socket's rows are at right angles, but that of its twist is longer than 1.
LANE_INLINE lane row_share(const joint_row *row, phys_joint_form form) {
    return form == PHYS_FORM_SOCKET
               ? lane_inverse_or_zero(lane3_dot(row->direction, row->direction))
               : lane_splat(1);
}

// A slow drive is integrated explicitly, which keeps its energy. A socket's is the same about every
// axis, or it could add some. Refined sub-steps damp it as the usual ones do, or it would ring.
void LANE_NAME(phys_joints_tune_drives)(const phys_workspace *space, joint_lanes *joint,
                                        phys_joint_form form) {
    row_layout layout = layout_of(form);
    const joint_row *rows = &joint->rows[layout.locked];
    float parts = batch_parts(space->batch);
    lane response = LANE_ZERO;
    for (unsigned k = 0; form == PHYS_FORM_SOCKET && k < free_rows(layout); k++) {
        response = lane_max(response, rows[k].response * row_share(&rows[k], form));
    }
    for (unsigned k = 0; k < free_rows(layout); k++) {
        const drive_lanes *drive = &joint->drives[k];
        response = form == PHYS_FORM_SOCKET ? response : rows[k].response;
        lane implicit = parts * lane_min(0.5f * parts * parts * drive->stiffness * response,
                                         lane_splat(MOST_IMPLICIT));
        lane drag = (drive->damping + implicit * drive->stiffness) * row_share(&rows[k], form);
        joint->axes[k].drag = lane_select(drive->enabled, drag, joint->axes[k].drag);
    }
}

// The cap is on the length of a socket's torque, and at the cap every row gives the same share s of
// its law. Against a response r, that is the impulse w / (1 / s + drag r), where w is what the law
// asks at the speed that the row would have with no impulse. Newton's method finds 1 / s from below
// (More and Sorensen 1983). Each row is allowed that impulse, and a like share of what is to spare.
static void share_cap(const phys_workspace *space, joint_lanes *joint) {
    lane_both v = joint_read(space->velocities, &joint->ends);
    lane3 spin = lane3_sub(v.a.angular, v.b.angular);
    lane most = joint->drives[0].most, asked[3], eases[3], lengths[3], torques[3];
    for (unsigned k = 0; k < 3; k++) {
        const joint_row *row = &joint->rows[SWING_ROW + k];
        const free_axis *axis = &joint->axes[k];
        lengths[k] = lane3_length(row->direction);
        eases[k] = lane_keep(~is_held(axis->hold), axis->drag * row->response);
        asked[k] = lengths[k] * lane_abs(axis->pull - eases[k] * row->impulse +
                                         axis->drag * lane3_dot(row->direction, spin));
    }
    lane weakness = lane_splat(1), sum, squared;
    for (unsigned step = 0; step <= CAP_STEPS; step++) {
        lane slope = sum = squared = LANE_ZERO;
        for (unsigned k = 0; k < 3; k++) {
            lane give = 1 / (weakness + eases[k]);
            torques[k] = asked[k] * give;
            sum += torques[k];
            squared += torques[k] * torques[k];
            slope += torques[k] * torques[k] * give;
        }
        lane excess = lane_max(lane_sqrt(squared) * lane_inverse_or_zero(most) - 1, LANE_ZERO);
        weakness += excess * squared * lane_inverse_or_zero(slope);
    }
    lane_mask over = squared >= most * most;
    lane spare = (lane_sqrt(sum * sum + 3 * (most * most - squared)) - sum) * (1.0f / 3);
    lane scale = most * lane_inverse_or_zero(lane_sqrt(squared));
    for (unsigned k = 0; k < 3; k++) {
        lane cap = lane_select(over, torques[k] * scale, torques[k] + spare) / lengths[k];
        joint->drives[k].cap = lane_select(joint->driven, cap, joint->drives[k].cap);
    }
}

static void pull_socket(const phys_workspace *space, joint_lanes *joint, bool biased, bool fresh) {
    const drive_lanes *drive = &joint->drives[0];
    if (biased) {
        const joint_row *twist = &joint->rows[TWIST_ROW];
        lane lead = drive->damping * drive->speed * lane_sqrt(row_share(twist, PHYS_FORM_SOCKET));
        joint->pull = lane3_sub_scaled(
            lane3_scale(joint->error, drive->stiffness * (1 / space->settings.substep)),
            twist->direction, lead);
    }
    for (unsigned k = 0; k < 3; k++) {
        const joint_row *row = &joint->rows[SWING_ROW + k];
        lane pull = lane3_dot(joint->pull, row->direction) * row_share(row, PHYS_FORM_SOCKET);
        joint->axes[k].pull = lane_select(joint->driven, pull, joint->axes[k].pull);
    }
    if (fresh) {
        share_cap(space, joint);
    }
}

void LANE_NAME(phys_joints_begin_drives)(const phys_workspace *space, joint_lanes *joint,
                                         phys_joint_form form, bool biased, bool fresh) {
    if (form == PHYS_FORM_SOCKET) {
        pull_socket(space, joint, biased, fresh);
        return;
    }
    row_layout layout = layout_of(form);
    for (unsigned k = 0; k < free_rows(layout); k++) {
        drive_lanes *drive = &joint->drives[k];
        free_axis *axis = &joint->axes[k];
        lane error = joint->rows[layout.locked + k].position - drive->target;
        lane pull = drive->stiffness * error * (1 / space->settings.substep) -
                    drive->damping * drive->speed;
        lane most = MOST_DRIVE_SPEED * (axis->drag + joint->rows[layout.locked + k].mass);
        pull = lane_clamp(pull, -most, most);
        axis->pull = biased ? lane_select(drive->enabled, pull, axis->pull) : axis->pull;
        drive->cap = lane_select(drive->enabled, drive->most, drive->cap);
    }
}
