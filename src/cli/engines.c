#include "cli/engines.h"

#include "harness/isolate.h"
#include "platform/system.h"
#include "util/file.h"

enum { LOADING_TIMEOUT = 60 };

option option_engine(const char **name) {
    return (option){"--engine", "NAME|PATH", "use that engine's adapter (physsim)", .word = name};
}

typedef struct loading {
    const char *name;
    outcome result;
} loading;

static void carry(parcel *load, const void *context, size_t index) {
    (void)index;
    parcel_string(load, &((const loading *)context)->name);
}

static outcome try_loading(void *context, size_t index, text *answer) {
    (void)index;
    (void)answer;
    engine *opened;
    diagnostics faults = {0};
    engine_open(&opened, ((loading *)context)->name, &faults);
    engine_close(opened);
    diagnostics_free(&faults);
    return OUTCOME_OK;
}

static bool note_loading(void *context, size_t index, isolate_result *ended) {
    (void)index;
    loading *attempt = context;
    const char *output = text_string(&ended->output);
    if (ended->ending != ISOLATE_RETURNED) {
        attempt->result = ended->returned;
        fprintf(stderr, "%s%s: cannot use this engine: while loading, %s\n", output, attempt->name,
                strstr(output, "ASan runtime")
                    ? "it asked for ASan; use a physsim that was built with the sanitizers too"
                    : ended->cause);
    }
    return true;
}

outcome cli_open_engine(engine **out, const char *name) {
    *out = NULL;
    // A shared object runs code as it loads, so a child tries first.
    loading attempt = {name, OUTCOME_OK};
    if (name && file_has_extension(name, PLATFORM_LIBRARY_SUFFIX)) {
        isolate_run(&(isolate_plan){1, 1, LOADING_TIMEOUT, &attempt, sizeof attempt, carry,
                                    try_loading, note_loading});
    }
    diagnostics faults = {0};
    outcome result =
        attempt.result == OUTCOME_OK ? engine_open(out, name, &faults) : attempt.result;
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    return result;
}

// An adapter may call exit(), so a child that reaches its end adds this to its outcome.
enum { FINISHED = 90 };
static bool is_guarded_child;

bool cli_guard_engine(const engine *chosen, outcome *result) {
    process_ending ending;
    process_role role =
        chosen && !chosen->program ? process_continue_in_child(&ending) : PROCESS_ALONE;
    is_guarded_child = role == PROCESS_CHILD;
    if (role != PROCESS_PARENT) {
        return true;
    }
    *result = OUTCOME_CRASHED;
    if (ending.status >= FINISHED && ending.status <= FINISHED + OUTCOME_SKIPPED) {
        *result = (outcome)(ending.status - FINISHED);
    } else if (ending.crash[0]) {
        fprintf(stderr, "physsim: the engine %s crashed: %s\n", engine_name(chosen), ending.crash);
    } else {
        fprintf(stderr, "physsim: the engine %s crashed: it exited early, with status %d\n",
                engine_name(chosen), ending.status);
    }
    return false;
}

int cli_exit_status(outcome result) { return (int)result + (is_guarded_child ? FINISHED : 0); }
