// Reading numbers, words, vectors and the other values that stand on their own.
#include <math.h>

#include "scene/reader.h"
#include "util/number.h"

static bool out_of_range(reader *in, const cJSON *value, const number_range *range) {
    bool high = value->valuedouble > range->max;
    char number[NUMBER_SIZE];
    char limit[NUMBER_SIZE];
    number_print_double(number, value->valuedouble);
    number_print_double(limit, high ? range->max : range->min);
    if (high || range->min < 0) {
        return reader_fail(in, value, "%s passes the limit of %s", number, limit);
    }
    if (value->valuedouble <= 0 && (range->above_min || range == &mass_range)) {
        return reader_fail(in, value, "must be positive, not %s", number);
    }
    return reader_fail(in, value, "must be at least %s, not %s", limit, number);
}

bool read_double(reader *in, const cJSON *value, const number_range *range, double *out) {
    if (!cJSON_IsNumber(value)) {
        return reader_wrong_type(in, value, "a number");
    }
    double number = value->valuedouble;
    if (fabs(number) >= 0x1.ffffffp127) { // From here on a float rounds to infinity.
        return reader_fail(in, value, "the number is too large to be finite");
    }
    range = range ? range : &finite_range;
    double largest = finite_range.max;
    number = fabs(number) > largest ? copysign(largest, number) : number;
    if (number > range->max || number < range->min || (range->above_min && number == range->min)) {
        return out_of_range(in, value, range);
    }
    if (range->above_min && (float)number == 0) {
        return reader_fail(in, value, "must be positive, but is so small that it rounds to 0");
    }
    *out = number;
    return true;
}

bool read_float(reader *in, const cJSON *value, const number_range *range, float *out) {
    double number = 0;
    if (!read_double(in, value, range, &number)) {
        return false;
    }
    *out = (float)number;
    return true;
}

bool read_whole(reader *in, const cJSON *value, const number_range *range, uint32_t *out) {
    double number = 0;
    if (!read_double(in, value, range, &number)) {
        return false;
    }
    if (number != floor(number)) {
        return reader_fail(in, value, "must be a whole number");
    }
    *out = (uint32_t)number;
    return true;
}

bool read_flag(reader *in, const cJSON *value, bool *out) {
    *out = cJSON_IsTrue(value);
    return cJSON_IsBool(value) || reader_wrong_type(in, value, "true or false");
}

bool read_array_of(reader *in, const cJSON *value, size_t count, const char *items) {
    if (!cJSON_IsArray(value)) {
        return reader_fail(in, value, "expected an array of %zu %s, not %s", count, items,
                           json_type_name(value));
    }
    uint32_t found = json_count(&in->json, value);
    return found == count || reader_fail(in, value, "expected %zu %s, not %u", count, items, found);
}

// The quick way through a short array of numbers that are plainly within range.
static bool take_floats(const reader *in, const cJSON *value, const number_range *range, float *out,
                        size_t count) {
    double numbers[4];
    bool within = count <= COUNT_OF(numbers) && json_numbers(&in->json, value, numbers, count);
    for (size_t i = 0; within && i < count; i++) {
        within = numbers[i] >= range->min && numbers[i] <= range->max &&
                 (!range->above_min || (float)numbers[i] > range->min);
        out[i] = within ? (float)numbers[i] : 0;
    }
    return within;
}

bool read_floats(reader *in, const cJSON *value, const number_range *range, bool nullable,
                 float *out, size_t count) {
    if (take_floats(in, value, range ? range : &finite_range, out, count)) {
        return true;
    }
    if (!read_array_of(in, value, count, "numbers")) {
        return false;
    }
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    const cJSON *item = NULL;
    for (size_t i = 0; (item = json_next(&walk)); i++) {
        reader_enter_index(in, i);
        if (nullable && cJSON_IsNull(item)) {
            out[i] = NAN;
        } else {
            sound &= read_float(in, item, range, &out[i]);
        }
        reader_leave(in);
    }
    return sound;
}

static bool read_vector(reader *in, const cJSON *value, const form_key *key, phys_vec3 *out) {
    float parts[3] = {0};
    if (!read_floats(in, value, key->range, key->flags & KEY_NULLABLE, parts, 3)) {
        return false;
    }
    if ((key->flags & KEY_NOT_ZERO) && parts[0] == 0 && parts[1] == 0 && parts[2] == 0) {
        return reader_fail(in, value, "%s cannot be zero",
                           key->flags & KEY_CLEARS ? "a direction" : "an axis");
    }
    if (key->range == &mass_range && !scene_moments_are_sound(parts)) {
        return reader_fail(
            in, value, "two moments differ by more than ten times the third, which no body's do");
    }
    *out = (phys_vec3){parts[0], parts[1], parts[2]};
    return true;
}

bool read_rotation(reader *in, const cJSON *value, bool nullable, phys_quat *out) {
    if (cJSON_IsObject(value)) {
        axis_rotation turn = {{0, 1, 0}, 0};
        bool sound = read_keys(in, value, &axis_rotation_form, &turn);
        *out = phys_quat_from_axis_angle(turn.axis, scene_radians(fmod(turn.degrees, 720)));
        return sound;
    }
    if (!cJSON_IsArray(value) || json_count(&in->json, value) != 4) {
        return reader_fail(in, value,
                           "expected a quaternion [x, y, z, w] or {\"axis\", \"degrees\"}");
    }
    float parts[4] = {0};
    if (!read_floats(in, value, NULL, nullable, parts, 4)) {
        return false;
    }
    if (parts[0] == 0 && parts[1] == 0 && parts[2] == 0 && parts[3] == 0) {
        return reader_fail(in, value, "a quaternion cannot be zero; no rotation is [0, 0, 0, 1]");
    }
    *out = (phys_quat){parts[0], parts[1], parts[2], parts[3]};
    return true;
}

// Reads an array of a fixed length whose items are of a kind that is not a float.
static bool read_tuple(reader *in, const cJSON *value, const form_key *item_key, size_t count,
                       size_t size, void *out) {
    if (!read_array_of(in, value, count, item_key->kind == KEY_FLAG ? "flags" : "numbers")) {
        return false;
    }
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    const cJSON *item = NULL;
    for (size_t i = 0; (item = json_next(&walk)); i++) {
        reader_enter_index(in, i);
        sound &= read_plain_value(in, item, item_key, (char *)out + i * size);
        reader_leave(in);
    }
    return sound;
}

static bool read_counts(reader *in, const cJSON *value, const form_key *key, uint32_t out[3]) {
    uint32_t counts[3] = {1, 1, 1};
    form_key item = {.kind = KEY_WHOLE, .range = key->range};
    bool sound = read_tuple(in, value, &item, 3, sizeof *counts, counts);
    memcpy(out, counts, sizeof counts);
    return sound;
}

static bool read_axes(reader *in, const cJSON *value, uint32_t *out) {
    if (cJSON_IsBool(value)) {
        *out = cJSON_IsTrue(value) ? PHYS_AXIS_ALL : 0;
        return true;
    }
    if (!cJSON_IsArray(value)) {
        return reader_wrong_type(in, value, "true, false or an array of 3 flags");
    }
    bool locked[3] = {0};
    bool sound = read_tuple(in, value, &(form_key){.kind = KEY_FLAG}, 3, sizeof *locked, locked);
    *out = (locked[0] ? PHYS_AXIS_X : 0U) | (locked[1] ? PHYS_AXIS_Y : 0U) |
           (locked[2] ? PHYS_AXIS_Z : 0U);
    return sound;
}

static bool read_limits(reader *in, const cJSON *value, scene_limits *out) {
    double ends[2] = {0};
    form_key item = {.kind = KEY_DOUBLE};
    if (!read_tuple(in, value, &item, 2, sizeof *ends, ends)) {
        return false;
    }
    *out = (scene_limits){true, ends[0], ends[1]};
    return ends[0] <= ends[1] || reader_fail(in, value, "min is over max");
}

static bool read_target(reader *in, const cJSON *value, scene_target *out) {
    out->is_rotation = cJSON_IsArray(value) || cJSON_IsObject(value);
    if (out->is_rotation) {
        return read_rotation(in, value, false, &out->rotation);
    }
    return cJSON_IsNumber(value) ? read_double(in, value, NULL, &out->value)
                                 : reader_wrong_type(in, value, "a number or a rotation");
}

static bool read_opposite(reader *in, const cJSON *value, bool *out) {
    bool sound = read_flag(in, value, out);
    *out = !*out;
    return sound;
}

static bool read_point(reader *in, const cJSON *value, const form_key *key, scene_point *out) {
    out->enabled = true;
    return read_vector(in, value, key, &out->value);
}

static bool read_bits(reader *in, const cJSON *value, uint32_t *out) {
    if (cJSON_IsNumber(value)) {
        return read_whole(in, value, &index_range, out);
    }
    if (!cJSON_IsString(value)) {
        return reader_wrong_type(in, value, "a number or a string such as \"0xFF\"");
    }
    const char *string = value->valuestring;
    if (string[0] != '0' || (string[1] | 0x20) != 'x' || string[2] == '\0' ||
        string[2 + strspn(string + 2, "0123456789abcdefABCDEF")] != '\0') {
        return reader_fail(in, value, "expected a number or \"0x\" and hexadecimal digits, not %s",
                           reader_quote(in, string));
    }
    unsigned long long bits = strtoull(string, NULL, 16);
    *out = (uint32_t)bits;
    return bits <= UINT32_MAX || reader_fail(in, value, "must fit in 32 bits");
}

int find_word(const vocabulary *list, const cJSON *value) {
    for (uint32_t i = 0; cJSON_IsString(value) && i < list->count; i++) {
        if (word_same(value->valuestring, list->words[i])) {
            return (int)i;
        }
    }
    return -1;
}

static bool read_word(reader *in, const cJSON *value, const vocabulary *list, void *out) {
    int found = find_word(list, value);
    if (found >= 0) {
        memcpy(out, &found, sizeof found);
        return true;
    }
    if (!cJSON_IsString(value)) {
        return reader_wrong_type(in, value, "a string");
    }
    suggestion search = {.typed = value->valuestring};
    text all = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        suggestion_offer(&search, list->words[i]);
        text_add(&all, i == 0 ? "; expected " : i + 1 < list->count ? ", " : " or ");
        text_add_quoted(&all, list->words[i]);
    }
    reader_fail(in, value, "unknown %s %s%s", list->noun, reader_quote(in, search.typed),
                search.best ? reader_hint(in, search.best) : text_string(&all));
    text_free(&all);
    return false;
}

static bool read_text(reader *in, const cJSON *value, const char **out) {
    if (!cJSON_IsString(value)) {
        return reader_wrong_type(in, value, "a string");
    }
    if (out) {
        *out = arena_string(&in->scene->arena, value->valuestring);
    }
    return true;
}

static bool read_version(reader *in, const cJSON *value) {
    uint32_t version = 0;
    return read_whole(in, value, &index_range, &version) &&
           (version == SCENE_VERSION ||
            reader_fail(in, value, "this physsim reads version %d, not %u", SCENE_VERSION,
                        version));
}

bool read_plain_value(reader *in, const cJSON *value, const form_key *key, void *out) {
    switch (key->kind) {
    case KEY_VERSION: return read_version(in, value);
    case KEY_FLAG: return read_flag(in, value, out);
    case KEY_WHOLE: return read_whole(in, value, key->range, out);
    case KEY_FLOAT: return read_float(in, value, key->range, out);
    case KEY_DOUBLE: return read_double(in, value, key->range, out);
    case KEY_BITS: return read_bits(in, value, out);
    case KEY_WORD: return read_word(in, value, key->words, out);
    case KEY_TEXT: return read_text(in, value, out);
    case KEY_VECTOR: return read_vector(in, value, key, out);
    case KEY_OPPOSITE: return read_opposite(in, value, out);
    case KEY_POINT: return read_point(in, value, key, out);
    case KEY_TARGET: return read_target(in, value, out);
    case KEY_INDICES:
        return read_tuple(in, value, &(form_key){.kind = KEY_WHOLE, .range = key->range}, 2,
                          sizeof(uint32_t), out);
    case KEY_COUNTS: return read_counts(in, value, key, out);
    case KEY_ROTATION: return read_rotation(in, value, key->flags & KEY_NULLABLE, out);
    case KEY_AXES: return read_axes(in, value, out);
    case KEY_LIMITS: return read_limits(in, value, out);
    default: return read_text(in, value, NULL);
    }
}
