#include "harness/fuzz.h"

#include <errno.h>
#include <inttypes.h>

#include "harness/fit.h"
#include "harness/protect.h"
#include "harness/random_scene.h"
#include "harness/relation.h"
#include "harness/shrink.h"
#include "platform/system.h"
#include "util/file.h"

// A crowd of neighbours costs more than all else together, so one seed in so many gets it.
enum { CROWD_PERIOD = 32 };

typedef struct failure {
    size_t index;
    symptom shown;
} failure;

typedef struct campaign {
    const fuzz_options *options;
    symptom_search search;
    ARRAY(failure) failures;
    size_t tried, skipped;
    failure last_skip; // Its reason is given, as an example.
    bool on_terminal;
    outcome result;
} campaign;

static outcome make_scene(const campaign *c, size_t index, scene *out) {
    if (!c->options->paths) {
        bool made = random_scene(out, c->options->seed + index, c->options->engine != NULL) &&
                    fit_scene(out, c->options->engine);
        return made ? OUTCOME_OK : OUTCOME_SYSTEM;
    }
    diagnostics faults = {0};
    outcome result = scene_read(out, c->options->paths[index], &c->options->reading, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    return result;
}

static void add_title(const campaign *c, size_t index, text *out) {
    if (c->options->paths) {
        text_add_printable(out, c->options->paths[index], "");
    } else {
        text_format(out, "seed %" PRIu64, c->options->seed + index);
    }
}

static void describe(const campaign *c, size_t index, const symptom *shown, text *out) {
    add_title(c, index, out);
    text_add(out, ": ");
    text_add_printable(out, shown->message, "");
}

static void carry(parcel *load, const void *context, size_t index) {
    (void)index;
    const campaign *c = context;
    PARCEL_ITEMS(load, c->options, 1);
    parcel_strings(load, &c->options->paths, c->options->count);
    parcel_reading(load, &c->options->reading);
    parcel_engine(load, &c->options->engine);
    parcel_string(load, &c->options->folder);
    symptom_carry_search(load, &c->search);
    PARCEL_ITEMS(load, c->failures.items, c->failures.count);
}

// ---- Trying

static outcome try_scene(void *context, size_t index, text *answer) {
    const campaign *c = context;
    scene subject;
    outcome result = make_scene(c, index, &subject);
    if (result == OUTCOME_OK) {
        symptom_search search = c->search;
        if (!c->options->paths && (c->options->seed + index) % CROWD_PERIOD != 0) {
            search.variations &= ~(uint32_t)RELATION_CROWD;
        }
        symptom_send(&subject, &search, answer);
    }
    scene_free(&subject);
    return result;
}

static outcome outcome_of(symptom_kind kind) {
    switch (kind) {
    case SYMPTOM_NONE: return OUTCOME_OK;
    case SYMPTOM_CRASH:
    case SYMPTOM_HANG: return OUTCOME_CRASHED;
    case SYMPTOM_UNCHECKED: return OUTCOME_SYSTEM;
    default: return OUTCOME_FAILED;
    }
}

static bool note_trial(void *context, size_t index, isolate_result *child) {
    campaign *c = context;
    if (child->ending == ISOLATE_RETURNED && child->returned != OUTCOME_OK) {
        fputs(child->output.length > 0 ? child->output.data : "out of memory\n", stderr);
        c->result = outcome_worst(c->result, child->returned);
        return true;
    }
    failure found = {index, symptom_receive(child)};
    if (found.shown.kind == SYMPTOM_SKIPPED) {
        c->last_skip = found.index >= c->last_skip.index ? found : c->last_skip;
        c->skipped++;
        return true;
    }
    c->result = outcome_worst(c->result, outcome_of(found.shown.kind));
    if (found.shown.kind != SYMPTOM_NONE) {
        text line = {0};
        describe(c, index, &found.shown, &line);
        fprintf(stderr, "%sFAIL %s\n", c->on_terminal ? "\033[K" : "", text_string(&line));
        text_free(&line);
    }
    if (found.shown.kind != SYMPTOM_NONE && !ARRAY_PUSH(c->failures, found)) {
        fputs("out of memory\n", stderr);
        c->result = outcome_worst(c->result, OUTCOME_SYSTEM);
        return false;
    }
    if (++c->tried % 16 == 0 && c->on_terminal) {
        fprintf(stderr, "%zu of %u scenes, %zu failed\033[K\r", c->tried, c->options->count,
                c->failures.count);
    }
    return true;
}

// ---- Saving

static void spell_path(const campaign *c, size_t index, text *path) {
    if (c->options->paths) {
        const char *given = c->options->paths[index];
        text_format(path, "%s/shrunk-%zu-%s%s", c->options->folder, index + 1,
                    file_base_name(given), given[scene_file_length(given)] ? ".json" : "");
    } else {
        text_format(path, "%s/seed-%" PRIu64 ".json", c->options->folder, c->options->seed + index);
    }
}

static outcome save(const campaign *c, size_t index, scene *subject, const symptom *shown,
                    text *report) {
    text path = {0}, description = {0};
    spell_path(c, index, &path);
    describe(c, index, shown, &description);
    subject->description = text_string(&description);
    const char *victim = protect_victim(text_string(&path), OUTPUT_SCENE);
    int error = path.failed ? ENOMEM : victim ? EEXIST : file_make_parents(path.data);
    error = error ? error : scene_save(subject, path.data);
    add_title(c, index, report);
    if (victim) {
        text_format(report, ": writing %s would destroy %s\n", text_string(&path), victim);
    } else if (error) {
        text_format(report, ": cannot write %s: %s\n", text_string(&path), strerror(error));
    } else {
        text_format(report, ": saved as %s (", path.data);
        shrink_describe(subject, report);
        text_add(report, ")\n");
    }
    text_free(&path);
    text_free(&description);
    return error ? OUTCOME_SYSTEM : OUTCOME_OK;
}

static outcome shrink_failure(void *context, size_t place, text *report) {
    const campaign *c = context;
    failure found = c->failures.items[place];
    scene subject;
    outcome result = make_scene(c, found.index, &subject);
    if (result == OUTCOME_OK) {
        // Each run of a hang takes the whole timeout, so it gets only the first, coarse tries.
        shrink_options options = {c->search, .max_runs = c->options->max_runs};
        options.max_runs /= found.shown.kind == SYMPTOM_HANG ? 100 : 1;
        shrink_scene(&subject, &found.shown, &options);
        result = save(c, found.index, &subject, &found.shown, report);
    }
    scene_free(&subject);
    return result;
}

static bool note_saving(void *context, size_t place, isolate_result *child) {
    campaign *c = context;
    const failure *found = &c->failures.items[place];
    if (child->answer.length == 0) {
        add_title(c, found->index, &child->answer);
        text_format(&child->answer, ": not saved: %s\n",
                    child->cause[0] ? child->cause : "out of memory");
    }
    fputs(text_string(&child->answer), stderr);
    c->result = outcome_worst(c->result, child->returned);
    return true;
}

outcome fuzz_scenes(const fuzz_options *options) {
    campaign c = {.options = options,
                  .search = {.engine = options->engine,
                             .invariants = true,
                             .variations = TWIN_EXACT | TWIN_ADDED | RELATION_ALL,
                             .timeout = options->timeout},
                  .on_terminal = platform_is_terminal(stderr)};
    isolate_run(&(isolate_plan){options->count, options->jobs, options->timeout, &c, sizeof c,
                                carry, try_scene, note_trial});
    fputs(c.on_terminal ? "\033[K" : "", stderr);
    if (c.failures.count > 0) {
        isolate_run(&(isolate_plan){c.failures.count, options->jobs, 0, &c, sizeof c, carry,
                                    shrink_failure, note_saving});
    }
    text summary = {0};
    if (c.skipped > 0) {
        describe(&c, c.last_skip.index, &c.last_skip.shown, &summary);
        text_add_char(&summary, '\n');
    }
    text_format(&summary, "%zu passed, %zu failed", c.tried - c.failures.count, c.failures.count);
    if (c.skipped > 0) {
        text_format(&summary, ", %zu skipped", c.skipped);
    }
    fprintf(stderr, "%s\n", text_string(&summary));
    text_free(&summary);
    free(c.failures.items);
    return outcome_worst(c.result, c.skipped > 0 && c.tried == 0 ? OUTCOME_SKIPPED : OUTCOME_OK);
}
