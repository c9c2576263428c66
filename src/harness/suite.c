#include "harness/suite.h"

#include <errno.h>
#include <string.h>

#include "harness/protect.h"
#include "util/file.h"
#include "util/string_map.h"

// A folder that is being walked, and those around it: a link back to one of them is not followed.
typedef struct ancestor {
    file_id id;
    const struct ancestor *parent;
} ancestor;

typedef struct golden_folder {
    const char *path, *scenes; // `scenes` is the folder whose goldens it holds.
    bool dedicated;            // Whether it is the "expected" of a "scenes" folder, or within one.
} golden_folder;

typedef struct finder {
    suite *out;
    const char *expected;
    diagnostics *faults;
    outcome result;
    char *working;         // The working directory.
    text path;             // Of what is being visited.
    const char *case_name; // What follows the file in the operand, from its mark on.
    size_t operand_length; // Of the folder that was given, once it is absolute.
    text absolute, scratch;
    string_map goldens; // From each golden to its scene's place in the suite.
    ARRAY(golden_folder) golden_folders;
    const golden_folder *walked; // In the search for orphans.
    bool out_of_memory;
} finder;

typedef void visitor(finder *search, bool is_folder);

static void cannot_read(finder *search, int error) {
    search->result = outcome_worst(search->result, OUTCOME_SYSTEM);
    diagnostics_add(search->faults, OUTCOME_SYSTEM, text_string(&search->path), (position){0},
                    "cannot read: %s", strerror(error));
}

// ---- Paths

// Appends a path's parts, each after a slash, and resolves "." and "..". Links are left as they
// are, so that a folder that is called "scenes" counts as one wherever it leads.
static void add_parts(text *out, size_t root, const char *path) {
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            const char *slash = strrchr(text_string(out), '/');
            text_truncate(out,
                          slash && slash >= out->data + root ? (size_t)(slash - out->data) : root);
        } else if (length > 1 || (length == 1 && path[0] != '.')) {
            text_add_char(out, '/');
            text_add_bytes(out, path, length);
        }
    }
}

static const char *make_absolute(const finder *search, const char *path, text *out) {
    size_t own_root = platform_root_length(path);
    const char *start = own_root > 0 ? path : search->working;
    size_t root = platform_root_length(start);
    root -= start[root - 1] == '/';
    text_truncate(out, 0);
    text_add_bytes(out, start, root);
    add_parts(out, root, start + root);
    if (own_root == 0) {
        add_parts(out, root, path);
    }
    return text_string(out);
}

// Keeps an absolute path, less the working directory if it lies below that.
static const char *keep_path(finder *search, const char *absolute) {
    size_t length = strlen(search->working);
    if (strncmp(absolute, search->working, length) == 0 && absolute[length] == '/') {
        absolute += length + 1;
    } else if (strcmp(absolute, search->working) == 0) {
        absolute = ".";
    }
    const char *kept = arena_string(&search->out->strings, absolute);
    return kept ? kept : "";
}

static void drop_extension(text *path) {
    if (file_has_extension(text_string(path), ".json")) {
        text_truncate(path, path->length - strlen(".json"));
    }
}

// Where the innermost folder called "scenes" is named in an absolute path, or null.
static const char *find_scenes_folder(const char *absolute, bool is_folder) {
    const char *found = NULL;
    for (const char *at = absolute; (at = strstr(at, "/scenes")) != NULL; at++) {
        char next = at[strlen("/scenes")];
        if (next == '/' || (next == '\0' && is_folder)) {
            found = at;
        }
    }
    return found;
}

// The golden of the scene that is being visited, or the folder of the goldens of a folder's scenes.
static const char *golden_of(finder *search, bool is_folder) {
    const char *absolute = make_absolute(search, text_string(&search->path), &search->absolute);
    const char *scenes = find_scenes_folder(absolute, is_folder);
    text *golden = &search->scratch;
    text_truncate(golden, 0);
    if (search->expected) {
        make_absolute(search, search->expected, golden);
    } else {
        text_add_bytes(golden, absolute,
                       scenes ? (size_t)(scenes - absolute) : search->operand_length);
        text_add(golden, scenes ? "/expected" : "");
    }
    text_add(golden, scenes ? scenes + strlen("/scenes") : absolute + search->operand_length);
    if (!is_folder) {
        drop_extension(golden);
        text_format(golden, "%s.log", search->case_name);
    }
    return keep_path(search, text_string(golden));
}

// ---- Walking

static void walk(finder *search, const ancestor *parent, visitor *visit);

typedef struct name_list {
    ARRAY(const char *) names;
    arena strings;
    bool out_of_memory;
} name_list;

static void keep_unless_hidden(void *context, const char *name) {
    name_list *list = context;
    if (name[0] != '.') {
        const char *kept = arena_string(&list->strings, name);
        list->out_of_memory |= !kept || !ARRAY_PUSH(list->names, kept);
    }
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void walk_entries(finder *search, const ancestor *folder, visitor *visit) {
    name_list list = {0};
    int error = platform_list_folder(text_string(&search->path), keep_unless_hidden, &list);
    if (error || list.out_of_memory) {
        cannot_read(search, error ? error : ENOMEM);
        list.names.count = 0;
    }
    if (list.names.count > 1) {
        qsort((void *)list.names.items, list.names.count, sizeof *list.names.items, by_name);
    }
    size_t length = search->path.length;
    for (size_t i = 0; i < list.names.count && !search->path.failed; i++) {
        text_add(&search->path, search->path.data[length - 1] == '/' ? "" : "/");
        text_add(&search->path, list.names.items[i]);
        walk(search, folder, visit);
        text_truncate(&search->path, length);
    }
    free((void *)list.names.items);
    arena_free(&list.strings);
}

static void walk(finder *search, const ancestor *parent, visitor *visit) {
    file_status status;
    if (search->path.failed || search->absolute.failed) {
        return;
    }
    if (platform_status(text_string(&search->path), &status) != 0 || status.kind != FILE_FOLDER) {
        visit(search, false);
        return;
    }
    for (const ancestor *above = parent; above; above = above->parent) {
        if (file_id_equal(above->id, status.id)) {
            return;
        }
    }
    visit(search, true);
    walk_entries(search, &(ancestor){status.id, parent}, visit);
}

// ---- Scenes

static void add_scene(finder *search, bool was_found) {
    suite *out = search->out;
    suite_scene found = {.file = arena_string(&out->strings, text_string(&search->path)),
                         .golden = golden_of(search, false),
                         .was_found = was_found};
    text_truncate(&search->scratch, 0);
    text_format(&search->scratch, "%s%s", text_string(&search->path), search->case_name);
    found.path = arena_string(&out->strings, text_string(&search->scratch));
    drop_extension(&search->absolute);
    text_add(&search->absolute, search->case_name);
    found.stem = keep_path(search, text_string(&search->absolute));
    found.stem += platform_root_length(found.stem);

    const uint32_t *holder =
        string_map_add(&search->goldens, found.golden, (uint32_t)out->scenes.count);
    if (!holder || !found.path) {
        search->out_of_memory = true;
    } else if (*holder == out->scenes.count) {
        search->out_of_memory |= !ARRAY_PUSH(out->scenes, found);
    } else {
        const char *other = out->scenes.items[*holder].path;
        if (strcmp(make_absolute(search, other, &search->scratch),
                   make_absolute(search, found.path, &search->absolute)) == 0) {
            return;
        }
        search->result = outcome_worst(search->result, OUTCOME_BAD_INPUT);
        diagnostics_add(search->faults, OUTCOME_BAD_INPUT, found.path, (position){0},
                        "not checked: its golden, %s, would also be that of %s", found.golden,
                        other);
    }
}

static void add_golden_folder(finder *search) {
    golden_folder found = {.path = golden_of(search, true)};
    const char *absolute = text_string(&search->absolute);
    found.scenes = keep_path(search, absolute);
    found.dedicated = !search->expected && find_scenes_folder(absolute, true);
    search->out_of_memory |= !ARRAY_PUSH(search->golden_folders, found);
}

static void visit_scenes(finder *search, bool is_folder) {
    const char *path = text_string(&search->path);
    if (!is_folder && file_has_extension(path, ".json") &&
        !file_has_extension(path, SCENE_PART_EXTENSION)) {
        add_scene(search, true);
    } else if (is_folder && strcmp(file_base_name(path), "scenes") == 0) {
        add_golden_folder(search);
    }
}

static void find_in_operand(finder *search, const char *operand) {
    search->case_name = operand + scene_file_length(operand);
    text_truncate(&search->path, 0);
    text_add_bytes(&search->path, operand, (size_t)(search->case_name - operand));
    const char *path = text_string(&search->path);
    const char *absolute = make_absolute(search, path, &search->absolute);
    file_status status;
    int error = platform_status(path, &status);
    if (error) {
        cannot_read(search, error);
    } else if (status.kind == FILE_FOLDER && !search->case_name[0]) {
        search->operand_length = strlen(absolute);
        add_golden_folder(search);
        walk(search, NULL, visit_scenes);
    } else if (strchr(absolute, '/') && !search->absolute.failed) {
        search->operand_length = (size_t)(strrchr(absolute, '/') - absolute);
        add_scene(search, false);
    }
}

// ---- Orphans

static bool is_file(const text *path) { return platform_is_file(text_string(path)); }

// Whether there is a scene that would have this golden beside it. The cases of the scenes that a
// search finds are left to suite_expand_cases(). It leaves the path of such a scene in `golden`.
static bool has_scene(text *golden) {
    text_truncate(golden, golden->length - strlen(".log"));
    bool found = is_file(golden); // One with another extension is checked when it is named.
    size_t file_length = scene_file_length(text_string(golden));
    text_add(golden, ".json");
    found |= is_file(golden);
    text_truncate(golden, file_length);
    found |= is_file(golden);
    text_add(golden, ".json");
    return found ||
           (file_has_extension(text_string(golden), SCENE_PART_EXTENSION) && is_file(golden));
}

// From a.E.log to a.log.
static void drop_engine(text *golden, const text *name) {
    if (!golden->failed) {
        text_truncate(golden, golden->length - strlen("..log") - name->length);
        text_add(golden, ".log");
    }
}

// A link may lead out of the folder, to somebody else's files.
static bool really_lies_in(const char *path, const char *folder) {
    char *file = platform_real_path(path), *root = platform_real_path(folder);
    bool within =
        file && root && strncmp(file, root, strlen(root)) == 0 && file[strlen(root)] == '/';
    free(file);
    free(root);
    return within;
}

static void visit_goldens(finder *search, bool is_folder) {
    const char *path = text_string(&search->path);
    if (is_folder || !file_has_extension(path, ".log") || file_has_extension(path, ".actual.log")) {
        return;
    }
    const golden_folder *folder = search->walked;
    suite_orphan found = {0};
    text name = {0};
    make_absolute(search, path, &search->absolute);
    text_truncate(&search->scratch, 0);
    text_format(&search->scratch, "%s%s", folder->scenes, path + strlen(folder->path));
    const char *whole = keep_path(search, text_string(&search->absolute));
    if (suite_golden_engine(path, &name)) {
        found.engine = arena_string(&search->out->strings, text_string(&name));
        drop_engine(&search->absolute, &name);
        drop_engine(&search->scratch, &name);
    }
    text_free(&name);
    found.path = found.engine ? keep_path(search, text_string(&search->absolute)) : whole;
    found.certain = folder->dedicated && really_lies_in(path, folder->path);
    const uint32_t *holder = string_map_find(&search->goldens, found.path, strlen(found.path));
    if (holder && *holder < search->out->scenes.count) {
        search->out->scenes.items[*holder].golden_is_certain |= found.certain;
    }
    if (string_map_find(&search->goldens, whole, strlen(whole)) ||
        (holder && *holder < search->out->scenes.count) || search->scratch.failed ||
        has_scene(&search->scratch) || !protect_may_be_golden(path)) {
        return;
    }
    search->out_of_memory |= !string_map_add(&search->goldens, whole, UINT32_MAX) ||
                             !ARRAY_PUSH(search->out->orphans, found);
}

// The folders that are only for goldens go first, since another may contain them.
static void find_orphans(finder *search) {
    for (int dedicated = 1; dedicated >= 0; dedicated--) {
        for (size_t i = 0; i < search->golden_folders.count; i++) {
            search->walked = &search->golden_folders.items[i];
            if (search->walked->dedicated == dedicated) {
                text_truncate(&search->path, 0);
                text_add(&search->path, search->walked->path);
                walk(search, NULL, visit_goldens);
            }
        }
    }
}

static int by_stem(const void *a, const void *b) {
    const suite_scene *left = a, *right = b;
    int order = strcmp(left->stem, right->stem);
    return order != 0 ? order : strcmp(left->path, right->path);
}

outcome suite_find(suite *out, const char *const *paths, size_t count, const char *expected,
                   const scene_options *options, double timeout, diagnostics *faults) {
    *out = (suite){0};
    finder search = {.out = out, .expected = expected, .faults = faults};
    search.working = platform_real_path(".");
    if (!search.working) {
        diagnostics_add(faults, OUTCOME_SYSTEM, ".", (position){0}, "cannot read: %s",
                        strerror(errno));
        return OUTCOME_SYSTEM;
    }
    for (size_t i = 0; i < count; i++) {
        find_in_operand(&search, paths[i]);
    }
    if (search.result == OUTCOME_OK) {
        find_orphans(&search);
    }
    if (out->scenes.count > 1) {
        qsort(out->scenes.items, out->scenes.count, sizeof *out->scenes.items, by_stem);
    }

    if (search.out_of_memory || out->strings.failed || search.path.failed ||
        search.absolute.failed || search.scratch.failed) {
        // A path that was cut short must not be written.
        out->scenes.count = out->orphans.count = 0;
        cannot_read(&search, ENOMEM);
    }
    free(search.working);
    text_free(&search.path);
    text_free(&search.absolute);
    text_free(&search.scratch);
    string_map_free(&search.goldens);
    free(search.golden_folders.items);
    return outcome_worst(search.result, suite_expand_cases(out, options, timeout, faults));
}

void suite_carry_scene(parcel *load, const suite_scene *subject) {
    parcel_string(load, &subject->file);
    parcel_string(load, &subject->path);
    parcel_string(load, &subject->golden);
    parcel_string(load, &subject->stem);
}

void suite_keep_shard(suite *all, uint32_t index, uint32_t count) {
    size_t kept = 0;
    for (size_t i = index - 1; i < all->scenes.count; i += count) {
        all->scenes.items[kept++] = all->scenes.items[i];
    }
    all->scenes.count = kept;
    all->orphans.count = index == 1 ? all->orphans.count : 0;
}

// ---- Files by their place

static bool absolute_path(const char *path, text *out) {
    finder search = {.working = platform_real_path(".")};
    bool found = search.working && make_absolute(&search, path, out)[0];
    free(search.working);
    return found && !out->failed;
}

bool suite_holds_scene(const char *path) {
    text place = {0};
    bool held = file_has_extension(path, ".json") && absolute_path(path, &place);
    if (held && !find_scenes_folder(place.data, false)) {
        drop_extension(&place);
        text_add(&place, ".log");
        held = protect_may_be_golden(text_string(&place));
    }
    text_free(&place);
    return held;
}

bool suite_lies_in_expected(const char *path) {
    text place = {0}, scenes = {0};
    const char *absolute = absolute_path(path, &place) ? place.data : "";
    bool found = false;
    for (const char *at = absolute; !found && (at = strstr(at, "/expected/")) != NULL; at++) {
        text_truncate(&scenes, 0);
        text_format(&scenes, "%.*s/scenes/", (int)(at - absolute), absolute);
        found = platform_exists(text_string(&scenes));
    }
    text_free(&place);
    text_free(&scenes);
    return found;
}

bool suite_holds_golden(const char *path) {
    text place = {0};
    bool held = file_has_extension(path, ".log") && absolute_path(path, &place);
    text name = {0};
    if (held && suite_golden_engine(path, &name)) {
        drop_engine(&place, &name);
    }
    text_free(&name);
    if (held && !suite_lies_in_expected(path)) {
        held = !find_scenes_folder(place.data, false) && protect_may_be_golden(path) &&
               (has_scene(&place) || is_file(&place));
    }
    text_free(&place);
    return held;
}

void suite_free(suite *all) {
    free(all->scenes.items);
    free(all->orphans.items);
    arena_free(&all->strings);
}
