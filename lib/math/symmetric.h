// A symmetric 3x3 matrix, such as an inertia, in six floats.
#ifndef PHYS_MATH_SYMMETRIC_H
#define PHYS_MATH_SYMMETRIC_H

#include "math/rotation.h"

typedef struct phys_sym3 {
    float xx, yy, zz, xy, xz, yz;
} phys_sym3;

static inline phys_sym3 sym3_from_mat3(phys_mat3 m) {
    return (phys_sym3){m.x.x, m.y.y, m.z.z, m.y.x, m.z.x, m.z.y};
}

static inline phys_mat3 mat3_from_sym3(phys_sym3 s) {
    return (phys_mat3){{s.xx, s.xy, s.xz}, {s.xy, s.yy, s.yz}, {s.xz, s.yz, s.zz}};
}

static inline phys_vec3 sym3_apply(phys_sym3 s, phys_vec3 v) {
    return mat3_apply(mat3_from_sym3(s), v);
}

// A tensor is the diagonal one of these values, turned by `axes`. The x value is the most unlike
// the others, and y lies between it and z.
typedef struct phys_principal {
    phys_quat axes;
    phys_vec3 values;
} phys_principal;

phys_principal phys_sym3_principal(phys_sym3 s);

#endif
