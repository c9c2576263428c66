#include "scene/reader.h"

enum { LONGEST_QUOTED = 80 };

void reader_enter(reader *in, const char *key) { in->path[in->depth++] = (path_step){key, 0}; }

void reader_enter_index(reader *in, size_t index) {
    in->path[in->depth++] = (path_step){NULL, index};
}

void reader_leave(reader *in) { in->depth--; }

bool reader_out_of_memory(reader *in) {
    in->worst = OUTCOME_SYSTEM;
    in->stopped = true;
    return false;
}

static const char *keep_scratch(reader *in) {
    const char *kept = arena_string(&in->memory, text_string(&in->scratch));
    if (!kept || in->scratch.failed) {
        reader_out_of_memory(in);
    }
    text_truncate(&in->scratch, 0);
    return kept ? kept : "";
}

static void add_shortened(text *out, const char *string) {
    size_t length = strnlen(string, LONGEST_QUOTED);
    while ((string[length] & 0xC0) == 0x80) {
        length++;
    }
    text_add_bytes(out, string, length);
    text_add(out, string[length] ? "..." : "");
}

place reader_place(reader *in, uint32_t offset) {
    for (size_t i = 0; i < in->depth; i++) {
        if (in->path[i].key) {
            text_add(&in->scratch, i > 0 ? "." : "");
            add_shortened(&in->scratch, in->path[i].key);
        } else {
            text_add_char(&in->scratch, '[');
            text_add_unsigned(&in->scratch, in->path[i].index);
            text_add_char(&in->scratch, ']');
        }
    }
    return (place){offset, keep_scratch(in)};
}

place reader_place_of_key(reader *in, const cJSON *object, const char *key) {
    const cJSON *member = find_member(object, key);
    if (!member) {
        return reader_place(in, json_offset(object));
    }
    reader_enter(in, member->string);
    place found = reader_place(in, json_offset(member));
    reader_leave(in);
    return found;
}

const char *reader_quote(reader *in, const char *string) {
    text_add_char(&in->scratch, '"');
    add_shortened(&in->scratch, string);
    text_add_char(&in->scratch, '"');
    return keep_scratch(in);
}

const char *reader_hint(reader *in, const char *best) {
    if (best) {
        text_format(&in->scratch, "; did you mean %s?", reader_quote(in, best));
    }
    return keep_scratch(in);
}

PRINTF_LIKE(3, 0)
static void add_fault(reader *in, place at, const char *format, va_list arguments) {
    if (in->stopped || in->json.nodes.failed) { // What follows a stop may only be its echo.
        return;
    }
    text_vformat(&in->scratch, format, arguments);
    fault found = {at, keep_scratch(in), in->faults.count};
    if (!ARRAY_PUSH(in->faults, found)) {
        reader_out_of_memory(in);
    }
    in->worst = outcome_worst(in->worst, OUTCOME_BAD_INPUT);
    in->stopped |= in->faults.count == DIAGNOSTICS_MAX - 1;
}

bool reader_fail_at(reader *in, place at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_fault(in, at, format, arguments);
    va_end(arguments);
    return false;
}

bool reader_fail(reader *in, const cJSON *value, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_fault(in, reader_place(in, json_offset(value)), format, arguments);
    va_end(arguments);
    return false;
}

bool reader_fail_key(reader *in, const cJSON *object, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_fault(in, reader_place_of_key(in, object, key), format, arguments);
    va_end(arguments);
    return false;
}

bool reader_wrong_type(reader *in, const cJSON *value, const char *wanted) {
    return reader_fail(in, value, "expected %s, not %s", wanted, json_type_name(value));
}

static int compare_faults(const void *first, const void *second) {
    const fault *a = first;
    const fault *b = second;
    if (a->at.offset != b->at.offset) {
        return a->at.offset < b->at.offset ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

void reader_report(reader *in, diagnostics *faults) {
    if (in->faults.count > 0) {
        qsort(in->faults.items, in->faults.count, sizeof(fault), compare_faults);
    }
    for (size_t i = 0; i < in->faults.count; i++) {
        const fault *found = &in->faults.items[i];
        diagnostics_add(faults, OUTCOME_BAD_INPUT, in->file,
                        json_position(&in->json, found->at.offset), "%s%s%s", found->at.path,
                        found->at.path[0] ? ": " : "", found->message);
    }
    if (in->worst == OUTCOME_SYSTEM) {
        diagnostics_add(faults, in->worst, in->file, (position){0}, "out of memory");
    } else if (in->faults.count == DIAGNOSTICS_MAX - 1) {
        diagnostics_add(faults, in->worst, in->file, (position){0}, "too many faults; stopped");
    }
}

const cJSON *find_member(const cJSON *object, const char *key) {
    for (const cJSON *member = object->child; member; member = member->next) {
        // Most keys already differ in their first letter.
        char first = member->string[0];
        bool other_letter = first >= 'a' && first != key[0];
        if (!other_letter && (strcmp(member->string, key) == 0 || word_same(member->string, key))) {
            return member;
        }
    }
    return NULL;
}
