// The names of a scene's cases: "throw.json@speed=5,shape=ball".
#include "scene/parameters.h"
#include "util/file.h"

size_t scene_file_length(const char *path) {
    const char *mark = strrchr(file_base_name(path), SCENE_CASE_MARK);
    return mark && strchr(mark, '=') && !platform_has_entry(path) ? (size_t)(mark - path)
                                                                  : strlen(path);
}

// The last parameter changes fastest, as in nested loops.
static void add_case(reader *in, const parameter_scope *scope, uint32_t index, uint32_t count,
                     scene_cases *out) {
    char separator = SCENE_CASE_MARK;
    text_add(&in->scratch, in->file);
    for (size_t i = 0; i < scope->parameters.count; i++) {
        const parameter *next = &scope->parameters.items[i];
        const char *label = next->label;
        if (next->value == NO_OFFSET) {
            count /= next->case_count;
            label = next->cases[index / count % next->case_count].label;
        }
        if (label) {
            text_format(&in->scratch, "%c%s=%s", separator, next->declared->string, label);
            separator = ',';
        }
        out->overridden |= next->state == PARAMETER_PLAIN;
    }
    const char *path = arena_string(&out->strings, reader_keep_scratch(in));
    if (!path || !ARRAY_PUSH(out->paths, path)) {
        reader_out_of_memory(in);
    }
}

static bool list_cases(reader *in, scene_cases *out) {
    parameter_scope scope = {0};
    bool sound = open_scene(in, &scope);
    for (size_t i = 0; sound && i < in->options.setting_count; i++) {
        out->lacks_setting |= !parameters_have(&scope, in->options.settings[i]);
    }
    sound = sound && parameters_choose(in, &scope);
    uint32_t count = sound ? (uint32_t)parameters_count_cases(&scope) : 0;
    for (uint32_t i = 0; i < count && !in->stopped; i++) {
        add_case(in, &scope, i, count, out);
    }
    parameters_free(&scope);
    return sound && !in->stopped;
}

bool scene_list_cases(scene_cases *out, const char *path, const scene_options *options) {
    *out = (scene_cases){0};
    scene unused = scene_default();
    reader in;
    reader_begin(&in, &unused, path, options);
    text content = {0};
    diagnostics faults = {0};
    bool sound = platform_is_file(in.file) && // A pipe is read once.
                 file_read(in.file, SCENE_MAX_FILE_SIZE, &content) == 0 &&
                 reader_take(&in, &content, &faults) == OUTCOME_OK && list_cases(&in, out);
    out->paths.count = sound ? out->paths.count : 0;
    text_free(&content);
    diagnostics_free(&faults);
    reader_free(&in);
    scene_free(&unused);
    return sound;
}

void scene_cases_free(scene_cases *cases) {
    free((void *)cases->paths.items);
    arena_free(&cases->strings);
}
