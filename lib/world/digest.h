// Digests of bits, for phys_world_hash().
#ifndef PHYS_WORLD_DIGEST_H
#define PHYS_WORLD_DIGEST_H

#include "physsim/types.h"

static inline uint64_t digest_word(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * 0x9E3779B97F4A7C15u;
    digest = (digest ^ (digest >> 29)) * 0xBF58476D1CE4E5B9u;
    return (digest ^ (digest >> 32)) + 1;
}

// The two zeros count as one, as they do in a log.
static inline uint64_t digest_float(uint64_t digest, float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return digest_word(digest, bits == 0x80000000u ? 0 : bits);
}

static inline uint64_t digest_vec3(uint64_t digest, phys_vec3 v) {
    return digest_float(digest_float(digest_float(digest, v.x), v.y), v.z);
}

#endif
