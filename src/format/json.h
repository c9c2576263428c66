// JSON as people save it: in any Unicode encoding, with comments and trailing commas.
//
// The whole text is checked first. cJSON then parses it a piece at a time: an array stands in its
// parent as an empty node, and its items are parsed as they are visited. So a file of any size
// needs only a few nodes at once, and a long list of numbers needs none.
#ifndef FORMAT_JSON_H
#define FORMAT_JSON_H

#include <cjson/cJSON.h>

#include "format/json_scan.h"
#include "util/arena.h"
#include "util/array.h"
#include "util/diagnostics.h"

typedef struct json_document {
    text source;      // UTF-8, with comments and trailing commas blanked.
    json_spans spans; // By start.
    const cJSON *root;
    arena nodes;             // It has `failed` if any piece could not be parsed for lack of memory.
    text piece;              // What cJSON is given,
    ARRAY(uint32_t) offsets; // and where in the source each of its values is.
    uint32_t cursor;         // The last offset that was turned into a position.
    position at_cursor;
} json_document;

// Takes over `content` and checks it. A fault is reported as one of `file`. Close the document
// either way. Only one thread at a time may use documents, since cJSON's allocator is global.
outcome json_open(json_document *document, text *content, const char *file, diagnostics *faults);
void json_close(json_document *document);

// Where a value starts in the source.
static inline uint32_t json_offset(const cJSON *value) { return (uint32_t)value->valueint; }

// Where the key of an object's member starts.
uint32_t json_key_offset(const json_document *document, const cJSON *member);

// Quickest when offsets come in rising order.
position json_position(json_document *document, uint32_t offset);

// "a number", "an object" and so on.
const char *json_type_name(const cJSON *value);

// How many items an array has.
uint32_t json_count(const json_document *document, const cJSON *array);

// Whether a value is an array of exactly `count` numbers, which it then stores.
bool json_numbers(const json_document *document, const cJSON *value, double *out, size_t count);

// A walk over an array. Walks nest: finish with an inner one before moving an outer one on.
typedef struct json_items {
    json_document *document;
    uint32_t offset;
    arena mark;
    cJSON plain; // The present item, if it is a number or an array.
} json_items;

json_items json_walk(json_document *document, const cJSON *array);

// The next item, which lasts until the walk moves on. Null at the end, or if there is no memory.
const cJSON *json_next(json_items *walk);

// Moves past the next item if it is an array of exactly `count` numbers, and stores them.
bool json_next_numbers(json_items *walk, double *out, size_t count);

// Moves past the next item, without parsing it, if it is an object in which no key or string begins
// with `word`, in any case.
bool json_skip_without(json_items *walk, const char *word);

#endif
