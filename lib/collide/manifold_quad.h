// Four vectors at once, one a lane.
#ifndef PHYS_COLLIDE_MANIFOLD_QUAD_H
#define PHYS_COLLIDE_MANIFOLD_QUAD_H

#include "math/lanes.h"
#include "math/rotation.h"

#define LANE_SHUFFLE __builtin_shufflevector

LANE_INLINE float lane_smallest(lane x) {
    x = lane_min(x, LANE_SHUFFLE(x, x, 2, 3, 0, 1));
    return float_min(x[0], x[1]);
}

LANE_INLINE float lane_largest(lane x) {
    x = lane_max(x, LANE_SHUFFLE(x, x, 2, 3, 0, 1));
    return float_max(x[0], x[1]);
}

// The first lane that holds `value`, or else the first lane.
LANE_INLINE int lane_holding(lane values, float value) {
    return __builtin_ctz(lane_bits(values == value) | 16) & 3;
}

// Takes the lowest lane out of a set of them.
LANE_INLINE int lanes_pop(uint32_t *bits) {
    int lowest = __builtin_ctz(*bits);
    *bits &= *bits - 1;
    return lowest;
}

// The lanes of a block of four that hold some of `count` items.
LANE_INLINE uint32_t real_lanes(uint32_t count, uint32_t block) {
    uint32_t left = count - 4 * block;
    return (1u << (left < 4 ? left : 4)) - 1;
}

// x, negated in the lanes where `sign` is negative.
LANE_INLINE lane lane_flip(lane x, lane sign) {
    return (lane)((lane_mask)x ^ ((sign < 0) & INT32_MIN));
}

LANE_INLINE lane lane_of_vec3(phys_vec3 v) { return (lane){v.x, v.y, v.z, 0}; }

typedef struct quad {
    lane x, y, z;
} quad;

LANE_INLINE quad quad_splat(phys_vec3 v) {
    return (quad){lane_splat(v.x), lane_splat(v.y), lane_splat(v.z)};
}

// From four rows that each begin with x, y and z.
LANE_INLINE quad quad_of_rows(lane a, lane b, lane c, lane d) {
    lane ab = LANE_SHUFFLE(a, b, 0, 4, 1, 5), cd = LANE_SHUFFLE(c, d, 0, 4, 1, 5);
    return (quad){
        LANE_SHUFFLE(ab, cd, 0, 1, 4, 5), LANE_SHUFFLE(ab, cd, 2, 3, 6, 7),
        LANE_SHUFFLE(LANE_SHUFFLE(a, b, 2, 6, 3, 7), LANE_SHUFFLE(c, d, 2, 6, 3, 7), 0, 1, 4, 5)};
}

LANE_INLINE quad quad_of(phys_vec3 a, phys_vec3 b, phys_vec3 c, phys_vec3 d) {
    return (quad){{a.x, b.x, c.x, d.x}, {a.y, b.y, c.y, d.y}, {a.z, b.z, c.z, d.z}};
}

LANE_INLINE phys_vec3 quad_at(const quad *q, int i) { return vec3_make(q->x[i], q->y[i], q->z[i]); }
LANE_INLINE quad quad_add(quad a, quad b) { return (quad){a.x + b.x, a.y + b.y, a.z + b.z}; }
LANE_INLINE quad quad_sub(quad a, quad b) { return (quad){a.x - b.x, a.y - b.y, a.z - b.z}; }
LANE_INLINE quad quad_mul(quad a, quad b) { return (quad){a.x * b.x, a.y * b.y, a.z * b.z}; }
LANE_INLINE quad quad_scale(quad a, lane s) { return (quad){a.x * s, a.y * s, a.z * s}; }
LANE_INLINE lane quad_dot(quad a, quad b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
LANE_INLINE lane quad_along(quad a, phys_vec3 v) { return quad_dot(a, quad_splat(v)); }

LANE_INLINE quad quad_cross(quad a, quad b) {
    return (quad){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// a + v * s
LANE_INLINE quad quad_add_scaled(quad a, phys_vec3 v, lane s) {
    return quad_add(a, quad_scale(quad_splat(v), s));
}

// The sum of the components' sizes: a cheap bound on the length.
LANE_INLINE lane quad_size(quad a) { return lane_abs(a.x) + lane_abs(a.y) + lane_abs(a.z); }

// The last three vectors of `a`, then the first of `b`.
LANE_INLINE quad quad_advance(quad a, quad b) {
    return (quad){LANE_SHUFFLE(a.x, b.x, 1, 2, 3, 4), LANE_SHUFFLE(a.y, b.y, 1, 2, 3, 4),
                  LANE_SHUFFLE(a.z, b.z, 1, 2, 3, 4)};
}

#endif
