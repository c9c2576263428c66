// What a strong motor does when it meets a solid.
//
// Its force counts as a burden, so that contacts are hardened and iterated for it as for a heavy
// body. No contact could bear an unlimited one, so a motor stalls at STALL_WEIGHTS: when the
// reaction in its joint reaches that, or the load on any contact in its island. An island's `crush`
// is the greatest such load so far in the step, as a multiple of what may be borne. A motor that
// has stalled gains no more force, except against being driven backwards.
#include "solver/joint_rows_lanes.h"

LANE_INLINE lane reaction_of(const joint_lanes *joint, row_layout layout) {
    lane squared = LANE_ZERO;
    for (unsigned k = 0; k < layout.count; k++) {
        lane impulse = row_turns(layout, k) ? LANE_ZERO : joint->rows[k].impulse;
        squared += impulse * impulse;
    }
    return lane_sqrt(squared);
}

lane LANE_NAME(phys_joints_load_thrust)(phys_workspace *space, const phys_wide *wide,
                                        joint_lanes *joint, row_layout layout, lane burden) {
    const free_axis *motor = &joint->axes[free_rows(layout) > 0 ? free_rows(layout) - 1 : 0];
    lane strength = LANE_ZERO;
    for (unsigned i = 0; i < wide->count; i++) {
        strength[i] = space->plan->trees.joints.items[entries_of(space, wide)[i].item].strength;
    }
    lane_mask runs = (motor->target != 0) & (motor->most > 0), powered = strength > 0;
    joint->stalled = (lane_mask){0};
    joint->stall_impulse = LANE_ZERO;
    if (!lane_bits(powered | runs | joint->driven)) {
        return burden;
    }
    const joint_ends *ends = &joint->ends;
    float weight = BURDEN_ACCELERATION * space->settings.substep;
    lane ease = lane_max(ends->a.inverse_mass, ends->b.inverse_mass);
    lane most = MOST_THRUST_RATIO * lane_inverse_or_zero(ease);
    lane push = row_turns(layout, layout.count - 1u) ? motor->most * (1 / JOINT_ARM) : motor->most;
    lane reaction = reaction_of(joint, layout);
    lane passed_on = lane_min(reaction, strength * (MOST_ADVANTAGE * space->settings.substep));
    push = lane_select(runs, push, lane_select(joint->driven, reaction, passed_on));
    lane thrust = lane_min(push * (1 / weight), most);
    // Any part of a motor's mechanism may ram something, and must be ready before it has a load.
    raise_burdens(space, &ends->a, &ends->b,
                  lane_max(thrust, lane_keep(powered, BURDEN_KEPT * burden)));
    joint->motor_most = motor->most;
    joint->motor_speed = motor->target;
    joint->crush = lane_splat(1);
    for (unsigned i = 0; wide->in_tree && i < wide->count; i++) { // No contact is loaded yet.
        if (runs[i]) {
            atomic_store(crush_of(space, entries_of(space, wide)[i].b), 0);
        }
    }
    joint->stall_impulse = lane_keep(runs, STALL_WEIGHTS * weight * lane_max(burden, most));
    return lane_max(burden, thrust);
}

// By what factor the motor is too strong, as far as that is news. Only a tree is solved while no
// contact is. Lanes that are not due must not look, or a motor would stall by its neighbours'
// turns.
static lane excess_of(const phys_workspace *space, const phys_wide *wide, joint_lanes *joint,
                      row_layout layout, lane_mask lanes) {
    lane_mask bits = {0};
    for (unsigned i = 0; wide->in_tree && i < wide->count; i++) {
        bits[i] = (int32_t)atomic_load(crush_of(space, entries_of(space, wide)[i].b));
    }
    lane crush = lane_keep(lanes & ((lane)bits > joint->crush), (lane)bits);
    joint->crush = lane_max(joint->crush, crush);
    lane reaction =
        usual_mean(space, reaction_of(joint, layout), lane3_length(joint->ends.step_linear));
    return lane_keep(lanes & (joint->stall_impulse > 0),
                     lane_max(crush, reaction / joint->stall_impulse));
}

void LANE_NAME(phys_joints_stall)(const phys_workspace *space, const phys_wide *wide,
                                  joint_lanes *joint, row_layout layout, lane_mask lanes,
                                  bool new_substep) {
    free_axis *motor = &joint->axes[free_rows(layout) - 1];
    lane speed = joint->motor_speed;
    // Contacts are soft in the biased solve, so it asks only for the speed that rigid ones left it.
    if (new_substep && lane_bits(joint->stalled)) {
        lane_both v = joint_read(space->coasting, &joint->ends);
        lane_spatial relative = joint_relative(&joint->ends, &v);
        lane left = lane_clamp(row_part(joint, layout, layout.count - 1u, &relative),
                               lane_min(speed, LANE_ZERO), lane_max(speed, LANE_ZERO));
        motor->target = lane_select(joint->stalled, left, motor->target);
    }
    lane given = lane_abs(joint->rows[layout.count - 1].impulse);
    lane excess = excess_of(space, wide, joint, layout, lanes);
    joint->stalled |= (excess > 1) & (given < SPENT_SHARE * joint->motor_most) & ~joint->impact;
    lane_mask stalled = joint->stalled;
    motor->most = lane_select(stalled & (excess > 1), lane_min(given / excess, joint->motor_most),
                              motor->most);
    lane yielding = lane_keep(
        joint->biased, lane_select(speed > 0, lane_splat(-STALL_YIELD), lane_splat(STALL_YIELD)));
    lane kept = lane_clamp(yielding, motor->slowest, motor->fastest);
    motor->slowest = lane_select(stalled & (speed > 0), kept, motor->slowest);
    motor->fastest = lane_select(stalled & (speed < 0), kept, motor->fastest);
}
