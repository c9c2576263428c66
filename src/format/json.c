#include "format/json.h"

#include <string.h>
#include <strings.h>

#include "util/encoding.h"
#include "util/number.h"
#include "util/utf8.h"

static arena *node_arena; // cJSON's hooks take no context.

static void *allocate_node(size_t size) { return arena_allocate(node_arena, size, 1); }

static void keep_node(void *node) { (void)node; }

// For a source that has been checked, and so gives no fault.
static json_scanner rescan(const json_document *document) {
    const text *source = &document->source;
    return (json_scanner){JSON_SCAN_AGAIN, source->data, .end = source->data + source->length};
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
        return json_scan_value(scan, at);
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

static const uint32_t *place_nodes(cJSON *node, const uint32_t *offsets) {
    node->valueint = (int)*offsets++;
    for (cJSON *child = node->child; child; child = child->next) {
        offsets = place_nodes(child, offsets);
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
    place_nodes(value, document->offsets.items);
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

// Checks the source, lists its spans and parses its outermost piece. False with a fault that has no
// place if there is no memory.
static bool parse_root(json_document *document, json_fault *fault) {
    json_scanner scan = rescan(document);
    scan.mode = JSON_SCAN_LENIENT;
    scan.spans = &document->spans;
    char *root = json_scan_space(&scan, scan.start);
    if (root == scan.end) {
        *fault = (json_fault){root, .message = "the file is empty"};
        return false;
    }
    const char *end = json_scan_space(&scan, json_scan_value(&scan, root));
    if (end != scan.end) {
        *fault = end ? (json_fault){end, .wanted = "the end of the file"} : scan.fault;
        return false;
    }
    document->root = parse_piece(document, &(uint32_t){(uint32_t)(root - scan.start)});
    return document->root != NULL;
}

outcome json_open(json_document *document, text *content, const char *file, diagnostics *faults) {
    *document = (json_document){.source = *content, .at_cursor = {1, 1}};
    *content = (text){0};
    text *source = &document->source;
    bool decoded = encoding_to_utf8(source);
    json_fault fault = {0};
    if (text_reserve(source, 0)) {
        if (!decoded) {
            fault.at = source->data + source->length;
            fault.message = "this UTF-16 or UTF-32 text is damaged here";
        } else if (parse_root(document, &fault)) {
            return OUTCOME_OK;
        }
    }
    if (!fault.at) {
        diagnostics_add(faults, OUTCOME_SYSTEM, file, (position){0}, "out of memory");
        return OUTCOME_SYSTEM;
    }
    char message[160];
    describe_fault(fault, source->data + source->length, message, sizeof message);
    position at = json_position(document, (uint32_t)(fault.at - source->data));
    diagnostics_add(faults, OUTCOME_BAD_INPUT, file, at, "%s", message);
    return OUTCOME_BAD_INPUT;
}

void json_close(json_document *document) {
    text_free(&document->source);
    text_free(&document->piece);
    free(document->spans.items);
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

position json_position(json_document *document, uint32_t offset) {
    if (offset < document->cursor) {
        document->cursor = 0;
        document->at_cursor = (position){1, 1};
    }
    const char *source = document->source.data;
    document->at_cursor =
        position_advance(document->at_cursor, source + document->cursor, source + offset);
    document->cursor = offset;
    return document->at_cursor;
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
    return (json_items){document, json_offset(array) + 1, document->nodes, {0}};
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
