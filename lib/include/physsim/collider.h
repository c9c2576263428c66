/// @file
/// Colliders: the shapes that a body carries. Every call is allowed in a callback.
#ifndef PHYSSIM_COLLIDER_H
#define PHYSSIM_COLLIDER_H

#include "physsim/shape.h"

PHYS_BEGIN_DECLS

/// How two colliders' values make a pair's. Where their modes differ, the first in this order that
/// is not the default is used, as in glTF.
typedef enum phys_combine {
    PHYS_COMBINE_DEFAULT, ///< The geometric mean of frictions, and the larger restitution.
    PHYS_COMBINE_AVERAGE,
    PHYS_COMBINE_MINIMUM,
    PHYS_COMBINE_MAXIMUM,
    PHYS_COMBINE_MULTIPLY,
} phys_combine;

/// What fills a trigger. It bears up and drags the part of a dynamic body that is under the
/// trigger's top, if the two overlap.
typedef struct phys_fluid {
    float density;      ///< Not negative (kg/m^3).
    float drag;         ///< The damping of a body that is wholly under. Not negative (1/s).
    phys_vec3 velocity; ///< Of its flow, in world axes (m/s).
} phys_fluid;

/// What a new collider starts as. Begin from phys_collider_def_default().
typedef struct phys_collider_def {
    phys_shape shape;   ///< Default: a sphere of radius 0.5.
    phys_vec3 offset;   ///< In the body's frame (m). The shape is scaled, turned, then offset.
    phys_quat rotation; ///< In the body's frame.
    bool trigger;       ///< Reports overlap, but never pushes and has no mass.
    uint32_t layer;     ///< Two colliders meet if each one's layer is in the other's mask.
    uint32_t mask;      ///< Default: all ones. The default layer is 1.
    float friction;     ///< Not negative; a pair uses the geometric mean. Default: 0.5.
    float restitution;  ///< 0 to 1; a pair uses the larger. Default: 0.
    uint64_t user;      ///< Yours. It comes back in events and hits, and survives a snapshot.
    float density;      ///< If positive (kg/m^3), it gives this collider's part of the body's mass.
    phys_vec3 surface_velocity; ///< In the body's frame (m/s): friction acts as on a conveyor.
    /// Not negative; a pair uses the larger. Rolling meets a torque of this, times the load, times
    /// the distance from the centre of mass to the contact.
    float rolling_resistance;
    phys_combine friction_combine, restitution_combine;
    phys_vec3 one_way; ///< If not zero, it blocks only from this side, in the body's frame.
    uint32_t group;    ///< Colliders of one group, other than 0, never meet.
    phys_fluid fluid;  ///< It counts only while the collider is a trigger.
    bool callbacks;    ///< Whether its pairs are shown to the world's phys_contact_callbacks.
} phys_collider_def;

/// A solid sphere of radius 0.5 that meets everything.
static inline phys_collider_def phys_collider_def_default(void) {
    phys_collider_def def;
    memset(&def, 0, sizeof def);
    def.shape.round.radius = 0.5f;
    def.rotation.w = 1;
    def.layer = 1;
    def.mask = UINT32_MAX;
    def.friction = 0.5f;
    return def;
}

/// Adds a collider to a body, and works out the body's mass again. On a static body, it wakes only
/// what it overlaps. `out` may be null.
/// @return PHYS_ERROR_INVALID (also for a heightfield on a dynamic body, or a solid open mesh with
///         a density, its own or its body's), PHYS_ERROR_STALE or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_collider_create(phys_world *world, phys_body_id body,
                                          const phys_collider_def *def, phys_collider_id *out);

/// Removes a collider. Its pairs end in silence or, with `exit_events`, with exits in the next
/// step. What touched it wakes.
/// @return PHYS_ERROR_STALE or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_collider_remove(phys_world *world, phys_collider_id collider,
                                          bool exit_events);

/// Whether the handle names a collider that still exists.
PHYS_API bool phys_collider_exists(const phys_world *world, phys_collider_id collider);

/// The collider's present settings.
PHYS_API phys_status phys_collider_get_def(const phys_world *world, phys_collider_id collider,
                                           phys_collider_def *out);

/// Replaces all of the collider's settings, its shape and place included: get them, change some,
/// and call this. It keeps its handle, and a pair that still touches raises no exit. Overlap that a
/// new shape makes is removed as a teleport's is.
/// @return PHYS_ERROR_INVALID (see phys_collider_create()), PHYS_ERROR_STALE or _MEMORY.
PHYS_API phys_status phys_collider_update(phys_world *world, phys_collider_id collider,
                                          const phys_collider_def *def);

/// The body that carries the collider; none if the handle is stale.
PHYS_API phys_body_id phys_collider_body(const phys_world *world, phys_collider_id collider);

/// Where the collider's shape is in the world.
PHYS_API phys_status phys_collider_get_pose(const phys_world *world, phys_collider_id collider,
                                            phys_pose *out);

/// Changes what the collider meets. A pair that no longer meets exits in the next step.
PHYS_API phys_status phys_collider_set_filter(phys_world *world, phys_collider_id collider,
                                              uint32_t layer, uint32_t mask);

/// Makes the collider a trigger or a solid. A pair that changes kind exits, then enters again.
PHYS_API phys_status phys_collider_set_trigger(phys_world *world, phys_collider_id collider,
                                               bool trigger);

/// Changes the collider's friction and restitution.
PHYS_API phys_status phys_collider_set_material(phys_world *world, phys_collider_id collider,
                                                float friction, float restitution);

PHYS_END_DECLS

#endif
