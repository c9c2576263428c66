#include "platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "platform/windows/wide.h"

static int error_if(bool failed) { return failed ? wide_last_error() : 0; }

static HANDLE handle_of(FILE *stream) {
    return (HANDLE)_get_osfhandle(_fileno(stream)); // NOLINT(performance-no-int-to-ptr)
}

// As on other systems, others may read, write, rename and remove the file meanwhile.
static int open_handle(HANDLE *out, const char *path, DWORD rights, DWORD creation, DWORD flags) {
    *out = INVALID_HANDLE_VALUE;
    wchar_t *wide = wide_from_path(path);
    if (!wide) {
        return errno;
    }
    *out = CreateFileW(wide, rights, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       creation, flags, NULL);
    int error = error_if(*out == INVALID_HANDLE_VALUE);
    free(wide);
    return error;
}

// A file or a folder, only to ask about it.
static int look_at(HANDLE *out, const char *path) {
    return open_handle(out, path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

static int act_on(const char *path, BOOL(WINAPI *action)(const wchar_t *path)) {
    wchar_t *wide = wide_from_path(path);
    int error = wide ? error_if(!action(wide)) : errno;
    free(wide);
    return error;
}

// ---- Paths

static bool is_separator(char character) { return character == '/' || character == '\\'; }

size_t platform_root_length(const char *path) {
    if (!is_separator(path[0])) {
        return path[0] && path[1] == ':' && is_separator(path[2]) ? 3 : 0;
    }
    size_t length = 1;
    for (int part = 0; is_separator(path[1]) && part < 3 && path[length]; part++) {
        length += strcspn(path + length, PLATFORM_SEPARATORS);
        length += path[length] != '\0';
    }
    return length;
}

char *platform_real_path(const char *path) {
    HANDLE file;
    int error = look_at(&file, path);
    if (error) {
        errno = error;
        return NULL;
    }
    DWORD count = GetFinalPathNameByHandleW(file, NULL, 0, 0);
    // A device has no final path, nor has a file on some kinds of drive.
    wchar_t *wide = count > 0 ? calloc(count + 1, sizeof *wide) : wide_from_path(path);
    if (wide && count > 0) {
        GetFinalPathNameByHandleW(file, wide, count + 1, 0);
    }
    CloseHandle(file);
    char *real = wide ? wide_to_path(wide) : NULL;
    free(wide);
    return real;
}

// ---- What is there

static int describe(HANDLE file, file_status *out) {
    BY_HANDLE_FILE_INFORMATION found;
    if (GetFileType(file) != FILE_TYPE_DISK) {
        return 0;
    }
    if (!GetFileInformationByHandle(file, &found)) {
        return wide_last_error();
    }
    out->kind = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR;
    out->id = (file_id){found.dwVolumeSerialNumber,
                        (uint64_t)found.nFileIndexHigh << 32 | found.nFileIndexLow};
    out->size = (uint64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow;
    return 0;
}

int platform_status(const char *path, file_status *out) {
    *out = (file_status){.kind = FILE_SPECIAL};
    HANDLE file;
    int error = look_at(&file, path);
    if (!error) {
        error = describe(file, out);
        CloseHandle(file);
    }
    return error;
}

int platform_stream_status(FILE *stream, file_status *out) {
    *out = (file_status){.kind = FILE_SPECIAL};
    return describe(handle_of(stream), out);
}

static BOOL WINAPI has_attributes(const wchar_t *path) {
    return GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES;
}

bool platform_has_entry(const char *path) { return act_on(path, has_attributes) == 0; }

bool platform_is_standard_output(const file_status *status) {
    file_status standard;
    return status->kind == FILE_REGULAR && platform_stream_status(stdout, &standard) == 0 &&
           standard.kind == FILE_REGULAR && file_id_equal(standard.id, status->id);
}

int platform_may_write(const char *path) {
    HANDLE file;
    int error = open_handle(&file, path, GENERIC_WRITE, OPEN_EXISTING, 0);
    if (!error) {
        CloseHandle(file);
    }
    return error;
}

static int visit_entries(const wchar_t *pattern, void (*visit)(void *context, const char *name),
                         void *context) {
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern, &entry);
    if (search == INVALID_HANDLE_VALUE) {
        return error_if(GetLastError() != ERROR_FILE_NOT_FOUND); // A root has not even ".".
    }
    int error = 0;
    do {
        char *name = wide_to_utf8(entry.cFileName);
        error = name ? 0 : errno;
        if (name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            visit(context, name);
        }
        free(name);
    } while (!error && FindNextFileW(search, &entry));
    error = error ? error : error_if(GetLastError() != ERROR_NO_MORE_FILES);
    FindClose(search);
    return error;
}

int platform_list_folder(const char *path, void (*visit)(void *context, const char *name),
                         void *context) {
    wchar_t *folder = wide_from_path(path);
    if (!folder) {
        return errno;
    }
    bool closed = folder[wcslen(folder) - 1] == L'\\';
    wchar_t *pattern = wide_join((const wchar_t *[]){folder, closed ? L"*" : L"\\*", NULL});
    int error = pattern ? visit_entries(pattern, visit, context) : errno;
    free(pattern);
    free(folder);
    return error;
}

// ---- Reading and writing

int platform_open(FILE **out, const char *path, file_access wanted) {
    static const DWORD creations[] = {[ACCESS_READ] = OPEN_EXISTING,
                                      [ACCESS_WRITE] = CREATE_ALWAYS,
                                      [ACCESS_CREATE] = CREATE_NEW};
    *out = NULL;
    bool reading = wanted == ACCESS_READ;
    HANDLE file;
    int error = open_handle(&file, path, reading ? GENERIC_READ : GENERIC_WRITE, creations[wanted],
                            FILE_ATTRIBUTE_NORMAL);
    if (error) {
        file_status status;
        return platform_status(path, &status) == 0 && status.kind == FILE_FOLDER ? EISDIR : error;
    }
    int descriptor =
        _open_osfhandle((intptr_t)file, _O_NOINHERIT | (reading ? _O_RDONLY : _O_WRONLY));
    if (descriptor < 0) {
        CloseHandle(file);
    } else if ((*out = _fdopen(descriptor, reading ? "rb" : "wb")) == NULL) {
        _close(descriptor);
    }
    if (!*out && wanted == ACCESS_CREATE) {
        platform_remove(path);
    }
    return *out ? 0 : EMFILE;
}

// A new file takes them from its folder.
void platform_copy_permissions(FILE *to, const char *from) {
    (void)to;
    (void)from;
}

int platform_sync(FILE *stream) { return error_if(!FlushFileBuffers(handle_of(stream))); }

int platform_replace(const char *from, const char *to) {
    wchar_t *old = wide_from_path(from), *new = old ? wide_from_path(to) : NULL;
    int error = new ? error_if(!MoveFileExW(old, new, MOVEFILE_REPLACE_EXISTING)) : errno;
    free(old);
    free(new);
    return error;
}

int platform_remove(const char *path) { return act_on(path, DeleteFileW); }

static BOOL WINAPI make_folder(const wchar_t *path) { return CreateDirectoryW(path, NULL); }

int platform_make_folder(const char *path) {
    int error = act_on(path, make_folder);
    return error && platform_has_entry(path) ? 0 : error;
}

// ---- Temporary files

enum { MAX_TEMPORARIES = 16 };

static const char *temporaries[MAX_TEMPORARIES];
static SRWLOCK temporaries_lock = SRWLOCK_INIT; // An interrupt comes on a thread of its own.

uint32_t platform_process_id(void) { return GetCurrentProcessId(); }

void platform_list_temporary(const char *from, const char *to) {
    AcquireSRWLockExclusive(&temporaries_lock);
    for (size_t i = 0; i < MAX_TEMPORARIES; i++) {
        if (temporaries[i] == from) {
            temporaries[i] = to;
            break;
        }
    }
    ReleaseSRWLockExclusive(&temporaries_lock);
}

static BOOL WINAPI remove_temporaries(DWORD event) {
    (void)event;
    AcquireSRWLockExclusive(&temporaries_lock);
    for (size_t i = 0; i < MAX_TEMPORARIES; i++) {
        if (temporaries[i]) {
            platform_remove(temporaries[i]);
        }
    }
    ReleaseSRWLockExclusive(&temporaries_lock);
    return FALSE; // The next handler ends the process.
}

void platform_guard_temporaries(void) {
    static bool guarded;
    guarded = guarded || SetConsoleCtrlHandler(remove_temporaries, TRUE);
}
