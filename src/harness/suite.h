// Finding scenes, where their goldens lie, and goldens that have lost their scene.
#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include "harness/parcel.h"
#include "scene/scene.h"

typedef struct suite_scene {
    const char *file;       // As it was given or found.
    const char *path;       // The same, with the name of its case if it has one.
    const char *golden;     // Relative to the working directory, if it lies below that.
    const char *stem;       // A relative path without extension, for files that are made about it.
    bool was_found;         // In a folder, and not named itself.
    bool overridden;        // Whether --set gives it a value for which it has no golden.
    bool unlisted;          // Whether its cases could not be listed.
    bool golden_is_certain; // As an orphan would be.
} suite_scene;

void suite_carry_scene(parcel *load, const suite_scene *subject);

// A text log among the goldens that is no scene's.
typedef struct suite_orphan {
    const char *path;
    // Whether it lies in the "expected" folder of a "scenes" folder. Elsewhere it could be a log
    // that the user saved, or another suite's golden.
    bool certain;
    const char *engine; // Null for ours. Until suite_choose_engine(), `path` lacks this name.
} suite_orphan;

typedef struct suite {
    ARRAY(suite_scene) scenes;   // Each once, in an order that is the same on every machine.
    ARRAY(suite_orphan) orphans; // Sorted. There are none unless every scene could be found.
    arena strings;
} suite;

// Takes each path as a scene or, if it is a folder, as every *.json below it that is neither hidden
// nor a part. Each case counts as a scene. With settings, only the cases that fit them are kept, of
// the scenes that have those parameters. `expected` is the folder of the goldens, or null for their
// usual places. What cannot be read is added to `faults` and passed over. Free the suite either
// way. The scenes' cases are listed in other processes, each within `timeout` seconds unless that
// is 0.
outcome suite_find(suite *out, const char *const *paths, size_t count, const char *expected,
                   const scene_options *options, double timeout, diagnostics *faults);

// The last stage of suite_find(): puts each scene's cases in its place, and takes their goldens
// from among the orphans.
outcome suite_expand_cases(suite *all, const scene_options *options, double timeout,
                           diagnostics *faults);

// Gives each scene its golden on an engine, and keeps that engine's orphans. Null is our own.
outcome suite_choose_engine(suite *all, const char *engine_name, diagnostics *faults);

// Whether a file is the golden of another engine than ours: a text log that is called *.E.log and
// whose header names E. If so, `name` gets E.
bool suite_golden_engine(const char *path, text *name);

// Keeps every `count`th scene, from the `index`th on, which counts from 1. The orphans belong to
// the first shard.
void suite_keep_shard(suite *all, uint32_t index, uint32_t count);

// Whether a file is, by its place, a scene that a suite checks, or the golden of one.
bool suite_holds_scene(const char *path);
bool suite_holds_golden(const char *path);

// Whether a path is below the "expected" folder of a "scenes" folder.
bool suite_lies_in_expected(const char *path);

void suite_free(suite *all);

#endif
