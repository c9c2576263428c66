#include "checkpoint/trie.h"

enum { DIGIT_BITS = 4, WIDTH = 1 << DIGIT_BITS, LEVELS = 32 / DIGIT_BITS };

// Leaves are on level 0, and the root on level LEVELS.
typedef struct node {
    phys_trie_item item;
    phys_trie_item *children[WIDTH];
} node;

static uint32_t digit_of(uint32_t key, uint32_t level) {
    return (key >> (level - 1) * DIGIT_BITS) % WIDTH;
}

static phys_trie_item *child_of(const phys_trie_item *parent, uint32_t digit) {
    return parent ? ((const node *)parent)->children[digit] : NULL;
}

static phys_trie_item *retain(phys_trie_item *item) {
    if (item) {
        item->references++;
    }
    return item;
}

static void release(phys_heap *heap, phys_trie_item *item) {
    if (item && --item->references == 0) {
        item->destroy(heap, item);
    }
}

static void destroy_node(phys_heap *heap, phys_trie_item *item) {
    for (uint32_t digit = 0; digit < WIDTH; digit++) {
        release(heap, child_of(item, digit));
    }
    phys_heap_release(heap, item, sizeof(node));
}

void phys_trie_free(phys_heap *heap, phys_trie *trie) {
    phys_trie_assign(heap, trie, (phys_trie){0});
}

void phys_trie_assign(phys_heap *heap, phys_trie *to, phys_trie from) {
    phys_trie_item *old = to->root;
    to->root = retain(from.root);
    release(heap, old);
}

const void *phys_trie_find(phys_trie trie, uint32_t key) {
    const phys_trie_item *item = trie.root;
    for (uint32_t level = LEVELS; item && level > 0; level--) {
        item = child_of(item, digit_of(key, level));
    }
    return item;
}

// The node at `link`, copied first if another version has it too. Null if out of memory.
static node *own(phys_heap *heap, phys_trie_item **link) {
    if (*link && (*link)->references == 1) {
        return (node *)*link;
    }
    node *copy = phys_heap_allocate(heap, sizeof *copy);
    if (copy) {
        copy->item = (phys_trie_item){1, destroy_node};
        for (uint32_t digit = 0; digit < WIDTH; digit++) {
            copy->children[digit] = retain(child_of(*link, digit));
        }
        release(heap, *link);
        *link = &copy->item;
    }
    return copy;
}

bool phys_trie_set(phys_heap *heap, phys_trie *trie, uint32_t key, phys_trie_item *leaf) {
    if (!leaf && !phys_trie_find(*trie, key)) {
        return true;
    }
    phys_trie_item **link = &trie->root;
    for (uint32_t level = LEVELS; level > 0; level--) {
        node *parent = own(heap, link);
        if (!parent) {
            release(heap, leaf);
            return false;
        }
        link = &parent->children[digit_of(key, level)];
    }
    release(heap, *link);
    *link = leaf;
    return true;
}

static void visit_below(const phys_trie_item *item, const phys_trie_item *other, uint32_t level,
                        uint32_t prefix, phys_trie_visit *visit, void *context) {
    if (level == 0) {
        visit(context, prefix, item);
        return;
    }
    for (uint32_t digit = 0; digit < WIDTH; digit++) {
        const phys_trie_item *child = child_of(item, digit), *others = child_of(other, digit);
        if (child && child != others) {
            visit_below(child, others, level - 1, prefix * WIDTH + digit, visit, context);
        }
    }
}

void phys_trie_difference(phys_trie trie, phys_trie other, phys_trie_visit *visit, void *context) {
    if (trie.root != other.root) {
        visit_below(trie.root, other.root, LEVELS, 0, visit, context);
    }
}
