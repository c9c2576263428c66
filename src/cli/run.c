// physsim run
#include <errno.h>

#include "audit/audit.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/engines.h"
#include "log/writer.h"
#include "run/save.h"
#include "util/file.h"

// The largest saved run that is written or read.
#define MAX_SAVE_SIZE ((size_t)UINT32_MAX - 1)

typedef struct run_request {
    const char *path, *output, *save, *resume;
    uint32_t save_frame, format, frames, threads, simd, states, hash;
    bool stay, joints, paranoid;
    cli_reading reading;
    engine *engine;
} run_request;

static run_options choose_options(const run_request *request, const scene *loaded) {
    run_options options = run_options_default(loaded, cli_input_name(request->path));
    options.engine = request->engine;
    options.threads = request->threads;
    options.simd = (phys_simd)request->simd;
    options.log.stay |= request->stay;
    options.log.events |= request->stay;
    if (request->joints) {
        static const char *every[] = {"*"};
        options.log.joints = (scene_strings){every, 1};
    }
    if (request->frames != CLI_UNSET) {
        options.frames = request->frames;
    }
    if (request->states != CLI_UNSET) {
        options.log.states = request->states;
    }
    if (request->hash != CLI_UNSET) {
        options.log.hash = request->hash;
    }
    return options;
}

static log_format choose_format(const run_request *request) {
    if (request->format != CLI_UNSET) {
        return (log_format)request->format;
    }
    const char *path = request->output;
    bool is_json = file_has_extension(path, ".jsonl") || file_has_extension(path, ".ndjson") ||
                   file_has_extension(path, ".json");
    return is_json ? LOG_JSON_LINES : file_has_extension(path, ".csv") ? LOG_CSV : LOG_TEXT;
}

static outcome open_run(runner **run, const run_request *request, const scene *loaded,
                        const run_options *options, diagnostics *faults) {
    if (!request->resume) {
        return run_open(run, loaded, options, faults);
    }
    text saved = {0};
    int error = file_read(request->resume, MAX_SAVE_SIZE, &saved);
    outcome result =
        error ? cli_cannot_read(request->resume, error)
              : run_resume(run, loaded, options, cli_input_name(request->resume), &saved, faults);
    uint32_t ours = phys_engine_revision();
    uint32_t theirs = result == OUTCOME_OK ? run_saved_revision(&saved) : ours;
    if (theirs != ours) {
        fprintf(stderr,
                "note: the run was saved by engine revision %u and goes on with %u, so its results "
                "may differ\n",
                theirs, ours);
    }
    text_free(&saved);
    return result;
}

static outcome check_save_frame(const runner *run, const run_request *request, uint32_t last) {
    uint32_t first = request->resume ? run_frame(run) + 1 : 0;
    if (request->save && request->save_frame > last) {
        return options_refuse("run", "--save-at %u is past the last frame, %u", request->save_frame,
                              last);
    }
    if (request->save && request->save_frame < first) {
        return options_refuse("run", "--save-at %u is not after the resumed frame, %u",
                              request->save_frame, first - 1);
    }
    return OUTCOME_OK;
}

static outcome save(runner *run, const char *path) {
    text bytes = {0};
    outcome result = run_save(run, &bytes);
    int error = bytes.length > MAX_SAVE_SIZE ? EFBIG : 0;
    if (result == OUTCOME_OK && !error) {
        error = file_write(path, bytes.data, bytes.length);
    }
    text_free(&bytes);
    return error ? cli_cannot_write(path, error) : result;
}

// Plays the run into its log. Whatever stops the run, the log so far is kept.
static outcome play(runner *run, const run_request *request, const run_options *options,
                    diagnostics *faults) {
    file_output output;
    int error = file_output_open(&output, request->output);
    if (error) {
        return cli_cannot_write(request->output, error);
    }
    log_writer writer = {.format = choose_format(request),
                         .decimals = (int)options->log.decimals,
                         .stream = output.stream};
    writer.engine = engine_foreign_name(request->engine);
    writer.no_golden = output.temporary.data != NULL; // A file, not a stream.
    log_write_header(&writer, phys_engine_revision(), file_base_name(request->path));
    run_add_sink(run, (run_sink){run_log_types(&options->log), log_write, &writer});

    auditor *audit = NULL;
    outcome result =
        request->paranoid ? audit_open(&audit, run, options->path, faults) : OUTCOME_OK;
    while (result == OUTCOME_OK && !run_is_over(run) && !writer.error) {
        result = audit ? audit_advance(audit) : run_advance(run);
        if (result == OUTCOME_OK && request->save && run_frame(run) == request->save_frame) {
            result = save(run, request->save);
        }
    }
    audit_close(audit);

    error = writer.error;
    if (error) {
        file_output_discard(&output);
    } else {
        error = file_output_commit(&output);
    }
    log_writer_free(&writer);
    return error ? cli_cannot_write(request->output, error) : result;
}

static outcome judge(const runner *run, const scene *loaded, const char *path,
                     diagnostics *faults) {
    size_t failed = run_report(run, faults), open = 0;
    for (size_t i = 0; i < loaded->expect.count; i++) {
        open += run_verdict(run, i).kind == VERDICT_OPEN;
    }
    if (open > 0) {
        diagnostics_add(faults, OUTCOME_OK, path, (position){0},
                        "note: %zu of %zu expectations need frames that this run did not play, and "
                        "were not checked",
                        open, loaded->expect.count);
    }
    if (failed > 0 && loaded->known_failure) {
        diagnostics_add(faults, OUTCOME_OK, path, (position){0}, "note: a known failure: %s",
                        loaded->known_failure);
    }
    return failed > 0 ? OUTCOME_FAILED : OUTCOME_OK;
}

static outcome check_files(const run_request *request) {
    if (request->engine && (request->save || request->resume)) {
        return options_refuse("run", "only a run on physsim's own engine can be saved or resumed");
    }
    if (request->resume) {
        file_note_input(request->resume);
    }
    outcome result = cli_protect("run", request->output, OUTPUT_OTHER);
    result = result == OUTCOME_OK ? cli_protect("run", request->save, OUTPUT_OTHER) : result;
    if (result == OUTCOME_OK && request->save &&
        (strcmp(request->save, request->output) == 0 ||
         file_is_same(request->save, request->output))) {
        return options_refuse("run", "the log and the saved run cannot both go to \"%s\"",
                              request->save);
    }
    return result;
}

static outcome run_scene(const run_request *request) {
    scene loaded;
    outcome result = cli_read_scene(&loaded, request->path, &request->reading);
    if (result != OUTCOME_OK || (result = check_files(request)) != OUTCOME_OK) {
        scene_free(&loaded);
        return result;
    }
    if (!request->save && !request->resume) {
        scene_drop_sources(&loaded);
    }

    run_options options = choose_options(request, &loaded);
    diagnostics faults = {0};
    runner *run = NULL;
    result = open_run(&run, request, &loaded, &options, &faults);
    if (!request->save) {
        scene_drop_joints(&loaded);
    }
    if (result == OUTCOME_OK) {
        result = check_save_frame(run, request, options.frames);
    }
    if (result == OUTCOME_OK) {
        result = play(run, request, &options, &faults);
    }
    if (result == OUTCOME_OK) {
        result = judge(run, &loaded, options.path, &faults);
    }
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    run_close(run);
    scene_free(&loaded);
    return result;
}

outcome command_run(arguments given) {
    run_request request = {.output = "-",
                           .format = CLI_UNSET,
                           .frames = CLI_UNSET,
                           .states = CLI_UNSET,
                           .hash = CLI_UNSET};
    request.threads = cli_default_threads();
    const char *engine_given = NULL;
    const option options[] = {
        {"--format", "text|jsonl|csv", "the log's format (by the extension of -o, else text)",
         .choice = &request.format},
        option_output(&request.output, "write the log to FILE"),
        option_frames(&request.frames),
        {"--stay", NULL, "list every event, stays included", .flag = &request.stay},
        {"--states", "N", "list states at frame 0 and every Nth frame too",
         .number = &request.states, .max = SCENE_MAX_FRAMES},
        {"--joints", NULL, "list every joint's angle, travel and force with the states",
         .flag = &request.joints},
        {"--hash", "N", "list a hash every Nth frame and at the last", .number = &request.hash,
         .max = SCENE_MAX_FRAMES},
        {"--save-at", "FRAME FILE", "save the run to FILE after that frame, and go on",
         .number = &request.save_frame, .max = SCENE_MAX_FRAMES, .word = &request.save},
        {"--resume", "FILE", "begin after the frame that was saved in FILE",
         .word = &request.resume},
        option_engine(&engine_given),
        option_paranoid(&request.paranoid),
        option_threads(&request.threads, "use up to N threads (one a core, at most 8)"),
        option_simd(&request.simd),
        option_set(&request.reading),
        option_root(&request.reading),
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
    if (options_read(&how, &given, &result) &&
        (result = cli_open_engine(&request.engine, engine_given)) == OUTCOME_OK &&
        cli_guard_engine(request.engine, &result)) {
        request.path = given.items[0];
        result = run_scene(&request);
    }
    engine_close(request.engine);
    cli_reading_free(&request.reading);
    return result;
}
