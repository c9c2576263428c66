// Files and folders, as each system has them. Paths are UTF-8, and files are plain bytes.
#ifndef PLATFORM_FILES_H
#define PLATFORM_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Each function that returns an int gives 0, or an errno value.

// ---- Paths

// What may stand between the parts of a path. A slash always may.
#ifdef _WIN32
#define PLATFORM_SEPARATORS "/\\"
#else
#define PLATFORM_SEPARATORS "/"
#endif

// The length of the root with which an absolute path begins: "/", "C:/" or "//host/share/". 0 for a
// relative path.
size_t platform_root_length(const char *path);

// The absolute path without links, with slashes, for the caller to free. Null sets errno.
char *platform_real_path(const char *path);

// ---- What is there

typedef enum file_kind { FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL } file_kind;

// The same for each name of one file.
typedef struct file_id {
    uint64_t device, index;
} file_id;

static inline bool file_id_equal(file_id a, file_id b) {
    return a.device == b.device && a.index == b.index;
}

typedef struct file_status {
    file_kind kind;
    file_id id;
    uint64_t size;
} file_status;

// These follow links. On failure the kind is FILE_SPECIAL.
int platform_status(const char *path, file_status *out);
int platform_stream_status(FILE *stream, file_status *out);

static inline bool platform_exists(const char *path) {
    return platform_status(path, &(file_status){0}) == 0;
}

static inline bool platform_is_file(const char *path) {
    file_status status;
    return platform_status(path, &status) == 0 && status.kind == FILE_REGULAR;
}

// Whether the name is taken, if only by a link that leads nowhere.
bool platform_has_entry(const char *path);

// Whether writing to this file is writing to standard output.
bool platform_is_standard_output(const file_status *status);

int platform_may_write(const char *path);

// Calls `visit` with the name of each entry but "." and "..", in no order.
int platform_list_folder(const char *path, void (*visit)(void *context, const char *name),
                         void *context);

// ---- Reading and writing

typedef enum file_access {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_CREATE, // To write a new file; EEXIST if there is one.
} file_access;

// No program that this one starts inherits the stream.
int platform_open(FILE **out, const char *path, file_access wanted);

void platform_copy_permissions(FILE *to, const char *from);

// Puts what has been flushed on the disk.
int platform_sync(FILE *stream);

// Renames a file, in one step, over whatever has that name.
int platform_replace(const char *from, const char *to);

int platform_remove(const char *path);

// It is no fault if the name is taken.
int platform_make_folder(const char *path);

// ---- Temporary files

// For names that no other process picks.
uint32_t platform_process_id(void);

// Puts `to` in the place of `from` among the temporary files. Null is a free place. A path must
// last for as long as it is listed.
void platform_list_temporary(const char *from, const char *to);

// From now on an interrupt removes those files before it ends the process.
void platform_guard_temporaries(void);

#endif
