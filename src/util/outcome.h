// How a piece of work ended. The values are the command line's exit statuses.
#ifndef UTIL_OUTCOME_H
#define UTIL_OUTCOME_H

typedef enum outcome {
    OUTCOME_OK = 0,
    OUTCOME_FAILED = 1,    // An expectation, a golden or an invariant failed.
    OUTCOME_BAD_INPUT = 2, // Bad usage or bad input.
    OUTCOME_SYSTEM = 3,    // Could not read, write or allocate, or a run passed a limit.
    OUTCOME_CRASHED = 4,   // A scene crashed, leaked or drew a sanitizer report.
} outcome;

static inline outcome outcome_worst(outcome a, outcome b) { return a > b ? a : b; }

#endif
