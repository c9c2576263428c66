#include "harness/check.h"

#include <errno.h>

#include "harness/isolate.h"
#include "harness/junit.h"
#include "harness/ranking.h"
#include "harness/replays.h"
#include "platform/system.h"
#include "util/file.h"

enum { PROGRESS_WIDTH = 20 };

// Colours, as terminals number them.
typedef enum colour { RED = 31, GREEN = 32, YELLOW = 33 } colour;

typedef struct checker {
    const suite *all;
    const check_options *options;
    junit_case *cases; // A scene's `path` is set once it has finished. Orphans follow the scenes.
    size_t case_count;
    size_t finished, printed;
    size_t passed, failed, skipped, known, updated, removed;
    outcome worst;
    bool terminal, coloured;
} checker;

// ---- A scene, in its process and back

typedef struct answer_head {
    trial_kind kind;
    log_change change;
} answer_head;

static void carry(parcel *load, const void *context, size_t index) {
    const checker *state = context;
    PARCEL_ITEMS(load, state->all, 1);
    PARCEL_ITEMS(load, state->all->scenes.items, index + 1);
    suite_carry_scene(load, &state->all->scenes.items[index]);
    PARCEL_ITEMS(load, state->options, 1);
    trial_carry_options(load, &state->options->each);
}

// The answer is its head, the message, a terminator, and the log if it is needed.
static outcome work(void *context, size_t index, text *answer) {
    const checker *state = context;
    trial done = {0};
    trial_run(&done, &state->all->scenes.items[index], &state->options->each);
    answer_head head;
    memset(&head, 0, sizeof head); // Its padding is sent too.
    head.kind = done.kind;
    head.change = done.change;
    text_add_bytes(answer, &head, sizeof head);
    text_add(answer, text_string(&done.message));
    text_add_char(answer, '\0');
    if (done.kind == TRIAL_NEW_GOLDEN) {
        text_add_bytes(answer, done.log.data, done.log.length);
    }
    trial_free(&done);
    return done.result;
}

// The golden is written here, in the parent: only now is it known that the scene did not leak.
static trial read_answer(const suite_scene *subject, const isolate_result *ended) {
    trial done = {.result = ended->returned};
    const text *answer = &ended->answer;
    if (answer->length <= sizeof(answer_head)) {
        text_format(&done.message, "%s\n%s", ended->cause[0] ? ended->cause : "out of memory",
                    text_string(&ended->output));
        return done;
    }
    answer_head head;
    memcpy(&head, answer->data, sizeof head);
    done.kind = head.kind;
    done.change = head.change;
    text_add(&done.message, answer->data + sizeof head);
    size_t log_start = sizeof head + strlen(answer->data + sizeof head) + 1;
    if (done.kind == TRIAL_NEW_GOLDEN) {
        trial_write(
            &done, subject->golden, OUTPUT_GOLDEN,
            &(text){.data = answer->data + log_start, .length = answer->length - log_start});
    } else if (done.kind == TRIAL_NO_GOLDEN) {
        trial_remove(&done, subject->golden);
    }
    return done;
}

// ---- Telling the user

static void print_label(const checker *state, colour tint, const char *label) {
    if (state->coloured) {
        fprintf(stderr, "\033[%dm%s\033[0m", (int)tint, label);
    } else {
        fputs(label, stderr);
    }
}

static void print_line(const checker *state, colour tint, const char *label, const char *path) {
    text printable = {0};
    text_add_printable(&printable, path, "");
    print_label(state, tint, label);
    fprintf(stderr, " %s\n", text_string(&printable));
    text_free(&printable);
}

static void print_indented(const char *lines) {
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        fprintf(stderr, "%s%.*s\n", length > 0 ? "    " : "", (int)length, lines);
    }
}

static void print_case(checker *state, size_t index) {
    const junit_case *item = &state->cases[index];
    const trial *done = &item->done;
    state->worst = outcome_worst(state->worst, done->result);
    if (done->result == OUTCOME_SKIPPED) {
        state->skipped++;
        print_line(state, YELLOW, "skipped", item->path);
    } else if (done->result != OUTCOME_OK) {
        state->failed++;
        print_line(state, RED, "FAIL", item->path);
    } else if (done->kind == TRIAL_KNOWN_FAILURE) {
        state->known++;
        print_line(state, YELLOW, "known failure", item->path);
    } else if (done->kind == TRIAL_NEW_GOLDEN) {
        state->updated++;
        print_line(state, GREEN, "updated", item->golden);
    } else if (done->kind == TRIAL_NO_GOLDEN) {
        state->removed++;
        print_line(state, GREEN, "removed", item->golden);
    } else if (state->options->verbose || done->message.length > 0) {
        print_line(state, GREEN, "ok", item->path);
    }
    state->passed += done->result == OUTCOME_OK;
    print_indented(text_string(&done->message));
}

static void show_progress(const checker *state) {
    if (state->terminal && state->finished < state->all->scenes.count) {
        fprintf(stderr, "[%zu/%zu]", state->finished, state->all->scenes.count);
    }
}

static bool finish(void *context, size_t index, isolate_result *ended) {
    checker *state = context;
    const suite_scene *subject = &state->all->scenes.items[index];
    const trial_options *each = &state->options->each;
    trial done = read_answer(subject, ended);
    if (outcome_is_failure(done.result) && each->report) {
        trial_report(&done, subject, each, ".diff", &done.message);
    }
    state->cases[index] = (junit_case){subject->path, subject->golden, done, ended->seconds};
    state->finished++;

    if (state->terminal) {
        fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
    }
    while (state->printed < state->all->scenes.count && state->cases[state->printed].path) {
        print_case(state, state->printed++);
    }
    show_progress(state);
    return true;
}

static void settle_orphan(checker *state, const suite_orphan *orphan) {
    trial done = {0};
    if (state->options->each.update && (orphan->certain || state->options->prune)) {
        trial_remove(&done, orphan->path);
    } else {
        done.result = OUTCOME_FAILED;
        text_format(&done.message, "this golden has no scene; \"check --update%s\" removes it\n",
                    orphan->certain ? "" : " --prune");
    }
    if (done.result == OUTCOME_OK) {
        state->removed++;
        print_line(state, GREEN, "removed", orphan->path);
    } else {
        state->cases[state->case_count] = (junit_case){.path = orphan->path, .done = done};
        print_case(state, state->case_count++);
    }
}

static void print_summary(const checker *state, double seconds) {
    text line = {0};
    text_format(&line, "%zu passed, %zu failed", state->passed, state->failed);
    print_label(state, state->failed > 0 ? RED : GREEN, text_string(&line));
    text_free(&line);
    if (state->skipped > 0) {
        fprintf(stderr, ", %zu skipped", state->skipped);
    }
    if (state->known > 0) {
        fprintf(stderr, ", %zu known to fail", state->known);
    }
    if (state->options->each.update) {
        fprintf(stderr, ", %zu updated", state->updated);
    }
    if (state->removed > 0) {
        fprintf(stderr, ", %zu removed", state->removed);
    }
    if (state->terminal) {
        fprintf(stderr, " in %.2f s", seconds);
    }
    fputc('\n', stderr);
}

static outcome write_junit(const checker *state, double seconds) {
    const char *path = state->options->junit;
    text xml = {0};
    junit_write(&xml, state->cases, state->case_count, seconds);
    int error = xml.failed ? ENOMEM : file_make_parents(path);
    if (!error) {
        error = file_write(path, xml.data, xml.length);
    }
    if (error) {
        fprintf(stderr, "physsim: cannot write %s: %s\n", path, strerror(error));
    }
    text_free(&xml);
    return error ? OUTCOME_SYSTEM : OUTCOME_OK;
}

static void sense_terminal(checker *state) {
    const char *no_colour = platform_variable("NO_COLOR");
    state->terminal = platform_is_terminal(stderr);
    state->coloured = state->terminal && !(no_colour && no_colour[0]);
}

outcome check_tell(const char *path, const trial *done, const check_options *options) {
    junit_case only = {.path = path, .done = *done};
    checker state = {.options = options, .cases = &only, .case_count = 1};
    sense_terminal(&state);
    state.terminal = false; // There is no time to tell.
    print_case(&state, 0);
    if (options->junit) {
        state.worst = outcome_worst(state.worst, write_junit(&state, 0));
    }
    print_summary(&state, 0);
    return state.worst;
}

outcome check_suite(const suite *all, const check_options *options) {
    checker state = {.all = all, .options = options, .case_count = all->scenes.count};
    state.cases = calloc(all->scenes.count + all->orphans.count + 1, sizeof *state.cases);
    if (!state.cases) {
        fputs("physsim: out of memory\n", stderr);
        return OUTCOME_SYSTEM;
    }
    sense_terminal(&state);
    for (size_t i = 0; options->each.report && i < all->scenes.count; i++) {
        trial_clear_report(&all->scenes.items[i], &options->each);
    }

    double start = platform_seconds();
    show_progress(&state);
    isolate_run(&(isolate_plan){all->scenes.count, options->jobs, options->timeout, &state,
                                sizeof state, carry, work, finish});
    double seconds = platform_seconds() - start;
    for (size_t i = 0; i < all->orphans.count; i++) {
        settle_orphan(&state, &all->orphans.items[i]);
    }
    if (options->junit) {
        state.worst = outcome_worst(state.worst, write_junit(&state, seconds));
    }
    if (options->each.report) {
        replays_write(all, state.cases, options);
    }
    ranking_print(state.cases, all->scenes.count);
    print_summary(&state, seconds);

    for (size_t i = 0; i < state.case_count; i++) {
        trial_free(&state.cases[i].done);
    }
    free(state.cases);
    return state.worst == OUTCOME_SKIPPED && state.passed > 0 ? OUTCOME_OK : state.worst;
}
