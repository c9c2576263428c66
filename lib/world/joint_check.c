#include "world/joint_check.h"

#include "math/rotation.h"
#include "world/limits.h"

#define MOST_RATIO 1e6f

bool phys_joint_limits_are_valid(phys_joint_limits limits, unsigned type) {
    return !limits.enabled ||
           (float_is_finite(limits.min) && float_is_finite(limits.max) &&
            limits.min <= limits.max && (type != PHYS_JOINT_DISTANCE || limits.max >= 0));
}

bool phys_joint_motor_is_valid(phys_joint_motor motor) {
    return !motor.enabled ||
           (float_is_finite(motor.speed) && is_within(motor.max_force, 0, FLT_MAX));
}

bool phys_joint_spring_is_valid(phys_joint_spring spring) {
    return !spring.enabled || (spring.hz > 0 && is_amount(spring.hz) && is_amount(spring.damping));
}

bool phys_joint_drive_is_valid(phys_joint_drive drive, unsigned type) {
    return !drive.enabled ||
           (float_is_finite(drive.target) && float_is_finite(drive.speed) &&
            is_within(drive.stiffness, 0, FLT_MAX) && is_within(drive.damping, 0, FLT_MAX) &&
            is_within(drive.max_force, 0, FLT_MAX) &&
            (type != PHYS_JOINT_BALL || phys_quat_accept(&drive.rotation)));
}

bool phys_joint_axis_is_valid(const phys_joint_axis *axis) {
    return !axis->free || (phys_joint_limits_are_valid(axis->limits, PHYS_JOINT_GENERIC) &&
                           phys_joint_drive_is_valid(axis->drive, PHYS_JOINT_GENERIC));
}

bool phys_joint_frames_are_valid(phys_pose a, phys_pose b) {
    return phys_pose_accept(&a) && phys_pose_accept(&b);
}

bool phys_gear_ratio_is_valid(float ratio) { return is_within(ratio, -MOST_RATIO, MOST_RATIO); }

static bool is_placed(const phys_joint_def *def) {
    return def->has_frames ? phys_joint_frames_are_valid(def->frame_a, def->frame_b)
                           : vec3_is_within(def->anchor, PHYS_MAX_LENGTH) &&
                                 vec3_is_within(def->anchor_b, PHYS_MAX_LENGTH) &&
                                 vec3_is_finite(def->axis) && !vec3_is_zero(def->axis);
}

bool phys_joint_def_is_valid(const phys_joint_def *def) {
    bool valid = (unsigned)def->type <= PHYS_JOINT_GEAR &&
                 is_within(def->break_force, 0, FLT_MAX) &&
                 is_within(def->break_torque, 0, FLT_MAX);
    if (def->type == PHYS_JOINT_GEAR) {
        return valid && phys_gear_ratio_is_valid(def->ratio);
    }
    for (unsigned k = 0; def->type == PHYS_JOINT_GENERIC && k < PHYS_JOINT_AXES; k++) {
        valid &= phys_joint_axis_is_valid(&def->axes[k]);
    }
    return valid && is_placed(def) && phys_joint_limits_are_valid(def->limits, def->type) &&
           phys_joint_motor_is_valid(def->motor) && phys_joint_spring_is_valid(def->spring) &&
           phys_joint_drive_is_valid(def->drive, def->type) &&
           is_within(def->cone, -FLT_MAX, PHYS_PI);
}
