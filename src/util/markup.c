#include "util/markup.h"

#include <string.h>

#include "util/utf8.h"

void markup_add(text *out, const char *string, size_t size) {
    for (const char *at = string; at < string + size;) {
        size_t length = utf8_length(at);
        bool is_noncharacter = length == 3 && (memcmp(at, "\xEF\xBF\xBE", 3) == 0 ||
                                               memcmp(at, "\xEF\xBF\xBF", 3) == 0);
        if (*at == '&') {
            text_add(out, "&amp;");
        } else if (*at == '<') {
            text_add(out, "&lt;");
        } else if (*at == '>') {
            text_add(out, "&gt;");
        } else if (*at == '"') {
            text_add(out, "&quot;");
        } else if (length == 0 || is_noncharacter ||
                   (utf8_is_control(at) && *at != '\n' && *at != '\t')) {
            text_add(out, "\xEF\xBF\xBD");
        } else {
            text_add_bytes(out, at, length);
        }
        at += length > 0 ? length : 1;
    }
}
