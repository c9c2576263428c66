#include "log/scanner.h"

#include <math.h>
#include <string.h>

#include "log/record.h"
#include "util/number.h"
#include "util/utf8.h"

enum { MAX_NESTING = 64 };

bool scan_fail(scanner *line, const char *expected) {
    line->expected = expected;
    return false;
}

char scan_peek(scanner *line) {
    while (*line->at == ' ' || *line->at == '\t' || *line->at == '\r') {
        line->at++;
    }
    return *line->at;
}

bool scan_mark(scanner *line, char mark) {
    if (scan_peek(line) != mark) {
        return false;
    }
    line->at++;
    return true;
}

static bool scan_keyword(scanner *line, const char *keyword) {
    size_t length = strlen(keyword);
    if (strncmp(line->at, keyword, length) != 0 || log_is_bare(line->at[length])) {
        return false;
    }
    line->at += length;
    return true;
}

// Reads up to `most` hexadecimal digits, and returns how many there were.
static int scan_hexadecimal(scanner *line, int most, uint64_t *out) {
    static const char digits[] = "0123456789abcdefABCDEF";
    int count = 0;
    *out = 0;
    for (const char *digit; count < most && *line->at && (digit = strchr(digits, *line->at));
         count++, line->at++) {
        *out = *out << 4 | (uint64_t)(digit - digits < 16 ? digit - digits : digit - digits - 6);
    }
    return count;
}

// Reads what follows "\u", and a second escape if the first is half of a pair.
static bool scan_code_point(scanner *line, uint64_t *code) {
    if (scan_hexadecimal(line, 4, code) < 4 || *code == 0 || (*code >= 0xDC00 && *code < 0xE000)) {
        return false;
    }
    if (*code < 0xD800 || *code >= 0xDC00) {
        return true;
    }
    uint64_t low;
    if (strncmp(line->at, "\\u", 2) != 0) {
        return false;
    }
    line->at += 2;
    if (scan_hexadecimal(line, 4, &low) < 4 || low < 0xDC00 || low >= 0xE000) {
        return false;
    }
    *code = 0x10000 + ((*code - 0xD800) << 10) + (low - 0xDC00);
    return true;
}

static bool scan_escape(scanner *line) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = line->at[1] ? strchr(letters, line->at[1]) : NULL;
    if (!letter && line->at[1] != 'u') {
        return false;
    }
    line->at += 2;
    uint64_t code = letter ? (uint64_t)meanings[letter - letters] : 0;
    if (!letter && !scan_code_point(line, &code)) {
        return false;
    }
    line->strings += utf8_encode(line->strings, (uint32_t)code);
    return true;
}

const char *scan_string(scanner *line) {
    const char *start = line->strings;
    line->expected = "a string";
    if (!scan_mark(line, '"')) {
        return NULL;
    }
    while (*line->at != '"') {
        size_t length = (unsigned char)*line->at < ' ' ? 0 : utf8_length(line->at);
        line->expected = *line->at == '\\' ? "a valid escape" : "text or a closing quote";
        if (*line->at == '\\') {
            if (!scan_escape(line)) {
                return NULL;
            }
        } else if (length == 0) {
            return NULL;
        } else {
            memcpy(line->strings, line->at, length);
            line->strings += length;
            line->at += length;
        }
    }
    line->at++;
    *line->strings++ = '\0';
    return start;
}

const char *scan_name(scanner *line) {
    if (scan_peek(line) == '"') {
        return scan_string(line);
    }
    const char *start = line->strings;
    line->expected = "a name";
    if (!log_is_bare(*line->at)) {
        return NULL;
    }
    while (log_is_bare(*line->at)) {
        *line->strings++ = *line->at++;
    }
    *line->strings++ = '\0';
    return start;
}

bool scan_count(scanner *line, uint64_t *out) {
    scan_peek(line);
    const char *at = line->at;
    for (*out = 0; *at >= '0' && *at <= '9' && *out < UINT64_MAX / 10; at++) {
        *out = *out * 10 + (uint64_t)(*at - '0');
    }
    if (at != line->at && at[0] == '.' && at[1] == '0') { // As tools that know only reals write it.
        at += 1 + strspn(at + 1, "0");
    }
    if (at == line->at || log_is_bare(*at)) {
        return scan_fail(line, "a whole number");
    }
    line->at = at;
    return true;
}

bool scan_flag(scanner *line, bool *out) {
    scan_peek(line);
    *out = scan_keyword(line, "true");
    return *out || scan_keyword(line, "false") || scan_fail(line, "true or false");
}

bool scan_real(scanner *line, double *out) {
    bool negative = scan_peek(line) == '-';
    const char *end = number_parse(line->at, out);
    if (end && !log_is_bare(*end)) {
        const char *point = memchr(line->at, '.', (size_t)(end - line->at));
        line->decimals = point ? (int)(end - point - 1) : 0;
        line->at = end;
        return true;
    }
    *out = negative ? -INFINITY : INFINITY;
    if (scan_keyword(line, negative ? "-inf" : "inf")) {
        return true;
    }
    *out = NAN;
    return scan_keyword(line, "nan") || scan_keyword(line, "null") || scan_fail(line, "a number");
}

bool scan_digest(scanner *line, uint64_t *out) {
    bool quoted = scan_mark(line, '"');
    return (scan_hexadecimal(line, 16, out) > 0 && !log_is_bare(*line->at) &&
            (!quoted || scan_mark(line, '"'))) ||
           scan_fail(line, "a hash in hexadecimal");
}

static bool skip_value(scanner *line, int depth) {
    char first = scan_peek(line);
    bool flag;
    double real;
    if (first == '"') {
        return scan_string(line) != NULL;
    }
    if (first != '[' && first != '{') {
        return scan_flag(line, &flag) || scan_real(line, &real) || scan_fail(line, "a value");
    }
    if (depth == MAX_NESTING) {
        return scan_fail(line, "at most 64 levels of nesting");
    }

    char last = first == '[' ? ']' : '}';
    line->at++;
    if (scan_mark(line, last)) {
        return true;
    }
    do {
        if (first == '{' &&
            !(scan_string(line) && (scan_mark(line, ':') || scan_fail(line, "\":\"")))) {
            return false;
        }
        if (!skip_value(line, depth + 1)) {
            return false;
        }
    } while (scan_mark(line, ','));
    return scan_mark(line, last) || scan_fail(line, "a comma or a closing bracket");
}

bool scan_skip_value(scanner *line) { return skip_value(line, 1); }
