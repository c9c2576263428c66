#include "util/encoding.h"

#include <iconv.h>
#include <string.h>

// A file begins with a byte-order mark or with ASCII, whose zero bytes show the width and order.
static const char *encoding_of(const text *content) {
    unsigned char first[4] = {1, 1, 1, 1};
    memcpy(first, text_string(content), content->length < 4 ? content->length : 4);
    if (first[0] == 0 || (first[0] == 0xFE && first[1] == 0xFF)) {
        return first[1] == 0 ? "UTF-32BE" : "UTF-16BE";
    }
    if (first[1] == 0 || (first[0] == 0xFF && first[1] == 0xFE)) {
        return first[2] == 0 && first[3] == 0 ? "UTF-32LE" : "UTF-16LE";
    }
    return NULL;
}

static bool convert(text *content, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        content->failed = true;
        return false;
    }
    text narrow = {0};
    char *from = content->data;
    size_t left = content->length, room = left / 2 * 3;
    if (text_reserve(&narrow, room)) {
        char *to = narrow.data;
        iconv(converter, &from, &left, &to, &room);
        *to = '\0';
        narrow.length = (size_t)(to - narrow.data);
    }
    iconv_close(converter);
    text_free(content);
    *content = narrow;
    return left == 0;
}

bool encoding_to_utf8(text *content) {
    const char *encoding = encoding_of(content);
    bool whole = !encoding || convert(content, encoding);
    if (content->length >= 3 && memcmp(content->data, "\xEF\xBB\xBF", 3) == 0) {
        memmove(content->data, content->data + 3, content->length - 3);
        text_truncate(content, content->length - 3);
    }
    return whole && !content->failed;
}
