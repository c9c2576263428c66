// A body that is loaded deep into another can have contacts that point opposite ways: from two of
// its colliders, or from the faces of a mesh that it has swallowed. No move satisfies them all,
// though one may still part the bodies.
#ifndef PHYS_STEP_UNTANGLE_H
#define PHYS_STEP_UNTANGLE_H

#include "step/phases.h"

// Takes the shortest way out of each intrusion that is left, if that ends clear of every solid.
phys_status phys_untangle(phys_world *world);

#endif
