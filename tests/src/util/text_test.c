#include "util/text.h"

#include <criterion/criterion.h>
#include <stdio.h>

#include "util/string_map.h"
#include "util/word.h"

Test(text, quoting_leaves_nothing_that_could_end_a_string_or_a_line) {
    text out = {0};
    text_add_quoted(&out, "a\"\\\n\x1B\xC2\x85\xC3\xA9\xFF");
    cr_expect_str_eq(out.data, "\"a\\\"\\\\\\n\\u001b\\u0085\xC3\xA9\xEF\xBF\xBD\"");
    text_free(&out);
}

Test(text, a_failure_sticks_and_keeps_what_was_there) {
    text out = {0};
    text_add(&out, "kept");
    cr_expect_not(text_reserve(&out, SIZE_MAX));
    text_format(&out, "%d", 1);
    cr_expect(out.failed);
    cr_expect_str_eq(out.data, "kept");
    text_free(&out);
}

Test(word, a_star_stands_for_any_text) {
    cr_expect(word_matches("*", "") && word_matches("a*b*c", "abxbcc") &&
              word_matches("*b**", "ab"));
    cr_expect_not(word_matches("a*b", "abc") || word_matches("a?", "ab") || word_matches("", "a"));
}

static const char *meant(const char *typed) {
    suggestion search = {.typed = typed};
    suggestion_offer(&search, "mass");
    suggestion_offer(&search, "mask");
    suggestion_offer(&search, "half_extents");
    return search.best ? search.best : "";
}

Test(word, only_a_near_word_is_suggested) {
    cr_expect_str_eq(meant("msak"), "mask");
    cr_expect_str_eq(meant("extents"), "half_extents");
    cr_expect_str_eq(meant("colour"), "");
}

Test(string_map, keys_survive_growth_and_keep_their_first_value) {
    static char keys[1000][8];
    string_map map = {0};
    for (uint32_t i = 0; i < 1000; i++) {
        snprintf(keys[i], sizeof keys[i], "%u", i);
        string_map_add(&map, keys[i], i);
    }
    for (uint32_t i = 0; i < 1000; i++) {
        cr_assert_eq(*string_map_add(&map, keys[i], 0), i);
    }
    cr_expect_eq(*string_map_find(&map, "1234", 2), 12);
    cr_expect_null(string_map_find(&map, "1234", 4));
    string_map_free(&map);
}
