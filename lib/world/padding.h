// The room that a moving box is given. More means fewer searches but more idle pairs, which each
// step has to visit.
#ifndef PHYS_WORLD_PADDING_H
#define PHYS_WORLD_PADDING_H

#include "math/vector.h"

// It has room for this many steps of its prediction, up to a quarter of its width for each, and
// some on every side.
#define STEPS_AHEAD 2.0f
#define PADDING_SHARE 0.05f
#define MOST_PADDING 0.04f

// A body of one convex collider has a course too, if it reaches less than this many inner radii.
// That has room for this many times the padding, and this share of a step's motion.
#define COMPACT_RATIO 2.5f
#define LEEWAY_PADDINGS 2.0f
#define LEEWAY_SHARE 0.15f

// A body that moves less than this share of the padding in a step keeps count of its spare room.
#define CRAWL_SHARE 0.1f

// Bounds round either way, by up to this share of their largest coordinate.
#define ROUNDING_SHARE 1e-6f

static inline float padding_for(float half_size) {
    return float_min(PADDING_SHARE * half_size, MOST_PADDING);
}

#endif
