// Two ways for a host to run a world's tasks. Each counts its calls in the uint32_t that `calls`
// points to, unless that is null.
#ifndef PHYS_TESTS_SCHEDULER_H
#define PHYS_TESTS_SCHEDULER_H

#include "physsim/world.h"

// One after another on the calling thread, from the last to the first.
void run_backwards(void *calls, phys_task *task, void *data, uint32_t count);

// Each on a new thread, which rounds downward.
void run_elsewhere(void *calls, phys_task *task, void *data, uint32_t count);

#endif
