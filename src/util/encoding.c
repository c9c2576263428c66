#include "util/encoding.h"

#include "platform/unicode.h"

#include <string.h>

// A file begins with a byte-order mark or with ASCII, whose zero bytes show the width and order.
static unicode_form form_of(const text *content) {
    unsigned char first[4] = {1, 1, 1, 1};
    memcpy(first, text_string(content), content->length < 4 ? content->length : 4);
    if (first[0] == 0 || (first[0] == 0xFE && first[1] == 0xFF)) {
        return (unicode_form){first[1] == 0 ? 4 : 2, true};
    }
    if (first[1] == 0 || (first[0] == 0xFF && first[1] == 0xFE)) {
        return (unicode_form){first[2] == 0 && first[3] == 0 ? 4 : 2, false};
    }
    return (unicode_form){1, false};
}

static bool convert(text *content, unicode_form form) {
    text narrow = {0};
    bool sound = text_reserve(&narrow, content->length / 2 * 3);
    if (sound) {
        char *end = narrow.data;
        sound = platform_to_utf8(content->data, content->length, form, &end);
        *end = '\0';
        narrow.length = (size_t)(end - narrow.data);
    }
    text_free(content);
    *content = narrow;
    return sound;
}

bool encoding_to_utf8(text *content) {
    unicode_form form = form_of(content);
    bool whole = form.width == 1 || convert(content, form);
    if (content->length >= 3 && memcmp(content->data, "\xEF\xBB\xBF", 3) == 0) {
        memmove(content->data, content->data + 3, content->length - 3);
        text_truncate(content, content->length - 3);
    }
    return whole && !content->failed;
}
