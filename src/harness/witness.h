// What became of the bodies that a failed expectation is about. An entry can fail for a dull reason
// in a smaller scene: a ball is too low if there is no floor at all. This tells the two apart.
#ifndef HARNESS_WITNESS_H
#define HARNESS_WITNESS_H

#include "run/run.h"

enum { WITNESS_BODIES = 2 };

// How a body met what should have stopped it, from the weakest evidence to the strongest.
typedef enum witness_meeting {
    WITNESS_NONE,
    WITNESS_CROSSED_TRIGGER, // On its way to the wrong side.
    WITNESS_PRESSES,         // It lies against or in a solid, on the side where it is wrong.
    WITNESS_CROSSED_SOLID,
} witness_meeting;

// Plain bytes, as part of a symptom.
typedef struct witness {
    witness_meeting meeting;
    uint64_t barrier;                // A digest of the name of the body that was met.
    uint32_t frame;                  // Of the meeting.
    float motion[WITNESS_BODIES][6]; // Positions and velocities, when the entry failed.
} witness;

// Plays `fresh`, an unplayed run of the scene that gave `failure`. `side` points to where the
// position is wrong, or is zero. If a body passed through another, `remark` says so.
witness witness_follow(runner *fresh, const scene *source, const scene_expect *entry,
                       const verdict *failure, phys_vec3 side, text *remark);

// Whether `found` met the barrier of `wanted`, if that has one, in the same way.
bool witness_same_barrier(const witness *wanted, const witness *found);

bool witness_same_motion(const witness *a, const witness *b, double tolerance);

#endif
