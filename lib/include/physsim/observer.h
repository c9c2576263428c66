/// @file
/// Watching every change to a world, which is how a run is recorded or sent elsewhere.
#ifndef PHYSSIM_OBSERVER_H
#define PHYSSIM_OBSERVER_H

#include "physsim/body.h"
#include "physsim/contact.h"
#include "physsim/joint.h"
#include "physsim/slide.h"
#include "physsim/vehicle.h"
#include "physsim/world.h"

PHYS_BEGIN_DECLS

/// Which call made a change. Each names the members of phys_edit that it sets.
typedef enum phys_edit_kind {
    PHYS_EDIT_STEP,               ///< Reported before that step's callbacks run.
    PHYS_EDIT_GRAVITY,            ///< vector
    PHYS_EDIT_BODY_CREATE,        ///< body, body_def
    PHYS_EDIT_BODY_REMOVE,        ///< body, flag (exit events)
    PHYS_EDIT_BODY_POSE,          ///< body, pose
    PHYS_EDIT_BODY_VELOCITY,      ///< body, vector, angular
    PHYS_EDIT_BODY_TYPE,          ///< body, type
    PHYS_EDIT_BODY_MASS,          ///< body, values[0]
    PHYS_EDIT_BODY_GRAVITY_SCALE, ///< body, values[0]
    PHYS_EDIT_BODY_DAMPING,       ///< body, values (linear, angular)
    PHYS_EDIT_BODY_IMPULSE,       ///< body, vector, point
    PHYS_EDIT_BODY_FORCE,         ///< body, vector, point
    PHYS_EDIT_BODY_TORQUE,        ///< body, vector
    PHYS_EDIT_BODY_SLIDE,         ///< body, slide_def
    PHYS_EDIT_COLLIDER_CREATE,    ///< body, collider, collider_def
    PHYS_EDIT_COLLIDER_REMOVE,    ///< body, collider, flag (exit events)
    PHYS_EDIT_COLLIDER_FILTER,    ///< body, collider, layer, mask
    PHYS_EDIT_COLLIDER_TRIGGER,   ///< body, collider, flag
    PHYS_EDIT_COLLIDER_MATERIAL,  ///< body, collider, values (friction, restitution)
    PHYS_EDIT_JOINT_CREATE,       ///< joint, joint_def
    PHYS_EDIT_JOINT_REMOVE,       ///< joint
    PHYS_EDIT_JOINT_LIMITS,       ///< joint, limits
    PHYS_EDIT_JOINT_MOTOR,        ///< joint, motor
    PHYS_EDIT_JOINT_SPRING,       ///< joint, spring
    PHYS_EDIT_WORLD_UPDATE,       ///< world_def
    PHYS_EDIT_BODY_UPDATE,        ///< body, body_def
    PHYS_EDIT_BODY_ENABLED,       ///< body, flag
    PHYS_EDIT_BODY_ASLEEP,        ///< body, flag
    PHYS_EDIT_BODY_MOVE_TO,       ///< body, pose, count (steps)
    PHYS_EDIT_RADIAL_IMPULSE,     ///< radial_impulse_def
    PHYS_EDIT_COLLIDER_UPDATE,    ///< body, collider, collider_def, old_collider_def
    PHYS_EDIT_JOINT_DRIVE,        ///< joint, axis (its drive alone)
    PHYS_EDIT_JOINT_AXIS,         ///< joint, count (which axis), axis
    PHYS_EDIT_JOINT_STRENGTH,     ///< joint, values (force, torque)
    PHYS_EDIT_JOINT_FRAMES,       ///< joint, pose (on a), other_pose (on b)
    PHYS_EDIT_VEHICLE_WHEELS,     ///< body, vehicle_def
    PHYS_EDIT_VEHICLE_CONTROLS,   ///< body, controls
    /// collider, other_collider (the newer), flag (they meet). The answer of the filter callback.
    /// It comes in the middle of a step, when the observer may not read the world.
    PHYS_EDIT_PAIR_FILTER,
    /// collider, other_collider, contact; flag (the modify callback changed something). Likewise.
    PHYS_EDIT_PAIR_MODIFY,
    /// count (which checkpoint; they are numbered as they are made), flag (it was destroyed, and
    /// not saved).
    PHYS_EDIT_CHECKPOINT,
    PHYS_EDIT_ROLLBACK, ///< count. The world was put back to that checkpoint.
    /// status. A step was cut short, or the one just reported diverged: see phys_world_step().
    PHYS_EDIT_STEP_FAILED,
    /// flag (the world is being destroyed, and not given another observer). Nothing follows it.
    PHYS_EDIT_END,
} phys_edit_kind;

/// A call that succeeded, with its arguments as they were given. The pointers last only while the
/// observer runs.
typedef struct phys_edit {
    phys_edit_kind kind;
    phys_body_id body;
    phys_collider_id collider;
    phys_joint_id joint;
    const phys_body_def *body_def;
    const phys_collider_def *collider_def;
    const phys_joint_def *joint_def;
    const phys_slide_def *slide_def;
    const phys_vec3 *point; ///< Null for the centre of mass.
    phys_pose pose;
    phys_vec3 vector, angular;
    float values[2];
    uint32_t layer, mask;
    phys_body_type type;
    bool flag;
    phys_joint_limits limits;
    phys_joint_motor motor;
    phys_joint_spring spring;
    phys_status status;
    phys_collider_id other_collider;
    phys_pose other_pose;
    uint64_t count;
    const phys_radial_impulse_def *radial_impulse_def;
    const phys_vehicle_def *vehicle_def;
    const phys_vehicle_controls *controls;
    const phys_joint_axis *axis;
    const phys_contact_settings *contact;
    const phys_world_def *world_def;
    const phys_collider_def *old_collider_def; ///< As phys_collider_get_def() gave it before.
} phys_edit;

/// Hears a change just after it was made. It may read the world, but not change it.
typedef void phys_observer(const phys_world *world, const phys_edit *edit, void *context);

/// Sets the world's one observer; null removes it. Making the same calls in the same order on a new
/// world gives the same bits, whether or not they first came from callbacks.
PHYS_API void phys_world_observe(phys_world *world, phys_observer *observer, void *context);

/// Whether the world has never held a body nor been stepped, so that its definition describes it.
PHYS_API bool phys_world_is_new(const phys_world *world);

PHYS_END_DECLS

#endif
