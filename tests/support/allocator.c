#include "support/allocator.h"

#include <stdio.h>
#include <stdlib.h>

// A block's size is kept in front of it, in a header that preserves the largest alignment.
enum { HEADER_SIZE = 64, GARBAGE = 0xCD };

static void *allocate(void *context, size_t size, size_t alignment) {
    test_memory *memory = context;
    memory->requests++;
    bool refused = memory->requests == memory->fail_at ||
                   (memory->keep_failing && memory->requests > memory->fail_at);
    void *header = NULL;
    if (refused || alignment > HEADER_SIZE ||
        posix_memalign(&header, HEADER_SIZE, HEADER_SIZE + size) != 0) {
        memory->failures++;
        return NULL;
    }
    memory->blocks++;
    memory->bytes += size;
    memcpy(header, &size, sizeof size);
    return memset((char *)header + HEADER_SIZE, GARBAGE, size);
}

static void release(void *context, void *block, size_t size) {
    test_memory *memory = context;
    char *header = (char *)block - HEADER_SIZE;
    size_t allocated;
    memcpy(&allocated, header, sizeof allocated);
    if (allocated != size) {
        fprintf(stderr, "a block of %zu bytes was released as %zu\n", allocated, size);
        abort();
    }
    memory->blocks--;
    memory->bytes -= size;
    free(header);
}

phys_allocator test_allocator(test_memory *memory) {
    return (phys_allocator){.allocate = allocate, .release = release, .context = memory};
}
