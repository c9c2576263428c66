#include "util/array.h"

#include <stdint.h>
#include <string.h>

bool array_grow(void *items_address, size_t *capacity, size_t total, size_t size) {
    size_t grown = *capacity + *capacity / 2 + 8;
    grown = grown > total ? grown : total;
    void *items = NULL;
    memcpy((void *)&items, items_address, sizeof items);
    items = grown <= SIZE_MAX / 2 / size ? realloc(items, grown * size) : NULL;
    if (!items) {
        return false;
    }
    memcpy(items_address, (const void *)&items, sizeof items);
    *capacity = grown;
    return true;
}
