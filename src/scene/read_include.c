// Following `include`. This finds every placement, and reads all of each but its lists: so a cycle
// or a runaway is refused before any body is made.

#include "platform/files.h"
#include "scene/parameters.h"

// What an include places.
typedef struct part {
    json_range written;
    parameter_scope *outer; // Of a prefab.
    const char *path;       // Likewise: "prefabs.wheel".
} part;

// Whose faults are being found: an include's, or those of what it places.
typedef struct context {
    uint32_t placement;
    size_t path_start;
} context;

static void go_to(reader *in, context where) {
    in->placement = where.placement;
    in->path_start = where.path_start;
}

static bool read_includes(reader *in, parameter_scope *scope, const cJSON *list);

static placement *current(reader *in) { return &in->placements.items[in->placement]; }

// Reads the placement in hand, whose parameters all have their values.
static bool read_placed(reader *in, parameter_scope *scope) {
    json_range filled;
    if (!parameters_fill_in(in, scope, current(in)->written, &filled)) {
        return false;
    }
    const cJSON *object = filled.start == json_offset(scope->object)
                              ? scope->object
                              : json_value_at(&in->json, filled.start);
    if (!object) {
        return reader_out_of_memory(in);
    }
    const cJSON *includes = find_member(object, "include");
    bool whole = !includes || read_includes(in, scope, includes);
    if (in->placement == 0) {
        in->json.root = object;
        if (read_keys(in, object, &scene_form, in->scene) && !includes &&
            !find_member(object, "bodies")) {
            reader_fail(in, object, "missing key \"bodies\"");
        }
    } else {
        size_t slips = in->slips.count;
        scene settings = scene_default(); // Of these, only the world's carry over.
        settings.world = in->scene->world;
        read_keys(in, object, &scene_form, &settings);
        in->scene->world = settings.world;
        in->slips.count = slips;
    }
    return (ARRAY_PUSH(in->creation_order, in->placement) || reader_out_of_memory(in)) && whole;
}

// What is in a prefab is read when that is placed.
static bool check_prefabs(reader *in, const cJSON *holder) {
    const cJSON *all = find_member(holder, "prefabs");
    if (!all) {
        return true;
    }
    string_map seen = {0};
    reader_enter(in, all->string);
    bool sound = cJSON_IsObject(all) || reader_wrong_type(in, all, "an object of named prefabs");
    uint32_t index = 0;
    for (const cJSON *prefab = all->child; sound && prefab; prefab = prefab->next, index++) {
        const uint32_t *first = string_map_add(&seen, prefab->string, index);
        reader_enter(in, prefab->string);
        sound = first ? *first == index || reader_fail(in, prefab, "repeated key")
                      : reader_out_of_memory(in);
        reader_leave(in);
    }
    reader_leave(in);
    string_map_free(&seen);
    return sound;
}

static bool open_scope(reader *in, parameter_scope *scope) {
    scope->object = json_value_at(&in->json, current(in)->written.start);
    if (!scope->object) {
        return reader_out_of_memory(in);
    }
    return cJSON_IsObject(scope->object)
               ? check_prefabs(in, scope->object) && parameters_declare(in, scope)
               : reader_wrong_type(in, scope->object, "an object");
}

static bool set_parameters(reader *in, parameter_scope *scope, const cJSON *entry) {
    const cJSON *values = find_member(entry, "set");
    if (values && !cJSON_IsObject(values)) {
        return reader_fail_key(in, entry, "set", "expected an object, not %s",
                               json_type_name(values));
    }
    if (values && !parameters_set(in, scope, values)) {
        return false;
    }
    for (size_t i = 0; i < scope->parameters.count; i++) {
        const parameter *open = &scope->parameters.items[i];
        if (open->value == NO_OFFSET) {
            return reader_fail_key(in, entry, "set",
                                   "what is included has cases; pick one, as with "
                                   "\"set\": {\"%s\": \"%s\"}",
                                   open->declared->string, open->cases[0].label);
        }
    }
    return true;
}

static bool add_placement(reader *in, placement added) {
    uint32_t index = (uint32_t)in->placements.count;
    const uint32_t *first = string_map_add(&in->prefixes, added.prefix, index);
    added.numbered_with = first ? *first : 0;
    return (first && ARRAY_PUSH(in->placements, added)) || reader_out_of_memory(in);
}

static bool place_once(reader *in, const cJSON *entry, const part *placed, placement added) {
    if (in->placements.count > SCENE_MAX_PLACEMENTS) {
        reader_fail(in, entry, "the scene passes the limit of 100000 placed files and prefabs");
        in->stopped = true;
    }
    size_t cost = placed->written.end - placed->written.start + strlen(added.prefix);
    if (in->stopped || !reader_spend(in, json_offset(entry), cost) || !add_placement(in, added)) {
        return false;
    }
    const context outside = {in->placement, in->path_start};
    const context inside = {(uint32_t)in->placements.count - 1, in->depth};
    arena mark = in->json.nodes;
    parameter_scope scope = {.outer = placed->outer};
    go_to(in, inside);
    bool sound = open_scope(in, &scope);
    go_to(in, outside);
    sound = sound && set_parameters(in, &scope, entry);
    go_to(in, inside);
    sound = sound && read_placed(in, &scope);
    go_to(in, outside);
    parameters_free(&scope);
    arena_rewind(&in->json.nodes, mark);
    return sound;
}

static bool place_copies(reader *in, const cJSON *entry, const part *placed,
                         const scene_include *how) {
    const uint32_t *count = how->grid.count;
    if ((double)count[0] * count[1] * count[2] > SCENE_MAX_PLACEMENTS) {
        return reader_fail_key(in, entry, "grid",
                               "the scene passes the limit of 100000 placed files and prefabs");
    }
    const placement outer = *current(in);
    const char *prefix = how->prefix ? how->prefix : outer.prefix;
    placement added = {.entry = reader_place(in, json_offset(entry)),
                       .written = placed->written,
                       .path = placed->path,
                       .prefix = prefix,
                       .nesting = outer.nesting + 1,
                       .without_script = outer.without_script || !how->script,
                       .without_expect = outer.without_expect || !how->expect};
    bool sound = true;
    for (uint32_t i = 0; sound && i < scene_grid_size(&how->grid); i++) {
        if (scene_grid_is_set(&how->grid)) {
            text_format(&in->scratch, "%s%u-", prefix, i);
            added.prefix = reader_keep_scratch(in);
        }
        added.pose =
            pose_make(&outer.pose, scene_grid_point(&how->grid, how->position, i), how->rotation);
        sound = place_once(in, entry, placed, added);
    }
    return sound;
}

static bool look_up_prefab(reader *in, parameter_scope *scope, const char *name, part *out) {
    for (parameter_scope *holder = scope; holder; holder = holder->outer) {
        const cJSON *all = find_member(holder->object, "prefabs");
        const cJSON *prefab = cJSON_GetObjectItemCaseSensitive(all, name);
        if (prefab) {
            text_format(&in->scratch, "%s.%s", all->string, name);
            *out = (part){json_range_at(&in->json, json_offset(prefab)), holder,
                          reader_keep_scratch(in)};
            return true;
        }
    }
    return false;
}

static bool find_prefab(reader *in, parameter_scope *scope, const cJSON *name, part *out) {
    if (look_up_prefab(in, scope, name->valuestring, out)) {
        return true;
    }
    suggestion search = {.typed = name->valuestring};
    for (const parameter_scope *holder = scope; holder; holder = holder->outer) {
        const cJSON *all = find_member(holder->object, "prefabs");
        for (const cJSON *prefab = all ? all->child : NULL; prefab; prefab = prefab->next) {
            suggestion_offer(&search, prefab->string);
        }
    }
    return reader_fail(in, name, "no prefab is named %s%s", reader_quote(in, search.typed),
                       reader_hint(in, search.best));
}

static bool find_file(reader *in, parameter_scope *scope, const cJSON *name, part *out) {
    if (look_up_prefab(in, scope, name->valuestring, &(part){0}) &&
        !platform_exists(reader_path_of(in, name))) {
        const char *quoted = reader_quote(in, name->valuestring);
        return reader_fail(in, name, "%s is a prefab, not a file; write {\"prefab\": %s}", quoted,
                           quoted);
    }
    return read_source(in, name, &out->written);
}

static bool check_nesting(reader *in, const cJSON *name, const part *placed) {
    for (const placement *above = current(in);;
         above = &in->placements.items[above->entry.placement]) {
        if (above->written.start == placed->written.start) {
            return reader_fail(in, name, "%s includes itself", reader_quote(in, name->valuestring));
        }
        if (above->nesting == 0) {
            break;
        }
    }
    return current(in)->nesting < SCENE_MAX_NESTING ||
           reader_fail(in, name, "includes pass the limit of 32 inside each other");
}

static bool read_include(reader *in, parameter_scope *scope, const cJSON *entry) {
    scene_include how = form_default(&include_form, 0).include;
    const cJSON *name = entry;
    if (!cJSON_IsString(entry)) {
        if (!cJSON_IsObject(entry)) {
            return reader_wrong_type(in, entry, "a path or an object");
        }
        if (!read_keys(in, entry, &include_form, &how)) {
            return false;
        }
        name = find_member(entry, how.prefab ? "prefab" : "file");
        reader_enter(in, name->string);
    }
    part placed = {.path = ""};
    bool found = (how.prefab ? find_prefab(in, scope, name, &placed)
                             : find_file(in, scope, name, &placed)) &&
                 check_nesting(in, name, &placed);
    if (name != entry) {
        reader_leave(in);
    }
    return found && place_copies(in, entry, &placed, &how);
}

static bool read_includes(reader *in, parameter_scope *scope, const cJSON *list) {
    bool sound = true;
    reader_enter(in, list->string);
    if (cJSON_IsArray(list)) {
        json_items walk = json_walk(&in->json, list);
        const cJSON *entry = NULL;
        for (size_t i = 0; !in->stopped && (entry = json_next(&walk)); i++) {
            reader_enter_index(in, i);
            sound &= read_include(in, scope, entry);
            reader_leave(in);
        }
    } else {
        sound = read_include(in, scope, list);
    }
    reader_leave(in);
    return sound;
}

bool open_scene(reader *in, parameter_scope *scope) {
    placement own = {.written = in->sources.sources.items[0].value,
                     .path = "",
                     .prefix = "",
                     .pose = pose_make(NULL, (phys_vec3){0, 0, 0}, (phys_quat){0, 0, 0, 1})};
    return add_placement(in, own) && open_scope(in, scope);
}

static bool ask_for_a_case(reader *in, const parameter_scope *scope) {
    text example = {0};
    for (size_t i = 0; i < scope->parameters.count; i++) {
        const parameter *open = &scope->parameters.items[i];
        if (open->value == NO_OFFSET) {
            text_format(&example, " --set %s=%s", open->declared->string, open->cases[0].label);
        }
    }
    reader_fail_key(in, scope->object, "cases",
                    "there are %.0f to choose from; pick one, as with%s",
                    parameters_count_cases(scope), text_string(&example));
    text_free(&example);
    return false;
}

bool read_placements(reader *in) {
    parameter_scope scope = {0};
    bool whole = open_scene(in, &scope) && parameters_choose(in, &scope) &&
                 (parameters_count_cases(&scope) == 1 || ask_for_a_case(in, &scope)) &&
                 read_placed(in, &scope);
    if (whole) {
        parameters_warn_of_idle_cases(in, &scope, in->sources.sources.items[0].value);
    }
    parameters_free(&scope);
    return whole;
}
