#include "import/accessors.h"

enum { MAX_STRIDE = 252, MAX_SPARSE_ELEMENTS = 100000000 };

typedef struct loader {
    gltf_document *in;
    const byte_span *buffers;
    uint64_t sparse_total;
} loader;

static component_type read_component_type(gltf_document *in, const gltf_value *object) {
    static const component_type types[] = {
        {5120, 1, true, false},  {5121, 1, false, false}, {5122, 2, true, false},
        {5123, 2, false, false}, {5125, 4, false, false}, {5126, 4, true, true},
    };
    const gltf_value *value = gltf_required(in, object, "componentType");
    uint32_t code = gltf_whole(in, value, UINT32_MAX, 0);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].code == code) {
            return types[i];
        }
    }
    document_fail(in, value, "%u is not a component type", code);
    return types[0];
}

// The bytes of `count` elements in the view that `user` names, or null if they are compressed.
// `stride` is null where elements are always packed.
static const uint8_t *locate(const loader *from, const gltf_value *user, uint32_t count,
                             size_t element_size, size_t *stride) {
    gltf_document *in = from->in;
    const gltf_value *view = gltf_follow(in, gltf_required(in, user, "bufferView"),
                                         gltf_list(in, &in->root, "bufferViews"));
    uint32_t index =
        gltf_index(in, gltf_required(in, view, "buffer"), gltf_list(in, &in->root, "buffers"));
    size_t start = gltf_whole(in, gltf_member(in, view, "byteOffset"), UINT32_MAX, 0);
    size_t length = gltf_whole(in, gltf_required(in, view, "byteLength"), UINT32_MAX, 0);
    size_t offset = gltf_whole(in, gltf_member(in, user, "byteOffset"), UINT32_MAX, 0);
    size_t step = stride ? gltf_whole(in, gltf_member(in, view, "byteStride"), MAX_STRIDE, 0) : 0;
    if (index == NO_INDEX) {
        return NULL;
    }
    step = step > 0 ? step : element_size;
    byte_span buffer = from->buffers[index];
    size_t needed = count > 0 ? offset + (count - 1) * step + element_size : offset;
    if (start + length > buffer.size) {
        document_fail(in, view, "it ends at byte %zu, but its buffer has %zu", start + length,
                      buffer.size);
    } else if (step < element_size) {
        document_fail(in, user, "its elements of %zu bytes do not fit a stride of %zu",
                      element_size, step);
    } else if (needed > length) {
        document_fail(in, user, "%u elements need %zu bytes, but the buffer view has %zu", count,
                      needed, length);
    }
    if (stride) {
        *stride = step;
    }
    return buffer.bytes && document_is_sound(in) ? buffer.bytes + start + offset : NULL;
}

static uint32_t sparse_index(const accessor *from, uint32_t place) {
    uint32_t size = from->sparse_index_size;
    return bytes_to_unsigned(from->sparse_indices + (size_t)place * size, size);
}

static void load_sparse(loader *from, const gltf_value *sparse, accessor *out) {
    gltf_document *in = from->in;
    const gltf_value *indices = gltf_required(in, sparse, "indices");
    uint32_t count = gltf_whole(in, gltf_required(in, sparse, "count"), out->count, 0);
    component_type type = read_component_type(in, indices);
    if (type.is_signed) {
        document_fail(in, indices, "indices must be unsigned integers");
    }
    out->sparse_index_size = type.size;
    out->sparse_indices = locate(from, indices, count, type.size, NULL);
    out->sparse_values =
        locate(from, gltf_required(in, sparse, "values"), count, out->width * out->type.size, NULL);
    from->sparse_total += count;
    if (from->sparse_total > MAX_SPARSE_ELEMENTS) {
        document_fail(in, sparse, "the model passes the limit of 100 million sparse elements");
    }
    if (!out->sparse_indices || !out->sparse_values) {
        out->compressed = true;
        return;
    }
    out->sparse_count = count;
    for (uint32_t i = 0; i < count && document_is_sound(in); i++) {
        uint32_t index = sparse_index(out, i);
        if (index >= out->count) {
            document_fail(in, indices, "index %u is out of range: there are %u elements", index,
                          out->count);
        } else if (i > 0 && index <= sparse_index(out, i - 1)) {
            document_fail(in, indices, "they must rise, but %u follows %u", index,
                          sparse_index(out, i - 1));
        }
    }
}

static void load_accessor(loader *from, const gltf_value *value, accessor *out) {
    static const char *const kinds[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"};
    static const uint32_t widths[] = {1, 2, 3, 4, 4, 9, 16};
    gltf_document *in = from->in;
    uint32_t kind = gltf_choice(in, gltf_required(in, value, "type"), kinds, COUNT_OF(kinds));
    out->value = value;
    out->width = kind == NO_INDEX ? 1 : widths[kind];
    out->type = read_component_type(in, value);
    out->count = gltf_whole(in, gltf_required(in, value, "count"), UINT32_MAX, 0);
    out->normalized = gltf_flag(in, gltf_member(in, value, "normalized"));
    if (gltf_member(in, value, "bufferView")) {
        out->bytes = locate(from, value, out->count, out->width * out->type.size, &out->stride);
        out->compressed = !out->bytes;
    }
    if (gltf_member(in, value, "sparse")) {
        load_sparse(from, gltf_member(in, value, "sparse"), out);
    }
}

const accessor *accessors_load(gltf_document *in, const byte_span *buffers) {
    const gltf_value *list = gltf_list(in, &in->root, "accessors");
    accessor *accessors = document_allocate(in, list->count, sizeof *accessors);
    loader from = {in, buffers, 0};
    for (uint32_t i = 0; accessors && i < list->count && document_is_sound(in); i++) {
        load_accessor(&from, &list->items[i], &accessors[i]);
    }
    return document_is_sound(in) ? accessors : NULL;
}

static const uint8_t *find_element(const accessor *from, uint32_t element) {
    for (uint32_t low = 0, high = from->sparse_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        uint32_t index = sparse_index(from, middle);
        if (index == element) {
            return from->sparse_values + (size_t)middle * from->width * from->type.size;
        }
        if (index < element) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return from->bytes ? from->bytes + element * from->stride : NULL;
}

static double read_component(const accessor *from, const uint8_t *bytes) {
    uint32_t bits = bytes_to_unsigned(bytes, from->type.size);
    if (from->type.is_float) {
        float number = 0;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    double range = (double)(UINT64_C(1) << (8 * from->type.size));
    double largest = (from->type.is_signed ? range / 2 : range) - 1;
    double number = bits > largest ? bits - range : bits;
    if (!from->normalized) {
        return number;
    }
    return number < -largest ? -1 : number / largest;
}

void accessor_read(const accessor *from, uint32_t element, double *out) {
    const uint8_t *bytes = find_element(from, element);
    for (uint32_t i = 0; i < from->width; i++) {
        out[i] = bytes ? read_component(from, bytes + i * from->type.size) : 0;
    }
}
