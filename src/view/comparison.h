// The log of another run: where it first differs from this one, and its states.
#ifndef VIEW_COMPARISON_H
#define VIEW_COMPARISON_H

#include "log/reader.h"
#include "log/writer.h"
#include "run/run.h"

typedef struct comparison {
    log_reader log;
    scene_log settings; // With which it seems to have been written.
    log_writer ours;    // This run's log, in the same format.
} comparison;

// Reads the log through once, to check it and to see which records it lists. `usual` is what the
// scene asks for. Close the comparison either way.
outcome comparison_open(comparison *other, const char *path, const scene_log *usual,
                        diagnostics *faults);

// Has the run write the log that is to be compared.
void comparison_listen(comparison *other, runner *run, const scene_log *settings);

// Compares the logs once the run is over, and writes `"comparison":{...},`.
void comparison_write(comparison *other, const runner *run, double tolerance, text *json);

void comparison_close(comparison *other);

#endif
