#include "platform/windows/child.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_PATH = 32768 };

int child_start(child_job *out, const wchar_t *program, wchar_t *command_line,
                const HANDLE streams[3]) {
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (!job) {
        return wide_last_error();
    }
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = streams[0],
                          .hStdOutput = streams[1],
                          .hStdError = streams[2]};
    PROCESS_INFORMATION made;
    fflush(NULL);
    // It is held until it is in the job, so that nothing that it starts is left out.
    if (!CreateProcessW(program, command_line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
                        &start, &made)) {
        int error = wide_last_error();
        CloseHandle(job);
        return error;
    }
    AssignProcessToJobObject(job, made.hProcess);
    ResumeThread(made.hThread);
    CloseHandle(made.hThread);
    *out = (child_job){made.hProcess, job};
    return 0;
}

DWORD child_milliseconds(double seconds) {
    return 1000 * seconds < INFINITE - 1 ? (DWORD)ceil(fmax(1000 * seconds, 0)) : INFINITE;
}

// A process that an exception ends has the exception's code for its status.
static process_ending ending_of(DWORD code) {
    static const struct {
        DWORD code;
        const char *name;
    } causes[] = {{EXCEPTION_ACCESS_VIOLATION, "Access violation"},
                  {EXCEPTION_STACK_OVERFLOW, "Stack overflow"},
                  {EXCEPTION_ILLEGAL_INSTRUCTION, "Illegal instruction"},
                  {EXCEPTION_INT_DIVIDE_BY_ZERO, "Division by zero"},
                  {EXCEPTION_BREAKPOINT, "Breakpoint"},
                  {CONTROL_C_EXIT, "Interrupt"}};
    if (code < ERROR_SEVERITY_WARNING || code > MAXDWORD - MAXBYTE) { // As from exit(-1).
        return (process_ending){.status =
                                    (int)(code < ERROR_SEVERITY_WARNING ? code : code & 0xFF)};
    }
    process_ending ending = {.status = -1};
    (void)snprintf(ending.crash, sizeof ending.crash, "Exception 0x%08lX", code);
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
        if (causes[i].code == code) {
            (void)snprintf(ending.crash, sizeof ending.crash, "%s", causes[i].name);
        }
    }
    return ending;
}

process_ending child_end(child_job child, double seconds) {
    bool ended = seconds > 0 &&
                 WaitForSingleObject(child.process, child_milliseconds(seconds)) == WAIT_OBJECT_0;
    if (!ended) {
        TerminateJobObject(child.job, EXIT_FAILURE);
        TerminateProcess(child.process, EXIT_FAILURE); // In case that it could not join the job.
        WaitForSingleObject(child.process, INFINITE);
    }
    DWORD code = EXIT_FAILURE;
    GetExitCodeProcess(child.process, &code);
    CloseHandle(child.process);
    CloseHandle(child.job);
    return ended ? ending_of(code) : (process_ending){.killed = true, .status = -1};
}

wchar_t *child_own_program(void) {
    wchar_t *path = calloc(LONGEST_PATH, sizeof *path);
    if (path && GetModuleFileNameW(NULL, path, LONGEST_PATH) == 0) {
        int error = wide_last_error();
        free(path);
        errno = error;
        return NULL;
    }
    return path;
}
