// Vectors in double precision, so that the checks add no rounding worth a thought.
#ifndef AUDIT_SPACE_H
#define AUDIT_SPACE_H

#include <math.h>

#include "physsim/types.h"

typedef struct triple {
    double x, y, z;
} triple;

static inline triple triple_of(phys_vec3 v) { return (triple){v.x, v.y, v.z}; }

static inline phys_vec3 triple_narrow(triple v) {
    return (phys_vec3){(float)v.x, (float)v.y, (float)v.z};
}

// a + b * factor
static inline triple triple_add(triple a, triple b, double factor) {
    return (triple){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline triple triple_sub(triple a, triple b) { return triple_add(a, b, -1); }
static inline double triple_dot(triple a, triple b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double triple_length(triple v) { return sqrt(triple_dot(v, v)); }
static inline double length_of(phys_vec3 v) { return triple_length(triple_of(v)); }

static inline triple triple_cross(triple a, triple b) {
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline triple triple_turn(phys_quat q, triple v) {
    triple axis = {q.x, q.y, q.z};
    return triple_add(v, triple_cross(axis, triple_add(triple_cross(axis, v), v, q.w)), 2);
}

static inline triple triple_turn_back(phys_quat q, triple v) {
    return triple_turn((phys_quat){q.x, q.y, q.z, -q.w}, v);
}

static inline triple triple_place(phys_vec3 origin, phys_quat rotation, triple local) {
    return triple_add(triple_of(origin), triple_turn(rotation, local), 1);
}

// How far single precision may misplace a surface at this point (m).
static inline double rounding_at(phys_vec3 point) { return 1e-6 * length_of(point); }

#endif
