// Following a shape's `file`, but only into the folders that a scene may read.
#include <errno.h>
#include <sys/stat.h>

#include "format/mesh_file.h"
#include "scene/reader.h"
#include "util/file.h"

static bool is_allowed(const reader *in, const char *path, const char *scene_folder) {
    scene_options more = in->options ? *in->options : (scene_options){0};
    return file_is_within_reach(path, scene_folder, more.roots, more.root_count);
}

// A path that was typed on Windows is tried with its backslashes as slashes too.
static char *resolve(const char *folder, const char *typed) {
    text path = {0};
    text_format(&path, "%s%s", typed[0] == '/' ? "" : folder, typed);
    errno = ENOMEM;
    char *real = path.failed ? NULL : realpath(text_string(&path), NULL);
    if (!real && !path.failed && strchr(typed, '\\')) {
        for (char *at = path.data + path.length - strlen(typed); *at; at++) {
            *at = (char)(*at == '\\' ? '/' : *at);
        }
        real = realpath(path.data, NULL);
    }
    int error = errno;
    text_free(&path);
    errno = error;
    return real;
}

static bool cannot_read(reader *in, const char *name, int error) {
    if (error == ENOMEM) {
        return reader_out_of_memory(in);
    }
    return reader_fail(in, in->geometry_file, "cannot read %s: %s", name,
                       error == EFBIG ? "the file passes the limit of 256 MiB" : strerror(error));
}

static bool load(reader *in, const char *folder, text *content) {
    const cJSON *value = in->geometry_file;
    const char *name = reader_quote(in, value->valuestring);
    char *real = resolve(folder, value->valuestring);
    if (!real) {
        return cannot_read(in, name, errno);
    }
    struct stat status;
    bool sound = false;
    if (!is_allowed(in, real, folder)) {
        reader_fail(in, value,
                    "%s is outside the scene's folder and the working directory; allow its folder "
                    "with --root",
                    name);
    } else if (stat(real, &status) != 0 || !S_ISREG(status.st_mode)) {
        reader_fail(in, value, "%s is not a regular file", name);
    } else {
        int error = file_read(real, SCENE_MAX_FILE_SIZE, content);
        sound = error == 0 || cannot_read(in, name, error);
    }
    free(real);
    return sound;
}

static bool parse(reader *in, text *content, mesh_file *mesh) {
    const cJSON *value = in->geometry_file;
    const char *name = value->valuestring;
    bool is_obj = file_has_extension(name, ".obj");
    if (!is_obj && !file_has_extension(name, ".stl")) {
        return reader_fail(in, value, "%s is neither an .obj nor an .stl file",
                           reader_quote(in, name));
    }
    outcome result = is_obj ? obj_read(mesh, content) : stl_read(mesh, content);
    if (result == OUTCOME_SYSTEM) {
        return reader_out_of_memory(in);
    }
    if (result != OUTCOME_OK && mesh->fault_at.line > 0) {
        return reader_fail(in, value, "%s:%u:%u: %s", name, mesh->fault_at.line,
                           mesh->fault_at.column, mesh->fault);
    }
    if (result != OUTCOME_OK) {
        return reader_fail(in, value, "%s: %s", name, mesh->fault);
    }
    return in->geometry.type == PHYS_SHAPE_HULL || mesh->indices.count > 0 ||
           reader_fail(in, value, "%s: there are no faces", name);
}

bool read_mesh_file(reader *in) {
    text folder = {0};
    text_add_bytes(&folder, in->file, (size_t)(file_base_name(in->file) - in->file));
    text_add(&folder, "./");
    text content = {0};
    mesh_file mesh = {0};
    bool sound = folder.failed ? reader_out_of_memory(in)
                               : load(in, folder.data, &content) && parse(in, &content, &mesh);
    if (sound) {
        in->geometry.points = mesh.vertices.items;
        in->geometry.point_count = (uint32_t)mesh.vertices.count;
        mesh.vertices.items = NULL;
    }
    if (sound && in->geometry.type == PHYS_SHAPE_MESH) {
        in->geometry.indices = mesh.indices.items;
        in->geometry.triangle_count = (uint32_t)(mesh.indices.count / 3);
        mesh.indices.items = NULL;
    }
    mesh_file_free(&mesh);
    text_free(&content);
    text_free(&folder);
    return sound;
}
