// Tapers, for the tests that take random shapes of every type.
#ifndef PHYS_TESTS_ANY_TAPER_H
#define PHYS_TESTS_ANY_TAPER_H

#include "physsim/shape.h"

#include <math.h>

// For half of the `choice`s from 0 to 1, narrows one end of a capsule or a cylinder, and for a
// third of those to a point.
static inline phys_shape any_taper(phys_shape shape, float choice) {
    if (choice < 0.5f) {
        float *end = choice < 0.25f ? &shape.round.radius : &shape.round.radius_top;
        shape.round.tapered = true;
        shape.round.radius_top = shape.round.radius;
        *end *= fmaxf(6 * fabsf(choice - 0.25f) - 0.5f, 0);
    }
    return shape;
}

#endif
