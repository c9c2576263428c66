// physsim validate
#include "cli/commands.h"
#include "cli/common.h"

static outcome validate(arguments given, const word_list *roots) {
    scene_list found = {0};
    outcome result = cli_list_scenes("validate", given, &found);
    size_t count = found.paths.count, faulty = 0;
    for (size_t i = 0; i < count; i++) {
        scene loaded;
        outcome read = cli_read_scene(&loaded, found.paths.items[i], roots);
        scene_free(&loaded);
        faulty += read != OUTCOME_OK;
        result = outcome_worst(result, read);
    }
    if (count > 1 || (count == 1 && faulty == 0)) {
        fprintf(stderr, "%zu valid, %zu faulty\n", count - faulty, faulty);
    }
    scene_list_free(&found);
    return result;
}

outcome command_validate(arguments given) {
    word_list roots = {0};
    const option options[] = {option_root(&roots)};
    const usage how = {
        .command = "validate",
        .operands = "PATH...",
        .about = "Reads scenes, builds their shapes and reports every fault, without stepping.\n"
                 "A folder stands for every *.json below it, and - for standard input.",
        .min_operands = 1,
        .max_operands = USAGE_ANY,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result;
    if (options_read(&how, &given, &result)) {
        result = validate(given, &roots);
    }
    free((void *)roots.items);
    return result;
}
