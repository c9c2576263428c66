#include "import/buffers.h"

#include <ctype.h>
#include <errno.h>

#include "platform/strings.h"
#include "util/file.h"

static int digit_of(const char *digits, int character) {
    const char *found = character ? strchr(digits, character) : NULL;
    return found ? (int)(found - digits) : -1;
}

// A percent sign that begins no escape stands for itself.
static void add_unescaped(text *out, const char *from) {
    static const char hex[] = "0123456789abcdef";
    for (; *from; from++) {
        int high = *from == '%' ? digit_of(hex, tolower((unsigned char)from[1])) : -1;
        int low = high >= 0 ? digit_of(hex, tolower((unsigned char)from[2])) : -1;
        text_add_char(out, (char)(low >= 0 ? high * 16 + low : *from));
        from += low >= 0 ? 2 : 0;
    }
}

static void decode_base64(gltf_document *in, const gltf_value *uri, text *content) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t end = content->length;
    while (end > 0 && content->data[end - 1] == '=') {
        end--;
    }
    size_t size = 0;
    uint32_t bits = 0;
    uint32_t bit_count = 0;
    for (size_t i = 0; i < end; i++) {
        int digit = digit_of(digits, content->data[i]);
        if (digit < 0) {
            document_fail(in, uri, "character %zu of the data is not base64", i + 1);
            return;
        }
        bits = bits << 6 | (uint32_t)digit;
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            content->data[size++] = (char)(bits >> bit_count & 0xFF);
        }
    }
    text_truncate(content, size);
}

static void read_data_uri(gltf_document *in, const gltf_value *uri, text *out) {
    static const char marker[] = ";base64";
    const char *comma = strchr(uri->string, ',');
    if (!comma) {
        document_fail(in, uri, "a data: URI needs a comma before its data");
        return;
    }
    add_unescaped(out, comma + 1);
    size_t length = strlen(marker);
    if ((size_t)(comma - uri->string) > length &&
        strncasecmp(comma - length, marker, length) == 0) {
        decode_base64(in, uri, out);
    }
}

static bool is_url(const char *uri) {
    return uri[strcspn(uri, ":/")] == ':' || strncmp(uri, "//", 2) == 0;
}

// Returns 0, also after a fault of its own, or an errno value.
static int read_allowed(gltf_document *in, const gltf_value *uri, const char *path,
                        const char *folder, size_t limit, text *out) {
    char *real = platform_real_path(path);
    if (!real) {
        return errno;
    }
    const scene_options *access = &in->request->access;
    file_status status;
    int error = 0;
    if (!file_is_within_reach(real, folder, access->roots, access->root_count)) {
        document_fail(in, uri,
                      "\"%s\" is outside the model's folder and the working directory; allow its "
                      "folder with --root",
                      uri->string);
    } else if (platform_status(real, &status) != 0 || status.kind != FILE_REGULAR) {
        document_fail(in, uri, "\"%s\" is not a regular file", uri->string);
    } else if (in->request->output && file_is_same(real, in->request->output)) {
        document_fail(in, uri, "writing %s would destroy this buffer", in->request->output);
    } else {
        error = status.size > limit ? EFBIG : file_read(real, limit, out);
    }
    free(real);
    return error;
}

static void read_file_uri(gltf_document *in, const gltf_value *uri, size_t limit, text *out) {
    const char *model = in->request->path;
    text folder = {0};
    text_add_bytes(&folder, model, (size_t)(file_base_name(model) - model));
    text_add(&folder, "./");
    text path = {0};
    text_add(&path, uri->string[0] == '/' ? "" : text_string(&folder));
    add_unescaped(&path, uri->string);
    int error = ENOMEM;
    if (!folder.failed && !path.failed) {
        error = strlen(text_string(&path)) < path.length
                    ? ENOENT
                    : read_allowed(in, uri, text_string(&path), folder.data, limit, out);
    }
    if (error == ENOMEM) {
        document_out_of_memory(in);
    } else if (error != 0) {
        document_fail(in, uri, "cannot read \"%.200s\": %s", uri->string,
                      error == EFBIG ? "the buffers pass the limit of 1 GiB" : strerror(error));
    }
    text_free(&folder);
    text_free(&path);
}

static byte_span read_uri(gltf_document *in, const gltf_value *uri, size_t *allowance) {
    const char *string = gltf_string(in, uri, NULL);
    if (!string) {
        return (byte_span){0};
    }
    text content = {0};
    if (strncasecmp(string, "data:", strlen("data:")) == 0) {
        read_data_uri(in, uri, &content);
    } else if (is_url(string)) {
        document_fail(in, uri, "\"%.200s\" is a URL; only files and data: URIs are read", string);
    } else {
        read_file_uri(in, uri, *allowance, &content);
        *allowance -= content.length < *allowance ? content.length : *allowance;
    }
    if (content.failed) {
        document_out_of_memory(in);
    }
    uint8_t *kept = document_allocate(in, content.length, 1);
    byte_span span = {0};
    if (kept) {
        span = (byte_span){memcpy(kept, text_string(&content), content.length), content.length};
    }
    text_free(&content);
    return span;
}

const byte_span *buffers_load(gltf_document *in, byte_span chunk) {
    const gltf_value *list = gltf_list(in, &in->root, "buffers");
    byte_span *buffers = document_allocate(in, list->count, sizeof *buffers);
    size_t allowance = IMPORT_MAX_FILE_SIZE;
    for (uint32_t i = 0; buffers && i < list->count && document_is_sound(in); i++) {
        const gltf_value *buffer = &list->items[i];
        const gltf_value *length = gltf_required(in, buffer, "byteLength");
        size_t size = gltf_whole(in, length, UINT32_MAX, 0);
        if (gltf_member(in, buffer, "uri")) {
            buffers[i] = read_uri(in, gltf_member(in, buffer, "uri"), &allowance);
        } else if (i == 0 && chunk.bytes) {
            buffers[i] = chunk;
        } else if (!gltf_member(in, buffer, "extensions")) {
            document_fail(in, buffer, "there is neither a \"uri\" nor a binary chunk");
        }
        if (buffers[i].bytes && buffers[i].size < size) {
            document_fail(in, length, "the buffer has only %zu of its %zu bytes", buffers[i].size,
                          size);
        }
        buffers[i].size = size;
    }
    return document_is_sound(in) ? buffers : NULL;
}
