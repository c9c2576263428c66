#include "format/json.h"

#include <string.h>

#include "platform/strings.h"
#include "util/encoding.h"
#include "util/number.h"
#include "util/utf8.h"

enum { LONGEST_NUMBER = 63 }; // That every release of cJSON reads whole.

static arena *node_arena; // cJSON's hooks take no context.

static void *allocate_node(size_t size) { return arena_allocate(node_arena, size, 1); }

static void keep_node(void *node) { (void)node; }

// For a source that has been checked, and so gives no fault.
static json_scanner rescan(const json_document *document) {
    const text *source = &document->source;
    return (json_scanner){JSON_SCAN_AGAIN, .start = source->data,
                          .end = source->data + source->length};
}

static int compare_spans(const void *start, const void *span) {
    uint32_t a = *(const uint32_t *)start;
    uint32_t b = ((const json_span *)span)->start;
    return (a > b) - (a < b);
}

static json_span measure_array(const json_document *document, uint32_t start) {
    const json_span *known = document->spans.count == 0
                                 ? NULL
                                 : bsearch(&start, document->spans.items, document->spans.count,
                                           sizeof *known, compare_spans);
    if (known) {
        return *known;
    }
    json_scanner scan = rescan(document);
    const char *end = json_scan_value(&scan, scan.start + start);
    return (json_span){start, (uint32_t)(end - scan.start), scan.count};
}

// Notes where each value in the one at `at` starts, and copies what comes before the end of each
// array into the piece, less its items. Returns where it ends, or null if there is no memory.
static char *cut_value(json_document *document, json_scanner *scan, char *at, char **uncopied) {
    uint32_t offset = (uint32_t)(at - scan->start);
    if (!ARRAY_PUSH(document->offsets, offset)) {
        return NULL;
    }
    if (*at == '[') {
        text_add_bytes(&document->piece, *uncopied, (size_t)(at + 1 - *uncopied));
        *uncopied = scan->start + measure_array(document, offset).end - 1;
        return *uncopied + 1;
    }
    if (*at != '{') {
        char *end = json_scan_value(scan, at);
        if (*at != '"' && end - at > LONGEST_NUMBER) { // place_nodes() reads it.
            text_add_bytes(&document->piece, *uncopied, (size_t)(at - *uncopied));
            text_add_char(&document->piece, '0');
            *uncopied = end;
        }
        return end;
    }
    for (at = json_scan_space(scan, at + 1); at && *at != '}';) {
        at = cut_value(document, scan, json_scan_key(scan, at), uncopied);
        at = json_scan_separator(scan, at, '}');
    }
    return at ? at + 1 : NULL;
}

// Makes the piece of the value at `start`. Returns where that ends, or 0 if there is no memory.
static uint32_t cut_piece(json_document *document, uint32_t start) {
    json_scanner scan = rescan(document);
    char *uncopied = scan.start + start;
    text_truncate(&document->piece, 0);
    document->offsets.count = 0;
    const char *end = cut_value(document, &scan, uncopied, &uncopied);
    if (end) {
        text_add_bytes(&document->piece, uncopied, (size_t)(end - uncopied));
    }
    return !end || document->piece.failed ? 0 : (uint32_t)(end - scan.start);
}

static const uint32_t *place_nodes(cJSON *node, const char *source, const uint32_t *offsets) {
    node->valueint = (int)*offsets++;
    if (node->type == cJSON_Number && node->valuedouble == 0) {
        number_parse(source + node->valueint, &node->valuedouble);
    }
    for (cJSON *child = node->child; child; child = child->next) {
        offsets = place_nodes(child, source, offsets);
    }
    return offsets;
}

// Parses the value at `*offset`, and moves that past it.
static const cJSON *parse_piece(json_document *document, uint32_t *offset) {
    uint32_t end = cut_piece(document, *offset);
    cJSON *value = NULL;
    if (end > 0) {
        node_arena = &document->nodes;
        cJSON_InitHooks(&(cJSON_Hooks){allocate_node, keep_node});
        value = cJSON_ParseWithLength(document->piece.data, document->piece.length + 1);
        cJSON_InitHooks(NULL);
        node_arena = NULL;
    }
    if (!value) {
        document->nodes.failed = true;
        return NULL;
    }
    place_nodes(value, document->source.data, document->offsets.items);
    *offset = end;
    return value;
}

static void describe_fault(json_fault fault, const char *end, char *out, size_t size) {
    const char *at = fault.at, *wanted = fault.wanted;
    int length = (int)utf8_length(at);
    if (!wanted) {
        snprintf(out, size, "%s", fault.message);
    } else if (at == end) {
        snprintf(out, size, "expected %s, but the file ends", wanted);
    } else if (length == 0 || utf8_is_control(at)) {
        snprintf(out, size, "expected %s, not the byte 0x%02X", wanted, (unsigned char)*at);
    } else if (*at == '\'' || strncmp(at, "\xE2\x80\x9C", 3) == 0) {
        snprintf(out, size, "expected %s; strings take plain double quotes", wanted);
    } else if (strncmp(at, "\xC2\xA0", 2) == 0) {
        snprintf(out, size, "expected %s, not a no-break space", wanted);
    } else {
        snprintf(out, size, "expected %s, not '%.*s'", wanted, length, at);
    }
}

// Checks the text from `start` on as one value, and lists its spans.
static bool check_value(json_document *document, uint32_t start, json_scan_mode mode,
                        json_range *value, json_error *error) {
    json_scanner scan = rescan(document);
    scan.mode = mode;
    scan.spans = &document->spans;
    scan.mends_escapes = document->mends_escapes;
    scan.dollars = mode == JSON_SCAN_LENIENT ? &document->dollars : NULL;
    char *first = json_scan_space(&scan, scan.start + start);
    char *last = first == scan.end ? NULL : json_scan_value(&scan, first);
    const char *end = json_scan_space(&scan, last);
    if (end == scan.end) {
        *value = (json_range){(uint32_t)(first - scan.start), (uint32_t)(last - scan.start)};
        return true;
    }
    json_fault fault = first == scan.end ? (json_fault){first, .message = "the file is empty"}
                       : end             ? (json_fault){end, .wanted = "the end of the file"}
                                         : scan.fault;
    if (fault.at) {
        error->offset = (uint32_t)(fault.at - scan.start);
        describe_fault(fault, scan.end, error->message, sizeof error->message);
    }
    return false;
}

uint32_t json_begin(json_document *document) {
    text_add_char(&document->source, '\0');
    return (uint32_t)document->source.length;
}

void json_copy(json_document *document, json_range range) {
    text *source = &document->source;
    if (text_reserve(source, range.end - range.start)) {
        text_add_bytes(source, source->data + range.start, range.end - range.start);
    }
}

bool json_finish(json_document *document, uint32_t start, json_range *value, json_error *error) {
    error->message[0] = '\0';
    return !document->source.failed && check_value(document, start, JSON_SCAN_AGAIN, value, error);
}

bool json_add(json_document *document, text *content, json_range *value, json_error *error) {
    text *source = &document->source;
    uint32_t start = (uint32_t)source->length;
    bool decoded = encoding_to_utf8(content);
    if (source->data) {
        text_add_bytes(source, text_string(content), content->length);
        source->failed |= content->failed;
        text_free(content);
    } else {
        *source = *content;
        *content = (text){0};
    }
    error->message[0] = '\0';
    if (!text_reserve(source, 0)) {
        return false;
    }
    if (!decoded) {
        *error =
            (json_error){(uint32_t)source->length, "this UTF-16 or UTF-32 text is damaged here"};
    }
    return decoded && check_value(document, start, JSON_SCAN_LENIENT, value, error);
}

const cJSON *json_value_at(json_document *document, uint32_t offset) {
    return parse_piece(document, &offset);
}

json_range json_range_at(const json_document *document, uint32_t offset) {
    json_scanner scan = rescan(document);
    return (json_range){offset,
                        (uint32_t)(json_scan_value(&scan, scan.start + offset) - scan.start)};
}

outcome json_open(json_document *document, text *content, const char *file, diagnostics *faults) {
    json_error error;
    json_range root;
    if (json_add(document, content, &root, &error) &&
        (document->root = json_value_at(document, root.start)) != NULL) {
        return OUTCOME_OK;
    }
    if (!error.message[0]) {
        diagnostics_add(faults, OUTCOME_SYSTEM, file, (position){0}, "out of memory");
        return OUTCOME_SYSTEM;
    }
    position at = json_position(document, &document->cursor, error.offset);
    diagnostics_add(faults, OUTCOME_BAD_INPUT, file, at, "%s", error.message);
    return OUTCOME_BAD_INPUT;
}

void json_close(json_document *document) {
    text_free(&document->source);
    text_free(&document->piece);
    free(document->spans.items);
    free(document->dollars.items);
    free(document->offsets.items);
    arena_free(&document->nodes);
    *document = (json_document){0};
}

uint32_t json_key_offset(const json_document *document, const cJSON *member) {
    const char *source = document->source.data;
    uint32_t offset = json_offset(member);
    // A quote inside the key has a backslash before it, and the opening one never has.
    do {
        offset--;
    } while (source[offset] != '"');
    do {
        offset--;
    } while (source[offset] != '"' || source[offset - 1] == '\\');
    return offset;
}

position json_position(const json_document *document, json_cursor *cursor, uint32_t offset) {
    if (cursor->at.line == 0 || offset < cursor->offset) {
        *cursor = (json_cursor){cursor->start, cursor->start, {1, 1}};
    }
    const char *source = document->source.data;
    cursor->at = position_advance(cursor->at, source + cursor->offset, source + offset);
    cursor->offset = offset;
    return cursor->at;
}

const char *json_type_name(const cJSON *value) {
    switch (value->type) {
    case cJSON_Number: return "a number";
    case cJSON_String: return "a string";
    case cJSON_Array: return "an array";
    case cJSON_Object: return "an object";
    case cJSON_True: return "true";
    case cJSON_False: return "false";
    default: return "null";
    }
}

uint32_t json_count(const json_document *document, const cJSON *array) {
    return measure_array(document, json_offset(array)).count;
}

json_items json_walk(json_document *document, const cJSON *array) {
    return json_walk_at(document, json_offset(array));
}

json_items json_walk_at(json_document *document, uint32_t offset) {
    return (json_items){document, offset + 1, document->nodes, {0}};
}

static char *next_item(json_scanner *scan, uint32_t offset) {
    char *at = json_scan_space(scan, scan->start + offset);
    return *at == ',' ? json_scan_space(scan, at + 1) : at;
}

const cJSON *json_next(json_items *walk) {
    json_document *document = walk->document;
    json_scanner scan = rescan(document);
    const char *source = scan.start, *at = next_item(&scan, walk->offset);
    arena_rewind(&document->nodes, walk->mark);
    walk->offset = (uint32_t)(at - source);
    walk->plain.valueint = (int)walk->offset;
    if (*at == '[') {
        walk->plain.type = cJSON_Array;
        walk->offset = measure_array(document, walk->offset).end;
        return &walk->plain;
    }
    const char *end = number_parse(at, &walk->plain.valuedouble);
    if (end) {
        walk->plain.type = cJSON_Number;
        walk->offset = (uint32_t)(end - source);
        return &walk->plain;
    }
    return *at == ']' ? NULL : parse_piece(document, &walk->offset);
}

// Returns where the array at `at` ends, or null if it is not `count` numbers.
static const char *parse_numbers(json_scanner *scan, char *at, double *out, size_t count) {
    for (size_t i = 0; at && i < count; i++) {
        if (*at != (i == 0 ? '[' : ',')) {
            return NULL;
        }
        at = json_scan_space(scan, (char *)number_parse(json_scan_space(scan, at + 1), &out[i]));
    }
    return at && *at == ']' ? at + 1 : NULL;
}

bool json_numbers(const json_document *document, const cJSON *value, double *out, size_t count) {
    json_scanner scan = rescan(document);
    return parse_numbers(&scan, scan.start + json_offset(value), out, count) != NULL;
}

bool json_next_numbers(json_items *walk, double *out, size_t count) {
    json_scanner scan = rescan(walk->document);
    const char *end = parse_numbers(&scan, next_item(&scan, walk->offset), out, count);
    walk->offset = end ? (uint32_t)(end - scan.start) : walk->offset;
    return end != NULL;
}

bool json_skip_without(json_items *walk, const char *word) {
    json_scanner scan = rescan(walk->document);
    char *at = next_item(&scan, walk->offset);
    if (*at != '{') {
        return false;
    }
    const char *end = json_scan_value(&scan, at);
    for (size_t length = strlen(word); at < end; at++) {
        if (*at == '"' && strncasecmp(at + 1, word, length) == 0) {
            return false;
        }
    }
    walk->offset = (uint32_t)(end - scan.start);
    return true;
}
