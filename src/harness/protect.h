// The one rule for what a command's output may not replace.
#ifndef HARNESS_PROTECT_H
#define HARNESS_PROTECT_H

#include <stdbool.h>

typedef enum output_kind {
    OUTPUT_REPORT, // It may replace only what a report wrote, unless that has become a golden.
    OUTPUT_GOLDEN, // It may replace any log, and a damaged one in expected/.
    OUTPUT_SCENE,  // It may replace a scene that physsim wrote, unless that is part of a suite.
    OUTPUT_JUNIT,  // It may replace only XML: what the scenes read is not known yet.
    OUTPUT_OTHER,
} output_kind;

// What writing `path` would destroy, such as "a golden"; null if nothing that matters. The inputs
// are the files that util/file.h has read or been told of, so ask once the scene is read.
const char *protect_victim(const char *path, output_kind kind);

// Whether a file is a text log that `run -o` marked as no golden. `check` takes none of these for a
// golden and other commands replace no other text log, so a golden is safe wherever it lies.
bool protect_is_run_output(const char *path);

// Whether a file is any other text log, with or without merge markers.
bool protect_may_be_golden(const char *path);

// Whether a file is any log, or lies in expected/.
bool protect_is_updatable(const char *path);

// Each file of a report ends with this, as a comment.
#define REPORT_MARK "Written by physsim check --report, which may replace or remove it."

bool protect_is_report(const char *path);

// Whether it is a text log whose header names this engine.
bool protect_is_log_of(const char *path, const char *engine_name);

#endif
