// Builds a whole tree from the top down, by the surface area heuristic.
#ifndef PHYS_TREE_BUILD_H
#define PHYS_TREE_BUILD_H

#include "tree/tree.h"

// An item and its box, laid out so that each corner loads as a vector.
typedef struct phys_tree_entry {
    _Alignas(16) float low[3];
    uint32_t item;
    float high[3];
    uint32_t bin;
} phys_tree_entry;

// What a build works in, which may be kept for the next. Empty when zeroed.
typedef struct phys_tree_builder {
    ARRAY(phys_tree_entry) entries;
    phys_index_array sizes; // How many items each child holds, depth first.
    uint32_t node_count;    // Of the planned tree.
    uint32_t depth;
} phys_tree_builder;

void phys_tree_builder_free(phys_heap *heap, phys_tree_builder *builder);

// Makes room for `count` items, and forgets any earlier ones. False if out of memory.
bool phys_tree_builder_begin(phys_heap *heap, phys_tree_builder *builder, uint32_t count);

static inline void tree_builder_add(phys_tree_builder *builder, uint32_t item, phys_aabb box) {
    ARRAY_APPEND(builder->entries, (phys_tree_entry){{box.min.x, box.min.y, box.min.z},
                                                     item,
                                                     {box.max.x, box.max.y, box.max.z},
                                                     0});
}

// Decides the shape of the tree, from the boxes and their order alone.
void phys_tree_builder_plan(phys_tree_builder *builder);

// Replaces the nodes of a tree that has room for `node_count` of them.
void phys_tree_builder_finish(const phys_tree_builder *builder, phys_tree *tree);

#endif
