// The room that a moving box is given.
#ifndef PHYS_WORLD_PADDING_H
#define PHYS_WORLD_PADDING_H

#include "math/vector.h"
#include "solver/tuning.h"

// A body that moves less than this share of the padding in a step keeps count of its spare room.
#define CRAWL_SHARE 0.1f

// Bounds round either way, by up to this share of their largest coordinate.
#define ROUNDING_SHARE 1e-6f

static inline float padding_for(float half_size) {
    return float_min(PADDING_SHARE * half_size, MOST_PADDING);
}

#endif
