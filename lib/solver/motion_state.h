// What the solver reads and writes of a kinematic or dynamic body. Fields come in groups of four
// floats, which it loads with one transpose.
#ifndef PHYS_SOLVER_MOTION_STATE_H
#define PHYS_SOLVER_MOTION_STATE_H

#include "math/symmetric.h"

#include <stdalign.h>

// The slot that stands for every static body: at rest, with no mass to push.
enum { PHYS_STATIC_STATE = 0 };

typedef struct phys_motion_state {
    alignas(64) phys_vec3 velocity;
    float linear_damping;
    phys_vec3 angular_velocity;
    float angular_damping;

    phys_sym3 inverse_inertia; // In world axes; zero for a kinematic body and about locked axes.
    float inverse_mass;
    float max_speed;

    phys_vec3 acceleration; // From gravity and forces.
    float tumbles;          // 1 if its inertia is uneven, so that a free spin wobbles; else 0.
    phys_vec3 angular_acceleration;
    float falls; // 0 if something held it against its acceleration in the last step; else 1.

    phys_quat rotation;
    phys_vec3 centre; // Of mass.
    float burden;     // The heaviest mass that bore on it in the last step, if that was notable.

    // Its principal axes in its own frame, and its inertia about them. The axis
    // whose moment is most unlike the others is x, and y is the nearer of those to it.
    phys_quat principal_axes;
    phys_vec3 moments;
    float stiffening; // The share by which tension in its joints raises its inertia.

    uint64_t colours; // Those that its constraints hold, as bits.
    uint32_t body;    // The rest of the engine's name for it.
    float rest_time;  // For which it has been fit to sleep (s).
    float ballast;    // The share by which a fluid raises its mass and inertia, within a step.
    uint8_t position_locks; // PHYS_AXIS_* bits.
    bool afloat; // Within a step: a fluid acts on it, and `acceleration` includes its damping.
} phys_motion_state;

// Removes the parts of a vector that are along locked axes.
static inline phys_vec3 vec3_unlocked(unsigned locks, phys_vec3 v) {
    return (phys_vec3){locks & 1 ? 0 : v.x, locks & 2 ? 0 : v.y, locks & 4 ? 0 : v.z};
}

// Its inverse mass along a unit direction.
static inline float state_ease_along(const phys_motion_state *state, phys_vec3 way) {
    phys_vec3 held = vec3_unlocked(~state->position_locks, way);
    return state->inverse_mass * float_max(1 - vec3_length_squared(held), 0);
}

// A body's motion over one step.
typedef struct phys_delta_pose {
    alignas(16) phys_vec3 translation; // Of the centre of mass.
    float roll;     // Of `angle`, what is known only to turn its surface into itself.
    phys_vec3 turn; // Angular velocity, summed over the step.
    float angle;    // The length of `turn`.
} phys_delta_pose;

// The angle by which its surface is swung.
static inline float delta_tilt(const phys_delta_pose *delta) { return delta->angle - delta->roll; }

// Where a step left a body. The solver does not write to motion states, since islands share
// kinematic ones and a result that is not finite must not be kept.
typedef struct phys_outcome {
    alignas(16) phys_vec3 velocity;
    float burden;
    phys_vec3 angular_velocity;
    float stiffening;
    phys_quat rotation;
} phys_outcome;

#endif
