// Reading names, and checking that they are unique and that references to them fit.
#include "platform/strings.h"
#include "scene/reader.h"
#include "util/number.h"
#include "util/utf8.h"

#define TO_ANYTHING                                                                                \
    (KEY_TO_BODY | KEY_TO_COLLIDER | KEY_TO_JOINT | KEY_TO_QUERY | KEY_TO_EVENT_SIDE)

// A name takes the prefix of the file or the prefab in which it is written. So one that an include
// passes in by `set` names something outside.
static const char *prefix_of(const reader *in, const cJSON *value, uint32_t flags) {
    bool anything =
        strcmp(value->valuestring, "*") == 0 && (flags & (KEY_TO_EVENT_SIDE | KEY_TO_COLLIDER));
    if (in->placement == 0 || anything || !(flags & (KEY_PREFIXED | TO_ANYTHING))) {
        return "";
    }
    uint32_t origin = sources_origin(&in->sources, json_offset(value));
    const placement *writer = &in->placements.items[in->placement];
    while (writer->nesting > 0 &&
           (origin < writer->written.start || origin >= writer->written.end)) {
        writer = &in->placements.items[writer->entry.placement];
    }
    return writer->prefix;
}

static bool read_spelling(reader *in, const cJSON *value, uint32_t flags, const char **out) {
    *out = ""; // Even a faulty name says that its key was given.
    if (!cJSON_IsString(value)) {
        return reader_wrong_type(in, value, "a name");
    }
    const char *name = value->valuestring;
    if (name[0] == '\0' || name[0] == '$') {
        return reader_fail(in, value, "a name cannot %s",
                           name[0] ? "begin with \"$\"" : "be empty");
    }
    for (const char *at = name; *at; at++) {
        if (utf8_is_control(at)) {
            return reader_fail(in, value, "a name cannot hold a control character");
        }
        if (*at == '*' && !(flags & KEY_PATTERN)) {
            return reader_fail(in, value, "a name cannot hold \"*\"");
        }
    }
    const char *prefix = prefix_of(in, value, flags);
    char *kept = arena_allocate(&in->scene->arena, strlen(prefix) + strlen(name) + 1, 1);
    if (kept) {
        stpcpy(stpcpy(kept, prefix), name);
    }
    *out = kept ? kept : "";
    return kept || reader_out_of_memory(in);
}

bool read_name(reader *in, const cJSON *value, uint32_t flags, const char **out) {
    bool sound = read_spelling(in, value, flags, out);
    *out = sound ? *out : NULL;
    return sound;
}

static bool fits(reader *in, const char *name, uint32_t flags) {
    bool colliders = flags & (KEY_TO_COLLIDER | KEY_TO_EVENT_SIDE);
    return !(flags & TO_ANYTHING) ||
           (((flags & KEY_TO_BODY) || colliders) && names_fit(&in->bodies, name, colliders)) ||
           ((flags & (KEY_TO_JOINT | KEY_TO_EVENT_SIDE)) && names_fit(&in->joints, name, false)) ||
           ((flags & KEY_TO_QUERY) && names_fit(&in->queries, name, false)) ||
           ((flags & KEY_TO_EVENT_SIDE) && strcmp(name, "*") == 0);
}

static bool report_unfit(reader *in, pending_name unfit) {
    name_set *set = &in->bodies;
    const char *noun = unfit.flags & KEY_TO_BODY ? "body" : "body or collider";
    if (unfit.flags & (KEY_TO_JOINT | KEY_TO_QUERY)) {
        set = unfit.flags & KEY_TO_JOINT ? &in->joints : &in->queries;
        noun = unfit.flags & KEY_TO_JOINT ? "joint" : "query";
    }
    suggestion search = {.typed = unfit.name};
    if (string_map_find(&set->grids, unfit.name, strlen(unfit.name))) {
        text_format(&in->scratch, "%s-%c", unfit.name, unfit.flags & KEY_PATTERN ? '*' : '0');
        search.best = arena_string(&in->memory, text_string(&in->scratch));
        text_truncate(&in->scratch, 0);
    } else {
        names_suggest(set, &search, !(unfit.flags & KEY_TO_BODY), &in->memory,
                      &in->suggestion_budget);
    }
    return reader_fail_at(in, unfit.at, "no %s %s %s%s", noun,
                          strchr(unfit.name, '*') ? "fits" : "is named",
                          reader_quote(in, unfit.name), reader_hint(in, search.best));
}

static bool read_event_side(reader *in, const cJSON *value, uint32_t flags, const char **out) {
    const char *name = value->valuestring;
    *out = word_same(name, SCENE_SELF) ? SCENE_SELF : SCENE_OTHER;
    if (!word_same(name, *out)) {
        return reader_fail(in, value, "expected \"" SCENE_SELF "\" or \"" SCENE_OTHER "\", not %s",
                           reader_quote(in, name));
    }
    return (in->in_handler && (flags & KEY_OF_EVENT)) ||
           reader_fail(
               in, value,
               "\"%s\" stands only for a body or a collider that an entry with \"on\" acts on",
               *out);
}

bool read_reference(reader *in, const cJSON *value, uint32_t flags, const char **out) {
    if (cJSON_IsString(value) && value->valuestring[0] == '$') {
        return read_event_side(in, value, flags, out);
    }
    if (!read_spelling(in, value, flags, out)) {
        return false;
    }
    if (fits(in, *out, flags)) {
        return true;
    }
    pending_name unfit = {reader_place(in, json_offset(value)), *out, flags};
    if (in->in_script) {
        return ARRAY_PUSH(in->pending_names, unfit) || reader_out_of_memory(in);
    }
    return report_unfit(in, unfit);
}

bool read_references(reader *in, const cJSON *value, uint32_t flags, const char **out) {
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    const cJSON *item = NULL;
    for (size_t i = 0; !in->stopped && (item = json_next(&walk)); i++) {
        reader_enter_index(in, i);
        sound &= read_reference(in, item, flags, &out[i]);
        reader_leave(in);
    }
    return sound;
}

void check_pending_names(reader *in) {
    for (size_t i = 0; i < in->pending_names.count && !in->stopped; i++) {
        pending_name pending = in->pending_names.items[i];
        if (!fits(in, pending.name, pending.flags)) {
            report_unfit(in, pending);
        }
    }
}

static void report_clash(reader *in, list_kind list, const name_entry *entry,
                         const name_entry *other, const char *whose) {
    text route = {0};
    reader_enter_item(in, list, (item_source){other->placement, other->item, other->offset});
    reader_describe(in, reader_place(in, other->offset), &route);
    reader_leave_item(in);
    reader_enter_item(in, list, (item_source){entry->placement, entry->item, entry->offset});
    reader_enter(in, "name");
    reader_fail_at(in, reader_place(in, entry->offset), "the name %s clashes with that of %s%s%s",
                   reader_quote(in, entry->name), whose, text_string(&route),
                   entry->placement == other->placement ? ""
                                                        : "; a \"prefix\" would keep them apart");
    reader_leave_item(in);
    text_free(&route);
}

void check_clashes(reader *in, name_set *set, list_kind list) {
    for (size_t i = 0; i < set->entries.count && !in->stopped; i++) {
        const name_entry *entry = &set->entries.items[i];
        const name_entry *other = names_clash(set, entry);
        const char *whose = other && other->copies ? "a copy of " : "";
        if (!other && !entry->copies && (other = names_find_collider(set, entry->name))) {
            whose = "a collider of ";
        }
        if (other) {
            report_clash(in, list, entry, other, whose);
        }
    }
}

void check_collider_names(reader *in, const cJSON *object, const scene_body *body) {
    string_map seen = {0};
    for (uint32_t i = 0; body->collider_count > 1 && i < body->collider_count; i++) {
        const char *name = body->colliders[i].name;
        if (!name) {
            continue;
        }
        const uint32_t *first = string_map_add(&seen, name, i);
        if (!first) {
            reader_out_of_memory(in);
            break;
        }
        // An unnamed collider goes by its index.
        char digits[NUMBER_SIZE];
        unsigned long index = strtoul(name, NULL, 10);
        number_print_unsigned(digits, index);
        bool takes_index = strcmp(name, digits) == 0 && index < body->collider_count &&
                           !body->colliders[index].name;
        if (*first != i || takes_index) {
            reader_fail_key(in, object, "colliders",
                            "the name %s of collider %u clashes with that of collider %lu",
                            reader_quote(in, name), i, takes_index ? index : *first);
        }
    }
    string_map_free(&seen);
}
