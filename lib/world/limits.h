// The range of each quantity that a caller gives. They keep every product in the solver finite.
#ifndef PHYS_WORLD_LIMITS_H
#define PHYS_WORLD_LIMITS_H

#include "math/vector.h"

#define MAX_MAGNITUDE 1e30f
#define MIN_MASS 1e-20f

static inline bool is_within(float x, float low, float high) { return x >= low && x <= high; }
static inline bool is_amount(float x) { return is_within(x, 0, MAX_MAGNITUDE); }
static inline bool is_mass(float x) { return is_within(x, MIN_MASS, MAX_MAGNITUDE); }

static inline bool is_material(float friction, float restitution) {
    return is_amount(friction) && is_within(restitution, 0, 1);
}

#endif
