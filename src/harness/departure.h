// The first difference between a run and a golden, put as expectations that the golden would meet.
#ifndef HARNESS_DEPARTURE_H
#define HARNESS_DEPARTURE_H

#include "run/run.h"

// Runs the scene, and compares its log with the one in `path`. OUTCOME_FAILED if they differ in
// something that an expectation can state: those entries then replace the scene's own.
outcome departure_find(scene *subject, const run_options *options, const char *path,
                       double tolerance, diagnostics *faults);

// Runs the scene, and gives its log as JSON Lines with no header.
outcome departure_play(const scene *subject, const run_options *options, text *log,
                       diagnostics *faults);

#endif
