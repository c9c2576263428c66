// Judging a finished log, from any program, by a scene's expectations.
#ifndef HARNESS_LOG_CHECK_H
#define HARNESS_LOG_CHECK_H

#include "harness/trial.h"

// An expectation about something that the log leaves out fails, and says what is missing.
void log_check(trial *out, const scene *loaded, const char *scene_path, const char *log_path);

#endif
