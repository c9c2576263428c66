#include "harness/user_test.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

// What a shell exits with if it cannot run a command, cannot find it, or sees it die by signal 0.
enum { SHELL_CANNOT_RUN = 126, SHELL_NOT_FOUND = 127, SHELL_SIGNALLED = 128 };

enum { OPEN_FOLDERS = 16 }; // At once, while a test's files are removed.

static const int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

// Each {} becomes "$1", outside whatever quotes it stands in.
static void spell_script(const char *command, text *script) {
    char quote[2] = "";
    for (const char *at = command; *at; at++) {
        if (at[0] == '{' && at[1] == '}') {
            text_format(script, "%s\"$1\"%s", quote, quote);
            at++;
            continue;
        }
        if (*at == '\\' && at[1] && quote[0] != '\'') {
            text_add_char(script, *at++);
        } else if (*at == quote[0]) {
            quote[0] = '\0';
        } else if (!quote[0] && (*at == '"' || *at == '\'')) {
            quote[0] = *at;
        }
        text_add_char(script, *at);
    }
    text_add(script, strstr(command, "{}") || strstr(command, "$1") ? "" : " \"$1\"");
}

// ---- Interrupts, which wait until the test is ended and its files are gone

// Returns the mask as it was.
static sigset_t hold_interrupts(void) {
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            sigaddset(&held, interrupts[i]);
        }
    }
    sigprocmask(SIG_BLOCK, &held, &before);
    return before;
}

static bool is_interrupted(const sigset_t *before) {
    sigset_t waiting;
    sigpending(&waiting);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        if (sigismember(&waiting, interrupts[i]) && !sigismember(before, interrupts[i])) {
            return true;
        }
    }
    return false;
}

// ---- The test

// In a process group of its own, so that all that it starts can be ended with it.
static _Noreturn void be_shell(const char *script, const char *path, const sigset_t *mask) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, mask, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    int nowhere = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && nowhere >= 0; stream++) {
        dup2(nowhere, stream);
    }
    execl("/bin/sh", "sh", "-c", script, "sh", path, (char *)NULL);
    _exit(SHELL_CANNOT_RUN);
}

static symptom unchecked(const char *why) {
    return symptom_make(SYMPTOM_UNCHECKED, 0, VERDICT_NO_FRAME, "cannot run the test: %s", why);
}

static symptom run_script(const char *script, const char *path, double timeout,
                          const sigset_t *mask) {
    double started = monotonic_seconds();
    pid_t shell = fork();
    if (shell == 0) {
        be_shell(script, path, mask);
    }
    if (shell < 0) {
        return unchecked(strerror(errno));
    }
    setpgid(shell, shell);
    int status = 0;
    while (waitpid(shell, &status, WNOHANG) == 0) {
        if (is_interrupted(mask) || (timeout > 0 && monotonic_seconds() > started + timeout)) {
            kill(-shell, SIGKILL);
            waitpid(shell, &status, 0);
            return symptom_make(SYMPTOM_HANG, 0, VERDICT_NO_FRAME, "the test timed out after %g s",
                                timeout);
        }
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
    int code = WIFSIGNALED(status) ? SHELL_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    if (code == SHELL_CANNOT_RUN || code == SHELL_NOT_FOUND) {
        return unchecked("the shell cannot find or run the command");
    }
    symptom found = symptom_make(SYMPTOM_COMMAND, (uint32_t)code, VERDICT_NO_FRAME,
                                 "the test exits with status %d", code);
    found.seconds = monotonic_seconds() - started;
    return found;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    (void)remove(path);
    return 0;
}

symptom user_test_ask(const char *command, const scene *subject, double timeout) {
    sigset_t mask = hold_interrupts();
    const char *temporaries = getenv("TMPDIR");
    text folder = {0}, path = {0}, script = {0};
    text_format(&folder, "%s/physsim-XXXXXX", temporaries && temporaries[0] ? temporaries : "/tmp");
    int error = folder.failed ? ENOMEM : mkdtemp(folder.data) ? 0 : errno;
    symptom found = unchecked(strerror(error));
    if (!error) {
        text_format(&path, "%s/scene.json", folder.data);
        spell_script(command, &script);
        error = path.failed || script.failed ? ENOMEM : scene_save(subject, path.data);
        found =
            error ? unchecked(strerror(error)) : run_script(script.data, path.data, timeout, &mask);
        nftw(folder.data, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    }
    text_free(&folder);
    text_free(&path);
    text_free(&script);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return found;
}
