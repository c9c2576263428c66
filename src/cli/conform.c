// physsim conform
#include <errno.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/engines.h"
#include "conform/scorecard.h"
#include "util/file.h"
#include "view/page.h"

enum { DEFAULT_TIMEOUT = 60, MAX_ENGINES = 16 };

typedef struct conform_request {
    word_list names;
    engine *engines[MAX_ENGINES];
    const char *labels[MAX_ENGINES];
    const char *folder, *output;
    uint32_t format;
    cli_reading reading;
    scorecard card;
} conform_request;

// Two builds of one engine have one name, so they go by what the command line calls them.
static const char *label_of(const conform_request *request, size_t at) {
    const char *name = engine_name(request->engines[at]);
    for (size_t i = 0; i < request->names.count; i++) {
        if (i != at && strcmp(engine_name(request->engines[i]), name) == 0) {
            return request->names.items[at];
        }
    }
    return name;
}

static outcome open_engines(conform_request *request) {
    if (request->names.count > MAX_ENGINES) {
        return options_refuse("conform", "give at most %d engines", MAX_ENGINES);
    }
    for (size_t i = 0; i < request->names.count; i++) {
        outcome result = cli_open_engine(&request->engines[i], request->names.items[i]);
        if (result != OUTCOME_OK) {
            return result;
        }
    }
    request->card.engines = (const engine *const *)request->engines;
    request->card.engine_count = request->names.count > 0 ? request->names.count : 1;
    request->card.labels = request->labels;
    for (size_t i = 0; i < request->card.engine_count; i++) {
        request->labels[i] = label_of(request, i);
    }
    return OUTCOME_OK;
}

static outcome read_suite(manifest *list, const conform_request *request, arguments given) {
    diagnostics faults = {0};
    outcome result = manifest_read(list, request->folder, &request->card.reading, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    const char *unused = result == OUTCOME_OK
                             ? manifest_select(list, (const char *const *)given.items, given.count)
                             : NULL;
    return unused ? options_refuse("conform", "\"%s\" fits no subject or scene", unused) : result;
}

static int write_scorecard(const scorecard *card, void (*write)(const scorecard *, text *),
                           FILE *stream) {
    text written = {0};
    write(card, &written);
    int error = written.failed ? ENOMEM : 0;
    fputs(error ? "" : text_string(&written), stream);
    text_free(&written);
    return error;
}

// The page is opened first, so that a bad path does not wait for a long run.
static outcome score_engines(conform_request *request) {
    static void (*const writers[])(const scorecard *, text *) = {
        scorecard_write_text, scorecard_write_markdown, scorecard_write_json_lines};
    const char *path = request->output;
    file_output page = {0};
    int error = path ? file_output_open(&page, path) : 0;
    if (error) {
        return cli_cannot_write(path, error);
    }
    request->card.replays = path && page_is_built_in();
    if (path && !page_is_built_in()) {
        fprintf(stderr, "no replays: %s\n", page_missing);
    }
    error = scorecard_fill(&request->card) ? 0 : ENOMEM;
    if (!error && !(path && strcmp(path, "-") == 0)) {
        error = write_scorecard(&request->card, writers[request->format], stdout);
    }
    if (!error && path) {
        error = write_scorecard(&request->card, scorecard_write_html, page.stream);
    }
    if (path && error) {
        file_output_discard(&page);
    } else if (path) {
        error = file_output_commit(&page);
    }
    return error ? cli_cannot_write(path ? path : "-", error) : scorecard_outcome(&request->card);
}

static outcome conform(conform_request *request, arguments given) {
    manifest list = {0};
    request->card.suite = &list;
    request->card.reading = cli_scene_options(&request->reading);
    outcome result = open_engines(request);
    result = result == OUTCOME_OK ? read_suite(&list, request, given) : result;
    result = result == OUTCOME_OK ? cli_protect("conform", request->output, OUTPUT_OTHER) : result;
    if (result == OUTCOME_OK && !ARRAY_PUSH(request->reading.roots, list.folder)) {
        result = cli_cannot_read(list.folder, ENOMEM);
    }
    if (result == OUTCOME_OK) {
        request->card.reading = cli_scene_options(&request->reading);
        result = score_engines(request);
    }
    scorecard_free(&request->card);
    manifest_free(&list);
    return result;
}

outcome command_conform(arguments given) {
    conform_request request = {.card = {.jobs = cli_default_jobs(), .timeout = DEFAULT_TIMEOUT}};
    const option options[] = {
        {"--engine", "NAME|PATH", "score that engine; may be repeated (physsim)",
         .list = &request.names},
        option_output(&request.output, "also write a page with replays to FILE"),
        {"--format", "text|markdown|jsonl", "of what is printed (text)", .choice = &request.format},
        {"--suite", "DIR", "use the scenes that DIR/" MANIFEST_NAME " lists",
         .word = &request.folder},
        {"--timeout", "S", "fail a scene that takes over S seconds; 0 for never (60)",
         .real = &request.card.timeout},
        option_jobs(&request.card.jobs),
        option_root(&request.reading),
    };
    const usage how = {
        .command = "conform",
        .operands = "[PATTERN...]",
        .about = "Runs the bundled conformance suite on each engine, and prints a scorecard by\n"
                 "subject. What mechanics demands is kept apart from physsim's own rules, from\n"
                 "which another engine is free to differ. A PATTERN picks subjects or scenes.",
        .max_operands = USAGE_ANY,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result;
    if (options_read(&how, &given, &result)) {
        result = conform(&request, given);
    }
    for (size_t i = 0; i < MAX_ENGINES; i++) {
        engine_close(request.engines[i]);
    }
    free((void *)request.names.items);
    cli_reading_free(&request.reading);
    return result;
}
