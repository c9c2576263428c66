// physsim check
#include "harness/check.h"

#include <unistd.h>

#include "cli/commands.h"
#include "cli/common.h"

enum { DEFAULT_TIMEOUT = 600 };

typedef struct check_request {
    check_options options;
    const char *expected, *shard;
    uint32_t simd;
    bool list;
    word_list roots;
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

static outcome find_scenes(suite *all, arguments given, const char *expected) {
    static const char *const usual[] = {"scenes"};
    const char *const *paths = given.count > 0 ? (const char *const *)given.items : usual;
    size_t count = given.count > 0 ? given.count : access(usual[0], F_OK) == 0;
    diagnostics faults = {0};
    outcome result = suite_find(all, paths, count, expected, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    if (result != OUTCOME_OK || all->scenes.count > 0) {
        return result;
    }
    fprintf(stderr, "physsim check: no scenes (*.json) found in %s%s\n", paths[0],
            count > 1 ? " or the other paths" : "");
    return OUTCOME_FAILED;
}

static outcome protect_suite(const suite *all, const char *output) {
    outcome result = OUTCOME_OK;
    for (size_t i = 0; i < all->scenes.count && result == OUTCOME_OK; i++) {
        result = outcome_worst(cli_protect_input("check", all->scenes.items[i].path, output),
                               cli_protect_input("check", all->scenes.items[i].golden, output));
    }
    return result;
}

static outcome check_paths(check_request *request, arguments given) {
    uint32_t shard, shards;
    if (!read_shard(request->shard, &shard, &shards)) {
        return options_refuse("check", "--shard takes I/N with I from 1 to N, not \"%s\"",
                              request->shard);
    }
    request->options.each.simd = (phys_simd)request->simd;
    request->options.each.reading = (scene_options){request->roots.items, request->roots.count};

    suite all;
    outcome result = find_scenes(&all, given, request->expected);
    outcome refused = protect_suite(&all, request->options.junit);
    bool runnable = all.scenes.count > 0 && refused == OUTCOME_OK;
    result = outcome_worst(result, refused);
    suite_keep_shard(&all, shard, shards); // It may be empty, as long as the suite is not.
    for (size_t i = 0; request->list && i < all.scenes.count; i++) {
        puts(all.scenes.items[i].path);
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
        {"--update", NULL, "write the goldens of scenes whose expectations hold",
         .flag = &chosen->each.update},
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
        option_paranoid(&chosen->each.paranoid),
        option_threads(&chosen->each.threads, "use up to N threads for each scene (1)"),
        option_simd(&request.simd),
        option_root(&request.roots),
    };
    const usage how = {
        .command = "check",
        .operands = "[PATH...]",
        .about =
            "Runs scenes, each in a process of its own, checks their expectations and compares\n"
            "their logs with their goldens. A PATH is a scene or a folder; the default is\n"
            "scenes/. The golden of scenes/a/b.json is expected/a/b.log. Outside a scenes folder\n"
            "it is b.log beside the scene.",
        .max_operands = USAGE_ANY,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result;
    if (options_read(&how, &given, &result)) {
        result = check_paths(&request, given);
    }
    free(request.roots.items);
    return result;
}
