// physsim diff
#include "log/diff.h"
#include "cli/commands.h"
#include "cli/common.h"

static outcome compare_files(const char *first, const char *second, double tolerance) {
    diagnostics faults = {0};
    log_reader before, after;
    log_diff difference = {0};
    outcome result = log_reader_open(&before, first, &faults);
    result = outcome_worst(result, log_reader_open(&after, second, &faults));
    if (result == OUTCOME_OK) {
        result = log_diff_logs(&difference, &before, &after, tolerance);
    }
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
    double tolerance = 0;
    const option options[] = {option_tolerance(&tolerance)};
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
    return compare_files(given.items[0], given.items[1], tolerance);
}
