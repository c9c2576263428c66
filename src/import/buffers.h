// Where a model's bytes are: in its own file, in data: URIs, or in files beside it.
#ifndef IMPORT_BUFFERS_H
#define IMPORT_BUFFERS_H

#include "import/document.h"

typedef struct byte_span {
    const uint8_t *bytes;
    size_t size;
} byte_span;

// A little-endian unsigned number of one to four bytes.
static inline uint32_t bytes_to_unsigned(const uint8_t *bytes, uint32_t size) {
    uint32_t number = 0;
    for (uint32_t i = 0; i < size; i++) {
        number |= (uint32_t)bytes[i] << (8 * i);
    }
    return number;
}

// Parses a .gltf or .glb file, whichever `content` is. Returns its binary chunk, if it has one.
byte_span container_open(gltf_document *in, const text *content);

// Loads each of the model's buffers; null after a fault. One that only stands in for compressed
// data has no bytes.
const byte_span *buffers_load(gltf_document *in, byte_span chunk);

#endif
