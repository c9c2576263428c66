// The eight-wide bounding-volume tree that meshes and worlds share. Its leaves are the boxes of
// items: small integers of the owner's.
#ifndef PHYS_TREE_TREE_H
#define PHYS_TREE_TREE_H

#include "base/memory.h"

// No path from the root has more than PHYS_TREE_MAX_DEPTH nodes, so walks need no heap.
enum { PHYS_TREE_WIDTH = 8, PHYS_TREE_MAX_DEPTH = 32 };

// Set in a child that is an item, not a node.
#define PHYS_TREE_ITEM 0x80000000u

// Children fill the first `count` slots. The other slots hold AABB_EMPTY.
typedef struct phys_tree_node {
    _Alignas(64) float planes[6][PHYS_TREE_WIDTH]; // Least x, y, z, then greatest x, y, z.
    uint32_t children[PHYS_TREE_WIDTH];
    uint32_t count;
    uint32_t place; // Where its own box is: parent * PHYS_TREE_WIDTH + slot. PHYS_NONE at the root.
    uint32_t stale; // A bit for each child node whose box waits for a refit.
} phys_tree_node;

// The root is the first node. A zeroed tree has none, and is empty.
typedef ARRAY(phys_tree_node) phys_tree;

// Is given an item that a walk has reached.
typedef void phys_tree_visit(void *context, uint32_t item);

// The same, for a walk that narrows as it goes: returns the new limit, which is no more than
// `limit`. Items at exactly the limit are still visited. A negative limit ends the walk.
typedef float phys_tree_narrow(void *context, uint32_t item, float limit);

// The same for two items, one of each tree.
typedef float phys_tree_narrow_pair(void *context, uint32_t item_a, uint32_t item_b, float limit);

#endif
