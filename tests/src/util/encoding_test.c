#include "util/encoding.h"

#include <criterion/criterion.h>

static void expect(const char *bytes, size_t size, bool sound, const char *utf8) {
    text content = {0};
    text_add_bytes(&content, bytes, size);
    cr_expect_eq(encoding_to_utf8(&content), sound, "%s", utf8);
    cr_expect_str_eq(text_string(&content), utf8);
    text_free(&content);
}

#define EXPECT(bytes, sound, utf8) expect(bytes, sizeof(bytes) - 1, sound, utf8)

Test(encoding, characters_of_each_length_come_through) {
    const char *utf8 = "z\xC3\xA9\xE7\x89\xA9\xF0\x9F\x8E\xB2";
    EXPECT("\xFF\xFEz\0\xE9\0\x69\x72\x3C\xD8\xB2\xDF", true, utf8);
    EXPECT("\0z\0\xE9\x72\x69\xD8\x3C\xDF\xB2", true, utf8);
    EXPECT("z\0\0\0\xE9\0\0\0\x69\x72\0\0\xB2\xF3\x01\0", true, utf8);
    EXPECT("\0\0\xFE\xFF\0\0\0z\0\0\0\xE9\0\0\x72\x69\0\x01\xF3\xB2", true, utf8);
}

Test(encoding, a_fault_leaves_what_came_before) {
    EXPECT("\0z\xD8\x3C", false, "z");           // Half of a pair, at the end.
    EXPECT("\0z\xD8\x3C\0y", false, "z");        // And before a letter.
    EXPECT("\0z\xDF\xB2\0y", false, "z");        // The second half alone.
    EXPECT("\0\0\0z\0\0\xD8\x3C", false, "z");   // A surrogate in UTF-32.
    EXPECT("\0\0\0z\0\x11\x00\x00", false, "z"); // Past the last character.
    EXPECT("\0\0\0z\0\0", false, "z");
}
