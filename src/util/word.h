// Comparing names and keywords.
#ifndef UTIL_WORD_H
#define UTIL_WORD_H

#include <stdbool.h>
#include <stddef.h>

// Whether a name fits a pattern, in which `*` stands for any text.
bool word_matches(const char *pattern, const char *name);

// Whether two keywords differ only in case or style: "half_extents", "halfExtents", "HALF-EXTENTS".
bool word_same(const char *a, const char *b);

// Finds the known word that a mistyped one most likely meant. Begin with only `typed` set, offer
// every known word, then read `best`, which is null if none is close.
typedef struct suggestion {
    const char *typed;
    const char *best;
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *search, const char *known);

#endif
