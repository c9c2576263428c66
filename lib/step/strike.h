// Impacts that bend a fast body's path within a step. Casts follow straight lines, so what lies
// beyond the bend has to be looked at again.
#ifndef PHYS_STEP_STRIKE_H
#define PHYS_STEP_STRIKE_H

#include "step/phases.h"

// Lists an impact that a pair's cast has foreseen. Safe from many threads, one to a pair.
void phys_note_strike(phys_world *world, phys_worker *worker, uint32_t slot,
                      const phys_sides *sides, const phys_impact *impact);

// Leaves each body's first strike in the scratch's `bends`, and suspends the contacts of later ones
// that it will turn the body away from.
phys_status phys_review_strikes(phys_world *world);

#endif
