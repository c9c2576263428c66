// physsim run
#include "run/run.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "log/writer.h"
#include "util/file.h"

// A number that the command line did not give.
#define UNSET UINT32_MAX

typedef struct run_request {
    const char *path, *output;
    uint32_t format, frames, threads, simd, states, hash;
    bool stay;
    word_list roots;
} run_request;

static run_options choose_options(const run_request *request, const scene *loaded) {
    run_options options = run_options_default(loaded, cli_input_name(request->path));
    options.threads = request->threads;
    options.simd = (phys_simd)request->simd;
    options.log.stay |= request->stay;
    options.log.events |= request->stay;
    if (request->frames != UNSET)
        options.frames = request->frames;
    if (request->states != UNSET)
        options.log.states = request->states;
    if (request->hash != UNSET)
        options.log.hash = request->hash;
    return options;
}

// Plays the run into its log. Whatever stops the run, the log so far is kept.
static outcome play(runner *run, const run_request *request, const run_options *options) {
    file_output output;
    int error = file_output_open(&output, request->output);
    if (error)
        return cli_cannot_write(request->output, error);
    log_writer writer = {.format = (log_format)request->format,
                         .decimals = (int)options->log.decimals,
                         .stream = output.stream};
    log_write_header(&writer, phys_engine_revision(), file_base_name(request->path));
    run_add_sink(run, (run_sink){run_log_types(&options->log), log_write, &writer});

    outcome result = OUTCOME_OK;
    while (result == OUTCOME_OK && !run_is_over(run) && !writer.error)
        result = run_advance(run);

    error = writer.error;
    if (error)
        file_output_discard(&output);
    else
        error = file_output_commit(&output);
    log_writer_free(&writer);
    return error ? cli_cannot_write(request->output, error) : result;
}

static outcome judge(const runner *run, const scene *loaded, const char *path,
                     diagnostics *faults) {
    size_t failed = run_report(run, faults), open = 0;
    for (size_t i = 0; i < loaded->expect.count; i++)
        open += run_verdict(run, i).kind == VERDICT_OPEN;
    if (open > 0)
        diagnostics_add(faults, OUTCOME_OK, path, (position){0},
                        "note: %zu of %zu expectations need frames after %u, and were not checked",
                        open, loaded->expect.count, run_frame(run));
    if (failed > 0 && loaded->known_failure)
        diagnostics_add(faults, OUTCOME_OK, path, (position){0}, "note: a known failure: %s",
                        loaded->known_failure);
    return failed > 0 ? OUTCOME_FAILED : OUTCOME_OK;
}

static outcome run_scene(const run_request *request) {
    scene loaded;
    outcome result = cli_protect_input("run", request->path, request->output);
    if (result == OUTCOME_OK)
        result = cli_read_scene(&loaded, request->path, &request->roots);
    if (result != OUTCOME_OK)
        return result;
    scene_drop_sources(&loaded);

    run_options options = choose_options(request, &loaded);
    diagnostics faults = {0};
    runner *run;
    result = run_open(&run, &loaded, &options, &faults);
    if (result == OUTCOME_OK)
        result = play(run, request, &options);
    if (result == OUTCOME_OK)
        result = judge(run, &loaded, options.path, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    run_close(run);
    scene_free(&loaded);
    return result;
}

outcome command_run(arguments given) {
    run_request request = {.output = "-", .frames = UNSET, .states = UNSET, .hash = UNSET};
    request.threads = cli_default_threads();
    const option options[] = {
        {"--format", "text|jsonl", "the log's format (text)", .choice = &request.format},
        option_output(&request.output, "write the log to FILE"),
        option_frames(&request.frames),
        {"--stay", NULL, "list every event, stays included", .flag = &request.stay},
        {"--states", "N", "list states at frame 0 and every Nth frame too",
         .number = &request.states, .max = SCENE_MAX_FRAMES},
        {"--hash", "N", "list a hash every Nth frame and at the last", .number = &request.hash,
         .max = SCENE_MAX_FRAMES},
        option_threads(&request.threads, "use up to N threads (one a core, at most 8)"),
        option_simd(&request.simd),
        option_root(&request.roots),
    };
    const usage how = {
        .command = "run",
        .operands = "SCENE",
        .about =
            "Runs a scene, prints its log and checks its expectations. \"-\" reads the scene from\n"
            "standard input. Threads and vector instructions never change the log.",
        .min_operands = 1,
        .max_operands = 1,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result;
    if (options_read(&how, &given, &result)) {
        request.path = given.items[0];
        result = run_scene(&request);
    }
    free(request.roots.items);
    return result;
}
