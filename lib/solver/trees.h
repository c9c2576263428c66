// The joints that lie on no loop of dynamic bodies, in an order in which they can be eliminated
// with no fill: leaves first (Baraff 1996). A joint to something immovable is a leaf.
#ifndef PHYS_SOLVER_TREES_H
#define PHYS_SOLVER_TREES_H

#include "base/sort.h"
#include "solver/graph.h"

// A joint is eliminated into its parent body, after all the other joints of its child.
enum {
    TREE_PARENT_IS_A = 1, // These name the joint's own sides.
    TREE_FIRST_OF_A = 2,  // No earlier joint has been eliminated into that body.
    TREE_FIRST_OF_B = 4,
    TREE_LAST_OF_PARENT = 8, // No later joint has the parent as either side.
    TREE_REDUNDANT = 16,     // It is one of several that tie its tree to something immovable.
};

typedef struct phys_tree_joint {
    uint32_t root;  // The motion state that is eliminated last; PHYS_NONE for a joint on a loop.
    uint32_t stage; // Joints of one stage share no dynamic body, and are of one kind.
    uint8_t flags;
    bool slack; // A rope that is not expected to pull. It closes no loop, and is solved apart.
} phys_tree_joint;

typedef struct phys_tree_body {
    uint32_t degree, joints; // Of the joints that it has left: how many, and their slots, XORed.
    uint32_t round;          // In which it became a leaf.
    uint32_t root;
    uint32_t anchors; // At a root: how many joints tie its tree to something immovable.
    bool has_children;
} phys_tree_body;

typedef struct phys_trees {
    phys_keyed_array order;        // Values are joints' slots, and details their parents.
    ARRAY(phys_tree_joint) joints; // By slot; set for those in the graph.
    ARRAY(phys_tree_body) bodies;  // By motion state, while the trees are being found.
    phys_index_array leaves, ropes;
    float step;
} phys_trees;

// The order follows from the graph's shape and colours alone.
bool phys_trees_find(phys_heap *heap, phys_trees *trees, const phys_graph *graph);

// Marks the graph's joints as changed if a rope has gone slack or is about to pull.
void phys_trees_review(phys_trees *trees, phys_graph *graph, float step);
void phys_trees_free(phys_heap *heap, phys_trees *trees);

static inline bool trees_hold(const phys_trees *trees, const phys_edge *edge) {
    return edge->kind >= PHYS_EDGE_JOINT && trees->joints.items[edge->item].root != PHYS_NONE;
}

#endif
