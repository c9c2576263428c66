#include "platform/system.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

#include "platform/windows/child.h"

#include <psapi.h>

enum { MESSAGE_SIZE = 256, WHOLE_MACHINE = 10000 }; // A job's rate of CPU time is out of this.

static UINT code_page_before;

static void restore_code_page(void) { SetConsoleOutputCP(code_page_before); }

static char **narrow_arguments(int count, wchar_t **wide) {
    static char **arguments; // They last as long as the process.
    arguments = calloc((size_t)count + 1, sizeof *arguments);
    for (int i = 0; arguments && i < count; i++) {
        if ((arguments[i] = wide_to_utf8(wide[i])) == NULL) {
            return NULL;
        }
    }
    return arguments;
}

char **platform_begin(int count, platform_char **arguments) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    // A crash, here or in a child, must not wait for someone to close a window.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    code_page_before = GetConsoleOutputCP();
    if (code_page_before != CP_UTF8 && SetConsoleOutputCP(CP_UTF8)) {
        atexit(restore_code_page);
    }
    return narrow_arguments(count, arguments);
}

const char *platform_variable(const char *name) {
    static char *value;
    free(value);
    wchar_t *wide_name = wide_from_utf8(name);
    const wchar_t *wide = wide_name ? _wgetenv(wide_name) : NULL;
    value = wide ? wide_to_utf8(wide) : NULL;
    free(wide_name);
    return value;
}

bool platform_is_terminal(FILE *stream) {
    HANDLE console = (HANDLE)_get_osfhandle(_fileno(stream)); // NOLINT(performance-no-int-to-ptr)
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

double platform_seconds(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double)count.QuadPart / (double)frequency.QuadPart;
}

// A container's quota is a hard cap on its job.
uint32_t platform_count_cores(void) {
    DWORD_PTR allowed = 0, present;
    uint32_t all = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    uint32_t cores = allowed ? (uint32_t)__builtin_popcountll(allowed) : all;
    JOBOBJECT_CPU_RATE_CONTROL_INFORMATION rate;
    if (QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &rate, sizeof rate,
                                  NULL) &&
        (rate.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP)) {
        uint32_t quota = (all * rate.CpuRate + WHOLE_MACHINE - 1) / WHOLE_MACHINE;
        cores = quota < cores ? quota : cores;
    }
    return cores > 0 ? cores : 1;
}

uint64_t platform_peak_memory(void) {
    PROCESS_MEMORY_COUNTERS counters;
    return K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters)
               ? counters.PeakWorkingSetSize
               : 0;
}

char *platform_own_folder(void) {
    wchar_t *program = child_own_program();
    char *path = program ? wide_to_path(program) : NULL;
    free(program);
    if (path) {
        *strrchr(path, '/') = '\0';
    }
    return path;
}

static const char *why_not_loaded(DWORD error) {
    static char message[MESSAGE_SIZE];
    switch (error) {
    case ERROR_MOD_NOT_FOUND: return "a DLL that it needs is missing";
    case ERROR_PROC_NOT_FOUND: return "a DLL that it needs lacks a function";
    case ERROR_BAD_EXE_FORMAT: return "it is not a DLL for 64-bit Windows";
    default:
        (void)snprintf(message, sizeof message, "Windows cannot load it (error %lu)", error);
        return message;
    }
}

const void *platform_load(const char *path, const char *symbol, const char **fault) {
    wchar_t *wide = wide_from_path(path);
    // The DLLs that it needs are sought beside it, and not in the working directory.
    DWORD places = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    HMODULE library = wide ? LoadLibraryExW(wide, NULL, places) : NULL;
    *fault = library ? NULL : wide ? why_not_loaded(GetLastError()) : strerror(errno);
    free(wide);
    return library ? (const void *)GetProcAddress(library, symbol) : NULL;
}
