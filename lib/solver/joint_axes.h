// What only a joint with a drive, or a generic joint, has; and the angles of a generic one.
#ifndef PHYS_SOLVER_JOINT_AXES_H
#define PHYS_SOLVER_JOINT_AXES_H

#include "math/rotation.h"
#include "physsim/joint.h"

typedef struct phys_joint_axes {
    phys_joint_axis axes[PHYS_JOINT_AXES]; // Any other joint has its drive in the first.
    phys_quat goal;                        // A ball's target, as a turn of b's frame.

    // What a generic joint carries from step to step: see phys_joint_memory.
    float impulses[PHYS_JOINT_AXES], holds[PHYS_JOINT_AXES];
    float angles[3];
} phys_joint_axes;

// How a's frame is turned from b's, and the direction of spin that changes each angle.
typedef struct phys_joint_angles {
    float angles[3];
    phys_vec3 directions[3];
} phys_joint_angles;

// Any three angles fail somewhere, so which are used follows from what the joint leaves free. With
// one axis locked they are a Cardan joint's, and the other two can turn for ever. Otherwise one is
// a twist, which can, and the other two are parts of a swing, which must stay under half a turn.
// Whole turns are counted from `near`.
phys_joint_angles phys_joint_angles_of(const phys_joint_axes *joint, phys_quat a, phys_quat b,
                                       const float near[3]);

#endif
