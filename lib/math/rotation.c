#include "math/rotation.h"

#include "base/float_mode.h"
#include "math/trig.h"

// Wider than the error that normalising leaves, so that a normalised rotation is accepted as it is.
#define UNIT_TOLERANCE 1e-6f

bool phys_quat_accept(phys_quat *q) {
    if (!vec3_is_finite(quat_vector(*q)) || !float_is_finite(q->w)) {
        return false;
    }
    float largest = float_max(vec3_largest(vec3_abs(quat_vector(*q))), fabsf(q->w));
    if (largest == 0) {
        return false;
    }
    if (largest > 2 || fabsf(quat_dot(*q, *q) - 1) > UNIT_TOLERANCE) {
        phys_quat scaled = {q->x / largest, q->y / largest, q->z / largest, q->w / largest};
        *q = quat_normalize(scaled);
    }
    return true;
}

bool phys_pose_accept(phys_pose *pose) {
    return vec3_is_within(pose->position, PHYS_MAX_LENGTH) && phys_quat_accept(&pose->rotation);
}

static phys_quat about_unit_axis(phys_vec3 axis, float angle) {
    phys_sin_cos half = phys_sin_cos_of(0.5f * angle);
    return (phys_quat){axis.x * half.sin, axis.y * half.sin, axis.z * half.sin, half.cos};
}

phys_quat phys_quat_from_turn(phys_vec3 turn) {
    float squared = vec3_length_squared(turn);
    if (squared < 0.25f) { // A short series is exact to a float here, and needs no square root.
        float sine = 0.5f - squared * (1.0f / 48 - squared * (1.0f / 3840));
        float cosine = 1 - squared * (0.125f - squared * (1.0f / 384 - squared * (1.0f / 46080)));
        return (phys_quat){turn.x * sine, turn.y * sine, turn.z * sine, cosine};
    }
    float angle = sqrtf(squared);
    return about_unit_axis(vec3_scale(turn, 1 / angle), angle);
}

phys_vec3 phys_turn_from_quat(phys_quat q, phys_vec3 near) {
    phys_vec3 axis = vec3_normalize_or(quat_vector(q), vec3_normalize_or(near, VEC3_ZERO));
    float angle = 2 * phys_atan2(vec3_length(quat_vector(q)), q.w);
    float revolutions = floorf((vec3_dot(near, axis) - angle) / (2 * PHYS_PI) + 0.5f);
    return vec3_scale(axis, angle + 2 * PHYS_PI * revolutions);
}

phys_quat phys_quat_from_axis_angle(phys_vec3 axis, float angle) {
    FLOAT_MODE_SCOPE;
    if (!vec3_is_finite(axis) || vec3_is_zero(axis) || !float_is_finite(angle)) {
        return (phys_quat){0}; // Which every call refuses.
    }
    return about_unit_axis(vec3_direction(axis), angle);
}

phys_pose phys_pose_interpolate(phys_pose from, phys_pose to, float fraction) {
    FLOAT_MODE_SCOPE;
    phys_quat a = quat_scale(from.rotation, 1 - fraction);
    phys_quat b =
        quat_scale(to.rotation, quat_dot(from.rotation, to.rotation) < 0 ? -fraction : fraction);
    return (phys_pose){vec3_lerp(from.position, to.position, fraction),
                       quat_normalize((phys_quat){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w})};
}

phys_mat3 phys_mat3_inverse(phys_mat3 m) {
    // Scaled first: the determinant of a tiny or a huge inertia would leave a float's range.
    phys_mat3 sizes = mat3_abs(m);
    float size = vec3_largest(vec3_max(sizes.x, vec3_max(sizes.y, sizes.z)));
    if (size < FLT_MIN) {
        return (phys_mat3){0};
    }
    m = mat3_scale(m, 1 / size);
    phys_mat3 rows = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    float divisor = vec3_dot(m.x, rows.x) * size;
    if (fabsf(divisor) < FLT_MIN) {
        return (phys_mat3){0};
    }
    return mat3_scale(mat3_transpose(rows), 1 / divisor);
}
