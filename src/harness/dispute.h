// Where two engines disagree about how a scene turns out.
#ifndef HARNESS_DISPUTE_H
#define HARNESS_DISPUTE_H

#include "harness/symptom.h"

typedef struct dispute_rules {
    const engine *other;
    double tolerance; // How far apart a body may end, in metres.
} dispute_rules;

// Runs the scene on both, and compares what `diff --outcomes` does: which pairs met, which joints
// broke, what each query hit and where the bodies ended.
symptom dispute_find(const scene *subject, const engine *chosen, const dispute_rules *rules);

#endif
