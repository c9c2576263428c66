// A quick proof that two moving convex shapes do not meet.
#ifndef PHYS_COLLIDE_NEAR_MISS_H
#define PHYS_COLLIDE_NEAR_MISS_H

#include "collide/impact.h"

typedef struct phys_miss {
    phys_vec3 axis; // Of unit length, from a to b.
    float gap;      // The separation along it at the start.
} phys_miss;

// True only if the shapes stay more than `clearance` (m) apart throughout their motions. False
// proves nothing. `hint` is a direction from a to b that may separate them, or zero.
bool phys_prove_miss(const phys_shape *a, const phys_motion *motion_a, const phys_shape *b,
                     const phys_motion *motion_b, phys_vec3 hint, float clearance, phys_miss *out);

#endif
