#include "log/reader.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "log/scanner.h"
#include "util/encoding.h"
#include "util/file.h"

// ---- What both formats share

static bool scan_type(scanner *line, log_type *type) {
    scan_peek(line);
    const char *start = line->at, *word = scan_name(line);
    for (*type = 0; word && *type < LOG_TYPE_COUNT; ++*type) {
        if (strcmp(word, log_layouts[*type].type) == 0) {
            return true;
        }
    }
    line->at = start;
    return scan_fail(line, "a type of record");
}

static bool scan_frame(scanner *line, uint32_t *frame) {
    uint64_t count;
    if (!scan_count(line, &count) || count > UINT32_MAX) {
        return scan_fail(line, "a frame number");
    }
    *frame = (uint32_t)count;
    return true;
}

static bool scan_reals(scanner *line, log_format format, double *values, uint32_t count) {
    bool is_text = format == LOG_TEXT;
    if (count > 1 && !scan_mark(line, is_text ? '(' : '[')) {
        return scan_fail(line, "an opening bracket");
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0 && !is_text && !scan_mark(line, ',')) {
            return scan_fail(line, "a comma");
        }
        if (!scan_real(line, &values[i])) {
            return false;
        }
        // JSON Lines holds floats, with however many digits the writer chose.
        if (!is_text && fabs(values[i]) <= FLT_MAX) {
            values[i] = (float)values[i];
        }
    }
    return count == 1 || scan_mark(line, is_text ? ')' : ']') ||
           scan_fail(line, "a closing bracket");
}

static bool scan_value(scanner *line, log_format format, log_record *record, log_key key) {
    void *value = (char *)record + log_fields[key].offset;
    record->keys |= LOG_BIT(key);
    switch (log_fields[key].kind) {
    case LOG_REALS: return scan_reals(line, format, value, log_fields[key].size);
    case LOG_COUNT: return scan_count(line, value);
    case LOG_FLAG: return scan_flag(line, value);
    case LOG_DIGEST: return scan_digest(line, value);
    }
    return false;
}

static log_record *add_hit(log_reader *reader, scanner *line) {
    if (!ARRAY_PUSH(reader->hits, (log_record){.type = reader->record.type})) {
        scan_fail(line, scan_no_memory);
        return NULL;
    }
    reader->record.hits = reader->hits.items;
    return &reader->hits.items[reader->hits.count - 1];
}

static bool is_line_end(scanner *line) {
    char next = scan_peek(line);
    return next == '\n' || next == '\0';
}

// ---- Text

static bool scan_text_key(scanner *line, const char *key) {
    size_t length = strlen(key);
    scan_peek(line);
    if (strncmp(line->at, key, length) != 0 || line->at[length] != '=') {
        return false;
    }
    line->at += length + 1;
    return true;
}

static bool scan_text_fields(scanner *line, const log_layout *layout, log_record *record) {
    for (int i = 0; i < LOG_MAX_NAMES && layout->names[i]; i++) {
        record->names[i] = scan_name(line);
        if (!record->names[i]) {
            return false;
        }
    }
    for (uint32_t keys = layout->keys; keys;) {
        log_key key = log_take_bit(&keys);
        // An engine leaves out the values that it does not have.
        bool given = key == LOG_KEY_HASH || scan_text_key(line, log_fields[key].name);
        if (given ? !scan_value(line, LOG_TEXT, record, key)
                  : layout->hit && !scan_fail(line, "hits")) {
            return false;
        }
    }
    return true;
}

static bool scan_text_record(log_reader *reader, scanner *line) {
    log_record *record = &reader->record;
    if (!scan_frame(line, &record->frame) || !scan_type(line, &record->type)) {
        return false;
    }
    const log_layout *layout = &log_layouts[record->type];
    if (!scan_text_fields(line, layout, record)) {
        return false;
    }
    for (uint64_t i = 0; layout->hit && i < record->hit_count; i++) {
        log_record *hit = add_hit(reader, line);
        if (!hit || !scan_text_fields(line, layout->hit, hit)) {
            return false;
        }
    }
    return true;
}

// ---- JSON Lines

// Moves to the value of an object's next member, and returns its key. At the object's end it
// returns null with `expected` null. `first` is true before the opening brace.
static const char *scan_member(scanner *line, bool first) {
    line->expected = first ? "\"{\"" : "a comma or \"}\"";
    if (first && !scan_mark(line, '{')) {
        return NULL;
    }
    if (scan_mark(line, '}')) {
        line->expected = NULL;
        return NULL;
    }
    const char *key = first || scan_mark(line, ',') ? scan_string(line) : NULL;
    return key && (scan_mark(line, ':') || scan_fail(line, "\":\"")) ? key : NULL;
}

// Moves from the start of an object to the value of one of its members.
static bool scan_to_member(scanner *line, const char *wanted) {
    for (const char *key = scan_member(line, true); key; key = scan_member(line, false)) {
        if (strcmp(key, wanted) == 0) {
            return true;
        }
        if (!scan_skip_value(line)) {
            return false;
        }
    }
    return scan_fail(line, line->expected ? line->expected : wanted);
}

static bool scan_json_object(log_reader *reader, scanner *line, const log_layout *layout,
                             log_record *record);

static bool scan_json_hits(log_reader *reader, scanner *line, const log_layout *layout) {
    reader->record.keys |= LOG_BIT(LOG_KEY_HITS);
    if (!scan_mark(line, '[')) {
        return scan_fail(line, "a list of hits");
    }
    if (scan_mark(line, ']')) {
        return true;
    }
    do {
        log_record *hit = add_hit(reader, line);
        if (!hit || !scan_json_object(reader, line, layout, hit)) {
            return false;
        }
        reader->record.hit_count++;
    } while (scan_mark(line, ','));
    return scan_mark(line, ']') || scan_fail(line, "a comma or \"]\"");
}

// Keys that this release does not know are passed over.
static bool scan_json_member(log_reader *reader, scanner *line, const log_layout *layout,
                             log_record *record, const char *name) {
    for (int i = 0; i < LOG_MAX_NAMES && layout->names[i]; i++) {
        if (strcmp(name, layout->names[i]) == 0) {
            record->names[i] = scan_string(line);
            return record->names[i] != NULL;
        }
    }
    for (uint32_t keys = layout->keys; keys;) {
        log_key key = log_take_bit(&keys);
        if (strcmp(name, log_fields[key].name) != 0) {
            continue;
        }
        if (record->keys & LOG_BIT(key)) {
            return scan_fail(line, "each key only once");
        }
        return layout->hit ? scan_json_hits(reader, line, layout->hit)
                           : scan_value(line, LOG_JSON_LINES, record, key);
    }
    return scan_skip_value(line);
}

static bool scan_json_object(log_reader *reader, scanner *line, const log_layout *layout,
                             log_record *record) {
    for (const char *key = scan_member(line, true); key; key = scan_member(line, false)) {
        if (!scan_json_member(reader, line, layout, record, key)) {
            return false;
        }
    }
    if (line->expected) {
        return false;
    }
    for (int i = 0; i < LOG_MAX_NAMES && layout->names[i]; i++) {
        if (!record->names[i]) {
            return scan_fail(line, layout->names[i]);
        }
    }
    return true;
}

// The type says what the other keys are, and may come anywhere, so it is looked for first.
static bool scan_json_record(log_reader *reader, scanner *line) {
    log_record *record = &reader->record;
    const scanner start = *line;
    if (!scan_to_member(line, "type") || !scan_type(line, &record->type)) {
        return false;
    }
    *line = start;
    if (!scan_to_member(line, "frame") || !scan_frame(line, &record->frame)) {
        return false;
    }
    *line = start;
    if (!scan_json_object(reader, line, &log_layouts[record->type], record)) {
        return false;
    }
    return !log_layouts[record->type].hit || record->keys != 0 || scan_fail(line, "hits");
}

// ---- Lines

static bool fail(log_reader *reader, outcome kind, position at, const char *message,
                 const char *detail) {
    reader->result = kind;
    diagnostics_add(reader->faults, kind, reader->path, at, "%s%s", message, detail);
    return false;
}

static const char *line_end(const log_reader *reader, log_place place) {
    const char *start = reader->content.data + place.offset;
    size_t rest = reader->content.length - place.offset;
    const char *end = memchr(start, '\n', rest);
    return end ? end : start + rest;
}

static bool begin_line(log_reader *reader, log_place place, scanner *line) {
    const char *start = reader->content.data + place.offset, *end = line_end(reader, place);
    // Each name takes at least one character of the line, and adds a terminator.
    if (!text_reserve(&reader->strings, 2 * (size_t)(end - start))) {
        return fail(reader, OUTCOME_SYSTEM, (position){0}, scan_no_memory, "");
    }
    *line = (scanner){.at = start, .end = end, .strings = reader->strings.data};
    return true;
}

// What a line that is no record may be instead, or null.
static const char *recognise(const char *line) {
    static const char *const markers[] = {"<<<<<<<", "|||||||", "=======", ">>>>>>>"};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        if (strncmp(line, markers[i], strlen(markers[i])) == 0) {
            return "a merge marker: the file has an unresolved conflict";
        }
    }
    return strncmp(line, "frame,type,", strlen("frame,type,")) == 0
               ? "a CSV log cannot be read back; write text or JSON Lines"
               : NULL;
}

static void apply_view(log_reader *reader) {
    log_record *record = &reader->record;
    uint32_t shown = ~reader->view.hidden_keys[record->type];
    reader->keys_seen |= record->keys;
    record->keys &= shown;
    for (size_t i = 0; i < reader->hits.count; i++) {
        reader->keys_seen |= reader->hits.items[i].keys;
        reader->hits.items[i].keys &= shown;
    }
    const char *first = record->names[0], *second = record->names[1];
    if (reader->view.any_order && (LOG_BIT(record->type) & LOG_PAIRS) && first && second &&
        strcmp(first, second) > 0) {
        record->names[0] = second;
        record->names[1] = first;
        for (int i = 0; i < 3; i++) {
            record->normal[i] = 0 - record->normal[i]; // A zero gains no sign.
        }
    }
}

bool log_read_again(log_reader *reader, log_place place) {
    scanner line;
    if (!begin_line(reader, place, &line)) {
        return false;
    }
    reader->place = place;
    reader->record = (log_record){0};
    reader->hits.count = 0;
    if (reader->format == LOG_TEXT ? scan_text_record(reader, &line)
                                   : scan_json_record(reader, &line)) {
        reader->decimals = line.decimals;
        if (is_line_end(&line) && line.at == line.end) {
            apply_view(reader);
            return true;
        }
        line.expected = "the end of the line";
    }
    if (line.expected == scan_no_memory) {
        return fail(reader, OUTCOME_SYSTEM, (position){0}, scan_no_memory, "");
    }
    position at = {place.line, 1};
    const char *known = recognise(reader->content.data + place.offset);
    if (known) {
        return fail(reader, OUTCOME_BAD_INPUT, at, known, "");
    }
    for (const char *c = reader->content.data + place.offset; c < line.at; c++) {
        at.column += ((unsigned char)*c & 0xC0) != 0x80;
    }
    return fail(reader, OUTCOME_BAD_INPUT, at, "not a log record: expected ", line.expected);
}

static void pass_line(log_reader *reader) {
    size_t end = (size_t)(line_end(reader, reader->next) - reader->content.data);
    reader->next.offset = (uint32_t)(end + (end < reader->content.length));
    reader->next.line++;
}

// Moves past blank lines, and comments too if asked. Returns the first character of the next line,
// or a newline if there is none.
static char pass_blank_lines(log_reader *reader, bool comments) {
    for (; reader->next.offset < reader->content.length; pass_line(reader)) {
        scanner line = {.at = reader->content.data + reader->next.offset};
        char first = scan_peek(&line);
        if (line.at != line_end(reader, reader->next) && !(comments && first == '#')) {
            return first;
        }
    }
    return '\n';
}

// False if there is none.
static bool move_to_record(log_reader *reader) {
    for (; pass_blank_lines(reader, reader->format == LOG_TEXT) != '\n'; pass_line(reader)) {
        if (!reader->view.hidden_lines || !reader->view.hidden_lines[reader->next.line]) {
            return true;
        }
    }
    return false;
}

void log_rewind(log_reader *reader) {
    reader->next = reader->first;
    reader->latest_frame = 0;
}

bool log_read(log_reader *reader) {
    if (reader->result != OUTCOME_OK || !move_to_record(reader) ||
        !log_read_again(reader, reader->next)) {
        return false;
    }
    if (reader->record.frame < reader->latest_frame) {
        return fail(reader, OUTCOME_BAD_INPUT, (position){reader->next.line, 1},
                    "this frame comes before the last line's", "");
    }
    reader->latest_frame = reader->record.frame;
    pass_line(reader);
    return true;
}

// ---- The header

static const char *scan_text_header(scanner *line) {
    const char *word = scan_mark(line, '#') ? scan_name(line) : NULL;
    if (!word || strcmp(word, "physsim") != 0) {
        return NULL;
    }
    while ((word = scan_name(line)) != NULL) {
        if (scan_mark(line, '=') && strcmp(word, "engine") == 0 &&
            (word = scan_name(line)) != NULL) {
            return word;
        }
    }
    return "";
}

static const char *scan_json_header(scanner *line) {
    const scanner start = *line;
    const char *word = scan_to_member(line, "type") ? scan_string(line) : NULL;
    if (!word || strcmp(word, "header") != 0) {
        return NULL;
    }
    *line = start;
    word = scan_to_member(line, "engine") ? scan_name(line) : NULL;
    return word ? word : "";
}

static void read_header(log_reader *reader) {
    reader->next.line = 1;
    char first = pass_blank_lines(reader, false);
    reader->format = first == '{' ? LOG_JSON_LINES : LOG_TEXT;
    scanner line;
    if (first != '\n' && !begin_line(reader, reader->next, &line)) {
        return;
    }
    const char *engine = first == '{'   ? scan_json_header(&line)
                         : first == '#' ? scan_text_header(&line)
                                        : NULL;
    if (engine) {
        snprintf(reader->engine, sizeof reader->engine, "%s", engine);
        pass_line(reader);
    } else if (pass_blank_lines(reader, true) == '\n') {
        fail(reader, OUTCOME_BAD_INPUT, (position){0}, "not a log: it has no header or record", "");
    }
}

static const char *engine_of(const log_reader *reader) {
    return reader->engine + strspn(reader->engine, "0123456789");
}

bool log_engines_differ(const log_reader *a, const log_reader *b) {
    return strcmp(engine_of(a), engine_of(b)) != 0;
}

// The rest of the reader takes only a line feed for the end of a line.
static void replace_lone_returns(text *content) {
    char *end = content->data + content->length;
    for (char *at = content->data; (at = memchr(at, '\r', (size_t)(end - at))) != NULL; at++) {
        *at = at[1] == '\n' || at[1] == '\r' ? '\r' : '\n';
    }
}

outcome log_reader_adopt(log_reader *reader, const char *path, text *content, diagnostics *faults) {
    *reader = (log_reader){.path = path, .faults = faults, .content = *content};
    *content = (text){0};
    if (encoding_to_utf8(&reader->content) && text_reserve(&reader->content, 0)) {
        replace_lone_returns(&reader->content);
        read_header(reader);
        reader->first = reader->next;
    } else if (reader->content.failed) {
        fail(reader, OUTCOME_SYSTEM, (position){0}, scan_no_memory, "");
    } else {
        fail(reader, OUTCOME_BAD_INPUT, (position){0}, "not a log: it is not Unicode text", "");
    }
    return reader->result;
}

outcome log_reader_open(log_reader *reader, const char *path, diagnostics *faults) {
    text content = {0};
    int error = file_read(path, LOG_MAX_SIZE, &content);
    const char *name = strcmp(path, "-") == 0 ? "<stdin>" : path;
    if (error == 0) {
        return log_reader_adopt(reader, name, &content, faults);
    }
    *reader = (log_reader){.path = name, .faults = faults, .content = content};
    if (error == EFBIG) {
        fail(reader, OUTCOME_BAD_INPUT, (position){0}, "larger than the limit of 256 MiB", "");
    } else {
        fail(reader, OUTCOME_SYSTEM, (position){0}, "cannot read: ", strerror(error));
    }
    return reader->result;
}

void log_reader_close(log_reader *reader) {
    text_free(&reader->content);
    text_free(&reader->strings);
    free(reader->hits.items);
    free(reader->view.hidden_lines);
    *reader = (log_reader){0};
}
