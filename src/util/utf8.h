// UTF-8, one character at a time.
#ifndef UTIL_UTF8_H
#define UTIL_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The length of the well-formed character at `at`, in terminated text; 0 if there is none.
size_t utf8_length(const char *at);

// Whether the character at `at` is a control character: C0, delete or C1.
bool utf8_is_control(const char *at);

#endif
