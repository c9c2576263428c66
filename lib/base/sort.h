// A stable sort on integer keys: how work that threads gathered gets back one fixed order.
#ifndef PHYS_BASE_SORT_H
#define PHYS_BASE_SORT_H

#include "base/memory.h"

typedef struct phys_keyed {
    uint64_t key;
    uint32_t value, detail;
} phys_keyed;

typedef ARRAY(phys_keyed) phys_keyed_array;

// A key that sorts as the number does.
static inline uint64_t sort_key_of(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}

// Sorts by key. It works in the array's spare room, and is false if it cannot get enough.
bool phys_sort_keyed(phys_heap *heap, phys_keyed_array *array);

#endif
