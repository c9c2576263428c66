// Seeded random values for property tests: `test_random random = {seed};`. Draw one value a
// statement, since the order in which arguments are evaluated differs between compilers.
#ifndef PHYS_TESTS_RANDOM_H
#define PHYS_TESTS_RANDOM_H

#include "physsim/types.h"

#include <math.h>

typedef struct test_random {
    uint64_t state;
} test_random;

// SplitMix64.
static inline uint64_t random_bits(test_random *random) {
    random->state += 0x9E3779B97F4A7C15u;
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
    return bits ^ (bits >> 31);
}

// From 0 to count - 1.
static inline uint32_t random_below(test_random *random, uint32_t count) {
    return (uint32_t)(((random_bits(random) >> 32) * count) >> 32);
}

static inline float random_float(test_random *random, float low, float high) {
    return low + (high - low) * ((float)(random_bits(random) >> 40) * 0x1p-24f);
}

// Each component from `low` to `high`.
static inline phys_vec3 random_vec3(test_random *random, float low, float high) {
    phys_vec3 v;
    v.x = random_float(random, low, high);
    v.y = random_float(random, low, high);
    v.z = random_float(random, low, high);
    return v;
}

// Uniform over all rotations.
static inline phys_quat random_rotation(test_random *random) {
    for (;;) {
        phys_vec3 v = random_vec3(random, -1, 1);
        float w = random_float(random, -1, 1);
        float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z + w * w);
        if (length > 0.1f && length <= 1) {
            return (phys_quat){v.x / length, v.y / length, v.z / length, w / length};
        }
    }
}

// Uniform over the unit sphere.
static inline phys_vec3 random_direction(test_random *random) {
    for (;;) {
        phys_vec3 v = random_vec3(random, -1, 1);
        float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
        if (length > 0.1f && length <= 1) {
            return (phys_vec3){v.x / length, v.y / length, v.z / length};
        }
    }
}

// How many of a costly test's seeds to run. Under ASan a quarter reach the same code.
#ifdef __SANITIZE_ADDRESS__
#define TEST_SEEDS(count) (((count) + 3u) / 4)
#else
#define TEST_SEEDS(count) (count)
#endif

#endif
