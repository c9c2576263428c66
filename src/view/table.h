// The JSON lists of a replay.
#ifndef VIEW_TABLE_H
#define VIEW_TABLE_H

#include "physsim/types.h"
#include "util/arena.h"
#include "util/string_map.h"
#include "util/text.h"

// A list of JSON values. All zeros is an empty one. A failed allocation shows when it is written.
typedef struct table {
    text rows;
    uint32_t count;
    string_map places; // Of the rows that table_share() added.
    arena keys;
} table;

// Begins a new row, and returns the text to write it in.
text *table_add(table *list);

// The place of a row, which is added only if no equal one has been shared before.
uint32_t table_share(table *list, const text *row);

// Writes `"key":[rows],`.
void table_write(const table *list, const char *key, text *json);

void table_free(table *list);

// Each continues a row with a comma and its numbers. One that is not finite is null.
void row_add_real(text *row, float value);
void row_add_vector(text *row, phys_vec3 vector);
void row_add_rotation(text *row, phys_quat rotation);

#endif
