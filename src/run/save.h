// Saving a run between two frames, and resuming it so that the rest has the same bits.
//
// The bytes hold the world's snapshot and the run's own state: the names of what was spawned, the
// `once` entries that have run, and how each expectation stands. They are versioned, checksummed
// and the same on every machine. They fit only the scene that they came from, though what
// does not move it may change: its `frames`, `expect`, `log` and the like. A new expectation about
// frames that were played before the save stays open. The scene must still have its sources: see
// scene_drop_sources().
#ifndef RUN_SAVE_H
#define RUN_SAVE_H

#include "run/run.h"

// Appends the state after the frame that was played last. A failure stops the run.
outcome run_save(runner *run, text *out);

// As run_open(), except that the first run_advance() plays the frame after the saved one. `path` is
// where the bytes came from, for messages.
outcome run_resume(runner **out, const scene *source, const run_options *options, const char *path,
                   const text *saved, diagnostics *faults);

// The engine revision that wrote bytes which run_resume() has accepted.
uint32_t run_saved_revision(const text *saved);

#endif
