// From UTF-16 and UTF-32 to UTF-8.
#ifndef PLATFORM_UNICODE_H
#define PLATFORM_UNICODE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct unicode_form {
    size_t width; // Of a code unit, in bytes.
    bool big_endian;
} unicode_form;

// Writes at `*out`, which has room for 3 / 2 of `size`, and leaves that at the end. False if the
// text is cut short or badly formed, with what came before the fault written.
bool platform_to_utf8(char *bytes, size_t size, unicode_form form, char **out);

#endif
