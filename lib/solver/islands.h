// Islands: the sets of awake bodies that constraints tie together. Each sleeps as one, and can be
// solved with no regard to the others.
#ifndef PHYS_SOLVER_ISLANDS_H
#define PHYS_SOLVER_ISLANDS_H

#include "solver/graph.h"

#include <stdatomic.h>

// Of the sub-step: how many a solve had, and how many it showed to be wanted and affordable. See
// refinement.h.
typedef struct phys_halvings {
    uint8_t had, wanted, most;
} phys_halvings;

// How many to solve it again with, or 0 if it is not to be.
static inline uint8_t halvings_due(phys_halvings halvings) {
    uint8_t due = halvings.wanted < halvings.most ? halvings.wanted : halvings.most;
    return due > halvings.had ? due : 0;
}

typedef struct phys_island {
    uint32_t state_count;
    uint32_t edge_count;
    uint32_t copy_count; // Edges to an awake kinematic body.
    uint32_t batch;
    _Atomic uint32_t crush; // The bits of a float: see joint_stall_lanes.c.
    float overload;         // For the step's use, when it decides what breaks,
    bool stale;             // what is solved again,
    bool restless;          // and what sleeps.
    phys_halvings halvings;
} phys_island;

typedef struct phys_islands {
    ARRAY(phys_island) list;
    phys_index_array of_state; // By motion state; PHYS_NONE for one that is not awake.
    phys_index_array parents;  // By place in the awake list, while they are being found.
} phys_islands;

// Some of the islands, which are to be solved again without the rest.
typedef struct phys_part {
    phys_islands islands;
    phys_index_array members; // Their motion states, with the kinematic ones that are awake.
} phys_part;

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

// Null for a body that was not in the last solve.
static inline phys_island *island_at(const phys_islands *islands, uint32_t state) {
    return islands_hold(islands, state) ? &islands->list.items[islands->of_state.items[state]]
                                        : NULL;
}

// Whether an edge is solved in this step: no dynamic end of it sleeps.
static inline bool islands_hold_edge(const phys_islands *islands, const phys_edge *edge) {
    return edge->kind != PHYS_EDGE_IDLE && islands_hold(islands, edge->b) &&
           (edge->anchored || islands_hold(islands, edge->a));
}

bool phys_islands_find(phys_heap *heap, phys_islands *islands, const phys_graph *graph,
                       const phys_index_array *awake);

// Empties a part, with room for all that is awake.
bool phys_part_reset(phys_heap *heap, phys_part *part, const phys_graph *graph,
                     const phys_index_array *awake);

// Makes it the `stale` islands of the whole.
bool phys_part_choose(phys_heap *heap, phys_part *part, const phys_graph *graph,
                      const phys_islands *whole, const phys_index_array *awake);

#endif
