// The expectations that failed, with what the page needs to find the frame and the body.
#ifndef VIEW_FAILURES_H
#define VIEW_FAILURES_H

#include "run/run.h"

// Writes `"failures":[...],` once the run is over. page/problems.js reads it.
void failures_write(const runner *run, const scene *source, text *json);

#endif
