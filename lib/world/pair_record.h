// The record of a pair of colliders.
#ifndef PHYS_WORLD_PAIR_RECORD_H
#define PHYS_WORLD_PAIR_RECORD_H

#include "collide/manifold.h"

#include <stdalign.h>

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
    PAIR_LEVEL_AHEAD, // The same, and a cylinder will meet no rise in it either.
    PAIR_STALE,       // A contact is suspended for a miss, or may be tracked.
    PAIR_ROLLING,     // It was level ahead, and may be tracked.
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

// Two colliders that may soon meet. Side b is dynamic if either is, and otherwise not static.
typedef struct phys_pair {
    alignas(64) uint32_t states[2];
    float swings[2];
    uint8_t kind, state, push; // A phys_pair_kind, phys_pair_state and phys_pair_push.
    bool touching;
    bool anchored;   // Side a is not dynamic.
    bool concave;    // One side is a mesh.
    uint8_t rocks;   // On at most how many points a side may rock on a curved surface.
    bool foreseen;   // Its report has a depth.
    bool outlying;   // It is concave, and a side lies far from its centre of mass: see swing.h.
    uint8_t excuses; // EXCUSE_* bits.
    bool modified;   // Within a step: the modify callback has changed its contacts.
    bool hits;       // Within a step: a hit is foreseen, at the report's speed.
    uint32_t first_contact;
    float gap; // Signed. Without contacts it is a bound, kept up as the bodies move.
    union {
        phys_vec3 axis;  // With no contacts: if not zero, the shapes are `gap` apart along it.
        phys_vec3 shift; // With contacts: b's net motion from a since they were found.
    };
    uint32_t colliders[2];
    float slack;     // How far the bodies may yet move before the contacts are found again.
    float intrusion; // Overlap that an edit made, and that is yet to be moved apart.

    // A pair that stays apart, as most do, is seldom read beyond that first cache line.
    uint8_t facing;          // Of a ghost pair; contacts tell their own.
    uint8_t pushed_facing;   // Of the pushes that `push` stands for.
    bool unasked;            // The filter callback has yet to be asked about it.
    uint8_t wanted_contacts; // Its list is brought to this length after each pass.

    phys_manifold_cache cache;
    uint32_t active_index; // PHYS_NONE while both sides rest.
    uint32_t entered;      // The step of its enter; only differences matter.
    phys_report report;
} phys_pair;

// Each side's net turn since a pair's contacts were found.
typedef struct phys_pair_turns {
    phys_vec3 of[2];
} phys_pair_turns;

// Where a pair `hits`. The normal is from a to b.
typedef struct phys_hit_site {
    phys_vec3 point, normal;
} phys_hit_site;

// One end of a pair, in its collider's list. Lists are kept apart from the records, so that a walk
// along one reads little memory.
typedef struct phys_pair_link {
    uint32_t next, previous; // As pair_end() gives them.
    uint32_t other;          // The collider at the far end.
} phys_pair_link;

// A pair as seen from one of its colliders, or a joint from one of its bodies.
static inline uint32_t pair_end(uint32_t pair, uint32_t side) { return 2 * pair + side; }
static inline uint32_t end_pair(uint32_t end) { return end / 2; }
static inline uint32_t end_side(uint32_t end) { return end % 2; }

#endif
