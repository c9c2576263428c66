// Reading a whole scene: the entry points.
#include <errno.h>

#include "scene/reader.h"
#include "util/file.h"

// Names compared in all, so that huge scenes fail quickly too.
enum { SUGGESTION_BUDGET = 300000 };

_Static_assert((int)SCENE_MAX_VALUES == JSON_MAX_VALUES, "writers go by the parser's limit");

void reader_begin(reader *in, scene *out, const char *path, const scene_options *options) {
    *in = (reader){.scene = out,
                   .options = options ? *options : (scene_options){0},
                   .suggestion_budget = SUGGESTION_BUDGET};
    size_t length = scene_file_length(path);
    text_add_bytes(&in->scratch, path, length);
    in->file = reader_keep_scratch(in);
    in->case_name = path + length + (path[length] != '\0');
}

outcome reader_take(reader *in, text *content, diagnostics *faults) {
    json_error error = {0};
    source own = reader_source_of(in, in->file);
    if (!in->stopped && sources_add(&in->sources, &in->json, own, content, &error)) {
        return OUTCOME_OK;
    }
    if (!error.message[0]) {
        diagnostics_add(faults, OUTCOME_SYSTEM, in->file, (position){0}, "out of memory");
        return OUTCOME_SYSTEM;
    }
    diagnostics_add(faults, OUTCOME_BAD_INPUT, in->file,
                    sources_position(&in->sources, &in->json, error.offset), "%s", error.message);
    return OUTCOME_BAD_INPUT;
}

void reader_free(reader *in) {
    json_close(&in->json);
    sources_free(&in->sources);
    arena_free(&in->memory);
    text_free(&in->scratch);
    free(in->placements.items);
    free(in->creation_order.items);
    string_map_free(&in->prefixes);
    free(in->faults.items);
    free(in->slips.items);
    free(in->unbuilt.items);
    free(in->weighed.items);
}

// Frees what is not needed to build the geometry, which is when memory peaks.
static void forget_names(reader *in) {
    names_free(&in->bodies);
    names_free(&in->joints);
    names_free(&in->queries);
    free(in->pending_names.items);
    free(in->actions.items);
    string_map_free(&in->files);
    free(in->loaded.items);
}

static outcome read_content(reader *in, text *content, diagnostics *faults) {
    outcome result = reader_take(in, content, faults);
    if (result != OUTCOME_OK) {
        return result;
    }
    if (read_placements(in)) { // With a part missing, every name in it would be a fault.
        read_lists(in);
    }
    if (in->json.nodes.failed || in->scene->arena.failed || in->memory.failed ||
        in->scratch.failed || in->bodies.scratch.failed) {
        reader_out_of_memory(in);
    }
    settle_slips(in);
    forget_names(in);
    build_geometry(in);
    reader_report(in, faults);
    report_slips(in, faults);
    return in->worst;
}

// Frees the reader and `content`. `error` is from fetching that.
static outcome read_or_refuse(reader *in, text *content, int error, diagnostics *faults) {
    outcome result = error == EFBIG ? OUTCOME_BAD_INPUT : OUTCOME_SYSTEM;
    if (error == 0) {
        result = read_content(in, content, faults);
    } else if (error == EFBIG) {
        diagnostics_add(faults, result, in->file, (position){0},
                        "the file passes the limit of 256 MiB");
    } else {
        diagnostics_add(faults, result, in->file, (position){0}, "cannot read: %s",
                        strerror(error));
    }
    text_free(content);
    reader_free(in);
    if (result != OUTCOME_OK) {
        scene_free(in->scene);
    }
    return result;
}

outcome scene_read(scene *out, const char *path, const scene_options *options,
                   diagnostics *faults) {
    *out = scene_default();
    reader in;
    reader_begin(&in, out, path, options);
    text content = {0};
    int error = file_read(in.file, SCENE_MAX_FILE_SIZE, &content);
    if (strcmp(in.file, "-") == 0) {
        in.file = "<stdin>";
    }
    return read_or_refuse(&in, &content, error, faults);
}

static outcome read_text(scene *out, const char *path, text *content, const scene_options *options,
                         diagnostics *faults) {
    *out = scene_default();
    reader in;
    reader_begin(&in, out, path, options);
    int error = content->length > SCENE_MAX_FILE_SIZE ? EFBIG : 0;
    return read_or_refuse(&in, content, content->failed ? ENOMEM : error, faults);
}

outcome scene_parse(scene *out, const char *path, const void *bytes, size_t size,
                    const scene_options *options, diagnostics *faults) {
    text content = {0};
    text_add_bytes(&content, bytes, size);
    return read_text(out, path, &content, options, faults);
}

outcome scene_reload(scene *out, const scene *from, diagnostics *faults) {
    text content = {0};
    scene_write(from, &content);
    return read_text(out, "<scene>", &content, NULL, faults);
}

void scene_conversion_free(scene_conversion *made) {
    text_free(&made->scene);
    text_free(&made->warnings);
    diagnostics_free(&made->faults);
}
