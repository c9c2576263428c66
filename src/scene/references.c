// Replacing each "$name" or "$name.member" by a copy of its value.
#include "scene/parameters.h"

enum { MAX_CHAIN = 64 }; // Of parameters that each use the next.

typedef struct replacement {
    json_range reference, value;
} replacement;

typedef ARRAY(replacement) replacements;

// A reference as it is being followed.
typedef struct lookup {
    reader *in;
    parameter_scope *scope;
    uint32_t offset;
    const char *typed;
    int depth;
} lookup;

static bool fill_in(reader *in, parameter_scope *scope, json_range written, int depth,
                    json_range *out);

PRINTF_LIKE(2, 3)
static bool fail(const lookup *look, const char *format, ...) {
    text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    reader *in = look->in;
    reader_fail_at(in, (place){look->offset, "", in->placement}, "%s: %s",
                   reader_quote(in, look->typed), text_string(&message));
    text_free(&message);
    return false;
}

static const char *keep_part(reader *in, const char *part) {
    text_add_bytes(&in->scratch, part, strcspn(part, "."));
    return reader_keep_scratch(in);
}

static bool fail_unknown(const lookup *look, const char *part) {
    reader *in = look->in;
    suggestion search = {.typed = keep_part(in, part)};
    for (const parameter_scope *scope = look->scope; scope; scope = scope->outer) {
        for (size_t i = 0; i < scope->parameters.count && in->suggestion_budget > 0; i++) {
            suggestion_offer(&search, scope->parameters.items[i].declared->string);
            in->suggestion_budget--;
        }
    }
    return fail(look, "no parameter is named %s%s", reader_quote(in, search.typed),
                reader_hint(in, search.best));
}

static bool make_plain(const lookup *look, parameter_scope *scope, parameter *used) {
    if (used->state == PARAMETER_BEING_FILLED) {
        return fail(look, "the parameter is given in terms of itself");
    }
    if (used->state == PARAMETER_AS_WRITTEN) {
        if (look->depth == MAX_CHAIN) {
            return fail(look, "parameters pass the limit of 64 that each use the next");
        }
        used->state = PARAMETER_BEING_FILLED;
        json_range plain = json_range_at(&look->in->json, used->value);
        bool sound = fill_in(look->in, scope, plain, look->depth + 1, &plain);
        used->value = plain.start;
        used->state = sound ? PARAMETER_PLAIN : PARAMETER_FAULTY;
    }
    return used->state == PARAMETER_PLAIN;
}

// The parameter that `part` names, up to its first dot; null after a fault.
static const parameter *use(const lookup *look, const char *part) {
    for (parameter_scope *scope = look->scope; scope; scope = scope->outer) {
        const uint32_t *index = string_map_find(&scope->by_name, part, strcspn(part, "."));
        if (index) {
            parameter *used = &scope->parameters.items[*index];
            return make_plain(look, scope, used) ? used : NULL;
        }
    }
    fail_unknown(look, part);
    return NULL;
}

// In "$table.$row" the key is the label of the row's case, or else its value.
static const char *key_of(const lookup *look, const char *part) {
    if (part[0] != '$') {
        return keep_part(look->in, part);
    }
    const parameter *row = use(look, part + 1);
    if (!row || row->label) {
        return row ? row->label : NULL;
    }
    const char *key = parameters_label(look->in, json_value_at(&look->in->json, row->value));
    if (!key) {
        fail(look, "\"%s\" is no case, number or string, so it cannot pick a member",
             keep_part(look->in, part));
    }
    return key;
}

// Moves from the value at `*offset` to its member or item.
static bool descend(const lookup *look, const char *key, uint32_t *offset) {
    reader *in = look->in;
    const cJSON *whole = json_value_at(&in->json, *offset);
    if (!whole) {
        return reader_out_of_memory(in);
    }
    const cJSON *part = cJSON_GetObjectItemCaseSensitive(whole, key);
    size_t passed = in->json.piece.length;
    if (cJSON_IsArray(whole) && key[0] && key[strspn(key, "0123456789")] == '\0') {
        json_items walk = json_walk(&in->json, whole);
        for (size_t i = strtoul(key, NULL, 10); (part = json_next(&walk)) && i > 0;) {
            i--;
        }
        passed = walk.offset - *offset;
        *offset = part ? json_offset(part) : NO_OFFSET;
    } else {
        *offset = part ? json_offset(part) : NO_OFFSET;
    }
    if (*offset != NO_OFFSET) {
        return reader_spend(in, look->offset, passed);
    }
    suggestion search = {.typed = key};
    for (part = whole->child; part; part = part->next) {
        suggestion_offer(&search, part->string);
    }
    return fail(look, "the value is %s that has no %s%s", json_type_name(whole),
                reader_quote(in, key), reader_hint(in, search.best));
}

static bool follow(const lookup *look, json_range *out) {
    const char *part = look->typed + 1;
    const parameter *used = use(look, part);
    if (!used) {
        return false;
    }
    uint32_t offset = used->value;
    while ((part = strchr(part, '.')) != NULL) {
        const char *key = key_of(look, ++part);
        if (!key || !descend(look, key, &offset)) {
            return false;
        }
    }
    *out = json_range_at(&look->in->json, offset);
    return reader_spend(look->in, look->offset, out->end - out->start);
}

static bool is_reference(const char *string) {
    return parameters_is_word(string + 1, strcspn(string + 1, "."), false) &&
           !strchr(string, ' ') && !word_same(string, SCENE_SELF) &&
           !word_same(string, SCENE_OTHER);
}

static size_t first_dollar(const json_offsets *dollars, uint32_t from) {
    size_t low = 0;
    for (size_t high = dollars->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (dollars->items[middle] < from) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool gather(reader *in, parameter_scope *scope, json_range written, int depth,
                   replacements *out) {
    bool sound = true;
    const json_offsets *dollars = &in->json.dollars;
    for (size_t i = first_dollar(dollars, written.start);
         i < dollars->count && dollars->items[i] < written.end && !in->stopped; i++) {
        arena mark = in->json.nodes;
        const cJSON *string = json_value_at(&in->json, dollars->items[i]);
        if (string && is_reference(string->valuestring)) {
            lookup look = {in, scope, dollars->items[i], string->valuestring, depth};
            replacement found = {.reference = json_range_at(&in->json, look.offset)};
            sound &= follow(&look, &found.value) &&
                     (ARRAY_PUSH(*out, found) || reader_out_of_memory(in));
        }
        arena_rewind(&in->json.nodes, mark);
    }
    return sound && !in->stopped;
}

// Frees the replacements.
static bool replace(reader *in, json_range written, replacements *all, bool sound,
                    json_range *out) {
    *out = written;
    if (sound && all->count > 0) {
        uint32_t start = json_begin(&in->json);
        for (const replacement *next = all->items; next < all->items + all->count; next++) {
            json_range before = {written.start, next->reference.start};
            sound &= sources_copy(&in->sources, &in->json, before, NO_OFFSET) &&
                     sources_copy(&in->sources, &in->json, next->value, next->reference.start);
            written.start = next->reference.end;
        }
        json_error error = {0};
        if (!sound || !sources_copy(&in->sources, &in->json, written, NO_OFFSET) ||
            !json_finish(&in->json, start, out, &error)) {
            place at = {error.offset, "", in->placement};
            sound = error.message[0] ? reader_fail_at(in, at, "%s", error.message)
                                     : reader_out_of_memory(in);
        }
    }
    free(all->items);
    return sound;
}

static bool fill_in(reader *in, parameter_scope *scope, json_range written, int depth,
                    json_range *out) {
    replacements all = {0};
    return replace(in, written, &all, gather(in, scope, written, depth, &all), out);
}

static bool is_declaration(const cJSON *member) {
    return word_same(member->string, "parameters") || word_same(member->string, "cases") ||
           word_same(member->string, "prefabs");
}

bool parameters_fill_in(reader *in, parameter_scope *scope, json_range written, json_range *out) {
    bool any = scope->parameters.count > 0, sound = true;
    for (const parameter_scope *outer = scope->outer; outer; outer = outer->outer) {
        any |= outer->parameters.count > 0;
    }
    replacements all = {0};
    for (const cJSON *member = scope->object->child; any && member; member = member->next) {
        json_range range = {json_offset(member),
                            member->next ? json_offset(member->next) : written.end};
        sound &= is_declaration(member) || gather(in, scope, range, 0, &all);
    }
    return replace(in, written, &all, sound, out);
}

static void mark_named(parameter_scope *scope, const char *reference) {
    for (const char *part = reference; (part = strchr(part, '$')) != NULL;) {
        part++;
        const uint32_t *index = string_map_find(&scope->by_name, part, strcspn(part, "."));
        if (index) {
            scope->parameters.items[*index].is_named = true;
        }
    }
}

void parameters_warn_of_idle_cases(reader *in, parameter_scope *scope, json_range written) {
    const json_offsets *dollars = &in->json.dollars;
    size_t end = find_member(scope->object, "cases") ? first_dollar(dollars, written.end) : 0;
    for (size_t i = first_dollar(dollars, written.start); i < end; i++) {
        arena mark = in->json.nodes;
        const cJSON *string = json_value_at(&in->json, dollars->items[i]);
        mark_named(scope, string ? string->valuestring : "");
        arena_rewind(&in->json.nodes, mark);
    }
    for (size_t i = 0; i < scope->parameters.count; i++) {
        const parameter *listed = &scope->parameters.items[i];
        if (listed->case_count > 1 && !listed->is_named) {
            const char *name = listed->declared->string;
            text_format(&in->scratch, "cases.%s", name);
            place at = {json_offset(listed->declared), reader_keep_scratch(in), 0};
            text_format(&in->scratch, "no \"$%s\" uses it, so its cases are all the same", name);
            if (!ARRAY_PUSH(in->slips, (slip){.at = at, .message = reader_keep_scratch(in)})) {
                reader_out_of_memory(in);
            }
        }
    }
}
