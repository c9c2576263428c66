#include "scene/reader.h"

enum { LONGEST_QUOTED = 80 };

void reader_enter(reader *in, const char *key) { in->path[in->depth++] = (path_step){key, 0}; }

void reader_enter_index(reader *in, size_t index) {
    in->path[in->depth++] = (path_step){NULL, index};
}

void reader_leave(reader *in) { in->depth--; }

void reader_enter_item(reader *in, list_kind list, item_source item) {
    in->placement = item.placement;
    reader_enter(in, in->placements.items[item.placement].lists[list].key);
    reader_enter_index(in, item.index);
}

void reader_leave_item(reader *in) {
    in->placement = 0;
    in->depth = 0;
}

bool reader_out_of_memory(reader *in) {
    in->worst = OUTCOME_SYSTEM;
    in->stopped = true;
    return false;
}

const char *reader_keep_scratch(reader *in) {
    const char *kept = arena_string(&in->memory, text_string(&in->scratch));
    if (!kept || in->scratch.failed) {
        reader_out_of_memory(in);
    }
    text_truncate(&in->scratch, 0);
    return kept ? kept : "";
}

const char *reader_keep(reader *in, const char *string) {
    text_add(&in->scratch, string);
    return reader_keep_scratch(in);
}

bool reader_spend(reader *in, uint32_t offset, size_t bytes) {
    in->spent += bytes;
    if (in->spent > SCENE_MAX_FILE_SIZE) {
        reader_fail_at(in, reader_place(in, offset),
                       "written out in full, the scene passes the limit of 256 MiB");
        in->stopped = true;
    }
    return !in->stopped;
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
    for (size_t i = in->path_start; i < in->depth; i++) {
        if (in->path[i].key) {
            text_add(&in->scratch, i > in->path_start ? "." : "");
            add_shortened(&in->scratch, in->path[i].key);
        } else {
            text_add_char(&in->scratch, '[');
            text_add_unsigned(&in->scratch, in->path[i].index);
            text_add_char(&in->scratch, ']');
        }
    }
    return (place){offset, reader_keep_scratch(in), in->placement};
}

position reader_describe(reader *in, place at, text *out) {
    uint32_t use = at.offset == NO_OFFSET ? NO_OFFSET : sources_use(&in->sources, at.offset);
    if (at.placement == 0) {
        text_add(out, at.path);
        return use == NO_OFFSET ? (position){0} : sources_position(&in->sources, &in->json, use);
    }
    const placement *holder = &in->placements.items[at.placement];
    position start = reader_describe(in, holder->entry, out);
    text_add(out, ": ");
    sources_describe(&in->sources, &in->json, use, out);
    text_format(out, "%s%s%s%s", holder->path[0] || at.path[0] ? ": " : "", holder->path,
                holder->path[0] && at.path[0] ? "." : "", at.path);
    return start;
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
    return reader_keep_scratch(in);
}

const char *reader_hint(reader *in, const char *best) {
    if (best) {
        text_format(&in->scratch, "; did you mean %s?", reader_quote(in, best));
    }
    return reader_keep_scratch(in);
}

static fault locate_fault(const reader *in, place at) {
    fault found = {at, .order = in->faults.count};
    if (at.offset != NO_OFFSET) {
        found.use = sources_use(&in->sources, at.offset);
        found.origin = sources_origin(&in->sources, at.offset);
        while (at.placement != 0) {
            at = in->placements.items[at.placement].entry;
        }
        found.top = sources_use(&in->sources, at.offset);
    }
    return found;
}

// A fault in a prefab would otherwise be listed for each time that it is placed.
static bool is_repeat(const reader *in, const fault *found) {
    for (size_t i = 0; found->at.placement != 0 && i < in->faults.count; i++) {
        const fault *other = &in->faults.items[i];
        if (other->use == found->use && other->origin == found->origin &&
            other->at.placement != found->at.placement) {
            return true;
        }
    }
    return false;
}

PRINTF_LIKE(3, 0)
static void add_fault(reader *in, place at, const char *format, va_list arguments) {
    if (in->stopped || in->json.nodes.failed) { // What follows a stop may only be its echo.
        return;
    }
    in->fault_count++;
    fault found = locate_fault(in, at);
    if (is_repeat(in, &found)) {
        return;
    }
    text_vformat(&in->scratch, format, arguments);
    if (found.origin != found.use) {
        text_add(&in->scratch, " (the value is from ");
        sources_describe(&in->sources, &in->json, found.origin, &in->scratch);
        text_add_char(&in->scratch, ')');
    }
    found.message = reader_keep_scratch(in);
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
    const char *typed = cJSON_IsString(value) ? value->valuestring : "";
    if (strchr(typed, '$')) {
        bool is_name = typed[0] == '$' && !strpbrk(typed, " {(+*/");
        return reader_fail(in, value, "expected %s, and %s is no parameter of this file%s", wanted,
                           reader_quote(in, typed),
                           is_name ? "" : "; write \"$name\" alone, with no arithmetic");
    }
    return reader_fail(in, value, "expected %s, not %s", wanted, json_type_name(value));
}

static int compare_faults(const void *first, const void *second) {
    const fault *a = first;
    const fault *b = second;
    if (a->top != b->top) {
        return a->top < b->top ? -1 : 1;
    }
    if (a->use != b->use) {
        return a->use < b->use ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

void reader_report(reader *in, diagnostics *faults) {
    if (in->faults.count > 0) {
        qsort(in->faults.items, in->faults.count, sizeof(fault), compare_faults);
    }
    for (size_t i = 0; i < in->faults.count; i++) {
        const fault *found = &in->faults.items[i];
        text route = {0};
        position at = reader_describe(in, found->at, &route);
        diagnostics_add(faults, OUTCOME_BAD_INPUT, in->file, at, "%s%s%s", text_string(&route),
                        route.length > 0 ? ": " : "", found->message);
        text_free(&route);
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
