#include "harness/isolate.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { MAX_OUTPUT = 64 << 10, READ_SIZE = 64 << 10, LONGEST_WAIT_MS = 60000 };

// A child has a pipe for each.
enum { ANSWER, OUTPUT, PIPE_COUNT };

typedef struct child {
    pid_t pid; // 0 if this place is free.
    size_t index;
    double started;
    int pipes[PIPE_COUNT]; // -1 once closed.
    isolate_result result;
} child;

double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// ---- In the child

static bool write_all(int descriptor, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        bytes += written > 0 ? written : 0;
        size -= written > 0 ? (size_t)written : 0;
    }
    return true;
}

// The outcome follows the answer as one digit. It cannot be the exit status, which sanitizers use.
static _Noreturn void be_child(const isolate_plan *plan, size_t index, pid_t parent, int answer_end,
                               int output_end) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (getppid() != parent || dup2(output_end, STDOUT_FILENO) < 0 ||
        dup2(output_end, STDERR_FILENO) < 0) {
        _exit(EXIT_FAILURE);
    }
    text answer = {0};
    outcome returned = plan->work(plan->context, index, &answer);
    char digit = (char)('0' + (answer.failed ? OUTCOME_SYSTEM : returned));
    bool sent = write_all(answer_end, answer.data, answer.failed ? 0 : answer.length) &&
                write_all(answer_end, &digit, 1);
    text_free(&answer);
    exit(sent ? EXIT_SUCCESS : EXIT_FAILURE); // Not _exit(): the search for leaks runs now.
}

// ---- In the parent

static void close_end(int *descriptor) {
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
}

// Returns 0, or an errno value.
static int start(const isolate_plan *plan, size_t index, child *slot) {
    int answer[2] = {-1, -1}, output[2] = {-1, -1};
    pid_t parent = getpid();
    fflush(NULL); // Or the child would write what is buffered a second time.
    pid_t pid = pipe(answer) == 0 && pipe(output) == 0 ? fork() : -1;
    int error = pid < 0 ? errno : 0;
    if (pid <= 0) {
        close_end(&answer[0]);
        close_end(&output[0]);
    }
    if (pid == 0) {
        be_child(plan, index, parent, answer[1], output[1]);
    }
    close_end(&answer[1]);
    close_end(&output[1]);
    if (pid > 0) {
        *slot = (child){pid, index, monotonic_seconds(), {answer[0], output[0]}, {0}};
    }
    return error;
}

static void drain(child *slot, int which) {
    char bytes[READ_SIZE];
    ssize_t got = read(slot->pipes[which], bytes, sizeof bytes);
    if (got == 0 || (got < 0 && errno != EINTR)) {
        close_end(&slot->pipes[which]);
    } else if (got > 0 && which == ANSWER) {
        text_add_bytes(&slot->result.answer, bytes, (size_t)got);
    } else if (got > 0 && slot->result.output.length < MAX_OUTPUT) {
        text_add_bytes(&slot->result.output, bytes, (size_t)got);
    }
}

// Waits until a child has written or ended, or the first of them has run out of time.
static void listen_to(const isolate_plan *plan, child *children) {
    struct pollfd watched[PIPE_COUNT * ISOLATE_MAX_JOBS];
    child *owners[PIPE_COUNT * ISOLATE_MAX_JOBS];
    nfds_t count = 0;
    double wait_ms = LONGEST_WAIT_MS, now = monotonic_seconds();
    for (child *slot = children; slot < children + plan->jobs; slot++) {
        double left_ms = 1000 * (slot->started + plan->timeout - now) + 1;
        if (slot->pid && plan->timeout > 0 && left_ms < wait_ms) {
            wait_ms = left_ms > 0 ? left_ms : 0;
        }
        for (int i = 0; slot->pid && i < PIPE_COUNT; i++) {
            owners[count] = slot;
            watched[count++] = (struct pollfd){.fd = slot->pipes[i], .events = POLLIN};
        }
    }
    if (poll(watched, count, (int)wait_ms) <= 0) {
        return;
    }
    for (nfds_t i = 0; i < count; i++) {
        if (watched[i].revents) {
            drain(owners[i], (int)(i % PIPE_COUNT));
        }
    }
}

static isolate_ending explain_ending(isolate_result *result, int status) {
    const char *output = text_string(&result->output);
    char *cause = result->cause;
    // A sanitizer may have been told to go on, or to exit with 0. Its report still counts.
    if (strstr(output, "LeakSanitizer: detected memory leaks")) {
        snprintf(cause, sizeof result->cause, "leaked memory");
    } else if (strstr(output, "Sanitizer: ") || strstr(output, ": runtime error: ")) {
        snprintf(cause, sizeof result->cause, "drew a sanitizer report");
    } else if (WIFSIGNALED(status)) {
        snprintf(cause, sizeof result->cause, "crashed: %s", strsignal(WTERMSIG(status)));
    } else if (WEXITSTATUS(status) != 0 || (result->answer.length == 0 && !result->answer.failed)) {
        snprintf(cause, sizeof result->cause, "crashed: it exited early, with status %d",
                 WEXITSTATUS(status));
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
    bool cut_short = slot->pipes[ANSWER] >= 0 || slot->pipes[OUTPUT] >= 0;
    if (cut_short) {
        kill(slot->pid, SIGKILL);
    }
    int status = 0;
    while (waitpid(slot->pid, &status, 0) < 0 && errno == EINTR) {
    }
    slot->pid = 0;
    close_end(&slot->pipes[ANSWER]);
    close_end(&slot->pipes[OUTPUT]);

    result->seconds = monotonic_seconds() - slot->started;
    result->ending = cut_short ? ISOLATE_TIMED_OUT : explain_ending(result, status);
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
    struct pollfd ends[PIPE_COUNT] = {{.fd = slot->pipes[ANSWER], .events = POLLIN},
                                      {.fd = slot->pipes[OUTPUT], .events = 0}};
    if (slot->pipes[ANSWER] < 0 && slot->pipes[OUTPUT] < 0) {
        return true;
    }
    return plan->timeout > 0 && monotonic_seconds() >= slot->started + plan->timeout &&
           poll(ends, PIPE_COUNT, 0) == 0;
}

void isolate_run(const isolate_plan *plan) {
    signal(SIGCHLD, SIG_DFL); // If it were ignored, there would be no status to wait for.
    child children[ISOLATE_MAX_JOBS] = {0};
    size_t next = 0, running = 0;
    bool going = true;
    while (running > 0 || (going && next < plan->count)) {
        for (uint32_t i = 0; going && i < plan->jobs && next < plan->count; i++) {
            int error = children[i].pid ? EBUSY : start(plan, next, &children[i]);
            // If the system is short of something, a child that ends will give some back.
            if (error && running > 0) {
                continue;
            }
            running += error == 0;
            if (error) {
                isolate_result result = {.ending = ISOLATE_UNSTARTED, .returned = OUTCOME_SYSTEM};
                snprintf(result.cause, sizeof result.cause, "cannot start: %s", strerror(error));
                going = plan->finish(plan->context, next, &result);
                free_result(&result);
            }
            next++;
        }
        if (going && running > 0) {
            listen_to(plan, children);
        }
        for (child *slot = children; slot < children + plan->jobs; slot++) {
            if (!slot->pid || (going && !is_finished(plan, slot))) {
                continue;
            }
            reap(plan, slot);
            running--;
            going = going && plan->finish(plan->context, slot->index, &slot->result);
            free_result(&slot->result);
        }
    }
}
