// Quaternions, matrices and poses, in plain scalar arithmetic whose bits no target changes.
#ifndef PHYS_MATH_ROTATION_H
#define PHYS_MATH_ROTATION_H

#include "math/vector.h"

#define QUAT_IDENTITY ((phys_quat){0, 0, 0, 1})
#define POSE_IDENTITY ((phys_pose){{0, 0, 0}, {0, 0, 0, 1}})

static inline phys_vec3 quat_vector(phys_quat q) { return (phys_vec3){q.x, q.y, q.z}; }
static inline phys_quat quat_conjugate(phys_quat q) { return (phys_quat){-q.x, -q.y, -q.z, q.w}; }

static inline float quat_dot(phys_quat a, phys_quat b) {
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

static inline phys_quat quat_scale(phys_quat q, float s) {
    return (phys_quat){q.x * s, q.y * s, q.z * s, q.w * s};
}

static inline phys_quat quat_normalize(phys_quat q) {
    return quat_scale(q, 1 / sqrtf(quat_dot(q, q)));
}

// First b, then a.
static inline phys_quat quat_mul(phys_quat a, phys_quat b) {
    return (phys_quat){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                       (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                       (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
                       (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

static inline phys_vec3 quat_rotate(phys_quat q, phys_vec3 v) {
    phys_vec3 twice = vec3_scale(vec3_cross(quat_vector(q), v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(quat_vector(q), twice));
}

static inline phys_vec3 quat_unrotate(phys_quat q, phys_vec3 v) {
    return quat_rotate(quat_conjugate(q), v);
}

// Normalises a caller's rotation; false if it is zero or not finite. Doing so twice changes no bit.
bool phys_quat_accept(phys_quat *q);

// The same for a pose, whose position must lie within PHYS_MAX_LENGTH.
bool phys_pose_accept(phys_pose *pose);

// The turn about `turn` by its length in radians.
phys_quat phys_quat_from_turn(phys_vec3 turn);

// The reverse. Of the turns that differ by whole revolutions, it gives the one nearest to `near`.
phys_vec3 phys_turn_from_quat(phys_quat q, phys_vec3 near);

static inline phys_mat3 mat3_diagonal(phys_vec3 d) {
    return (phys_mat3){{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}};
}

static inline phys_mat3 mat3_from_quat(phys_quat q) {
    float xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    float xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    float wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (phys_mat3){{1 - 2 * (yy + zz), 2 * (xy + wz), 2 * (xz - wy)},
                       {2 * (xy - wz), 1 - 2 * (xx + zz), 2 * (yz + wx)},
                       {2 * (xz + wy), 2 * (yz - wx), 1 - 2 * (xx + yy)}};
}

static inline phys_vec3 mat3_apply(phys_mat3 m, phys_vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

static inline phys_vec3 mat3_apply_transposed(phys_mat3 m, phys_vec3 v) {
    return (phys_vec3){vec3_dot(m.x, v), vec3_dot(m.y, v), vec3_dot(m.z, v)};
}

static inline phys_mat3 mat3_transpose(phys_mat3 m) {
    return (phys_mat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline phys_mat3 mat3_mul(phys_mat3 a, phys_mat3 b) {
    return (phys_mat3){mat3_apply(a, b.x), mat3_apply(a, b.y), mat3_apply(a, b.z)};
}

static inline phys_mat3 mat3_add(phys_mat3 a, phys_mat3 b) {
    return (phys_mat3){vec3_add(a.x, b.x), vec3_add(a.y, b.y), vec3_add(a.z, b.z)};
}

static inline phys_mat3 mat3_scale(phys_mat3 m, float s) {
    return (phys_mat3){vec3_scale(m.x, s), vec3_scale(m.y, s), vec3_scale(m.z, s)};
}

static inline phys_mat3 mat3_abs(phys_mat3 m) {
    return (phys_mat3){vec3_abs(m.x), vec3_abs(m.y), vec3_abs(m.z)};
}

// A tensor, such as an inertia, as seen after its frame is turned by q.
static inline phys_mat3 mat3_turn_tensor(phys_mat3 tensor, phys_quat q) {
    phys_mat3 turn = mat3_from_quat(q);
    return mat3_mul(mat3_mul(turn, tensor), mat3_transpose(turn));
}

// All zeros if the matrix is singular.
phys_mat3 phys_mat3_inverse(phys_mat3 m);

static inline phys_vec3 pose_apply(phys_pose pose, phys_vec3 point) {
    return vec3_add(quat_rotate(pose.rotation, point), pose.position);
}

static inline phys_vec3 pose_unapply(phys_pose pose, phys_vec3 point) {
    return quat_unrotate(pose.rotation, vec3_sub(point, pose.position));
}

// First b, then a.
static inline phys_pose pose_mul(phys_pose a, phys_pose b) {
    return (phys_pose){pose_apply(a, b.position), quat_mul(a.rotation, b.rotation)};
}

// b as seen from a's frame.
static inline phys_pose pose_relative(phys_pose a, phys_pose b) {
    return (phys_pose){pose_unapply(a, b.position),
                       quat_mul(quat_conjugate(a.rotation), b.rotation)};
}

// A box that holds `box` once that is posed.
static inline phys_aabb aabb_posed(phys_aabb box, phys_pose pose) {
    phys_mat3 spread = mat3_abs(mat3_from_quat(pose.rotation));
    return aabb_around(pose_apply(pose, aabb_centre(box)),
                       mat3_apply(spread, aabb_half_extents(box)));
}

#endif
