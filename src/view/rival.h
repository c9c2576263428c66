// The log of another run: where it first differs from this one, and its states as ghosts.
#ifndef VIEW_RIVAL_H
#define VIEW_RIVAL_H

#include "log/reader.h"
#include "log/writer.h"
#include "run/run.h"

typedef struct rival {
    log_reader log;
    scene_log settings; // With which it seems to have been written.
    log_writer ours;    // This run's log, in the same format.
} rival;

// Reads the log through once, to check it and to see which records it lists. `usual` is what the
// scene asks for. Close the rival either way.
outcome rival_open(rival *other, const char *path, const scene_log *usual, diagnostics *faults);

// Has the run write the log that is to be compared.
void rival_listen(rival *other, runner *run, const scene_log *settings);

// Compares the logs once the run is over, and writes `"other":{...},`.
void rival_write(rival *other, const runner *run, double tolerance, text *json);

void rival_close(rival *other);

#endif
