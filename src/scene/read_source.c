// Loading the file that an include names: a scene, or a model that is converted to one.
#include "scene/reader.h"
#include "util/file.h"

enum { MAX_HELD = 1 << 30 }; // With their comments, which a placement does not pay for.

source reader_source_of(reader *in, const char *path) {
    text_add_bytes(&in->scratch, path, (size_t)(file_base_name(path) - path));
    return (source){path, reader_keep_scratch(in), .has_lines = true};
}

// Each line of `lines` becomes a fault, or else a warning, at the include's file.
static void pass_on(reader *in, const cJSON *value, const text *lines, bool as_faults) {
    for (const char *line = text_string(lines), *end; (end = strchr(line, '\n')); line = end + 1) {
        text_add_bytes(&in->scratch, line, (size_t)(end - line));
        const char *message = reader_keep_scratch(in);
        place at = reader_place(in, json_offset(value));
        if (as_faults) {
            reader_fail_at(in, at, "%s", message);
        } else if (!ARRAY_PUSH(in->slips, (slip){.at = at, .message = message})) {
            reader_out_of_memory(in);
        }
    }
}

// Replaces a model's content by that of a scene.
static bool convert(reader *in, const cJSON *value, const char *path, text *content) {
    if (!in->options.convert) {
        return reader_fail(in, value, "a glTF model cannot be included here");
    }
    scene_conversion made = {0};
    outcome result = in->options.convert(path, content, &in->options, &made);
    bool sound = result == OUTCOME_OK;
    pass_on(in, value, sound ? &made.warnings : &made.faults.lines, !sound);
    if (!sound && (made.faults.lines.length == 0 || made.faults.lines.failed)) {
        reader_out_of_memory(in);
    }
    text_free(content);
    *content = made.scene;
    made.scene = (text){0};
    scene_conversion_free(&made);
    return sound;
}

static bool add_source(reader *in, const cJSON *value, const found_file *file) {
    bool is_model =
        file_has_extension(file->path, ".gltf") || file_has_extension(file->path, ".glb");
    if (file_has_extension(file->path, ".obj") || file_has_extension(file->path, ".stl")) {
        return reader_fail(in, value, "%s is a mesh, not a scene; make it a collider's \"file\"",
                           reader_quote(in, value->valuestring));
    }
    text content = {0};
    if (!reader_load_file(in, value, file, &content) ||
        (is_model && !convert(in, value, file->path, &content))) {
        text_free(&content);
        return false;
    }
    if (in->json.source.length + content.length > MAX_HELD) {
        text_free(&content);
        return reader_fail(in, value, "the scene's files together pass the limit of 1 GiB");
    }
    source added = reader_source_of(in, file->path);
    added.has_lines = !is_model;
    json_error error;
    if (sources_add(&in->sources, &in->json, added, &content, &error)) {
        return true;
    }
    if (!error.message[0]) {
        return reader_out_of_memory(in);
    }
    position at = sources_position(&in->sources, &in->json, error.offset);
    return reader_fail(in, value, "%s:%u:%u: %s", file->path, at.line, at.column, error.message);
}

static void remember(reader *in, const char *path, uint32_t index) {
    if (!string_map_add(&in->sources.by_path, path, index)) {
        reader_out_of_memory(in);
    }
}

static uint32_t find_or_load(reader *in, const cJSON *value) {
    found_file file;
    if (!reader_find_file(in, value, &file)) {
        return NO_OFFSET;
    }
    const uint32_t *known = string_map_find(&in->sources.by_path, file.real, strlen(file.real));
    if (known) {
        return *known;
    }
    uint32_t index =
        add_source(in, value, &file) ? (uint32_t)in->sources.sources.count - 1 : NO_OFFSET;
    remember(in, file.real, index);
    return index;
}

bool read_source(reader *in, const cJSON *value, json_range *out) {
    char *own = in->sources.by_path.count == 0 ? platform_real_path(in->file) : NULL;
    if (own) {
        remember(in, reader_keep(in, own), 0);
        free(own);
    }
    const char *path = reader_path_of(in, value);
    const uint32_t *known = string_map_find(&in->sources.by_path, path, strlen(path));
    uint32_t index = known ? *known : find_or_load(in, value);
    remember(in, path, index);
    if (index != NO_OFFSET) {
        *out = in->sources.sources.items[index].value;
    }
    return index != NO_OFFSET;
}
