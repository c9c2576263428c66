// For madvise().
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier)
#include "base/memory.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, SMALLEST_CAPACITY = 8 };

static void lock(phys_heap *heap) {
    while (atomic_exchange_explicit(&heap->busy, true, memory_order_acquire)) {
        sched_yield();
    }
}

static void unlock(phys_heap *heap) {
    atomic_store_explicit(&heap->busy, false, memory_order_release);
}

// Large pools are read in no order, so with small pages most reads would first miss the TLB. The
// last huge page may be part empty, which only a block of several can afford.
static void *allocate_from_system(size_t size) {
    enum { HUGE_PAGE = 2 << 20, LEAST_HUGE_BLOCK = 4 * HUGE_PAGE };
    size_t alignment = size < LEAST_HUGE_BLOCK ? CACHE_LINE : HUGE_PAGE;
    void *block = aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
#ifdef MADV_HUGEPAGE
    if (block && alignment == HUGE_PAGE) {
        madvise(block, size, MADV_HUGEPAGE);
    }
#endif
    return block;
}

void *phys_heap_allocate(phys_heap *heap, size_t size) {
    lock(heap);
    void *block = heap->allocator.allocate
                      ? heap->allocator.allocate(heap->allocator.context, size, CACHE_LINE)
                      : allocate_from_system(size);
    if (block) {
        heap->bytes += size;
        heap->peak_bytes = heap->bytes > heap->peak_bytes ? heap->bytes : heap->peak_bytes;
    }
    unlock(heap);
    return block;
}

void phys_heap_release(phys_heap *heap, void *block, size_t size) {
    if (!block) {
        return;
    }
    lock(heap);
    heap->bytes -= size;
    if (heap->allocator.release) {
        heap->allocator.release(heap->allocator.context, block, size);
    } else {
        free(block);
    }
    unlock(heap);
}

bool phys_array_grow(phys_heap *heap, void *items, uint32_t *capacity, uint32_t count,
                     size_t wanted, size_t item_size) {
    if (wanted > INT32_MAX) {
        return false;
    }
    size_t roomy = (size_t)*capacity + *capacity / 2 + SMALLEST_CAPACITY;
    size_t grown = wanted > roomy ? wanted : roomy;
    void *block = phys_heap_allocate(heap, grown * item_size);
    if (!block) {
        return false;
    }
    void *old;
    memcpy(&old, items, sizeof old);
    if (count > 0) {
        memcpy(block, old, count * item_size);
    }
    phys_heap_release(heap, old, *capacity * item_size);
    memcpy(items, &block, sizeof block);
    *capacity = (uint32_t)grown;
    return true;
}
