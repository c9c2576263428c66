// The results of a check, as the JUnit XML that CI systems show.
#ifndef HARNESS_JUNIT_H
#define HARNESS_JUNIT_H

#include "harness/trial.h"

typedef struct junit_case {
    const char *path, *golden;
    trial done; // Without its log.
    double seconds;
} junit_case;

// A failed expectation or golden is a <failure>, any other fault an <error>, and a known failure is
// <skipped>.
void junit_write(text *out, const junit_case *cases, size_t count, double seconds);

#endif
