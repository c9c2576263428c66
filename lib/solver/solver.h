// The solver: soft constraints over sub-steps, several lanes and threads at a time.
#ifndef PHYS_SOLVER_SOLVER_H
#define PHYS_SOLVER_SOLVER_H

#include "solver/kernels.h"
#include "solver/refinement.h"

typedef struct phys_cache_line {
    alignas(64) char bytes[64];
} phys_cache_line;

// By slot: the results that the last solve of each constraint overwrote, if it was `keeping`.
typedef struct phys_kept_results {
    ARRAY(phys_contact_results) contacts;
    ARRAY(phys_joint_memory) joints;
    bool keeping;
} phys_kept_results;

// Copies an edge's results there, or back.
static inline void kept_transfer(phys_kept_results *kept, phys_graph *graph, const phys_edge *edge,
                                 bool back) {
    if (edge->kind < PHYS_EDGE_JOINT) {
        void *own = &graph->contacts.items[edge->item], *copy = &kept->contacts.items[edge->item];
        memcpy(back ? own : copy, back ? copy : own, sizeof(phys_contact_results));
    } else {
        phys_joint_memory *own = &graph->joints.items[edge->item].memory;
        phys_joint_memory *copy = &kept->joints.items[edge->item];
        *(back ? own : copy) = *(back ? copy : own);
    }
}

typedef struct phys_solver {
    phys_solver_settings settings;
    phys_kernels narrow_kernels, wide_kernels; // For a few bodies, and for many.
    const phys_kernels *kernels;               // Those that the plan is for.
    phys_graph graph;
    phys_index_array awake; // Motion states, in no meaningful order. It has room for all.
    phys_islands islands;
    phys_plan plan;
    phys_part part;
    atomic_bool hurried;           // Whether the last run found such a joint: see refinement.h.
    ARRAY(phys_delta_pose) deltas; // By motion state: the last step's motion; zero for a sleeper.
    ARRAY(phys_outcome) outcomes;
    phys_kept_results kept;
    ARRAY(phys_cache_line) memory[PHYS_MAX_THREADS]; // For each worker's batch.
} phys_solver;

// Sets up a zeroed solver, with its static body.
bool phys_solver_init(phys_heap *heap, phys_solver *solver, const phys_world_def *def);
void phys_solver_free(phys_heap *heap, phys_solver *solver);

// Makes room to take one more motion state from the graph.
bool phys_solver_reserve_state(phys_heap *heap, phys_solver *solver);

// These plan the solve of all that is awake, of the members of `part`, or of the islands that the
// last run found hurried, which become the `part`. Each is false if out of memory.
bool phys_solver_plan(phys_heap *heap, phys_solver *solver, phys_team *team);
bool phys_solver_plan_part(phys_heap *heap, phys_solver *solver, phys_team *team);
bool phys_solver_plan_refinement(phys_heap *heap, phys_solver *solver, phys_team *team);

// Works out the delta pose and outcome of each body in the plan, and the impulses and separations
// of each contact between them. Returns whether any needs refinement.
bool phys_solver_run(phys_solver *solver, phys_team *team, phys_solver_hooks hooks);

// Puts back what was `kept` of the edges that `islands` hold.
void phys_solver_restore(phys_solver *solver, const phys_islands *islands);

#endif
