// The binary container: a header, a chunk of JSON and a chunk of data.
#include "import/buffers.h"

enum { HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

static bool check_header(gltf_document *in, byte_span *file) {
    if (file->size < HEADER_SIZE) {
        return document_fail(in, NULL, "the file is cut short, inside its header");
    }
    uint32_t version = bytes_to_unsigned(file->bytes + 4, 4);
    uint32_t length = bytes_to_unsigned(file->bytes + 8, 4);
    if (version != 2) {
        return document_fail(in, NULL, "this is binary glTF of version %u, not 2", version);
    }
    if (length > file->size) {
        return document_fail(in, NULL, "the file is cut short: it has %zu of its %u bytes",
                             file->size, length);
    }
    file->size = length;
    return true;
}

static byte_span find_chunk(gltf_document *in, byte_span file, const char type[4]) {
    for (size_t at = HEADER_SIZE; at + CHUNK_HEADER_SIZE <= file.size;) {
        byte_span chunk = {file.bytes + at + CHUNK_HEADER_SIZE,
                           bytes_to_unsigned(file.bytes + at, 4)};
        if (chunk.size > file.size - at - CHUNK_HEADER_SIZE) {
            document_fail(in, NULL, "the chunk at byte %zu runs past the end of the file", at);
            break;
        }
        if (memcmp(file.bytes + at + 4, type, 4) == 0) {
            return chunk;
        }
        at += CHUNK_HEADER_SIZE + chunk.size;
    }
    return (byte_span){0};
}

byte_span container_open(gltf_document *in, const text *content) {
    byte_span file = {(const uint8_t *)text_string(content), content->length};
    byte_span json = file;
    byte_span data = {0};
    in->embedded = file.size >= 4 && memcmp(file.bytes, "glTF", 4) == 0;
    if (in->embedded && check_header(in, &file)) {
        json = find_chunk(in, file, "JSON");
        data = find_chunk(in, file, "BIN");
        while (json.size > 0 && json.bytes[json.size - 1] == 0) { // Some writers pad with zeros.
            json.size--;
        }
    }
    if (!json.bytes) {
        document_fail(in, NULL, "the file has no JSON chunk");
    } else if (json.size > SCENE_MAX_FILE_SIZE) {
        document_fail(in, NULL, "the model's JSON passes the limit of 256 MiB");
    } else if (document_is_sound(in)) {
        document_parse(in, (const char *)json.bytes, json.size);
    }
    return data;
}
