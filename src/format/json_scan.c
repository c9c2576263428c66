#include "format/json_scan.h"

#include <string.h>

#include "platform/strings.h"
#include "util/diagnostics.h"
#include "util/utf8.h"

enum { SHORTEST_SPAN = 256 };

static char *fail(json_scanner *scan, const char *at, const char *message) {
    scan->fault = (json_fault){.at = at, .message = message};
    return NULL;
}

static char *unexpected(json_scanner *scan, const char *at, const char *wanted) {
    scan->fault = (json_fault){.at = at, .wanted = wanted};
    return NULL;
}

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static bool is_line_end(char character) { return character == '\n' || character == '\r'; }

static char *scan_comment(json_scanner *scan, char *start) {
    char *end = start + 2;
    if (start[1] == '/') {
        while (end < scan->end && !is_line_end(*end)) {
            end++;
        }
    } else {
        end = strstr(end, "*/");
        if (!end) {
            return fail(scan, start, "this comment is never closed");
        }
        end += 2;
    }
    for (char *at = start; at < end; at++) {
        if (!is_line_end(*at)) {
            *at = (*at & 0xC0) == 0x80 ? POSITION_NO_WIDTH : ' ';
        }
    }
    return end;
}

static char *scan_some_space(json_scanner *scan, char *at) {
    while (at && at != scan->end) {
        if (*at == ' ' || *at == '\t' || is_line_end(*at) ||
            (*at == POSITION_NO_WIDTH && scan->mode == JSON_SCAN_AGAIN)) {
            at++;
        } else if (scan->mode == JSON_SCAN_LENIENT && *at == '/' &&
                   (at[1] == '/' || at[1] == '*')) {
            at = scan_comment(scan, at);
        } else {
            break;
        }
    }
    return at;
}

static inline char *scan_space(json_scanner *scan, char *at) {
    return at && ((unsigned char)*at <= ' ' || *at == '/') ? scan_some_space(scan, at) : at;
}

// The UTF-16 unit of a \u escape, or -1.
static long escaped_unit(const char *at) {
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    for (int i = 0; i < 4; i++) {
        digits[i] = at[2 + i];
        if (!digits[i] || !strchr("0123456789abcdefABCDEF", digits[i])) {
            return -1;
        }
    }
    return strtol(digits, NULL, 16);
}

static char *scan_escape(json_scanner *scan, char *at) {
    if (at[1] && strchr("\"\\/bfnrt", at[1])) {
        return at + 2;
    }
    long unit = escaped_unit(at);
    if (unit < 0) {
        return fail(scan, at, "unknown escape; a backslash itself is written \\\\");
    }
    if (unit != 0 && (unit < 0xD800 || unit > 0xDFFF)) {
        return at + 6;
    }
    long second = escaped_unit(at + 6);
    if (unit != 0 && unit < 0xDC00 && second >= 0xDC00 && second <= 0xDFFF) {
        return at + 12;
    }
    if (scan->mends_escapes) {
        return (char *)memcpy(at, "\\uFFFD", 6) + 6; // NOLINT(bugprone-not-null-terminated-result)
    }
    return fail(scan, at,
                unit == 0 ? "a string cannot hold \\u0000"
                          : "this escape is half of a surrogate pair");
}

static char *scan_string(json_scanner *scan, char *start) {
    char *at = start + 1;
    while (at && *at != '"') {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\\') {
            at = scan_escape(scan, at);
        } else if (byte >= 0x80) {
            size_t length = utf8_length(at);
            at = length ? at + length : fail(scan, at, "this is not UTF-8; save the file as UTF-8");
        } else if (byte >= ' ') {
            at++;
        } else if (at == scan->end || is_line_end(*at)) {
            return fail(scan, start, "this string is not closed on its line");
        } else {
            return fail(scan, at, "a control character in a string must be escaped");
        }
    }
    return at ? at + 1 : NULL;
}

static inline char *scan_digits(json_scanner *scan, char *at) {
    if (!is_digit(*at)) {
        return unexpected(scan, at, "a digit");
    }
    do {
        at++;
    } while (is_digit(*at));
    return at;
}

static char *scan_word(json_scanner *scan, char *at) {
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t length = strlen(words[i]);
        if (strncmp(at, words[i], length) == 0) {
            return at + length;
        }
        if (scan->mode == JSON_SCAN_LENIENT && strncasecmp(at, words[i], length) == 0) {
            return (char *)memcpy(at, words[i], length) + length;
        }
    }
    const char *name = at + (*at == '-');
    if (strncasecmp(name, "nan", 3) == 0 || strncasecmp(name, "inf", 3) == 0) {
        return fail(scan, at, "a number must be finite");
    }
    return unexpected(scan, name, name == at ? "a value" : "a digit");
}

static inline char *scan_number(json_scanner *scan, char *start) {
    char *at = start + (*start == '-');
    if (!is_digit(*at)) {
        return scan_word(scan, start);
    }
    if (at[0] == '0' && is_digit(at[1])) {
        return fail(scan, start, "a number cannot have leading zeros");
    }
    at = scan_digits(scan, at);
    if (at && *at == '.') {
        at = scan_digits(scan, at + 1);
    }
    if (at && (*at | 0x20) == 'e') {
        at = scan_digits(scan, at + 1 + (at[1] == '-' || at[1] == '+'));
    }
    return at;
}

char *json_scan_key(json_scanner *scan, char *at) {
    if (*at != '"') {
        return unexpected(scan, at, "a key in double quotes");
    }
    if (++scan->keys > JSON_MAX_KEYS) {
        return fail(scan, at, "an object passes the limit of a million keys");
    }
    at = scan_space(scan, scan_string(scan, at));
    if (at && *at != ':') {
        return unexpected(scan, at, "':' after the key");
    }
    return at ? scan_space(scan, at + 1) : NULL;
}

// Goes from the end of an item to the next one, or to the closing bracket.
static inline char *scan_separator(json_scanner *scan, char *at, char close) {
    at = scan_space(scan, at);
    if (!at || *at == close) {
        return at;
    }
    if (*at != ',') {
        return unexpected(scan, at, close == ']' ? "',' or ']'" : "',' or '}'");
    }
    char *next = scan_space(scan, at + 1);
    if (next && *next == close) {
        if (scan->mode != JSON_SCAN_LENIENT) {
            return unexpected(scan, next, "a value");
        }
        *at = ' ';
    }
    return next;
}

static char *scan_container(json_scanner *scan, char *start, int depth);

static inline char *scan_value(json_scanner *scan, char *at, int depth) {
    if (!at) {
        return NULL;
    }
    if (++scan->values > JSON_MAX_VALUES) {
        return fail(scan, at, "the file passes the limit of 30 million JSON values");
    }
    switch (*at) {
    case '[':
    case '{': return scan_container(scan, at, depth + 1);
    case '"':
        if (at[1] == '$' && scan->dollars &&
            !ARRAY_PUSH(*scan->dollars, (uint32_t)(at - scan->start))) {
            return NULL;
        }
        return scan_string(scan, at);
    default: return scan_number(scan, at);
    }
}

// Spans are found as they end. Inner ones, already listed from `slot` on, move up to keep the
// order.
static char *add_span(json_scanner *scan, size_t slot, json_span span) {
    json_spans *spans = scan->spans;
    if (!ARRAY_PUSH(*spans, span)) {
        return NULL;
    }
    json_span *moved = spans->items + slot;
    memmove(moved + 1, moved, (spans->count - 1 - slot) * sizeof span);
    *moved = span;
    return scan->start + span.end;
}

static char *scan_container(json_scanner *scan, char *start, int depth) {
    if (depth > JSON_MAX_DEPTH) {
        return fail(scan, start, "nesting passes the limit of 64 levels");
    }
    char close = *start == '[' ? ']' : '}';
    size_t slot = scan->spans ? scan->spans->count : 0;
    uint32_t count = 0, outer_keys = scan->keys;
    char *at = scan_space(scan, start + 1);
    for (; at && *at != close; count++) {
        scan->keys = close == ']' ? 0 : scan->keys;
        at = scan_value(scan, close == '}' ? json_scan_key(scan, at) : at, depth);
        at = scan_separator(scan, at, close);
    }
    scan->keys = close == ']' ? outer_keys : scan->keys;
    scan->count = count;
    if (at && scan->spans && close == ']' && at - start >= SHORTEST_SPAN) {
        json_span span = {(uint32_t)(start - scan->start), (uint32_t)(at + 1 - scan->start), count};
        return add_span(scan, slot, span);
    }
    return at ? at + 1 : NULL;
}

char *json_scan_space(json_scanner *scan, char *at) { return scan_space(scan, at); }

char *json_scan_value(json_scanner *scan, char *at) { return scan_value(scan, at, 0); }

char *json_scan_separator(json_scanner *scan, char *at, char close) {
    return scan_separator(scan, at, close);
}
