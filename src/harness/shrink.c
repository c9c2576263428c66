#include "harness/shrink.h"

#include <math.h>

#include "harness/edit.h"

// A smaller scene that takes this many times as long, and these seconds more, is given up.
enum { TIME_FACTOR = 10, TIME_GRACE = 5 };

enum { MOST_DECIMALS = 4 };

typedef struct shrinker {
    scene *best;
    symptom *shown;
    symptom wanted;
    symptom_search search;
    const shrink_options *options;
    ARRAY(const char *) keep;
    arena names;
    uint32_t runs;
    bool hold_values; // Whether the expectation must also see the values that it saw.
} shrinker;

static bool is_spent(const shrinker *s) { return s->runs >= s->options->max_runs; }

static bool values_agree(const symptom *a, const symptom *b, double tolerance) {
    for (size_t i = 0; i < COUNT_OF(a->actual); i++) {
        if (fabs(a->actual[i] - b->actual[i]) > tolerance) {
            return false;
        }
    }
    return true;
}

static bool fails_alike(const shrinker *s, const symptom *found) {
    if (!symptom_same(&s->wanted, found) || found->kind != SYMPTOM_EXPECT) {
        return symptom_same(&s->wanted, found);
    }
    double tolerance = s->best->expect.items[0].tolerance;
    if (s->options->pinned) {
        return values_agree(&s->wanted, found, tolerance) &&
               witness_same_motion(&s->wanted.course, &found->course, tolerance);
    }
    return !s->hold_values || values_agree(s->shown, found, tolerance);
}

static bool keeps_all(const shrinker *s, const scene *candidate) {
    for (uint32_t i = 0; i < s->options->keep.count; i++) {
        if (!scene_has_body(candidate, s->options->keep.items[i])) {
            return false;
        }
    }
    return s->wanted.kind != SYMPTOM_EXPECT || candidate->expect.count == 1;
}

// Takes over the candidate, which becomes the best if it fails in the same way.
static bool offer(shrinker *s, scene *candidate) {
    bool accepted = !is_spent(s) && scene_drop_orphans(candidate) && keeps_all(s, candidate);
    if (accepted) {
        s->runs++;
        candidate->known_failure = candidate->expect.count > 0 ? candidate->known_failure : NULL;
        symptom found = symptom_find(candidate, &s->search);
        accepted = fails_alike(s, &found);
        *s->shown = accepted ? found : *s->shown;
    }
    scene_free(accepted ? s->best : candidate);
    if (accepted) {
        *s->best = *candidate;
    }
    if (accepted && s->options->progress) {
        s->options->progress(s->best);
    }
    return accepted;
}

// ---- Edits

static editor editor_for(const shrinker *s, scene *target, int decimals) {
    return (editor){
        .target = target, .keep = {s->keep.items, (uint32_t)s->keep.count}, .decimals = decimals};
}

// Makes the edit at the sites from `first` up to `end` of a copy. Returns how many sites there are.
static size_t edit_copy(const shrinker *s, scene_edit *change, editor *edit) {
    edit->failed = !scene_copy(edit->target, s->best);
    if (!edit->failed) {
        change(edit);
    }
    return edit->sites;
}

static size_t count_sites(const shrinker *s, scene_edit *change, int decimals) {
    scene copy;
    editor edit = editor_for(s, &copy, decimals);
    size_t sites = edit_copy(s, change, &edit);
    scene_free(&copy);
    return sites;
}

static bool try_sites(shrinker *s, scene_edit *change, int decimals, size_t first, size_t end) {
    scene candidate;
    editor edit = editor_for(s, &candidate, decimals);
    edit.first = first;
    edit.end = end;
    if (edit_copy(s, change, &edit) <= first || edit.failed) {
        scene_free(&candidate);
        return false;
    }
    return offer(s, &candidate);
}

// Tries all of the sites at once, then halves, and so on down to single ones. It goes from the last
// to the first, so that a change leaves the numbers of those still to come as they were.
static bool apply(shrinker *s, scene_edit *change, int decimals) {
    bool improved = false;
    for (size_t width = SIZE_MAX; width > 1 && !is_spent(s);) {
        size_t end = count_sites(s, change, decimals);
        width = width == SIZE_MAX ? end : ((width < end ? width : end) + 1) / 2;
        for (size_t first; end > 0 && !is_spent(s); end = first) {
            first = end > width ? end - width : 0;
            improved |= try_sites(s, change, decimals, first, end);
        }
    }
    return improved;
}

// ---- Frames

// An expectation that misses something would miss it in any scene with too little left in it.
static bool is_absence(const shrinker *s) {
    const symptom *wanted = &s->wanted;
    return wanted->kind == SYMPTOM_EXPECT &&
           (wanted->verdict != VERDICT_WRONG_VALUE ||
            (wanted->value == SCENE_VALUE_COUNT && (wanted->worst_miss & SYMPTOM_TOO_LOW)));
}

// Whether a failure in the first frames of a run would be one of the whole run too.
static bool fails_for_good(const shrinker *s) {
    if (s->wanted.kind != SYMPTOM_EXPECT) {
        return true;
    }
    const scene_expect *entry = &s->best->expect.items[0];
    if (!scene_selects_states(entry) && entry->take == SCENE_TAKE_EACH) {
        return true;
    }
    uint32_t beyond = entry->take == SCENE_TAKE_MAX ? SYMPTOM_TOO_HIGH : SYMPTOM_TOO_LOW;
    return entry->take == SCENE_TAKE_EACH ? entry->frame.every != 0
                                          : (s->wanted.worst_miss & beyond) != 0;
}

// A body has to fall before it is grounded, and to rest before it sleeps, so any run that is short
// enough would fail for want of time.
static bool awaits_flag(const shrinker *s) {
    const symptom *wanted = &s->wanted;
    bool is_flag = wanted->value == SCENE_VALUE_GROUNDED || wanted->value == SCENE_VALUE_ON_WALL ||
                   wanted->value == SCENE_VALUE_ASLEEP;
    return wanted->kind == SYMPTOM_EXPECT && is_flag && wanted->actual[0] == 0;
}

static bool try_frames(shrinker *s, uint32_t frames) {
    scene candidate;
    if (frames >= s->best->frames || !scene_copy(&candidate, s->best)) {
        return false;
    }
    scene_cut_frames(&candidate, frames);
    return offer(s, &candidate);
}

// Where the symptom names no frame, a search finds one; `thorough` says whether that is worth it.
static bool cut_frames(shrinker *s, bool thorough) {
    uint32_t before = s->best->frames;
    if (is_absence(s) && s->shown->frame == VERDICT_NO_FRAME) {
        return false;
    }
    s->hold_values = !fails_for_good(s);
    if (s->shown->frame != VERDICT_NO_FRAME && !s->hold_values) {
        uint32_t met = s->shown->course.frame; // A body may be wrong before it is through.
        try_frames(s, met > s->shown->frame ? met : s->shown->frame);
    } else {
        for (uint32_t least = 0; thorough && least < s->best->frames && !is_spent(s);) {
            uint32_t middle = least + (s->best->frames - least) / 2;
            least = try_frames(s, middle) ? least : middle + 1;
        }
    }
    s->hold_values = false;
    return s->best->frames < before;
}

// ---- The whole

static void keep_named(shrinker *s, const char *name) {
    // A wildcard names no body in particular, so the failure decides which are needed, if it can.
    if (name && (!strchr(name, '*') || (is_absence(s) && strcmp(name, "*") != 0))) {
        const char *copy = arena_string(&s->names, name);
        (void)(copy && ARRAY_PUSH(s->keep, copy));
    }
}

// Leaves only the expectation that matters, if any does. The user's test may look at them all.
static void focus(shrinker *s) {
    scene *in = s->best;
    for (uint32_t i = 0; i < s->options->keep.count; i++) {
        (void)ARRAY_PUSH(s->keep, s->options->keep.items[i]);
    }
    if (s->wanted.kind != SYMPTOM_EXPECT) {
        apply(s, edit_remove_expectations, 0);
        return;
    }
    in->expect.items[0] = in->expect.items[s->wanted.which];
    in->expect.count = 1;
    s->wanted.which = 0;
    const scene_expect *entry = &in->expect.items[0];
    keep_named(s, entry->selector == SCENE_SELECT_BODY ? entry->name : NULL);
    keep_named(s, entry->relative_to);
    keep_named(s, entry->between[0]);
    keep_named(s, entry->between[1]);
    for (uint32_t i = 0; i < entry->check_count; i++) {
        keep_named(s, entry->checks[i].value == SCENE_VALUE_HIT ? entry->checks[i].pattern : NULL);
    }
}

static bool remove_things(shrinker *s) {
    bool improved = fails_for_good(s) && cut_frames(s, false);
    improved |= apply(s, edit_remove_bodies, 0);
    while (apply(s, edit_halve_grids, 0)) {
        improved = true;
    }
    if (apply(s, edit_unroll_grids, 0)) {
        apply(s, edit_remove_bodies, 0);
        improved = true;
    }
    improved |= apply(s, edit_remove_script, 0);
    improved |= apply(s, edit_remove_joints, 0);
    if (s->wanted.kind == SYMPTOM_COMMAND) {
        improved |= apply(s, edit_remove_expectations, 0);
    }
    if (!is_absence(s)) {
        improved |= apply(s, edit_remove_colliders, 0);
    }
    return (fails_for_good(s) && cut_frames(s, true)) || improved;
}

static bool simplify(shrinker *s) {
    bool improved = false;
    s->hold_values = s->wanted.kind == SYMPTOM_EXPECT;
    if (!is_absence(s)) {
        improved |= apply(s, edit_use_defaults, 0);
        improved |= apply(s, edit_remove_triangles, 0);
    }
    s->hold_values = false;
    return improved;
}

// Against an expectation, only so far that its numbers still mean what they did.
static void round_numbers(shrinker *s) {
    int least = is_absence(s) ? MOST_DECIMALS : s->wanted.kind == SYMPTOM_EXPECT ? 2 : 0;
    for (int decimals = least; decimals <= MOST_DECIMALS; decimals++) {
        apply(s, edit_round, decimals);
        apply(s, edit_round_geometry, decimals);
    }
}

uint32_t shrink_scene(scene *subject, symptom *shown, const shrink_options *options) {
    shrinker s = {.best = subject,
                  .shown = shown,
                  .wanted = *shown,
                  .search = symptom_narrow(&options->search, shown),
                  .options = options};
    double patience = TIME_FACTOR * shown->seconds + TIME_GRACE;
    if (s.search.timeout == 0 || patience < s.search.timeout) {
        s.search.timeout = patience;
    }
    s.search.witness |= options->pinned;
    focus(&s);
    if (options->pinned && shown->kind == SYMPTOM_EXPECT) {
        try_frames(&s, subject->expect.items[0].frame.to);
    }
    while (remove_things(&s) || simplify(&s)) {
        // Each change may allow another.
    }
    round_numbers(&s);
    while (remove_things(&s)) {
        // Rounding may have made more of it needless.
    }
    // Left to the last, since a shorter run could fail without the cause.
    if (!fails_for_good(&s) && !awaits_flag(&s)) {
        cut_frames(&s, true);
    }
    free((void *)s.keep.items);
    arena_free(&s.names);
    return s.runs;
}

static void add_count(text *out, size_t count, const char *one, const char *many) {
    text_format(out, "%zu %s", count, count == 1 ? one : many);
}

void shrink_describe(const scene *subject, text *out) {
    size_t bodies = 0;
    for (size_t i = 0; i < subject->bodies.count; i++) {
        bodies += scene_grid_size(&subject->bodies.items[i].grid);
    }
    add_count(out, bodies, "body, ", "bodies, ");
    if (subject->joints.count > 0) {
        add_count(out, subject->joints.count, "joint, ", "joints, ");
    }
    if (subject->script.count > 0) {
        add_count(out, subject->script.count, "script entry, ", "script entries, ");
    }
    add_count(out, subject->frames, "frame", "frames");
}
