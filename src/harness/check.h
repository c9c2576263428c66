// Checking a suite of scenes, each in a process of its own, and saying how it went.
#ifndef HARNESS_CHECK_H
#define HARNESS_CHECK_H

#include "harness/trial.h"

typedef struct check_options {
    trial_options each;
    uint32_t jobs;
    double timeout;    // For each scene, in seconds; 0 for none.
    const char *junit; // Null for none.
    bool verbose;      // Whether scenes that pass are named too.
    bool prune;        // Whether an update also removes the orphans that are not certain.
} check_options;

// Reports on standard error, in the suite's order whatever the number of jobs, and returns the
// worst outcome. That is OUTCOME_SKIPPED only if no scene could run.
outcome check_suite(const suite *all, const check_options *options);

// Reports in the same way on one trial that has no golden.
outcome check_tell(const char *path, const trial *done, const check_options *options);

#endif
