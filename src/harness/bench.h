// Measuring where a scene's time and memory go.
#ifndef HARNESS_BENCH_H
#define HARNESS_BENCH_H

#include "run/run.h"

typedef struct bench_options {
    scene_options reading;
    const engine *engine;
    uint32_t threads;
    phys_simd simd;
    uint32_t frames; // SCENE_FOREVER for the scene's own.
    uint32_t runs;   // The fastest counts.
} bench_options;

// Of another engine, only the time spent in its adapter is counted, and no phases or pairs.
typedef struct bench_figures {
    const char *engine; // Null for ours.
    uint32_t threads;
    double read_seconds;  // Of the file, with its hulls and meshes.
    double build_seconds; // Of the world.
    double run_seconds;   // Of all frames.
    double slowest_step;  // (s)
    double spike;         // The most that a step took over the mean of its neighbours, as a ratio.
    uint32_t spike_frame;
    phys_world_stats world; // At the end.
    uint32_t peak_contacts;
    run_totals totals;
    uint64_t peak_process_bytes; // The most that the process has ever had resident.
} bench_figures;

// Runs a scene with no log. The figures are set if the outcome is OUTCOME_OK, or OUTCOME_FAILED for
// an expectation that failed.
outcome bench_measure(bench_figures *out, const char *path, const bench_options *options,
                      diagnostics *faults);

// Appends a table for people, or one JSON object without a line break.
void bench_write_text(text *out, const char *path, const bench_figures *figures);
void bench_write_json(text *out, const char *path, const bench_figures *figures);

#endif
