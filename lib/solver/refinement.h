// A joint's rows are fixed during a sub-step, so one that turns far in that time comes apart, and
// gains or loses energy. Such a joint is *hurried*. Its island is solved again in shorter
// sub-steps.
#ifndef PHYS_SOLVER_REFINEMENT_H
#define PHYS_SOLVER_REFINEMENT_H

#include "solver/plan.h"
#include "solver/tuning.h"

static inline bool substeps_are_shortest(uint32_t substeps) {
    return substeps > 1u << (MOST_HALVINGS - 1);
}

// While a refinement is planned, ropes that have not pulled are left out of the graph, so that what
// hangs loosely by one is not affected.
void phys_cut_idle_ropes(phys_graph *graph, const phys_trees *trees);
void phys_mend_ropes(phys_graph *graph, const phys_trees *trees);

// Finds the islands of the hurried joints, and how often to halve their sub-steps.
bool phys_refinement_find(phys_heap *heap, phys_part *part, const phys_graph *graph,
                          const phys_trees *trees, const phys_index_array *awake);

// Warm impulses are kept for a sub-step of the usual length. This scales those of one batch.
void phys_scale_warm_impulses(const phys_plan *plan, const phys_batch *batch, phys_graph *graph,
                              float factor);

#endif
