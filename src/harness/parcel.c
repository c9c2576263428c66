#include "harness/parcel.h"

#include <string.h>

#include "util/file.h"

static void insist(bool holds) {
    if (!holds) {
        fputs("physsim: a worker cannot take in its work\n", stderr);
        exit(OUTCOME_SYSTEM);
    }
}

static const void *take(parcel *load, size_t size) {
    insist(size <= load->bytes.length - load->unpacked);
    load->unpacked += size;
    return text_string(&load->bytes) + load->unpacked - size;
}

void parcel_value(parcel *load, void *value, size_t size) {
    if (load->unpacking) {
        memcpy(value, take(load, size), size);
    } else {
        text_add_bytes(&load->bytes, value, size);
    }
}

void parcel_block(parcel *load, const void *pointer, size_t size) {
    const void *block;
    memcpy(&block, pointer, sizeof block);
    if (block && load->unpacking) {
        block = arena_copy(&load->items, take(load, size), size, 1);
        insist(block || size == 0);
        memcpy((void *)pointer, &block, sizeof block);
    } else if (block) {
        text_add_bytes(&load->bytes, block, size);
    }
}

// The program may lie at another address in the worker, but all of it moves together.
void parcel_function(parcel *load, const void *pointer) {
    uintptr_t address, anchor = (uintptr_t)parcel_function, anchor_in_parent = anchor;
    memcpy(&address, pointer, sizeof address);
    parcel_value(load, &anchor_in_parent, sizeof anchor_in_parent);
    if (address && load->unpacking) {
        address += anchor - anchor_in_parent;
        memcpy((void *)pointer, &address, sizeof address);
    }
}

void parcel_string(parcel *load, const char *const *string) {
    size_t size = *string && !load->unpacking ? strlen(*string) + 1 : 0;
    parcel_value(load, &size, sizeof size);
    parcel_block(load, string, size);
}

void parcel_strings(parcel *load, const char *const *const *strings, size_t count) {
    PARCEL_ITEMS(load, *strings, count);
    for (size_t i = 0; *strings && i < count; i++) {
        parcel_string(load, &(*strings)[i]);
    }
}

void parcel_reading(parcel *load, const scene_options *reading) {
    parcel_strings(load, &reading->roots, reading->root_count);
    parcel_strings(load, &reading->settings, reading->setting_count);
    parcel_function(load, &reading->convert);
}

void parcel_engine(parcel *load, const engine *const *chosen) {
    const char *given = *chosen && !load->unpacking ? (*chosen)->given : NULL;
    parcel_value(load, (void *)&given, sizeof given);
    parcel_string(load, &given);
    if (load->unpacking) {
        engine *opened;
        diagnostics faults = {0};
        outcome result = engine_open(&opened, given, &faults);
        diagnostics_print(&faults, stderr);
        diagnostics_free(&faults);
        insist(result == OUTCOME_OK && ARRAY_PUSH(load->engines, opened));
        *(const engine **)chosen = opened;
    }
}

void parcel_inputs(parcel *load) {
    size_t count;
    const file_id *inputs = file_inputs(&count);
    parcel_value(load, &count, sizeof count);
    for (size_t i = 0; i < count; i++) {
        file_id input = load->unpacking ? (file_id){0} : inputs[i];
        parcel_value(load, &input, sizeof input);
        insist(!load->unpacking || file_add_input(input));
    }
}

void parcel_free(parcel *load) {
    for (size_t i = 0; i < load->engines.count; i++) {
        engine_close(load->engines.items[i]);
    }
    free((void *)load->engines.items);
    arena_free(&load->items);
    text_free(&load->bytes);
    *load = (parcel){0};
}
