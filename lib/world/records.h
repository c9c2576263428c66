// The records that a world is made of. They name each other by slot, never by address.
#ifndef PHYS_WORLD_RECORDS_H
#define PHYS_WORLD_RECORDS_H

#include "collide/manifold.h"
#include "physsim/body.h"
#include "physsim/event.h"
#include "physsim/joint.h"
#include "world/walker.h"

#include <stdalign.h>

// Why a body is on the list that the next step looks at first.
enum {
    BODY_EDITED = 1,  // Its velocity, forces or settings changed.
    BODY_SHIFTED = 2, // Its contacts are out of date.
    BODY_PLACED = 4,  // It was made, teleported or reshaped: any overlap is to be moved apart.
    BODY_NUDGED = 8,  // It was moved apart from something: so is any overlap that this added.
};

typedef struct phys_body {
    uint64_t user;
    uint32_t generation;
    uint32_t serial; // Counts creations: the lower is the older.
    uint32_t state;  // PHYS_STATIC_STATE for a static body.
    uint32_t first_collider, last_collider;
    uint32_t first_listener;
    uint32_t first_joint; // As pair_end() gives it.
    uint8_t type;         // A phys_body_type.
    uint8_t locks;
    uint8_t edits;
    bool can_sleep;
    phys_pose pose;
    phys_vec3 local_centre; // Of mass; zero while it is static.
    float mass, density, gravity_scale, linear_damping, angular_damping, max_speed;
    uint8_t position_locks;
    bool disabled, fixed_mass, has_centre_of_mass;
    uint32_t steps_to_go; // Of a kinematic body's move to `goal`.
    phys_pose goal;
    phys_vec3 centre_of_mass, inertia; // As they were given.
    phys_quat inertia_rotation;
} phys_body;

// What the step keeps for a kinematic or dynamic body beside the solver's phys_motion_state, in the
// slot of the same number.
typedef struct phys_activity {
    phys_vec3 force, torque; // For the next step.
    phys_vec3 carry; // What rounding took from the centre, so that slow motion adds up far out.
    float reach;     // From the centre of mass to its farthest solid point.
    uint32_t awake_index;            // In the solver's list; PHYS_NONE while it sleeps.
    phys_vec3 rest_shift, rest_turn; // Its net motion since it came to rest.
    phys_vec3 gain;                  // Of velocity, in the last step.
    float steady_time;               // For which it has kept its speed or its acceleration (s).
    uint32_t bend;                   // Within a step: 1 + its place in the scratch's `bends`, or 0.
    bool supported;                  // Something held it against its acceleration in the last step.
    bool afloat;                     // Within a step: a fluid acts on it.
    uint8_t changes;                 // PHYS_BODY_MOVED and _WOKE, since the last step.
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

    phys_aabb box; // As its tree has it. It holds the shape, with room for its expected motion.
    phys_pose local;
    float swing;   // How far a turn of one radian about the centre of mass can move its surface.
    uint32_t next; // On its body.
    uint32_t first_pair;
} phys_collider;

// What few colliders have. All zeros is the default.
typedef struct phys_traits {
    float density, rolling_resistance;
    phys_vec3 surface_velocity, one_way;
    phys_fluid fluid;
    uint32_t group;
    uint8_t friction_combine, restitution_combine; // Each a phys_combine.
    bool callbacks;
} phys_traits;

typedef enum phys_pair_kind {
    PAIR_VACANT,
    PAIR_TRIGGER,
    PAIR_GHOST, // Solids, but neither is dynamic: events only.
    PAIR_SOLID,
} phys_pair_kind;

// What a pair's gap and contacts stand for. From PAIR_STALE on, they serve only the step in
// progress, and it is measured again at the end of that.
typedef enum phys_pair_state {
    PAIR_UNMEASURED,
    PAIR_MEASURED,    // Its shapes where they were, kept up as the bodies move.
    PAIR_CLEAR_AHEAD, // The same, and a mesh has nothing new within the motion that is expected.
    PAIR_STALE,       // A contact is suspended for a miss, or may be tracked.
    PAIR_SWEPT,       // An impact that is foreseen, at its report's point.
    PAIR_TRACKED,     // Its shapes between two sub-steps.
} phys_pair_state;

// A push or a trigger's crossing that only a pair's report tells of.
typedef enum phys_pair_push { PUSH_NONE, PUSH_IN_THIS_STEP, PUSH_IN_LAST_STEP } phys_pair_push;

// Which way the touching normals of a pair point, from a to b, against gravity.
enum { FACING_UP = 1, FACING_DOWN = 2, FACING_SIDEWAYS = 4 };

// Why two solids pass through each other. Such a pair does not touch.
enum {
    EXCUSE_ONE_WAY = 1,  // One came into the other from its open side.
    EXCUSE_FILTERED = 2, // The filter callback said so.
    EXCUSE_MODIFIED = 4, // The modify callback did, in the last step in which it was called.
};

// What events say of a pair where its contacts cannot.
typedef struct phys_report {
    phys_vec3 point;  // On a; for a push between solids, on the older.
    phys_vec3 normal; // From a to b.
    float depth;      // For an enter in this step: how deep it would have gone, or was moved out.
    float impulse;
    float speed; // Of approach, for an enter or a hit in this step.
} phys_report;

// Two colliders whose boxes overlap. Side b is dynamic if either is, and otherwise not static.
typedef struct phys_pair {
    alignas(64) uint32_t states[2];
    float swings[2];
    uint8_t kind, state, push; // A phys_pair_kind, phys_pair_state and phys_pair_push.
    bool touching;
    bool anchored;           // Side a is not dynamic.
    bool concave;            // One side is a mesh.
    bool rocks;              // A side may rock on a curved surface.
    bool foreseen;           // Its report has a depth.
    uint8_t wanted_contacts; // Its list is brought to this length after each pass.
    uint32_t first_contact;
    float gap;   // Signed. Without contacts it is a bound, kept up as the bodies move.
    float slack; // How far the bodies may yet move before the contacts are found again.
    union {
        phys_vec3 axis;  // With no contacts: if not zero, the shapes are `gap` apart along it.
        phys_vec3 shift; // With contacts: b's net motion from a since they were found.
    };
    float intrusion; // Overlap that an edit made, and that is yet to be moved apart.
    uint32_t colliders[2];
    uint8_t facing;        // Of a ghost pair; contacts tell their own.
    uint8_t pushed_facing; // Of the pushes that `push` stands for.
    uint8_t excuses;       // EXCUSE_* bits.
    bool special;          // A side has traits or materials that bear on its contacts.

    phys_vec3 turns[2]; // Each side's net turn since the contacts were found.
    phys_manifold_cache cache;
    uint32_t next[2], previous[2]; // In each collider's list, as pair_end() gives them.
    uint32_t active_index;         // PHYS_NONE while both sides rest.
    uint32_t entered;              // The step of its enter; only differences matter.
    phys_report report;
} phys_pair;

// A pair as seen from one of its colliders, or a joint from one of its bodies.
static inline uint32_t pair_end(uint32_t pair, uint32_t side) { return 2 * pair + side; }
static inline uint32_t end_pair(uint32_t end) { return end / 2; }
static inline uint32_t end_side(uint32_t end) { return end % 2; }

enum { JOINT_NO_COLOUR = UINT8_MAX };

// A joint as it was asked for. The solver's phys_joint has the slot of the same number.
typedef struct phys_joint_record {
    uint64_t user;
    uint32_t generation;
    uint32_t serial;               // Counts the joints' creations.
    uint32_t bodies[2];            // The second is PHYS_NONE for the world.
    uint32_t next[2], previous[2]; // In each body's list, newest first.
    uint8_t type;                  // A phys_joint_type.
    uint8_t colour;                // JOINT_NO_COLOUR unless a body is dynamic.
    bool collide;
    bool has_frames; // Whether the caller gave them.
    uint32_t watched_index;
    phys_pose frames[2]; // In each body's frame: the anchor, and x along the axis.
    phys_joint_limits limits;
    phys_joint_motor motor;
    phys_joint_spring spring;
    float cone, break_force, break_torque;
    float length; // Between the anchors, at creation.
} phys_joint_record;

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
