#include "base/sort.h"
#include "support/random.h"

#include <criterion/criterion.h>

Test(sort, orders_by_key_and_keeps_ties_in_order) {
    test_random random = {1};
    phys_heap heap = {0};
    const uint32_t counts[] = {0, 1, 7, 48, 49, 3000};
    for (size_t round = 0; round < sizeof counts / sizeof *counts; round++) {
        phys_keyed_array array = {0};
        uint64_t values = 0;
        for (uint32_t i = 0; i < counts[round]; i++) {
            uint64_t key = (uint64_t)random_below(&random, 5) << 40 | random_below(&random, 300);
            cr_assert(ARRAY_PUSH(&heap, array, (phys_keyed){key, i, 0}));
            values += i;
        }
        cr_assert(phys_sort_keyed(&heap, &array));
        for (uint32_t i = 0; i < array.count; i++) {
            const phys_keyed *item = &array.items[i];
            values -= item->value;
            cr_assert(i == 0 || item[-1].key < item->key ||
                      (item[-1].key == item->key && item[-1].value < item->value));
        }
        cr_assert_eq(values, 0);
        ARRAY_FREE(&heap, array);
    }
}
