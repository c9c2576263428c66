// Allocation that can fail, and growable arrays on top of it.
#ifndef PHYS_BASE_MEMORY_H
#define PHYS_BASE_MEMORY_H

#include "physsim/types.h"

#include <stdatomic.h>

// An index that names nothing.
#define PHYS_NONE UINT32_MAX

enum { PHYS_CACHE_LINE = 64 };

// A caller's allocator, with a count of what is held. Begin from {.allocator = theirs}.
typedef struct phys_heap {
    phys_allocator allocator;
    size_t bytes, peak_bytes;
    atomic_bool busy; // Workers may grow their own arrays, but the allocator sees one at a time.
} phys_heap;

// Whether both of an allocator's functions are given, or neither.
static inline bool allocator_is_valid(phys_allocator allocator) {
    return (allocator.allocate == NULL) == (allocator.release == NULL);
}

// Uninitialised and aligned to a cache line; null on failure. `size` is not zero.
void *phys_heap_allocate(phys_heap *heap, size_t size);

// Null is ignored.
void phys_heap_release(phys_heap *heap, void *block, size_t size);

// GCC takes a function that only prefetches to do nothing, and drops it unless it is inlined.
#define PREFETCH_INLINE static inline __attribute__((always_inline))

PREFETCH_INLINE void prefetch_record(const void *record, size_t size) {
    for (size_t offset = 0; offset < size; offset += PHYS_CACHE_LINE) {
        __builtin_prefetch((const char *)record + offset);
    }
}

// Use ARRAY_RESERVE. `items` is the address of the array's pointer.
bool phys_array_grow(phys_heap *heap, void *items, uint32_t *capacity, uint32_t count,
                     size_t wanted, size_t item_size);

// A growable array, empty when zeroed. The macros evaluate `array` more than once.
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

// Makes room for `wanted` items in all; false, with nothing changed, if there is none.
#define ARRAY_RESERVE(heap, array, wanted)                                                         \
    ((size_t)(wanted) <= (array).capacity ||                                                       \
     phys_array_grow(heap, &(array).items, &(array).capacity, (array).count, wanted,               \
                     sizeof *(array).items))

// Makes room for `more` items after the present ones.
#define ARRAY_RESERVE_MORE(heap, array, more)                                                      \
    ARRAY_RESERVE(heap, array, (size_t)(array).count + (more))

// Appends into room that was reserved before.
#define ARRAY_APPEND(array, ...) ((void)((array).items[(array).count++] = (__VA_ARGS__)))

// Appends, growing if need be; false if that fails.
#define ARRAY_PUSH(heap, array, ...)                                                               \
    (ARRAY_RESERVE_MORE(heap, array, 1) && (ARRAY_APPEND(array, __VA_ARGS__), true))

// Sets the count, for an array whose contents are about to be written anew.
#define ARRAY_RESET(heap, array, wanted)                                                           \
    ((array).count = 0,                                                                            \
     ARRAY_RESERVE(heap, array, wanted) && ((array).count = (uint32_t)(wanted), true))

// Removes `length` items from `first` on, and keeps the rest in order.
#define ARRAY_ERASE(array, first, length)                                                          \
    ((array).count -= (length),                                                                    \
     (void)memmove((array).items + (first), (array).items + (first) + (length),                    \
                   ((array).count - (first)) * sizeof *(array).items))

#define ARRAY_FREE(heap, array)                                                                    \
    (phys_heap_release(heap, (array).items, (array).capacity * sizeof *(array).items),             \
     (void)memset(&(array), 0, sizeof(array)))

typedef ARRAY(uint32_t) phys_index_array;

#endif
