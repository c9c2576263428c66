// The goldens that changed, in the order in which a reviewer should read them.
#ifndef HARNESS_RANKING_H
#define HARNESS_RANKING_H

#include "harness/junit.h"

// Prints a table on standard error, if more than one changed. Those whose outcomes differ come
// first, and then those that moved furthest.
void ranking_print(const junit_case *cases, size_t count);

#endif
