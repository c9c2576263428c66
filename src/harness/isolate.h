// Doing work in child processes, so that a crash, a sanitizer report or a hang spoils only itself.
#ifndef HARNESS_ISOLATE_H
#define HARNESS_ISOLATE_H

#include "harness/parcel.h"
#include "platform/process.h"
#include "util/outcome.h"
#include "util/text.h"

enum { ISOLATE_MAX_JOBS = PROCESS_MAX_LISTENED };

typedef enum isolate_ending {
    ISOLATE_RETURNED, // The work returned, and the process ended cleanly.
    ISOLATE_CRASHED,  // By a signal, an early exit, a leak or a sanitizer report.
    ISOLATE_TIMED_OUT,
    ISOLATE_UNSTARTED, // The system gave no process, pipe or memory for it.
} isolate_ending;

typedef struct isolate_result {
    isolate_ending ending;
    outcome returned; // By the work; otherwise OUTCOME_CRASHED, or OUTCOME_SYSTEM if unstarted.
    text answer;      // What the work wrote to it. Empty unless it returned.
    text output;      // The beginning of its standard output and error.
    char cause[96];   // Unless it returned: "crashed: Segmentation fault" and the like.
    double seconds;
} isolate_result;

typedef struct isolate_plan {
    size_t count;
    uint32_t jobs;  // How many run at once: 1 to ISOLATE_MAX_JOBS.
    double timeout; // For each, in seconds; 0 for none.
    void *context;
    size_t context_size;

    // Where there is no fork(), this names the pointers in the context that `work` follows.
    void (*carry)(parcel *load, const void *context, size_t index);

    // Runs in a copy of the caller, which must have no other threads.
    outcome (*work)(void *context, size_t index, text *answer);

    // Runs in the caller as each child ends, in any order. It may take the result's texts and leave
    // them zeroed. If it returns false, the other children are ended and no more are started.
    bool (*finish)(void *context, size_t index, isolate_result *result);
} isolate_plan;

// Does the work for each index below the count. No child outlives the call or, on Linux and
// Windows, the caller. Where there are no processes, as in WebAssembly, the caller does the work
// itself, and nothing is timed out or captured.
void isolate_run(const isolate_plan *plan);

// All that a program does if process_is_worker().
_Noreturn void isolate_serve(void);

#endif
