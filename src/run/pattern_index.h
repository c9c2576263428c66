// Which entries' patterns may fit some names, found without trying those that name something else.
#ifndef RUN_PATTERN_INDEX_H
#define RUN_PATTERN_INDEX_H

#include "util/array.h"
#include "util/string_map.h"

enum { PATTERN_MAX_NAMES = 4 };

typedef struct pattern_link {
    uint32_t entry;
    uint32_t next; // Links are counted from 1, and 0 ends a chain.
} pattern_link;

// A chain of entries for each exact name, and one for all wildcards. All zeros is an empty index.
typedef struct pattern_index {
    ARRAY(pattern_link) links;
    string_map exact;
    uint32_t wild;
} pattern_index;

typedef struct pattern_search {
    const pattern_index *index;
    uint32_t chains[PATTERN_MAX_NAMES + 1];
} pattern_search;

// Entries must be added in descending order. The pattern is borrowed. False if there is no memory.
bool pattern_index_add(pattern_index *index, const char *pattern, uint32_t entry);
void pattern_index_free(pattern_index *index);

// Begins a search for the entries that have one of the names, or a wildcard. A name may be null.
pattern_search pattern_index_search(const pattern_index *index, const char *const *names,
                                    size_t count);

// Gives those entries one by one, in ascending order, and then false.
bool pattern_search_next(pattern_search *search, uint32_t *entry);

// Whether a pattern fits a collider or a joint: by its own name, or by its body's. Either may be
// null.
bool pattern_fits(const char *pattern, const char *name, const char *body_name);

// Whether a pattern's fixed beginning rules out every copy of a grid.
bool pattern_rules_out_grid(const char *pattern, const char *grid_name);

#endif
