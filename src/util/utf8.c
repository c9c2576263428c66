#include "util/utf8.h"

#include <string.h>

typedef struct encoding {
    size_t width; // Bytes a unit.
    bool big_endian;
} encoding;

size_t utf8_length(const char *at) {
    const unsigned char *bytes = (const unsigned char *)at;
    unsigned lead = bytes[0];
    if (lead < 0x80) {
        return 1;
    }
    if (lead < 0xC2 || lead > 0xF4) {
        return 0;
    }
    size_t length = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    uint32_t code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

bool utf8_is_control(const char *at) {
    const unsigned char *bytes = (const unsigned char *)at;
    return bytes[0] < 0x20 || bytes[0] == 0x7F ||
           (bytes[0] == 0xC2 && bytes[1] >= 0x80 && bytes[1] < 0xA0);
}

size_t utf8_encode(char *out, uint32_t code) {
    unsigned trailing = (unsigned)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    out[0] = (char)(trailing ? 0xFF80U >> trailing | code >> 6 * trailing : code);
    for (unsigned i = 1; i <= trailing; i++) {
        out[i] = (char)(0x80 | (code >> 6 * (trailing - i) & 0x3F));
    }
    return 1 + (size_t)trailing;
}

static uint32_t unit_at(const text *content, size_t offset, encoding form) {
    uint32_t unit = 0;
    for (size_t i = 0; i < form.width; i++) {
        size_t byte = form.big_endian ? i : form.width - 1 - i;
        unit = unit << 8 | (unsigned char)content->data[offset + byte];
    }
    return unit;
}

// Every format that is read here begins with a mark or with a character of ASCII.
static encoding detect(const text *content) {
    static const encoding wide[] = {{4, false}, {4, true}, {2, false}, {2, true}};
    for (size_t i = 0; i < sizeof wide / sizeof wide[0]; i++) {
        uint32_t first = content->length >= wide[i].width ? unit_at(content, 0, wide[i]) : 0;
        if (first == 0xFEFF || (first > 0 && first < 0x80)) {
            return wide[i];
        }
    }
    return (encoding){1, false};
}

static bool convert(const text *content, encoding form, text *out) {
    size_t offset = 0;
    for (; offset + form.width <= content->length; offset += form.width) {
        uint32_t code = unit_at(content, offset, form);
        if (form.width == 2 && code >> 10 == 0x36 && offset + 4 <= content->length &&
            unit_at(content, offset + 2, form) >> 10 == 0x37) {
            offset += 2;
            code = 0x10000 + ((code & 0x3FF) << 10 | (unit_at(content, offset, form) & 0x3FF));
        }
        if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
            return false;
        }
        char bytes[4];
        text_add_bytes(out, bytes, utf8_encode(bytes, code));
    }
    return offset == content->length;
}

bool utf8_from_any(text *content) {
    encoding form = detect(content);
    bool whole = true;
    if (form.width > 1) {
        text narrow = {0};
        whole = convert(content, form, &narrow);
        text_free(content);
        *content = narrow;
    }
    if (content->length >= 3 && memcmp(content->data, "\xEF\xBB\xBF", 3) == 0) {
        memmove(content->data, content->data + 3, content->length - 3);
        text_truncate(content, content->length - 3);
    }
    return whole && !content->failed;
}
