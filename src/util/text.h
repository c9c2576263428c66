// A growing string. All zeros is an empty one. Once an allocation fails it stays `failed` and
// ignores what is added, so a caller checks once, at the end.
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// To MinGW's gcc, plain "printf" is Microsoft's old one, which has no %zu.
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif

typedef struct text {
    char *data; // Null until something is added; then always terminated.
    size_t length, capacity;
    bool failed;
} text;

void text_free(text *out);

// Never null.
static inline const char *text_string(const text *in) { return in->data ? in->data : ""; }

// Keeps the first `length` bytes, and the memory.
void text_truncate(text *out, size_t length);

// Makes room for `extra` more bytes and a terminator.
bool text_reserve(text *out, size_t extra);

void text_add_bytes(text *out, const void *bytes, size_t size);
void text_add(text *out, const char *string);
void text_add_char(text *out, char character);
void text_format(text *out, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(text *out, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Numbers, as util/number.h prints them.
void text_add_unsigned(text *out, uint64_t value);
void text_add_float(text *out, float value);
void text_add_double(text *out, double value);
void text_add_fixed(text *out, float value, int decimals);

// Adds a string with its control characters, and those in `also_escaped`, escaped as in JSON.
// Bytes that are not UTF-8 become U+FFFD.
void text_add_printable(text *out, const char *string, const char *also_escaped);

// Adds a JSON string, quotes included.
void text_add_quoted(text *out, const char *string);

#endif
