// The records that a world is made of. They name each other by slot, never by address.
#ifndef PHYS_WORLD_RECORDS_H
#define PHYS_WORLD_RECORDS_H

#include "physsim/body.h"
#include "physsim/event.h"
#include "world/joint_record.h"
#include "world/pair_record.h"
#include "world/walker.h"

#include <stdalign.h>

// Why a body is on the list that the next step looks at first.
enum {
    BODY_EDITED = 1,  // Its velocity, forces or settings changed.
    BODY_SHIFTED = 2, // Its contacts are out of date.
    BODY_PLACED = 4,  // It was made, teleported or reshaped: any overlap is to be moved apart.
    BODY_NUDGED = 8,  // It was moved apart from something: so is any overlap that this added.
    BODY_PATCHED =
        16, // It is static, and those of its colliders that are `moved` are new or changed.
    BODY_LEFT_ASLEEP = 32, // It was put to sleep, which the sag that it rests with must not undo.
    BODY_FREED = 64,       // It has lost a joint: any overlap in a new pair is to be moved apart.
};

typedef struct phys_body {
    uint64_t user;
    uint32_t generation;
    uint32_t serial; // Counts creations: the lower is the older.
    uint32_t state;  // PHYS_STATIC_STATE for a static body.
    uint32_t first_collider, last_collider;
    uint32_t compound; // 1 + its place among the world's; or 0.
    uint32_t first_listener;
    uint32_t patched_from; // 1 + a collider before which none is patched, or 0. It only saves time.
    uint32_t first_joint;  // As pair_end() gives it.
    uint8_t type;          // A phys_body_type.
    uint8_t locks;
    uint8_t edits;
    bool can_sleep;
    phys_pose pose;
    phys_vec3 local_centre; // Of mass; zero while it is static.
    float mass, density, gravity_scale, linear_damping, angular_damping, max_speed;
    uint8_t position_locks;
    bool disabled, fixed_mass, has_centre_of_mass;
    uint32_t steps_to_go; // Of a kinematic body's move to its `goal`.
    uint32_t extras;      // 1 + their slot; or 0 if they are all as usual.
} phys_body;

// What few bodies have.
typedef struct phys_body_extras {
    phys_pose goal;
    phys_vec3 centre_of_mass, inertia; // As they were given.
    phys_quat inertia_rotation;
} phys_body_extras;

// What the step keeps for a kinematic or dynamic body beside the solver's phys_motion_state, in the
// slot of the same number.
typedef struct phys_activity {
    phys_vec3 force, torque; // For the next step.
    phys_vec3 carry;  // What rounding took from the centre, so that slow motion adds up far out.
    float reach;      // From the centre of mass to its farthest solid point.
    float spare_room; // How far any such point may move before its colliders are refitted.
    uint32_t awake_index;            // In the solver's list; PHYS_NONE while it sleeps.
    phys_vec3 rest_shift, rest_turn; // Its net motion since it came to rest.
    phys_vec3 gain;                  // Of velocity, in the last step.
    float steady_time;               // For which it has kept its speed or its acceleration (s).
    uint32_t bend;                   // Within a step: 1 + its place in the scratch's `bends`, or 0.
    bool supported;                  // Something held it against its acceleration in the last step.
    bool diverged;                   // Within its move: its state overflowed, and it was stopped.
    uint8_t refined; // Set to 2 when it is solved in shorter sub-steps, and halved by each move.
    uint8_t changes; // PHYS_BODY_MOVED, _WOKE and _SLEPT, since the last step.
    // Threads raise these, from many pairs at once, during the narrow phase.
    _Atomic bool squeezed; // It is deep in something static.
    _Atomic bool stirred;  // It touches a kinematic body that moves, so it may not sleep.
} phys_activity;

typedef struct phys_collider {
    alignas(64) phys_shape shape;
    phys_pose pose; // In the world.
    uint32_t body;

    // The shape's origin is also `centre + arm`: a sum that the step keeps apart, since differences
    // of centres are exact even far from the world's origin.
    phys_vec3 centre, arm;
    uint32_t layer, mask;
    uint32_t serial, generation;
    uint64_t user;
    float friction, restitution;
    float inner_radius; // Of the largest ball that it is known to enclose.
    uint8_t type;       // Its body's.
    bool trigger;
    bool centred; // Its frame is its body's.
    bool moved;   // Its box is new, and has yet to be searched for pairs.

    // As its tree has it, and empty if it is stowed. It holds the shape, with room for its motion.
    phys_aabb box;
    phys_pose local;
    float swing;   // How far a turn of one radian about the centre of mass can move its surface.
    uint32_t next; // On its body.
    uint32_t first_pair;
} phys_collider;

// Whether its surface is so far from the centre of mass that `swing` is a loose bound.
static inline bool collider_is_outlying(const phys_collider *collider) {
    return collider->type != PHYS_BODY_STATIC && collider->swing > 4 * collider->inner_radius;
}

// What few colliders have. All zeros is the default.
typedef struct phys_traits {
    float density, rolling_resistance;
    phys_vec3 surface_velocity, one_way;
    phys_fluid fluid;
    uint32_t group;
    uint8_t friction_combine, restitution_combine; // Each a phys_combine.
    bool callbacks;
} phys_traits;

typedef struct phys_listener_record {
    phys_listener *call;
    void *context;
    uint64_t first_step; // The first whose events it hears.
    uint32_t generation;
    uint32_t kinds;
    uint32_t body;
    uint32_t next; // On its body, oldest first.
} phys_listener_record;

// A push or a crossing that no contact saw, such as a slide's. It counts in the next step.
typedef struct phys_touch_note {
    phys_collider_id from, to;
    phys_vec3 point;  // On `from`.
    phys_vec3 normal; // From `from` to `to`.
    float impulse;
} phys_touch_note;

#endif
