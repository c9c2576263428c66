// What the world remembers of a kinematic body that slides.
#ifndef PHYS_WORLD_WALKER_H
#define PHYS_WORLD_WALKER_H

#include "physsim/types.h"

// A body's latest slides, so that what stands on it can follow.
typedef struct phys_stride {
    uint64_t step;   // How many the world had made.
    uint64_t order;  // Counts the world's slides from 1; 0 if the body has made none.
    phys_vec3 moved; // By all of its slides since that step.
} phys_stride;

#endif
