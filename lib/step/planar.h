// Overlap between bodies that locks keep in a plane or on a line.
#ifndef PHYS_STEP_PLANAR_H
#define PHYS_STEP_PLANAR_H

#include "step/seam.h"

// If two convex shapes are well into each other along an axis on which neither can move,
// replaces their manifold by that of the shortest way out that they can take.
void phys_find_unlocked_manifold(const phys_world *world, const phys_meeting *meeting,
                                 phys_manifolds *manifolds);

#endif
