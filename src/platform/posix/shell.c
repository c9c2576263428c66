#define _DARWIN_C_SOURCE // NOLINT(bugprone-reserved-identifier): for mkdtemp().
#include "platform/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "platform/posix/child.h"
#include "platform/system.h"

// What a shell exits with if it cannot run a command, cannot find it, or sees it die by signal 0.
enum { CANNOT_RUN = 126, NOT_FOUND = 127, SIGNALLED = 128 };

enum { OPEN_FOLDERS = 16 }; // At once, while the files are removed.

static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
enum { INTERRUPT_COUNT = sizeof interrupts / sizeof *interrupts };

static sigset_t mask_before;

static void hold_interrupts(void) {
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < INTERRUPT_COUNT; i++) {
        struct sigaction action;
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            sigaddset(&held, interrupts[i]);
        }
    }
    sigprocmask(SIG_BLOCK, &held, &mask_before);
}

static void release_interrupts(void) { sigprocmask(SIG_SETMASK, &mask_before, NULL); }

static bool is_interrupted(void) {
    sigset_t waiting;
    sigpending(&waiting);
    for (size_t i = 0; i < INTERRUPT_COUNT; i++) {
        if (sigismember(&waiting, interrupts[i]) && !sigismember(&mask_before, interrupts[i])) {
            return true;
        }
    }
    return false;
}

char *shell_enter(void) {
    static const char pattern[] = "/physsim-XXXXXX";
    const char *parent = getenv("TMPDIR");
    parent = parent && parent[0] ? parent : "/tmp";
    char *folder = malloc(strlen(parent) + sizeof pattern);
    if (!folder) {
        return NULL;
    }
    memcpy(stpcpy(folder, parent), pattern, sizeof pattern);
    hold_interrupts();
    if (mkdtemp(folder)) {
        return folder;
    }
    int error = errno;
    release_interrupts();
    free(folder);
    errno = error;
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    (void)remove(path);
    return 0;
}

void shell_leave(char *folder) {
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(folder);
    release_interrupts();
}

// In a process group of its own, so that all that it starts can be ended with it.
static _Noreturn void be_shell(const char *script, const char *argument) {
    setpgid(0, 0);
    release_interrupts();
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    int nowhere = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && nowhere >= 0; stream++) {
        dup2(nowhere, stream);
    }
    execl("/bin/sh", "sh", "-c", script, "sh", argument, (char *)NULL);
    _exit(CANNOT_RUN);
}

int shell_run(const char *script, const char *argument, double seconds, int *status) {
    double last = platform_seconds() + seconds;
    pid_t shell = child_fork(SIGKILL);
    if (shell == 0) {
        be_shell(script, argument);
    }
    if (shell < 0) {
        return errno;
    }
    setpgid(shell, shell);
    int ending = 0;
    while (waitpid(shell, &ending, WNOHANG) == 0) {
        if (is_interrupted() || (seconds > 0 && platform_seconds() > last)) {
            kill(-shell, SIGKILL);
            child_wait(shell);
            return ETIMEDOUT;
        }
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
    *status = WIFSIGNALED(ending) ? SIGNALLED + WTERMSIG(ending) : WEXITSTATUS(ending);
    return *status == CANNOT_RUN || *status == NOT_FOUND ? ENOEXEC : 0;
}
