// The pages of a report: a replay of each scene that failed, against its golden.
#ifndef HARNESS_REPLAYS_H
#define HARNESS_REPLAYS_H

#include "harness/check.h"
#include "harness/junit.h"

// `cases` has one for each scene of the suite. The failures are run again, in processes and with
// timeouts of their own, so a page never changes a verdict. One that cannot be made gets a note on
// standard error. Scenes that crashed, hung or could not be read have none.
void replays_write(const suite *all, const junit_case *cases, const check_options *options);

#endif
