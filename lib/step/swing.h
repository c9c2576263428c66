// How far a collider moves as its body turns, by its distance from the axis of the turn. For a part
// of a long body that rolls, or that tips about that part, this is far less than its distance from
// the centre of mass allows.
#ifndef PHYS_STEP_SWING_H
#define PHYS_STEP_SWING_H

#include "world/world.h"

typedef struct phys_swing {
    phys_vec3 tangent; // The motion that the collider's centre starts out on.
    float spin;        // The most that its surface moves about that centre.
} phys_swing;

// `turn` is the axis times the angle.
static inline phys_swing collider_swing(const phys_collider *collider, phys_vec3 turn,
                                        float angle) {
    if (angle == 0 || !collider_is_outlying(collider)) {
        return (phys_swing){VEC3_ZERO, angle * collider->swing};
    }
    phys_shape_balls balls = phys_shape_balls_of(&collider->shape);
    phys_vec3 lever = pose_apply(collider_pose_about(collider, collider->centre), balls.centre);
    phys_vec3 own_turn = quat_unrotate(collider->pose.rotation, turn);
    return (phys_swing){vec3_cross(turn, lever),
                        phys_shape_swing_by(&collider->shape, balls, own_turn)};
}

// The most that any point of the surface moves.
static inline float swing_length(phys_swing swing) {
    return vec3_length(swing.tangent) + swing.spin;
}

// The most that any leaves the tangent, which itself turns by `angle` on the way.
static inline float swing_aside(phys_swing swing, float angle) {
    return float_min(angle, 2) * vec3_length(swing.tangent) + swing.spin;
}

#endif
