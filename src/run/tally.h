// Judging one expectation from the things that it selects, one at a time.
#ifndef RUN_TALLY_H
#define RUN_TALLY_H

#include "run/verdict.h"

// One thing that an expectation selected: an event, a query's result, a body or a joint.
typedef struct sample {
    uint32_t frame;
    const char *subject;
    uint32_t present; // A bit for each scene_value that it has. The other values are never read.
    double values[SCENE_VALUES][4];
    const char *hit; // The collider; null for a miss.
    bool hit_fits;   // Whether it fits the entry's pattern.
} sample;

_Static_assert(SCENE_VALUES <= 32, "a sample has a bit for each");

// A number, and where it was seen.
typedef struct sighting {
    double value;
    uint32_t frame;
    text subject;
} sighting;

// All zeros is one that has selected nothing yet.
typedef struct tally {
    uint64_t selected;
    verdict failure; // The first; VERDICT_HOLDS until there is one.
    // For `take`: four for each of the entry's checks, in zeroed room that the caller provides.
    sighting *extremes;
    sighting surplus; // The first match that `count` does not allow.
    bool partial;     // Whether it has missed some of its entry's frames.
} tally;

void tally_free(tally *sum, const scene_expect *entry);

void sample_set(sample *taken, scene_value value, const double *numbers, size_t count);

static inline void sample_set_number(sample *taken, scene_value value, double number) {
    sample_set(taken, value, &number, 1);
}

// Counts a sample and checks it. The names in a failure are copied to `strings`, unless that is
// null.
void tally_add(tally *sum, const scene_expect *entry, const sample *taken, arena *strings);

// Notes that a body's or a joint's entry selected nothing in one of its frames.
void tally_add_absence(tally *sum, const scene_expect *entry, uint32_t frame);

// `complete` says whether the last of the entry's frames has been played. Until then, only what
// no later frame can mend is a failure.
verdict tally_verdict(const tally *sum, const scene_expect *entry, bool complete);

#endif
