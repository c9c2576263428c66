// The room that a moving box is given. More means fewer searches but more idle pairs, which each
// step has to visit.
#ifndef PHYS_WORLD_PADDING_H
#define PHYS_WORLD_PADDING_H

#include "math/vector.h"

// It has room for this many steps of its prediction, up to half its size, and some on every side.
#define STEPS_AHEAD 2.0f
#define PADDING_SHARE 0.05f
#define MOST_PADDING 0.04f

// Bounds round either way, by up to this share of their largest coordinate.
#define ROUNDING_SHARE 1e-6f

static inline float padding_for(float half_size) {
    return float_min(PADDING_SHARE * half_size, MOST_PADDING);
}

#endif
