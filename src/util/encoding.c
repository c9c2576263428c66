#include "util/encoding.h"

#include <string.h>

enum { HIGH_SURROGATES = 0xD800, LOW_SURROGATES = 0xDC00, SURROGATES = 0x400 };
enum { PAIRED_CHARACTERS = 0x10000, LAST_CHARACTER = 0x10FFFF };

// Code units that are yet to be read.
typedef struct units {
    const unsigned char *at;
    size_t left, width; // In bytes.
    bool big_endian;
} units;

// A file begins with a byte-order mark or with ASCII, whose zero bytes show the width and order.
static units units_of(const text *content) {
    units all = {(const unsigned char *)text_string(content), content->length, 1, false};
    unsigned char first[4] = {1, 1, 1, 1};
    memcpy(first, all.at, all.left < 4 ? all.left : 4);
    if (first[0] == 0 || (first[0] == 0xFE && first[1] == 0xFF)) {
        all.width = first[1] == 0 ? 4 : 2;
        all.big_endian = true;
    } else if (first[1] == 0 || (first[0] == 0xFF && first[1] == 0xFE)) {
        all.width = first[2] == 0 && first[3] == 0 ? 4 : 2;
    }
    return all;
}

// UINT32_MAX if the text is cut short.
static uint32_t take_unit(units *in) {
    if (in->left < in->width) {
        return UINT32_MAX;
    }
    uint32_t unit = 0;
    for (size_t i = 0; i < in->width; i++) {
        unit = unit << 8 | in->at[in->big_endian ? i : in->width - 1 - i];
    }
    in->at += in->width;
    in->left -= in->width;
    return unit;
}

static bool take_character(units *in, uint32_t *out) {
    *out = take_unit(in);
    uint32_t high = *out - HIGH_SURROGATES;
    if (in->width == 2 && high < SURROGATES) {
        uint32_t low = take_unit(in) - LOW_SURROGATES;
        *out = PAIRED_CHARACTERS + high * SURROGATES + low;
        return low < SURROGATES;
    }
    return *out <= LAST_CHARACTER && high >= 2 * SURROGATES;
}

static void add_utf8(text *out, uint32_t character) {
    static const uint32_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= PAIRED_CHARACTERS);
    text_add_char(out, (char)(leads[more] | character >> 6 * more));
    while (more-- > 0) {
        text_add_char(out, (char)(0x80 | (character >> 6 * more & 0x3F)));
    }
}

static bool convert(text *content, units in) {
    text narrow = {0};
    bool sound = text_reserve(&narrow, in.left / in.width);
    for (uint32_t character; sound && in.left > 0 && (sound = take_character(&in, &character));) {
        add_utf8(&narrow, character);
    }
    text_free(content);
    *content = narrow;
    return sound;
}

bool encoding_to_utf8(text *content) {
    units all = units_of(content);
    bool whole = all.width == 1 || convert(content, all);
    if (content->length >= 3 && memcmp(content->data, "\xEF\xBB\xBF", 3) == 0) {
        memmove(content->data, content->data + 3, content->length - 3);
        text_truncate(content, content->length - 3);
    }
    return whole && !content->failed;
}
