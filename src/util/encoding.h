// Text files in any of Unicode's encodings.
#ifndef UTIL_ENCODING_H
#define UTIL_ENCODING_H

#include "util/text.h"

// Turns UTF-16 or UTF-32 into UTF-8, and takes off a byte-order mark. False if the text is cut
// short or badly formed, with what came before the fault left in `content`, or if `content` has
// failed.
bool encoding_to_utf8(text *content);

#endif
