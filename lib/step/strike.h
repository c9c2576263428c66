// Impacts that bend a fast body's path within a step. Sweeps follow straight lines, so what lies
// beyond the bend has to be looked at again.
#ifndef PHYS_STEP_STRIKE_H
#define PHYS_STEP_STRIKE_H

#include "step/phases.h"

// Lists an impact that a pair's sweep has foreseen. Safe from many threads, one to a pair.
void phys_note_strike(phys_world *world, phys_worker *worker, uint32_t slot,
                      const phys_sides *sides, const phys_impact *impact);

// Leaves each body's first strike in the scratch's `bends`, and suspends the contacts of later ones
// that it will turn the body away from, or that lie under its surface.
phys_status phys_review_strikes(phys_world *world);

// The strike that bends a body's path in this step, or null.
static inline const phys_strike *bend_of(const phys_world *world, uint32_t state) {
    uint32_t bend = world->scratch.bends.count > 0 ? activity_at(world, state)->bend : 0;
    return bend ? &world->scratch.bends.items[bend - 1] : NULL;
}

void phys_forget_bends(phys_world *world);

#endif
