// One batch's step: its memory, and the passes of each sub-step in order.
#ifndef PHYS_SOLVER_BATCH_H
#define PHYS_SOLVER_BATCH_H

#include "solver/solver.h"

// How many cache lines of memory it needs.
size_t phys_batch_lines(const phys_solver *solver, const phys_batch *batch);

// `team` is null unless the batch is shared.
void phys_batch_solve(phys_solver *solver, const phys_batch *batch, phys_cache_line *memory,
                      phys_team *team, phys_solver_hooks hooks);

#endif
