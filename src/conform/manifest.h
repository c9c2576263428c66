// Which scenes make up a conformance suite, and what each one tests: its file conform.txt.
#ifndef CONFORM_MANIFEST_H
#define CONFORM_MANIFEST_H

#include "scene/scene.h"

#define MANIFEST_NAME "conform.txt"

// Who demands what a scene expects.
typedef enum demand {
    DEMAND_MECHANICS, // Of any engine.
    DEMAND_RULES,     // Only physsim's own rules do.
    DEMAND_COUNT,
} demand;

typedef struct conform_scene {
    const char *path;
    const char *name; // Its path within the suite, without ".json".
    const char *subject;
    demand by;
    size_t row; // Of the scorecard: the first line of the manifest with its demand and subject.
} conform_scene;

typedef struct manifest {
    const char *folder;
    ARRAY(conform_scene) scenes; // By demand, then by row, then by name.
    arena strings;
} manifest;

// Takes the scenes below `folder` that its manifest lists. A null folder is the bundled suite. Free
// the result either way.
outcome manifest_read(manifest *out, const char *folder, const scene_options *options,
                      diagnostics *faults);

// Keeps the scenes whose subject, demand or name fits one of the patterns. Returns a pattern that
// fits none, or null.
const char *manifest_select(manifest *list, const char *const *patterns, size_t count);

const char *demand_name(demand by);

void manifest_free(manifest *list);

#endif
