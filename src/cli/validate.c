// physsim validate
#include "cli/commands.h"
#include "cli/common.h"
#include "util/string_map.h"

// A scene's cases mostly share their faults, so each line is printed once.
typedef struct printed_lines {
    string_map seen;
    arena strings;
} printed_lines;

static bool print_new_lines(printed_lines *printed, text *lines) {
    size_t before = printed->seen.count;
    for (char *line = lines->data, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (!string_map_find(&printed->seen, line, strlen(line))) {
            const char *kept = arena_string(&printed->strings, line);
            string_map_add(&printed->seen, kept ? kept : "", 0);
            fprintf(stderr, "%s\n", line);
        }
    }
    return printed->seen.count > before;
}

static outcome validate_one(const char *path, const scene_options *options,
                            printed_lines *printed) {
    scene loaded;
    diagnostics faults = {0};
    outcome result = scene_read(&loaded, path, options, &faults);
    const char *case_name = path + scene_file_length(path);
    if (!case_name[0] || faults.lines.failed) {
        diagnostics_print(&faults, stderr);
    } else if (print_new_lines(printed, &faults.lines)) {
        fprintf(stderr, "note: that is in the case %s\n", case_name + 1);
    }
    diagnostics_free(&faults);
    scene_free(&loaded);
    return result;
}

static outcome validate(arguments given, const cli_reading *reading) {
    scene_list found = {0};
    scene_options options = cli_scene_options(reading);
    outcome result = cli_list_scenes("validate", given, &options, &found);
    printed_lines printed = {0};
    size_t count = found.paths.count, faulty = 0;
    for (size_t i = 0; i < count; i++) {
        outcome read = validate_one(found.paths.items[i], &options, &printed);
        faulty += read != OUTCOME_OK;
        result = outcome_worst(result, read);
    }
    if (count > 1 || (count == 1 && faulty == 0)) {
        fprintf(stderr, "%zu valid, %zu faulty\n", count - faulty, faulty);
    }
    string_map_free(&printed.seen);
    arena_free(&printed.strings);
    scene_list_free(&found);
    return result;
}

outcome command_validate(arguments given) {
    cli_reading reading = {0};
    const option options[] = {option_set(&reading), option_root(&reading)};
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
        result = validate(given, &reading);
    }
    cli_reading_free(&reading);
    return result;
}
