// physsim check
#include "harness/check.h"

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/engines.h"
#include "harness/log_check.h"
#include "util/file.h"

enum { DEFAULT_TIMEOUT = 600 };

typedef struct check_request {
    check_options options;
    const char *expected, *shard, *log, *engine;
    uint32_t simd;
    bool list;
    cli_reading reading;
} check_request;

static bool read_shard(const char *word, uint32_t *index, uint32_t *count) {
    static const char digits[] = "0123456789";
    size_t left = strspn(word, digits);
    size_t right = word[left] == '/' ? strspn(word + left + 1, digits) : 0;
    if (left == 0 || left > 9 || right == 0 || right > 9 || word[left + 1 + right] != '\0') {
        return false;
    }
    *index = (uint32_t)strtoul(word, NULL, 10);
    *count = (uint32_t)strtoul(word + left + 1, NULL, 10);
    return *index >= 1 && *index <= *count;
}

static outcome find_scenes(suite *all, arguments given, const check_request *request) {
    static const char *const usual[] = {"scenes"};
    const char *const *paths = given.count > 0 ? (const char *const *)given.items : usual;
    size_t count = given.count > 0 ? given.count : platform_exists(usual[0]);
    diagnostics faults = {0};
    outcome result = suite_find(all, paths, count, request->expected,
                                &request->options.each.reading, request->options.timeout, &faults);
    const char *engine_named = engine_foreign_name(request->options.each.engine);
    result = outcome_worst(result, suite_choose_engine(all, engine_named, &faults));
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    if (result != OUTCOME_OK || all->scenes.count > 0) {
        return result;
    }
    fprintf(stderr, "physsim check: no scenes (*.json) found in %s%s\n", paths[0],
            count > 1 ? " or the other paths" : "");
    return OUTCOME_FAILED;
}

// The scenes are read in other processes, and their goldens may be yet to come.
static outcome protect_suite(const suite *all, const char *output) {
    for (size_t i = 0; output && i < all->scenes.count; i++) {
        const suite_scene *subject = &all->scenes.items[i];
        if (file_is_same(subject->file, output) || file_is_same(subject->golden, output)) {
            return options_refuse("check", "writing %s would destroy the scene %s or its golden",
                                  output, subject->path);
        }
    }
    return cli_protect("check", output, OUTPUT_JUNIT);
}

static outcome check_log(const check_request *request, arguments given) {
    const check_options *options = &request->options;
    if (given.count != 1) {
        return options_refuse("check", "--log takes exactly one scene");
    }
    if (options->each.update || options->each.report || options->each.paranoid ||
        options->each.tolerance > 0 || request->expected || request->list || request->engine) {
        return options_refuse(
            "check", "--log involves no golden and no run, so it takes none of their options");
    }
    if (strcmp(request->log, "-") == 0 && strcmp(given.items[0], "-") == 0) {
        return options_refuse("check",
                              "the scene and the log cannot both come from standard input");
    }
    scene loaded;
    outcome result = cli_read_scene(&loaded, given.items[0], &request->reading);
    file_note_input(request->log);
    result = result == OUTCOME_OK ? cli_protect("check", options->junit, OUTPUT_JUNIT) : result;
    if (result == OUTCOME_OK) {
        trial done = {0};
        log_check(&done, &loaded, cli_input_name(given.items[0]), request->log);
        result = check_tell(cli_input_name(given.items[0]), &done, options);
        trial_free(&done);
    }
    scene_free(&loaded);
    return result;
}

static outcome list_scene(const suite_scene *subject, const cli_reading *reading) {
    outcome result = OUTCOME_OK;
    if (subject->unlisted) { // Reading it says why.
        scene loaded;
        result = cli_read_scene(&loaded, subject->path, reading);
        scene_free(&loaded);
    }
    if (result == OUTCOME_OK) {
        puts(subject->path);
    }
    return result;
}

static outcome check_paths(check_request *request, arguments given) {
    uint32_t shard, shards;
    if (!read_shard(request->shard, &shard, &shards)) {
        return options_refuse("check", "--shard takes I/N with I from 1 to N, not \"%s\"",
                              request->shard);
    }
    if (request->options.prune && !request->options.each.update) {
        return options_refuse("check", "--prune needs --update");
    }
    request->options.each.simd = (phys_simd)request->simd;
    request->options.each.reading = cli_scene_options(&request->reading);

    suite all;
    outcome result = find_scenes(&all, cli_without_parts(given), request);
    outcome refused = protect_suite(&all, request->options.junit);
    bool runnable = all.scenes.count > 0 && refused == OUTCOME_OK;
    result = outcome_worst(result, refused);
    suite_keep_shard(&all, shard, shards); // It may be empty, as long as the suite is not.
    for (size_t i = 0; request->list && i < all.scenes.count; i++) {
        result = outcome_worst(result, list_scene(&all.scenes.items[i], &request->reading));
    }
    if (runnable && !request->list) {
        result = outcome_worst(result, check_suite(&all, &request->options));
    }
    suite_free(&all);
    return result;
}

outcome command_check(arguments given) {
    check_request request = {.options = {.each.threads = 1, .timeout = DEFAULT_TIMEOUT},
                             .shard = "1/1"};
    check_options *chosen = &request.options;
    chosen->jobs = cli_default_jobs();
    const option options[] = {
        {"--update", NULL, "write passing scenes' goldens; remove orphans in expected/",
         .flag = &chosen->each.update},
        {"--prune", NULL, "with --update, remove orphans wherever they lie",
         .flag = &chosen->prune},
        {"--log", "FILE", "judge this log by one scene's expectations; run nothing",
         .word = &request.log},
        {"--expected", "DIR", "keep the goldens under DIR", .word = &request.expected},
        option_tolerance(&chosen->each.tolerance),
        {"--timeout", "S", "fail a scene that takes over S seconds; 0 for never (600)",
         .real = &chosen->timeout},
        option_jobs(&chosen->jobs),
        {"--shard", "I/N", "check only the Ith of N shares, from 1", .word = &request.shard},
        {"--junit", "FILE", "write the results as JUnit XML", .word = &chosen->junit},
        {"--report", "DIR", "leave each failure's log, diff and replay under DIR",
         .word = &chosen->each.report},
        {"--verbose", NULL, "name the scenes that pass too", 'v', .flag = &chosen->verbose},
        {"--list", NULL, "print the scenes' paths, and run nothing", .flag = &request.list},
        option_engine(&request.engine),
        option_paranoid(&chosen->each.paranoid),
        option_threads(&chosen->each.threads, "use up to N threads for each scene (1)"),
        option_simd(&request.simd),
        option_set(&request.reading),
        option_root(&request.reading),
    };
    const usage how = {
        .command = "check",
        .operands = "[PATH...]",
        .about =
            "Runs scenes, each in a process of its own, checks their expectations and compares\n"
            "their logs with their goldens. A PATH is a scene or a folder; the default is\n"
            "scenes/. The golden of scenes/a/b.json is expected/a/b.log. Outside a scenes folder\n"
            "it is b.log beside the scene. On the engine E it is b.E.log.",
        .max_operands = USAGE_ANY,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result;
    engine *opened = NULL;
    if (options_read(&how, &given, &result) &&
        (result = cli_open_engine(&opened, request.engine)) == OUTCOME_OK) {
        chosen->each.engine = opened;
        result = request.log ? check_log(&request, given) : check_paths(&request, given);
    }
    engine_close(opened);
    cli_reading_free(&request.reading);
    return result;
}
