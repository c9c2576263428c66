#include "harness/isolate.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform/system.h"

enum { MAX_OUTPUT = 64 << 10 };

typedef struct child {
    process *running; // Null if this place is free.
    size_t index;
    double started;
    parcel load; // If it was not forked.
    isolate_result result;
} child;

// In a parcel, these follow its size.
static void carry_work(parcel *load, const isolate_plan **plan, size_t *index) {
    parcel_value(load, (void *)plan, sizeof(const isolate_plan *));
    parcel_value(load, index, sizeof *index);
    PARCEL_ITEMS(load, *plan, 1);
    parcel_function(load, &(*plan)->carry);
    parcel_function(load, &(*plan)->work);
    parcel_block(load, &(*plan)->context, (*plan)->context_size);
    (*plan)->carry(load, (*plan)->context, *index);
    parcel_inputs(load);
}

// ---- In the child

// The outcome follows the answer as one digit. It cannot be the exit status, which sanitizers use.
static int work_and_answer(const isolate_plan *plan, size_t index) {
    text answer = {0};
    outcome returned = plan->work(plan->context, index, &answer);
    char digit = (char)('0' + (answer.failed ? OUTCOME_SYSTEM : returned));
    bool sent =
        process_answer(answer.data, answer.failed ? 0 : answer.length) && process_answer(&digit, 1);
    text_free(&answer);
    return sent ? EXIT_SUCCESS : EXIT_FAILURE;
}

_Noreturn void isolate_serve(void) {
    parcel load = {.unpacking = true};
    size_t size;
    int status = EXIT_FAILURE;
    if (process_receive(&size, sizeof size) && text_reserve(&load.bytes, size) &&
        process_receive(load.bytes.data, size)) {
        load.bytes.length = size;
        const isolate_plan *plan = NULL;
        size_t index = 0;
        carry_work(&load, &plan, &index);
        status = work_and_answer(plan, index);
    }
    parcel_free(&load);
    exit(status);
}

// ---- In the parent

static void take(void *context, process_channel from, const char *bytes, size_t size) {
    isolate_result *result = context;
    if (from == PROCESS_ANSWER) {
        text_add_bytes(&result->answer, bytes, size);
    } else if (result->output.length < MAX_OUTPUT) {
        text_add_bytes(&result->output, bytes, size);
    }
}

static int start_anew(const isolate_plan *plan, child *slot, process_reader reader) {
    text *bytes = &slot->load.bytes;
    size_t size = 0;
    text_add_bytes(bytes, &size, sizeof size);
    carry_work(&slot->load, &plan, &slot->index);
    int error = bytes->failed ? ENOMEM : process_start_worker(&slot->running, reader);
    if (error) {
        parcel_free(&slot->load);
        return error;
    }
    size = bytes->length - sizeof size;
    memcpy(bytes->data, &size, sizeof size);
    process_send(slot->running, bytes->data, bytes->length);
    return 0;
}

// Returns 0, or an errno value.
static int start(const isolate_plan *plan, size_t index, child *slot) {
    *slot = (child){.index = index, .started = platform_seconds()};
    process_reader reader = {take, &slot->result};
    int error = process_fork_worker(&slot->running, reader);
    if (error == 0 && !slot->running) {
        exit(work_and_answer(plan, index)); // Not _exit(): the search for leaks runs now.
    }
    return error == ENOSYS ? start_anew(plan, slot, reader) : error;
}

static double seconds_left(const isolate_plan *plan, const child *slot) {
    return plan->timeout > 0 ? slot->started + plan->timeout - platform_seconds() : INFINITY;
}

// Waits until a child has written or ended, or the first of them has run out of time.
static void listen_to(const isolate_plan *plan, const child *children) {
    process *running[ISOLATE_MAX_JOBS];
    double seconds = INFINITY;
    for (uint32_t i = 0; i < plan->jobs; i++) {
        running[i] = children[i].running;
        if (running[i]) {
            bool silent = process_has_hung_up(running[i]);
            seconds = fmin(seconds, silent ? 0 : seconds_left(plan, &children[i]));
        }
    }
    process_listen(running, plan->jobs, seconds);
}

static isolate_ending explain_ending(isolate_result *result, const process_ending *ending) {
    const char *output = text_string(&result->output);
    char *cause = result->cause;
    // A sanitizer may have been told to go on, or to exit with 0. Its report still counts.
    if (strstr(output, "LeakSanitizer: detected memory leaks")) {
        snprintf(cause, sizeof result->cause, "leaked memory");
    } else if (strstr(output, "Sanitizer: ") || strstr(output, ": runtime error: ")) {
        snprintf(cause, sizeof result->cause, "drew a sanitizer report");
    } else if (ending->crash[0]) {
        snprintf(cause, sizeof result->cause, "crashed: %s", ending->crash);
    } else if (ending->status != 0 || (result->answer.length == 0 && !result->answer.failed)) {
        snprintf(cause, sizeof result->cause, "crashed: it exited early, with status %d",
                 ending->status);
    } else if (result->answer.failed) {
        snprintf(cause, sizeof result->cause, "out of memory");
    } else {
        return ISOLATE_RETURNED;
    }
    return result->answer.failed ? ISOLATE_UNSTARTED : ISOLATE_CRASHED;
}

// Ends the child if need be, and completes its result.
static void reap(const isolate_plan *plan, child *slot) {
    isolate_result *result = &slot->result;
    bool cut_short = !process_has_hung_up(slot->running);
    process_ending ending = process_end(slot->running, cut_short ? 0 : INFINITY);
    slot->running = NULL;
    parcel_free(&slot->load);

    result->seconds = platform_seconds() - slot->started;
    result->ending = cut_short ? ISOLATE_TIMED_OUT : explain_ending(result, &ending);
    if (cut_short) {
        snprintf(result->cause, sizeof result->cause, "timed out after %g s", plan->timeout);
    }
    if (result->ending == ISOLATE_RETURNED) {
        result->returned = (outcome)(result->answer.data[result->answer.length - 1] - '0');
        text_truncate(&result->answer, result->answer.length - 1);
    } else {
        result->returned = result->ending == ISOLATE_UNSTARTED ? OUTCOME_SYSTEM : OUTCOME_CRASHED;
        text_free(&result->answer);
    }
}

static void free_result(isolate_result *result) {
    text_free(&result->answer);
    text_free(&result->output);
}

// A child that has something left to read is not late: the wait may have been the parent's.
static bool is_finished(const isolate_plan *plan, const child *slot) {
    return process_has_hung_up(slot->running) ||
           (seconds_left(plan, slot) <= 0 && !process_has_news(slot->running));
}

// For an index that got no child. Returns what the plan's `finish` does.
static bool do_without_child(const isolate_plan *plan, size_t index, int error) {
    isolate_result result = {.ending = ISOLATE_RETURNED};
    if (error == ENOSYS) {
        double started = platform_seconds();
        result.returned = plan->work(plan->context, index, &result.answer);
        result.seconds = platform_seconds() - started;
    }
    if (error != ENOSYS || result.answer.failed) {
        text_free(&result.answer);
        result = (isolate_result){.ending = ISOLATE_UNSTARTED, .returned = OUTCOME_SYSTEM};
        snprintf(result.cause, sizeof result.cause, "cannot start: %s",
                 strerror(error == ENOSYS ? ENOMEM : error));
    }
    bool going = plan->finish(plan->context, index, &result);
    free_result(&result);
    return going;
}

void isolate_run(const isolate_plan *plan) {
    child children[ISOLATE_MAX_JOBS] = {0};
    size_t next = 0, running = 0;
    bool going = true;
    while (running > 0 || (going && next < plan->count)) {
        for (uint32_t i = 0; going && i < plan->jobs && next < plan->count; i++) {
            int error = children[i].running ? EBUSY : start(plan, next, &children[i]);
            // If the system is short of something, a child that ends will give some back.
            if (error && running > 0) {
                continue;
            }
            running += error == 0;
            if (error) {
                going = do_without_child(plan, next, error);
            }
            next++;
        }
        if (going && running > 0) {
            listen_to(plan, children);
        }
        for (child *slot = children; slot < children + plan->jobs; slot++) {
            if (!slot->running || (going && !is_finished(plan, slot))) {
                continue;
            }
            reap(plan, slot);
            running--;
            going = going && plan->finish(plan->context, slot->index, &slot->result);
            free_result(&slot->result);
        }
    }
}
