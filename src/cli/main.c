#include "cli/commands.h"

#include <malloc.h>

int main(int argc, char **argv) {
#ifdef __GLIBC__
    // Left to adapt, glibc keeps the old copy of each array that grows: a third of a world's
    // memory.
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);
#endif
    return cli_main(argc, argv);
}
