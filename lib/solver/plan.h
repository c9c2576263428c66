// The order of a step's solver work. Islands are packed into batches small enough to stay in one
// core's cache through every sub-step; a batch's constraints are sorted by colour into bundles of
// one vector's width. None of this shows in a result, so it may follow the lanes and the threads.
#ifndef PHYS_SOLVER_PLAN_H
#define PHYS_SOLVER_PLAN_H

#include "base/sort.h"
#include "base/team.h"
#include "solver/islands.h"

enum {
    PHYS_MAX_LANES = 8,
    // A batch's bodies sit in numbered seats. Seat 0 is the static body; the real ones start a
    // whole vector later.
    PHYS_STATIC_SEAT = 0,
    PHYS_FIRST_SEAT = PHYS_MAX_LANES,
};

// A constraint's place in a batch.
typedef struct phys_entry {
    uint32_t a, b; // Seats.
    uint32_t item;
} phys_entry;

typedef struct phys_bundle {
    uint32_t first_entry;
    uint32_t offset; // Of its data in the batch's workspace, in vectors.
    uint8_t count;
    uint8_t kind; // For contacts, the most points in any lane.
} phys_bundle;

typedef struct phys_batch {
    // Members are the motion states in seat order. Ghosts follow: a private copy of a kinematic
    // body for each edge to one, so that no constraint has to avoid writing to it.
    uint32_t first_member, state_count, ghost_count;
    uint32_t first_edge, edge_count; // Also where its entries and bundles start.
    uint32_t bundle_count;
    uint32_t vectors; // The size of its bundles' data.
    uint32_t refinement, care;
    bool has_small_island; // One with edges, that may be refined.
    bool shared;           // Too large for one thread: all work on it, colour by colour.
    uint32_t colour_ends[PHYS_COLOURS]; // Among its bundles.
} phys_batch;

// How a width of kernel wants its bundles.
typedef struct phys_bundle_format {
    uint32_t lanes;
    uint32_t vectors[PHYS_EDGE_KINDS];
} phys_bundle_format;

typedef struct phys_plan {
    ARRAY(phys_batch) batches;
    phys_index_array members;
    phys_index_array seats; // By motion state.
    phys_index_array edges; // Grouped by batch.
    ARRAY(phys_entry) entries;
    ARRAY(phys_bundle) bundles;
    phys_keyed_array overflow;
    uint32_t width; // The number of threads that it was made for.
} phys_plan;

bool phys_plan_make(phys_heap *heap, phys_plan *plan, phys_team *team, const phys_graph *graph,
                    phys_islands *islands, const phys_index_array *awake,
                    const phys_bundle_format *format);
void phys_plan_free(phys_heap *heap, phys_plan *plan);

#endif
