// Triggers that a body went into and out of within one step.
#ifndef PHYS_STEP_CROSSING_H
#define PHYS_STEP_CROSSING_H

#include "step/strike.h"

// Notes a push if the sides of a trigger pair overlapped on their way to where they are.
void phys_pair_note_crossing(const phys_world *world, phys_pair *pair, const phys_sides *sides);

// Whether a trigger pair began the step apart, so that overlap since then would be a crossing.
static inline bool pair_began_apart(const phys_world *world, const phys_pair *pair) {
    return pair->state == PAIR_UNMEASURED || !pair->touching || pair->gap > world->def.touch_margin;
}

static inline bool pair_is_bent(const phys_world *world, const phys_pair *pair) {
    return bend_of(world, pair->states[0]) || bend_of(world, pair->states[1]);
}

#endif
