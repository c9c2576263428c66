// Scalars, vectors and boxes. cglm does the parts that keep their bits on every target: its scalar
// vec3 functions. Its quaternions, vec4 and matrix product do not, and must not be used.
#ifndef PHYS_MATH_VECTOR_H
#define PHYS_MATH_VECTOR_H

#include "physsim/types.h"

#include <cglm/vec3.h>
#include <float.h>
#include <math.h>

#define PHYS_PI 3.14159265358979323846f

// fminf and the min instructions disagree between targets about zeros and NaN; these do not.
static inline float float_min(float a, float b) { return a < b ? a : b; }
static inline float float_max(float a, float b) { return a > b ? a : b; }
static inline float float_clamp(float x, float low, float high) {
    return float_min(float_max(x, low), high);
}
static inline bool float_is_finite(float x) { return fabsf(x) <= FLT_MAX; }

#define VEC3_ZERO ((phys_vec3){0, 0, 0})
#define VEC3_RAW(v) ((vec3){(v).x, (v).y, (v).z})

static inline phys_vec3 vec3_make(float x, float y, float z) { return (phys_vec3){x, y, z}; }
static inline phys_vec3 vec3_splat(float s) { return (phys_vec3){s, s, s}; }
static inline phys_vec3 vec3_from_raw(const float *v) { return (phys_vec3){v[0], v[1], v[2]}; }
static inline float vec3_at(phys_vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline phys_vec3 vec3_add(phys_vec3 a, phys_vec3 b) {
    vec3 sum;
    glm_vec3_add(VEC3_RAW(a), VEC3_RAW(b), sum);
    return vec3_from_raw(sum);
}

static inline phys_vec3 vec3_sub(phys_vec3 a, phys_vec3 b) {
    vec3 difference;
    glm_vec3_sub(VEC3_RAW(a), VEC3_RAW(b), difference);
    return vec3_from_raw(difference);
}

static inline phys_vec3 vec3_mul(phys_vec3 a, phys_vec3 b) {
    vec3 product;
    glm_vec3_mul(VEC3_RAW(a), VEC3_RAW(b), product);
    return vec3_from_raw(product);
}

static inline phys_vec3 vec3_scale(phys_vec3 v, float s) {
    vec3 scaled;
    glm_vec3_scale(VEC3_RAW(v), s, scaled);
    return vec3_from_raw(scaled);
}

static inline phys_vec3 vec3_cross(phys_vec3 a, phys_vec3 b) {
    vec3 product;
    glm_vec3_cross(VEC3_RAW(a), VEC3_RAW(b), product);
    return vec3_from_raw(product);
}

static inline float vec3_dot(phys_vec3 a, phys_vec3 b) {
    return glm_vec3_dot(VEC3_RAW(a), VEC3_RAW(b));
}

static inline float vec3_length_squared(phys_vec3 v) { return vec3_dot(v, v); }
static inline float vec3_length(phys_vec3 v) { return sqrtf(vec3_dot(v, v)); }
static inline float vec3_distance(phys_vec3 a, phys_vec3 b) { return vec3_length(vec3_sub(a, b)); }
static inline phys_vec3 vec3_negate(phys_vec3 v) { return (phys_vec3){-v.x, -v.y, -v.z}; }

// a + b * s
static inline phys_vec3 vec3_add_scaled(phys_vec3 a, phys_vec3 b, float s) {
    return vec3_add(a, vec3_scale(b, s));
}

static inline phys_vec3 vec3_lerp(phys_vec3 a, phys_vec3 b, float t) {
    return vec3_add_scaled(a, vec3_sub(b, a), t);
}

static inline phys_vec3 vec3_abs(phys_vec3 v) {
    return (phys_vec3){fabsf(v.x), fabsf(v.y), fabsf(v.z)};
}

static inline phys_vec3 vec3_min(phys_vec3 a, phys_vec3 b) {
    return (phys_vec3){float_min(a.x, b.x), float_min(a.y, b.y), float_min(a.z, b.z)};
}

static inline phys_vec3 vec3_max(phys_vec3 a, phys_vec3 b) {
    return (phys_vec3){float_max(a.x, b.x), float_max(a.y, b.y), float_max(a.z, b.z)};
}

static inline float vec3_smallest(phys_vec3 v) { return float_min(v.x, float_min(v.y, v.z)); }
static inline float vec3_largest(phys_vec3 v) { return float_max(v.x, float_max(v.y, v.z)); }
static inline bool vec3_is_zero(phys_vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }

// Whether no component is NaN or larger than `limit` in size.
static inline bool vec3_is_within(phys_vec3 v, float limit) {
    return fabsf(v.x) <= limit && fabsf(v.y) <= limit && fabsf(v.z) <= limit;
}

static inline bool vec3_is_finite(phys_vec3 v) { return vec3_is_within(v, FLT_MAX); }

// `fallback` if v is too short to have a direction.
static inline phys_vec3 vec3_normalize_or(phys_vec3 v, phys_vec3 fallback) {
    float squared = vec3_length_squared(v);
    return squared > 1e-30f ? vec3_scale(v, 1 / sqrtf(squared)) : fallback;
}

// For a caller's finite vector of any size, whose square may overflow or vanish. Zero stays zero.
static inline phys_vec3 vec3_direction(phys_vec3 v) {
    float largest = vec3_largest(vec3_abs(v));
    if (largest == 0) {
        return VEC3_ZERO;
    }
    return vec3_normalize_or(vec3_make(v.x / largest, v.y / largest, v.z / largest), VEC3_ZERO);
}

// Some unit vector at right angles to a unit vector.
static inline phys_vec3 vec3_perpendicular(phys_vec3 v) {
    phys_vec3 across = fabsf(v.x) > 0.5f ? vec3_make(v.y, -v.x, 0) : vec3_make(0, v.z, -v.y);
    return vec3_normalize_or(across, vec3_make(1, 0, 0));
}

#define AABB_EMPTY ((phys_aabb){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}})

static inline phys_aabb aabb_around(phys_vec3 centre, phys_vec3 half) {
    return (phys_aabb){vec3_sub(centre, half), vec3_add(centre, half)};
}

static inline phys_aabb aabb_union(phys_aabb a, phys_aabb b) {
    return (phys_aabb){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}

static inline phys_aabb aabb_include(phys_aabb box, phys_vec3 point) {
    return (phys_aabb){vec3_min(box.min, point), vec3_max(box.max, point)};
}

static inline phys_aabb aabb_grow(phys_aabb box, float margin) {
    phys_vec3 each = vec3_splat(margin);
    return (phys_aabb){vec3_sub(box.min, each), vec3_add(box.max, each)};
}

// All that the box covers while it moves by `motion`.
static inline phys_aabb aabb_sweep(phys_aabb box, phys_vec3 motion) {
    return (phys_aabb){vec3_add(box.min, vec3_min(motion, VEC3_ZERO)),
                       vec3_add(box.max, vec3_max(motion, VEC3_ZERO))};
}

// The greatest dot product of a direction with any point of the box.
static inline float aabb_height(phys_aabb box, phys_vec3 direction) {
    phys_vec3 most = vec3_max(vec3_mul(box.min, direction), vec3_mul(box.max, direction));
    return most.x + most.y + most.z;
}

static inline phys_vec3 aabb_centre(phys_aabb box) {
    return vec3_scale(vec3_add(box.min, box.max), 0.5f);
}

static inline phys_vec3 aabb_half_extents(phys_aabb box) {
    return vec3_scale(vec3_sub(box.max, box.min), 0.5f);
}

static inline bool aabb_overlaps(phys_aabb a, phys_aabb b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

static inline bool aabb_contains(phys_aabb outer, phys_aabb inner) {
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           outer.max.x >= inner.max.x && outer.max.y >= inner.max.y && outer.max.z >= inner.max.z;
}

#endif
