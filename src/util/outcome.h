// How a piece of work ended. The values are the command line's exit statuses.
#ifndef UTIL_OUTCOME_H
#define UTIL_OUTCOME_H

#include <stdbool.h>

typedef enum outcome {
    OUTCOME_OK = 0,
    OUTCOME_FAILED = 1,    // An expectation, a golden or an invariant failed.
    OUTCOME_BAD_INPUT = 2, // Bad usage or bad input.
    OUTCOME_SYSTEM = 3,    // Could not read, write or allocate, or a run passed a limit.
    OUTCOME_CRASHED = 4,   // A scene crashed, leaked or drew a sanitizer report.
    OUTCOME_SKIPPED = 5,   // The chosen engine lacks something that the scene needs.
} outcome;

static inline bool outcome_is_failure(outcome result) {
    return result != OUTCOME_OK && result != OUTCOME_SKIPPED;
}

// A skip is worse than a pass, and better than any failure.
static inline outcome outcome_worst(outcome a, outcome b) {
    if (a == OUTCOME_SKIPPED || b == OUTCOME_SKIPPED) {
        outcome other = a == OUTCOME_SKIPPED ? b : a;
        return other == OUTCOME_OK ? OUTCOME_SKIPPED : other;
    }
    return a > b ? a : b;
}

#endif
