#include "solver/joint_axes.h"

#include "math/trig.h"
#include "solver/tuning.h"

typedef struct triad {
    phys_vec3 x, y, z;
} triad;

// A frame's axes, beginning with any one.
static triad triad_of(phys_quat frame, unsigned first) {
    phys_mat3 m = mat3_from_quat(frame);
    const phys_vec3 axes[3] = {m.x, m.y, m.z};
    return (triad){axes[first], axes[(first + 1) % 3], axes[(first + 2) % 3]};
}

static float nearest_turn(float angle, float near) {
    return angle + 2 * PHYS_PI * floorf((near - angle) / (2 * PHYS_PI) + 0.5f);
}

// About b's y, then an x that is locked or nearly so, then a's z.
static phys_joint_angles cardan(triad a, triad b, const float near[3]) {
    phys_vec3 across = vec3_cross(b.y, a.z);
    return (phys_joint_angles){
        {phys_atan2(-vec3_dot(a.z, b.y), vec3_length(across)),
         nearest_turn(phys_atan2(vec3_dot(a.z, b.x), vec3_dot(a.z, b.z)), near[1]),
         nearest_turn(phys_atan2(vec3_dot(b.y, a.x), vec3_dot(b.y, a.y)), near[2])},
        {vec3_normalize_or(across, b.x), b.y, a.z}};
}

// The swing is the vector s = angle * pivot, whose rate is
//     (pivot . w) pivot + angle / sin(angle) ((a.x x pivot) . w) (b.x x pivot).
static phys_joint_angles swing_and_twist(triad a, triad b, float twist) {
    phys_vec3 across = vec3_cross(b.x, a.x), sum = vec3_add(a.x, b.x);
    float sine = vec3_length(across), swing = phys_atan2(sine, vec3_dot(a.x, b.x));
    phys_vec3 pivot = sine > LEAST_DIRECTION ? vec3_scale(across, 1 / sine) : b.y;
    float stretch =
        swing > LEAST_DIRECTION ? swing / float_max(sine, LEAST_HALF_COSINE * swing) : 1;
    phys_vec3 of_a = vec3_scale(vec3_cross(a.x, pivot), stretch), of_b = vec3_cross(b.x, pivot);
    float half_cosine = float_max(0.5f * vec3_length(sum), LEAST_HALF_COSINE);
    phys_joint_angles out = {{twist}, {vec3_scale(vec3_normalize_or(sum, b.x), 1 / half_cosine)}};
    for (unsigned i = 1; i < 3; i++) {
        phys_vec3 axis = i == 1 ? b.y : b.z;
        out.angles[i] = swing * vec3_dot(pivot, axis);
        out.directions[i] =
            vec3_add_scaled(vec3_scale(pivot, vec3_dot(pivot, axis)), of_a, vec3_dot(of_b, axis));
    }
    return out;
}

// Orders axes by how far they are meant to turn: one that a drive spins most, a locked one least.
static float range_of(const phys_joint_axis *axis) {
    float whole = 2 * PHYS_PI;
    if (!axis->free) {
        return -1;
    }
    if (axis->limits.enabled) {
        return float_min(float_max(-axis->limits.min, axis->limits.max), whole);
    }
    bool spun = axis->drive.enabled && axis->drive.stiffness == 0 && axis->drive.speed != 0;
    return spun ? 3 * whole : axis->drive.enabled && axis->drive.stiffness > 0 ? whole : 2 * whole;
}

phys_joint_angles phys_joint_angles_of(const phys_joint_axes *joint, phys_quat a, phys_quat b,
                                       const float near[3]) {
    float ranges[3];
    unsigned least = 0, most = 0;
    for (unsigned i = 0; i < 3; i++) {
        ranges[i] = range_of(&joint->axes[PHYS_ANGULAR_X + i]);
        least = ranges[i] < ranges[least] ? i : least;
        most = ranges[i] > ranges[most] ? i : most;
    }
    // A swing has no direction at half a turn, and Cardan's angles none at a quarter about x.
    float middle = float_min(ranges[(least + 1) % 3], ranges[(least + 2) % 3]);
    bool is_cardan =
        ranges[least] < 0 ? middle >= 0 : ranges[least] < MOST_CARDAN_TILT && middle >= PHYS_PI;
    unsigned first = is_cardan ? least : most;
    const float turned[3] = {near[first], near[(first + 1) % 3], near[(first + 2) % 3]};
    phys_quat apart = quat_mul(quat_conjugate(b), a);
    float twist = 2 * phys_atan2(vec3_at(quat_vector(apart), (int)first), apart.w);
    phys_joint_angles found = is_cardan ? cardan(triad_of(a, first), triad_of(b, first), turned)
                                        : swing_and_twist(triad_of(a, first), triad_of(b, first),
                                                          nearest_turn(twist, turned[0]));
    phys_joint_angles out;
    for (unsigned i = 0; i < 3; i++) {
        out.angles[(first + i) % 3] = found.angles[i];
        out.directions[(first + i) % 3] = found.directions[i];
    }
    return out;
}
