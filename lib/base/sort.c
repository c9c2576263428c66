#include "base/sort.h"

enum { FEW = 48, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void insertion_sort(phys_keyed *items, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        phys_keyed item = items[i];
        uint32_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

static void sort_by_digit(const phys_keyed *from, phys_keyed *to, uint32_t count, unsigned shift) {
    uint32_t next[DIGITS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        next[(from[i].key >> shift) % DIGITS]++;
    }
    for (uint32_t digit = 0, start = 0; digit < DIGITS; digit++) {
        uint32_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++) {
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
    }
}

bool phys_sort_keyed(phys_heap *heap, phys_keyed_array *array) {
    uint32_t count = array->count;
    if (count <= FEW) {
        insertion_sort(array->items, count);
        return true;
    }
    if (!ARRAY_RESERVE_MORE(heap, *array, count)) {
        return false;
    }
    phys_keyed *from = array->items, *to = from + count;
    uint64_t varying = 0;
    for (uint32_t i = 1; i < count; i++) {
        varying |= from[i].key ^ from[0].key;
    }
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS != 0) {
            sort_by_digit(from, to, count, shift);
            phys_keyed *sorted = to;
            to = from;
            from = sorted;
        }
    }
    if (from != array->items) {
        memcpy(array->items, from, count * sizeof *from);
    }
    return true;
}
