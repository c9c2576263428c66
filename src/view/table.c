#include "view/table.h"

#include <math.h>

text *table_add(table *list) {
    if (list->count++ > 0) {
        text_add_char(&list->rows, ',');
    }
    return &list->rows;
}

uint32_t table_share(table *list, const text *row) {
    const uint32_t *place = string_map_find(&list->places, text_string(row), row->length);
    if (place) {
        return *place;
    }
    const char *key = arena_string(&list->keys, text_string(row));
    list->rows.failed |= row->failed || !key || !string_map_add(&list->places, key, list->count);
    text_add(table_add(list), text_string(row));
    return list->count - 1;
}

void table_write(const table *list, const char *key, text *json) {
    json->failed |= list->rows.failed;
    text_format(json, "\"%s\":[", key);
    text_add(json, text_string(&list->rows));
    text_add(json, "],\n");
}

void table_free(table *list) {
    text_free(&list->rows);
    string_map_free(&list->places);
    arena_free(&list->keys);
}

void row_add_real(text *row, float value) {
    text_add_char(row, ',');
    if (isfinite(value)) {
        text_add_float(row, value);
    } else {
        text_add(row, "null");
    }
}

void row_add_vector(text *row, phys_vec3 vector) {
    row_add_real(row, vector.x);
    row_add_real(row, vector.y);
    row_add_real(row, vector.z);
}

void row_add_rotation(text *row, phys_quat rotation) {
    row_add_vector(row, (phys_vec3){rotation.x, rotation.y, rotation.z});
    row_add_real(row, rotation.w);
}
