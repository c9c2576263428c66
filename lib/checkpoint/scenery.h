// The part of a checkpoint that may be vast and seldom changes: static bodies, and the vacant slots
// of bodies and colliders. Its versions share all that they have in common.
#ifndef PHYS_CHECKPOINT_SCENERY_H
#define PHYS_CHECKPOINT_SCENERY_H

#include "checkpoint/trie.h"
#include "world/world.h"

// A pool's size, and its stack of vacancies by depth.
typedef struct phys_vacancies {
    phys_trie stack;
    uint32_t count, slots;
} phys_vacancies;

// Empty when zeroed.
typedef struct phys_scenery {
    phys_trie static_bodies, static_colliders; // By slot. They lack what links.h keeps.
    phys_vacancies bodies, colliders;
    uint32_t trait_count;
} phys_scenery;

void phys_scenery_free(phys_heap *heap, phys_scenery *scenery);

// Makes `to` a copy of `from`, in constant time.
void phys_scenery_assign(phys_heap *heap, phys_scenery *to, const phys_scenery *from);

// Brings a copy of the world's scenery up to date with the log, and empties that. False, with both
// as they were, if out of memory.
bool phys_scenery_update(phys_scenery *scenery, phys_edit_log *log);

// Two steps take a world from the scenery that it has `now` to the one that is `wanted`. The first
// does all that can fail, and then changes nothing; if it succeeds, the second must follow.
bool phys_scenery_prepare(phys_world *world, const phys_scenery *now, const phys_scenery *wanted);
void phys_scenery_restore(phys_world *world, const phys_scenery *now, const phys_scenery *wanted);

#endif
