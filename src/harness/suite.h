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

typedef struct suite {
    ARRAY(suite_scene) scenes; // Each once, in an order that is the same on every machine.
    ARRAY(const char *) stale; // Sorted.
    arena strings;
} suite;

// Takes each path as a scene or, if it is a folder, as every *.json below it that is not hidden.
// `expected` is the folder of the goldens, or null for their usual places. What cannot be read is
// added to `faults` and passed over. Free the suite either way.
outcome suite_find(suite *out, const char *const *paths, size_t count, const char *expected,
                   diagnostics *faults);

// Keeps every `count`th scene, from the `index`th on, which counts from 1.
void suite_keep_shard(suite *all, uint32_t index, uint32_t count);

void suite_free(suite *all);

#endif
