#include "base/memory.h"

#include "platform/memory.h"
#include "platform/thread.h"

enum { CACHE_LINE = 64, SMALLEST_CAPACITY = 8 };

static void lock(phys_heap *heap) {
    while (atomic_exchange_explicit(&heap->busy, true, memory_order_acquire)) {
        phys_thread_yield();
    }
}

static void unlock(phys_heap *heap) {
    atomic_store_explicit(&heap->busy, false, memory_order_release);
}

void *phys_heap_allocate(phys_heap *heap, size_t size) {
    lock(heap);
    void *block = heap->allocator.allocate
                      ? heap->allocator.allocate(heap->allocator.context, size, CACHE_LINE)
                      : phys_system_allocate(size, CACHE_LINE);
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
        phys_system_release(block);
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
    void *block =
        grown <= SIZE_MAX / item_size ? phys_heap_allocate(heap, grown * item_size) : NULL;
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
