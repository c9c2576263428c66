// Gears and vehicles: what the solver is to have of them, and what they keep of its work.
#ifndef PHYS_STEP_COUPLE_H
#define PHYS_STEP_COUPLE_H

#include "step/phases.h"

// Casts the wheels, wakes all that couplings tie to a body that moves, and lists them.
phys_status phys_couple(phys_world *world);

// After the bodies have moved.
void phys_vehicles_review(phys_world *world);

#endif
