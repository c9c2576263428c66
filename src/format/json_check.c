#include "format/json_check.h"

#include <string.h>
#include <strings.h>

#include "util/utf8.h"

enum { SHORTEST_SPAN = 256 };

// Each scan_ function returns where its part ends, or null after a fault.
typedef struct checker {
    json_document *document;
    const char *file;
    diagnostics *faults;
    const char *end;
    uint32_t values;
    uint32_t keys; // Of the piece in hand: the outermost value, or an item of an array.
    outcome result;
} checker;

static uint32_t offset_of(const checker *check, const char *at) {
    return (uint32_t)(at - check->document->source.data);
}

static char *fail(checker *check, const char *at, const char *message) {
    check->result = OUTCOME_BAD_INPUT;
    diagnostics_add(check->faults, check->result, check->file,
                    json_position(check->document, offset_of(check, at)), "%s", message);
    return NULL;
}

static char *unexpected(checker *check, const char *at, const char *wanted) {
    char message[160];
    int length = (int)utf8_length(at);
    if (at == check->end) {
        snprintf(message, sizeof message, "expected %s, but the file ends", wanted);
    } else if (length == 0 || utf8_is_control(at)) {
        snprintf(message, sizeof message, "expected %s, not the byte 0x%02X", wanted,
                 (unsigned char)*at);
    } else if (*at == '\'' || strncmp(at, "\xE2\x80\x9C", 3) == 0) {
        snprintf(message, sizeof message, "expected %s; strings take plain double quotes", wanted);
    } else if (strncmp(at, "\xC2\xA0", 2) == 0) {
        snprintf(message, sizeof message, "expected %s, not a no-break space", wanted);
    } else {
        snprintf(message, sizeof message, "expected %s, not '%.*s'", wanted, length, at);
    }
    return fail(check, at, message);
}

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static bool is_line_end(char character) { return character == '\n' || character == '\r'; }

static char *scan_comment(checker *check, char *start) {
    char *end = start + 2;
    if (start[1] == '/') {
        while (end < check->end && !is_line_end(*end)) {
            end++;
        }
    } else {
        end = strstr(end, "*/");
        if (!end) {
            return fail(check, start, "this comment is never closed");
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

static char *scan_some_space(checker *check, char *at) {
    while (at) {
        if (*at == ' ' || *at == '\t' || is_line_end(*at)) {
            at++;
        } else if (*at == '/' && (at[1] == '/' || at[1] == '*')) {
            at = scan_comment(check, at);
        } else {
            break;
        }
    }
    return at;
}

static inline char *scan_space(checker *check, char *at) {
    return at && ((unsigned char)*at <= ' ' || *at == '/') ? scan_some_space(check, at) : at;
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

static char *scan_escape(checker *check, char *at) {
    if (at[1] && strchr("\"\\/bfnrt", at[1])) {
        return at + 2;
    }
    long unit = escaped_unit(at);
    if (unit < 0) {
        return fail(check, at, "unknown escape; a backslash itself is written \\\\");
    }
    if (unit == 0) {
        return fail(check, at, "a string cannot hold \\u0000");
    }
    if (unit < 0xD800 || unit > 0xDFFF) {
        return at + 6;
    }
    long second = escaped_unit(at + 6);
    bool paired = unit < 0xDC00 && second >= 0xDC00 && second <= 0xDFFF;
    return paired ? at + 12 : fail(check, at, "this escape is half of a surrogate pair");
}

static char *scan_string(checker *check, char *start) {
    char *at = start + 1;
    while (at && *at != '"') {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\\') {
            at = scan_escape(check, at);
        } else if (byte >= 0x80) {
            size_t length = utf8_length(at);
            at =
                length ? at + length : fail(check, at, "this is not UTF-8; save the file as UTF-8");
        } else if (byte >= ' ') {
            at++;
        } else if (at == check->end || is_line_end(*at)) {
            return fail(check, start, "this string is not closed on its line");
        } else {
            return fail(check, at, "a control character in a string must be escaped");
        }
    }
    return at ? at + 1 : NULL;
}

static inline char *scan_digits(checker *check, char *at) {
    if (!is_digit(*at)) {
        return unexpected(check, at, "a digit");
    }
    do {
        at++;
    } while (is_digit(*at));
    return at;
}

static char *scan_word(checker *check, char *at) {
    static const char *const words[] = {"true", "false", "null"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t length = strlen(words[i]);
        if (strncasecmp(at, words[i], length) == 0) {
            return (char *)memcpy(at, words[i], length) + length;
        }
    }
    const char *name = at + (*at == '-');
    if (strncasecmp(name, "nan", 3) == 0 || strncasecmp(name, "inf", 3) == 0) {
        return fail(check, at, "a number must be finite");
    }
    return unexpected(check, name, name == at ? "a value" : "a digit");
}

static inline char *scan_number(checker *check, char *start) {
    char *at = start + (*start == '-');
    if (!is_digit(*at)) {
        return scan_word(check, start);
    }
    if (at[0] == '0' && is_digit(at[1])) {
        return fail(check, start, "a number cannot have leading zeros");
    }
    at = scan_digits(check, at);
    if (at && *at == '.') {
        at = scan_digits(check, at + 1);
    }
    if (at && (*at | 0x20) == 'e') {
        at = scan_digits(check, at + 1 + (at[1] == '-' || at[1] == '+'));
    }
    return at;
}

static char *scan_key(checker *check, char *at) {
    if (*at != '"') {
        return unexpected(check, at, "a key in double quotes");
    }
    if (++check->keys > JSON_MAX_KEYS) {
        return fail(check, at, "an object passes the limit of a million keys");
    }
    at = scan_space(check, scan_string(check, at));
    if (at && *at != ':') {
        return unexpected(check, at, "':' after the key");
    }
    return at ? scan_space(check, at + 1) : NULL;
}

// Goes from the end of an item to the next one, or to the closing bracket.
static inline char *scan_separator(checker *check, char *at, char close) {
    at = scan_space(check, at);
    if (!at || *at == close) {
        return at;
    }
    if (*at != ',') {
        return unexpected(check, at, close == ']' ? "',' or ']'" : "',' or '}'");
    }
    char *next = scan_space(check, at + 1);
    if (next && *next == close) {
        *at = ' ';
    }
    return next;
}

static char *scan_container(checker *check, char *start, int depth);

static inline char *scan_value(checker *check, char *at, int depth) {
    if (!at) {
        return NULL;
    }
    if (++check->values > JSON_MAX_VALUES) {
        return fail(check, at, "the file passes the limit of 30 million JSON values");
    }
    switch (*at) {
    case '[':
    case '{': return scan_container(check, at, depth + 1);
    case '"': return scan_string(check, at);
    default: return scan_number(check, at);
    }
}

// Spans are found as they end. Inner ones, already listed from `slot` on, move up to keep the
// order.
static char *add_span(checker *check, size_t slot, json_span span) {
    json_document *document = check->document;
    if (!ARRAY_PUSH(document->spans, span)) {
        check->result = OUTCOME_SYSTEM;
        return NULL;
    }
    json_span *spans = document->spans.items;
    memmove(spans + slot + 1, spans + slot, (document->spans.count - 1 - slot) * sizeof span);
    spans[slot] = span;
    return document->source.data + span.end;
}

static char *scan_container(checker *check, char *start, int depth) {
    if (depth > JSON_MAX_DEPTH) {
        return fail(check, start, "nesting passes the limit of 64 levels");
    }
    char close = *start == '[' ? ']' : '}';
    size_t slot = check->document->spans.count;
    uint32_t count = 0, outer_keys = check->keys;
    char *at = scan_space(check, start + 1);
    for (; at && *at != close; count++) {
        check->keys = close == ']' ? 0 : check->keys;
        at = scan_value(check, close == '}' ? scan_key(check, at) : at, depth);
        at = scan_separator(check, at, close);
    }
    check->keys = close == ']' ? outer_keys : check->keys;
    if (at && close == ']' && at - start >= SHORTEST_SPAN) {
        json_span span = {offset_of(check, start), offset_of(check, at + 1), count};
        return add_span(check, slot, span);
    }
    return at ? at + 1 : NULL;
}

outcome json_check(json_document *document, const char *file, diagnostics *faults) {
    char *at = document->source.data;
    checker check = {document, file, faults, .end = at + document->source.length};
    at = scan_space(&check, at);
    if (at == check.end) {
        fail(&check, at, "the file is empty");
        return check.result;
    }
    at = scan_space(&check, scan_value(&check, at, 0));
    if (at && at != check.end) {
        unexpected(&check, at, "the end of the file");
    }
    return check.result;
}
