// Reads any bytes as a log. What can be read must survive being written again, and the two halves
// of the input, parted by a form feed, are compared with each other.
#include <stdlib.h>
#include <string.h>

#include "log/diff.h"
#include "log/writer.h"

typedef struct bytes {
    const void *data;
    size_t size;
} bytes;

static outcome open_copy(log_reader *reader, bytes log, diagnostics *faults) {
    text content = {0};
    text_add_bytes(&content, log.data, log.size);
    return log_reader_adopt(reader, "log", &content, faults);
}

static outcome compare(bytes a, bytes b, double tolerance) {
    diagnostics faults = {0};
    log_reader before, after;
    log_diff difference = {0};
    outcome result = open_copy(&before, a, &faults);
    result = outcome_worst(result, open_copy(&after, b, &faults));
    if (result == OUTCOME_OK) {
        result = log_diff_logs(&difference, &before, &after, tolerance);
    }
    // Each failure is explained, and only a failure.
    if ((result > OUTCOME_FAILED) != (faults.count > 0) ||
        (result == OUTCOME_FAILED && difference.explanation.length == 0)) {
        abort();
    }
    text_free(&difference.explanation);
    log_reader_close(&before);
    log_reader_close(&after);
    diagnostics_free(&faults);
    return result;
}

// Writes a log again as JSON Lines; false if it cannot be read.
static bool rewrite(bytes log, log_writer *writer) {
    diagnostics faults = {0};
    log_reader reader;
    *writer = (log_writer){.format = LOG_JSON_LINES};
    log_write_header(writer, 1, "scene");
    open_copy(&reader, log, &faults);
    while (log_read(&reader)) {
        log_write(writer, &reader.record);
    }
    bool read = reader.result == OUTCOME_OK;
    log_reader_close(&reader);
    diagnostics_free(&faults);
    return read;
}

static void check_round_trip(bytes log) {
    log_writer once, twice = {0};
    if (rewrite(log, &once)) {
        bytes written = {once.lines.data, once.lines.length};
        if (compare(log, log, 0) != OUTCOME_OK || !rewrite(written, &twice) ||
            strcmp(text_string(&once.lines), text_string(&twice.lines)) != 0) {
            abort();
        }
    }
    log_writer_free(&once);
    log_writer_free(&twice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *feed = memchr(data, '\f', size);
    bytes first = {data, feed ? (size_t)(feed - data) : size};
    check_round_trip(first);
    if (feed) {
        bytes second = {feed + 1, size - first.size - 1};
        double tolerance = size % 2 ? 0.01 : 0;
        if (compare(first, second, tolerance) != compare(second, first, tolerance)) {
            abort();
        }
    }
    return 0;
}
