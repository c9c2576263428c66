#include "base/memory.h"
#include "support/allocator.h"

#include <criterion/criterion.h>

Test(memory, a_failed_growth_keeps_the_array) {
    test_memory memory = {.fail_at = 2, .keep_failing = true};
    phys_heap heap = {.allocator = test_allocator(&memory)};
    phys_index_array array = {0};
    uint32_t pushed = 0;
    while (ARRAY_PUSH(&heap, array, pushed)) {
        pushed++;
    }
    cr_assert_gt(pushed, 0);
    cr_assert_eq(array.count, pushed);
    for (uint32_t i = 0; i < pushed; i++) {
        cr_assert_eq(array.items[i], i);
    }
    cr_assert_eq(heap.bytes, memory.bytes);
    ARRAY_FREE(&heap, array);
    cr_assert_eq(memory.blocks, 0);
}

Test(memory, an_array_from_the_system_keeps_its_items_and_alignment_as_it_grows) {
    enum { COUNT = 1 << 20, CACHE_LINE = 64 };
    phys_heap heap = {0};
    phys_index_array array = {0};
    bool is_sound = true;
    for (uint32_t i = 0; i < COUNT; i++) {
        is_sound &= ARRAY_PUSH(&heap, array, i) && (uintptr_t)array.items % CACHE_LINE == 0;
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        is_sound &= array.items[i] == i;
    }
    cr_assert(is_sound);
    cr_assert_eq(heap.bytes, array.capacity * sizeof *array.items);
    ARRAY_FREE(&heap, array);
    cr_assert_eq(heap.bytes, 0);
}
