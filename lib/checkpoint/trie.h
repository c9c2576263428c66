// A persistent map from numbers to immutable leaves (Driscoll et al. 1989, path copying). A copy
// takes constant time, and two versions are compared in a time that follows what differs.
#ifndef PHYS_CHECKPOINT_TRIE_H
#define PHYS_CHECKPOINT_TRIE_H

#include "base/memory.h"

// The start of a node, and of each kind of leaf. Begin a leaf with one reference.
typedef struct phys_trie_item {
    uint32_t references;
    void (*destroy)(phys_heap *heap, struct phys_trie_item *item);
} phys_trie_item;

// Empty when zeroed.
typedef struct phys_trie {
    phys_trie_item *root;
} phys_trie;

void phys_trie_free(phys_heap *heap, phys_trie *trie);

// Makes `to` a copy of `from`.
void phys_trie_assign(phys_heap *heap, phys_trie *to, phys_trie from);

// Null if the key has no leaf.
const void *phys_trie_find(phys_trie trie, uint32_t key);

// Takes over the reference to `leaf`, which may be null. False, with the map as it was, if out of
// memory.
bool phys_trie_set(phys_heap *heap, phys_trie *trie, uint32_t key, phys_trie_item *leaf);

typedef void phys_trie_visit(void *context, uint32_t key, const void *leaf);

// Visits each leaf of `trie` that `other` does not share, in the order of the keys.
void phys_trie_difference(phys_trie trie, phys_trie other, phys_trie_visit *visit, void *context);

#endif
