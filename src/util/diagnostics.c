#include "util/diagnostics.h"

static uint32_t ends_line(const char *at) {
    return (uint32_t)(at[0] == '\n') | ((uint32_t)(at[0] == '\r') & (at[1] != '\n'));
}

// The loops that count have no branches, so that they vectorise: a file may be very large.
position position_advance(position at, const char *from, const char *to) {
    uint32_t lines = 0;
    for (const char *byte = from; byte < to; byte++) {
        lines += ends_line(byte);
    }
    if (lines > 0) {
        at = (position){at.line + lines, 1};
        for (from = to; !ends_line(from - 1);) {
            from--;
        }
    }
    for (; from < to; from++) {
        at.column += (uint32_t)((*from & 0xC0) != 0x80) & (*from != POSITION_NO_WIDTH);
    }
    return at;
}

void diagnostics_add(diagnostics *faults, outcome kind, const char *file, position at,
                     const char *format, ...) {
    faults->worst = outcome_worst(faults->worst, kind);
    if (++faults->count > DIAGNOSTICS_MAX) {
        return;
    }
    text line = {0};
    text_add(&line, file);
    if (at.line > 0) {
        text_format(&line, ":%u:%u", at.line, at.column);
    }
    text_add(&line, ": ");
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&line, format, arguments);
    va_end(arguments);
    text_add_printable(&faults->lines, text_string(&line), "");
    text_add_char(&faults->lines, '\n');
    faults->lines.failed |= line.failed;
    text_free(&line);
}

void diagnostics_print(const diagnostics *faults, FILE *stream) {
    (void)fputs(text_string(&faults->lines), stream);
    if (faults->lines.failed) {
        (void)fputs("out of memory\n", stream);
    } else if (faults->count > DIAGNOSTICS_MAX) {
        (void)fprintf(stream, "and %zu more faults\n", faults->count - DIAGNOSTICS_MAX);
    }
}

void diagnostics_free(diagnostics *faults) {
    text_free(&faults->lines);
    *faults = (diagnostics){0};
}
