// What changes in a static body or a vacant slot without an edit to it: the heads of its lists of
// pairs, joints and listeners, and its marks for the next step. Few have any, and those are found
// from the other end.
#ifndef PHYS_CHECKPOINT_LINKS_H
#define PHYS_CHECKPOINT_LINKS_H

#include "world/world.h"

typedef struct phys_body_links {
    uint32_t slot, first_joint, first_listener, patched_from;
    uint8_t edits;
} phys_body_links;

// Empty when zeroed.
typedef struct phys_links {
    ARRAY(phys_body_links) bodies;
    phys_index_array moved; // Colliders that wait for a search.
} phys_links;

void phys_links_free(phys_heap *heap, phys_links *links);
bool phys_links_reserve(phys_heap *heap, phys_links *links, const phys_world *world);
void phys_links_save(phys_links *links, const phys_world *world);

// Cuts every link before the records are restored; and makes those that were saved after.
void phys_links_clear(phys_world *world);
void phys_links_restore(const phys_links *links, phys_world *world);

#endif
