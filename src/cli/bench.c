// physsim bench
#include "harness/bench.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/engines.h"
#include "harness/isolate.h"

enum { MAX_RUNS = 1000 };

typedef enum bench_format { AS_TEXT, AS_JSON, AS_JSON_LINES } bench_format;

typedef struct bench_request {
    const char *const *paths;
    bench_options options;
    uint32_t format;
    size_t printed;
    outcome worst;
} bench_request;

static void carry(parcel *load, const void *context, size_t index) {
    const bench_request *request = context;
    PARCEL_ITEMS(load, request->paths, index + 1);
    parcel_string(load, &request->paths[index]);
    parcel_reading(load, &request->options.reading);
    parcel_engine(load, &request->options.engine);
}

// Each scene has a process of its own, so that the peak memory is its own too.
static outcome measure(void *context, size_t index, text *answer) {
    const bench_request *request = context;
    const char *path = request->paths[index];
    diagnostics faults = {0};
    bench_figures figures = {0};
    outcome result = bench_measure(&figures, path, &request->options, &faults);
    if (result <= OUTCOME_FAILED) {
        (request->format == AS_TEXT ? bench_write_text : bench_write_json)(answer, path, &figures);
    }
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    return result;
}

static bool print_figures(void *context, size_t index, isolate_result *ended) {
    static const char *const between[] = {
        [AS_TEXT] = "\n", [AS_JSON] = ",\n", [AS_JSON_LINES] = ""};
    bench_request *request = context;
    if (ended->answer.length > 0) {
        printf("%s%s%s", request->printed++ > 0 ? between[request->format] : "", ended->answer.data,
               request->format == AS_JSON_LINES ? "\n" : "");
    }
    bool written = fflush(stdout) == 0;
    fputs(text_string(&ended->output), stderr);
    if (ended->ending != ISOLATE_RETURNED) {
        fprintf(stderr, "%s: %s\n", request->paths[index], ended->cause);
    }
    request->worst = outcome_worst(request->worst, ended->returned);
    return written;
}

static void bench_paths(bench_request *request, arguments given) {
    scene_list found = {0};
    request->worst = cli_list_scenes("bench", given, &request->options.reading, &found);
    request->paths = found.paths.items;
    fputs(request->format == AS_JSON ? "[" : "", stdout);
    isolate_run(&(isolate_plan){found.paths.count, 1, 0, request, sizeof *request, carry, measure,
                                print_figures});
    fputs(request->format == AS_JSON ? "]\n" : "", stdout);
    scene_list_free(&found);
}

outcome command_bench(arguments given) {
    bench_request request = {
        .options = {.threads = cli_default_threads(), .frames = SCENE_FOREVER, .runs = 1}};
    uint32_t simd = PHYS_SIMD_AUTO;
    bool json = false;
    cli_reading reading = {0};
    const char *engine_given = NULL;
    engine *opened = NULL;
    const option options[] = {
        {"--format", "text|json|jsonl", "a table, a JSON array, or an object a line (text)",
         .choice = &request.format},
        {"--json", NULL, "the same as --format json", .flag = &json},
        option_frames(&request.options.frames),
        {"--runs", "N", "run each scene N times, and report the fastest (1)",
         .number = &request.options.runs, .min = 1, .max = MAX_RUNS},
        option_engine(&engine_given),
        option_threads(&request.options.threads, "use up to N threads (one a core, at most 8)"),
        option_simd(&simd),
        option_set(&reading),
        option_root(&reading),
    };
    const usage how = {
        .command = "bench",
        .operands = "PATH...",
        .about =
            "Runs each scene with no log, and prints the time of a step by phase, the time of a\n"
            "query, counts of bodies and contacts, and peak memory. Expectations are checked.\n"
            "A PATH is a scene or a folder.",
        .min_operands = 1,
        .max_operands = USAGE_ANY,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    if (options_read(&how, &given, &request.worst) &&
        (request.worst = cli_open_engine(&opened, engine_given)) == OUTCOME_OK) {
        request.options.engine = opened;
        request.format = json ? AS_JSON : request.format;
        request.options.simd = (phys_simd)simd;
        request.options.reading = cli_scene_options(&reading);
        bench_paths(&request, given);
    }
    engine_close(opened);
    cli_reading_free(&reading);
    return request.worst;
}
