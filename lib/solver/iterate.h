// Extra iterations, spent only where the residual is. A constraint that its last solve left
// unsettled is solved again, with all that act on its bodies, until none is or its budget is spent.
// Which are solved, and in what order, follows from the graph and its colours alone, so neither an
// island's size nor the width of a vector shows in the result.
#ifndef PHYS_SOLVER_ITERATE_H
#define PHYS_SOLVER_ITERATE_H

#include "solver/kernels.h"

// A set of a batch's constraints.
typedef struct phys_lane_set {
    uint16_t *lanes; // By wide constraint.
    uint64_t *wides; // A bit for each that has any.
} phys_lane_set;

typedef struct phys_body_links {
    uint32_t first;      // Its first end; those of a tree's joints are all listed at the root.
    uint32_t first_tree; // That list, at a root.
    uint32_t root;       // Of its tree, or PHYS_NONE.
    uint32_t visit;      // The last in which its constraints were added to a set.
    _Atomic uint32_t tree_visit; // And its tree's, which threads may reach by different bodies.
    float burden;                // The heaviest mass that an unsettled constraint has tied it to.
} phys_body_links;

// One body of one constraint.
typedef struct phys_constraint_end {
    uint32_t place; // PHYS_MAX_LANES times the wide constraint, plus the lane.
    uint32_t next;
} phys_constraint_end;

// What one thread has found to be due in the next iteration.
typedef struct phys_agenda {
    phys_lane_set next;
    phys_lane_set misjudged; // To be factored again before they are next solved.
} phys_agenda;

typedef struct phys_iterator {
    phys_workspace *space;
    const phys_kernels *kernels;
    phys_team *team; // Or null.
    phys_turn *turns;
    bool linked; // The lists are made when they are first needed.
    phys_body_links *bodies;
    phys_constraint_end *ends; // Two for each edge.
    uint32_t visit;
    phys_lane_set due;
    uint32_t agenda_count;
    phys_agenda agendas[PHYS_MAX_THREADS]; // By worker. Between sweeps, all is on the first.
} phys_iterator;

static inline uint32_t set_words(const phys_batch *batch) { return (batch->wide_count + 63) / 64; }

static inline void set_add(phys_lane_set set, uint32_t wide, uint32_t lanes) {
    set.lanes[wide] |= (uint16_t)lanes;
    set.wides[wide / 64] |= (uint64_t)(lanes != 0) << wide % 64;
}

// The first wide constraint in the set from `wide` on, or PHYS_NONE.
static inline uint32_t set_next(phys_lane_set set, const phys_batch *batch, uint32_t wide) {
    for (uint32_t word = wide / 64; word < set_words(batch); word++, wide = 0) {
        uint64_t bits = set.wides[word] >> wide % 64 << wide % 64;
        if (bits) {
            return 64 * word + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return PHYS_NONE;
}

// Removes a wide constraint's lanes, and gives them.
static inline uint32_t set_take(phys_lane_set set, uint32_t wide) {
    uint32_t lanes = set.lanes[wide];
    set.lanes[wide] = 0;
    set.wides[wide / 64] &= ~((uint64_t)1 << wide % 64);
    return lanes;
}

#define FOR_SET(wide, set, batch)                                                                  \
    for (uint32_t wide = set_next(set, batch, 0); (wide) != PHYS_NONE;                             \
         (wide) = set_next(set, batch, (wide) + 1))

// Adds to `next` all that act on a body, or on the bodies of some constraints.
void phys_iterator_visit(phys_iterator *iterator, uint32_t body);
void phys_iterator_disturb(phys_iterator *iterator, uint32_t wide, uint32_t lanes);

// Makes `next` the set that is `due`, which must be empty. False if that is empty too.
bool phys_iterator_turn(phys_iterator *iterator);

// Solves what is due once, as the iteration of this number, and leaves in `next` what is disturbed.
void phys_iterator_sweep(phys_iterator *iterator, phys_pass pass, uint32_t iteration);

// Follows up a solve of every constraint.
void phys_iterate(phys_iterator *iterator, phys_pass pass);

#endif
