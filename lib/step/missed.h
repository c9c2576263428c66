// Impacts that no sweep foresaw, since a joint or a bounce changed a body's path within the step.
// They are found from the solver's outcome, so that it can be solved again with them.
#ifndef PHYS_STEP_MISSED_H
#define PHYS_STEP_MISSED_H

#include "step/phases.h"

// Before a solve: whether any body may leave its predicted path in that way.
bool phys_any_may_rebound(const phys_world *world);

// After it: lists in the scratch's `missed` the colliders that went into each other.
phys_status phys_find_missed(phys_world *world);

// Once it has been undone: gives those their contacts, and adds their pairs to `queued`.
phys_status phys_add_missed(phys_world *world);

#endif
