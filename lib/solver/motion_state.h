// What the solver reads and writes of a kinematic or dynamic body. Fields come in groups of four
// floats, which it loads with one transpose.
#ifndef PHYS_SOLVER_MOTION_STATE_H
#define PHYS_SOLVER_MOTION_STATE_H

#include "math/symmetric.h"

#include <stdalign.h>

// The slot that stands for every static body: at rest, with no mass to push.
enum { PHYS_STATIC_STATE = 0 };

// A contact is only as stiff as its sub-step allows. Where that would sag by a visible part of a
// body, as under a heavy load or with small shapes, the island takes finer sub-steps.
enum { PHYS_MAX_REFINEMENT = 2 };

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
    uint32_t body; // The rest of the engine's name for it.

    phys_quat rotation;
    phys_vec3 centre; // Of mass.
    float rest_time;  // How long it has been slow enough to sleep.

    phys_sym3 local_inertia, local_inverse_inertia;
    uint64_t colours;      // Those that its constraints hold, as bits.
    uint32_t refinement;   // How many times it wants its island's sub-steps halved.
    float refinement_time; // How much longer it will, unless its load asks again.
} phys_motion_state;

// A motion state's motion over one step.
typedef struct phys_delta_pose {
    alignas(16) phys_vec3 translation; // Of the centre of mass.
    float unused;
    phys_vec3 turn; // Angular velocity, summed over the step.
    float angle;    // The length of `turn`.
} phys_delta_pose;

// Where a step left a motion state. The solver does not write to motion states, since islands share
// kinematic ones and a result that is not finite must not be kept.
typedef struct phys_outcome {
    alignas(16) phys_vec3 velocity;
    // The largest error of its joints, as a multiple of what goes unnoticed, had the world's own
    // sub-steps been taken.
    float stretch;
    alignas(16) phys_vec3 angular_velocity;
    // Joints under load turn a body back into line like a spring. This is the square of the phase
    // that the spring gains in a sub-step.
    float pull;
    alignas(16) phys_quat rotation;
    // Twice the kinetic energy of a kilogram of it: now, and as it began plus the work of forces.
    float energy, allowed_energy, unused[2];
} phys_outcome;

#endif
