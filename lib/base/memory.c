#include "base/memory.h"

#include "platform/memory.h"
#include "platform/thread.h"

enum { SMALLEST_CAPACITY = 8, LEAST_GROWN_BYTES = 128 << 10 };

static void lock(phys_heap *heap) {
    while (atomic_exchange_explicit(&heap->busy, true, memory_order_acquire)) {
        phys_thread_yield();
    }
}

static void unlock(phys_heap *heap) {
    atomic_store_explicit(&heap->busy, false, memory_order_release);
}

static void count_bytes(phys_heap *heap, size_t more) {
    heap->bytes += more;
    heap->peak_bytes = heap->bytes > heap->peak_bytes ? heap->bytes : heap->peak_bytes;
}

void *phys_heap_allocate(phys_heap *heap, size_t size) {
    lock(heap);
    void *block = heap->allocator.allocate
                      ? heap->allocator.allocate(heap->allocator.context, size, PHYS_CACHE_LINE)
                      : phys_system_allocate(size, PHYS_CACHE_LINE);
    count_bytes(heap, block ? size : 0);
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
        phys_system_release(block);
    }
    unlock(heap);
}

// A block that the system does not grow, such as one from a caller's allocator, is copied.
static void *grow_block(phys_heap *heap, void *old, size_t used, size_t old_size, size_t size) {
    void *block = old_size >= LEAST_GROWN_BYTES && !heap->allocator.allocate
                      ? phys_system_grow(old, used, size, PHYS_CACHE_LINE)
                      : NULL;
    if (block) {
        lock(heap);
        count_bytes(heap, size - old_size);
        unlock(heap);
        return block;
    }
    block = phys_heap_allocate(heap, size);
    if (block && old) {
        memcpy(block, old, used);
        phys_heap_release(heap, old, old_size);
    }
    return block;
}

bool phys_array_grow(phys_heap *heap, void *items, uint32_t *capacity, uint32_t count,
                     size_t wanted, size_t item_size) {
    if (wanted > INT32_MAX) {
        return false;
    }
    size_t roomy = (size_t)*capacity + *capacity / 2 + SMALLEST_CAPACITY;
    size_t grown = wanted > roomy ? wanted : roomy;
    void *old;
    memcpy(&old, items, sizeof old);
    void *block =
        grown <= SIZE_MAX / item_size
            ? grow_block(heap, old, count * item_size, *capacity * item_size, grown * item_size)
            : NULL;
    if (!block) {
        return false;
    }
    memcpy(items, &block, sizeof block);
    *capacity = (uint32_t)grown;
    return true;
}
