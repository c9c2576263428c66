// Reading a shape's `file`.
#include "format/mesh_file.h"
#include "scene/reader.h"
#include "util/file.h"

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
    found_file file;
    text content = {0};
    mesh_file mesh = {0};
    bool sound = reader_find_file(in, in->geometry_file, &file) &&
                 reader_load_file(in, in->geometry_file, &file, &content) &&
                 parse(in, &content, &mesh);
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
    return sound;
}
