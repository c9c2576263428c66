// A second run of a scene, varied in ways that must not matter, and played beside the first.
#ifndef HARNESS_TWIN_H
#define HARNESS_TWIN_H

#include "log/writer.h"
#include "run/run.h"

enum {
    // These leave every bit of the log as it is.
    TWIN_RERUN = 1 << 0,
    TWIN_THREADS = 1 << 1,
    TWIN_LANES = 1 << 2,
    TWIN_SNAPSHOT = 1 << 3,
    TWIN_EXACT = (1 << 4) - 1,
    // These add to the scene, and leave the motion of the rest as it is.
    TWIN_TRIGGER = 1 << 4,
    TWIN_QUERY = 1 << 5,
    TWIN_FAR_BODY = 1 << 6,
    TWIN_ADDED = ((1 << 7) - 1) & ~TWIN_EXACT,
};

typedef struct twin {
    uint32_t variations; // With none, it is the run that others are compared with.
    scene source;
    run_options options;
    diagnostics *faults;
    runner *run;
    uint32_t added;   // How many bodies come before those of the scene.
    log_writer frame; // The records of the last frame.
} twin;

// Those of the variations that an engine can be held to.
uint32_t twin_variations_for(const engine *chosen, uint32_t variations);

// Leaves out an addition that the scene's script would notice. Close it even if this fails.
outcome twin_open(twin *out, const scene *source, const engine *chosen, uint32_t variations,
                  diagnostics *faults);
void twin_close(twin *old);

// Call it before each frame is played. It may replace `run`.
outcome twin_prepare(twin *next);

// Whether the frame that both have just played differs; if so, `how` says in what.
bool twin_differs(const twin *plain, const twin *varied, text *how);

#endif
