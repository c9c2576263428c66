// A stand-in for a program: it makes seeded random calls of every kind that changes a world, also
// from listeners, with stale handles and values at the ends of their ranges.
#ifndef PHYS_TESTS_CALLER_H
#define PHYS_TESTS_CALLER_H

#include "physsim/physsim.h"
#include "support/random.h"

enum { CALLER_HANDLES = 24 };

// Begin with `world` and `random`, and `allocator` for hulls and meshes if it is wanted.
typedef struct test_caller {
    phys_world *world;
    test_random random;
    phys_allocator allocator;
    phys_body_id bodies[CALLER_HANDLES]; // The latest that it made.
    phys_joint_id joints[CALLER_HANDLES];
    uint32_t bodies_made, joints_made;
    uint32_t calls_from_listeners;
    uint32_t statuses; // A bit for each that a call has returned.
} test_caller;

// Adds a floor, and some bodies and joints.
void caller_populate(test_caller *caller);

// Makes a few calls, and steps.
phys_status caller_play_frame(test_caller *caller);

#endif
