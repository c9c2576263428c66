// Trying many scenes against the invariants and their own twins, and saving those that fail.
#ifndef HARNESS_FUZZ_H
#define HARNESS_FUZZ_H

#include "engine/engine.h"

typedef struct fuzz_options {
    uint64_t seed; // Of the first scene; each next one has the next seed.
    uint32_t count;
    const char *const *paths; // If set, `count` scene files to try in place of random scenes.
    scene_options reading;
    const engine *engine; // Random scenes are fitted to its features.
    const char *folder;   // For failures. It is made when the first is saved.
    uint32_t jobs;
    double timeout;    // For each scene, in seconds; 0 for none.
    uint32_t max_runs; // For shrinking each failure.
} fuzz_options;

// Reports on standard error. The failures and their files do not depend on `jobs`.
outcome fuzz_scenes(const fuzz_options *options);

#endif
