// Seeded random choices that are the same on every machine. C leaves the order of arguments and
// initialisers open, so no expression may draw twice.
#ifndef HARNESS_RNG_H
#define HARNESS_RNG_H

#include "physsim/types.h"

typedef struct rng {
    uint64_t state;
} rng;

// From 0 to count - 1, by SplitMix64.
static inline uint32_t rng_below(rng *r, uint32_t count) {
    uint64_t bits = r->state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return (uint32_t)(((bits ^ bits >> 31) >> 32) * count >> 32);
}

static inline bool rng_one_in(rng *r, uint32_t count) { return rng_below(r, count) == 0; }

// In hundredths, both ends included. Round numbers read well, and meet exactly now and then.
static inline float rng_between(rng *r, float low, float high) {
    int first = (int)(low * 100), last = (int)(high * 100);
    return (float)(first + (int)rng_below(r, (uint32_t)(last - first + 1))) / 100;
}

static inline phys_vec3 rng_vector(rng *r, float low, float high) {
    phys_vec3 v;
    v.x = rng_between(r, low, high);
    v.y = rng_between(r, low, high);
    v.z = rng_between(r, low, high);
    return v;
}

// Never zero, and often along an axis.
static inline phys_vec3 rng_direction(rng *r) {
    static const phys_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, -1, 0}};
    phys_vec3 v = rng_vector(r, -1, 1);
    return v.x == 0 || rng_one_in(r, 3) ? axes[rng_below(r, 4)] : v;
}

static inline phys_quat rng_rotation(rng *r) {
    if (rng_one_in(r, 3)) {
        return (phys_quat){0, 0, 0, 1};
    }
    phys_vec3 v = rng_direction(r);
    return (phys_quat){v.x, v.y, v.z, rng_one_in(r, 4) ? 1 : rng_between(r, -1, 1)};
}

// One of the values listed.
#define RNG_PICK(r, type, ...)                                                                     \
    ((const type[]){__VA_ARGS__}[rng_below(r, sizeof((const type[]){__VA_ARGS__}) / sizeof(type))])

#endif
