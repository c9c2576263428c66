// Whole files in, and files out that are never left half written.
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include <stdio.h>

#include "platform/files.h"
#include "util/text.h"

// Each function that returns an int gives 0, or an errno value.

// Appends a whole file to `out`; "-" is standard input. EFBIG if it has more than `limit` bytes.
int file_read(const char *path, size_t limit, text *out);

// Makes a file count as an input of this process, as reading it does.
void file_note_input(const char *path);
bool file_is_input(const char *path);

// The same by their identities, to hand them on to another process. False if there is no memory.
const file_id *file_inputs(size_t *count);
bool file_add_input(file_id id);

// A file being written. It takes the place of `path` only once it is committed, and a signal that
// ends the process before then removes it. "-" (standard output), devices and pipes are written in
// place.
typedef struct file_output {
    FILE *stream;
    text path, temporary;
} file_output;

int file_output_open(file_output *output, const char *path);

// Each of these two closes the output. A commit also reports any earlier error on the stream, and
// has the bytes on the disk before the old file goes.
int file_output_commit(file_output *output);
void file_output_discard(file_output *output);

// Writes a whole file through a file_output.
int file_write(const char *path, const void *bytes, size_t size);

// The same inside someone else's program, whose signals are left alone.
int file_write_as_guest(const char *path, const void *bytes, size_t size);

// Makes the folders that would hold `path`.
int file_make_parents(const char *path);

// Whether a path, with its links resolved, lies under `folder`, the working directory or one of
// `roots`: the places from which one file may have another read.
bool file_is_within_reach(const char *real_path, const char *folder, const char *const *roots,
                          size_t root_count);

// Whether two paths lead to one regular file, or would once it was made.
bool file_is_same(const char *a, const char *b);

// Spells each separator in a path as a slash.
void file_use_slashes(char *path);

// What follows the last separator.
const char *file_base_name(const char *path);

// Whether the path ends in `extension`, such as ".json", in any case.
bool file_has_extension(const char *path, const char *extension);

#endif
