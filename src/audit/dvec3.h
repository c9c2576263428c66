// Vectors in double precision, so that the checks add no rounding worth a thought.
#ifndef AUDIT_DVEC3_H
#define AUDIT_DVEC3_H

#include <math.h>

#include "physsim/body.h"

// In a loop, fmax() crashes gcc 12 for aarch64.
static inline double greater(double a, double b) { return a > b ? a : b; }
static inline double lesser(double a, double b) { return a < b ? a : b; }

typedef struct dvec3 {
    double x, y, z;
} dvec3;

static inline dvec3 dvec3_of(phys_vec3 v) { return (dvec3){v.x, v.y, v.z}; }

static inline phys_vec3 dvec3_narrow(dvec3 v) {
    return (phys_vec3){(float)v.x, (float)v.y, (float)v.z};
}

// a + b * factor
static inline dvec3 dvec3_add_scaled(dvec3 a, dvec3 b, double factor) {
    return (dvec3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline dvec3 dvec3_scale(dvec3 v, double factor) {
    return (dvec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline dvec3 dvec3_add(dvec3 a, dvec3 b) { return dvec3_add_scaled(a, b, 1); }
static inline dvec3 dvec3_sub(dvec3 a, dvec3 b) { return dvec3_add_scaled(a, b, -1); }
static inline double dvec3_dot(dvec3 a, dvec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double dvec3_length(dvec3 v) { return sqrt(dvec3_dot(v, v)); }
static inline double dvec3_distance(dvec3 a, dvec3 b) { return dvec3_length(dvec3_sub(a, b)); }
static inline double length_of(phys_vec3 v) { return dvec3_length(dvec3_of(v)); }

static inline dvec3 dvec3_cross(dvec3 a, dvec3 b) {
    return (dvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline dvec3 dvec3_rotate(phys_quat q, dvec3 v) {
    dvec3 axis = {q.x, q.y, q.z};
    return dvec3_add_scaled(v, dvec3_cross(axis, dvec3_add_scaled(dvec3_cross(axis, v), v, q.w)),
                            2);
}

static inline dvec3 dvec3_unrotate(phys_quat q, dvec3 v) {
    return dvec3_rotate((phys_quat){q.x, q.y, q.z, -q.w}, v);
}

// The turn by `b`, then by `a`.
static inline phys_quat quat_compose(phys_quat a, phys_quat b) {
    dvec3 u = {a.x, a.y, a.z}, v = {b.x, b.y, b.z};
    phys_vec3 axis =
        dvec3_narrow(dvec3_add_scaled(dvec3_add_scaled(dvec3_cross(u, v), v, a.w), u, b.w));
    return (phys_quat){axis.x, axis.y, axis.z, (float)((double)a.w * b.w - dvec3_dot(u, v))};
}

// With nothing along the given PHYS_AXIS_* bits.
static inline dvec3 dvec3_without(dvec3 v, uint32_t axes) {
    return (dvec3){axes & PHYS_AXIS_X ? 0 : v.x, axes & PHYS_AXIS_Y ? 0 : v.y,
                   axes & PHYS_AXIS_Z ? 0 : v.z};
}

static inline dvec3 dvec3_transform(phys_vec3 origin, phys_quat rotation, dvec3 local) {
    return dvec3_add_scaled(dvec3_of(origin), dvec3_rotate(rotation, local), 1);
}

// How far single precision may misplace a surface at this point (m).
static inline double rounding_at(phys_vec3 point) { return 1e-6 * length_of(point); }

#endif
