// The page around a replay: the files of page/ and three.js, joined when the build is configured.
#ifndef VIEW_PAGE_H
#define VIEW_PAGE_H

#include "util/text.h"

// False if the build found no three.js.
bool page_is_built_in(void);

// What to tell the user then.
extern const char page_missing[];

// Appends the page, with a replay's JSON in it.
void page_write(const text *json, text *html);

// Appends JSON that is safe inside a script element.
void page_add_json(const text *json, text *html);

// The page with "REPLAY", quotes included, where that JSON goes.
const char *page_without_replay(void);

#endif
