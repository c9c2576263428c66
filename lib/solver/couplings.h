// Couplings: constraints on more bodies, or more freedoms, than an edge of the graph can have. They
// are few, so they are solved one at a time, in the order of their list, before the rest of a pass.
// The step lists them anew each time.
#ifndef PHYS_SOLVER_COUPLINGS_H
#define PHYS_SOLVER_COUPLINGS_H

#include "base/memory.h"
#include "math/rotation.h"

enum { PHYS_COUPLED_STATES = 4 };

// A force and a torque, or a velocity and a spin.
typedef struct phys_screw {
    phys_vec3 linear, angular;
} phys_screw;

// Its bodies are the two of its first joint, and then the two of its second.
typedef struct phys_gear {
    uint32_t slot, joints[2];
    bool slides[2];
    float ratio;

    // The solver's.
    phys_screw bare[2];                       // On each joint's a, for a unit of its impulse,
    phys_screw impulses[2];                   // and the same with that joint's reaction.
    phys_screw wrenches[PHYS_COUPLED_STATES]; // What those come to at each centre of mass.
    phys_screw motions[PHYS_COUPLED_STATES];  // And what they do, by the masses when it was aimed.
    phys_screw rates[PHYS_COUPLED_STATES];    // The Jacobian of the slip.
    phys_screw moved[PHYS_COUPLED_STATES];    // The displacements that the slip has counted.
    phys_screw felt, reactions[2];            // Over the step: its own impulse, and the joints'.
    float mass, impulse, slip;
    float bias, compliance; // The second, only if it is `linked`.
    bool linked;            // Whether it is a row of a linkage.
} phys_gear;

// A tyre's rows, along the ground's normal, the way that it rolls, and its left.
enum { TYRE_NORMAL, TYRE_ALONG, TYRE_ACROSS, TYRE_ROWS };

// A wheel in one step. Its bodies are the chassis and the ground, which is a plane for that long.
typedef struct phys_tyre {
    uint32_t wheel;     // The rest of the engine's name for it.
    phys_vec3 mount;    // Its centre when fully out, from the chassis' and in that frame,
    phys_vec3 up, axle; // as are these. The axle points left.
    float radius, travel, stiffness, damping, inertia;
    float slip_stiffness, cornering_stiffness;
    float torque, brake;
    float company;   // How many wheels bear its chassis.
    int32_t partner; // How far on in the list the other end of its anti-roll bar is; or 0.
    float bar;

    bool grounded;
    phys_vec3 normal;
    float level;             // The height of its centre when it touches, above the chassis' start.
    phys_vec3 ground_offset; // From the ground's centre of mass to the chassis'.
    phys_vec3 surface_velocity;
    float friction, rolling_resistance;

    // The solver updates these.
    float spin, impulses[TYRE_ROWS];
    float roll, load, slip_ratio, slip_angle; // The step's turn, and its impulse along the normal.
    float compression;                        // Negative in the air.

    // And these are its own.
    phys_vec3 directions[TYRE_ROWS], arms[2];
    float responses[TYRE_ROWS];
    float lean;       // The cosine between the normal and the suspension.
    float pull, drag; // At a speed u, the suspension's impulse is pull - drag u.
    float free_spin;  // Before the tyre and the brake act in this sub-step.
} phys_tyre;

typedef struct phys_coupling {
    uint32_t states[PHYS_COUPLED_STATES]; // Those that are dynamic are awake, and at least one is.
    uint32_t next;                        // In its batch.
    bool is_gear, unsettled;
    union {
        phys_gear gear;
        phys_tyre tyre;
    };
} phys_coupling;

// Two dynamic motion states that a coupling puts in one island.
typedef struct phys_tie {
    uint32_t a, b;
} phys_tie;

typedef struct phys_couplings {
    ARRAY(phys_coupling) list;
    uint32_t gear_count;  // These come first.
    ARRAY(phys_tie) ties; // Those that the islands were last found with.
} phys_couplings;

#endif
