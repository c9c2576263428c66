// Which bodies have other states in two logs, and by how much. It is measured on the logs' own
// numbers, which may be finer than those that a page keeps.
#ifndef VIEW_DEVIATIONS_H
#define VIEW_DEVIATIONS_H

#include "log/reader.h"

// Reads both logs on to their ends, and writes `"deviations":[...],` with each body's worst frame.
void deviations_write(log_reader *theirs, log_reader *ours, double tolerance, text *json);

#endif
