// physsim shrink
#include "harness/shrink.h"

#include <math.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/engines.h"
#include "harness/departure.h"
#include "harness/dispute.h"
#include "harness/edit.h"
#include "harness/twin.h"
#include "platform/system.h"
#include "util/file.h"

enum { DEFAULT_RUNS = 10000, DEFAULT_TIMEOUT = 600 };

// How far apart two engines may leave a body (m).
#define DEFAULT_DISPUTE 0.05

// The first entry that fails, whichever that is.
#define ANY_ENTRY UINT32_MAX

typedef struct shrink_request {
    const char *path, *output, *against, *engine, *versus;
    double tolerance;
    uint32_t entry;
    bool paranoid;
    word_list keep;
    cli_reading reading;
    shrink_options options;
} shrink_request;

static void show_progress(const scene *smaller) {
    text size = {0};
    shrink_describe(smaller, &size);
    fprintf(stderr, "%s\033[K\r", text_string(&size));
    text_free(&size);
}

static outcome check_request(const shrink_request *request, const scene *loaded) {
    bool chosen = request->entry != ANY_ENTRY;
    if (chosen + request->paranoid + !!request->against + !!request->versus +
            !!request->options.search.command >
        1) {
        return options_refuse(
            "shrink", "give only one of --expect, --paranoid, --against, --versus and --test");
    }
    if (request->tolerance > 0 && !request->against && !request->versus) {
        return options_refuse("shrink", "--tolerance needs --against or --versus");
    }
    if (request->engine && request->options.search.command) {
        return options_refuse("shrink", "with --test, give --engine in the test's own command");
    }
    if (chosen && request->entry >= loaded->expect.count) {
        return options_refuse("shrink", "the scene has no expect[%u]", request->entry);
    }
    for (size_t i = 0; i < request->keep.count; i++) {
        if (!scene_has_body(loaded, request->keep.items[i])) {
            return options_refuse("shrink", "--keep \"%s\" fits no body", request->keep.items[i]);
        }
    }
    return OUTCOME_OK;
}

// Puts the first difference from the log in place of the scene's expectations. A run that crashes,
// hangs or stops has no log, so it is left for find_failure().
static outcome state_difference(shrink_request *request, scene *loaded) {
    if (symptom_find(loaded, &request->options.search).kind != SYMPTOM_NONE) {
        return OUTCOME_OK;
    }
    diagnostics faults = {0};
    run_options settings = run_options_default(loaded, cli_input_name(request->path));
    settings.engine = request->options.search.engine;
    double tolerance = fmax(request->tolerance, loaded->golden.tolerance);
    outcome result = departure_find(loaded, &settings, request->against, tolerance, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    if (result == OUTCOME_OK) {
        fprintf(stderr, "%s: nothing to shrink: no event, hit or state differs from %s\n",
                settings.path, cli_input_name(request->against));
        return OUTCOME_BAD_INPUT;
    }
    request->options.pinned = true;
    return result == OUTCOME_FAILED ? OUTCOME_OK : result;
}

// From the cheapest search to the dearest. The one that finds something is left in the request.
static symptom find_failure(shrink_request *request, scene *loaded) {
    symptom_search *search = &request->options.search;
    if (request->entry != ANY_ENTRY) {
        loaded->expect.items[0] = loaded->expect.items[request->entry];
        loaded->expect.count = 1;
    }
    search->expectations = search->witness = !request->paranoid;
    symptom found = request->paranoid ? (symptom){0} : symptom_find(loaded, search);
    if (found.kind == SYMPTOM_NONE && request->entry == ANY_ENTRY && !request->against &&
        !request->versus) {
        *search = (symptom_search){.engine = search->engine,
                                   .invariants = true,
                                   .variations = TWIN_EXACT | TWIN_ADDED,
                                   .timeout = search->timeout};
        found = symptom_find(loaded, search);
    }
    return found;
}

static void report(const char *path, const scene *subject, const symptom *shown) {
    text line = {0};
    text_format(&line, "%s (", path);
    shrink_describe(subject, &line);
    text_add(&line, "): ");
    text_add_printable(&line, shown->message, "");
    fprintf(stderr, "%s\n", text_string(&line));
    text_free(&line);
}

// So that a bad path does not wait for a long search. A pipe or a device is opened only once.
static outcome check_output(const char *path) {
    file_status status;
    if (platform_status(path, &status) == 0 && status.kind == FILE_SPECIAL) {
        return OUTCOME_OK;
    }
    file_output trial;
    int error = file_output_open(&trial, path);
    if (error) {
        return cli_cannot_write(path, error);
    }
    file_output_discard(&trial);
    return OUTCOME_OK;
}

static outcome shrink_loaded(shrink_request *request, scene *loaded) {
    const char *name = cli_input_name(request->path);
    symptom shown = find_failure(request, loaded);
    if (shown.kind == SYMPTOM_NONE) {
        fprintf(stderr, "%s: nothing to shrink: %s\n", name,
                request->against  ? "the first difference is no more than rounding"
                : request->versus ? "the two engines agree on how it turns out"
                : request->entry != ANY_ENTRY
                    ? "that entry holds"
                    : "the scene does not fail; --against follows a difference from a golden");
        return OUTCOME_BAD_INPUT;
    }
    report(name, loaded, &shown);
    if (shown.kind == SYMPTOM_SKIPPED) {
        return OUTCOME_SKIPPED;
    }
    if (shown.kind == SYMPTOM_UNCHECKED || shown.kind == SYMPTOM_REFUSED) {
        return OUTCOME_SYSTEM;
    }

    shrink_options *options = &request->options;
    options->keep = (scene_strings){request->keep.items, (uint32_t)request->keep.count};
    options->progress = platform_is_terminal(stderr) ? show_progress : NULL;
    uint32_t runs = shrink_scene(loaded, &shown, options);
    fputs(options->progress ? "\033[K" : "", stderr);
    int error = scene_save(loaded, request->output);
    if (error) {
        return cli_cannot_write(request->output, error);
    }
    report(strcmp(request->output, "-") == 0 ? "<stdout>" : request->output, loaded, &shown);
    if (shown.kind == SYMPTOM_COMMAND && loaded->bodies.count + loaded->script.count == 0) {
        fputs("note: the test gives that status for an empty scene too, so it may be at fault\n",
              stderr);
    }
    if (runs == options->max_runs) {
        fprintf(stderr, "note: stopped after %u runs; shrinking the result may gain more\n", runs);
    }
    return OUTCOME_OK;
}

static outcome shrink_file(shrink_request *request) {
    scene loaded;
    outcome result = cli_read_scene(&loaded, request->path, &request->reading);
    if (request->against) {
        file_note_input(request->against);
    }
    if (result == OUTCOME_OK) {
        result = cli_protect("shrink", request->output, OUTPUT_SCENE);
    }
    if (result == OUTCOME_OK) {
        result = check_request(request, &loaded);
    }
    if (result == OUTCOME_OK) {
        result = check_output(request->output);
    }
    if (result == OUTCOME_OK && request->against) {
        result = state_difference(request, &loaded);
    }
    if (result == OUTCOME_OK) {
        result = shrink_loaded(request, &loaded);
    }
    scene_free(&loaded);
    return result;
}

static outcome shrink_on_engines(shrink_request *request) {
    engine *chosen, *other = NULL;
    outcome result = cli_open_engine(&chosen, request->engine);
    result = result == OUTCOME_OK ? cli_open_engine(&other, request->versus) : result;
    if (result == OUTCOME_OK) {
        dispute_rules rules = {other,
                               request->tolerance > 0 ? request->tolerance : DEFAULT_DISPUTE};
        request->options.search.engine = chosen;
        request->options.search.versus = request->versus ? &rules : NULL;
        result = shrink_file(request);
        request->options.search.versus = NULL;
    }
    engine_close(chosen);
    engine_close(other);
    return result;
}

outcome command_shrink(arguments given) {
    shrink_request request = {
        .output = "-",
        .entry = ANY_ENTRY,
        .options = {.search.timeout = DEFAULT_TIMEOUT, .max_runs = DEFAULT_RUNS}};
    const option options[] = {
        option_output(&request.output, "write the scene to FILE, not to standard output"),
        {"--keep", "PATTERN", "keep the bodies that fit; may be repeated", .list = &request.keep},
        {"--expect", "N", "follow expect[N], from 0 (the first that fails)",
         .number = &request.entry, .max = ANY_ENTRY - 1},
        {"--paranoid", NULL, "follow a broken invariant, even if an expectation fails too",
         .flag = &request.paranoid},
        {"--against", "LOG", "follow the first difference from a golden or another log",
         .word = &request.against},
        option_engine(&request.engine),
        {"--versus", "NAME|PATH", "follow a difference in outcome from that engine",
         .word = &request.versus},
        option_tolerance(&request.tolerance),
        {"--test", "COMMAND", "follow the exit status of a shell command; {} is the scene",
         .word = &request.options.search.command},
        {"--timeout", "S", "a run that takes over S seconds hangs; 0 for never (600)",
         .real = &request.options.search.timeout},
        {"--max-runs", "N", "try at most N smaller scenes (10000)",
         .number = &request.options.max_runs, .min = 1, .max = UINT32_MAX},
        option_set(&request.reading),
        option_root(&request.reading),
    };
    const usage how = {
        .command = "shrink",
        .operands = "SCENE",
        .about = "Removes bodies, colliders, joints, script entries, triangles and frames from a\n"
                 "failing scene, and rounds its numbers, while the same expectation or invariant\n"
                 "fails or the same crash happens. The result is one self-contained file.",
        .min_operands = 1,
        .max_operands = 1,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result;
    if (options_read(&how, &given, &result)) {
        request.path = given.items[0];
        result = shrink_on_engines(&request);
    }
    free((void *)request.keep.items);
    cli_reading_free(&request.reading);
    return result;
}
