// Reading a log back, as text or as JSON Lines.
#ifndef LOG_READER_H
#define LOG_READER_H

#include "log/record.h"
#include "util/array.h"
#include "util/diagnostics.h"

// Where a record is, so that it can be read again.
typedef struct log_place {
    uint32_t offset, line;
} log_place;

// What a reader leaves out. All zeros shows the log as it is.
typedef struct log_view {
    uint32_t hidden_keys[LOG_TYPE_COUNT]; // Of records and their hits.
    bool *hidden_lines;                   // By line number, if not null. The reader frees it.
    // Whether order means nothing: a pair's names are then sorted, and its normal turned to suit.
    bool any_order;
} log_view;

typedef struct log_reader {
    const char *path; // For messages.
    diagnostics *faults;
    outcome result; // OUTCOME_OK until there is a fault.
    text content;
    log_format format;
    char engine[32]; // As the header gives it; empty without one.
    log_view view;

    // The record that was read last. Its names and hits last until the next is read.
    log_record record;
    log_place place;
    int decimals; // Of its reals, in a text log.

    log_place first, next;
    uint32_t latest_frame;
    uint32_t keys_seen; // In any record or hit so far.
    text strings;
    ARRAY(log_record) hits;
} log_reader;

// Each reads as far as the header. A byte-order mark, UTF-16 and any line ending are fine, as are
// blank lines and, in a text log, lines that start with "#". Close the reader either way.
outcome log_reader_open(log_reader *reader, const char *path, diagnostics *faults);

// Takes over `content`.
outcome log_reader_adopt(log_reader *reader, const char *path, text *content, diagnostics *faults);

void log_reader_close(log_reader *reader);

// Whether the headers name different engines, and not just revisions of ours, which are numbers.
bool log_engines_differ(const log_reader *a, const log_reader *b);

// Reads the next record. False at the end, or at a fault, which `result` tells apart.
bool log_read(log_reader *reader);

// Makes the first record the next.
void log_rewind(log_reader *reader);

// Reads an earlier record again. It does not change which is next.
bool log_read_again(log_reader *reader, log_place place);

#endif
