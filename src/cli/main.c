#include "cli/commands.h"
#include "harness/isolate.h"
#include "platform/system.h"

int PLATFORM_MAIN(int argc, platform_char **given) {
    char **argv = platform_begin(argc, given);
    if (!argv) {
        fputs("physsim: out of memory\n", stderr);
        return OUTCOME_SYSTEM;
    }
    if (process_is_worker(argc, argv)) {
        isolate_serve();
    }
    return cli_main(argc, argv);
}
