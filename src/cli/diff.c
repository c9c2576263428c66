// physsim diff
#include "log/diff.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "log/align.h"

// Of where the bodies end, in metres.
#define OUTCOME_TOLERANCE 0.01

static outcome compare_files(const char *first, const char *second, const log_alignment *rules,
                             bool shared) {
    diagnostics faults = {0};
    log_reader before, after;
    log_diff difference = {0};
    outcome result = log_reader_open(&before, first, &faults);
    result = outcome_worst(result, log_reader_open(&after, second, &faults));
    text skipped = {0};
    if (result == OUTCOME_OK &&
        (shared || rules->slack > 0 || rules->outcomes || log_engines_differ(&before, &after))) {
        result = log_align(&before, &after, rules, &skipped);
    }
    if (result == OUTCOME_OK) {
        result = log_diff_logs(&difference, &before, &after, rules->tolerance);
    }
    if (skipped.length > 0) {
        fprintf(stderr, "note: skipped, since only one log has them: %s\n", skipped.data);
    }
    text_free(&skipped);
    if (result == OUTCOME_FAILED) {
        fputs(text_string(&difference.explanation), stdout);
    }
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    text_free(&difference.explanation);
    log_reader_close(&before);
    log_reader_close(&after);
    return result;
}

outcome command_diff(arguments given) {
    log_alignment rules = {.tolerance = -1};
    bool shared = false;
    const option options[] = {
        option_tolerance(&rules.tolerance),
        {"--shared", NULL, "skip what only one log lists (the default between engines)",
         .flag = &shared},
        {"--slack", "N", "let the same event be N frames apart (0)", .number = &rules.slack,
         .max = SCENE_MAX_FRAMES},
        {"--outcomes", NULL, "compare only what met, broke or was hit, and where bodies end",
         .flag = &rules.outcomes},
    };
    const usage how = {
        .command = "diff",
        .operands = "A B",
        .about =
            "Compares two logs, each text or JSON Lines, apart from their headers. It explains\n"
            "the first difference and sums up the rest, as changes from A to B; if there is\n"
            "none, it prints nothing. \"-\" reads one of them from standard input.",
        .min_operands = 2,
        .max_operands = 2,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result;
    if (!options_read(&how, &given, &result)) {
        return result;
    }
    if (strcmp(given.items[0], "-") == 0 && strcmp(given.items[1], "-") == 0) {
        return options_refuse("diff", "only one log can come from standard input");
    }
    if (rules.tolerance < 0) {
        rules.tolerance = rules.outcomes ? OUTCOME_TOLERANCE : 0;
    }
    return compare_files(given.items[0], given.items[1], &rules, shared);
}
