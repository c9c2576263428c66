/// @file
/// Joints between bodies. Every call is allowed in a callback, and an edit wakes both bodies.
#ifndef PHYSSIM_JOINT_H
#define PHYSSIM_JOINT_H

#include "physsim/types.h"

PHYS_BEGIN_DECLS

/// What a joint leaves free.
typedef enum phys_joint_type {
    PHYS_JOINT_FIXED,    ///< Nothing. It ignores limits and a motor.
    PHYS_JOINT_BALL,     ///< Any turn about the anchor. `limits` bound the twist about the axis.
    PHYS_JOINT_HINGE,    ///< A turn about the axis.
    PHYS_JOINT_SLIDER,   ///< Travel along the axis.
    PHYS_JOINT_DISTANCE, ///< All but the distance between two anchors. `limits` are lengths.
    PHYS_JOINT_GENERIC,  ///< What `axes` says. It ignores limits, a motor, a spring and `drive`.
    /// It ties the motions of two hinges or sliders, and goes when either does. Only `joints`,
    /// `ratio`, `user` and the breaking limits count.
    PHYS_JOINT_GEAR,
} phys_joint_type;

/// Bounds on the angle (rad) or travel (m) of `a` relative to `b`. A hinge's may pass half a turn.
typedef struct phys_joint_limits {
    bool enabled;
    float min, max;
} phys_joint_limits;

/// Drives the angle or travel at a speed. On a ball joint it drives the twist.
typedef struct phys_joint_motor {
    bool enabled;
    float speed;     ///< (rad/s or m/s)
    float max_force; ///< Not negative (N m or N).
} phys_joint_motor;

/// Pulls the free directions back to the pose at creation. It makes a fixed joint soft, and lets a
/// distance joint stretch.
typedef struct phys_joint_spring {
    bool enabled;
    float hz;      ///< Positive.
    float damping; ///< A ratio, not negative: 1 is critical.
} phys_joint_spring;

/// A servo. Its force or torque is stiffness (target - x) + damping (speed - v), within
/// `max_force`, and it is stable at any stiffness. Begin from phys_joint_drive_default().
typedef struct phys_joint_drive {
    bool enabled;
    float target;    ///< An angle (rad), a travel (m), or a distance joint's length.
    float speed;     ///< (rad/s or m/s) On a ball joint, of the twist.
    float stiffness; ///< Not negative (N m/rad or N/m).
    float damping;   ///< Not negative (N m s/rad or N s/m).
    float max_force; ///< Not negative (N m or N).
    /// A ball joint's target: how `a` is to be turned from where their frames agree, about the
    /// axes of body `b` or of the world.
    phys_quat rotation;
} phys_joint_drive;

/// A drive that is enabled, to the pose at creation, with no stiffness and no limit on its force.
static inline phys_joint_drive phys_joint_drive_default(void) {
    phys_joint_drive drive;
    memset(&drive, 0, sizeof drive);
    drive.enabled = true;
    drive.max_force = 1e30f;
    drive.rotation.w = 1;
    return drive;
}

/// The axes of a generic joint: along, then about, those of its frame on `b`.
enum {
    PHYS_LINEAR_X,
    PHYS_LINEAR_Y,
    PHYS_LINEAR_Z,
    PHYS_ANGULAR_X,
    PHYS_ANGULAR_Y,
    PHYS_ANGULAR_Z
};
enum { PHYS_JOINT_AXES = 6 };

/// One of a generic joint's axes. All zeros is locked.
typedef struct phys_joint_axis {
    bool free; ///< If not, the rest is ignored.
    phys_joint_limits limits;
    phys_joint_drive drive;
} phys_joint_axis;

/// What a new joint starts as. Begin from phys_joint_def_default().
typedef struct phys_joint_def {
    phys_joint_type type;
    phys_body_id a;
    phys_body_id b;     ///< None for the world.
    phys_vec3 anchor;   ///< In world space, as the bodies are now.
    phys_vec3 anchor_b; ///< A distance joint's end on `b`; `anchor` is then its end on `a`.
    phys_vec3 axis;     ///< In world space, of any length but zero. Default: {0, 1, 0}.
    phys_joint_limits limits;
    phys_joint_motor motor;
    phys_joint_spring spring;
    float cone;         ///< How far a ball joint's axis may swing, 0 to pi. Default: -1, no limit.
    float break_force;  ///< It breaks when a step's mean force exceeds this (N). Default: 0, never.
    bool collide;       ///< Whether the two bodies' solid colliders still meet.
    uint64_t user;      ///< Yours. It comes back in the break event.
    float break_torque; ///< The same for the mean torque about the anchor (N m).
    phys_joint_drive drive; ///< Not for a fixed joint. It takes the place of `spring`.
    /// Whether the frames replace `anchor`, `anchor_b` and `axis`. The joint then pulls them
    /// together, and its angle and travel are zero where they agree.
    bool has_frames;
    /// In each body's frame, or the world's. The axis is their x. Without them, a generic joint has
    /// the world's axes at `anchor`.
    phys_pose frame_a, frame_b;
    phys_joint_axis axes[PHYS_JOINT_AXES]; ///< A generic joint's.
    phys_joint_id joints[2];               ///< A gear's.
    float ratio; ///< Its second joint moves this many times as fast as its first. Default: 1.
} phys_joint_def;

/// A fixed joint at the origin, between no bodies yet.
static inline phys_joint_def phys_joint_def_default(void) {
    phys_joint_def def;
    memset(&def, 0, sizeof def);
    def.axis.y = 1;
    def.cone = -1;
    def.frame_a.rotation.w = def.frame_b.rotation.w = def.ratio = 1;
    return def;
}

/// A joint's readings. Angle and travel are those of `a` relative to `b`, and zero at creation.
typedef struct phys_joint_state {
    float angle;                 ///< A hinge's, counting whole turns, or a ball's twist (rad).
    float travel;                ///< A slider's, or the change in a distance joint's length (m).
    phys_vec3 force;             ///< The last step's mean force on `a` (N).
    phys_vec3 torque;            ///< The last step's mean torque on `a`, about the anchor (N m).
    float axes[PHYS_JOINT_AXES]; ///< A generic joint's travels (m) and angles (rad).
} phys_joint_state;

/// Joins two different bodies, or one to the world. `out` may be null.
/// @return PHYS_ERROR_INVALID, PHYS_ERROR_STALE or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_joint_create(phys_world *world, const phys_joint_def *def,
                                       phys_joint_id *out);

/// Removes a joint, with no break event.
PHYS_API phys_status phys_joint_remove(phys_world *world, phys_joint_id joint);

/// Whether the handle names a joint that has been neither removed nor broken.
PHYS_API bool phys_joint_exists(const phys_world *world, phys_joint_id joint);

/// The joint's angle or travel, and its reaction.
PHYS_API phys_status phys_joint_get_state(const phys_world *world, phys_joint_id joint,
                                          phys_joint_state *out);

/// The joint's present settings, with its anchors and axis where they are now, and its frames.
PHYS_API phys_status phys_joint_get_def(const phys_world *world, phys_joint_id joint,
                                        phys_joint_def *out);

/// Stores up to `capacity` of the world's joints, in no stated order.
/// @return How many there are.
PHYS_API uint32_t phys_world_joints(const phys_world *world, phys_joint_id *out, uint32_t capacity);

/// Replaces the joint's limits.
PHYS_API phys_status phys_joint_set_limits(phys_world *world, phys_joint_id joint,
                                           phys_joint_limits limits);

/// Replaces the joint's motor.
PHYS_API phys_status phys_joint_set_motor(phys_world *world, phys_joint_id joint,
                                          phys_joint_motor motor);

/// Replaces the joint's spring.
PHYS_API phys_status phys_joint_set_spring(phys_world *world, phys_joint_id joint,
                                           phys_joint_spring spring);

/// Replaces the joint's drive. It is cheap enough for every joint of a ragdoll in every step.
/// @return PHYS_ERROR_INVALID (also for a fixed or generic joint or a gear), _STALE or _MEMORY.
PHYS_API phys_status phys_joint_set_drive(phys_world *world, phys_joint_id joint,
                                          phys_joint_drive drive);

/// Replaces one axis of a generic joint.
PHYS_API phys_status phys_joint_set_axis(phys_world *world, phys_joint_id joint, uint32_t axis,
                                         phys_joint_axis settings);

/// Replaces the joint's `break_force` and `break_torque`.
PHYS_API phys_status phys_joint_set_strength(phys_world *world, phys_joint_id joint, float force,
                                             float torque);

/// Replaces the joint's frames; see phys_joint_def. Moving one in the world drags a grabbed body.
PHYS_API phys_status phys_joint_set_frames(phys_world *world, phys_joint_id joint,
                                           phys_pose frame_a, phys_pose frame_b);

PHYS_END_DECLS

#endif
