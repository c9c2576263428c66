// Finding scenes, where their goldens lie, and goldens that have lost their scene.
#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include "util/arena.h"
#include "util/array.h"
#include "util/diagnostics.h"

typedef struct suite_scene {
    const char *path;   // As it was given or found.
    const char *golden; // Relative to the working directory, if it lies below that.
    const char *stem;   // A relative path without extension, for files that are made about it.
} suite_scene;

// A text log among the goldens that is no scene's.
typedef struct suite_orphan {
    const char *path;
    // Whether it lies in the "expected" folder of a "scenes" folder. Elsewhere it could be a log
    // that the user saved, or another suite's golden.
    bool certain;
} suite_orphan;

typedef struct suite {
    ARRAY(suite_scene) scenes;   // Each once, in an order that is the same on every machine.
    ARRAY(suite_orphan) orphans; // Sorted. There are none unless every scene could be found.
    arena strings;
} suite;

// Takes each path as a scene or, if it is a folder, as every *.json below it that is not hidden.
// `expected` is the folder of the goldens, or null for their usual places. What cannot be read is
// added to `faults` and passed over. Free the suite either way.
outcome suite_find(suite *out, const char *const *paths, size_t count, const char *expected,
                   diagnostics *faults);

// Keeps every `count`th scene, from the `index`th on, which counts from 1. The orphans belong to
// the first shard.
void suite_keep_shard(suite *all, uint32_t index, uint32_t count);

// Whether a file is, by its place, a scene that a suite checks, or the golden of one.
bool suite_holds_scene(const char *path);
bool suite_holds_golden(const char *path);

void suite_free(suite *all);

#endif
