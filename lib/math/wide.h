// Vectors in double precision, for geometry that sets a centimetre beside a kilometre.
#ifndef PHYS_MATH_WIDE_H
#define PHYS_MATH_WIDE_H

#include "math/rotation.h"

typedef struct phys_wide3 {
    double x, y, z;
} phys_wide3;

// A rigid placement: where a frame's origin and axes lie.
typedef struct phys_frame {
    phys_wide3 origin, x, y, z;
} phys_frame;

#define WIDE3_ZERO ((phys_wide3){0, 0, 0})
#define FRAME_IDENTITY ((phys_frame){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

static inline double double_min(double a, double b) { return a < b ? a : b; }
static inline double double_max(double a, double b) { return a > b ? a : b; }
static inline double double_clamp(double x, double low, double high) {
    return double_min(double_max(x, low), high);
}

static inline phys_wide3 wide3_make(double x, double y, double z) { return (phys_wide3){x, y, z}; }
static inline phys_wide3 wide3_from(phys_vec3 v) { return (phys_wide3){v.x, v.y, v.z}; }
static inline phys_vec3 wide3_narrow(phys_wide3 v) {
    return (phys_vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline double wide3_at(phys_wide3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

// `length` along one of the three axes.
static inline phys_wide3 wide3_along(int axis, double length) {
    return (phys_wide3){axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

static inline phys_wide3 wide3_add(phys_wide3 a, phys_wide3 b) {
    return (phys_wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline phys_wide3 wide3_sub(phys_wide3 a, phys_wide3 b) {
    return (phys_wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline phys_wide3 wide3_scale(phys_wide3 v, double s) {
    return (phys_wide3){v.x * s, v.y * s, v.z * s};
}

// a + b * s
static inline phys_wide3 wide3_add_scaled(phys_wide3 a, phys_wide3 b, double s) {
    return wide3_add(a, wide3_scale(b, s));
}

static inline phys_wide3 wide3_cross(phys_wide3 a, phys_wide3 b) {
    return (phys_wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double wide3_dot(phys_wide3 a, phys_wide3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline phys_wide3 wide3_negate(phys_wide3 v) { return (phys_wide3){-v.x, -v.y, -v.z}; }
static inline double wide3_length_squared(phys_wide3 v) { return wide3_dot(v, v); }
static inline double wide3_length(phys_wide3 v) { return sqrt(wide3_dot(v, v)); }

static inline phys_wide3 wide3_abs(phys_wide3 v) {
    return (phys_wide3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static inline phys_wide3 wide3_min(phys_wide3 a, phys_wide3 b) {
    return (phys_wide3){double_min(a.x, b.x), double_min(a.y, b.y), double_min(a.z, b.z)};
}

static inline phys_wide3 wide3_max(phys_wide3 a, phys_wide3 b) {
    return (phys_wide3){double_max(a.x, b.x), double_max(a.y, b.y), double_max(a.z, b.z)};
}

static inline double wide3_largest(phys_wide3 v) { return double_max(v.x, double_max(v.y, v.z)); }

// `fallback` if v is too short to have a direction.
static inline phys_wide3 wide3_normalize_or(phys_wide3 v, phys_wide3 fallback) {
    double squared = wide3_length_squared(v);
    return squared > 1e-200 ? wide3_scale(v, 1 / sqrt(squared)) : fallback;
}

// Some unit vector at right angles to a vector of any length.
static inline phys_wide3 wide3_perpendicular(phys_wide3 v) {
    phys_wide3 across = fabs(v.x) > fabs(v.z) ? wide3_make(v.y, -v.x, 0) : wide3_make(0, v.z, -v.y);
    return wide3_normalize_or(across, wide3_make(1, 0, 0));
}

// Dividing by the quaternion's own length keeps the axes square in double precision too.
static inline phys_frame frame_from_pose(phys_pose pose) {
    double x = pose.rotation.x, y = pose.rotation.y, z = pose.rotation.z, w = pose.rotation.w;
    double s = 2 / ((x * x + y * y) + (z * z + w * w));
    return (phys_frame){wide3_from(pose.position),
                        {1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)},
                        {s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)},
                        {s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)}};
}

static inline phys_wide3 frame_rotate(const phys_frame *frame, phys_wide3 v) {
    return wide3_add_scaled(wide3_add_scaled(wide3_scale(frame->x, v.x), frame->y, v.y), frame->z,
                            v.z);
}

static inline phys_wide3 frame_unrotate(const phys_frame *frame, phys_wide3 v) {
    return (phys_wide3){wide3_dot(frame->x, v), wide3_dot(frame->y, v), wide3_dot(frame->z, v)};
}

static inline phys_wide3 frame_apply(const phys_frame *frame, phys_wide3 point) {
    return wide3_add(frame_rotate(frame, point), frame->origin);
}

static inline phys_wide3 frame_unapply(const phys_frame *frame, phys_wide3 point) {
    return frame_unrotate(frame, wide3_sub(point, frame->origin));
}

// b as seen from a.
static inline phys_frame frame_relative(const phys_frame *a, const phys_frame *b) {
    return (phys_frame){frame_unapply(a, b->origin), frame_unrotate(a, b->x),
                        frame_unrotate(a, b->y), frame_unrotate(a, b->z)};
}

#endif
