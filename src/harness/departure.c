#include "harness/departure.h"

#include <math.h>
#include <string.h>

#include "log/align.h"
#include "log/diff.h"
#include "log/writer.h"

typedef struct drafter {
    scene *subject;
    double tolerance;
    scene_expect *entry; // The one that checks are added to. Null once memory has run out.
} drafter;

// ---- Records as expectations

static void begin_entry(drafter *draft, const log_record *record) {
    arena *memory = &draft->subject->arena;
    scene_expect entry = {.note = "What the golden says.",
                          .between = {"*", "*"},
                          .frame = {record->frame, record->frame, 1},
                          .tolerance = draft->tolerance,
                          .checks = arena_array(memory, SCENE_VALUES, sizeof(scene_check))};
    const char *const *names = record->names + (record->type == LOG_CALLBACK);
    if (LOG_BIT(record->type) & (LOG_EVENTS | LOG_BIT(LOG_CALLBACK))) {
        entry.selector = record->type == LOG_CALLBACK ? SCENE_SELECT_CALLBACK : SCENE_SELECT_EVENT;
        const char *kind =
            record->type == LOG_CALLBACK ? record->names[0] : log_layouts[record->type].type;
        while (entry.event < PHYS_EVENT_COLLISION_HIT &&
               strcmp(log_layouts[entry.event].type, kind) != 0) {
            entry.event++;
        }
        for (int i = 0; i < (record->type == LOG_JOINT_BREAK ? 1 : 2); i++) {
            entry.between[i] = names[i][0] ? arena_string(memory, names[i]) : "*";
        }
    } else {
        entry.selector = record->type == LOG_STATE   ? SCENE_SELECT_BODY
                         : record->type == LOG_JOINT ? SCENE_SELECT_JOINT
                                                     : SCENE_SELECT_QUERY;
        entry.name = arena_string(memory, names[0]);
    }
    bool added = !memory->failed && ARRAY_PUSH(draft->subject->expect, entry);
    draft->entry = added ? &draft->subject->expect.items[draft->subject->expect.count - 1] : NULL;
}

static void add_check(drafter *draft, scene_check check) {
    if (draft->entry) {
        draft->entry->checks[draft->entry->check_count++] = check;
    }
}

static void add_numbers(drafter *draft, scene_value value, const double *numbers, uint32_t count) {
    scene_check check = {.value = value, .bound_count = count};
    for (uint32_t i = 0; i < count; i++) {
        check.bounds[i] = (scene_bound){true, numbers[i], numbers[i]};
    }
    add_check(draft, check);
}

// A check and the value that it looks at have the same name.
static void add_values(drafter *draft, const log_record *record) {
    for (uint32_t keys = record->keys; keys;) {
        log_key key = log_take_bit(&keys);
        for (int value = 0; value < SCENE_VALUES; value++) {
            if (strcmp(scene_value_name((scene_value)value), log_fields[key].name) != 0) {
                continue;
            }
            if (log_fields[key].kind == LOG_FLAG) {
                add_check(draft, (scene_check){.value = (scene_value)value,
                                               .flag = *(const bool *)log_value(record, key)});
            } else if (log_fields[key].kind == LOG_COUNT) {
                double index = (double)*(const uint64_t *)log_value(record, key);
                add_numbers(draft, (scene_value)value, &index, 1);
            } else {
                add_numbers(draft, (scene_value)value, log_value(record, key),
                            log_fields[key].size);
            }
        }
    }
}

// The hits come before their number, so that a lost one is named, and so kept.
static void expect_hits(drafter *draft, const log_record *record) {
    for (uint32_t i = 0; i < record->hit_count; i++) {
        begin_entry(draft, record);
        const char *name = arena_string(&draft->subject->arena, record->hits[i].names[0]);
        add_check(draft, (scene_check){.value = SCENE_VALUE_HIT, .pattern = name});
        add_values(draft, &record->hits[i]);
        if (draft->entry) {
            draft->entry->nth = i > 0 ? i + 1 : 0;
        }
    }
    begin_entry(draft, record);
    add_numbers(draft, SCENE_VALUE_COUNT, &(double){(double)record->hit_count}, 1);
}

static void expect_record(drafter *draft, const log_record *record) {
    if (LOG_BIT(record->type) & LOG_QUERIES) {
        expect_hits(draft, record);
    } else {
        begin_entry(draft, record);
        add_values(draft, record);
    }
}

static void expect_none(drafter *draft, const log_record *record) {
    begin_entry(draft, record);
    if (draft->entry && scene_selects_pairs(draft->entry)) {
        add_numbers(draft, SCENE_VALUE_COUNT, &(double){0}, 1);
    } else {
        add_check(draft, (scene_check){.value = SCENE_VALUE_EXISTS});
    }
}

// ---- The two logs

outcome departure_play(const scene *subject, const run_options *options, text *log,
                       diagnostics *faults) {
    log_writer writer = {.format = LOG_JSON_LINES};
    runner *run;
    outcome result = run_open(&run, subject, options, faults);
    if (result == OUTCOME_OK) {
        run_add_sink(run, (run_sink){run_log_types(&options->log), log_write, &writer});
    }
    while (result == OUTCOME_OK && !run_is_over(run) && !writer.error) {
        result = run_advance(run);
    }
    run_close(run);
    *log = writer.lines;
    if (writer.error) {
        diagnostics_add(faults, OUTCOME_SYSTEM, options->path, (position){0},
                        "cannot keep the log: %s", strerror(writer.error));
    }
    return writer.error ? OUTCOME_SYSTEM : result;
}

static outcome state_first(scene *subject, log_reader *golden, log_reader *actual,
                           const log_diff *difference, double tolerance) {
    drafter draft = {subject, tolerance, NULL};
    subject->expect.count = 0;
    subject->known_failure = NULL;
    if (difference->first[0].line != 0 && log_read_again(golden, difference->first[0])) {
        // A number that differs in its last decimal is off by more than half of that.
        double rounding = golden->format == LOG_TEXT ? 0.5 / pow(10, golden->decimals) : 0;
        draft.tolerance = fmax(tolerance, rounding);
        expect_record(&draft, &golden->record);
    } else if (log_read_again(actual, difference->first[1])) {
        expect_none(&draft, &actual->record);
    }
    if (!draft.entry || subject->arena.failed) {
        diagnostics_add(golden->faults, OUTCOME_SYSTEM, golden->path, (position){0},
                        "out of memory");
        return OUTCOME_SYSTEM;
    }
    return OUTCOME_FAILED;
}

outcome departure_find(scene *subject, const run_options *options, const char *path,
                       double tolerance, diagnostics *faults) {
    log_reader golden, actual = {0};
    log_diff difference = {0};
    text log = {0}, skipped = {0};
    outcome result = log_reader_open(&golden, path, faults);
    result = result == OUTCOME_OK ? departure_play(subject, options, &log, faults) : result;
    result = result == OUTCOME_OK ? log_reader_adopt(&actual, "the run", &log, faults) : result;
    if (result == OUTCOME_OK) {
        const log_alignment rules = {.tolerance = tolerance, .expressible = true};
        result = log_align(&golden, &actual, &rules, &skipped);
    }
    if (result == OUTCOME_OK &&
        (result = log_diff_logs(&difference, &golden, &actual, tolerance)) == OUTCOME_FAILED) {
        result = state_first(subject, &golden, &actual, &difference, tolerance);
    }
    text_free(&difference.explanation);
    text_free(&skipped);
    text_free(&log);
    log_reader_close(&golden);
    log_reader_close(&actual);
    return result;
}
