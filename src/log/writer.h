// Records as lines of text, of JSON or of CSV.
#ifndef LOG_WRITER_H
#define LOG_WRITER_H

#include <stdio.h>

#include "log/record.h"
#include "util/text.h"

// Ends the header of a text log that a later run may replace.
#define LOG_NO_GOLDEN "golden=false"

// Set the first five members, and leave the rest zero.
typedef struct log_writer {
    log_format format;
    int decimals; // Of a text log; negative for as many as it takes to read back the same float.
    FILE *stream; // If null, the whole log gathers in `lines`, up to LOG_MAX_SIZE.
    const char *engine; // Another engine's name, which the header gives in place of the revision.
    bool no_golden;

    text lines;
    int error; // The errno value of the first failure, after which nothing more is written.
} log_writer;

// `scene_name` goes into JSON Lines only, so that a golden does not change with its file's name.
void log_write_header(log_writer *writer, uint32_t engine_revision, const char *scene_name);

// Takes a log_writer, and fits run_sink.
void log_write(void *writer, const log_record *record);

void log_writer_free(log_writer *writer);

// Parts of a text log's line, for messages.
void log_add_name(text *out, const char *name);
void log_add_value(text *out, const log_record *record, log_key key, int decimals);
void log_add_subject(text *out, const log_record *record); // Its type and names.

#endif
