#include "platform/windows/wide.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

// What lifts the limit of MAX_PATH, before a drive and in place of a share's two backslashes.
#define LONG_DRIVE L"\\\\?\\"
#define LONG_SHARE L"\\\\?\\UNC\\"

enum { LONGEST_PLAIN_PATH = MAX_PATH - 13 }; // A folder's must leave room for an 8.3 name.

int wide_last_error(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_INVALID_NAME: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION: return EACCES;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT: return ENOMEM;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH: return ENOEXEC;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_TOO_MANY_OPEN_FILES: return EMFILE;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
    default: return EIO;
    }
}

// Room for what a call of Windows has just measured; a count of 0 means that it failed.
static void *allocate(size_t count, size_t size) {
    int error = count == 0 ? wide_last_error() : ENOMEM;
    void *room = count == 0 ? NULL : calloc(count, size);
    if (!room) {
        errno = error;
    }
    return room;
}

wchar_t *wide_from_utf8(const char *string) {
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, string, -1, NULL, 0);
    wchar_t *wide = allocate((size_t)count, sizeof *wide);
    if (wide) {
        MultiByteToWideChar(CP_UTF8, 0, string, -1, wide, count);
    }
    return wide;
}

char *wide_to_utf8(const wchar_t *string) {
    int count = WideCharToMultiByte(CP_UTF8, 0, string, -1, NULL, 0, NULL, NULL);
    char *narrow = allocate((size_t)count, sizeof *narrow);
    if (narrow) {
        WideCharToMultiByte(CP_UTF8, 0, string, -1, narrow, count, NULL, NULL);
    }
    return narrow;
}

wchar_t *wide_join(const wchar_t *const *parts) {
    size_t count = 1;
    for (const wchar_t *const *part = parts; *part; part++) {
        count += wcslen(*part);
    }
    wchar_t *whole = allocate(count, sizeof *whole);
    for (wchar_t *end = whole; whole && *parts; end += wcslen(*parts++)) {
        wmemcpy(end, *parts, wcslen(*parts));
    }
    return whole;
}

static bool begins(const wchar_t *string, const wchar_t *start) {
    return wcsncmp(string, start, wcslen(start)) == 0;
}

wchar_t *wide_from_path(const char *path) {
    wchar_t *given = wide_from_utf8(path);
    if (!given) {
        return NULL;
    }
    DWORD count = GetFullPathNameW(given, 0, NULL, NULL);
    wchar_t *full = allocate(count, sizeof *full);
    if (full) {
        GetFullPathNameW(given, count, full, NULL);
    }
    free(given);
    if (!full || wcslen(full) <= LONGEST_PLAIN_PATH || begins(full, LONG_DRIVE)) {
        return full;
    }
    bool shared = begins(full, L"\\\\");
    wchar_t *lifted = wide_join(
        (const wchar_t *[]){shared ? LONG_SHARE : LONG_DRIVE, shared ? full + 2 : full, NULL});
    free(full);
    return lifted;
}

char *wide_to_path(const wchar_t *path) {
    bool shared = begins(path, LONG_SHARE);
    size_t skipped = shared                     ? wcslen(LONG_SHARE) - 2
                     : begins(path, LONG_DRIVE) ? wcslen(LONG_DRIVE)
                                                : 0;
    char *narrow = wide_to_utf8(path + skipped);
    for (char *at = narrow; at && *at; at++) {
        if (*at == '\\' || (shared && at == narrow)) {
            *at = '/';
        }
    }
    return narrow;
}
