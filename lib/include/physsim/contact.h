/// @file
/// Reading a pair's contact points, and deciding in a callback which pairs meet and how.
#ifndef PHYSSIM_CONTACT_H
#define PHYSSIM_CONTACT_H

#include "physsim/event.h"

PHYS_BEGIN_DECLS

/// One of the points at which two solids touch.
typedef struct phys_contact_point {
    phys_vec3 point;             ///< On the first collider.
    phys_vec3 normal;            ///< From the first to the second.
    float separation;            ///< Negative in overlap (m).
    float impulse;               ///< Along the normal, over the last step (N s).
    uint32_t triangle, material; ///< As in phys_event.
} phys_contact_point;

/// Stores up to `capacity` of the points at which two colliders touched at the end of the last
/// step. Only solids of which one is dynamic have any.
/// @return How many there are; 0 if a handle is stale.
PHYS_API uint32_t phys_contact_points(const phys_world *world, phys_collider_id first,
                                      phys_collider_id second, phys_contact_point *out,
                                      uint32_t capacity);

/// How two solids act on each other in one step.
typedef struct phys_contact_settings {
    bool enabled; ///< If not, they pass through each other and do not count as touching.
    float friction, restitution, rolling_resistance; ///< The pair's own: nothing is combined.
    /// How fast friction is to move the second along the first, in world axes (m/s).
    phys_vec3 surface_velocity;
} phys_contact_settings;

/// Two solids that touch, or may meet in the coming step, where they are nearest.
typedef struct phys_contact_info {
    phys_event_side first, second; ///< The older collider, and the newer.
    phys_vec3 point;               ///< On the first.
    phys_vec3 normal;              ///< From the first to the second.
    float separation;              ///< Negative in overlap (m).
    float speed;                   ///< Of approach along the normal; negative if they part (m/s).
} phys_contact_info;

/// A host's say in the pairs of solids of which either collider has `callbacks` set.
///
/// They run inside phys_world_step(): one call at a time, in an order that is always the same, in
/// the IEEE default floating-point mode, and on the thread that steps or, with a scheduler, in one
/// of its tasks. They must not use the world. The observer hears what they decide.
typedef struct phys_contact_callbacks {
    /// Whether two colliders meet. It is asked when they come near, and again after
    /// phys_collider_update() or phys_collider_set_filter() on either. Within one step it must give
    /// one answer for a pair. May be null.
    bool (*filter)(void *context, const phys_event_side *first, const phys_event_side *second);
    /// Called once a step, before the solver, for each awake pair that has contacts. `settings`
    /// starts as the materials say. A value that it leaves out of range is ignored. May be null.
    void (*modify)(void *context, const phys_contact_info *info, phys_contact_settings *settings);
    void *context;
} phys_contact_callbacks;

/// Sets the world's callbacks. Like listeners, they are left out of snapshots. Pairs that are near
/// keep the answers that they have.
PHYS_API void phys_world_set_contact_callbacks(phys_world *world, phys_contact_callbacks callbacks);

PHYS_END_DECLS

#endif
