// Walks over a tree. None allocates, and each visits in the same order at either lane width.
#ifndef PHYS_TREE_WALK_H
#define PHYS_TREE_WALK_H

#include "math/lanes.h"
#include "tree/tree.h"

typedef struct phys_tree_walks {
    // Visits each item whose box overlaps `box`.
    void (*box)(const phys_tree *tree, const phys_aabb *box, phys_tree_visit *visit, void *context);

    // Visits each item whose box is met by `box` as that moves by t * `motion`, for t from 0 to
    // `limit`, roughly the earliest first. It allows for an error of a few units in the last place
    // of each number that it is given. Returns the last limit.
    float (*sweep)(const phys_tree *tree, const phys_aabb *box, const phys_vec3 *motion,
                   float limit, phys_tree_narrow *visit, void *context);

    // Visits each item whose box is within `limit` of `box`, roughly the nearest first. Distances
    // are measured after each axis is stretched by a positive factor.
    void (*near)(const phys_tree *tree, const phys_aabb *box, const phys_vec3 *stretch, float limit,
                 phys_tree_narrow *visit, void *context);
} phys_tree_walks;

extern const phys_tree_walks phys_tree_walks_x4, phys_tree_walks_x8;

// `eight_lanes` must be false unless the processor has them.
static inline const phys_tree_walks *tree_walks(bool eight_lanes) {
#if PHYS_HAS_EIGHT_LANES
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
