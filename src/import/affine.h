// Transforms in doubles, so that a deep hierarchy is rounded to floats only once.
#ifndef IMPORT_AFFINE_H
#define IMPORT_AFFINE_H

#include <math.h>

#include "physsim/types.h"

#define HALF_TURN 3.14159265358979323846

typedef struct triple {
    double at[3];
} triple;

typedef struct affine {
    triple axes[3], origin;
} affine;

static inline triple triple_of(phys_vec3 v) { return (triple){{v.x, v.y, v.z}}; }

static inline phys_vec3 triple_narrow(triple v) {
    return (phys_vec3){(float)v.at[0], (float)v.at[1], (float)v.at[2]};
}

static inline triple triple_scale(triple v, double factor) {
    return (triple){{v.at[0] * factor, v.at[1] * factor, v.at[2] * factor}};
}

// a + b * factor
static inline triple triple_add(triple a, triple b, double factor) {
    b = triple_scale(b, factor);
    return (triple){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

static inline double triple_dot(triple a, triple b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline double triple_length(triple v) { return sqrt(triple_dot(v, v)); }

triple triple_cross(triple a, triple b);

// Whether every component is finite, and no larger than a scene's coordinates may be.
bool triple_is_within_reach(triple v);

// As atan2() does, but with the same bits on every machine.
double angle_of(double y, double x);

affine affine_identity(void);

// The quaternion is x, y, z, w, of any length but zero.
affine affine_from_quaternion(const double quaternion[4]);

triple affine_direction(const affine *map, triple direction);
triple affine_point(const affine *map, triple point);
affine affine_multiply(const affine *outer, const affine *inner);
bool affine_is_identity(const affine *map);
bool affine_mirrors(const affine *map);

// Whether each axis still lies along its own, to within rounding.
bool affine_is_diagonal(const affine *map);

// The position and rotation of `map`. Its x axis keeps its direction, and its y axis its plane; if
// it mirrors, z is what turns round.
affine affine_rigid_part(const affine *map);

// `map` as seen from a frame that has only a position and a rotation.
affine affine_relative(const affine *rigid, const affine *map);

phys_quat affine_rotation(const affine *rigid);

#endif
