#include "conform/manifest.h"

#include <errno.h>

#include "harness/suite.h"
#include "platform/strings.h"
#include "platform/system.h"
#include "util/encoding.h"
#include "util/file.h"
#include "util/word.h"

enum { MAX_SIZE = 1 << 20 };

#define BLANKS " \t\r"

// A pattern, and what the scenes that fit it test.
typedef struct entry {
    demand by;
    const char *subject, *pattern;
    size_t row;
} entry;

typedef ARRAY(entry) entry_list;

const char *demand_name(demand by) { return by == DEMAND_MECHANICS ? "mechanics" : "rules"; }

// ---- Finding the bundled suite

static const char *find_bundled(arena *strings) {
    static const char *const places[] = {"suite", SUITE_INSTALL_FOLDER};
    const char *found = NULL;
    char *own = platform_own_folder();
    for (size_t i = 0; own && i < COUNT_OF(places) && !found; i++) {
        text path = {0};
        text_format(&path, "%s/%s/" MANIFEST_NAME, own, places[i]);
        char *real = platform_real_path(text_string(&path));
        if (real) {
            *strrchr(real, '/') = '\0';
            found = arena_string(strings, real);
        }
        free(real);
        text_free(&path);
    }
    free(own);
    return found;
}

// ---- Reading

static bool add_entry(entry_list *entries, entry made) {
    made.row = entries->count;
    for (size_t i = entries->count; i-- > 0;) {
        const entry *earlier = &entries->items[i];
        made.row = earlier->by == made.by && strcmp(earlier->subject, made.subject) == 0
                       ? earlier->row
                       : made.row;
    }
    return ARRAY_PUSH(*entries, made);
}

// A line is a demand, a subject and patterns. The words stay in it. Returns its fault, or null.
static const char *read_line(entry_list *entries, char *line) {
    char *rest;
    const char *first = strtok_r(line, BLANKS, &rest);
    if (!first || first[0] == '#') {
        return NULL;
    }
    entry made = {.subject = strtok_r(NULL, BLANKS, &rest)};
    while (made.by < DEMAND_COUNT && !word_same(first, demand_name(made.by))) {
        made.by++;
    }
    size_t before = entries->count;
    while (made.by < DEMAND_COUNT && (made.pattern = strtok_r(NULL, BLANKS, &rest)) != NULL) {
        if (!add_entry(entries, made)) {
            return "out of memory";
        }
    }
    return entries->count > before
               ? NULL
               : "a line must be \"mechanics\" or \"rules\", a subject, and patterns of scenes";
}

static outcome read_entries(entry_list *entries, manifest *list, diagnostics *faults) {
    text path = {0}, content = {0};
    text_format(&path, "%s/" MANIFEST_NAME, list->folder);
    int error = file_read(text_string(&path), MAX_SIZE, &content);
    error = error || encoding_to_utf8(&content) ? error : EILSEQ;
    char *at =
        error ? NULL : arena_copy(&list->strings, text_string(&content), content.length + 1, 1);
    outcome result = at ? OUTCOME_OK : OUTCOME_SYSTEM;
    if (!at) {
        diagnostics_add(faults, result, text_string(&path), (position){0}, "cannot read: %s",
                        strerror(error ? error : ENOMEM));
    }
    for (uint32_t line = 1; at; line++) {
        char *end = strchr(at, '\n');
        if (end) {
            *end++ = '\0';
        }
        const char *fault = read_line(entries, at);
        if (fault) {
            result = OUTCOME_BAD_INPUT;
            diagnostics_add(faults, result, path.data, (position){line, 1}, "%s", fault);
        }
        at = end;
    }
    text_free(&path);
    text_free(&content);
    return result;
}

// ---- The scenes

static const char *name_of(manifest *list, const suite_scene *found) {
    const char *within = found->file + strlen(list->folder);
    within += strspn(within, "/");
    text name = {0};
    text_add_bytes(&name, within, strlen(within) - strlen(".json"));
    text_add(&name, found->path + strlen(found->file));
    const char *kept = name.failed ? NULL : arena_string(&list->strings, name.data);
    text_free(&name);
    return kept;
}

// A pattern that fits a scene fits its cases too.
static bool fits(const char *pattern, const char *name) {
    text file = {0};
    const char *mark = strchr(file_base_name(name), SCENE_CASE_MARK);
    text_add_bytes(&file, name, mark ? (size_t)(mark - name) : 0);
    bool fitting =
        word_matches(pattern, name) || (mark && word_matches(pattern, text_string(&file)));
    text_free(&file);
    return fitting;
}

// The first entry that fits decides.
static bool classify(manifest *list, const entry_list *entries, const suite_scene *found) {
    conform_scene made = {arena_string(&list->strings, found->path), .name = name_of(list, found)};
    for (size_t i = 0; made.path && made.name && i < entries->count; i++) {
        const entry *line = &entries->items[i];
        if (fits(line->pattern, made.name)) {
            made.subject = line->subject;
            made.by = line->by;
            made.row = line->row;
            return ARRAY_PUSH(list->scenes, made);
        }
    }
    return made.path && made.name;
}

static int by_row(const void *left, const void *right) {
    const conform_scene *a = left, *b = right;
    return a->by != b->by     ? (int)a->by - (int)b->by
           : a->row != b->row ? (a->row < b->row ? -1 : 1)
                              : strcmp(a->name, b->name);
}

outcome manifest_read(manifest *out, const char *folder, const scene_options *options,
                      diagnostics *faults) {
    *out = (manifest){0};
    out->folder = folder ? folder : find_bundled(&out->strings);
    if (!out->folder) {
        diagnostics_add(faults, OUTCOME_SYSTEM, "physsim conform", (position){0},
                        "the bundled suite is not installed; give its folder with --suite");
        return OUTCOME_SYSTEM;
    }
    entry_list entries = {0};
    suite found = {0};
    outcome result = read_entries(&entries, out, faults);
    if (result == OUTCOME_OK) {
        result = suite_find(&found, &out->folder, 1, NULL, options, 0, faults);
    }
    for (size_t i = 0; result == OUTCOME_OK && i < found.scenes.count; i++) {
        if (!classify(out, &entries, &found.scenes.items[i])) {
            result = OUTCOME_SYSTEM;
            diagnostics_add(faults, result, out->folder, (position){0}, "out of memory");
        }
    }
    if (result == OUTCOME_OK && out->scenes.count == 0) {
        result = OUTCOME_BAD_INPUT;
        diagnostics_add(faults, result, out->folder, (position){0},
                        "its " MANIFEST_NAME " lists none of its scenes");
    } else if (result == OUTCOME_OK) {
        qsort(out->scenes.items, out->scenes.count, sizeof *out->scenes.items, by_row);
    }
    suite_free(&found);
    free(entries.items);
    return result;
}

// ---- Selecting

static bool selects(const char *pattern, const conform_scene *one) {
    return word_matches(pattern, one->subject) || strcmp(pattern, demand_name(one->by)) == 0 ||
           fits(pattern, one->name);
}

const char *manifest_select(manifest *list, const char *const *patterns, size_t count) {
    for (size_t k = 0; k < count; k++) {
        bool used = false;
        for (size_t i = 0; i < list->scenes.count && !used; i++) {
            used = selects(patterns[k], &list->scenes.items[i]);
        }
        if (!used) {
            return patterns[k];
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->scenes.count; i++) {
        bool wanted = count == 0;
        for (size_t k = 0; k < count && !wanted; k++) {
            wanted = selects(patterns[k], &list->scenes.items[i]);
        }
        list->scenes.items[kept] = list->scenes.items[i];
        kept += wanted;
    }
    list->scenes.count = kept;
    return NULL;
}

void manifest_free(manifest *list) {
    free(list->scenes.items);
    arena_free(&list->strings);
}
