// Typed arrays in a model's buffers.
#ifndef IMPORT_ACCESSORS_H
#define IMPORT_ACCESSORS_H

#include "import/buffers.h"

typedef struct component_type {
    uint32_t code, size;
    bool is_signed, is_float;
} component_type;

typedef struct accessor {
    const gltf_value *value;
    component_type type;
    uint32_t count, width; // Elements, and components in each.
    bool normalized;
    bool compressed;      // If so, it cannot be read.
    const uint8_t *bytes; // Null for zeros.
    size_t stride;

    uint32_t sparse_count, sparse_index_size; // Elements that are replaced, in rising order.
    const uint8_t *sparse_indices, *sparse_values;
} accessor;

// Checks that each of the model's accessors lies within its buffer. Null after a fault.
const accessor *accessors_load(gltf_document *in, const byte_span *buffers);

// Stores the `width` components of an element.
void accessor_read(const accessor *from, uint32_t element, double *out);

#endif
