#include "util/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "platform/strings.h"
#include "util/array.h"

enum { READ_CHUNK = 64 << 10, NAME_ATTEMPTS = 1000 };

// Every regular file that has been read, by whatever name. Only the command line reads, on one
// thread.
static ARRAY(file_id) inputs;

static bool is_input(file_id id) {
    for (size_t i = inputs.count; i-- > 0;) {
        if (file_id_equal(inputs.items[i], id)) {
            return true;
        }
    }
    return false;
}

const file_id *file_inputs(size_t *count) {
    *count = inputs.count;
    return inputs.items;
}

bool file_add_input(file_id id) { return is_input(id) || ARRAY_PUSH(inputs, id); }

static bool note_input(const file_status *status) {
    return status->kind != FILE_REGULAR || file_add_input(status->id);
}

void file_note_input(const char *path) {
    file_status status;
    if ((strcmp(path, "-") == 0 ? platform_stream_status(stdin, &status)
                                : platform_status(path, &status)) == 0) {
        note_input(&status);
    }
}

bool file_is_input(const char *path) {
    file_status status;
    return platform_status(path, &status) == 0 && is_input(status.id);
}

static int read_all(FILE *stream, size_t limit, text *out) {
    file_status status;
    platform_stream_status(stream, &status); // A stream that has none may still be read.
    if (!note_input(&status)) {
        return ENOMEM;
    }
    uint64_t expected = status.kind == FILE_REGULAR ? status.size : 0;
    size_t start = out->length;
    for (size_t total = 0; expected <= limit && total <= limit; total = out->length - start) {
        size_t wanted = total <= expected ? (size_t)expected - total + 1 : READ_CHUNK;
        if (!text_reserve(out, wanted)) {
            return ENOMEM;
        }
        size_t got = fread(out->data + out->length, 1, wanted, stream);
        out->length += got;
        out->data[out->length] = '\0';
        if (got < wanted) {
            return ferror(stream) ? errno : out->length - start > limit ? EFBIG : 0;
        }
    }
    return EFBIG;
}

int file_read(const char *path, size_t limit, text *out) {
    if (strcmp(path, "-") == 0) {
        return read_all(stdin, limit, out);
    }
    FILE *stream;
    int error = platform_open(&stream, path, ACCESS_READ);
    if (error == 0) {
        error = read_all(stream, limit, out);
        (void)fclose(stream);
    }
    return error;
}

// Opens a new file beside the output's path.
static int open_temporary(file_output *output) {
    const char *path = output->path.data;
    text name = {0};
    int error = EEXIST;
    for (int attempt = 0; error == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        text_truncate(&name, 0);
        text_add_bytes(&name, path, (size_t)(file_base_name(path) - path));
        text_format(&name, ".physsim-%" PRIu32 "-%d.tmp", platform_process_id(), attempt);
        error = name.failed ? ENOMEM : platform_open(&output->stream, name.data, ACCESS_CREATE);
    }
    if (error != 0) {
        text_free(&name);
        return error;
    }
    output->temporary = name;
    platform_list_temporary(NULL, name.data);
    platform_copy_permissions(output->stream, path);
    return 0;
}

static int open_output(file_output *output, const char *path, bool guarded) {
    *output = (file_output){0};
    file_status status;
    bool exists = platform_status(path, &status) == 0;
    if (strcmp(path, "-") == 0 || (exists && platform_is_standard_output(&status))) {
        output->stream = stdout;
        return 0;
    }
    if (path[0] == '\0' || (exists && status.kind != FILE_REGULAR)) {
        return platform_open(&output->stream, path, ACCESS_WRITE);
    }
    int error = exists ? platform_may_write(path) : 0;
    if (error != 0) {
        return error;
    }
    if (guarded) {
        platform_guard_temporaries();
    }
    char *target = exists ? platform_real_path(path) : NULL; // A link stays a link.
    text_add(&output->path, target ? target : path);
    free(target);
    error = output->path.failed ? ENOMEM : open_temporary(output);
    if (error != 0) {
        file_output_discard(output);
    }
    return error;
}

int file_output_open(file_output *output, const char *path) {
    return open_output(output, path, true);
}

static int close_stream(file_output *output) {
    FILE *stream = output->stream;
    output->stream = NULL;
    bool failed = fflush(stream) != 0 || ferror(stream);
    int error = errno;
    if (stream != stdout && fclose(stream) != 0 && !failed) {
        return errno;
    }
    if (!failed) {
        return 0;
    }
    return error != 0 ? error : EIO;
}

static void release(file_output *output) {
    if (output->temporary.data) {
        platform_list_temporary(output->temporary.data, NULL);
    }
    text_free(&output->temporary);
    text_free(&output->path);
}

// Otherwise a power cut could leave the new name on a file whose bytes were never written.
static int sync_stream(FILE *stream) { return fflush(stream) != 0 ? errno : platform_sync(stream); }

int file_output_commit(file_output *output) {
    int error = output->temporary.data ? sync_stream(output->stream) : 0;
    error = error != 0 ? error : close_stream(output);
    if (error == 0 && output->temporary.data) {
        error = platform_replace(output->temporary.data, output->path.data);
    }
    if (error != 0) {
        file_output_discard(output);
    }
    release(output);
    return error;
}

void file_output_discard(file_output *output) {
    if (output->stream) {
        close_stream(output);
    }
    if (output->temporary.data) {
        platform_remove(output->temporary.data);
    }
    release(output);
}

static int write_whole(const char *path, const void *bytes, size_t size, bool guarded) {
    file_output output;
    int error = open_output(&output, path, guarded);
    if (error != 0) {
        return error;
    }
    if (size > 0) {
        (void)fwrite(bytes, 1, size, output.stream); // The commit reports a failure.
    }
    return file_output_commit(&output);
}

int file_write(const char *path, const void *bytes, size_t size) {
    return write_whole(path, bytes, size, true);
}

int file_write_as_guest(const char *path, const void *bytes, size_t size) {
    return write_whole(path, bytes, size, false);
}

int file_make_parents(const char *path) {
    text folder = {0};
    int error = 0;
    for (size_t end = platform_root_length(path); path[end] && error == 0; end++) {
        if (strchr(PLATFORM_SEPARATORS, path[end])) {
            text_add_bytes(&folder, path + folder.length, end - folder.length);
            error = folder.failed ? ENOMEM : platform_make_folder(folder.data);
        }
    }
    text_free(&folder);
    return error;
}

void file_use_slashes(char *path) {
    while ((path = strpbrk(path, PLATFORM_SEPARATORS)) != NULL) {
        *path++ = '/';
    }
}

const char *file_base_name(const char *path) {
    for (const char *mark; (mark = strpbrk(path, PLATFORM_SEPARATORS)) != NULL;) {
        path = mark + 1;
    }
    return path;
}

static bool find_folder_of(const char *path, file_status *out) {
    text folder = {0};
    text_format(&folder, "%.*s.", (int)(file_base_name(path) - path), path);
    bool found = !folder.failed && platform_status(folder.data, out) == 0;
    text_free(&folder);
    return found;
}

bool file_is_same(const char *a, const char *b) {
    file_status first, second;
    if (platform_status(a, &first) == 0) {
        return first.kind == FILE_REGULAR && platform_status(b, &second) == 0 &&
               file_id_equal(first.id, second.id);
    }
    return strcmp(a, "-") != 0 && strcmp(file_base_name(a), file_base_name(b)) == 0 &&
           find_folder_of(a, &first) && find_folder_of(b, &second) &&
           file_id_equal(first.id, second.id);
}

bool file_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    size_t tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

static bool is_under(const char *path, const char *folder) {
    char *root = platform_real_path(folder);
    size_t length = root ? strlen(root) : 0;
    bool under = root && strncmp(path, root, length) == 0 &&
                 (path[length] == '/' || root[length - 1] == '/');
    free(root);
    return under;
}

bool file_is_within_reach(const char *real_path, const char *folder, const char *const *roots,
                          size_t root_count) {
    bool within = is_under(real_path, folder) || is_under(real_path, ".");
    for (size_t i = 0; i < root_count; i++) {
        within |= is_under(real_path, roots[i]);
    }
    return within;
}
