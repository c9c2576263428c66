// Seeded random choices that are the same on every machine. C leaves the order of arguments and
// initialisers open, so no expression may throw twice.
#ifndef HARNESS_DICE_H
#define HARNESS_DICE_H

#include "physsim/types.h"

typedef struct dice {
    uint64_t state;
} dice;

// From 0 to count - 1, by SplitMix64.
static inline uint32_t dice_below(dice *d, uint32_t count) {
    uint64_t bits = d->state += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return (uint32_t)(((bits ^ bits >> 31) >> 32) * count >> 32);
}

static inline bool dice_one_in(dice *d, uint32_t count) { return dice_below(d, count) == 0; }

// In hundredths, both ends included. Round numbers read well, and meet exactly now and then.
static inline float dice_between(dice *d, float low, float high) {
    int first = (int)(low * 100), last = (int)(high * 100);
    return (float)(first + (int)dice_below(d, (uint32_t)(last - first + 1))) / 100;
}

static inline phys_vec3 dice_vector(dice *d, float low, float high) {
    phys_vec3 v;
    v.x = dice_between(d, low, high);
    v.y = dice_between(d, low, high);
    v.z = dice_between(d, low, high);
    return v;
}

// Never zero, and often along an axis.
static inline phys_vec3 dice_direction(dice *d) {
    static const phys_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, -1, 0}};
    phys_vec3 v = dice_vector(d, -1, 1);
    return v.x == 0 || dice_one_in(d, 3) ? axes[dice_below(d, 4)] : v;
}

static inline phys_quat dice_rotation(dice *d) {
    if (dice_one_in(d, 3)) {
        return (phys_quat){0, 0, 0, 1};
    }
    phys_vec3 v = dice_direction(d);
    return (phys_quat){v.x, v.y, v.z, dice_one_in(d, 4) ? 1 : dice_between(d, -1, 1)};
}

// One of the values listed.
#define DICE_PICK(d, type, ...)                                                                    \
    ((const type[]){__VA_ARGS__}[dice_below(d, sizeof((const type[]){__VA_ARGS__}) / sizeof(type))])

#endif
