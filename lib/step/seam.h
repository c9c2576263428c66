// Seams between flush solids. A floor tiled from boxes has sides and edges under its surface, which
// a body that rests a hair's breadth deep would otherwise catch on.
#ifndef PHYS_STEP_SEAM_H
#define PHYS_STEP_SEAM_H

#include "step/phases.h"

// Whether a manifold lies on an edge or side of `a` that a flush neighbour covers. If so, its
// normal becomes that of the surface that they share. The manifold is about b's centre, with `a` at
// `pose_a`. It may be from a later time in the step.
bool phys_manifold_is_seam(const phys_world *world, const phys_sides *sides, phys_pose pose_a,
                           phys_manifold *manifold);

#endif
