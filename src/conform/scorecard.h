// How some engines fare on a suite. scorecard.c finds that out, and scorecard_*.c write it down.
#ifndef CONFORM_SCORECARD_H
#define CONFORM_SCORECARD_H

#include "conform/manifest.h"
#include "engine/engine.h"

// One scene on one engine.
typedef struct score {
    outcome result;
    text description; // The scene's own.
    // A line for each failed expectation; or why it was skipped, or how it crashed.
    text findings;
    text replay; // Of a failure, if replays are wanted: see view_options.bare.
} score;

typedef struct scorecard {
    const manifest *suite;
    scene_options reading;
    const engine *const *engines;
    const char *const *labels; // What the scorecard calls each engine.
    size_t engine_count;
    uint32_t jobs;
    double timeout; // For each scene, in seconds; 0 for none.
    bool replays;

    score *scores; // By scene, then by engine.
} scorecard;

// Runs each scene on each engine, in a process of its own. False if there is no memory.
bool scorecard_fill(scorecard *card);
void scorecard_free(scorecard *card);

static inline const score *scorecard_at(const scorecard *card, size_t scene_at, size_t engine_at) {
    return &card->scores[scene_at * card->engine_count + engine_at];
}

// The worst that happened, leaving out other engines' departures from physsim's own rules.
outcome scorecard_outcome(const scorecard *card);

// "passed", "failed", "skipped" or "crashed".
const char *score_word(const score *one);

// ---- For the writers

// Some scenes, from `first` up to `end`.
typedef struct scene_span {
    size_t first, end;
} scene_span;

// The scenes of a demand; and those from `first` on that share its subject.
scene_span scorecard_section(const scorecard *card, demand by);
scene_span scorecard_row(const scorecard *card, size_t first);

const char *scorecard_title(demand by);

// Appends a summary such as "7/9, 2 skipped". Returns how many failed.
size_t scorecard_add_tally(const scorecard *card, scene_span scenes, size_t engine_at, text *out);

// An engine's version and settings.
const char *scorecard_about(const engine *chosen);

// ---- The writers

void scorecard_write_text(const scorecard *card, text *out);
void scorecard_write_markdown(const scorecard *card, text *out);
void scorecard_write_json_lines(const scorecard *card, text *out);
void scorecard_write_html(const scorecard *card, text *out);

#endif
