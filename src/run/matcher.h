// Handing records to the expectations that select them. It knows no engine: the records may come
// from a run or from a log.
#ifndef RUN_MATCHER_H
#define RUN_MATCHER_H

#include "log/record.h"
#include "run/agenda.h"
#include "run/pattern_index.h"
#include "run/tally.h"

typedef struct matcher {
    const scene *source;
    tally *tallies; // For each entry.
    // For each entry: a pattern for the later spawns of what it names, or null if there are none.
    const char **later;
    agenda states; // When those entries are due.
    pattern_index pairs, queries;
    uint32_t types;                // Of the events, callbacks and queries that entries select.
    uint32_t stays_from, stays_to; // The frames in which any entry selects stays.
    string_map declared;           // The scene's own names that look like those of later spawns.
    arena memory;
    text subject, first_names[4];
} matcher;

// Frames before `first_frame` will not be seen. False if there is no memory; close it either way.
bool matcher_open(matcher *out, const scene *source, uint32_t first_frame);
void matcher_close(matcher *all);
bool matcher_out_of_memory(const matcher *all);

// An entry's frames, with its default filled in, and never past the scene's last.
scene_window matcher_window(const scene *source, const scene_expect *entry);

// Whether a pattern fits a body or a joint, by its name or that of its first spawn.
bool matcher_fits(matcher *all, const char *pattern, const char *name);

// Takes an event, a callback or a query's result.
void matcher_take(matcher *all, const log_record *record);

// The sample of a body's or a joint's record. `origin` is subtracted from a position.
void matcher_sample_state(sample *out, const scene_expect *entry, const log_record *record,
                          const double origin[3]);

// How expect[index] stands once the frames before `next_frame` have been seen.
verdict matcher_verdict(const matcher *all, size_t index, uint32_t next_frame);

#endif
