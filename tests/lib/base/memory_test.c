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
