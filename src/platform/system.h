// This process and the machine that it runs on.
#ifndef PLATFORM_SYSTEM_H
#define PLATFORM_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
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

// On Windows only wmain() gets the arguments that the system's code page cannot spell.
#ifdef _WIN32
#define PLATFORM_MAIN wmain
typedef wchar_t platform_char;
#else
#define PLATFORM_MAIN main
typedef char platform_char;
#endif

// Call it first. It returns the arguments in UTF-8, or null if there is no memory. From then on the
// standard streams carry plain bytes, and a closed pipe or a limit on file sizes is a failed write.
char **platform_begin(int count, platform_char **arguments);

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
