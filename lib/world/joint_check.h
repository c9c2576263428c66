// Whether a joint's settings are in range. What is switched off always is.
#ifndef PHYS_WORLD_JOINT_CHECK_H
#define PHYS_WORLD_JOINT_CHECK_H

#include "physsim/joint.h"

// `type` is a phys_joint_type.
bool phys_joint_limits_are_valid(phys_joint_limits limits, unsigned type);
bool phys_joint_motor_is_valid(phys_joint_motor motor);
bool phys_joint_spring_is_valid(phys_joint_spring spring);
bool phys_joint_drive_is_valid(phys_joint_drive drive, unsigned type);
bool phys_joint_axis_is_valid(const phys_joint_axis *axis);
bool phys_joint_frames_are_valid(phys_pose a, phys_pose b);
bool phys_gear_ratio_is_valid(float ratio);

// All but its handles.
bool phys_joint_def_is_valid(const phys_joint_def *def);

#endif
