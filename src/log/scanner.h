// The words of one line of a log, in either format.
#ifndef LOG_SCANNER_H
#define LOG_SCANNER_H

#include "util/text.h"

// Each scan_ function moves past what it reads. If that is not there, it returns false or null and
// leaves `at` on the fault.
typedef struct scanner {
    const char *at;       // In terminated text.
    const char *end;      // Of the line.
    char *strings;        // Where the next name goes. There is room for as much as the line holds.
    const char *expected; // What the last failure wanted, for its message.
    int decimals;         // Of the last real that was read.
} scanner;

// Stands for `expected` when the fault is not the log's.
extern const char scan_no_memory[];

bool scan_fail(scanner *line, const char *expected);

// Skips spaces, tabs and carriage returns, and returns what follows them.
char scan_peek(scanner *line);
bool scan_mark(scanner *line, char mark);

// A JSON string, or for scan_name() a bare name too.
const char *scan_string(scanner *line);
const char *scan_name(scanner *line);

bool scan_count(scanner *line, uint64_t *out);
bool scan_flag(scanner *line, bool *out);

// Also takes null, nan, inf and -inf.
bool scan_real(scanner *line, double *out);

// Sixteen hexadecimal digits at most, with or without quotes.
bool scan_digest(scanner *line, uint64_t *out);

// Passes over any JSON value.
bool scan_skip_value(scanner *line);

#endif
