#include "engine/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { MAX_LINE = 256 << 20, READ_SIZE = 64 << 10, MAX_QUOTE = 120, CANNOT_RUN = 127 };

// How long a program may take to exit once its input is closed (s).
#define GRACE 10.0

// ---- Files

const void *system_load(const char *path, const char *symbol, text *fault) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *found = library ? dlsym(library, symbol) : NULL;
    if (!library) {
        text_add(fault, dlerror());
    } else if (!found) {
        text_format(fault, "it does not define %s", symbol);
    }
    return found;
}

bool system_own_folder(text *out) {
    char *path = realpath("/proc/self/exe", NULL);
    if (!path) {
        return false;
    }
    text_add_bytes(out, path, (size_t)(strrchr(path, '/') - path));
    free(path);
    return true;
}

bool system_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

// ---- Processes

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// On Linux the child gets `farewell` when its parent ends, however that happens.
static pid_t fork_tied(int farewell) {
    signal(SIGCHLD, SIG_DFL); // If it were ignored, there would be no status to wait for.
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
#ifdef __linux__
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, farewell);
    }
#endif
    if (child == 0 && getppid() != parent) {
        _exit(EXIT_FAILURE);
    }
    return child;
}

static int wait_for(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

bool system_continue_in_child(int *status, text *cause) {
    pid_t child = fork_tied(SIGTERM);
    if (child <= 0) {
        return true; // Without a child the work can still be done, unguarded.
    }
    int ending = wait_for(child);
    *status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
    if (WIFSIGNALED(ending)) {
        text_add(cause, strsignal(WTERMSIG(ending)));
    }
    return false;
}

// ---- Programs behind pipes

// Waits up to `seconds` for the program to end, and then ends it. False unless it exited with 0.
static bool reap(child_program *child, double seconds, text *how) {
    pid_t process = (pid_t)child->process;
    close(child->input);
    int status = 0;
    bool ended = false;
    for (double last = now() + seconds; !ended && now() < last;) {
        ended = waitpid(process, &status, WNOHANG) != 0;
        poll(NULL, 0, ended ? 0 : 1);
    }
    if (!ended) {
        kill(process, SIGKILL);
        wait_for(process);
        text_add(how, "did not exit");
    } else if (WIFSIGNALED(status)) {
        text_format(how, "died: %s", strsignal(WTERMSIG(status)));
    } else {
        text_format(how, "exited with status %d", WEXITSTATUS(status));
    }
    close(child->output);
    text_free(&child->unread);
    child->process = 0;
    return ended && status == 0;
}

static bool abandon(child_program *child) {
    text ignored = {0};
    reap(child, 0, &ignored);
    text_free(&ignored);
    return false;
}

// Another engine's program must not inherit an end, or this one would never see its input close.
static bool open_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

bool system_start(child_program *out, const char *path, text *fault) {
    int input[2] = {-1, -1}, output[2] = {-1, -1};
    pid_t process =
        access(path, X_OK) == 0 && open_pipe(input) && open_pipe(output) ? fork_tied(SIGKILL) : -1;
    int error = errno;
    if (process == 0) {
        signal(SIGPIPE, SIG_DFL);
        if (dup2(input[0], STDIN_FILENO) >= 0 && dup2(output[1], STDOUT_FILENO) >= 0) {
            execl(path, path, (char *)NULL);
        }
        perror(path);
        _exit(CANNOT_RUN);
    }
    close(input[0]);
    close(output[1]);
    if (process < 0) {
        close(input[1]);
        close(output[0]);
        text_format(fault, "cannot be run: %s", strerror(error));
        return false;
    }
    fcntl(input[1], F_SETFL, O_NONBLOCK);
    *out = (child_program){.process = process, .input = input[1], .output = output[0]};
    return true;
}

// False if the program has closed its end.
static bool transfer(child_program *child, const text *request, size_t *sent, int wait_ms) {
    struct pollfd ends[] = {{.fd = child->output, .events = POLLIN},
                            {.fd = *sent < request->length ? child->input : -1, .events = POLLOUT}};
    if (poll(ends, 2, wait_ms) <= 0) {
        return true;
    }
    if (ends[0].revents) {
        char bytes[READ_SIZE];
        ssize_t got = read(child->output, bytes, sizeof bytes);
        text_add_bytes(&child->unread, bytes, got > 0 ? (size_t)got : 0);
        return got > 0 || (got < 0 && errno == EINTR);
    }
    ssize_t put = write(child->input, request->data + *sent, request->length - *sent);
    *sent += put > 0 ? (size_t)put : 0;
    return put >= 0 || errno == EINTR || errno == EAGAIN;
}

bool system_exchange(child_program *child, const text *request, text *line, double seconds,
                     text *fault) {
    text *unread = &child->unread;
    double last = now() + seconds;
    const char *end;
    size_t sent = 0;
    for (size_t searched = 0;
         !(end = memchr(text_string(unread) + searched, '\n', unread->length - searched));) {
        searched = unread->length;
        if (unread->failed || unread->length > MAX_LINE) {
            text_add(fault, "wrote a line of over 256 MiB");
            return abandon(child);
        }
        if (now() > last) {
            text_format(fault, "gave no answer for %g s; does it flush each line?", seconds);
            return abandon(child);
        }
        if (!transfer(child, request, &sent, 100)) {
            reap(child, GRACE, fault);
            return false;
        }
    }
    size_t length = (size_t)(end - unread->data);
    // Taken for the answer, it would put every later one out of step.
    if (sent < request->length) {
        text_format(fault, "had already written a line that nothing asked for: \"%.*s\"",
                    (int)(length < MAX_QUOTE ? length : MAX_QUOTE), unread->data);
        return abandon(child);
    }
    text_truncate(line, 0);
    text_add_bytes(line, unread->data, length);
    memmove(unread->data, end + 1, unread->length - length - 1);
    text_truncate(unread, unread->length - length - 1);
    return true;
}

bool system_stop(child_program *child, text *fault) {
    return child->process == 0 || reap(child, GRACE, fault);
}
