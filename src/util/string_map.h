// A hash table from strings to numbers. It borrows its keys. All zeros is an empty one.
#ifndef UTIL_STRING_MAP_H
#define UTIL_STRING_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct string_map_entry {
    const char *key;
    uint32_t hash, value;
} string_map_entry;

typedef struct string_map {
    string_map_entry *entries;
    size_t count, capacity;
} string_map;

// The value stored under the first `length` bytes of `key`, or null. It moves when a key is added.
uint32_t *string_map_find(const string_map *map, const char *key, size_t length);

// The value stored under `key`, which is first set to `value` if the key is new. Null if there is
// no memory.
uint32_t *string_map_add(string_map *map, const char *key, uint32_t value);

void string_map_free(string_map *map);

// A quick digest for hash tables; chain calls through `seed`. It may differ between machines.
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

#endif
