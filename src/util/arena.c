#include "util/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 8, FIRST_BLOCK = 8 << 10, LARGEST_BLOCK = 1 << 20 };

struct arena_block {
    arena_block *older;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
};

static bool add_block(arena *pool, size_t needed) {
    size_t size = pool->block ? 2 * pool->block->size : FIRST_BLOCK;
    size = size < LARGEST_BLOCK ? size : LARGEST_BLOCK;
    size = size > needed ? size : needed;
    arena_block *block = malloc(sizeof *block + size);
    if (!block) {
        return false;
    }
    block->older = pool->block;
    block->size = size;
    pool->block = block;
    pool->used = 0;
    return true;
}

void *arena_allocate(arena *pool, size_t count, size_t size) {
    size_t bytes = 0;
    bool too_large = __builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4;
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    bool fits = pool->block && bytes <= pool->block->size - pool->used;
    if (too_large || (!fits && !add_block(pool, bytes))) {
        pool->failed = true;
        return NULL;
    }
    pool->used += bytes;
    return pool->block->bytes + pool->used - bytes;
}

void *arena_array(arena *pool, size_t count, size_t size) {
    void *items = arena_allocate(pool, count, size);
    return items ? memset(items, 0, count * size) : NULL;
}

void *arena_copy(arena *pool, const void *items, size_t count, size_t size) {
    void *copy = arena_allocate(pool, count, size);
    return copy && count > 0 ? memcpy(copy, items, count * size) : copy;
}

const char *arena_string(arena *pool, const char *string) {
    return string ? arena_copy(pool, string, strlen(string) + 1, 1) : NULL;
}

void arena_rewind(arena *pool, arena mark) {
    while (pool->block != mark.block) {
        arena_block *older = pool->block->older;
        free(pool->block);
        pool->block = older;
    }
    pool->used = mark.used;
}

void arena_free(arena *pool) {
    arena_rewind(pool, (arena){0});
    pool->failed = false;
}
