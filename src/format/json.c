#include "format/json.h"

#include <string.h>
#include <strings.h>

#include "format/json_check.h"
#include "util/number.h"
#include "util/utf8.h"

// From here on the source is known to be well formed, so nothing below checks its syntax.

static arena *node_arena; // cJSON's hooks take no context.

static void *allocate_node(size_t size) { return arena_allocate(node_arena, size, 1); }

static void keep_node(void *node) { (void)node; }

static const char *skip_space(const char *at) {
    while ((unsigned char)*at <= ' ') {
        at++;
    }
    return at;
}

static const char *skip_string(const char *at) {
    for (at++; *at != '"'; at++) {
        at += *at == '\\';
    }
    return at + 1;
}

static const char *skip_scalar(const char *at) {
    while ((unsigned char)*at > ' ' && *at != ',' && *at != ']' && *at != '}') {
        at++;
    }
    return at;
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
    const char *at = skip_space(document->source.data + start + 1);
    uint32_t count = *at != ']';
    for (int depth = 1; depth > 0; at = *at == '"' ? skip_string(at) : at + 1) {
        while (*at > ',' && *at < '[') { // Most of a number.
            at++;
        }
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        count += depth == 1 && *at == ',';
    }
    return (json_span){start, (uint32_t)(at - document->source.data), count};
}

// Copies the value at `start` into the piece, with its arrays emptied, and notes where each value
// in it starts. Returns where it ends, or 0 if there is no memory.
static uint32_t cut_piece(json_document *document, uint32_t start) {
    const char *source = document->source.data;
    const char *uncopied = source + start;
    const char *at = uncopied;
    text_truncate(&document->piece, 0);
    document->offsets.count = 0;
    for (int depth = 0;;) {
        if (!ARRAY_PUSH(document->offsets, (uint32_t)(at - source))) {
            return 0;
        }
        if (*at == '[') {
            text_add_bytes(&document->piece, uncopied, (size_t)(at + 1 - uncopied));
            at = source + measure_array(document, (uint32_t)(at - source)).end;
            uncopied = at - 1;
        } else if (*at == '{') {
            depth++;
            at++;
        } else {
            at = *at == '"' ? skip_string(at) : skip_scalar(at);
        }
        for (; depth > 0 && *at != '"'; at++) {
            depth -= *at == '}';
        }
        if (depth == 0) {
            break;
        }
        at = skip_space(skip_space(skip_string(at)) + 1); // Over the key and its colon.
    }
    text_add_bytes(&document->piece, uncopied, (size_t)(at - uncopied));
    return document->piece.failed ? 0 : (uint32_t)(at - source);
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

outcome json_open(json_document *document, text *content, const char *file, diagnostics *faults) {
    *document = (json_document){.source = *content, .at_cursor = {1, 1}};
    *content = (text){0};
    bool decoded = utf8_from_any(&document->source);
    outcome result = OUTCOME_SYSTEM;
    if (text_reserve(&document->source, 0)) {
        result = decoded ? json_check(document, file, faults) : OUTCOME_BAD_INPUT;
    }
    if (result == OUTCOME_BAD_INPUT && !decoded) {
        position at = json_position(document, (uint32_t)document->source.length);
        diagnostics_add(faults, result, file, at, "this UTF-16 or UTF-32 text is damaged here");
    }
    if (result == OUTCOME_OK) {
        uint32_t start = (uint32_t)(skip_space(document->source.data) - document->source.data);
        document->root = parse_piece(document, &start);
        result = document->root ? OUTCOME_OK : OUTCOME_SYSTEM;
    }
    if (result == OUTCOME_SYSTEM) {
        diagnostics_add(faults, result, file, (position){0}, "out of memory");
    }
    return result;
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

static const char *next_item(const char *at) {
    at = skip_space(at);
    return *at == ',' ? skip_space(at + 1) : at;
}

const cJSON *json_next(json_items *walk) {
    json_document *document = walk->document;
    const char *source = document->source.data;
    const char *at = next_item(source + walk->offset);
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
static const char *parse_numbers(const char *at, double *out, size_t count) {
    for (size_t i = 0; i < count; i++) {
        at = *at == (i == 0 ? '[' : ',') ? number_parse(skip_space(at + 1), &out[i]) : NULL;
        if (!at) {
            return NULL;
        }
        at = skip_space(at);
    }
    return *at == ']' ? at + 1 : NULL;
}

bool json_numbers(const json_document *document, const cJSON *value, double *out, size_t count) {
    return parse_numbers(document->source.data + json_offset(value), out, count) != NULL;
}

bool json_next_numbers(json_items *walk, double *out, size_t count) {
    const char *source = walk->document->source.data;
    const char *end = parse_numbers(next_item(source + walk->offset), out, count);
    walk->offset = end ? (uint32_t)(end - source) : walk->offset;
    return end != NULL;
}

bool json_skip_without(json_items *walk, const char *word) {
    const char *source = walk->document->source.data;
    const char *at = next_item(source + walk->offset);
    size_t length = strlen(word);
    if (*at != '{') {
        return false;
    }
    int depth = 0;
    do {
        if (*at == '"' && strncasecmp(at + 1, word, length) == 0) {
            return false;
        }
        depth += (*at == '{') - (*at == '}');
        at = *at == '"' ? skip_string(at) : at + 1;
    } while (depth > 0);
    walk->offset = (uint32_t)(at - source);
    return true;
}
