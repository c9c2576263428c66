// Any bytes are either refused with a reason, or give a mesh that the library may be handed.
#ifndef TESTS_FUZZ_MESH_FUZZ_H
#define TESTS_FUZZ_MESH_FUZZ_H

#include <math.h>

#include "format/mesh_file.h"

static inline bool mesh_is_sound(const mesh_file *mesh) {
    bool sound = mesh->vertices.count > 0 && mesh->indices.count % 3 == 0;
    for (size_t i = 0; i < mesh->indices.count; i++) {
        sound &= mesh->indices.items[i] < mesh->vertices.count;
    }
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        phys_vec3 vertex = mesh->vertices.items[i];
        sound &= fabsf(vertex.x) <= (float)MESH_FILE_MAX_COORDINATE &&
                 fabsf(vertex.y) <= (float)MESH_FILE_MAX_COORDINATE &&
                 fabsf(vertex.z) <= (float)MESH_FILE_MAX_COORDINATE;
    }
    return sound;
}

static inline int fuzz_mesh_reader(outcome (*read)(mesh_file *, text *), const uint8_t *data,
                                   size_t size) {
    text content = {0};
    mesh_file mesh = {0};
    text_add_bytes(&content, data, size);
    if (read(&mesh, &content) == OUTCOME_OK ? !mesh_is_sound(&mesh) : mesh.fault[0] == '\0') {
        abort();
    }
    mesh_file_free(&mesh);
    text_free(&content);
    return 0;
}

#endif
