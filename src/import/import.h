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
    bool is_included;     // By a scene, which words the warnings, and wants none about the look.
} import_request;

// Converts the content of a .gltf or .glb file. Free `out` either way.
outcome import_gltf(const import_request *request, const text *content, scene_conversion *out);

// The same as a scene_options.convert.
outcome import_included(const char *path, const text *content, const scene_options *options,
                        scene_conversion *out);

#endif
