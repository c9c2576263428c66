#include "conform/scorecard.h"

#include "harness/isolate.h"
#include "platform/system.h"
#include "view/view.h"

// ---- A scene, in its process

static outcome judge(const scene *loaded, const run_options *options, text *findings) {
    diagnostics faults = {0};
    runner *run;
    outcome result = run_open(&run, loaded, options, &faults);
    while (result == OUTCOME_OK && !run_is_over(run)) {
        result = run_advance(run);
    }
    // A known_failure excuses nothing here.
    for (size_t i = 0; faults.count == 0 && i < loaded->expect.count; i++) {
        verdict found = run_verdict(run, i);
        if (verdict_failed(&found)) {
            verdict_describe(&found, &loaded->expect.items[i], findings);
            text_add_char(findings, '\n');
            result = OUTCOME_FAILED;
        }
    }
    const char *skipped = strstr(text_string(&faults.lines), ": skipped: ");
    text_add(findings, skipped ? skipped + strlen(": skipped: ") : text_string(&faults.lines));
    run_close(run);
    diagnostics_free(&faults);
    return result;
}

static void add_replay(const scene *loaded, const run_options *options, text *out) {
    diagnostics faults = {0};
    text data = {0};
    view_make(&data, loaded, &(view_options){.run = *options, .bare = true}, &faults);
    text_add(out, text_string(&data));
    text_free(&data);
    diagnostics_free(&faults);
}

typedef struct progress {
    scorecard *card;
    size_t finished, count;
    bool on_terminal;
} progress;

static void carry(parcel *load, const void *context, size_t index) {
    const progress *state = context;
    PARCEL_ITEMS(load, state->card, 1);
    const scorecard *card = state->card;
    size_t scene_at = index / card->engine_count;
    PARCEL_ITEMS(load, card->suite, 1);
    PARCEL_ITEMS(load, card->suite->scenes.items, scene_at + 1);
    parcel_string(load, &card->suite->scenes.items[scene_at].path);
    parcel_reading(load, &card->reading);
    PARCEL_ITEMS(load, card->engines, card->engine_count);
    parcel_engine(load, &card->engines[index % card->engine_count]);
}

// The answer is a score's three texts, with terminators between them.
static outcome work(void *context, size_t index, text *answer) {
    const scorecard *card = ((const progress *)context)->card;
    const char *path = card->suite->scenes.items[index / card->engine_count].path;
    diagnostics faults = {0};
    scene loaded;
    outcome result = scene_read(&loaded, path, &card->reading, &faults);
    if (result == OUTCOME_OK && loaded.expect.count == 0) {
        result = OUTCOME_BAD_INPUT;
        diagnostics_add(&faults, result, path, (position){0}, "it expects nothing");
    }
    text_add(answer, result == OUTCOME_OK && loaded.description ? loaded.description : "");
    text_add_char(answer, '\0');
    if (result == OUTCOME_OK) {
        run_options options = run_options_default(&loaded, path);
        options.engine = card->engines[index % card->engine_count];
        result = judge(&loaded, &options, answer);
        text_add_char(answer, '\0');
        if (result == OUTCOME_FAILED && card->replays) {
            add_replay(&loaded, &options, answer);
        }
    } else {
        text_add(answer, text_string(&faults.lines));
    }
    scene_free(&loaded);
    diagnostics_free(&faults);
    return result;
}

// ---- All of them

static bool finish(void *context, size_t index, isolate_result *ended) {
    progress *state = context;
    score *one = &state->card->scores[index];
    one->result = ended->returned;
    text *parts[] = {&one->description, &one->findings, &one->replay};
    for (size_t i = 0, at = 0; i < COUNT_OF(parts) && at < ended->answer.length; i++) {
        text_add(parts[i], ended->answer.data + at);
        at += strlen(ended->answer.data + at) + 1;
    }
    if (ended->ending != ISOLATE_RETURNED) {
        text_format(&one->findings, "%s\n", ended->cause);
    }
    if (one->result == OUTCOME_CRASHED) {
        text_add(&one->findings, text_string(&ended->output));
    }
    state->finished++;
    if (state->on_terminal) {
        fprintf(stderr, state->finished < state->count ? "[%zu/%zu]\r" : "\033[K", state->finished,
                state->count);
    }
    return true;
}

bool scorecard_fill(scorecard *card) {
    progress state = {card, 0, card->suite->scenes.count * card->engine_count,
                      platform_is_terminal(stderr)};
    card->scores = calloc(state.count + 1, sizeof *card->scores);
    if (card->scores) {
        isolate_run(&(isolate_plan){state.count, card->jobs, card->timeout, &state, sizeof state,
                                    carry, work, finish});
    }
    return card->scores != NULL;
}

void scorecard_free(scorecard *card) {
    for (size_t i = 0; card->scores && i < card->suite->scenes.count * card->engine_count; i++) {
        text_free(&card->scores[i].description);
        text_free(&card->scores[i].findings);
        text_free(&card->scores[i].replay);
    }
    free(card->scores);
}

outcome scorecard_outcome(const scorecard *card) {
    outcome worst = OUTCOME_OK;
    for (size_t e = 0; e < card->engine_count; e++) {
        bool ran = false;
        for (size_t i = 0; i < card->suite->scenes.count; i++) {
            outcome result = scorecard_at(card, i, e)->result;
            bool is_free = result == OUTCOME_FAILED && card->engines[e] &&
                           card->suite->scenes.items[i].by == DEMAND_RULES;
            ran |= result != OUTCOME_SKIPPED;
            worst = is_free || result == OUTCOME_SKIPPED ? worst : outcome_worst(worst, result);
        }
        worst = ran ? worst : outcome_worst(worst, OUTCOME_SKIPPED);
    }
    return worst;
}

const char *score_word(const score *one) {
    switch (one->result) {
    case OUTCOME_OK: return "passed";
    case OUTCOME_SKIPPED: return "skipped";
    case OUTCOME_CRASHED: return "crashed";
    default: return "failed";
    }
}

// ---- For the writers

scene_span scorecard_section(const scorecard *card, demand by) {
    scene_span span = {0, 0};
    for (size_t i = 0; i < card->suite->scenes.count; i++) {
        span.first += card->suite->scenes.items[i].by < by;
        span.end += card->suite->scenes.items[i].by <= by;
    }
    return span;
}

scene_span scorecard_row(const scorecard *card, size_t first) {
    const conform_scene *scenes = card->suite->scenes.items;
    scene_span span = {first, first};
    while (span.end < card->suite->scenes.count && scenes[span.end].row == scenes[first].row) {
        span.end++;
    }
    return span;
}

const char *scorecard_title(demand by) {
    return by == DEMAND_MECHANICS ? "What mechanics demands" : "physsim's own rules";
}

size_t scorecard_add_tally(const scorecard *card, scene_span scenes, size_t engine_at, text *out) {
    size_t passed = 0, skipped = 0, count = scenes.end - scenes.first;
    for (size_t i = scenes.first; i < scenes.end; i++) {
        passed += scorecard_at(card, i, engine_at)->result == OUTCOME_OK;
        skipped += scorecard_at(card, i, engine_at)->result == OUTCOME_SKIPPED;
    }
    if (skipped < count) {
        text_format(out, "%zu/%zu%s", passed, count - skipped, skipped > 0 ? ", " : "");
    }
    if (skipped > 0) {
        text_format(out, "%zu skipped", skipped);
    }
    return count - skipped - passed;
}

const char *scorecard_about(const engine *chosen) {
    return !chosen                 ? "physsim " PHYS_VERSION ", as each scene sets it."
           : chosen->adapter.about ? chosen->adapter.about
                                   : "It states no settings.";
}
