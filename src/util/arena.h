// Memory that is handed out in pieces and given back all at once. All zeros is an empty arena.
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct arena_block arena_block;

typedef struct arena {
    arena_block *block; // The newest.
    size_t used;        // Of that block.
    bool failed;        // Whether any allocation has failed.
} arena;

// Each returns null if there is no memory.

// Room for `count` items, aligned for a double or a pointer: as it comes, zeroed, or filled.
void *arena_allocate(arena *pool, size_t count, size_t size);
void *arena_array(arena *pool, size_t count, size_t size);
void *arena_copy(arena *pool, const void *items, size_t count, size_t size);

// A copy of a string. Null gives null.
const char *arena_string(arena *pool, const char *string);

// Gives back what was allocated since `mark`, which is an earlier copy of the arena.
void arena_rewind(arena *pool, arena mark);

void arena_free(arena *pool);

#endif
