#include "harness/suite.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/string_map.h"

// A folder that is being walked, and those around it: a link back to one of them is not followed.
typedef struct ancestor {
    dev_t device;
    ino_t inode;
    const struct ancestor *parent;
} ancestor;

typedef struct finder {
    suite *out;
    const char *expected;
    diagnostics *faults;
    outcome result;
    char *working;         // The working directory.
    text path;             // Of what is being visited.
    size_t operand_length; // Of the folder that was given, once it is absolute.
    text absolute, scratch;
    string_map goldens; // From each golden to its scene's place in the suite.
    ARRAY(const char *) golden_folders;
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
static void add_parts(text *out, const char *path) {
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            const char *slash = strrchr(text_string(out), '/');
            text_truncate(out, slash ? (size_t)(slash - out->data) : 0);
        } else if (length > 1 || (length == 1 && path[0] != '.')) {
            text_add_char(out, '/');
            text_add_bytes(out, path, length);
        }
    }
}

static const char *make_absolute(const finder *search, const char *path, text *out) {
    text_truncate(out, 0);
    if (path[0] != '/') {
        add_parts(out, search->working);
    }
    add_parts(out, path);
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
        text_add(golden, ".log");
    }
    return keep_path(search, text_string(golden));
}

// ---- Walking

static void walk(finder *search, const ancestor *parent, visitor *visit);

static void walk_entries(finder *search, const ancestor *folder, visitor *visit) {
    struct dirent **entries;
    int count = scandir(text_string(&search->path), &entries, NULL, alphasort);
    if (count < 0) {
        cannot_read(search, errno);
        return;
    }
    size_t length = search->path.length;
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.' && !search->path.failed) {
            text_add(&search->path, search->path.data[length - 1] == '/' ? "" : "/");
            text_add(&search->path, entries[i]->d_name);
            walk(search, folder, visit);
            text_truncate(&search->path, length);
        }
        free(entries[i]);
    }
    free(entries);
}

static void walk(finder *search, const ancestor *parent, visitor *visit) {
    struct stat status;
    if (search->path.failed || search->absolute.failed) {
        return;
    }
    if (stat(text_string(&search->path), &status) != 0 || !S_ISDIR(status.st_mode)) {
        visit(search, false);
        return;
    }
    for (const ancestor *above = parent; above; above = above->parent) {
        if (above->device == status.st_dev && above->inode == status.st_ino) {
            return;
        }
    }
    visit(search, true);
    walk_entries(search, &(ancestor){status.st_dev, status.st_ino, parent}, visit);
}

// ---- Scenes

static void add_scene(finder *search) {
    suite *out = search->out;
    suite_scene found = {.path = arena_string(&out->strings, text_string(&search->path)),
                         .golden = golden_of(search, false)};
    drop_extension(&search->absolute);
    found.stem = keep_path(search, text_string(&search->absolute));
    found.stem += found.stem[0] == '/';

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

static void visit_scenes(finder *search, bool is_folder) {
    const char *path = text_string(&search->path);
    if (!is_folder && file_has_extension(path, ".json")) {
        add_scene(search);
    } else if (is_folder && strcmp(file_base_name(path), "scenes") == 0) {
        search->out_of_memory |= !ARRAY_PUSH(search->golden_folders, golden_of(search, true));
    }
}

static void find_in_operand(finder *search, const char *path) {
    text_truncate(&search->path, 0);
    text_add(&search->path, path);
    const char *absolute = make_absolute(search, path, &search->absolute);
    struct stat status;
    if (stat(path, &status) != 0) {
        cannot_read(search, errno);
    } else if (S_ISDIR(status.st_mode)) {
        search->operand_length = strlen(absolute);
        search->out_of_memory |= !ARRAY_PUSH(search->golden_folders, golden_of(search, true));
        walk(search, NULL, visit_scenes);
    } else if (absolute[0] && !search->absolute.failed) {
        search->operand_length = (size_t)(strrchr(absolute, '/') - absolute);
        add_scene(search);
    }
}

// ---- Stale goldens

// Outside a folder that is only for goldens, a *.log may be anybody's.
static bool looks_like_golden(const finder *search, const char *absolute) {
    if (search->expected || strstr(absolute, "/expected/")) {
        return true;
    }
    struct stat status;
    FILE *file =
        stat(absolute, &status) == 0 && S_ISREG(status.st_mode) ? fopen(absolute, "r") : NULL;
    char start[32] = "";
    if (file) {
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
    }
    return strstr(start, "# physsim log=") && !file_has_extension(absolute, ".actual.log");
}

static void visit_goldens(finder *search, bool is_folder) {
    if (is_folder || !file_has_extension(text_string(&search->path), ".log")) {
        return;
    }
    const char *absolute = make_absolute(search, text_string(&search->path), &search->absolute);
    const char *golden = keep_path(search, absolute);
    if (!string_map_find(&search->goldens, golden, strlen(golden)) &&
        looks_like_golden(search, absolute)) {
        search->out_of_memory |=
            !string_map_add(&search->goldens, golden, 0) || !ARRAY_PUSH(search->out->stale, golden);
    }
}

static int by_stem(const void *a, const void *b) {
    const suite_scene *left = a, *right = b;
    int order = strcmp(left->stem, right->stem);
    return order != 0 ? order : strcmp(left->path, right->path);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

outcome suite_find(suite *out, const char *const *paths, size_t count, const char *expected,
                   diagnostics *faults) {
    *out = (suite){0};
    finder search = {.out = out, .expected = expected, .faults = faults};
    search.working = realpath(".", NULL);
    if (!search.working) {
        diagnostics_add(faults, OUTCOME_SYSTEM, ".", (position){0}, "cannot read: %s",
                        strerror(errno));
        return OUTCOME_SYSTEM;
    }
    for (size_t i = 0; i < count; i++) {
        find_in_operand(&search, paths[i]);
    }
    for (size_t i = 0; i < search.golden_folders.count; i++) {
        text_truncate(&search.path, 0);
        text_add(&search.path, search.golden_folders.items[i]);
        walk(&search, NULL, visit_goldens);
    }
    if (out->scenes.count > 1) {
        qsort(out->scenes.items, out->scenes.count, sizeof *out->scenes.items, by_stem);
    }
    if (out->stale.count > 1) {
        qsort(out->stale.items, out->stale.count, sizeof *out->stale.items, by_text);
    }

    if (search.out_of_memory || out->strings.failed || search.path.failed ||
        search.absolute.failed || search.scratch.failed) {
        out->scenes.count = out->stale.count = 0; // A path that was cut short must not be written.
        cannot_read(&search, ENOMEM);
    }
    free(search.working);
    text_free(&search.path);
    text_free(&search.absolute);
    text_free(&search.scratch);
    string_map_free(&search.goldens);
    free(search.golden_folders.items);
    return search.result;
}

void suite_keep_shard(suite *all, uint32_t index, uint32_t count) {
    size_t kept = 0;
    for (size_t i = index - 1; i < all->scenes.count; i += count) {
        all->scenes.items[kept++] = all->scenes.items[i];
    }
    all->scenes.count = kept;
}

void suite_free(suite *all) {
    free(all->scenes.items);
    free(all->stale.items);
    arena_free(&all->strings);
}
