// physsim validate
#include "cli/commands.h"
#include "cli/common.h"
#include "harness/suite.h"

typedef struct validation {
    word_list roots;
    size_t count, faulty;
    outcome result;
} validation;

static void validate_scene(validation *tally, const char *path) {
    scene loaded;
    outcome result = cli_read_scene(&loaded, path, &tally->roots);
    scene_free(&loaded);
    tally->count++;
    tally->faulty += result != OUTCOME_OK;
    tally->result = outcome_worst(tally->result, result);
}

static void validate_path(validation *tally, const char *path) {
    if (strcmp(path, "-") == 0) {
        validate_scene(tally, path);
        return;
    }
    suite found;
    diagnostics faults = {0};
    outcome result = suite_find(&found, &path, 1, NULL, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    if (result == OUTCOME_OK && found.scenes.count == 0) {
        fprintf(stderr, "physsim validate: no scenes (*.json) found in %s\n", path);
        result = OUTCOME_BAD_INPUT;
    }
    tally->result = outcome_worst(tally->result, result);
    for (size_t i = 0; i < found.scenes.count; i++) {
        validate_scene(tally, found.scenes.items[i].path);
    }
    suite_free(&found);
}

outcome command_validate(arguments given) {
    validation tally = {0};
    const option options[] = {option_root(&tally.roots)};
    const usage how = {
        "validate",
        "PATH...",
        "Reads scenes, builds their shapes and reports every fault, without stepping.\n"
        "A folder stands for every *.json below it, and - for standard input.",
        1,
        USAGE_ANY,
        options,
        COUNT_OF(options)};
    if (options_read(&how, &given, &tally.result)) {
        tally.result = OUTCOME_OK;
        for (size_t i = 0; i < given.count; i++) {
            validate_path(&tally, given.items[i]);
        }
    }
    if (tally.count > 1 || (tally.count == 1 && tally.faulty == 0)) {
        fprintf(stderr, "%zu valid, %zu faulty\n", tally.count - tally.faulty, tally.faulty);
    }
    free((void *)tally.roots.items);
    return tally.result;
}
