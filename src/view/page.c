#include "view/page.h"

#include <string.h>

extern const char page_template[]; // Made by page.cmake.

static const char placeholder[] = "\"REPLAY\"";

const char page_missing[] = "this build has no viewer, since three.js was not found; install the "
                            "package libjs-three, then run cmake and build again";

bool page_is_built_in(void) { return page_template[0] != '\0'; }

// Only "<" can end a script element or open a comment in it, and JSON has it only in strings.
void page_add_json(const text *json, text *html) {
    html->failed |= json->failed;
    for (const char *at = text_string(json); *at;) {
        size_t plain = strcspn(at, "<");
        text_add_bytes(html, at, plain);
        at += plain;
        if (*at) {
            text_add(html, "\\u003c");
            at++;
        }
    }
}

void page_write(const text *json, text *html) {
    const char *gap = strstr(page_template, placeholder);
    html->failed |= !gap;
    if (gap) {
        text_add_bytes(html, page_template, (size_t)(gap - page_template));
        page_add_json(json, html);
        text_add(html, gap + strlen(placeholder));
    }
}

const char *page_without_replay(void) { return page_template; }
