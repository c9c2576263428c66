// The little algebra that adapters' terms need.
#ifndef ENGINE_FRAMES_H
#define ENGINE_FRAMES_H

#include <math.h>

#include "physsim/types.h"

static inline phys_vec3 frame_add(phys_vec3 a, float scale, phys_vec3 b) {
    return (phys_vec3){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline float frame_length(phys_vec3 v) {
    return (float)sqrt((double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z);
}

static inline phys_quat frame_inverse(phys_quat q) { return (phys_quat){-q.x, -q.y, -q.z, q.w}; }

// The turn by `b`, then by `a`.
static inline phys_quat frame_compose(phys_quat a, phys_quat b) {
    return (phys_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                       a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                       a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                       a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline phys_vec3 frame_rotate(phys_quat q, phys_vec3 v) {
    phys_quat r = frame_compose(frame_compose(q, (phys_quat){v.x, v.y, v.z, 0}), frame_inverse(q));
    return (phys_vec3){r.x, r.y, r.z};
}

static inline phys_quat frame_normalise(phys_quat q) {
    float size = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return (phys_quat){q.x / size, q.y / size, q.z / size, q.w / size};
}

#endif
