// UTF-8, one character at a time.
#ifndef UTIL_UTF8_H
#define UTIL_UTF8_H

#include "util/text.h"

// The length of the well-formed character at `at`, in terminated text; 0 if there is none.
size_t utf8_length(const char *at);

// Whether the character at `at` is a control character: C0, delete or C1.
bool utf8_is_control(const char *at);

// Writes a character's one to four bytes, and returns how many.
size_t utf8_encode(char *out, uint32_t code);

// Takes off a byte-order mark, and turns UTF-16 or UTF-32 (marked or not) into UTF-8. False if it
// is cut short or badly formed, with what came before the fault left in `content`, or if `content`
// has failed.
bool utf8_from_any(text *content);

#endif
