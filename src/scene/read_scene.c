// Reading a whole scene: its lists, and the entry points.
#include <errno.h>

#include "scene/reader.h"
#include "util/file.h"

enum {
    SUGGESTION_BUDGET = 300000, // Names compared in all, so that huge scenes fail quickly too.
    LONG_LIST = 100000,
};

_Static_assert((int)SCENE_MAX_VALUES == JSON_MAX_VALUES, "writers go by the parser's limit");

// Gives an unnamed item its default name, and enters it in `set`.
static void enter_name(reader *in, name_set *set, const char **name, const char *noun,
                       name_entry entry) {
    if (!*name) {
        char made[DEFAULT_NAME_SIZE];
        size_t index = set == &in->queries ? entry.index : set->entries.count;
        *name = arena_string(&in->scene->arena, default_name(made, noun, index));
    }
    entry.name = *name;
    if (!entry.name || !names_add(set, entry)) {
        reader_out_of_memory(in);
    }
}

static name_entry entry_of(const reader *in, const cJSON *object, size_t index,
                           const scene_grid *grid) {
    const cJSON *name = find_member(object, "name");
    return (name_entry){.copies = grid && scene_grid_is_set(grid) ? scene_grid_size(grid) : 0,
                        .offset = json_offset(name ? name : object),
                        .index = (uint32_t)index,
                        .late = in->in_script};
}

static void enter_body(reader *in, const cJSON *object, size_t index, scene_body *body) {
    name_entry entry = entry_of(in, object, index, &body->grid);
    entry.colliders = body->colliders;
    entry.collider_count = body->collider_count;
    enter_name(in, &in->bodies, &body->name, "body", entry);
}

static bool add_body(reader *in, const cJSON *value, size_t index) {
    scene_body body = scene_body_default(NULL);
    read_object(in, value, &body_form, &body);
    enter_body(in, value, index, &body);
    in->body_count += scene_grid_size(&body.grid);
    if (in->body_count > SCENE_MAX_BODIES) {
        reader_fail_key(in, value, "grid", "the scene passes the limit of 2 million bodies");
        in->stopped = true;
    }
    return ARRAY_PUSH(in->scene->bodies, body);
}

static bool add_joint(reader *in, const cJSON *value, size_t index) {
    scene_joint joint = scene_joint_default(NULL);
    read_object(in, value, &joint_form, &joint);
    enter_name(in, &in->joints, &joint.name, "joint", entry_of(in, value, index, NULL));
    return ARRAY_PUSH(in->scene->joints, joint);
}

static bool add_action(reader *in, const cJSON *value, size_t index) {
    scene_action action;
    read_object(in, value, &action_form, &action);
    if (scene_is_query(&action)) {
        name_entry entry = entry_of(in, value, index, &action.query.grid);
        entry.late = false; // A query keeps its name however often it runs.
        enter_name(in, &in->queries, &action.query.name, "query", entry);
    } else if (action.operation == SCENE_DO_SPAWN) {
        enter_body(in, value, index, &action.spawn);
    } else if (action.operation == SCENE_DO_JOIN) {
        enter_name(in, &in->joints, &action.join.name, "joint", entry_of(in, value, index, NULL));
    } else if (action.operation == SCENE_DO_ATTACH &&
               !names_add_attached(&in->bodies, action.attach.name)) {
        return false;
    }
    return ARRAY_PUSH(in->scene->script, action);
}

static bool add_expect(reader *in, const cJSON *value, size_t index) {
    (void)index;
    scene_expect expect;
    read_object(in, value, &expect_form, &expect);
    return ARRAY_PUSH(in->scene->expect, expect);
}

static void read_items(reader *in, const cJSON *list,
                       bool (*add)(reader *, const cJSON *, size_t)) {
    json_items walk = json_walk(&in->json, list);
    const cJSON *item = NULL;
    for (size_t i = 0; !in->stopped && (item = json_next(&walk)); i++) {
        reader_enter_index(in, i);
        if (!add(in, item, i)) {
            reader_out_of_memory(in);
        }
        reader_leave(in);
    }
}

static double stated_copies(reader *in, const cJSON *body) {
    const cJSON *grid = find_member(body, "grid");
    const cJSON *count = grid ? find_member(grid, "count") : NULL;
    double along[3];
    return count && json_numbers(&in->json, count, along, 3) ? along[0] * along[1] * along[2] : 1;
}

// Reading a very long list takes seconds, so its grids are first added up by a quick look.
static bool has_too_many_bodies(reader *in, const cJSON *list) {
    uint32_t count = json_count(&in->json, list);
    double total = count;
    json_items walk = json_walk(&in->json, list);
    for (uint32_t i = 0; count > LONG_LIST && i < count && total <= SCENE_MAX_BODIES; i++) {
        const cJSON *body = json_skip_without(&walk, "grid") ? NULL : json_next(&walk);
        total += body ? stated_copies(in, body) - 1 : 0;
    }
    return total > SCENE_MAX_BODIES;
}

bool read_list(reader *in, const cJSON *value, const form *kind) {
    if (!cJSON_IsArray(value)) {
        return reader_wrong_type(in, value, "an array");
    }
    size_t faults = in->faults.count;
    if (kind == &body_form && has_too_many_bodies(in, value)) {
        reader_fail(in, value, "the scene passes the limit of 2 million bodies");
        in->stopped = true;
    } else if (kind == &body_form) {
        read_items(in, value, add_body);
        check_clashes(in, &in->bodies, "bodies");
    } else if (kind == &joint_form) {
        read_items(in, value, add_joint);
        check_clashes(in, &in->joints, "joints");
    } else if (kind == &action_form) {
        in->in_script = true;
        read_items(in, value, add_action);
        in->in_script = false;
        if (!in->stopped) {
            check_script(in, value);
        }
    } else {
        read_items(in, value, add_expect);
    }
    return in->faults.count == faults;
}

static void reader_free(reader *in) {
    json_close(&in->json);
    arena_free(&in->memory);
    text_free(&in->scratch);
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
    string_map_free(&in->files);
    free(in->loaded.items);
}

static outcome read_content(scene *out, const char *path, text *content,
                            const scene_options *options, diagnostics *faults) {
    reader in = {.scene = out,
                 .file = strcmp(path, "-") == 0 ? "<stdin>" : path,
                 .options = options,
                 .suggestion_budget = SUGGESTION_BUDGET};
    outcome result = json_open(&in.json, content, in.file, faults);
    if (result == OUTCOME_OK) {
        read_keys(&in, in.json.root, &scene_form, out);
        if (in.json.nodes.failed || out->arena.failed || in.memory.failed ||
            in.bodies.scratch.failed) {
            reader_out_of_memory(&in);
        }
        settle_slips(&in);
        forget_names(&in);
        build_geometry(&in);
        reader_report(&in, faults);
        report_slips(&in, faults);
        result = in.worst;
    }
    reader_free(&in);
    if (result != OUTCOME_OK) {
        scene_free(out);
    }
    return result;
}

static outcome read_or_refuse(scene *out, const char *path, text *content, int error,
                              const scene_options *options, diagnostics *faults) {
    *out = scene_default();
    if (error == 0) {
        return read_content(out, path, content, options, faults);
    }
    text_free(content);
    if (error == EFBIG) {
        diagnostics_add(faults, OUTCOME_BAD_INPUT, path, (position){0},
                        "the file passes the limit of 256 MiB");
        return OUTCOME_BAD_INPUT;
    }
    diagnostics_add(faults, OUTCOME_SYSTEM, path, (position){0}, "cannot read: %s",
                    strerror(error));
    return OUTCOME_SYSTEM;
}

static int error_of(const text *content) {
    if (content->failed) {
        return ENOMEM;
    }
    return content->length > SCENE_MAX_FILE_SIZE ? EFBIG : 0;
}

outcome scene_read(scene *out, const char *path, const scene_options *options,
                   diagnostics *faults) {
    text content = {0};
    int error = file_read(path, SCENE_MAX_FILE_SIZE, &content);
    return read_or_refuse(out, path, &content, error, options, faults);
}

outcome scene_parse(scene *out, const char *path, const void *bytes, size_t size,
                    const scene_options *options, diagnostics *faults) {
    text content = {0};
    text_add_bytes(&content, bytes, size);
    return read_or_refuse(out, path, &content, error_of(&content), options, faults);
}

outcome scene_reload(scene *out, const scene *from, diagnostics *faults) {
    text content = {0};
    scene_write(from, &content);
    return read_or_refuse(out, "<scene>", &content, error_of(&content), NULL, faults);
}
