// A scene with cases stands in a suite once for each, with a golden for each.
#include "harness/isolate.h"
#include "harness/protect.h"
#include "harness/suite.h"
#include "util/file.h"
#include "util/string_map.h"

#define GOLDEN_EXTENSION ".log"

typedef struct expander {
    suite *all;
    diagnostics *faults;
    outcome result;
    ARRAY(suite_scene) cases;
    string_map chosen; // From each of their goldens to its place.
    string_map living; // The goldens of all cases, chosen or not, and of scenes that fail to load.
    bool out_of_memory;
} expander;

// Replaces the last `cut` bytes of a path.
static const char *with_ending(expander *job, const char *path, size_t cut, const char *name,
                               const char *extension) {
    text made = {0};
    text_format(&made, "%.*s%s%s", (int)(strlen(path) - cut), path, name, extension);
    const char *kept = made.failed ? NULL : arena_string(&job->all->strings, made.data);
    text_free(&made);
    job->out_of_memory |= !kept;
    return kept ? kept : "";
}

static suite_scene case_of(expander *job, suite_scene whole, const char *path) {
    size_t length = strlen(whole.file), given = strlen(whole.path) - length;
    const char *name = path + length;
    whole.golden =
        with_ending(job, whole.golden, given + strlen(GOLDEN_EXTENSION), name, GOLDEN_EXTENSION);
    whole.stem = with_ending(job, whole.stem, given, name, "");
    whole.path = with_ending(job, path, 0, "", "");
    return whole;
}

static void choose(expander *job, suite_scene found) {
    const uint32_t *holder = string_map_add(&job->chosen, found.golden, (uint32_t)job->cases.count);
    if (!holder || *holder == job->cases.count) {
        job->out_of_memory |= !holder || !ARRAY_PUSH(job->cases, found);
    } else if (!file_is_same(job->cases.items[*holder].file, found.file)) {
        job->result = outcome_worst(job->result, OUTCOME_BAD_INPUT);
        diagnostics_add(job->faults, OUTCOME_BAD_INPUT, found.path, (position){0},
                        "not checked: its golden, %s, would also be that of %s", found.golden,
                        job->cases.items[*holder].path);
    }
}

// A scene's cases: all of them, and those that its path and the settings choose.
typedef struct listing {
    const suite_scene *whole;
    scene_cases all, chosen;
    bool all_sound, chosen_sound;
    bool out_of_memory;
} listing;

// Some scenes that one process lists.
typedef struct batch {
    const suite_scene *scenes;
    listing *lists; // One for each.
    size_t count;
    const scene_options *options;
    bool answered;
} batch;

// Three flags, and then each path with its null; an empty path ends them.
static void write_cases(text *answer, const char *path, const scene_options *options) {
    scene_cases listed;
    bool sound = scene_list_cases(&listed, path, options);
    const char flags[] = {(char)sound, (char)listed.overridden, (char)listed.lacks_setting};
    text_add_bytes(answer, flags, sizeof flags);
    for (size_t i = 0; i < listed.paths.count; i++) {
        text_add_bytes(answer, listed.paths.items[i], strlen(listed.paths.items[i]) + 1);
    }
    text_add_bytes(answer, "", 1);
    scene_cases_free(&listed);
}

static const char *read_cases(listing *list, const char *at, scene_cases *out, bool *sound) {
    *sound = *at++;
    out->overridden = *at++;
    out->lacks_setting = *at++;
    for (; *at; at += strlen(at) + 1) {
        const char *path = arena_string(&out->strings, at);
        list->out_of_memory |= !path || !ARRAY_PUSH(out->paths, path);
    }
    return at + 1;
}

static void carry(parcel *load, const void *context, size_t index) {
    (void)index;
    const batch *some = context;
    PARCEL_ITEMS(load, some->scenes, some->count);
    for (size_t i = 0; i < some->count; i++) {
        suite_carry_scene(load, &some->scenes[i]);
    }
    PARCEL_ITEMS(load, some->options, 1);
    if (some->options) {
        parcel_reading(load, some->options);
    }
}

static outcome list_in_child(void *context, size_t index, text *answer) {
    (void)index;
    const batch *some = context;
    for (size_t i = 0; i < some->count; i++) {
        write_cases(answer, some->scenes[i].file, NULL);
        write_cases(answer, some->scenes[i].path, some->options);
    }
    return answer->failed ? OUTCOME_SYSTEM : OUTCOME_OK;
}

static bool take_listings(void *context, size_t index, isolate_result *ended) {
    (void)index;
    batch *some = context;
    some->answered = ended->returned == OUTCOME_OK;
    const char *rest = ended->answer.data;
    for (size_t i = 0; some->answered && i < some->count; i++) {
        listing *list = &some->lists[i];
        rest = read_cases(list, rest, &list->all, &list->all_sound);
        rest = read_cases(list, rest, &list->chosen, &list->chosen_sound);
    }
    return true;
}

// Processes are slow to start on Windows, so each scene gets its own only if one for all has
// failed. A scene that crashes or hangs its reader is left whole, to fail alone when its turn
// comes.
static void list_batch(batch some, double timeout) {
    isolate_run(
        &(isolate_plan){1, 1, timeout, &some, sizeof some, carry, list_in_child, take_listings});
    for (size_t i = 0; !some.answered && some.count > 1 && i < some.count; i++) {
        list_batch((batch){&some.scenes[i], &some.lists[i], 1, some.options, false}, timeout);
    }
}

static void note_living(expander *job, const listing *list) {
    const suite_scene *whole = list->whole;
    scene_cases listed = list->all;
    const char *plain = case_of(job, *whole, whole->file).golden;
    for (size_t i = 0; i < listed.paths.count; i++) {
        job->out_of_memory |=
            !string_map_add(&job->living, case_of(job, *whole, listed.paths.items[i]).golden, 0);
    }
    bool gained_cases = listed.paths.count > 0 && strcmp(listed.paths.items[0], whole->file) != 0;
    if (gained_cases && whole->was_found && protect_may_be_golden(plain)) {
        job->out_of_memory |=
            !ARRAY_PUSH(job->all->orphans, (suite_orphan){plain, whole->golden_is_certain, NULL});
    }
}

// A scene that is faulty stays as it is, and says why when it is read.
static void expand(expander *job, const listing *list) {
    suite_scene whole = *list->whole;
    scene_cases listed = list->chosen;
    if (!list->chosen_sound && !(listed.lacks_setting && whole.was_found)) {
        whole.unlisted = true;
        choose(job, whole);
    }
    whole.overridden = listed.overridden;
    for (size_t i = 0; i < listed.paths.count; i++) {
        choose(job, case_of(job, whole, listed.paths.items[i]));
    }
}

static outcome load_in_child(void *context, size_t index, text *answer) {
    (void)index;
    (void)answer;
    const batch *one = context;
    scene_cases listed;
    outcome result =
        scene_list_cases(&listed, one->scenes->file, NULL) ? OUTCOME_OK : OUTCOME_BAD_INPUT;
    for (size_t i = 0; result == OUTCOME_OK && i < listed.paths.count; i++) {
        scene loaded;
        diagnostics faults = {0};
        result = scene_read(&loaded, listed.paths.items[i], one->options, &faults);
        scene_free(&loaded);
        diagnostics_free(&faults);
    }
    scene_cases_free(&listed);
    return result;
}

static bool take_loading(void *context, size_t index, isolate_result *ended) {
    (void)index;
    ((batch *)context)->answered = ended->returned == OUTCOME_OK;
    return true;
}

// Whether every case of the scene loads as it is written, without the settings.
static bool loads(const listing *list, scene_options options, double timeout) {
    options.setting_count = 0;
    batch one = {list->whole, NULL, 1, &options, false};
    if (list->all_sound) {
        isolate_run(
            &(isolate_plan){1, 1, timeout, &one, sizeof one, carry, load_in_child, take_loading});
    }
    return one.answered;
}

// Whether a golden is `plain`, or that of some case of the same scene.
static bool is_of_scene(const char *golden, const char *plain) {
    size_t stem = strlen(plain) - strlen(GOLDEN_EXTENSION);
    return strncmp(golden, plain, stem) == 0 &&
           (strcmp(golden, plain) == 0 || strrchr(golden, SCENE_CASE_MARK) == golden + stem);
}

// A mistake can change a scene's cases, so one that fails to load keeps all its goldens. Loading
// takes time, and is tried only for a scene that would lose one.
static void spare_if_faulty(expander *job, const listing *list, const scene_options *options,
                            double timeout) {
    const char *plain = case_of(job, *list->whole, list->whole->file).golden;
    bool faulty = false;
    for (size_t i = 0; i < job->all->orphans.count && !job->out_of_memory; i++) {
        const char *golden = job->all->orphans.items[i].path;
        if (is_of_scene(golden, plain)) {
            if (!faulty && loads(list, *options, timeout)) {
                return;
            }
            faulty = true;
            job->out_of_memory |= !string_map_add(&job->living, golden, 0);
        }
    }
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const suite_orphan *)a)->path, ((const suite_orphan *)b)->path);
}

static void keep_orphans(const expander *job) {
    suite *all = job->all;
    size_t kept = 0;
    for (size_t i = 0; i < all->orphans.count && !job->out_of_memory; i++) {
        all->orphans.items[kept] = all->orphans.items[i];
        const char *golden = all->orphans.items[i].path;
        kept += !string_map_find(&job->living, golden, strlen(golden));
    }
    all->orphans.count = kept;
    if (kept > 1) {
        qsort(all->orphans.items, kept, sizeof *all->orphans.items, by_path);
    }
}

outcome suite_expand_cases(suite *all, const scene_options *options, double timeout,
                           diagnostics *faults) {
    expander job = {all, .faults = faults};
    size_t count = all->scenes.count;
    listing *lists = calloc(count + 1, sizeof *lists);
    job.out_of_memory = !lists;
    if (lists && count > 0) {
        list_batch((batch){all->scenes.items, lists, count, options, false}, timeout);
    }
    for (size_t i = 0; lists && i < count; i++) {
        listing *list = &lists[i];
        list->whole = &all->scenes.items[i];
        note_living(&job, list);
        expand(&job, list);
        job.out_of_memory |= list->out_of_memory;
        scene_cases_free(&list->all);
        scene_cases_free(&list->chosen);
    }
    keep_orphans(&job);
    for (size_t i = 0; lists && i < count; i++) {
        spare_if_faulty(&job, &lists[i], options, timeout);
    }
    keep_orphans(&job);
    free(lists);
    if (job.out_of_memory) {
        job.cases.count = all->orphans.count = 0;
        job.result = OUTCOME_SYSTEM;
        diagnostics_add(faults, job.result, "physsim", (position){0}, "out of memory");
    } else if (job.cases.count == 0 && all->scenes.count > 0 && options->setting_count > 0) {
        job.result = OUTCOME_BAD_INPUT;
        diagnostics_add(faults, job.result, "physsim", (position){0},
                        "no scene has every parameter that --set names");
    }
    free(all->scenes.items);
    all->scenes.items = job.cases.items;
    all->scenes.count = job.cases.count;
    all->scenes.capacity = job.cases.capacity;
    string_map_free(&job.chosen);
    string_map_free(&job.living);
    return job.result;
}
