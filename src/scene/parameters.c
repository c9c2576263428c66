// Declaring parameters, and giving them values.
#include "scene/parameters.h"

#include <ctype.h>
#include <math.h>

#include "util/number.h"

enum { LONGEST_WORD = 64 };

// Both go into a golden's file name, and are typed in a shell.
bool parameters_is_word(const char *word, size_t length, bool of_case) {
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)word[i];
        bool letter = isalpha(byte) || byte >= 0x80 || byte == '_';
        bool inner = isdigit(byte) || byte == '-';
        if (!letter && !(of_case ? inner || byte == '.' || byte == '+' : inner && i > 0)) {
            return false;
        }
    }
    return length > 0 && length <= LONGEST_WORD;
}

const char *parameters_label(reader *in, const cJSON *value) {
    char number[NUMBER_SIZE];
    if (cJSON_IsNumber(value)) {
        number_print_double(number, value->valuedouble);
        return reader_keep(in, number);
    }
    if (cJSON_IsBool(value)) {
        return cJSON_IsTrue(value) ? "true" : "false";
    }
    return cJSON_IsString(value) ? reader_keep(in, value->valuestring) : NULL;
}

// ---- Declarations

// Items go by their own values if all of them can, and otherwise by their indices.
static uint32_t list_items(reader *in, const cJSON *list, case_value *out) {
    uint32_t count = 0;
    bool own = true;
    json_items walk = json_walk(&in->json, list);
    for (const cJSON *item; (item = json_next(&walk)); count++) {
        const char *label = parameters_label(in, item);
        own &= label && parameters_is_word(label, strlen(label), true);
        out[count] = (case_value){label, json_offset(item)};
    }
    for (uint32_t i = 0; !own && i < count; i++) {
        char number[NUMBER_SIZE];
        number_print_unsigned(number, i);
        out[i].label = reader_keep(in, number);
    }
    return count;
}

static uint32_t list_members(reader *in, const cJSON *object, case_value *out) {
    uint32_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        if (!parameters_is_word(member->string, strlen(member->string), true)) {
            reader_fail(in, member, "%s cannot label a case: use up to 64 letters, digits and _-+.",
                        reader_quote(in, member->string));
        } else if (!is_note(member)) {
            out[count++] = (case_value){member->string, json_offset(member)};
        }
    }
    return count;
}

// Some file systems ignore case, and would give two such labels one golden.
static void check_labels(reader *in, const parameter *listed) {
    string_map seen = {0};
    for (uint32_t i = 0; i < listed->case_count && !in->stopped; i++) {
        char *folded = (char *)arena_string(&in->memory, listed->cases[i].label);
        for (char *at = folded; at && *at; at++) {
            *at = (char)tolower((unsigned char)*at);
        }
        const uint32_t *first = folded ? string_map_add(&seen, folded, i) : NULL;
        if (!first) {
            reader_out_of_memory(in);
        } else if (*first != i) {
            reader_fail_at(in, reader_place(in, listed->cases[i].offset), "the case %s is repeated",
                           reader_quote(in, listed->cases[i].label));
        }
    }
    string_map_free(&seen);
}

static bool list_cases(reader *in, parameter *out) {
    const cJSON *list = out->declared;
    bool is_array = cJSON_IsArray(list);
    if (!is_array && !cJSON_IsObject(list)) {
        return reader_wrong_type(in, list, "an array of values, or an object of labelled ones");
    }
    size_t count = is_array ? json_count(&in->json, list) : (size_t)cJSON_GetArraySize(list);
    if (count > SCENE_MAX_CASES) {
        return reader_fail(in, list, "the scene passes the limit of 10000 cases");
    }
    case_value *cases = arena_array(&in->memory, count + 1, sizeof *cases);
    if (!cases) {
        return reader_out_of_memory(in);
    }
    size_t faults = in->fault_count;
    out->cases = cases;
    out->case_count = is_array ? list_items(in, list, cases) : list_members(in, list, cases);
    out->value = out->case_count == 1 ? cases[0].offset : NO_OFFSET;
    out->label = out->case_count == 1 ? cases[0].label : NULL;
    check_labels(in, out);
    return out->case_count > 0 || in->fault_count > faults ||
           reader_fail(in, list, "there is no value to try");
}

static bool declare(reader *in, parameter_scope *scope, const cJSON *member, bool listed) {
    const char *name = member->string;
    if (!parameters_is_word(name, strlen(name), false)) {
        return reader_fail(in, member,
                           "a parameter's name has up to 64 letters, digits, \"_\" and \"-\", and "
                           "begins with a letter");
    }
    if (word_same(name, &SCENE_SELF[1]) || word_same(name, &SCENE_OTHER[1])) {
        return reader_fail(in, member, "\"$%s\" already stands for a side of an event", name);
    }
    uint32_t index = (uint32_t)scope->parameters.count;
    const uint32_t *first = string_map_add(&scope->by_name, name, index);
    if (first && *first != index) {
        return reader_fail(in, member, "this parameter is declared twice");
    }
    if (!first ||
        !ARRAY_PUSH(scope->parameters, (parameter){member, .value = json_offset(member)})) {
        return reader_out_of_memory(in);
    }
    return !listed || list_cases(in, &scope->parameters.items[index]);
}

static void declare_all(reader *in, parameter_scope *scope, const char *key, bool listed) {
    const cJSON *all = find_member(scope->object, key);
    if (!all) {
        return;
    }
    reader_enter(in, all->string);
    if (!cJSON_IsObject(all)) {
        reader_wrong_type(in, all, "an object");
    }
    for (const cJSON *member = all->child; member && !in->stopped; member = member->next) {
        reader_enter(in, member->string);
        if (!is_note(member)) {
            declare(in, scope, member, listed);
        }
        reader_leave(in);
    }
    reader_leave(in);
}

bool parameters_declare(reader *in, parameter_scope *scope) {
    size_t faults = in->fault_count;
    declare_all(in, scope, "parameters", false);
    declare_all(in, scope, "cases", true);
    if (in->fault_count == faults && parameters_count_cases(scope) > SCENE_MAX_CASES) {
        reader_fail_key(in, scope->object, "cases", "the scene passes the limit of 10000 cases");
    }
    return in->fault_count == faults && !in->stopped;
}

double parameters_count_cases(const parameter_scope *scope) {
    double count = 1;
    for (size_t i = 0; i < scope->parameters.count; i++) {
        const parameter *next = &scope->parameters.items[i];
        count *= next->value == NO_OFFSET ? next->case_count : 1;
    }
    return count;
}

void parameters_free(parameter_scope *scope) {
    free(scope->parameters.items);
    string_map_free(&scope->by_name);
}

// ---- Values

static parameter *find(const parameter_scope *scope, const char *name, size_t length) {
    const uint32_t *index = string_map_find(&scope->by_name, name, length);
    return index ? &scope->parameters.items[*index] : NULL;
}

static bool fail_unknown(reader *in, const parameter_scope *scope, place at, const char *name) {
    suggestion search = {.typed = name};
    for (size_t i = 0; i < scope->parameters.count; i++) {
        suggestion_offer(&search, scope->parameters.items[i].declared->string);
    }
    return reader_fail_at(in, at, "no parameter is named %s%s", reader_quote(in, name),
                          reader_hint(in, search.best));
}

static bool pick(parameter *listed, const char *label) {
    for (uint32_t i = 0; label && i < listed->case_count; i++) {
        if (strcmp(listed->cases[i].label, label) == 0) {
            listed->label = listed->cases[i].label;
            listed->value = listed->cases[i].offset;
            listed->state = PARAMETER_AS_WRITTEN;
            return true;
        }
    }
    return false;
}

// A word where the cases hold no strings can only be a label that is mistyped.
static bool give(reader *in, parameter *given, const cJSON *value, place at) {
    if (given->cases && pick(given, parameters_label(in, value))) {
        return true;
    }
    suggestion search = {.typed = value->valuestring};
    bool mistyped = given->cases && cJSON_IsString(value);
    for (uint32_t i = 0; mistyped && i < given->case_count; i++) {
        mistyped = in->json.source.data[given->cases[i].offset] != '"';
        suggestion_offer(&search, given->cases[i].label);
    }
    if (mistyped) {
        return reader_fail_at(in, at, "%s has no case %s%s",
                              reader_quote(in, given->declared->string),
                              reader_quote(in, search.typed), reader_hint(in, search.best));
    }
    given->label = NULL;
    given->value = json_offset(value);
    given->state = PARAMETER_PLAIN;
    return true;
}

bool parameters_set(reader *in, parameter_scope *scope, const cJSON *values) {
    bool sound = true;
    reader_enter(in, values->string);
    for (const cJSON *member = values->child; member && !in->stopped; member = member->next) {
        parameter *given = find(scope, member->string, strlen(member->string));
        reader_enter(in, member->string);
        place at = reader_place(in, json_offset(member));
        if (given && given->state == PARAMETER_PLAIN) {
            sound = reader_fail_at(in, at, "repeated key");
        } else if (given) {
            sound &= give(in, given, member, at);
        } else if (!is_note(member)) {
            sound = fail_unknown(in, scope, at, member->string);
        }
        reader_leave(in);
    }
    reader_leave(in);
    return sound;
}

// What is not plainly JSON is a string, so that a word needs no quotes.
static void write_as_json(text *out, const char *typed) {
    double number = 0;
    const char *end = number_parse(typed, &number);
    if (end && *end == '\0' && isfinite(number)) {
        text_add_double(out, number);
    } else if ((typed[0] && strchr("[{\"", typed[0])) || strcmp(typed, "true") == 0 ||
               strcmp(typed, "false") == 0 || strcmp(typed, "null") == 0) {
        text_add(out, typed);
    } else {
        text_add_quoted(out, typed);
    }
}

bool parameters_have(const parameter_scope *scope, const char *setting) {
    return string_map_find(&scope->by_name, setting, strcspn(setting, "=")) != NULL;
}

// "NAME=LABEL", from a case's name.
static bool pick_named(reader *in, parameter_scope *scope, const char *part) {
    size_t length = strcspn(part, "=");
    parameter *listed = part[length] ? find(scope, part, length) : NULL;
    return (listed && pick(listed, part + length + 1)) ||
           reader_fail_at(in, (place){NO_OFFSET, "", 0},
                          "no case has %s; \"physsim check --list\" names them all",
                          reader_quote(in, part));
}

static bool take_setting(reader *in, parameter_scope *scope, const char *whole) {
    size_t name_length = strcspn(whole, "=");
    text_format(&in->scratch, "--set %.*s", (int)name_length, whole);
    source added = {reader_keep_scratch(in), .folder = in->sources.sources.items[0].folder};
    place at = {NO_OFFSET, added.name, 0};
    if (!whole[name_length]) {
        return reader_fail_at(in, at, "expected NAME=VALUE");
    }
    const uint32_t *index = string_map_find(&scope->by_name, whole, name_length);
    if (!index) {
        return fail_unknown(in, scope, at, added.name + strlen("--set "));
    }
    parameter *given = &scope->parameters.items[*index];
    if (pick(given, whole + name_length + 1)) {
        return true;
    }
    text content = {0};
    json_error error;
    write_as_json(&content, whole + name_length + 1);
    if (!sources_add(&in->sources, &in->json, added, &content, &error)) {
        return error.message[0] ? reader_fail_at(in, at, "%s", error.message)
                                : reader_out_of_memory(in);
    }
    const source *last = &in->sources.sources.items[in->sources.sources.count - 1];
    const cJSON *value = json_value_at(&in->json, last->value.start);
    return value ? give(in, given, value, at) : reader_out_of_memory(in);
}

bool parameters_choose(reader *in, parameter_scope *scope) {
    bool sound = true;
    for (const char *rest = in->case_name; *rest; rest += *rest == ',') {
        size_t length = strcspn(rest, ",");
        text_add_bytes(&in->scratch, rest, length);
        sound &= pick_named(in, scope, reader_keep_scratch(in));
        rest += length;
    }
    for (size_t i = 0; i < in->options.setting_count; i++) {
        sound &= take_setting(in, scope, in->options.settings[i]);
    }
    return sound;
}
