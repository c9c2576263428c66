#include "harness/user_test.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

// What a shell exits with if it cannot run a command, cannot find it, or sees it die by signal 0.
enum { SHELL_CANNOT_RUN = 126, SHELL_NOT_FOUND = 127, SHELL_SIGNALLED = 128 };

static void spell_script(const char *command, text *script) {
    bool placed = strstr(command, "{}") || strstr(command, "$1");
    for (const char *mark; (mark = strstr(command, "{}")); command = mark + 2) {
        text_format(script, "%.*s\"$1\"", (int)(mark - command), command);
    }
    text_format(script, "%s%s", command, placed ? "" : " \"$1\"");
}

// In a process group of its own, so that all that it starts can be ended with it.
static _Noreturn void be_shell(const char *script, const char *path) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setpgid(0, 0);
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

static symptom run_script(const char *script, const char *path, double timeout) {
    double started = monotonic_seconds();
    pid_t shell = fork();
    if (shell == 0) {
        be_shell(script, path);
    }
    if (shell < 0) {
        return unchecked(strerror(errno));
    }
    setpgid(shell, shell);
    int status = 0;
    while (waitpid(shell, &status, WNOHANG) == 0) {
        if (timeout > 0 && monotonic_seconds() > started + timeout) {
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

symptom user_test_ask(const char *command, const scene *subject, double timeout) {
    const char *temporaries = getenv("TMPDIR");
    text folder = {0}, path = {0}, script = {0};
    text_format(&folder, "%s/physsim-XXXXXX", temporaries && temporaries[0] ? temporaries : "/tmp");
    int error = folder.failed ? ENOMEM : mkdtemp(folder.data) ? 0 : errno;
    symptom found = unchecked(strerror(error));
    if (!error) {
        text_format(&path, "%s/scene.json", folder.data);
        spell_script(command, &script);
        error = path.failed || script.failed ? ENOMEM : scene_save(subject, path.data);
        found = error ? unchecked(strerror(error)) : run_script(script.data, path.data, timeout);
        unlink(text_string(&path));
        rmdir(folder.data);
    }
    text_free(&folder);
    text_free(&path);
    text_free(&script);
    return found;
}
