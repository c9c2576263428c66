// Walks over a tree. None allocates, and each visits in the same order at either lane width.
#ifndef PHYS_TREE_WALK_H
#define PHYS_TREE_WALK_H

#include "math/lanes.h"
#include "tree/tree.h"

enum { PHYS_VOLLEY_SIZE = 16 };

// Moving boxes that walk a tree together, by axis and then by member.
typedef struct phys_volley {
    _Alignas(64) float lows[3][PHYS_VOLLEY_SIZE];
    float highs[3][PHYS_VOLLEY_SIZE];
    float motions[3][PHYS_VOLLEY_SIZE];
    float limits[PHYS_VOLLEY_SIZE];
} phys_volley;

// A member with a negative limit meets nothing.
static inline void volley_set(phys_volley *volley, uint32_t member, phys_aabb box, phys_vec3 motion,
                              float limit) {
    volley->lows[0][member] = box.min.x;
    volley->lows[1][member] = box.min.y;
    volley->lows[2][member] = box.min.z;
    volley->highs[0][member] = box.max.x;
    volley->highs[1][member] = box.max.y;
    volley->highs[2][member] = box.max.z;
    volley->motions[0][member] = motion.x;
    volley->motions[1][member] = motion.y;
    volley->motions[2][member] = motion.z;
    volley->limits[member] = limit;
}

static inline phys_aabb volley_box(const phys_volley *volley, uint32_t member) {
    return (phys_aabb){
        {volley->lows[0][member], volley->lows[1][member], volley->lows[2][member]},
        {volley->highs[0][member], volley->highs[1][member], volley->highs[2][member]}};
}

// Is given an item, and a bit for each member that meets it. It may lower the volley's limits.
typedef void phys_volley_visit(void *context, uint32_t item, uint32_t members);

typedef struct phys_tree_walks {
    // Visits each item whose box overlaps `box`.
    void (*box)(const phys_tree *tree, const phys_aabb *box, phys_tree_visit *visit, void *context);

    // Visits each item whose box is met by `box` as that moves by t * `motion`, for t from 0 to
    // `limit`, roughly the earliest first. It allows for an error of a few units in the last place
    // of each number that it is given. Returns the last limit.
    float (*sweep)(const phys_tree *tree, const phys_aabb *box, const phys_vec3 *motion,
                   float limit, phys_tree_narrow *visit, void *context);

    // Does the sweep of each member in one walk, which is quicker if they run close together. If
    // they turn out not to, it gives up part way and returns false.
    bool (*volley)(const phys_tree *tree, const phys_volley *volley, phys_volley_visit *visit,
                   void *context);

    // Visits each item whose box is within `limit` of `box`, roughly the nearest first. Distances
    // are measured after each axis is stretched by a positive factor.
    void (*near)(const phys_tree *tree, const phys_aabb *box, const phys_vec3 *stretch, float limit,
                 phys_tree_narrow *visit, void *context);
} phys_tree_walks;

extern const phys_tree_walks phys_tree_walks_x4, phys_tree_walks_x8;

// `eight_lanes` must be false unless the processor has them.
static inline const phys_tree_walks *tree_walks(bool eight_lanes) {
#if PHYS_HAS_WIDE_LANES
    return eight_lanes ? &phys_tree_walks_x8 : &phys_tree_walks_x4;
#else
    (void)eight_lanes;
    return &phys_tree_walks_x4;
#endif
}

static inline const phys_tree_walks *tree_walks_fastest(void) {
    return tree_walks(lanes_eight_supported());
}

#endif
