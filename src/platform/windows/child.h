// What every kind of child process begins and ends with.
#ifndef PLATFORM_WINDOWS_CHILD_H
#define PLATFORM_WINDOWS_CHILD_H

#include "platform/process.h"
#include "platform/windows/wide.h"

// Closing the job ends the process and all that it has started, even if we are killed.
typedef struct child_job {
    HANDLE process, job;
} child_job;

// `streams` are its standard input, output and error. Returns 0 or an errno value.
int child_start(child_job *out, const wchar_t *program, wchar_t *command_line,
                const HANDLE streams[3]);

// As process_end().
process_ending child_end(child_job child, double seconds);

// The path of this program, for the caller to free. Null sets errno.
wchar_t *child_own_program(void);

// For the calls of Windows that wait.
DWORD child_milliseconds(double seconds);

#endif
