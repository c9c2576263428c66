#include "harness/replays.h"

#include "harness/isolate.h"
#include "view/page.h"
#include "view/view.h"

typedef struct projector {
    const check_options *options;
    ARRAY(suite_scene) failures;
} projector;

static void carry(parcel *load, const void *context, size_t index) {
    const projector *state = context;
    PARCEL_ITEMS(load, state->failures.items, index + 1);
    suite_carry_scene(load, &state->failures.items[index]);
    PARCEL_ITEMS(load, state->options, 1);
    trial_carry_options(load, &state->options->each);
}

// The answer is why there is no page, if that is news.
static outcome work(void *context, size_t index, text *answer) {
    const projector *state = context;
    const suite_scene *subject = &state->failures.items[index];
    const trial_options *each = &state->options->each;
    diagnostics faults = {0};
    scene loaded;
    if (scene_read(&loaded, subject->path, &each->reading, &faults) != OUTCOME_OK) {
        diagnostics_free(&faults);
        return OUTCOME_OK;
    }
    view_options options = {.run = run_options_default(&loaded, subject->path),
                            .against = subject->golden,
                            .tolerance = each->tolerance,
                            .against_golden = true};
    options.run.engine = each->engine;
    options.run.threads = each->threads;
    options.run.simd = each->simd;
    text html = {0};
    view_make(&html, &loaded, &options, &faults);
    if (html.length == 0) { // The golden may be missing, or no log at all.
        diagnostics_free(&faults);
        options.against = NULL;
        view_make(&html, &loaded, &options, &faults);
    }
    trial written = {0};
    if (html.length > 0) {
        trial_report(&written, subject, each, ".html", &html);
    }
    text_add(answer, text_string(html.length > 0 ? &written.message : &faults.lines));
    trial_free(&written);
    text_free(&html);
    diagnostics_free(&faults);
    scene_free(&loaded);
    return OUTCOME_OK;
}

static bool finish(void *context, size_t index, isolate_result *ended) {
    const projector *state = context;
    const char *why =
        ended->ending == ISOLATE_RETURNED ? text_string(&ended->answer) : ended->cause;
    if (why[0]) {
        text path = {0};
        text_add_printable(&path, state->failures.items[index].path, "");
        fprintf(stderr, "no replay of %s: %.*s\n", text_string(&path), (int)strcspn(why, "\n"),
                why);
        text_free(&path);
    }
    return true;
}

void replays_write(const suite *all, const junit_case *cases, const check_options *options) {
    projector state = {.options = options};
    for (size_t i = 0; i < all->scenes.count; i++) {
        outcome result = cases[i].done.result;
        if (outcome_is_failure(result) && result != OUTCOME_CRASHED &&
            !ARRAY_PUSH(state.failures, all->scenes.items[i])) {
            fputs("no replay of a scene: out of memory\n", stderr);
        }
    }
    if (state.failures.count > 0 && !page_is_built_in()) {
        fprintf(stderr, "no replays: %s\n", page_missing);
    } else if (state.failures.count > 0) {
        isolate_run(&(isolate_plan){state.failures.count, options->jobs, options->timeout, &state,
                                    sizeof state, carry, work, finish});
    }
    free(state.failures.items);
}
