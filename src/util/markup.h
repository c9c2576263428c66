// Users' text in XML and HTML.
#ifndef UTIL_MARKUP_H
#define UTIL_MARKUP_H

#include "util/text.h"

// Adds text that is safe in an attribute or an element. What XML cannot hold becomes U+FFFD.
void markup_add(text *out, const char *string, size_t size);

#endif
