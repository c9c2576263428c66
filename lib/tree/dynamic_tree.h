// A wide bounding-volume tree over boxes that come, move and go. Each box belongs to an item: a
// small integer of the caller's. The tree's layout must never show in a result.
#ifndef PHYS_TREE_DYNAMIC_TREE_H
#define PHYS_TREE_DYNAMIC_TREE_H

#include "tree/build.h"

// Empty when zeroed.
typedef struct phys_dynamic_tree {
    phys_tree nodes;         // For the walks of tree/walk.h.
    phys_index_array places; // Each item's node * PHYS_TREE_WIDTH + slot, or PHYS_NONE.
    uint32_t item_count;
    uint32_t free_node; // The first of a list through `place`. The root is never free: 0 is none.
    uint32_t depth;     // No path is longer.

    // What decides when to build the tree anew.
    double area;         // Of all nodes but the root: what a walk costs.
    double least_area;   // Since the last build.
    double waste;        // What walks have lost to the excess since then, counted in walks.
    uint32_t edits;      // Since the last maintenance.
    uint32_t built_size; // How many items the last build had.
    uint32_t kept_size;  // And how many the last maintenance.
    bool is_restless;    // Whether items move or go. If so, more builds will come.
    phys_tree_builder builder;
} phys_dynamic_tree;

void phys_dynamic_tree_free(phys_heap *heap, phys_dynamic_tree *tree);

// False, with nothing changed, if out of memory.
bool phys_dynamic_tree_insert(phys_heap *heap, phys_dynamic_tree *tree, uint32_t item,
                              phys_aabb box);

// These two never allocate, and are cheap enough for thousands of calls a step.
void phys_dynamic_tree_remove(phys_dynamic_tree *tree, uint32_t item);
void phys_dynamic_tree_move(phys_dynamic_tree *tree, uint32_t item, phys_aabb box);

// Moves many items a short way, and refits each node once. Nothing else may be done with the tree
// between the first shift and the refit.
void phys_dynamic_tree_shift(phys_dynamic_tree *tree, uint32_t item, phys_aabb box);
void phys_dynamic_tree_refit(phys_dynamic_tree *tree);

// Called once a step: restores the quality that edits have cost, if that is worth its time. It does
// nothing for an unchanged tree, allocates nothing once steady, and copes with having no memory.
void phys_dynamic_tree_maintain(phys_heap *heap, phys_dynamic_tree *tree);

// Visits each item whose box overlaps `box`, in any order. Safe from many threads.
void phys_dynamic_tree_query(const phys_dynamic_tree *tree, phys_aabb box,
                             void (*visit)(void *context, uint32_t item), void *context);

static inline bool dynamic_tree_holds(const phys_dynamic_tree *tree, uint32_t item) {
    return item < tree->places.count && tree->places.items[item] != PHYS_NONE;
}

// Whether the links and boxes are consistent, and the box that is stored for an item.
bool phys_dynamic_tree_is_valid(const phys_dynamic_tree *tree);
phys_aabb phys_dynamic_tree_box(const phys_dynamic_tree *tree, uint32_t item);

#endif
