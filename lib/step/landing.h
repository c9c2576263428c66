// A manifold has the points of one face, and four of a rim. A hull that rolls on to its next face,
// or a cap that wobbles, may bring another point down within the step.
#ifndef PHYS_STEP_LANDING_H
#define PHYS_STEP_LANDING_H

#include "step/seam.h"

// For a b that is a hull or a cylinder. Gives the pair's only manifold the point that their motions
// will take deepest into a, if it lacks that.
void phys_add_landing_point(const phys_world *world, const phys_sides *sides,
                            const phys_meeting *meeting, phys_manifold *manifold);

#endif
