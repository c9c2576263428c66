// Which manifolds of two solids count: a one-way collider and the filter callback drop the rest.
#ifndef PHYS_STEP_SCREEN_H
#define PHYS_STEP_SCREEN_H

#include "step/phases.h"

// Drops manifolds that were just found, gives the rest their gap, and says in the pair whether its
// shapes are now passing through each other. The pair's gap must still be the old one.
void phys_screen_manifolds(const phys_world *world, phys_pair *pair, const phys_sides *sides,
                           phys_manifolds *manifolds);

#endif
