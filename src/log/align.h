// Narrowing two logs to what two engines can be held to agree on.
#ifndef LOG_ALIGN_H
#define LOG_ALIGN_H

#include "log/reader.h"

typedef struct log_alignment {
    double tolerance;
    uint32_t slack; // How many frames apart the same event may be.
    // Whether to keep only which pairs met, which joints broke, what each query hit, and where the
    // bodies ended.
    bool outcomes;
    bool expressible; // Whether to keep just what an expectation can state: sleep, but no counts.
} log_alignment;

// Sets the view of each reader, and rewinds it, ready for log_diff_logs(). `skipped` gets a list,
// for people, of what only one log has. The fault of a log that cannot be read is returned, and
// OUTCOME_BAD_INPUT if the two have nothing in common.
outcome log_align(log_reader *a, log_reader *b, const log_alignment *rules, text *skipped);

#endif
