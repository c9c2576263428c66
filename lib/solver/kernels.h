// What the solver's driver and its vector kernels share. The kernels exist once for each width.
#ifndef PHYS_SOLVER_KERNELS_H
#define PHYS_SOLVER_KERNELS_H

#include "solver/plan.h"
#include "solver/tuning.h"

// A linear and an angular vector: a solver body's velocity, displacement or impulse.
typedef struct phys_spatial {
    alignas(32) phys_vec3 linear;
    union {
        float pull;    // Of a coasting velocity: see MOST_PULL. Joints add to it.
        float changed; // Of a displacement: 1 if contacts must read the inertia again.
    };
    phys_vec3 angular;
    float impact_time; // Of a displacement: that of its last impact, as a share of the sub-step.
} phys_spatial;

// Kernels read and write these runs of fields as eight floats.
#define EIGHT_FLOATS(type, first, last)                                                            \
    _Static_assert(offsetof(type, last) + sizeof((type *)0)->last - offsetof(type, first) ==       \
                       sizeof(float[8]),                                                           \
                   #type ": " #first " to " #last)
EIGHT_FLOATS(phys_motion_state, velocity, angular_damping);
EIGHT_FLOATS(phys_motion_state, inverse_inertia, max_speed);
EIGHT_FLOATS(phys_motion_state, acceleration, falls);
EIGHT_FLOATS(phys_motion_state, rotation, burden);
EIGHT_FLOATS(phys_outcome, velocity, stiffening);
EIGHT_FLOATS(phys_contact, separations, impulses);
EIGHT_FLOATS(phys_contact, friction_impulse, rolling_impulse.y);
EIGHT_FLOATS(phys_contact, normal, restitution);
_Static_assert(offsetof(phys_motion_state, ballast) + sizeof(float[4]) <= sizeof(phys_motion_state),
               "kernels read four floats from the ballast on");

// As constraints are to use it now.
typedef struct phys_solver_mass {
    alignas(32) phys_sym3 inverse_inertia;
    float inverse_mass;
    float burden; // At least its own mass, if it is dynamic.
} phys_solver_mass;

// The 6x6 inverse inertia of a body with the joints below it in its tree, in six groups of four.
typedef struct phys_mobility {
    alignas(32) float groups[6][4];
} phys_mobility;

typedef struct phys_solver_settings {
    uint32_t substeps;
    float substep;      // (s)
    float contact_hz;   // The frequency of a contact's spring.
    float bounce_speed; // The least approach that may bounce (m/s).
} phys_solver_settings;

// A body between two sub-steps.
typedef struct phys_body_progress {
    phys_spatial moved, velocity;
    phys_quat rotation; // Only if it is awake.
} phys_body_progress;

// How much faster b will move past a, half way through a sub-step, than their velocities show at a
// contact's points as they are. A point that rolls moves on, and a free spin precesses. To hold the
// contact still there keeps the energy of rolling (McLachlan and Perlmutter 2006).
typedef struct phys_lead {
    phys_vec3 before, after; // For the velocities before the move, and for those after it.
} phys_lead;

// What the solver asks of the rest of the step, from many threads.
typedef struct phys_solver_hooks {
    // Before every sub-step, this is shown each tracked contact, up to date, and both of its
    // bodies. If they have `moved`, it may rewrite the contacts of that pair for those poses, and
    // mark them CONTACT_REFOUND. It gives the contact's lead.
    phys_lead (*track)(void *context, uint32_t contact, const phys_body_progress sides[2],
                       float substep, bool moved);
    // Each contact with an awake kinematic body meets a copy of its own, whose motion is dropped
    // afterwards. If this is set, it may give that copy a mass, a velocity and an acceleration.
    void (*stand_in)(void *context, uint32_t contact, float substep, phys_motion_state *copy);
    void *context;
} phys_solver_hooks;

// One batch while it is being solved.
typedef struct phys_workspace {
    phys_solver_settings settings;
    const phys_batch *batch;
    phys_solver_hooks hooks;
    const uint32_t *copied_for; // By member; see phys_plan.
    const uint32_t *members;
    const phys_entry *entries;
    const phys_wide *wides;
    const phys_plan *plan;
    phys_graph *graph;
    const phys_islands *islands;
    phys_delta_pose *deltas;
    phys_outcome *outcomes;
    atomic_bool *hurried; // Is raised if a joint is.

    // By solver body.
    phys_spatial *velocities, *displacements;
    // The velocity without this sub-step's constraint impulses. What those did is done again at the
    // start of the next, which warm starts it with no pass over the constraints.
    phys_spatial *coasting;
    phys_spatial *moves; // By which they advance: `velocities`, with any split impulse.
    phys_quat *rotations;
    phys_solver_mass *masses;
    uint8_t *position_locks;
    _Atomic uint32_t *next_burdens; // The bits of floats.
    // Only with trees: what the joints below a body do to it, and what those above it do.
    phys_mobility *mobilities;
    phys_spatial *from_below, *from_above;
    double *linkage_data;

    void *body_data, *wide_data, *impact_data;
    phys_lead *leads;    // By entry, if the batch `tracks`.
    uint32_t *unsettled; // By wide constraint: what its last pass gave.
    float time;          // For which the bodies have moved (s).
    float relaxation;    // The factor of successive over-relaxation, while iterating.
    bool careful;        // See BOLD_GUESSES.
    bool unbiasing;      // Whether those iterations follow PHYS_UNBIAS.
    float impact_times[PHYS_MAX_LANES]; // What PHYS_FIND_IMPACTS found.
    atomic_bool elastic;                // Whether any contact is.
    atomic_bool locked;                 // Whether any body has a position lock.
    atomic_bool strung;                 // Whether any joint is a rod or a rope.
    atomic_bool torn;                   // Whether PHYS_UNBIAS would give any lane.
} phys_workspace;

// Work on a range of groups of solver bodies, one vector each.
typedef enum phys_body_pass {
    PHYS_BODIES_LOAD,
    PHYS_BODIES_ACCELERATE,
    PHYS_BODIES_ADVANCE,
    PHYS_BODIES_STORE,
} phys_body_pass;

// Work on wide constraints. For a tree, the three that solve go from the leaves to the root, and
// must be followed by PHYS_DESCEND the other way.
typedef enum phys_pass {
    PHYS_PREPARE,
    PHYS_WARM_START,
    PHYS_SOLVE_BIASED,  // With the springs that remove error.
    PHYS_SOLVE_RELAXED, // Without them, so that removing error leaves no velocity.
    PHYS_SOLVE_IMPACT,  // For impulses of its own, which no sub-step starts from.
    PHYS_DESCEND,
    PHYS_REFACTOR, // For a tree, or a joint on a loop, whose limits or motors were misjudged.
    PHYS_REFINE,   // For a tree: the biased solve again, with its arcs from the solved velocities.
    PHYS_UNBIAS,   // Drops the trees' corrections. Gives the lanes in which they were fast.
    PHYS_TAUTEN,   // For rods and ropes: what their tension does to their sideways motion.
    PHYS_SNAP,     // For joints in the shortest sub-steps: the same, to their bodies' spins.
    PHYS_STORE,
    PHYS_RELOAD, // Takes in the tracked contacts that were found again.

    PHYS_FIND_IMPACTS,  // Gives the elastic contacts that close in this sub-step.
    PHYS_BEGIN_IMPACT,  // For those.
    PHYS_JOIN_IMPACT,   // For what one reaches. Gives the lanes that take part.
    PHYS_RESTITUTE,     // Adds the impulse of expansion to that of compression.
    PHYS_FINISH_IMPACT, // For all that took part.
} phys_pass;

// A solve gives the lanes that it left unsettled as bits, and from this bit on, those of them that
// are flagged. A joint then needs PHYS_REFACTOR, and a contact deserves SUPPORT_ITERATIONS.
enum { PHYS_FLAGGED = PHYS_MAX_LANES };

#define FOR_LANES(lane, bits)                                                                      \
    for (uint32_t left_ = (bits), lane; left_ && ((lane) = (uint32_t)__builtin_ctz(left_), true);  \
         left_ &= left_ - 1)

// A wide constraint's part in one iteration.
typedef struct phys_turn {
    uint32_t wide;
    uint32_t lanes; // Those that are due; or once it is solved, what that gave.
} phys_turn;

typedef struct phys_kernels {
    phys_wide_format format;
    uint32_t body_vectors;   // The size of one group's data.
    uint32_t impact_vectors; // And of what one wide contact needs for impacts.
    void (*run_bodies)(phys_workspace *space, phys_body_pass pass, uint32_t begin, uint32_t end);
    // Every lane of a range of wide constraints.
    void (*run_wides)(phys_workspace *space, phys_pass pass, uint32_t begin, uint32_t end);
    // Some lanes of one, as bits.
    uint32_t (*run_lanes)(phys_workspace *space, phys_pass pass, uint32_t wide, uint32_t lanes);
    // The same for many, in order.
    void (*run_turns)(phys_workspace *space, phys_pass pass, phys_turn *turns, uint32_t count);
} phys_kernels;

phys_kernels phys_kernels_x4(void);
phys_kernels phys_kernels_x8(void);
phys_kernels phys_kernels_x16(void);

static inline const phys_entry *entries_of(const phys_workspace *space, const phys_wide *wide) {
    return &space->entries[wide->first_entry];
}

// The bits of floats that are not negative are in their order.
static inline void raise_burden(_Atomic uint32_t *burden, float to) {
    uint32_t bits, old = atomic_load_explicit(burden, memory_order_relaxed);
    memcpy(&bits, &to, sizeof bits);
    while (old < bits && !atomic_compare_exchange_weak(burden, &old, bits)) {
    }
}

// Gauss-Seidel alone needs about as many iterations as the ratio of the masses. Over-relaxation
// that rises towards 2 needs about the root of that, whatever the ratio is (Young 1954).
static inline float relaxation_at(uint32_t iteration) {
    return 2 - RELAXATION_RISE / (float)(iteration + RELAXATION_RISE);
}

static inline bool has_position_locks(const phys_workspace *space) {
    return atomic_load_explicit(&space->locked, memory_order_relaxed);
}

// Constraints push a body as if it were free, and what its locks take is then removed.
static inline void hold_body(phys_workspace *space, uint32_t body) {
    unsigned locks = space->position_locks[body];
    if (locks) {
        space->velocities[body].linear = vec3_unlocked(locks, space->velocities[body].linear);
        space->coasting[body].linear = vec3_unlocked(locks, space->coasting[body].linear);
    }
}

static inline uint32_t state_of(const phys_workspace *space, uint32_t body) {
    return body == PHYS_STATIC_BODY ? PHYS_STATIC_STATE : space->members[body - PHYS_FIRST_BODY];
}

#endif
