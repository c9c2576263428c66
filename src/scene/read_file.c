// Following a `file`, but only into the folders that a scene may read.
#include <errno.h>

#include "scene/reader.h"
#include "util/file.h"

const char *reader_path_of(reader *in, const cJSON *value) {
    const char *typed = value->valuestring;
    uint32_t origin = sources_origin(&in->sources, json_offset(value));
    text_add(&in->scratch,
             platform_root_length(typed) > 0 ? "" : sources_find(&in->sources, origin)->folder);
    text_add(&in->scratch, typed);
    return reader_keep_scratch(in);
}

static bool cannot_read(reader *in, const cJSON *value, int error) {
    if (error == ENOMEM) {
        return reader_out_of_memory(in);
    }
    return reader_fail(in, value, "cannot read %s: %s", reader_quote(in, value->valuestring),
                       error == EFBIG ? "the file passes the limit of 256 MiB" : strerror(error));
}

// A path that was typed on Windows is tried with its backslashes as slashes too.
static bool resolve(reader *in, const cJSON *value, found_file *out) {
    char *path = (char *)reader_path_of(in, value);
    if (in->stopped) {
        return false;
    }
    char *real = platform_real_path(path);
    if (!real && strchr(value->valuestring, '\\')) {
        for (char *at = path + strlen(path) - strlen(value->valuestring); *at; at++) {
            *at = (char)(*at == '\\' ? '/' : *at);
        }
        real = platform_real_path(path);
    }
    if (!real) {
        return cannot_read(in, value, errno);
    }
    *out = (found_file){path, reader_keep(in, real)};
    free(real);
    return true;
}

bool reader_find_file(reader *in, const cJSON *value, found_file *out) {
    if (!resolve(in, value, out)) {
        return false;
    }
    const char *folder = in->sources.sources.items[0].folder;
    if (!file_is_within_reach(out->real, folder[0] ? folder : ".", in->options.roots,
                              in->options.root_count)) {
        return reader_fail(in, value,
                           "%s is outside the scene's folder and the working directory; allow its "
                           "folder with --root",
                           reader_quote(in, value->valuestring));
    }
    return platform_is_file(out->real) ||
           reader_fail(in, value, "%s is not a regular file", reader_quote(in, value->valuestring));
}

bool reader_load_file(reader *in, const cJSON *value, const found_file *file, text *content) {
    int error = file_read(file->real, SCENE_MAX_FILE_SIZE, content);
    return error == 0 || cannot_read(in, value, error);
}
