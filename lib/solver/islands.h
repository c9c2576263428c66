// Islands: the sets of awake bodies that constraints tie together. Each sleeps as one, and can be
// solved with no regard to the others.
#ifndef PHYS_SOLVER_ISLANDS_H
#define PHYS_SOLVER_ISLANDS_H

#include "solver/graph.h"

// An impact on a body that others support must cross the whole island within a sub-step. What one
// pass leaves undone would first sink in, and then throw the bodies apart. So for such a step a
// small island repeats its passes over contacts, the more often the more uneven the masses.
enum { PHYS_MAX_CARE = 3 };

typedef struct phys_shock {
    uint32_t state;
    uint32_t care; // From 1.
} phys_shock;

typedef struct phys_island {
    uint32_t state_count;
    uint32_t edge_count;
    uint32_t ghost_count; // Edges to an awake kinematic body.
    uint32_t refinement; // The most that any of its motion states wants, as far as its size allows.
    uint32_t care;       // The most of any shock to it, or 0.
    uint32_t batch;
    bool restless; // For the step's use, when it decides what sleeps.
} phys_island;

typedef struct phys_islands {
    ARRAY(phys_island) list;
    phys_index_array of_state; // By motion state; PHYS_NONE for one that is not awake.
    phys_index_array parents;  // By place in the awake list, while they are being found.
    ARRAY(phys_shock) shocks;  // For the next step, in any order. The caller fills it.
} phys_islands;

// Makes room for `slots` motion states, which start as not awake.
bool phys_islands_reserve(phys_heap *heap, phys_islands *islands, uint32_t slots);
void phys_islands_free(phys_heap *heap, phys_islands *islands);

// Whoever takes a motion state off the awake list says so.
static inline void islands_forget(phys_islands *islands, uint32_t state) {
    islands->of_state.items[state] = PHYS_NONE;
}

static inline bool islands_hold(const phys_islands *islands, uint32_t state) {
    return islands->of_state.items[state] != PHYS_NONE;
}

// Large islands make do with less, or one loaded contact would multiply the cost of a whole heap.
// Free flight is never refined.
static inline uint32_t island_most_refinement(const phys_island *island) {
    if (island->edge_count == 0 || island->state_count > 512) {
        return 0;
    }
    return island->state_count > 128 ? 1 : PHYS_MAX_REFINEMENT;
}

// For a motion state that is held.
static inline bool islands_may_refine(const phys_islands *islands, uint32_t state) {
    return island_most_refinement(&islands->list.items[islands->of_state.items[state]]) > 0;
}

// Whether an edge is solved in this step: no dynamic end of it sleeps.
static inline bool islands_hold_edge(const phys_islands *islands, const phys_edge *edge) {
    return edge->kind != PHYS_EDGE_IDLE && islands_hold(islands, edge->b) &&
           (edge->anchored || islands_hold(islands, edge->a));
}

bool phys_islands_find(phys_heap *heap, phys_islands *islands, const phys_graph *graph,
                       const phys_index_array *awake);

#endif
