// What a worker must be told where there is no fork(). Both processes run the same program, so a
// struct goes as its bytes, and then each of its pointers that the work follows is named in turn.
// The same calls pack a parcel in the parent and unpack it in the worker, where they set those
// pointers, const or not. A null pointer stays null.
#ifndef HARNESS_PARCEL_H
#define HARNESS_PARCEL_H

#include "engine/engine.h"

// All zeros is an empty one, for packing.
typedef struct parcel {
    text bytes;
    bool unpacking;
    size_t unpacked;
    arena items;
    ARRAY(engine *) engines;
} parcel;

// Packing marks `bytes` as failed if it has no memory. Unpacking exits, as a worker that crashed.
void parcel_value(parcel *load, void *value, size_t size);

// `pointer` is the address of one that points to `size` bytes.
void parcel_block(parcel *load, const void *pointer, size_t size);
#define PARCEL_ITEMS(load, pointer, count)                                                         \
    parcel_block(load, &(pointer), (count) * sizeof(__typeof__(*(pointer))))

// `pointer` is the address of one that points to a function.
void parcel_function(parcel *load, const void *pointer);

void parcel_string(parcel *load, const char *const *string);
void parcel_strings(parcel *load, const char *const *const *strings, size_t count);
void parcel_reading(parcel *load, const scene_options *reading);

// The worker opens it again.
void parcel_engine(parcel *load, const engine *const *chosen);

// The files that util/file.h has noted as inputs.
void parcel_inputs(parcel *load);

void parcel_free(parcel *load);

#endif
