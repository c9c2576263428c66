// physsim fuzz
#include "harness/fuzz.h"

#include <errno.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/engines.h"
#include "harness/fit.h"
#include "harness/random_scene.h"

enum { DEFAULT_COUNT = 1000, DEFAULT_TIMEOUT = 60, DEFAULT_RUNS = 2000 };

static outcome print_scene(uint64_t seed, const engine *chosen) {
    scene made;
    int error = random_scene(&made, seed, chosen != NULL) && fit_scene(&made, chosen)
                    ? scene_save(&made, "-")
                    : ENOMEM;
    scene_free(&made);
    return error ? cli_cannot_write("-", error) : OUTCOME_OK;
}

static outcome fuzz_files(fuzz_options *chosen, arguments given) {
    for (size_t i = 0; i < given.count; i++) {
        if (strcmp(given.items[i], "-") == 0) {
            return options_refuse("fuzz", "a scene must be a file, not standard input");
        }
    }
    scene_list found = {0};
    outcome result = cli_list_scenes("fuzz", given, &chosen->reading, &found);
    chosen->paths = found.paths.items;
    chosen->count = (uint32_t)found.paths.count;
    result = chosen->count > 0 ? outcome_worst(result, fuzz_scenes(chosen)) : result;
    scene_list_free(&found);
    return result;
}

outcome command_fuzz(arguments given) {
    fuzz_options chosen = {.seed = 1,
                           .count = DEFAULT_COUNT,
                           .folder = "fuzz-failures",
                           .jobs = cli_default_jobs(),
                           .timeout = DEFAULT_TIMEOUT,
                           .max_runs = DEFAULT_RUNS};
    cli_reading reading = {0};
    bool print = false;
    const char *engine_given = NULL;
    engine *opened = NULL;
    const option options[] = {
        {"--seed", "N", "the first scene's seed; the next scene has the next (1)",
         .wide = &chosen.seed},
        {"--count", "N", "try N scenes (1000)", .number = &chosen.count, .min = 1,
         .max = UINT32_MAX},
        {"--output", "DIR", "save failures under DIR (fuzz-failures)", 'o', .word = &chosen.folder},
        option_engine(&engine_given),
        option_jobs(&chosen.jobs),
        {"--timeout", "S", "fail a scene that takes over S seconds; 0 for never (60)",
         .real = &chosen.timeout},
        {"--max-runs", "N", "try at most N smaller scenes for each failure (2000)",
         .number = &chosen.max_runs, .max = UINT32_MAX},
        {"--print", NULL, "print the scene of --seed, and try nothing", .flag = &print},
        option_set(&reading),
        option_root(&reading),
    };
    const usage how = {
        .command = "fuzz",
        .operands = "[PATH...]",
        .about =
            "Tries random scenes, or those given, against the invariants of --paranoid. A second\n"
            "run, other threads and lanes, and a restored snapshot must give the same bits, and\n"
            "an added trigger, query or far-away body must change no motion. A steady velocity, a\n"
            "turn, idle neighbours and kinematic ground may change it only within a tolerance.\n"
            "Each failure is shrunk and saved. A PATH is a scene or a folder.",
        .max_operands = USAGE_ANY,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result;
    if (options_read(&how, &given, &result) &&
        (result = cli_open_engine(&opened, engine_given)) == OUTCOME_OK) {
        chosen.engine = opened;
        chosen.reading = cli_scene_options(&reading);
        if (reading.settings.count > 0 && given.count == 0) {
            result = options_refuse("fuzz", "--set needs a scene: a random one has no parameters");
        } else {
            result = print             ? print_scene(chosen.seed, opened)
                     : given.count > 0 ? fuzz_files(&chosen, given)
                                       : fuzz_scenes(&chosen);
        }
    }
    engine_close(opened);
    cli_reading_free(&reading);
    return result;
}
