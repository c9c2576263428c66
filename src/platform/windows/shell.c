#include "platform/shell.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <wchar.h>

#include "platform/system.h"
#include "platform/windows/child.h"

enum { NOT_FOUND = 9009, NAME_SIZE = 48, NAME_ATTEMPTS = 1000, GLANCE_MS = 50 };

static atomic_bool interrupted;

static BOOL WINAPI note_interrupt(DWORD event) {
    (void)event;
    interrupted = true;
    return TRUE;
}

char *shell_enter(void) {
    wchar_t path[MAX_PATH + 1 + NAME_SIZE];
    DWORD length = GetTempPathW(MAX_PATH + 1, path);
    int error = length == 0 || length > MAX_PATH ? ENOENT : EEXIST;
    for (int attempt = 0; error == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        swprintf(path + length, NAME_SIZE, L"physsim-%lu-%d", GetCurrentProcessId(), attempt);
        error = CreateDirectoryW(path, NULL) ? 0 : wide_last_error();
    }
    if (error) {
        errno = error;
        return NULL;
    }
    char *folder = wide_to_path(path);
    if (folder) {
        SetConsoleCtrlHandler(note_interrupt, TRUE);
    } else {
        RemoveDirectoryW(path);
    }
    return folder;
}

// A link is removed, and not followed.
static void remove_tree(const wchar_t *path, DWORD attributes) {
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY)) {
        DeleteFileW(path);
        return;
    }
    wchar_t *pattern = wide_join((const wchar_t *[]){path, L"\\*", NULL});
    WIN32_FIND_DATAW entry;
    HANDLE search = pattern && !(attributes & FILE_ATTRIBUTE_REPARSE_POINT)
                        ? FindFirstFileW(pattern, &entry)
                        : INVALID_HANDLE_VALUE;
    free(pattern);
    if (search != INVALID_HANDLE_VALUE) {
        do {
            wchar_t *inner = wide_join((const wchar_t *[]){path, L"\\", entry.cFileName, NULL});
            if (inner && wcscmp(entry.cFileName, L".") != 0 &&
                wcscmp(entry.cFileName, L"..") != 0) {
                remove_tree(inner, entry.dwFileAttributes);
            }
            free(inner);
        } while (FindNextFileW(search, &entry));
        FindClose(search);
    }
    RemoveDirectoryW(path);
}

void shell_leave(char *folder) {
    wchar_t *path = wide_from_path(folder);
    DWORD attributes = path ? GetFileAttributesW(path) : INVALID_FILE_ATTRIBUTES;
    if (attributes != INVALID_FILE_ATTRIBUTES) {
        remove_tree(path, attributes);
    }
    free(path);
    free(folder);
    SetConsoleCtrlHandler(note_interrupt, FALSE);
    if (interrupted) {
        ExitProcess(CONTROL_C_EXIT);
    }
}

// The argument goes in a variable, so that nothing in it is read as a command.
static int start_shell(child_job *out, const wchar_t *script, const wchar_t *argument) {
    wchar_t folder[MAX_PATH] = L"";
    GetSystemDirectoryW(folder, MAX_PATH);
    wchar_t *program = wide_join((const wchar_t *[]){folder, L"\\cmd.exe", NULL});
    wchar_t *line = wide_join((const wchar_t *[]){L"cmd.exe /d /s /c \"", script, L"\"", NULL});
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE nowhere =
        CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                    &inherited, OPEN_EXISTING, 0, NULL);
    int error = program && line && SetEnvironmentVariableW(L"PHYSSIM_SCENE", argument)
                    ? child_start(out, program, line, (HANDLE[]){nowhere, nowhere, nowhere})
                    : ENOMEM;
    CloseHandle(nowhere);
    free(program);
    free(line);
    return error;
}

int shell_run(const char *script, const char *argument, double seconds, int *status) {
    double last = platform_seconds() + seconds;
    wchar_t *wide_script = wide_from_utf8(script);
    wchar_t *wide_argument = wide_script ? wide_from_path(argument) : NULL;
    child_job shell = {0};
    int error = wide_argument ? start_shell(&shell, wide_script, wide_argument) : errno;
    free(wide_script);
    free(wide_argument);
    if (error) {
        return error;
    }
    bool ended = false;
    while (!ended && !interrupted && !(seconds > 0 && platform_seconds() > last)) {
        ended = WaitForSingleObject(shell.process, GLANCE_MS) != WAIT_TIMEOUT;
    }
    *status = child_end(shell, ended ? 1 : 0).status;
    return !ended ? ETIMEDOUT : *status == NOT_FOUND ? ENOEXEC : 0;
}
