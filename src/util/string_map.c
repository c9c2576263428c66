#include "util/string_map.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
    return hash ^ hash >> 32;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size) {
    const unsigned char *at = bytes;
    uint64_t hash = mix(seed, size);
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; size > 0; size--) {
        word = word << 8 | *at++;
    }
    return mix(mix(hash, word), 0);
}

// The entry that holds the key, or the empty one where it belongs.
static string_map_entry *probe(const string_map *map, const char *key, size_t length,
                               uint32_t hash) {
    for (size_t slot = hash;; slot++) {
        string_map_entry *entry = &map->entries[slot & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && strncmp(entry->key, key, length) == 0 &&
                            entry->key[length] == '\0')) {
            return entry;
        }
    }
}

static bool grow(string_map *map) {
    size_t capacity = map->capacity > 0 ? 2 * map->capacity : 16;
    string_map_entry *entries = calloc(capacity, sizeof *entries);
    if (!entries) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key) {
            size_t slot = map->entries[i].hash & (capacity - 1);
            while (entries[slot].key) {
                slot = (slot + 1) & (capacity - 1);
            }
            entries[slot] = map->entries[i];
        }
    }
    free(map->entries);
    map->entries = entries;
    map->capacity = capacity;
    return true;
}

uint32_t *string_map_find(const string_map *map, const char *key, size_t length) {
    if (map->count == 0) {
        return NULL;
    }
    string_map_entry *entry = probe(map, key, length, (uint32_t)hash_bytes(0, key, length));
    return entry->key ? &entry->value : NULL;
}

uint32_t *string_map_add(string_map *map, const char *key, uint32_t value) {
    if (4 * map->count >= 3 * map->capacity && !grow(map)) {
        return NULL;
    }
    size_t length = strlen(key);
    uint32_t hash = (uint32_t)hash_bytes(0, key, length);
    string_map_entry *entry = probe(map, key, length, hash);
    if (!entry->key) {
        *entry = (string_map_entry){key, hash, value};
        map->count++;
    }
    return &entry->value;
}

void string_map_free(string_map *map) {
    free(map->entries);
    *map = (string_map){0};
}
