// Aligned blocks from the system.
#ifndef PHYS_PLATFORM_MEMORY_H
#define PHYS_PLATFORM_MEMORY_H

#include <stddef.h>

// Null on failure. `alignment` is a power of two, and no less than that of a pointer.
void *phys_system_allocate(size_t size, size_t alignment);

// Gives a larger block with the same first `used` bytes, with no copy if it can. Null if there is
// no memory or no such means, which leaves the old block as it is.
void *phys_system_grow(void *block, size_t used, size_t size, size_t alignment);

void phys_system_release(void *block);

#endif
