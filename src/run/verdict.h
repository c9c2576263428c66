// Whether an expectation holds, and if not, why.
#ifndef RUN_VERDICT_H
#define RUN_VERDICT_H

#include "scene/scene.h"

typedef enum verdict_kind {
    VERDICT_HOLDS,
    VERDICT_OPEN,          // It has not failed, and some of its frames have not been seen.
    VERDICT_NOTHING,       // It selected nothing, or fewer matches than its `nth`.
    VERDICT_WRONG_VALUE,   // `value` is `actual`, or `actual_name` for a hit.
    VERDICT_MISSING_VALUE, // What it selected has no `value`, as a ray that missed has no point.
} verdict_kind;

// The frame of a verdict that is about no single frame, such as one on a count of events.
#define VERDICT_NO_FRAME UINT32_MAX

// Only the first failure of an entry is kept.
typedef struct verdict {
    verdict_kind kind;
    scene_value value;
    // Where to look: the value that is wrong, the extreme of a `take`, or the first match that is
    // one too many.
    uint32_t frame;
    const char *subject; // The body, joint, query or "a, b"; null if it is about no single one.
    double actual[4];    // A flag is 0 or 1.
    const char *actual_name;
} verdict;

static inline bool verdict_failed(const verdict *result) { return result->kind > VERDICT_OPEN; }

// Says what went wrong: `body "b*" at frame 60 (b7): speed is 2.5, expected at most 0.1`.
void verdict_describe(const verdict *result, const scene_expect *entry, text *out);

// Adds that as a message about expect[index] of the scene in `path`.
void verdict_report(const verdict *result, const scene *source, size_t index, const char *path,
                    diagnostics *out);

// Its beginning, which says what the entry selects: `body "b*"`.
void verdict_describe_selector(const scene_expect *entry, text *out);

#endif
