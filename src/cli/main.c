#include "cli/commands.h"
#include "harness/isolate.h"
#include "platform/system.h"

int main(int argc, char **argv) {
    platform_begin(&argc, &argv);
    if (process_is_worker(argc, argv)) {
        isolate_serve();
    }
    return cli_main(argc, argv);
}
