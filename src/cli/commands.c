#include "cli/commands.h"

#include "physsim/physsim.h"

#include <stdio.h>

int cli_main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        printf("physsim %s (engine revision %u)\n", phys_version(), phys_engine_revision());
        return 0;
    }
    fputs("usage: physsim --version\n", stderr);
    return 2;
}
