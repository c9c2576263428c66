// Measuring a pair where its colliders are now. Safe from many threads, one to a pair.
#ifndef PHYS_STEP_MEASURE_H
#define PHYS_STEP_MEASURE_H

#include "step/contacts.h"

// Sets the gap and, for solids, the contacts. It leaves whether the pair touches alone.
// `after_solve` says that the old contacts' pushes belong to the step in progress.
void phys_pair_measure(phys_world *world, phys_worker *worker, uint32_t slot, bool after_solve);

// Lists a solid pair's contacts where its sides are, with the points that their motions may bring
// down, and sets its gap. Returns the state that it would then have.
phys_pair_state phys_find_contacts(const phys_world *world, phys_pair *pair,
                                   const phys_sides *sides, phys_contact_list *list);

#endif
