// Windows has no iconv, and converts only its own UTF-16. So each character is first put in that.
#include "platform/unicode.h"

#include "platform/windows/wide.h"

#include <stdint.h>

static uint32_t unit_at(const char *bytes, unicode_form form) {
    uint32_t unit = 0;
    for (size_t i = 0; i < form.width; i++) {
        unit = unit << 8 | (unsigned char)bytes[form.big_endian ? i : form.width - 1 - i];
    }
    return unit;
}

bool platform_to_utf8(char *bytes, size_t size, unicode_form form, char **out) {
    size_t at = 0;
    for (; size - at >= form.width; at += form.width) {
        uint32_t unit = unit_at(bytes + at, form);
        wchar_t wide[2] = {(wchar_t)unit, 0};
        if (unit > 0xFFFF && unit <= 0x10FFFF) {
            wide[0] = (wchar_t)(HIGH_SURROGATE_START + ((unit - 0x10000) >> 10));
            wide[1] = (wchar_t)(LOW_SURROGATE_START + (unit & 0x3FF));
        } else if (form.width == 2 && IS_HIGH_SURROGATE(unit) && size - at >= 4) {
            at += 2;
            wide[1] = (wchar_t)unit_at(bytes + at, form);
        }
        int length = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, wide[1] ? 2 : 1, *out,
                                         4, NULL, NULL);
        if (length == 0 || unit > 0x10FFFF) {
            return false;
        }
        *out += length;
    }
    return at == size;
}
