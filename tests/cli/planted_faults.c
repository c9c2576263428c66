// Preloaded into physsim by test_isolation.py: opening a scene with one of these words in its name
// sets off that fault, so that the product needs no hook for it.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void set_off(const char *path) {
    if (strstr(path, "/crash.json")) {
        raise(SIGSEGV);
    }
    if (strstr(path, "/quit.json")) {
        _exit(0);
    }
    while (strstr(path, "/hang.json")) {
        pause();
    }
    // Many blocks, since a stale copy of a pointer on the stack would hide a single one.
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
    for (int i = 0; i < 100 && strstr(path, "/leak.json"); i++) {
        char *volatile lost = malloc(64);
        lost[0] = 0;
    }
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    set_off(path);
    return openat(AT_FDCWD, path, flags, mode);
}
