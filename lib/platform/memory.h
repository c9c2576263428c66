// Aligned blocks from the system.
#ifndef PHYS_PLATFORM_MEMORY_H
#define PHYS_PLATFORM_MEMORY_H

#include <stddef.h>

// Null on failure. `alignment` is a power of two, and no less than that of a pointer.
void *phys_system_allocate(size_t size, size_t alignment);

// Gives a larger block with the same first `used` bytes; or null, and leaves the old as it is.
void *phys_system_grow(void *block, size_t used, size_t size, size_t alignment);

void phys_system_release(void *block);

#endif
