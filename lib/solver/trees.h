// The joints that lie on no loop of dynamic bodies, in an order in which they can be eliminated
// with no fill: leaves first (Baraff 1996). A joint to something immovable is a leaf.
//
// Joints that hang together are a linkage instead if they are few, and have a loop or a gear among
// them, or a motor that their ties to the ground could jam. That is solved as one system, and
// otherwise takes the place of a tree.
#ifndef PHYS_SOLVER_TREES_H
#define PHYS_SOLVER_TREES_H

#include "base/sort.h"
#include "solver/islands.h"

// A joint is eliminated into its parent body, after all the other joints of its child.
enum {
    TREE_PARENT_IS_A = 1, // These name the joint's own sides.
    TREE_FIRST_OF_A = 2,  // No earlier joint has been eliminated into that body.
    TREE_FIRST_OF_B = 4,
    TREE_LAST_OF_PARENT = 8, // No later joint has the parent as either side.
    TREE_REDUNDANT = 16,     // It is one of several that tie its tree to something immovable.
    TREE_LINKED = 32, // It is in a linkage, whose last joint counts as the last of its parent.
    TREE_OPEN = 64,   // Its tree has one such tie at most, so the ground closes no loop in it.
};

typedef struct phys_tree_joint {
    uint32_t root;  // The motion state that is eliminated last; PHYS_NONE for a joint on a loop.
    uint32_t stage; // Joints of one stage share no dynamic body, and are of one kind.
    uint32_t next, wide; // In a linkage: the next of its joints, and its own place in the batch.
    float strength;      // The greatest joint_strength() of those that it hangs together with.
    uint16_t places[2];  // In a linkage: each side's in the front, from 1; 0 if it is not dynamic.
    uint8_t lane;
    uint8_t flags;
    phys_halvings halvings;
    bool slack; // A rope that is not expected to pull. It closes no loop, and is solved apart.
} phys_tree_joint;

// By a gear's place among the couplings.
typedef struct phys_tree_gear {
    uint32_t slot, next;
    bool linked;
} phys_tree_gear;

typedef struct phys_linkage {
    uint32_t first_joint, first_gear;
    uint32_t rows, free_rows, anchors;
    uint32_t front_rows; // The most that may be free, and its gears.
    uint16_t places;     // The most bodies that its front holds at once: see linkage_lanes.h.
    uint32_t offset;     // Of its cells, among those of its batch.
} phys_linkage;

// The freedoms of a body; and the doubles that a row of a linkage needs, beside its factor.
enum { PHYS_FREEDOMS = 6, LINKAGE_ROW_CELLS = 26 };

// Of its front, in whole groups of four.
static inline uint32_t linkage_width(const phys_linkage *linkage) {
    return (linkage->front_rows + PHYS_FREEDOMS * (uint32_t)linkage->places + 3) / 4 * 4;
}

static inline uint32_t linkage_cells(const phys_linkage *linkage) {
    uint32_t width = linkage_width(linkage);
    return linkage->rows * (LINKAGE_ROW_CELLS + width) + (width + 1) * width;
}

typedef struct phys_tree_body {
    uint32_t degree, joints; // Of the joints that it has left: how many, and their slots, XORed.
    uint32_t round;          // In which it became a leaf.
    uint32_t root;
    uint32_t anchors; // At a root: how many joints tie its tree to something immovable.
    uint16_t place;   // In the front of its linkage.
    bool has_children;
    bool jointed; // It is dynamic, and has a joint that is no slack rope.
    float lever;  // The longest arm of those.

    // Bodies that hang together form a set, whose root has the rest of these.
    uint32_t set;
    float strength;
    bool looped, geared, driven;
    bool actuated; // This is then copied to every body of the set.
    bool levered;  // It has a joint that is no plain ball, or two of those that make a hinge.
    phys_linkage linkage;
} phys_tree_body;

typedef struct phys_trees {
    phys_keyed_array order;        // Values are joints' slots, and details their parents.
    ARRAY(phys_tree_joint) joints; // By slot; set for those in the graph.
    ARRAY(phys_tree_body) bodies;  // By motion state.
    ARRAY(phys_tree_gear) gears;
    phys_keyed_array linked; // The linkages' joints, by age. Details are their roots.
    phys_index_array leaves, ropes;
    float step;
    bool may_hurry; // Whether any joint is more than a plain ball on a loop: see refinement.h.
} phys_trees;

// The order follows from the graph's shape and colours alone.
bool phys_trees_find(phys_heap *heap, phys_trees *trees, const phys_graph *graph);

// The first part of that, which gives the linkages' joints their roots.
bool phys_linkages_find(phys_heap *heap, phys_trees *trees, const phys_graph *graph);

// Puts a linkage's joints, which are listed oldest first, in the order of their elimination.
void phys_linkage_order(phys_trees *trees, const phys_graph *graph, phys_linkage *linkage);

// Marks the graph's joints as changed if its gears have, or a rope has gone slack or is about to
// pull.
void phys_trees_review(phys_trees *trees, phys_graph *graph, float step);
void phys_trees_free(phys_heap *heap, phys_trees *trees);

// A soft weld's leak is its spring, and a joint with no colour has no place in the order.
static inline bool trees_may_hold(const phys_trees *trees, const phys_edge *edge) {
    return edge->kind >= PHYS_EDGE_JOINT && edge->kind != PHYS_EDGE_JOINT + PHYS_FORM_SOFT_WELD &&
           edge->colour != PHYS_OVERFLOW_COLOUR && !trees->joints.items[edge->item].slack;
}

static inline bool trees_hold(const phys_trees *trees, const phys_edge *edge) {
    return edge->kind >= PHYS_EDGE_JOINT && trees->joints.items[edge->item].root != PHYS_NONE;
}

#endif
