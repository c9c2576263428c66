// Scenes from glTF 2.0 models, with or without KHR_physics_rigid_bodies and KHR_implicit_shapes.
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "scene/scene.h"

// Of the model's file, and of the files of its buffers together.
enum { IMPORT_MAX_FILE_SIZE = 1 << 30 };

typedef struct import_request {
    const char *path;   // Of the model: messages name it, and its buffers are found from it.
    const char *output; // A file that is about to be replaced, and so cannot be a buffer; or null.
    scene_options access; // More folders under which a buffer may lie.
} import_request;

// All zeros is an empty one.
typedef struct import_result {
    text scene;         // A scene file that has been read back without a fault.
    text warnings;      // A line for each thing that was left out or changed.
    diagnostics faults; // Why there is no scene.
} import_result;

// Converts the content of a .gltf or .glb file. Free `out` either way.
outcome import_gltf(const import_request *request, const text *content, import_result *out);

void import_result_free(import_result *result);

#endif
