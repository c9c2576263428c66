// What the solver's driver and its vector kernels share. The kernels exist once for each width.
#ifndef PHYS_SOLVER_KERNELS_H
#define PHYS_SOLVER_KERNELS_H

#include "solver/plan.h"

// A linear and an angular vector: a seat's velocity, or how far it has gone in this step.
typedef struct phys_seat {
    alignas(32) phys_vec3 linear;
    float jolted; // Of a velocity: 1 once a bounce has reached it.
    phys_vec3 angular;
    union {            // Set as joints are stored: see phys_outcome.
        float pull;    // Of a velocity.
        float stretch; // Of a displacement.
    };
} phys_seat;

typedef struct phys_solver_settings {
    uint32_t substeps;
    float substep;    // (s)
    float contact_hz; // The frequency of a contact's spring.
    // Impulses are stored as for the world's sub-step, which is this many of a refined batch's.
    float refinement_factor;
} phys_solver_settings;

// One batch while it is being solved.
typedef struct phys_workspace {
    phys_solver_settings settings;
    const phys_batch *batch;
    const uint32_t *members;
    const phys_entry *entries;
    const phys_bundle *bundles;
    phys_graph *graph;
    phys_delta_pose *deltas;
    phys_outcome *outcomes;

    phys_seat *velocities, *displacements;
    phys_quat *rotations;
    void *body_data, *bundle_data;
    bool rehearsing;     // Whether this pass is for contacts alone, and will be made again.
    atomic_bool bounces; // Whether any contact may.
} phys_workspace;

// Work on a range of groups of seats, one vector each.
typedef enum phys_body_pass {
    PHYS_BODIES_LOAD,
    PHYS_BODIES_ACCELERATE,
    PHYS_BODIES_ADVANCE,
    PHYS_BODIES_STORE,
} phys_body_pass;

// Work on a range of bundles. All but the first and last change velocities, so they go by colour.
typedef enum phys_bundle_pass {
    PHYS_BUNDLES_PREPARE,
    PHYS_BUNDLES_WARM_START,
    PHYS_BUNDLES_PUSH,  // With the springs that remove error.
    PHYS_BUNDLES_RELAX, // Without them, so that removing error leaves no velocity.
    PHYS_BUNDLES_BOUNCE,
    PHYS_BUNDLES_STORE,
} phys_bundle_pass;

typedef struct phys_kernels {
    phys_bundle_format format;
    uint32_t body_vectors; // The size of one group's data.
    void (*run_bodies)(phys_workspace *space, phys_body_pass pass, uint32_t begin, uint32_t end);
    void (*run_bundles)(phys_workspace *space, phys_bundle_pass pass, uint32_t begin, uint32_t end);
} phys_kernels;

phys_kernels phys_kernels_x4(void);
phys_kernels phys_kernels_x8(void);

#endif
