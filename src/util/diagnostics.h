// Messages about bad input, gathered so that every fault can be shown at once.
#ifndef UTIL_DIAGNOSTICS_H
#define UTIL_DIAGNOSTICS_H

#include <stdio.h>

#include "util/outcome.h"
#include "util/text.h"

// Past this many, faults are only counted.
enum { DIAGNOSTICS_MAX = 1000 };

// Both count from 1, and a column counts characters. Line 0 is no place in particular.
typedef struct position {
    uint32_t line, column;
} position;

// A byte that takes up no column: it can blank the rest of a character without moving what follows.
#define POSITION_NO_WIDTH '\x01'

// The position of `to` in terminated text, given that of `from`. Lines end in LF, CRLF or CR.
position position_advance(position at, const char *from, const char *to);

// All zeros is an empty list.
typedef struct diagnostics {
    text lines; // One a fault, each with its newline.
    size_t count;
    outcome worst;
} diagnostics;

// Adds "file:line:column: message". Control characters are escaped, so that it stays one line.
void diagnostics_add(diagnostics *faults, outcome kind, const char *file, position at,
                     const char *format, ...) PRINTF_LIKE(5, 6);

void diagnostics_print(const diagnostics *faults, FILE *stream);
void diagnostics_free(diagnostics *faults);

#endif
