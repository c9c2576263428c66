#include "util/word.h"

#include <string.h>

enum { LONGEST_COMPARED = 48 };

bool word_matches(const char *pattern, const char *name) {
    const char *after_star = NULL; // Only the last star ever needs to take more.
    const char *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

// The next character that counts, in lower case.
static int next_folded(const char **word) {
    while (**word == '_' || **word == '-' || **word == ' ') {
        ++*word;
    }
    int character = (unsigned char)**word;
    *word += character != 0;
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

bool word_same(const char *a, const char *b) {
    for (;;) {
        int character = next_folded(&a);
        if (character != next_folded(&b)) {
            return false;
        }
        if (character == 0) {
            return true;
        }
    }
}

static size_t fold(char out[LONGEST_COMPARED + 1], const char *word) {
    size_t length = 0;
    for (int next = next_folded(&word); next && length < LONGEST_COMPARED;
         next = next_folded(&word)) {
        out[length++] = (char)next;
    }
    out[length] = '\0';
    return length;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

// The fewest insertions, deletions, replacements and swaps of neighbours that turn a into b.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t costs[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                costs[i][j] = i + j;
                continue;
            }
            size_t cost = least(costs[i - 1][j], costs[i][j - 1]) + 1;
            cost = least(cost, costs[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost = least(cost, costs[i - 2][j - 2] + 1);
            }
            costs[i][j] = cost;
        }
    }
    return costs[a_length][b_length];
}

void suggestion_offer(suggestion *search, const char *known) {
    char typed[LONGEST_COMPARED + 1];
    char offered[LONGEST_COMPARED + 1];
    size_t typed_length = fold(typed, search->typed);
    size_t offered_length = fold(offered, known);
    size_t shorter = least(typed_length, offered_length);
    size_t distance = edit_distance(typed, typed_length, offered, offered_length);
    bool slip = distance <= (shorter + 1) / 3;
    bool part = shorter >= 3 && (strstr(typed, offered) || strstr(offered, typed));
    if ((slip || part) && (!search->best || distance < search->distance)) {
        search->best = known;
        search->distance = distance;
    }
}
