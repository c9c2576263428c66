#include "checkpoint/arrays.h"

#include "world/lasting.h"

// Offsets in phys_world.
typedef struct array_row {
    size_t items, count, item_size;
} array_row;

typedef struct value_row {
    size_t offset, size;
} value_row;

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): these take members' names.
#define ARRAY_ROW(member)                                                                          \
    {offsetof(phys_world, member.items), offsetof(phys_world, member.count),                       \
     sizeof *((phys_world *)0)->member.items},
#define VALUE_ROW(member) {offsetof(phys_world, member), sizeof((phys_world *)0)->member},
#define COUNT_ROW(member) VALUE_ROW(member.count)

static const array_row array_rows[] = {WORLD_LASTING_ARRAYS(ARRAY_ROW)};
static const value_row value_rows[] = {WORLD_LASTING_VALUES(VALUE_ROW)
                                           WORLD_LASTING_ARRAYS(COUNT_ROW)};
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

enum {
    ARRAY_ROWS = sizeof array_rows / sizeof *array_rows,
    VALUE_ROWS = sizeof value_rows / sizeof *value_rows,
};

typedef struct span {
    void *start;
    size_t size;
} span;

static span span_of(const phys_world *world, const array_row *row) {
    void *items;
    uint32_t count;
    memcpy(&items, (const char *)world + row->items, sizeof items);
    memcpy(&count, (const char *)world + row->count, sizeof count);
    return (span){items, count * row->item_size};
}

static size_t lines_for(size_t bytes) {
    return (bytes + sizeof(phys_cache_line) - 1) / sizeof(phys_cache_line);
}

bool phys_arrays_reserve(phys_heap *heap, phys_arrays *arrays, const phys_world *world) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < VALUE_ROWS; i++) {
        bytes += value_rows[i].size;
    }
    size_t lines = lines_for(bytes);
    for (uint32_t i = 0; i < ARRAY_ROWS; i++) {
        lines += lines_for(span_of(world, &array_rows[i]).size);
    }
    return ARRAY_RESERVE(heap, *arrays, lines);
}

void phys_arrays_save(phys_arrays *arrays, const phys_world *world) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < VALUE_ROWS; i++) {
        memcpy((char *)arrays->items + bytes, (const char *)world + value_rows[i].offset,
               value_rows[i].size);
        bytes += value_rows[i].size;
    }
    size_t line = lines_for(bytes);
    for (uint32_t i = 0; i < ARRAY_ROWS; i++) {
        span array = span_of(world, &array_rows[i]);
        if (array.size > 0) {
            memcpy(&arrays->items[line], array.start, array.size);
        }
        line += lines_for(array.size);
    }
    arrays->count = (uint32_t)line;
}

// A world's arrays never give back their room, so what they once held still fits.
void phys_arrays_restore(const phys_arrays *arrays, phys_world *world) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < VALUE_ROWS; i++) {
        memcpy((char *)world + value_rows[i].offset, (const char *)arrays->items + bytes,
               value_rows[i].size);
        bytes += value_rows[i].size;
    }
    size_t line = lines_for(bytes);
    for (uint32_t i = 0; i < ARRAY_ROWS; i++) {
        span array = span_of(world, &array_rows[i]);
        if (array.size > 0) {
            memcpy(array.start, &arrays->items[line], array.size);
        }
        line += lines_for(array.size);
    }
}
