// One convex proxy moving along a line, against another.
#ifndef PHYS_COLLIDE_CAST_H
#define PHYS_COLLIDE_CAST_H

#include "collide/convex.h"

typedef struct phys_cast {
    const phys_convex *probe; // At the start.
    phys_wide3 direction;     // Of unit length.

    // A path that gets no deeper than this (m) only grazes, and misses; one that gets twice as deep
    // always hits. So a shape that rests on a flat surface passes its seams.
    double graze;
} phys_cast;

typedef struct phys_cast_hit {
    phys_wide3 point, normal;
    float distance;
} phys_cast_hit;

// As phys_probe_sweep(), for one proxy. `hit` is written only if there is one.
bool phys_cast_convex(const phys_cast *cast, const phys_convex *target, float limit,
                      phys_cast_hit *hit);

#endif
