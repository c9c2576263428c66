// Memory that a step reuses, so that a steady one allocates nothing. None of it outlasts the step.
#ifndef PHYS_WORLD_SCRATCH_H
#define PHYS_WORLD_SCRATCH_H

#include "base/sort.h"
#include "solver/islands.h"
#include "world/records.h"

typedef struct phys_collider_pair {
    uint32_t a, b;
} phys_collider_pair;

// A hard impact that is foreseen for a dynamic body.
typedef struct phys_strike {
    phys_vec3 approach; // How far the body moves before it.
    float time;         // As a share of the step.
    phys_vec3 normal;   // From the pair's side a to its side b.
    phys_vec3 arm;      // To the point, from the body's centre of mass.
    uint32_t body, pair;
} phys_strike;

// Where the first blow that is foreseen for a body turns it off its path.
typedef struct phys_corner {
    phys_vec3 approach; // How far the body moves before it.
    float time;         // As a share of the step.
    uint32_t sending;   // 1 + its last place in the scratch's `sent`, or 0.
} phys_corner;

// Threads change only their own pair or body. Whatever else they want done they list here, and the
// leader then does it, in the order of the colliders' ages wherever order matters.
typedef struct phys_worker {
    alignas(64) phys_index_array moved; // Colliders with a new box.
    ARRAY(phys_collider_pair) found;    // New pairs.
    phys_index_array parted;            // Pairs whose sides can no longer meet.
    phys_keyed_array resized;           // Pairs that want more or fewer contacts.
    ARRAY(phys_contact) extra_contacts; // For those.
    phys_index_array toggled;           // Pairs that began or ceased to touch.
    phys_index_array retired;           // Pairs whose sides both rest.
    phys_index_array woken;             // Motion states.
    phys_index_array turned;            // Those of kinematic bodies with joints.
    ARRAY(phys_touch_note) notes;
    ARRAY(phys_strike) strikes;
    phys_index_array blows;    // Pairs in which one body may send the other far.
    phys_keyed_array rebounds; // Motion states that may bounce far, as keys.
    phys_keyed_array missed;   // For the scratch's list.

    phys_index_array marks; // By collider slot: what its present task has learnt of each.
    uint32_t last_mark;
    phys_aabb kinematic; // Its share of phys_kinematic_bounds().
    uint64_t overlaps;   // That its searches have met between different bodies, paired or not.
    bool any_drowsy;     // Whether some body has rested long enough to sleep.
    bool diverged;
    phys_status status;
} phys_worker;

// A body that is being moved out of overlap, and a contact that says how.
typedef struct phys_shift {
    phys_vec3 offset;
    float inverse_mass;
    uint32_t state;
} phys_shift;

typedef struct phys_shift_rule {
    phys_vec3 normal;
    float wanted;  // The least by which b must move along the normal, relative to a.
    float effort;  // What it has applied so far.
    uint32_t a, b; // Among the shifts.
    uint32_t pair;
} phys_shift_rule;

typedef enum phys_kept_kind { KEPT_TRACKED, KEPT_AXES, KEPT_COUPLING } phys_kept_kind;

// A copy of what a solve changes, beyond the results that the solver keeps itself.
typedef struct phys_kept {
    phys_kept_kind kind;
    uint32_t slot;
    uint32_t state; // Of a dynamic body that it acts on.
    union {
        struct {
            phys_contact contact;
            phys_pair pair;
        };
        phys_joint_axes axes;
        struct {
            phys_coupling coupling;
            phys_joint_memory gear;
        };
    };
} phys_kept;

typedef struct phys_scratch {
    ARRAY(phys_worker) workers;
    phys_index_array moved;     // Colliders to search around.
    phys_index_array queued;    // Pairs to measure again.
    phys_index_array sent;      // Motion states that blows have given a new prediction.
    ARRAY(phys_corner) corners; // By motion state, as far as the last that has been sent.
    phys_keyed_array sorted;
    phys_keyed_array rebounds;   // Those of all the workers.
    phys_keyed_array missed;     // Pairs of colliders that met unforeseen, as a value and a detail.
    phys_keyed_array changed;    // Bodies that may belong on the list of changes.
    uint32_t immersed;           // How many of the awake bodies have been tried against fluids.
    float longest_move;          // That is predicted of any body, while wheels are being cast (m).
    uint32_t steps_untidy;       // Since the active pairs were last put in order.
    uint32_t steps_unordered;    // And the awake bodies.
    phys_index_array pair_order; // For sorting the active pairs.
    ARRAY(phys_strike) bends;    // The first strike of each body, the oldest body first.
    ARRAY(phys_shift) shifts;
    ARRAY(phys_shift_rule) shift_rules;
    phys_index_array shift_of_state;
    ARRAY(phys_kept) kept;
    ARRAY(phys_hit_site) hit_sites; // By pair slot, if the world raises hits.
    phys_index_array hitting;       // The pairs whose hits are yet to be raised.
    phys_walker_scratch walkers;
} phys_scratch;

// Empties every worker's lists, as after a step that was cut short.
void phys_scratch_clear(phys_scratch *scratch);
void phys_scratch_free(phys_heap *heap, phys_scratch *scratch);

#endif
