#include "platform/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/posix/child.h"
#include "platform/system.h"

enum { READ_SIZE = 64 << 10, LONGEST_WAIT_MS = 60000, CANNOT_RUN = 127 };

// A child's pipes are its channels, and then its input.
enum { INPUT = PROCESS_CHANNELS, PIPES };

struct process {
    pid_t id;
    int ends[PIPES]; // Ours; -1 where there is none, or once it is closed.
    process_reader reader;
    const char *sending;
    size_t unsent;
    bool refuses_input;
};

static int answer_end = -1; // In a worker.

static void close_end(int *descriptor) {
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
}

static void close_ends(int ends[PIPES]) {
    for (int i = 0; i < PIPES; i++) {
        close_end(&ends[i]);
    }
}

// ---- Starting

// No other program must inherit an end, or this pipe would never be seen to close.
static bool open_pipe(int *reading, int *writing) {
    int ends[2];
    if (pipe(ends) != 0) {
        return false;
    }
    *reading = ends[0];
    *writing = ends[1];
    return fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

// Forks with a pipe for the answer, and one for `other`. The child gets a null `out`, and its ends.
static int fork_piped(process **out, process_reader reader, int other, int theirs[PIPES]) {
    *out = NULL;
#ifdef __EMSCRIPTEN__
    return ENOSYS;
#endif
    process *child = malloc(sizeof *child);
    if (!child) {
        return ENOMEM;
    }
    *child = (process){.ends = {-1, -1, -1}, .reader = reader};
    int *ours = child->ends;
    bool piped = open_pipe(&ours[PROCESS_ANSWER], &theirs[PROCESS_ANSWER]) &&
                 (other == INPUT ? open_pipe(&theirs[INPUT], &ours[INPUT]) &&
                                       fcntl(ours[INPUT], F_SETFL, O_NONBLOCK) == 0
                                 : open_pipe(&ours[other], &theirs[other]));
    child->id = piped ? child_fork(SIGKILL) : -1;
    int error = child->id < 0 ? errno : 0;
    if (child->id != 0) {
        close_ends(theirs);
    }
    if (child->id > 0) {
        *out = child;
    } else {
        close_ends(ours);
        free(child);
    }
    return error;
}

int process_start_program(process **out, const char *path, process_reader reader) {
    int theirs[PIPES] = {-1, -1, -1};
    int error = access(path, X_OK) == 0 ? fork_piped(out, reader, INPUT, theirs) : errno;
    if (error == 0 && !*out) {
        signal(SIGPIPE, SIG_DFL);
        if (dup2(theirs[INPUT], STDIN_FILENO) >= 0 &&
            dup2(theirs[PROCESS_ANSWER], STDOUT_FILENO) >= 0) {
            execl(path, path, (char *)NULL);
        }
        perror(path);
        _exit(CANNOT_RUN);
    }
    return error;
}

int process_fork_worker(process **out, process_reader reader) {
    int theirs[PIPES] = {-1, -1, -1};
    int error = fork_piped(out, reader, PROCESS_OUTPUT, theirs);
    if (error == 0 && !*out) {
        answer_end = theirs[PROCESS_ANSWER];
        if (dup2(theirs[PROCESS_OUTPUT], STDOUT_FILENO) < 0 ||
            dup2(theirs[PROCESS_OUTPUT], STDERR_FILENO) < 0) {
            _exit(EXIT_FAILURE);
        }
    }
    return error;
}

int process_start_worker(process **out, process_reader reader) {
    (void)reader;
    *out = NULL;
    return ENOSYS;
}

static process_ending ending_of(int status) {
    process_ending ending = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1};
    if (WIFSIGNALED(status)) {
        (void)snprintf(ending.crash, sizeof ending.crash, "%s", strsignal(WTERMSIG(status)));
    }
    return ending;
}

process_role process_continue_in_child(process_ending *out) {
    pid_t id = child_fork(SIGTERM);
    if (id > 0) {
        *out = ending_of(child_wait(id));
    }
    return id > 0 ? PROCESS_PARENT : id == 0 ? PROCESS_CHILD : PROCESS_ALONE;
}

// ---- Talking

void process_send(process *child, const char *bytes, size_t size) {
    child->sending = bytes;
    child->unsent = size;
}

size_t process_unsent(const process *child) { return child->unsent; }

static void drain(process *child, process_channel channel) {
    char bytes[READ_SIZE];
    ssize_t got = read(child->ends[channel], bytes, sizeof bytes);
    if (got > 0) {
        child->reader.take(child->reader.context, channel, bytes, (size_t)got);
    } else if (got == 0 || errno != EINTR) {
        close_end(&child->ends[channel]);
    }
}

static void feed(process *child) {
    ssize_t put = write(child->ends[INPUT], child->sending, child->unsent);
    if (put > 0) {
        process_send(child, child->sending + put, child->unsent - (size_t)put);
    } else if (errno != EINTR && errno != EAGAIN) {
        child->refuses_input = true;
    }
}

void process_listen(process *const *children, size_t count, double seconds) {
    struct pollfd watched[PROCESS_MAX_LISTENED][PIPES];
    process *owners[PROCESS_MAX_LISTENED];
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        process *child = owners[used] = children[i];
        for (int end = 0; child && end < PIPES; end++) {
            bool idle = end == INPUT && child->unsent == 0;
            watched[used][end] = (struct pollfd){.fd = idle ? -1 : child->ends[end],
                                                 .events = end == INPUT ? POLLOUT : POLLIN};
        }
        used += child != NULL;
    }
    int wait_ms = (int)ceil(fmin(fmax(1000 * seconds, 0), LONGEST_WAIT_MS));
    if (poll(watched[0], (nfds_t)(used * PIPES), wait_ms) <= 0) {
        return;
    }
    for (size_t i = 0; i < used; i++) {
        for (int channel = 0; channel < PROCESS_CHANNELS; channel++) {
            if (watched[i][channel].revents) {
                drain(owners[i], (process_channel)channel);
            }
        }
        // Reading comes first, so that what was written before a request is seen to be so.
        if (watched[i][INPUT].revents && !watched[i][PROCESS_ANSWER].revents) {
            feed(owners[i]);
        }
    }
}

bool process_has_hung_up(const process *child) {
    return child->refuses_input ||
           (child->ends[PROCESS_ANSWER] < 0 && child->ends[PROCESS_OUTPUT] < 0);
}

bool process_has_news(process *child) {
    struct pollfd ends[] = {{.fd = child->ends[PROCESS_ANSWER], .events = POLLIN},
                            {.fd = child->ends[PROCESS_OUTPUT], .events = 0}};
    return poll(ends, PROCESS_CHANNELS, 0) != 0;
}

process_ending process_end(process *child, double seconds) {
    close_end(&child->ends[INPUT]);
    int status = 0;
    bool ended = false;
    for (double last = platform_seconds() + seconds; !ended && platform_seconds() < last;) {
        pid_t found = waitpid(child->id, &status, isinf(seconds) ? 0 : WNOHANG);
        ended = found > 0 || (found < 0 && errno != EINTR);
        poll(NULL, 0, ended ? 0 : 1);
    }
    if (!ended) {
        kill(child->id, SIGKILL);
        child_wait(child->id);
    }
    close_ends(child->ends);
    free(child);
    return ended ? ending_of(status) : (process_ending){.killed = true, .status = -1};
}

// ---- In a worker

bool process_is_worker(int argc, char **argv) {
    (void)argc;
    (void)argv;
    return false;
}

bool process_receive(void *bytes, size_t size) {
    (void)bytes;
    return size == 0;
}

bool process_answer(const void *bytes, size_t size) {
    for (size_t sent = 0; sent < size;) {
        ssize_t put = write(answer_end, (const char *)bytes + sent, size - sent);
        if (put < 0 && errno != EINTR) {
            return false;
        }
        sent += put > 0 ? (size_t)put : 0;
    }
    return true;
}
