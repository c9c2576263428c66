#include "platform/unicode.h"

#include <iconv.h>
#include <stdint.h>

bool platform_to_utf8(char *bytes, size_t size, unicode_form form, char **out) {
    static const char *const names[2][2] = {{"UTF-16LE", "UTF-16BE"}, {"UTF-32LE", "UTF-32BE"}};
    iconv_t converter = iconv_open("UTF-8", names[form.width == 4][form.big_endian]);
    if ((intptr_t)converter == -1) {
        return false;
    }
    size_t room = size / 2 * 3;
    iconv(converter, &bytes, &size, out, &room);
    iconv_close(converter);
    return size == 0;
}
