// An allocator that counts what is held and fails on demand.
#ifndef PHYS_TESTS_ALLOCATOR_H
#define PHYS_TESTS_ALLOCATOR_H

#include "physsim/types.h"

// Zeroed, it never fails. To fail each allocation in turn, raise `fail_at` from 1 until a run
// ends with no `failures`.
typedef struct test_memory {
    size_t fail_at;    // The request to refuse, counted from 1.
    bool keep_failing; // Whether every later request is refused too.
    size_t requests, failures;
    size_t blocks, bytes; // Held now.
} test_memory;

// Blocks come filled with garbage. A release with the wrong size aborts.
phys_allocator test_allocator(test_memory *memory);

#endif
