// physsim view
#include "view/view.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/engines.h"
#include "util/file.h"

typedef struct view_request {
    const char *path, *output, *against;
    double tolerance;
    uint32_t frames, threads;
    cli_reading reading;
    engine *engine;
} view_request;

static outcome check_files(const view_request *request) {
    if (!request->output) {
        return options_refuse("view", "give the page's file with -o FILE");
    }
    if (request->against && strcmp(request->against, "-") == 0 && strcmp(request->path, "-") == 0) {
        return options_refuse("view", "the scene and the log cannot both come from standard input");
    }
    if (request->against) {
        file_note_input(request->against);
    }
    return OUTCOME_OK;
}

// The file is opened first, so that a bad path does not wait for a long run.
static outcome write_page(const view_request *request, const scene *loaded) {
    if (cli_protect("view", request->output, OUTPUT_OTHER) != OUTCOME_OK) {
        return OUTCOME_BAD_INPUT;
    }
    file_output output;
    int error = file_output_open(&output, request->output);
    if (error) {
        return cli_cannot_write(request->output, error);
    }
    view_options options = {.run = run_options_default(loaded, cli_input_name(request->path)),
                            .against = request->against,
                            .tolerance = request->tolerance};
    options.run.engine = request->engine;
    options.run.threads = request->threads;
    if (request->frames != CLI_UNSET) {
        options.run.frames = request->frames;
    }
    diagnostics faults = {0};
    text html = {0};
    outcome result = view_make(&html, loaded, &options, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    if (html.length > 0) {
        fwrite(html.data, 1, html.length, output.stream);
        error = file_output_commit(&output);
    } else {
        file_output_discard(&output);
    }
    text_free(&html);
    return error ? cli_cannot_write(request->output, error) : result;
}

static outcome view_scene(const view_request *request) {
    scene loaded;
    outcome result = check_files(request);
    if (result == OUTCOME_OK) {
        result = cli_read_scene(&loaded, request->path, &request->reading);
    }
    if (result == OUTCOME_OK) {
        scene_drop_sources(&loaded);
        result = write_page(request, &loaded);
        scene_free(&loaded);
    }
    return result;
}

outcome command_view(arguments given) {
    view_request request = {.frames = CLI_UNSET, .threads = cli_default_threads()};
    const char *engine_given = NULL;
    const option options[] = {
        option_output(&request.output, "write the page to FILE"),
        {"--against", "LOG", "show that run as ghosts, and open at the first difference",
         .word = &request.against},
        option_tolerance(&request.tolerance),
        option_frames(&request.frames),
        option_engine(&engine_given),
        option_threads(&request.threads, "use up to N threads (one a core, at most 8)"),
        option_set(&request.reading),
        option_root(&request.reading),
    };
    const usage how = {
        .command = "view",
        .operands = "SCENE",
        .about = "Runs a scene and writes one HTML page that replays it in 3D, offline. Failed\n"
                 "expectations and differences are shown there, and leave the exit status at 0.",
        .min_operands = 1,
        .max_operands = 1,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result;
    if (options_read(&how, &given, &result) &&
        (result = cli_open_engine(&request.engine, engine_given)) == OUTCOME_OK &&
        cli_guard_engine(request.engine, &result)) {
        request.path = given.items[0];
        result = view_scene(&request);
    }
    engine_close(request.engine);
    cli_reading_free(&request.reading);
    return result;
}
