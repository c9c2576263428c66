#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/array.h"

enum { READ_CHUNK = 64 << 10, MAX_PENDING = 16, NAME_ATTEMPTS = 1000 };

// The temporary files that a fatal signal must remove. A forked child inherits the table, so each
// entry says whose it is.
static struct {
    _Atomic(const char *) path;
    _Atomic pid_t owner;
} pending[MAX_PENDING];

typedef struct file_identity {
    dev_t device;
    ino_t inode;
} file_identity;

// Every regular file that has been read, by whatever name. Only the command line reads, on one
// thread.
static ARRAY(file_identity) inputs;

static bool is_input(const struct stat *status) {
    for (size_t i = inputs.count; i-- > 0;) {
        if (inputs.items[i].device == status->st_dev && inputs.items[i].inode == status->st_ino) {
            return true;
        }
    }
    return false;
}

static bool note_input(const struct stat *status) {
    return !S_ISREG(status->st_mode) || is_input(status) ||
           ARRAY_PUSH(inputs, (file_identity){status->st_dev, status->st_ino});
}

void file_note_input(const char *path) {
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0) {
        note_input(&status);
    }
}

bool file_is_input(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && is_input(&status);
}

static int read_all(int descriptor, size_t limit, text *out) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return errno;
    }
    if (!note_input(&status)) {
        return ENOMEM;
    }
    size_t expected = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    size_t start = out->length;
    for (size_t total = 0; expected <= limit && total <= limit; total = out->length - start) {
        size_t wanted = total <= expected ? expected - total + 1 : READ_CHUNK;
        if (!text_reserve(out, wanted)) {
            return ENOMEM;
        }
        ssize_t got = read(descriptor, out->data + out->length, wanted);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return got == 0 ? 0 : errno;
        }
        out->length += got > 0 ? (size_t)got : 0;
        out->data[out->length] = '\0';
    }
    return EFBIG;
}

int file_read(const char *path, size_t limit, text *out) {
    if (strcmp(path, "-") == 0) {
        return read_all(STDIN_FILENO, limit, out);
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    int error = read_all(descriptor, limit, out);
    close(descriptor);
    return error;
}

static void remove_pending(int number) {
    for (size_t i = 0; i < MAX_PENDING; i++) {
        const char *path = pending[i].path;
        if (path && pending[i].owner == getpid()) {
            unlink(path);
        }
    }
    (void)raise(number); // The default action is back.
}

// A signal that the program already handles or ignores is left to it.
static void catch_fatal_signals(void) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = remove_pending;
            action.sa_flags = (int)SA_RESETHAND;
            sigaction(fatal[i], &action, NULL);
        }
    }
}

static void replace_pending(const char *from, const char *to) {
    for (size_t i = 0; i < MAX_PENDING; i++) {
        const char *expected = from;
        if (atomic_compare_exchange_strong(&pending[i].path, &expected, to)) {
            pending[i].owner = getpid();
            return;
        }
    }
}

// Opens a new file beside the output's path. `old` describes the file that it is to replace.
static int open_temporary(file_output *output, const struct stat *old) {
    const char *path = output->path.data;
    text name = {0};
    int descriptor = -1;
    int error = EEXIST;
    for (int attempt = 0; error == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        text_truncate(&name, 0);
        text_add_bytes(&name, path, (size_t)(file_base_name(path) - path));
        text_format(&name, ".physsim-%ld-%d.tmp", (long)getpid(), attempt);
        if (name.failed) {
            error = ENOMEM;
            break;
        }
        descriptor = open(name.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        error = descriptor < 0 ? errno : 0;
    }
    if (error != 0) {
        text_free(&name);
        return error;
    }
    output->temporary = name;
    replace_pending(NULL, name.data);
    if (old) {
        fchmod(descriptor, old->st_mode & 0777);
    }
    output->stream = fdopen(descriptor, "w");
    if (!output->stream) {
        close(descriptor);
        return ENOMEM;
    }
    return 0;
}

static bool same_node(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_standard_output(const struct stat *status) {
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && same_node(&standard, status) &&
           (fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static int open_output(file_output *output, const char *path, bool guarded) {
    *output = (file_output){0};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (strcmp(path, "-") == 0 || (exists && is_standard_output(&status))) {
        output->stream = stdout;
        return 0;
    }
    if (path[0] == '\0' || (exists && !S_ISREG(status.st_mode))) {
        output->stream = fopen(path, "w");
        return output->stream ? 0 : errno;
    }
    if (exists && access(path, W_OK) != 0) {
        return errno;
    }
    if (guarded) {
        catch_fatal_signals();
    }
    char *target = exists ? realpath(path, NULL) : NULL; // A link stays a link.
    text_add(&output->path, target ? target : path);
    free(target);
    int error = output->path.failed ? ENOMEM : open_temporary(output, exists ? &status : NULL);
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
        replace_pending(output->temporary.data, NULL);
    }
    text_free(&output->temporary);
    text_free(&output->path);
}

// Otherwise a power cut could leave the new name on a file whose bytes were never written.
static int sync_stream(FILE *stream) {
    if (fflush(stream) != 0) {
        return errno;
    }
    return fsync(fileno(stream)) == 0 || errno == EINVAL ? 0 : errno; // EINVAL: it has no disk.
}

int file_output_commit(file_output *output) {
    int error = output->temporary.data ? sync_stream(output->stream) : 0;
    error = error != 0 ? error : close_stream(output);
    if (error == 0 && output->temporary.data &&
        rename(output->temporary.data, output->path.data) != 0) {
        error = errno;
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
        unlink(output->temporary.data);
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
    char *folder = strdup(path);
    if (!folder) {
        return ENOMEM;
    }
    int error = 0;
    for (char *slash = strchr(folder + strspn(folder, "/"), '/'); slash && error == 0;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        error = mkdir(folder, 0777) == 0 || errno == EEXIST ? 0 : errno;
        *slash = '/';
    }
    free(folder);
    return error;
}

const char *file_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool stat_folder_of(const char *path, struct stat *out) {
    text folder = {0};
    text_format(&folder, "%.*s.", (int)(file_base_name(path) - path), path);
    bool found = !folder.failed && stat(folder.data, out) == 0;
    text_free(&folder);
    return found;
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    if (stat(a, &first) == 0) {
        return S_ISREG(first.st_mode) && stat(b, &second) == 0 && same_node(&first, &second);
    }
    return strcmp(a, "-") != 0 && strcmp(file_base_name(a), file_base_name(b)) == 0 &&
           stat_folder_of(a, &first) && stat_folder_of(b, &second) && same_node(&first, &second);
}

bool file_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    size_t tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

static bool is_under(const char *path, const char *folder) {
    char *root = realpath(folder, NULL);
    size_t length = root ? strlen(root) : 0;
    bool under = root && strncmp(path, root, length) == 0 && (path[length] == '/' || length == 1);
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
