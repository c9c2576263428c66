/// @file
/// What touched what: events as an array after the step, or through listeners.
#ifndef PHYSSIM_EVENT_H
#define PHYSSIM_EVENT_H

#include "physsim/shape.h"

PHYS_BEGIN_DECLS

/// What happened. In each step a touching pair raises one enter or one stay.
typedef enum phys_event_kind {
    PHYS_EVENT_COLLISION_ENTER,
    PHYS_EVENT_COLLISION_STAY,
    PHYS_EVENT_COLLISION_EXIT,
    PHYS_EVENT_TRIGGER_ENTER,
    PHYS_EVENT_TRIGGER_STAY,
    PHYS_EVENT_TRIGGER_EXIT,
    PHYS_EVENT_JOINT_BREAK,
    /// A dynamic body met a solid at the world's `hit_speed` or more, even one that it already
    /// touched. It follows the pair's enter or stay.
    PHYS_EVENT_COLLISION_HIT,
} phys_event_kind;

/// The bit of one kind in a set of kinds.
#define PHYS_EVENT_BIT(kind) (1u << (unsigned)(kind))
/// The set of every kind.
#define PHYS_EVENT_ALL 0xFFu

/// One side of an event. The handles may be stale by now; the user values still tell who it was.
typedef struct phys_event_side {
    phys_body_id body;         ///< None for the world, as a joint's second side.
    phys_collider_id collider; ///< None for a joint's break.
    uint64_t body_user, collider_user;
} phys_event_side;

/// An event. It describes the end of the step.
typedef struct phys_event {
    phys_event_kind kind;
    uint32_t stays;        ///< How many stays the pair has raised since its enter.
    phys_event_side self;  ///< The listener's side; in an array, the older collider or joint's `a`.
    phys_event_side other; ///< The other side.
    phys_vec3 point;       ///< On the older collider. Zero for an exit, as are the next three.
    phys_vec3 normal;      ///< From self to other.
    /// Never negative (m). On a collision enter, the depth that the pair would have reached
    /// unopposed, or the overlap removed if greater; otherwise the depth at the end of the step.
    float penetration;
    float impulse;       ///< Along the normal, over the whole step (N s).
    phys_joint_id joint; ///< For a break: the joint, which is gone.
    uint64_t joint_user;
    float speed; ///< Of approach along the normal, on a collision enter or a hit (m/s); else 0.
    /// Of the mesh or heightfield in a collision, the older if both are, as indices into the lists
    /// that it was made from. PHYS_NO_INDEX if there is none, and for an exit.
    uint32_t triangle, material;
} phys_event;

/// A listener's handle; see phys_body_id.
typedef struct phys_listener_id {
    uint32_t index, generation;
} phys_listener_id;

/// Hears an event. It may query, change, add or remove anything, itself included, but not step.
/// Once either side of an event is removed, that event is delivered no further.
typedef void phys_listener(phys_world *world, const phys_event *event, void *context);

/// Calls `listener` for the body's events of the given `kinds` (PHYS_EVENT_BIT()s). Each event goes
/// to the listeners of the older collider's body in the order they were added, then to the newer's.
/// One added in a callback first hears the next step. `out` may be null.
PHYS_API phys_status phys_listener_create(phys_world *world, phys_body_id body, uint32_t kinds,
                                          phys_listener *listener, void *context,
                                          phys_listener_id *out);

/// Removes a listener. It is not called again, even for the event being delivered.
PHYS_API phys_status phys_listener_remove(phys_world *world, phys_listener_id listener);

/// The last step's events, sorted by the older collider, then the newer, with joint breaks last.
/// The array lasts until the next step, and is complete before the first callback. It holds stays
/// only after phys_world_list_stays(), or for bodies that have a listener for them.
PHYS_API const phys_event *phys_world_events(const phys_world *world, size_t *count);

/// Says whether phys_world_events() lists every stay. It starts off, since stays cost time even
/// for bodies that sleep. It changes no result.
PHYS_API void phys_world_list_stays(phys_world *world, bool list);

/// Describes each pair that touches now as a stay event, in the order of events.
/// @param count Receives how many there are; phys_world_stats' `touching` says so too.
/// @return PHYS_ERROR_CAPACITY if that is more than `capacity`, or PHYS_ERROR_MEMORY.
PHYS_API phys_status phys_world_touching(const phys_world *world, phys_event *out, size_t capacity,
                                         size_t *count);

/// The name of a kind, such as "trigger_enter".
PHYS_API const char *phys_event_kind_name(phys_event_kind kind);

PHYS_END_DECLS

#endif
