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

// Some of a document's source, without the byte at `end`.
typedef struct json_range {
    uint32_t start, end;
} json_range;

// Counts the lines of the text that begins at `start`. Leave the rest zero.
typedef struct json_cursor {
    uint32_t start, offset;
    position at;
} json_cursor;

typedef struct json_error {
    uint32_t offset;
    char message[160]; // Empty if there was no memory.
} json_error;

// All zeros is an empty one.
typedef struct json_document {
    bool mends_escapes;   // As in a json_scanner.
    text source;          // UTF-8, with comments and trailing commas blanked.
    json_spans spans;     // By start.
    json_offsets dollars; // The strings that begin with "$", other than keys and copies.
    const cJSON *root;
    json_cursor cursor;   // For the first text.
    arena nodes;          // It has `failed` if any piece could not be parsed for lack of memory.
    text piece;           // What cJSON is given,
    json_offsets offsets; // and where in the source each of its values is.
} json_document;

// Gives an empty document `content`, and checks it. A fault is reported as one of `file`. Close the
// document either way. Only one thread at a time may use documents, since cJSON's allocator is
// global.
outcome json_open(json_document *document, text *content, const char *file, diagnostics *faults);
void json_close(json_document *document);

// A document can hold more texts, each of one value, up to 2 GiB in all. json_begin() starts the
// next, and returns its offset. Then either json_add() takes over `content` as that text, or
// json_copy() builds it from earlier ranges and json_finish() ends it. Both check it.
uint32_t json_begin(json_document *document);
bool json_add(json_document *document, text *content, json_range *value, json_error *error);
void json_copy(json_document *document, json_range range);
bool json_finish(json_document *document, uint32_t start, json_range *value, json_error *error);

// The value that starts at an offset. It lasts until `nodes` is rewound; null if there is no
// memory.
const cJSON *json_value_at(json_document *document, uint32_t offset);
json_range json_range_at(const json_document *document, uint32_t offset);

// Where a value starts in the source.
static inline uint32_t json_offset(const cJSON *value) { return (uint32_t)value->valueint; }

// Where the key of an object's member starts.
uint32_t json_key_offset(const json_document *document, const cJSON *member);

// Quickest when offsets come in rising order.
position json_position(const json_document *document, json_cursor *cursor, uint32_t offset);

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
json_items json_walk_at(json_document *document, uint32_t offset);

// The next item, which lasts until the walk moves on. Null at the end, or if there is no memory.
const cJSON *json_next(json_items *walk);

// Moves past the next item if it is an array of exactly `count` numbers, and stores them.
bool json_next_numbers(json_items *walk, double *out, size_t count);

// Moves past the next item, without parsing it, if it is an object in which no key or string begins
// with `word`, in any case.
bool json_skip_without(json_items *walk, const char *word);

#endif
