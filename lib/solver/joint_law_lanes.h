// The law of a free row: see free_axis. For *_lanes.c files.
#ifndef PHYS_SOLVER_JOINT_LAW_LANES_H
#define PHYS_SOLVER_JOINT_LAW_LANES_H

#include "solver/joint_rows_lanes.h"

// The change in a free row's impulse that obeys its spring and motor, given its speed, and what
// then holds it. If `as_assumed`, a drive is at its cap only if the row's `answer` has it so.
LANE_INLINE lane drive(const joint_lanes *joint, unsigned k, const joint_row *row, lane speed,
                       bool as_assumed, lane *hold) {
    const free_axis *axis = &joint->axes[k];
    lane pull = lane_keep(~joint->impact, axis->pull), drag = lane_keep(~joint->impact, axis->drag);
    lane give = 1 / (1 + drag * row->response);
    lane sprung = -(row->impulse + pull + drag * speed) * give;
    lane wanted = (axis->target - speed) * row->mass, most = axis->most * give;
    *hold = lane_keep(lane_abs(wanted - sprung) < most, lane_splat(AT_MOTOR_SPEED));
    lane change = lane_clamp(wanted, sprung - most, sprung + most);
    if (lane_bits(joint->driven)) {
        lane cap = joint->drives[k].cap;
        lane spring = row->impulse + change; // Less the motor's part.
        spring =
            lane_select(*hold == AT_MOTOR_SPEED, -(pull + drag * axis->target),
                        lane_select(wanted > sprung, spring - axis->most, spring + axis->most));
        lane_mask capped =
            as_assumed ? lane_abs(axis->assumed_hold) == AT_CAP : lane_abs(spring) > cap;
        lane_mask pushes = (as_assumed ? axis->assumed_hold : spring) > 0;
        capped &= joint->drives[k].enabled & ~joint->impact;
        lane steady = lane_select(pushes, cap, -cap) - row->impulse;
        lane held = lane_select(lane_abs(wanted - steady) < axis->most, lane_splat(AT_MOTOR_SPEED),
                                lane_select(pushes, lane_splat(AT_CAP), lane_splat(-AT_CAP)));
        change = lane_select(capped, lane_clamp(wanted, steady - axis->most, steady + axis->most),
                             change);
        *hold = lane_select(capped, held, *hold);
    }
    return lane_keep(row->mass > 0, change);
}

// The same with its stops, which have the last word.
LANE_INLINE lane stop(const joint_row *row, const free_axis *axis, lane speed, lane driven,
                      lane *hold) {
    lane least = (axis->slowest - speed) * row->mass, most = (axis->fastest - speed) * row->mass;
    *hold = lane_select(driven < least, lane_splat(AT_LOWER_STOP),
                        lane_select(driven > most, lane_splat(AT_UPPER_STOP), *hold));
    return lane_clamp(driven, least, most);
}

#endif
