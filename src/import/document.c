// Building the tree of values, and messages about them.
#include "import/document.h"

enum { MAX_VALUES = 10000000 };

static int compare_members(const void *first, const void *second) {
    const gltf_value *a = first;
    const gltf_value *b = second;
    int order = strcmp(a->key, b->key);
    return order != 0 ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

static const char *keep_string(gltf_document *in, const char *string) {
    const char *kept = arena_string(&in->memory, string);
    return kept || document_out_of_memory(in) ? kept : "";
}

static bool make_items(gltf_document *in, gltf_value *out, uint32_t count) {
    in->value_count += count;
    if (in->value_count > MAX_VALUES) {
        return document_fail(in, out, "the model passes the limit of 10 million JSON values");
    }
    out->items = document_allocate(in, count, sizeof *out->items);
    out->count = out->items ? count : 0;
    return out->items != NULL;
}

static void copy_value(gltf_document *in, const cJSON *from, gltf_value *out);

static void copy_array(gltf_document *in, const cJSON *from, gltf_value *out) {
    json_items walk = json_walk(&in->json, from);
    make_items(in, out, json_count(&in->json, from));
    for (uint32_t i = 0; i < out->count && document_is_sound(in); i++) {
        const cJSON *item = json_next(&walk);
        out->items[i].parent = out;
        if (item || document_out_of_memory(in)) {
            copy_value(in, item, &out->items[i]);
        }
    }
}

static void copy_object(gltf_document *in, const cJSON *from, gltf_value *out) {
    if (!make_items(in, out, (uint32_t)cJSON_GetArraySize(from))) {
        return;
    }
    gltf_value *member = out->items;
    for (const cJSON *child = from->child; child; child = child->next) {
        *member++ = (gltf_value){out, keep_string(in, child->string), .offset = json_offset(child)};
    }
    // Sorted before they are filled, since their own items will point at them.
    qsort(out->items, out->count, sizeof *out->items, compare_members);
    for (const cJSON *child = from->child; child && document_is_sound(in); child = child->next) {
        gltf_value wanted = {.key = child->string, .offset = json_offset(child)};
        member = bsearch(&wanted, out->items, out->count, sizeof wanted, compare_members);
        if (member && strcmp(child->string, "extras") != 0) { // An application's own data.
            copy_value(in, child, member);
        }
    }
}

static void copy_value(gltf_document *in, const cJSON *from, gltf_value *out) {
    out->type = from->type;
    out->offset = json_offset(from);
    switch (from->type) {
    case cJSON_Number: out->number = from->valuedouble; break;
    case cJSON_String: out->string = keep_string(in, from->valuestring); break;
    case cJSON_Array: copy_array(in, from, out); break;
    case cJSON_Object: copy_object(in, from, out); break;
    default: break;
    }
}

void document_parse(gltf_document *in, const char *bytes, size_t size) {
    text source = {0};
    text_add_bytes(&source, bytes, size);
    in->json.mends_escapes = true; // Exporters copy any bytes into names and extras.
    if (json_open(&in->json, &source, in->request->path, &in->result->faults) == OUTCOME_OK) {
        copy_value(in, in->json.root, &in->root);
    }
}

void document_close(gltf_document *in) {
    json_close(&in->json);
    arena_free(&in->memory);
    string_map_free(&in->warned);
}

void *document_allocate(gltf_document *in, size_t count, size_t size) {
    if (!document_is_sound(in)) {
        return NULL;
    }
    void *items = arena_array(&in->memory, count > 0 ? count : 1, size);
    return items || document_out_of_memory(in) ? items : NULL;
}

static bool has_key(const gltf_value *value, const char *key) {
    return value->key && strcmp(value->key, key) == 0;
}

// As `nodes[3] "Door".motion.mass`. The steps into the two physics extensions go without saying.
static void write_path(text *out, const gltf_value *at) {
    if (!at->parent) {
        return;
    }
    write_path(out, at->parent);
    if (has_key(at, "extensions") || has_key(at, RIGID_BODIES) || has_key(at, IMPLICIT_SHAPES)) {
        return;
    }
    if (at->key) {
        text_format(out, "%s%.60s", out->length > 0 ? "." : "", at->key);
        return;
    }
    text_format(out, "[%td]", at - at->parent->items);
    const gltf_value *name = at->type == cJSON_Object ? gltf_member(NULL, at, "name") : NULL;
    if (name && name->type == cJSON_String) {
        text_format(out, " \"%.60s\"", name->string);
    }
}

static PRINTF_LIKE(2, 0) text describe(const gltf_value *at, const char *format, va_list values) {
    text message = {0};
    if (at) {
        write_path(&message, at);
    }
    text_add(&message, message.length > 0 ? ": " : "");
    text_vformat(&message, format, values);
    return message;
}

bool document_fail(gltf_document *in, const gltf_value *at, const char *format, ...) {
    if (!document_is_sound(in)) {
        return false;
    }
    va_list values;
    va_start(values, format);
    text message = describe(at, format, values);
    va_end(values);
    position place = at && !in->embedded ? json_position(&in->json, &in->json.cursor, at->offset)
                                         : (position){0};
    diagnostics_add(&in->result->faults, OUTCOME_BAD_INPUT, in->request->path, place, "%s",
                    text_string(&message));
    text_free(&message);
    return false;
}

bool document_out_of_memory(gltf_document *in) {
    if (document_is_sound(in)) {
        diagnostics_add(&in->result->faults, OUTCOME_SYSTEM, in->request->path, (position){0},
                        "out of memory");
    }
    return false;
}

void document_warn(gltf_document *in, const gltf_value *at, const char *format, ...) {
    if (!document_is_sound(in)) {
        return;
    }
    va_list values;
    va_start(values, format);
    text message = describe(at, format, values);
    va_end(values);
    text *out = &in->result->warnings;
    if (!message.failed && !string_map_find(&in->warned, message.data, message.length)) {
        message.failed = !string_map_add(&in->warned, keep_string(in, message.data), 0);
        text_add_printable(out, in->request->path, "");
        text_add(out, in->request->is_included ? ": " : ": warning: ");
        text_add_printable(out, message.data, "");
        text_add_char(out, '\n');
    }
    if (message.failed || out->failed) {
        document_out_of_memory(in);
    }
    text_free(&message);
}

static bool is_one_of(const char *key, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " ");
        if (strncmp(key, words, length) == 0 && key[length] == '\0') {
            return true;
        }
        words += length + (words[length] == ' ');
    }
    return false;
}

void document_warn_of_other_keys(gltf_document *in, const gltf_value *object, const char *known) {
    // So that an object with many keys and many users is not gone through again and again.
    enum { MOST_NAMED = 32 };
    for (uint32_t i = 0; object && object->type == cJSON_Object && i < object->count; i++) {
        const gltf_value *member = &object->items[i];
        if (i == MOST_NAMED) {
            document_warn(in, object, "any other unknown keys are left out too");
            return;
        }
        if (!is_one_of(member->key, known) && !is_one_of(member->key, "name extras extensions")) {
            document_warn(in, member, "this key is unknown, and is left out");
        }
    }
}
