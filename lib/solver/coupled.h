// The passes over a batch's couplings, and how those reach their bodies.
//
// A coupling's impulses go into the coasting velocities too, so that they are no part of what a
// sub-step repeats of the last. It applies them again itself, along its new rows.
#ifndef PHYS_SOLVER_COUPLED_H
#define PHYS_SOLVER_COUPLED_H

#include "solver/kernels.h"

typedef enum phys_coupling_pass {
    COUPLING_LOAD,
    COUPLING_BEGIN,  // A sub-step.
    COUPLING_UNBIAS, // As PHYS_UNBIAS.
    COUPLING_FOLLOW, // The move that the bodies have just made.
    COUPLING_END,
    COUPLING_STORE,
} phys_coupling_pass;

#define FOR_COUPLINGS(coupling, space)                                                             \
    for (phys_coupling * (coupling) = coupling_at(space, (space)->batch->first_coupling);          \
         (coupling); (coupling) = coupling_at(space, (coupling)->next))

static inline phys_coupling *coupling_at(const phys_workspace *space, uint32_t place) {
    return place == PHYS_NONE ? NULL : &space->graph->couplings.list.items[place];
}

// Finds which states are tied, and marks the graph as changed if that is news.
bool phys_couplings_tie(phys_heap *heap, phys_graph *graph);

// Gives each batch its list.
void phys_couplings_file(phys_plan *plan, phys_graph *graph);

void phys_couplings_run(phys_workspace *space, phys_coupling_pass pass);

// Sets its `unsettled`, as the iteration of this number, where the first solve is 0.
void phys_coupling_solve(phys_workspace *space, phys_coupling *coupling, bool biased,
                         uint32_t iteration);

void phys_gear_run(phys_workspace *space, phys_coupling *coupling, phys_coupling_pass pass);
void phys_tyre_run(phys_workspace *space, phys_coupling *coupling, phys_coupling_pass pass);

// These give by how much they changed a speed.
float phys_gear_solve(phys_workspace *space, phys_coupling *coupling, bool biased,
                      float relaxation);
float phys_tyre_solve(phys_workspace *space, phys_coupling *coupling, bool biased);

// For a linkage: the speed that its gear is to lose, and an impulse along it.
float phys_gear_error(const phys_workspace *space, const phys_coupling *coupling, bool biased);
void phys_gear_push(phys_workspace *space, phys_coupling *coupling, float impulse, bool in_impact);

static inline float screw_dot(phys_screw a, phys_screw b) {
    return vec3_dot(a.linear, b.linear) + vec3_dot(a.angular, b.angular);
}

static inline phys_screw screw_add_scaled(phys_screw a, phys_screw b, float s) {
    return (phys_screw){vec3_add_scaled(a.linear, b.linear, s),
                        vec3_add_scaled(a.angular, b.angular, s)};
}

static inline void spatial_gain(phys_spatial *velocity, phys_screw change, float impulse) {
    velocity->linear = vec3_add_scaled(velocity->linear, change.linear, impulse);
    velocity->angular = vec3_add_scaled(velocity->angular, change.angular, impulse);
}

// A state's solver body; the static one unless it is dynamic. A kinematic body may be in another
// batch, but its motion is known in advance.
static inline uint32_t coupled_body(const phys_workspace *space, uint32_t state) {
    return space->graph->states.items[state].inverse_mass > 0 ? space->plan->bodies.items[state]
                                                              : PHYS_STATIC_BODY;
}

phys_screw phys_coupled_velocity(const phys_workspace *space, uint32_t slot);
phys_screw phys_coupled_displacement(const phys_workspace *space, uint32_t state);
phys_quat phys_coupled_rotation(const phys_workspace *space, uint32_t state);

// The velocity that an impulse at its centre of mass would add; and the same, done.
phys_screw phys_coupled_response(const phys_workspace *space, uint32_t state, phys_screw wrench);
void phys_coupled_push(phys_workspace *space, uint32_t state, phys_screw wrench, float impulse);

#endif
