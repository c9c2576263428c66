// The point of a few half-spaces' intersection that is nearest to a given one.
#ifndef PHYS_MATH_HALF_SPACES_H
#define PHYS_MATH_HALF_SPACES_H

#include "math/vector.h"

enum { PHYS_MAX_HALF_SPACES = 12 };

// Each holds the points x with dot(normal, x) >= offset. Empty when zeroed.
typedef struct phys_half_spaces {
    uint32_t count;
    phys_vec3 normals[PHYS_MAX_HALF_SPACES]; // Of unit length.
    float offsets[PHYS_MAX_HALF_SPACES];
} phys_half_spaces;

static inline bool half_spaces_are_full(const phys_half_spaces *spaces) {
    return spaces->count == PHYS_MAX_HALF_SPACES;
}

// There must be room.
static inline void half_spaces_add(phys_half_spaces *spaces, phys_vec3 normal, float offset) {
    spaces->normals[spaces->count] = normal;
    spaces->offsets[spaces->count++] = offset;
}

// False, with `out` left alone, if they have no point in common.
bool phys_half_spaces_nearest(const phys_half_spaces *spaces, phys_vec3 target, phys_vec3 *out);

#endif
