#include "run/pattern_index.h"

#include <string.h>

#include "util/word.h"

bool pattern_index_add(pattern_index *index, const char *pattern, uint32_t entry) {
    uint32_t *head =
        strchr(pattern, '*') ? &index->wild : string_map_add(&index->exact, pattern, 0);
    if (!head || !ARRAY_PUSH(index->links, (pattern_link){entry, *head})) {
        return false;
    }
    *head = (uint32_t)index->links.count;
    return true;
}

void pattern_index_free(pattern_index *index) {
    free(index->links.items);
    string_map_free(&index->exact);
}

pattern_search pattern_index_search(const pattern_index *index, const char *const *names,
                                    size_t count) {
    pattern_search search = {index, {index->wild}};
    for (size_t i = 0; i < count && index->exact.count > 0; i++) {
        const uint32_t *head =
            names[i] ? string_map_find(&index->exact, names[i], strlen(names[i])) : NULL;
        search.chains[i + 1] = head ? *head : 0;
    }
    return search;
}

bool pattern_search_next(pattern_search *search, uint32_t *entry) {
    // Entries were added in descending order, so the latest link has the lowest.
    uint32_t latest = 0;
    for (size_t i = 0; i < COUNT_OF(search->chains); i++) {
        if (search->chains[i] > latest) {
            latest = search->chains[i];
        }
    }
    if (latest == 0) {
        return false;
    }
    pattern_link link = search->index->links.items[latest - 1];
    for (size_t i = 0; i < COUNT_OF(search->chains); i++) {
        if (search->chains[i] == latest) {
            search->chains[i] = link.next;
        }
    }
    *entry = link.entry;
    return true;
}

bool pattern_fits(const char *pattern, const char *name, const char *body_name) {
    return (name && word_matches(pattern, name)) || (body_name && word_matches(pattern, body_name));
}

bool pattern_rules_out_grid(const char *pattern, const char *grid_name) {
    size_t i = 0;
    while (grid_name[i] && grid_name[i] == pattern[i]) {
        i++;
    }
    return pattern[i] != '*' && (grid_name[i] || pattern[i] != '-');
}
