// Growing arrays on the heap.
#ifndef UTIL_ARRAY_H
#define UTIL_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

// All zeros is an empty array. Free `items` when it is done with.
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// Makes room for `total` items. It is false, and changes nothing, if there is no memory.
#define ARRAY_RESERVE(array, total)                                                                \
    ((total) <= (array).capacity || array_grow((void *)&(array).items, &(array).capacity, (total), \
                                               sizeof(__typeof__(*(array).items))))

// Appends an item. It is false, and changes nothing, if there is no memory.
#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (array).count + 1) &&                                                    \
     ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

bool array_grow(void *items_address, size_t *capacity, size_t total, size_t size);

#endif
