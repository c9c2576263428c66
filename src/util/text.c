#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/number.h"
#include "util/utf8.h"

void text_free(text *out) {
    free(out->data);
    *out = (text){0};
}

void text_truncate(text *out, size_t length) {
    if (length < out->length) {
        out->length = length;
        out->data[length] = '\0';
    }
}

bool text_reserve(text *out, size_t extra) {
    if (out->failed || extra < out->capacity - out->length) {
        return !out->failed;
    }
    out->failed = extra >= SIZE_MAX - out->length ||
                  !array_grow((void *)&out->data, &out->capacity, out->length + extra + 1, 1);
    if (!out->failed) {
        out->data[out->length] = '\0';
    }
    return !out->failed;
}

void text_add_bytes(text *out, const void *bytes, size_t size) {
    if (size > 0 && text_reserve(out, size)) {
        memcpy(out->data + out->length, bytes, size);
        out->length += size;
        out->data[out->length] = '\0';
    }
}

void text_add(text *out, const char *string) { text_add_bytes(out, string, strlen(string)); }

void text_add_char(text *out, char character) { text_add_bytes(out, &character, 1); }

void text_format(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(out, format, arguments);
    va_end(arguments);
}

void text_vformat(text *out, const char *format, va_list arguments) {
    va_list trial;
    va_copy(trial, arguments);
    int length = vsnprintf(NULL, 0, format, trial);
    va_end(trial);
    if (length > 0 && text_reserve(out, (size_t)length)) {
        (void)vsnprintf(out->data + out->length, (size_t)length + 1, format, arguments);
        out->length += (size_t)length;
    }
}

void text_add_unsigned(text *out, uint64_t value) {
    if (text_reserve(out, NUMBER_SIZE)) {
        out->length += number_print_unsigned(out->data + out->length, value);
    }
}

void text_add_float(text *out, float value) {
    if (text_reserve(out, NUMBER_SIZE)) {
        out->length += number_print_float(out->data + out->length, value);
    }
}

void text_add_double(text *out, double value) {
    if (text_reserve(out, NUMBER_SIZE)) {
        out->length += number_print_double(out->data + out->length, value);
    }
}

void text_add_fixed(text *out, float value, int decimals) {
    if (text_reserve(out, NUMBER_SIZE)) {
        out->length += number_print_fixed(out->data + out->length, value, decimals);
    }
}

void text_add_printable(text *out, const char *string, const char *also_escaped) {
    const char *plain = string;
    const char *at = string;
    while (*at) {
        size_t length = utf8_length(at);
        if (length > 0 && !utf8_is_control(at) && !strchr(also_escaped, *at)) {
            at += length;
            continue;
        }
        text_add_bytes(out, plain, (size_t)(at - plain));
        if (length == 0) {
            text_add(out, "\xEF\xBF\xBD");
        } else if (*at == '\n') {
            text_add(out, "\\n");
        } else if (utf8_is_control(at)) {
            text_format(out, "\\u%04x", (unsigned char)at[length - 1]);
        } else {
            text_format(out, "\\%c", *at);
        }
        at += length > 0 ? length : 1;
        plain = at;
    }
    text_add_bytes(out, plain, (size_t)(at - plain));
}

void text_add_quoted(text *out, const char *string) {
    text_add_char(out, '"');
    text_add_printable(out, string, "\"\\");
    text_add_char(out, '"');
}
