#include "import/import.h"

#include "import/importer.h"
#include "util/file.h"
#include "util/word.h"

enum { FRAMES = 300 };

static void check_version(gltf_document *in) {
    const gltf_value *asset = gltf_member(in, &in->root, "asset");
    if (!asset) {
        document_fail(in, &in->root, "this is not glTF: \"asset\" is missing");
    }
    const gltf_value *version = gltf_required(in, asset, "version");
    const char *number = gltf_string(in, version, "");
    if (strncmp(number, "2.", 2) != 0 && strcmp(number, "2") != 0) {
        document_fail(in, version, "this is glTF %.20s, not 2", number);
    }
    const gltf_value *least = gltf_member(in, asset, "minVersion");
    number = gltf_string(in, least, "2.0");
    if (strcmp(number, "2.0") != 0 && strcmp(number, "2") != 0) {
        document_fail(in, least, "the model needs glTF %.20s, and only 2.0 is read", number);
    }
}

static bool fits_any(const char *name, const char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (word_matches(patterns[i], name)) {
            return true;
        }
    }
    return false;
}

static bool is_read(const char *extension) {
    static const char *const read[] = {RIGID_BODIES, IMPLICIT_SHAPES, INSTANCING,
                                       "KHR_mesh_quantization"};
    return fits_any(extension, read, COUNT_OF(read));
}

// Without an extension that it requires, a model may mean something else. These cannot change a
// shape or a place, and compressed meshes are refused only where one is needed.
static void check_required_extensions(gltf_document *in) {
    static const char *const harmless[] = {"*_materials_*", "*_texture_*", "*_lights_*",
                                           "*_meshopt_compression", DRACO};
    const gltf_value *list = gltf_list(in, &in->root, "extensionsRequired");
    for (uint32_t i = 0; i < list->count; i++) {
        const char *name = gltf_string(in, &list->items[i], "");
        if (!is_read(name) && !fits_any(name, harmless, COUNT_OF(harmless))) {
            document_fail(in, &list->items[i],
                          "the model needs the extension %.100s, which is not read", name);
        }
    }
}

static void warn_of_extensions(gltf_document *in, const char *key) {
    const gltf_value *list = gltf_list(in, &in->root, key);
    for (uint32_t i = 0; i < list->count; i++) {
        const char *name = gltf_string(in, &list->items[i], "");
        if (!is_read(name)) {
            document_warn(in, NULL, "the extension %.100s is left out", name);
        }
    }
}

static void warn_of_looks(gltf_document *in) {
    static const char *const keys[] = {"cameras", "materials", "textures", "images"};
    text found = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (gltf_list(in, &in->root, keys[i])->count > 0) {
            text_format(&found, "%s%s", found.length > 0 ? ", " : "", keys[i]);
        }
    }
    if (found.length > 0 && !in->request->is_included) {
        document_warn(in, NULL, "what only affects the look is left out: %s", found.data);
    }
    text_free(&found);
}

static void warn_of_each(gltf_document *in, const char *key, const char *consequence) {
    const gltf_value *list = gltf_list(in, &in->root, key);
    for (uint32_t i = 0; i < list->count; i++) {
        document_warn(in, &list->items[i], "left out: %s", consequence);
    }
}

static void warn_of_the_rest(importer *job) {
    gltf_document *in = job->in;
    for (uint32_t i = 0; i < job->node_count; i++) {
        const model_node *node = &job->nodes[i];
        if (node->in_scene && node->mesh != NO_INDEX && !node->gives_geometry && !node->collider &&
            !node->trigger &&
            (!node->motion || job->out.bodies.items[node->body].collider_count == 0)) {
            document_warn(in, node->value, "its mesh only affects the look, and is left out");
        }
    }
    warn_of_each(in, "animations", "nodes start where they are without the animation");
    warn_of_each(in, "skins", "meshes keep the shape that they have without the skin");
    warn_of_extensions(in, "extensionsUsed");
    warn_of_extensions(in, "extensionsRequired");
    warn_of_looks(in);
    if (job->out.bodies.count == 0) {
        document_warn(in, NULL, "nothing in the model becomes a body, so the scene is empty");
    }
}

static void write_scene(importer *job) {
    scene_conversion *result = job->in->result;
    text line = {0};
    text_add(&line, "Imported from ");
    text_add_printable(&line, file_base_name(job->in->request->path), "");
    job->out.description = text_string(&line);
    job->out.frames = FRAMES;
    scene_write(&job->out, &result->scene);
    if (line.failed || result->scene.failed) {
        document_out_of_memory(job->in);
    }
    text_free(&line);
}

// The reader has the last word on what a scene may hold.
static void read_back(scene_conversion *result) {
    scene back;
    scene_parse(&back, "physsim import: the converted scene", result->scene.data,
                result->scene.length, NULL, &result->faults);
    scene_free(&back);
}

outcome import_gltf(const import_request *request, const text *content, scene_conversion *out) {
    static void (*const stages[])(importer *) = {
        nodes_load, filters_load, bodies_convert, joints_convert, warn_of_the_rest, write_scene,
    };
    gltf_document in = {.request = request, .result = out};
    importer job = {.in = &in, .out = scene_default()};
    byte_span chunk = container_open(&in, content);
    if (document_is_sound(&in)) {
        check_version(&in);
        check_required_extensions(&in);
        job.accessors = accessors_load(&in, buffers_load(&in, chunk));
        job.physics = gltf_extension(&in, &in.root, RIGID_BODIES);
        document_warn_of_other_keys(&in, job.physics,
                                    "physicsMaterials collisionFilters physicsJoints");
    }
    for (size_t i = 0; i < COUNT_OF(stages) && document_is_sound(&in); i++) {
        stages[i](&job);
    }
    string_map_free(&job.body_names);
    scene_free(&job.out);
    document_close(&in);
    if (out->faults.count == 0) {
        read_back(out);
    }
    return out->faults.worst;
}

outcome import_included(const char *path, const text *content, const scene_options *options,
                        scene_conversion *out) {
    import_request request = {.path = path, .access = *options, .is_included = true};
    return import_gltf(&request, content, out);
}
