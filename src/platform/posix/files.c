#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int error_if(bool failed) { return failed ? errno : 0; }

size_t platform_root_length(const char *path) { return path[0] == '/'; }

char *platform_real_path(const char *path) { return realpath(path, NULL); }

// ---- What is there

static int describe(int result, const struct stat *found, file_status *out) {
    *out = (file_status){.kind = FILE_SPECIAL};
    if (result != 0) {
        return errno;
    }
    out->kind = S_ISREG(found->st_mode)   ? FILE_REGULAR
                : S_ISDIR(found->st_mode) ? FILE_FOLDER
                                          : FILE_SPECIAL;
    out->id = (file_id){(uint64_t)found->st_dev, (uint64_t)found->st_ino};
    out->size = (uint64_t)found->st_size;
    return 0;
}

int platform_status(const char *path, file_status *out) {
    struct stat found;
    return describe(stat(path, &found), &found, out);
}

int platform_stream_status(FILE *stream, file_status *out) {
    struct stat found;
    return describe(fstat(fileno(stream), &found), &found, out);
}

bool platform_has_entry(const char *path) {
    struct stat found;
    return lstat(path, &found) == 0;
}

bool platform_is_standard_output(const file_status *status) {
    file_status standard;
    return platform_stream_status(stdout, &standard) == 0 &&
           file_id_equal(standard.id, status->id) &&
           (fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

int platform_may_write(const char *path) { return error_if(access(path, W_OK) != 0); }

int platform_list_folder(const char *path, void (*visit)(void *context, const char *name),
                         void *context) {
    DIR *folder = opendir(path);
    if (!folder) {
        return errno;
    }
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            visit(context, entry->d_name);
        }
    }
    int error = errno;
    closedir(folder);
    return error;
}

// ---- Reading and writing

int platform_open(FILE **out, const char *path, file_access wanted) {
    static const int flags[] = {[ACCESS_READ] = O_RDONLY,
                                [ACCESS_WRITE] = O_WRONLY | O_CREAT | O_TRUNC,
                                [ACCESS_CREATE] = O_WRONLY | O_CREAT | O_EXCL};
    *out = NULL;
    int descriptor = open(path, flags[wanted] | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return errno;
    }
    *out = fdopen(descriptor, wanted == ACCESS_READ ? "r" : "w");
    if (*out) {
        return 0;
    }
    close(descriptor);
    if (wanted == ACCESS_CREATE) {
        unlink(path);
    }
    return ENOMEM;
}

void platform_copy_permissions(FILE *to, const char *from) {
    struct stat found;
    if (stat(from, &found) == 0) {
        fchmod(fileno(to), found.st_mode & 0777);
    }
}

int platform_sync(FILE *stream) {
    return error_if(fsync(fileno(stream)) != 0 && errno != EINVAL); // EINVAL: it has no disk.
}

int platform_replace(const char *from, const char *to) { return error_if(rename(from, to) != 0); }

int platform_remove(const char *path) { return error_if(unlink(path) != 0); }

int platform_make_folder(const char *path) {
    return error_if(mkdir(path, 0777) != 0 && errno != EEXIST);
}

// ---- Temporary files

enum { MAX_TEMPORARIES = 16 };

// A forked child inherits the table, so each entry says whose it is.
static struct {
    _Atomic(const char *) path;
    _Atomic pid_t owner;
} temporaries[MAX_TEMPORARIES];

uint32_t platform_process_id(void) { return (uint32_t)getpid(); }

void platform_list_temporary(const char *from, const char *to) {
    for (size_t i = 0; i < MAX_TEMPORARIES; i++) {
        const char *expected = from;
        if (atomic_compare_exchange_strong(&temporaries[i].path, &expected, to)) {
            temporaries[i].owner = getpid();
            return;
        }
    }
}

static void remove_temporaries(int number) {
    for (size_t i = 0; i < MAX_TEMPORARIES; i++) {
        const char *path = temporaries[i].path;
        if (path && temporaries[i].owner == getpid()) {
            unlink(path);
        }
    }
    (void)raise(number); // The default action is back.
}

// A signal that the program already handles or ignores is left to it.
void platform_guard_temporaries(void) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXFSZ};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = remove_temporaries;
            action.sa_flags = (int)SA_RESETHAND;
            sigaction(fatal[i], &action, NULL);
        }
    }
}
