// Reading values of an expected type and range.
#include <float.h>
#include <math.h>

#include "import/document.h"

static bool is_a(gltf_document *in, const gltf_value *value, int types, const char *wanted) {
    return value && ((value->type & types) != 0 ||
                     document_fail(in, value, "expected %s, not %s", wanted,
                                   json_type_name(&(cJSON){.type = value->type})));
}

const gltf_value *gltf_member(gltf_document *in, const gltf_value *object, const char *key) {
    if (!is_a(in, object, cJSON_Object, "an object")) {
        return NULL;
    }
    uint32_t low = 0; // Ends just past the key's last use, which is the one that counts.
    for (uint32_t high = object->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(object->items[middle].key, key) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 && strcmp(object->items[low - 1].key, key) == 0 ? &object->items[low - 1] : NULL;
}

const gltf_value *gltf_required(gltf_document *in, const gltf_value *object, const char *key) {
    const gltf_value *member = gltf_member(in, object, key);
    if (object && !member) {
        document_fail(in, object, "\"%s\" is missing", key);
    }
    return member;
}

const gltf_value *gltf_extension(gltf_document *in, const gltf_value *object, const char *name) {
    return gltf_member(in, gltf_member(in, object, "extensions"), name);
}

const gltf_value *gltf_list(gltf_document *in, const gltf_value *object, const char *key) {
    static const gltf_value empty = {.type = cJSON_Array};
    const gltf_value *member = gltf_member(in, object, key);
    return is_a(in, member, cJSON_Array, "an array") ? member : &empty;
}

bool gltf_flag(gltf_document *in, const gltf_value *value) {
    return is_a(in, value, cJSON_True | cJSON_False, "true or false") && value->type == cJSON_True;
}

const char *gltf_string(gltf_document *in, const gltf_value *value, const char *otherwise) {
    return is_a(in, value, cJSON_String, "a string") ? value->string : otherwise;
}

double gltf_number(gltf_document *in, const gltf_value *value, double otherwise) {
    bool sound = is_a(in, value, cJSON_Number, "a number") &&
                 (fabs(value->number) <= FLT_MAX ||
                  document_fail(in, value, "this number is too large to be a finite float"));
    return sound ? value->number : otherwise;
}

double gltf_amount(gltf_document *in, const gltf_value *value, double otherwise) {
    double number = gltf_number(in, value, otherwise);
    return number >= 0 || document_fail(in, value, "%g is negative", number) ? number : otherwise;
}

double gltf_size(gltf_document *in, const gltf_value *value, double otherwise) {
    double size = gltf_number(in, value, otherwise);
    return size > 0 || document_fail(in, value, "%g is not positive", size) ? size : otherwise;
}

uint32_t gltf_whole(gltf_document *in, const gltf_value *value, uint32_t most, uint32_t otherwise) {
    if (!is_a(in, value, cJSON_Number, "a number")) {
        return otherwise;
    }
    double number = value->number;
    if (number < 0 || number > most || number != floor(number)) {
        document_fail(in, value, "%.15g is not a whole number from 0 to %u", number, most);
        return otherwise;
    }
    return (uint32_t)number;
}

bool gltf_numbers(gltf_document *in, const gltf_value *value, double *out, uint32_t count) {
    if (!is_a(in, value, cJSON_Array, "an array")) {
        return false;
    }
    if (value->count != count) {
        return document_fail(in, value, "expected %u numbers, not %u", count, value->count);
    }
    for (uint32_t i = 0; i < count; i++) {
        out[i] = gltf_number(in, &value->items[i], out[i]);
    }
    return true;
}

void gltf_rotation(gltf_document *in, const gltf_value *value, double out[4]) {
    out[0] = out[1] = out[2] = 0;
    out[3] = 1;
    gltf_numbers(in, value, out, 4);
    if (fabs(out[0]) + fabs(out[1]) + fabs(out[2]) + fabs(out[3]) < 1e-20) {
        document_fail(in, value, "a quaternion cannot be zero");
        out[3] = 1;
    }
}

uint32_t gltf_choice(gltf_document *in, const gltf_value *value, const char *const *words,
                     uint32_t count) {
    const char *word = gltf_string(in, value, NULL);
    if (!word) {
        return NO_INDEX;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(word, words[i]) == 0) {
            return i;
        }
    }
    text known = {0};
    for (uint32_t i = 0; i < count; i++) {
        text_format(&known, "%s%s", i > 0 ? ", " : "", words[i]);
    }
    document_fail(in, value, "\"%.60s\" is not one of %s", word, text_string(&known));
    text_free(&known);
    return NO_INDEX;
}

uint32_t gltf_index(gltf_document *in, const gltf_value *value, const gltf_value *list) {
    uint32_t index = gltf_whole(in, value, NO_INDEX - 1, NO_INDEX);
    if (index != NO_INDEX && index >= list->count) {
        document_fail(in, value, "index %u is out of range: there are %u %s", index, list->count,
                      list->key ? list->key : "to choose from");
        return NO_INDEX;
    }
    return index;
}

const gltf_value *gltf_follow(gltf_document *in, const gltf_value *value, const gltf_value *list) {
    uint32_t index = gltf_index(in, value, list);
    return index == NO_INDEX ? NULL : &list->items[index];
}
