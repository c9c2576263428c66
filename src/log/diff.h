// Explaining how two logs differ.
#ifndef LOG_DIFF_H
#define LOG_DIFF_H

#include "log/reader.h"

// How far one log is from another. All zeros is not at all.
typedef struct log_change {
    double shift;    // The furthest that a body, a hit or a joint has moved, in metres.
    size_t outcomes; // Events lost or gained, and queries that hit other colliders.
    size_t retimed;  // Events that moved in time.
    size_t records;  // Other records that differ, or that only one log has.
} log_change;

// All zeros is an empty one. Free its `explanation`.
typedef struct log_diff {
    uint32_t first_frame; // That differs.
    log_place first[2];   // Of the first difference in each log; its line is 0 if the log lacks it.
    log_change change;
    // Lines for people: the first difference in full, then a short summary of all. The first line
    // can stand alone.
    text explanation;
} log_diff;

// Reads two logs to their ends and compares all but their headers. With a `tolerance` above 0,
// reals may differ by that much and hashes are passed over. Returns OUTCOME_OK if they match,
// OUTCOME_FAILED if not, or the fault of one that cannot be read.
outcome log_diff_logs(log_diff *out, log_reader *before, log_reader *after, double tolerance);

#endif
