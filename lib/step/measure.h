// Measuring a pair where its colliders are now. Safe from many threads, one to a pair.
#ifndef PHYS_STEP_MEASURE_H
#define PHYS_STEP_MEASURE_H

#include "step/phases.h"

// Sets the gap and, for solids, the contacts. It leaves whether the pair touches alone.
// `after_solve` says that the old contacts' pushes belong to the step in progress.
void phys_pair_measure(phys_world *world, phys_worker *worker, uint32_t slot, bool after_solve);

// The pair's contacts take the new amount when they are next measured or predicted.
static inline void phys_pair_set_intrusion(phys_pair *pair, float intrusion) {
    pair->intrusion = intrusion;
    pair_set(pair, PAIR_INTRUDED, intrusion > 0);
}

#endif
