// The order of a step's solver work. Islands are packed into batches small enough to stay in one
// core's cache through every sub-step; a batch's constraints are sorted by colour into wide ones of
// one vector's width. None of this shows in a result, so it may follow the lanes and the threads.
#ifndef PHYS_SOLVER_PLAN_H
#define PHYS_SOLVER_PLAN_H

#include "base/team.h"
#include "solver/islands.h"
#include "solver/trees.h"

enum {
    PHYS_MAX_LANES = 16,
    PHYS_ALL_LANES = (1 << PHYS_MAX_LANES) - 1, // As bits.
    // A batch numbers its solver bodies. The first is the static body; the real ones start a whole
    // vector later.
    PHYS_STATIC_BODY = 0,
    PHYS_FIRST_BODY = PHYS_MAX_LANES,
};

// A constraint's place in a batch.
typedef struct phys_entry {
    uint32_t a, b; // Solver bodies.
    uint32_t item;
} phys_entry;

// Constraints of one kind that share no dynamic body, one in each lane.
typedef struct phys_wide {
    uint32_t first_entry; // Among its batch's.
    uint32_t offset;      // Of its data in the batch's workspace, in vectors.
    uint8_t count;
    uint8_t kind;      // For contacts, the greatest in any lane.
    bool in_tree;      // Whether its joints are solved directly.
    bool linked;       // Whether that is in linkages.
    bool begins_stage; // Of the trees: whether it must wait for those before it.
} phys_wide;

typedef struct phys_batch {
    // Members are the motion states of its solver bodies. A kinematic body has a copy of its own
    // for each edge to it, after the rest, so that no constraint has to avoid writing to it.
    uint32_t first_member, state_count, copy_count;
    uint32_t first_edge, edge_count; // Also where its entries and wide constraints start.
    uint32_t tree_edges, tree_wides; // These come first, leaves first.
    uint32_t wide_count;
    uint32_t first_coupling;
    uint32_t linkage_cells; // In all its linkages' matrices.
    uint32_t vectors;       // The size of its wide constraints' data.
    uint8_t halvings;       // Of its islands' sub-steps.
    bool tracks;            // Whether it has a tracked contact.
    bool has_rows;          // Whether it has a joint that is more than a plain ball on a loop.
    bool shared;            // Too large for one thread: all work on it, by colour.
    uint32_t colour_ends[PHYS_COLOURS]; // Among its wide constraints.
} phys_batch;

// How many of its sub-steps make one of the usual length.
static inline float batch_parts(const phys_batch *batch) { return (float)(1u << batch->halvings); }

// How a width of kernel wants its wide constraints.
typedef struct phys_wide_format {
    uint32_t lanes;
    uint32_t vectors[PHYS_EDGE_KINDS]; // By kind, outside a tree.
    uint32_t tree_vectors;
} phys_wide_format;

typedef struct phys_plan {
    phys_trees trees;
    const phys_islands *islands; // Those that it was made for.
    ARRAY(phys_batch) batches;
    phys_index_array members;
    phys_index_array copied_for; // By member, for a copy: its contact, or PHYS_NONE for a joint.
    phys_index_array bodies;     // By motion state: its solver body.
    phys_index_array edges;      // Grouped by batch.
    ARRAY(phys_entry) entries;
    ARRAY(phys_wide) wides;
    phys_keyed_array overflow;
    uint32_t width; // The number of threads that it was made for.
} phys_plan;

bool phys_plan_make(phys_heap *heap, phys_plan *plan, phys_team *team, phys_graph *graph,
                    phys_islands *islands, const phys_index_array *awake,
                    const phys_wide_format *format);
void phys_plan_free(phys_heap *heap, phys_plan *plan);

// Runs a loop over a batch's wide constraints, but for its trees: on a team's threads one colour at
// a time, or with no team all at once.
void phys_split_by_colour(phys_team *team, const phys_batch *batch, uint32_t grain, phys_loop *loop,
                          void *context);

#endif
