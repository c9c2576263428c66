// How two records about the same thing differ.
#ifndef LOG_COMPARE_H
#define LOG_COMPARE_H

#include "log/reader.h"

// Whether two records have the same type and names.
bool log_same_subject(const log_record *a, const log_record *b);

// A digest of a record's type and names.
uint64_t log_subject_digest(const log_record *record);

typedef struct log_gap {
    bool differs;
    double drift;    // How far apart two states' positions are, if they differ; else 0.
    double shift;    // The most that a position, a hit's distance or a joint's travel differs by.
    bool other_hits; // Whether a query hit other colliders.
} log_gap;

// Compares the records that two readers have just read, which have the same subject. Reals may
// differ by `tolerance`. A float from JSON Lines is first rounded as the other log's text is.
// If `details` is not null, it gets an indented line for each value that differs.
log_gap log_compare(const log_reader *a, const log_reader *b, double tolerance, text *details);

#endif
