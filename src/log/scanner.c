#include "log/scanner.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <string.h>

#include "format/json_scan.h"
#include "log/record.h"
#include "platform/strings.h"
#include "util/number.h"

const char scan_no_memory[] = "out of memory";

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

// Moves past a JSON value, or to its fault.
static bool scan_json(scanner *line, json_fault *fault) {
    scan_peek(line);
    json_scanner json = {JSON_SCAN_STRICT, .end = line->end};
    const char *end = json_scan_value(&json, (char *)line->at); // A strict scan writes nothing.
    *fault = json.fault;
    line->at = end ? end : fault->at;
    return end != NULL;
}

static bool add_unescaped(scanner *line, const char *quoted, size_t length) {
    cJSON *string = cJSON_ParseWithLength(quoted, length);
    if (!string) {
        return scan_fail(line, scan_no_memory);
    }
    line->strings = stpcpy(line->strings, string->valuestring) + 1;
    cJSON_Delete(string);
    return true;
}

const char *scan_string(scanner *line) {
    line->expected = "a string";
    if (scan_peek(line) != '"') {
        return NULL;
    }
    const char *quoted = line->at, *start = line->strings;
    json_fault fault;
    if (!scan_json(line, &fault)) {
        line->expected = *fault.at == '\\' ? "a valid escape" : "text or a closing quote";
        line->at = fault.at == quoted ? line->end : fault.at;
        return NULL;
    }
    size_t length = (size_t)(line->at - quoted);
    if (memchr(quoted, '\\', length)) {
        return add_unescaped(line, quoted, length) ? start : NULL;
    }
    memcpy(line->strings, quoted + 1, length - 2);
    line->strings += length - 2;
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
    size_t digits = strspn(line->at, "0123456789abcdefABCDEF");
    *out = strtoull(line->at, NULL, 16);
    line->at += digits < 16 ? digits : 16;
    return (digits > 0 && !log_is_bare(*line->at) && (!quoted || scan_mark(line, '"'))) ||
           scan_fail(line, "a hash in hexadecimal");
}

bool scan_skip_value(scanner *line) {
    json_fault fault;
    return scan_json(line, &fault) ||
           scan_fail(line, fault.wanted ? fault.wanted : "valid JSON, nested at most 64 levels");
}
