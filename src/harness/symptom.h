// The way in which a scene fails, told precisely enough to recognise it in a smaller scene.
#ifndef HARNESS_SYMPTOM_H
#define HARNESS_SYMPTOM_H

#include "harness/isolate.h"
#include "harness/witness.h"

// The comments say what a symptom's `which` is.
typedef enum symptom_kind {
    SYMPTOM_NONE,
    SYMPTOM_EXPECT,     // The place of the entry.
    SYMPTOM_INVARIANT,  // The invariant.
    SYMPTOM_DIFFERENCE, // The variations that change the run.
    SYMPTOM_DISPUTE,    // A digest of the record on which two engines disagree.
    SYMPTOM_STOP,       // A digest of the reason why the run stopped.
    SYMPTOM_CRASH,      // A digest of the cause.
    SYMPTOM_HANG,
    SYMPTOM_COMMAND,   // The exit status of the user's test.
    SYMPTOM_REFUSED,   // The reader does not take the scene.
    SYMPTOM_SKIPPED,   // An engine lacks something that it needs.
    SYMPTOM_UNCHECKED, // The system lacked something.
} symptom_kind;

// Plain bytes, which a child process can send to its parent.
typedef struct symptom {
    symptom_kind kind;
    uint32_t which;
    uint32_t frame; // VERDICT_NO_FRAME if it is about no single one.

    // Of an expectation.
    verdict_kind verdict;
    scene_value value;
    double actual[4];
    uint32_t misses;     // Two bits a component: too low, and too high.
    uint32_t worst_miss; // The one of those bits that is furthest out.
    witness course;      // If the search asks for it.

    double seconds; // That the run took.
    char message[480];
} symptom;

enum { SYMPTOM_TOO_LOW = 0x55, SYMPTOM_TOO_HIGH = 0xAA };

// What to look for. A run that stops, crashes or hangs is always noticed.
typedef struct symptom_search {
    const engine *engine;
    const struct dispute_rules *versus; // If set, only that is looked for: see dispute.h.
    bool expectations, invariants;
    bool witness;        // Whether a failed expectation's bodies are followed, in a second run.
    uint32_t variations; // TWIN_* and RELATION_* bits.
    const char *command; // If set, it is asked instead: see user_test.h.
    double timeout;      // In seconds; 0 for none.
} symptom_search;

void symptom_carry_search(parcel *load, const symptom_search *search);

// Runs the scene as it would be read back from a file, in this process, until it first fails.
// Appends the symptom to `answer`.
void symptom_send(const scene *subject, const symptom_search *search, text *answer);

// What a child that called symptom_send() found, or how it died.
symptom symptom_receive(const isolate_result *child);

// Both of those, around a process of its own.
symptom symptom_find(const scene *subject, const symptom_search *search);

// The cheapest search that finds this symptom again.
symptom_search symptom_narrow(const symptom_search *search, const symptom *wanted);

bool symptom_same(const symptom *wanted, const symptom *found);

// For a run that has not reached its end, for the first reason in `faults`.
symptom symptom_of_stop(const diagnostics *faults, uint32_t frame);

symptom symptom_make(symptom_kind kind, uint32_t which, uint32_t frame, const char *format, ...)
    PRINTF_LIKE(4, 5);

#endif
