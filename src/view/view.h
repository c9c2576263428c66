// A run as one HTML page that replays it.
#ifndef VIEW_VIEW_H
#define VIEW_VIEW_H

#include "run/run.h"

typedef struct view_options {
    run_options run;
    const char *against; // The path of a log to compare with, or null.
    double tolerance;    // Of that comparison.
    // Whether that log should have been written with `run.log`, as a golden should. If not, this
    // run lists the states, hashes and stays that the log does.
    bool against_golden;
    bool bare; // Whether to give only the replay's data, as page_add_json() writes it.
} view_options;

// Runs the scene and fills `html`. If the run stops early, the page goes as far as the run did and
// the outcome says why. After any other failure `html` is empty. Expectations that fail are added
// to `faults`, but do not change the outcome.
outcome view_make(text *html, const scene *source, const view_options *options,
                  diagnostics *faults);

#endif
