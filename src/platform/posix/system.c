#define _DARWIN_C_SOURCE // NOLINT(bugprone-reserved-identifier): for ru_maxrss.
#include "platform/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#if defined(__GLIBC__)
#include <malloc.h>
#elif defined(__APPLE__)
#include <mach-o/dyld.h>
#endif

static const char *program_name = "";

// The next file or pipe would take the number of a standard stream that was left closed. What holds
// the number instead is opened the wrong way round, so that using the stream still fails.
static void reserve_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

char **platform_begin(int count, platform_char **arguments) {
    program_name = count > 0 ? arguments[0] : "";
#ifdef __GLIBC__
    // Left to adapt, glibc keeps the old copy of each array that grows: a third of a world's
    // memory.
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);
#endif
    reserve_standard_streams();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return arguments;
}

const char *platform_variable(const char *name) { return getenv(name); }

bool platform_is_terminal(FILE *stream) {
#ifdef __EMSCRIPTEN__
    (void)stream;
    return false; // Its isatty() holds of files and pipes too.
#else
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
#endif
}

double platform_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

uint64_t platform_peak_memory(void) {
#if defined(__EMSCRIPTEN__)
    return (uint64_t)__builtin_wasm_memory_size(0) << 16; // It only grows, by pages of 64 KiB.
#else
    struct rusage usage;
    uint64_t peak = getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss : 0;
#if defined(__APPLE__)
    return peak;
#else
    return peak * 1024;
#endif
#endif
}

static char *own_path(void) {
#if defined(__linux__)
    return realpath("/proc/self/exe", NULL);
#elif defined(__APPLE__)
    char path[PATH_MAX];
    uint32_t size = sizeof path;
    return _NSGetExecutablePath(path, &size) == 0 ? realpath(path, NULL) : NULL;
#else
    return strchr(program_name, '/') ? realpath(program_name, NULL) : NULL;
#endif
}

char *platform_own_folder(void) {
    char *path = own_path();
    if (path) {
        *strrchr(path, '/') = '\0';
    }
    return path;
}

const void *platform_load(const char *path, const char *symbol, const char **fault) {
#ifdef __EMSCRIPTEN__
    (void)path;
    (void)symbol;
    *fault = "WebAssembly loads no shared objects";
    return NULL;
#else
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *fault = library ? NULL : dlerror();
    return library ? dlsym(library, symbol) : NULL;
#endif
}
