// This process and the machine that it runs on.
#ifndef PLATFORM_SYSTEM_H
#define PLATFORM_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// The endings of the names of shared objects and programs, and the mark between the folders of a
// search path.
#ifdef _WIN32
#define PLATFORM_LIBRARY_SUFFIX ".dll"
#define PLATFORM_PROGRAM_SUFFIX ".exe"
#define PLATFORM_PATH_MARK ";"
#else
#define PLATFORM_LIBRARY_SUFFIX ".so"
#define PLATFORM_PROGRAM_SUFFIX ""
#define PLATFORM_PATH_MARK ":"
#endif

// Call it first. From then on the arguments are UTF-8, the standard streams carry plain bytes, and
// a closed pipe or a limit on file sizes is a failed write.
void platform_begin(int *argc, char ***argv);

// An environment variable, or null. It lasts until the next call.
const char *platform_variable(const char *name);

// Whether a person reads the stream, on a terminal that takes escape sequences.
bool platform_is_terminal(FILE *stream);

// Seconds since some fixed moment, never going back.
double platform_seconds(void);

// How many cores this process can keep busy, given its affinity and any quota of CPU time.
uint32_t platform_count_cores(void);

// The most memory that this process has held, in bytes; 0 if that is unknown.
uint64_t platform_peak_memory(void);

// The folder of this program, for the caller to free; null if it is unknown.
char *platform_own_folder(void);

// A symbol of a shared object, which stays loaded for good. On failure it is null, and `fault` is
// why the object does not load, or null if it lacks the symbol.
const void *platform_load(const char *path, const char *symbol, const char **fault);

#endif
