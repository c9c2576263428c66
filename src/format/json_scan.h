// JSON's syntax and our limits on it, which cJSON is too lenient to check and too lavish to skip.
#ifndef FORMAT_JSON_SCAN_H
#define FORMAT_JSON_SCAN_H

#include <stdint.h>

#include "util/array.h"

enum {
    JSON_MAX_VALUES = 30000000,
    JSON_MAX_DEPTH = 64,
    JSON_MAX_KEYS = 1000000, // Between one array and the next, since each takes a node.
};

// An array that is too long to scan again for its end.
typedef struct json_span {
    uint32_t start, end, count;
} json_span;

typedef ARRAY(json_span) json_spans;
typedef ARRAY(uint32_t) json_offsets;

typedef enum json_scan_mode {
    JSON_SCAN_STRICT,
    // Writes to the text: blanks comments and trailing commas, and lowers True, False and NULL.
    JSON_SCAN_LENIENT,
    JSON_SCAN_AGAIN, // Of text that has passed a lenient scan.
} json_scan_mode;

typedef struct json_fault {
    const char *at;      // Null if memory ran out.
    const char *wanted;  // What should have stood there,
    const char *message; // or else what is wrong.
} json_fault;

typedef struct json_scanner {
    json_scan_mode mode;
    bool mends_escapes; // Whether \u0000 and half a surrogate pair become U+FFFD, and are no fault.
    char *start;        // Of the text, which spans count from.
    const char *end;    // A terminator or a line's end stands here.
    json_spans *spans;  // If given, it gains the long arrays, by start.
    json_offsets *dollars; // If given, it gains the values that are strings beginning with "$".
    uint32_t count;        // Of the items in the array or object that ended last.
    uint32_t values, keys;
    json_fault fault;
} json_scanner;

// Each returns where its part ends, or null after a fault.

char *json_scan_space(json_scanner *scan, char *at);
char *json_scan_value(json_scanner *scan, char *at);

// A member's key and colon, up to its value.
char *json_scan_key(json_scanner *scan, char *at);

// From the end of an item to the next one, or to the closing bracket.
char *json_scan_separator(json_scanner *scan, char *at, char close);

#endif
