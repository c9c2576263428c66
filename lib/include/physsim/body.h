/// @file
/// Bodies. Every call is allowed in a callback, and an edit wakes the body and all it touches.
#ifndef PHYSSIM_BODY_H
#define PHYSSIM_BODY_H

#include "physsim/collider.h"

PHYS_BEGIN_DECLS

/// How a body moves.
typedef enum phys_body_type {
    PHYS_BODY_STATIC,    ///< Never, unless it is placed anew.
    PHYS_BODY_KINEMATIC, ///< By its own velocity. It pushes and is never pushed.
    PHYS_BODY_DYNAMIC,   ///< By gravity, forces, contacts and joints.
} phys_body_type;

/// World axes, as bits.
enum { PHYS_AXIS_X = 1, PHYS_AXIS_Y = 2, PHYS_AXIS_Z = 4, PHYS_AXIS_ALL = 7 };

/// What a new body starts as. Begin from phys_body_def_default().
typedef struct phys_body_def {
    phys_body_type type;        ///< Default: PHYS_BODY_STATIC, which ignores the velocities.
    phys_vec3 position;         ///< Of the body's origin (m).
    phys_quat rotation;         ///< Default: none.
    phys_vec3 velocity;         ///< Of the centre of mass (m/s).
    phys_vec3 angular_velocity; ///< About world axes (rad/s).
    float mass;                 ///< Positive (kg), spread evenly over the solids. Default: 1.
    float density;              ///< If positive (kg/m^3), it gives the mass instead. Default: 0.
    float gravity_scale;        ///< Default: 1.
    float linear_damping;       ///< Not negative (1/s).
    float angular_damping;      ///< Not negative (1/s).
    float max_speed;            ///< Positive (m/s); for a dynamic body. Default: 1000.
    uint32_t lock_rotation;     ///< PHYS_AXIS_* bits: world axes that it never turns about.
    bool can_sleep;             ///< Default: true.
    uint64_t user;              ///< Yours. It comes back in events and hits.
    const phys_collider_def *colliders; ///< Created with the body, in this order.
    uint32_t collider_count;
    uint32_t lock_position; ///< PHYS_AXIS_* bits: world axes that its centre never moves along.
    /// Colliders with a density of their own weigh by it, and the rest share `mass` or `density`.
    /// With this set, `mass` is the total instead, and densities only say how it is spread.
    bool fixed_mass;
    bool has_centre_of_mass;  ///< Whether `centre_of_mass` replaces that of its solids.
    phys_vec3 centre_of_mass; ///< In the body's frame (m).
    /// Three positive principal moments about the centre of mass (kg m^2). Default: zeros, for
    /// those that its solids have about their own centre. No two may differ by more than ten times
    /// the third.
    phys_vec3 inertia;
    phys_quat inertia_rotation; ///< The axes of `inertia`, in the body's frame. Default: its own.
    bool enabled;               ///< See phys_body_set_enabled(). Default: true.
    bool asleep;                ///< Whether it starts so, which drops its velocities.
} phys_body_def;

/// A static body at the origin, with no collider.
static inline phys_body_def phys_body_def_default(void) {
    phys_body_def def;
    memset(&def, 0, sizeof def);
    def.rotation.w = def.inertia_rotation.w = 1;
    def.mass = def.gravity_scale = 1;
    def.max_speed = 1000;
    def.can_sleep = def.enabled = true;
    return def;
}

/// Where a body is and how it moves.
typedef struct phys_body_state {
    phys_body_type type;
    phys_vec3 position; ///< Of the body's origin.
    phys_quat rotation;
    phys_vec3 velocity; ///< Of the centre of mass.
    phys_vec3 angular_velocity;
    bool grounded; ///< A solid contact faces up under it: its cosine against gravity is over 0.7.
    bool on_wall;  ///< A solid contact has that cosine between -0.7 and 0.7.
    bool asleep;   ///< Always false for a static or a disabled body.
    bool enabled;
} phys_body_state;

/// How a body's mass is laid out. A body with no solid collider is a sphere of radius 0.5.
typedef struct phys_mass_data {
    float mass;        ///< (kg)
    phys_vec3 centre;  ///< In the body's frame (m).
    phys_mat3 inertia; ///< About the centre, in the body's frame (kg m^2).
} phys_mass_data;

/// Adds a body with its colliders. `def` is copied, and `out` may be null. Overlap with other
/// solids is removed in the next step, without adding velocity.
/// @return PHYS_ERROR_INVALID (see also phys_collider_create()) or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_body_create(phys_world *world, const phys_body_def *def,
                                      phys_body_id *out);

/// Removes a body with its colliders, joints and listeners. Its pairs end in silence or, with
/// `exit_events`, with exits in the next step. What touched it wakes.
PHYS_API phys_status phys_body_remove(phys_world *world, phys_body_id body, bool exit_events);

/// Whether the handle names a body that still exists.
PHYS_API bool phys_body_exists(const phys_world *world, phys_body_id body);

/// The body's pose, velocity and contact flags.
PHYS_API phys_status phys_body_get_state(const phys_world *world, phys_body_id body,
                                         phys_body_state *out);

/// The body's present settings and state, with `colliders` null and `collider_count` set.
PHYS_API phys_status phys_body_get_def(const phys_world *world, phys_body_id body,
                                       phys_body_def *out);

/// The mass that the body has when it is dynamic, whatever its type now.
PHYS_API phys_status phys_body_get_mass(const phys_world *world, phys_body_id body,
                                        phys_mass_data *out);

/// Stores up to `capacity` of the body's colliders, oldest first.
/// @return How many it has; 0 if the handle is stale.
PHYS_API uint32_t phys_body_colliders(const phys_world *world, phys_body_id body,
                                      phys_collider_id *out, uint32_t capacity);

/// Stores up to `capacity` of the world's bodies, in no stated order.
/// @return How many there are.
PHYS_API uint32_t phys_world_bodies(const phys_world *world, phys_body_id *out, uint32_t capacity);

/// Teleports the body: it crosses nothing on the way, and keeps its velocity.
PHYS_API phys_status phys_body_set_pose(phys_world *world, phys_body_id body, phys_pose pose);

/// Sets both velocities. A static body ignores them.
PHYS_API phys_status phys_body_set_velocity(phys_world *world, phys_body_id body,
                                            phys_vec3 velocity, phys_vec3 angular_velocity);

/// Changes how the body moves. Becoming static stops it.
/// @return PHYS_ERROR_INVALID if it would make a heightfield dynamic, PHYS_ERROR_STALE or _MEMORY.
PHYS_API phys_status phys_body_set_type(phys_world *world, phys_body_id body, phys_body_type type);

/// Sets the whole mass (kg), in place of the body's density. It sets `fixed_mass`.
PHYS_API phys_status phys_body_set_mass(phys_world *world, phys_body_id body, float mass);

/// Sets how strongly gravity acts on the body.
PHYS_API phys_status phys_body_set_gravity_scale(phys_world *world, phys_body_id body, float scale);

/// Sets the linear and angular damping (1/s).
PHYS_API phys_status phys_body_set_damping(phys_world *world, phys_body_id body, float linear,
                                           float angular);

/// Replaces the body's settings: get them, change some, and call this. It ignores `type`, the pose,
/// the velocities, `colliders`, `enabled` and `asleep`, which have calls of their own.
/// @return PHYS_ERROR_INVALID, PHYS_ERROR_STALE or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_body_update(phys_world *world, phys_body_id body,
                                      const phys_body_def *def);

/// Takes a body out of the simulation, or puts it back. A disabled body keeps its handle, pose and
/// velocity, and can be edited; it meets nothing, no query sees it, and its joints are off. Its
/// pairs exit in the next step.
PHYS_API phys_status phys_body_set_enabled(phys_world *world, phys_body_id body, bool enabled);

/// Wakes a body, or stops it and puts it to sleep, with every dynamic body that it is joined to or
/// touches. All stay awake if one may not sleep, or is moved by a motor or a kinematic body.
PHYS_API phys_status phys_body_set_asleep(phys_world *world, phys_body_id body, bool asleep);

/// Gives a kinematic body the steady velocities that bring it to `pose` in `steps` steps, by the
/// shorter turn. There it stops. Setting its velocity or type ends the move, and setting its pose
/// also stops it. Locks do not hold it.
/// @return PHYS_ERROR_INVALID if the body is not kinematic or `steps` is 0, _STALE or _MEMORY.
PHYS_API phys_status phys_body_move_to(phys_world *world, phys_body_id body, phys_pose pose,
                                       uint32_t steps);

/// Changes a dynamic body's velocity at once (N s). Other bodies only wake.
/// @param point Where it acts, in world space; null for the centre of mass.
PHYS_API phys_status phys_body_apply_impulse(phys_world *world, phys_body_id body,
                                             phys_vec3 impulse, const phys_vec3 *point);

/// Adds a force (N) that lasts for the next step; see phys_body_apply_impulse().
PHYS_API phys_status phys_body_apply_force(phys_world *world, phys_body_id body, phys_vec3 force,
                                           const phys_vec3 *point);

/// Adds a torque (N m) that lasts for the next step.
PHYS_API phys_status phys_body_apply_torque(phys_world *world, phys_body_id body, phys_vec3 torque);

/// A blast. Begin from phys_radial_impulse_def_default().
typedef struct phys_radial_impulse_def {
    phys_vec3 centre;
    float radius;  ///< Positive (m). Default: 1.
    float impulse; ///< At the centre (N s); a negative one pulls. It falls evenly to 0 at `radius`.
    uint32_t mask; ///< Tested against layers. Default: all ones.
} phys_radial_impulse_def;

/// No impulse, within 1 m of the origin.
static inline phys_radial_impulse_def phys_radial_impulse_def_default(void) {
    phys_radial_impulse_def def;
    memset(&def, 0, sizeof def);
    def.radius = 1;
    def.mask = UINT32_MAX;
    return def;
}

/// Gives each dynamic body in range one impulse, away from the centre, at its nearest solid point.
/// One that holds the centre is pushed at its centre of mass. Nothing shields a body.
PHYS_API phys_status phys_world_apply_radial_impulse(phys_world *world,
                                                     const phys_radial_impulse_def *def);

/// What became of a body in a step, as bits.
enum { PHYS_BODY_MOVED = 1, PHYS_BODY_WOKE = 2, PHYS_BODY_SLEPT = 4 };

/// A kinematic or dynamic body that a step, or an edit before it, changed.
typedef struct phys_body_change {
    phys_body_id body;
    uint64_t user;
    phys_pose pose;   ///< At the end of the step.
    uint32_t changes; ///< PHYS_BODY_MOVED, _WOKE and _SLEPT bits.
} phys_body_change;

/// Says whether steps fill phys_world_changes(). It starts off, and changes no result.
PHYS_API void phys_world_list_changes(phys_world *world, bool list);

/// The bodies that moved, woke or fell asleep in the last step, oldest first. The array lasts until
/// the next step.
PHYS_API const phys_body_change *phys_world_changes(const phys_world *world, size_t *count);

PHYS_END_DECLS

#endif
