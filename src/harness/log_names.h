// Whether a log's names are the scene's. A misspelt one fits no expectation, so `count: 0` would
// pass.
#ifndef HARNESS_LOG_NAMES_H
#define HARNESS_LOG_NAMES_H

#include "log/reader.h"
#include "scene/names.h"

// It borrows from its scene.
typedef struct log_names {
    name_set bodies, joints, queries;
} log_names;

// False if there is no memory. Close it either way.
bool log_names_open(log_names *out, const scene *source);
void log_names_close(log_names *known);

// False, with a fault added, if the record just read names something that the scene cannot have.
bool log_names_check(log_names *known, log_reader *log);

#endif
