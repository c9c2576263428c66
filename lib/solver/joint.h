// A joint as the solver sees it. Its sides are the caller's a and b, whichever way round its edge
// is; impulses are those on a. Fields come in groups of four floats, as a motion state's do.
#ifndef PHYS_SOLVER_JOINT_H
#define PHYS_SOLVER_JOINT_H

#include "math/rotation.h"

#include <stdalign.h>

// Which rows a joint has. A wide constraint holds one form only.
typedef enum phys_joint_form {
    PHYS_FORM_BALL,   // With no limit, motor or spring.
    PHYS_FORM_SOCKET, // A ball with any of those.
    PHYS_FORM_HINGE,
    PHYS_FORM_SLIDER,
    PHYS_FORM_WELD,
    PHYS_FORM_SOFT_WELD,
    PHYS_FORM_ROD,  // A distance that is fixed.
    PHYS_FORM_ROPE, // One that may change.
    PHYS_FORM_GENERIC,
    PHYS_FORMS,
} phys_joint_form;

// How many it has in use.
static inline uint32_t joint_form_rows(phys_joint_form form) {
    return form == PHYS_FORM_BALL ? 3 : form == PHYS_FORM_ROD || form == PHYS_FORM_ROPE ? 1 : 6;
}

// How many of those may be free.
static inline uint32_t joint_form_free_rows(phys_joint_form form) {
    static const uint8_t counts[PHYS_FORMS] = {[PHYS_FORM_SOCKET] = 3,
                                               [PHYS_FORM_HINGE] = 1,
                                               [PHYS_FORM_SLIDER] = 1,
                                               [PHYS_FORM_ROPE] = 1,
                                               [PHYS_FORM_GENERIC] = 6};
    return counts[form];
}

// A bound that is never reached.
#define PHYS_NO_LIMIT 1e12f

// A body's part in a joint. For a static body it is in world space.
typedef struct phys_joint_side {
    phys_vec3 anchor; // From the centre of mass, in the body's frame.
    uint32_t state;
} phys_joint_side;

// What held a free row in its last solve, as a float. A drive is AT_CAP with its impulse's sign.
enum { AT_UPPER_STOP = -1, UNHELD, AT_LOWER_STOP, AT_MOTOR_SPEED, AT_CAP };

// What a joint carries from step to step. Warm impulses are those of the last sub-step.
typedef struct phys_joint_memory {
    phys_vec3 warm_linear; // In world axes, without the driven row.
    float angle;           // Twist is read within half a turn of this. A hinge's follows it.
    phys_vec3 step_linear; // Summed over the last step, as is `step_angular`.
    float drive_hold;

    phys_vec3 warm_angular;
    float warm_drive;
    phys_vec3 step_angular; // About a's anchor.
    float cone_hold;
} phys_joint_memory;

typedef struct phys_joint {
    // A plain ball joint uses the first cache line alone.
    alignas(64) phys_joint_side sides[2];
    phys_joint_memory memory;

    phys_quat frames[2]; // In each body. Their x is the axis, and they agreed at creation.
    float min, max, motor_speed, motor_force;
    float spring_hz, spring_damping; // No spring is 0 Hz.
    float rest;                      // A distance joint's length at creation.
    float cone;

    uint32_t edge; // Its place in the graph, while it is awake.
    bool driven;   // Whether it has a drive or is generic, and so has a phys_joint_axes.
} phys_joint;

// Whether it can set its bodies moving by itself.
static inline bool joint_is_actuated(const phys_joint *joint) {
    return joint->motor_force > 0 || joint->driven || joint->spring_hz > 0;
}

// Its motor's greatest force, rounded down to a power of two so that it seldom changes; or 0.
static inline float joint_strength(const phys_joint *joint) {
    union {
        float value;
        uint32_t bits;
    } force = {joint->motor_force};
    force.bits &= 0x7F800000; // The exponent.
    return force.value;
}

static inline bool joint_motor_runs(const phys_joint *joint) {
    return joint->motor_speed != 0 && joint->motor_force > 0;
}

#endif
