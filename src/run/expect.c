// The expectations of a run: what they need to be shown of its world, and how they stand.
#include "run/runner.h"

bool expect_open(runner *run) {
    return matcher_open(&run->expect, run->source, run->frames_played);
}

void expect_close(matcher *expect) { matcher_close(expect); }

void expect_take(runner *run, const log_record *record) { matcher_take(&run->expect, record); }

bool expect_may_select(const runner *run, const scene_query *query) {
    size_t count = run->source->expect.count;
    // With no more results than entries, building the results is the quicker way to find out.
    if (!scene_grid_is_set(&query->grid) || scene_grid_size(&query->grid) <= count) {
        return run->expect.types & LOG_QUERIES;
    }
    for (size_t i = 0; i < count; i++) {
        const scene_expect *entry = &run->source->expect.items[i];
        if (entry->selector == SCENE_SELECT_QUERY &&
            scene_window_holds(matcher_window(run->source, entry), run->frame) &&
            !pattern_rules_out_grid(entry->name, query->name)) {
            return true;
        }
    }
    return false;
}

// ---- Bodies and joints

// One look at what an entry selects.
typedef struct look {
    const scene_expect *entry;
    const phys_event *event; // That a handler's `if` is tested on, or null.
    tally *sum;
    arena *strings;
    double origin[3];
} look;

static void look_at_record(const look *now, const log_record *record) {
    sample taken;
    matcher_sample_state(&taken, now->entry, record, now->origin);
    tally_add(now->sum, now->entry, &taken, now->strings);
}

static void look_at_wheels(runner *run, const look *now, uint32_t body) {
    uint32_t nth = now->entry->nth, end = nth > 0 ? nth : PHYS_MAX_WHEELS;
    log_record record;
    for (uint32_t i = nth > 0 ? nth - 1 : 0;
         i < end && vehicles_describe_wheel(run, body, i, &record); i++) {
        look_at_record(now, &record);
    }
}

// `later` says that the pattern is that of later spawns, which may fit other names too.
static void look_at_fitting(runner *run, const look *now, const char *pattern, bool later) {
    const scene_expect *entry = now->entry;
    bool joints = entry->selector == SCENE_SELECT_JOINT;
    roster_span selected = joints ? roster_select_joints(&run->cast, run->sim.world, pattern)
                                  : script_select_bodies(run, now->event, pattern);
    for (size_t i = 0; i < selected.count && !verdict_failed(&now->sum->failure); i++) {
        log_record record = joints ? records_describe_joint(run, selected.items[i])
                                   : records_describe_body(run, selected.items[i]);
        record.frame = run->frame;
        if (later && !matcher_fits(&run->expect, entry->name, record.names[0])) {
            continue;
        }
        if (entry->selector == SCENE_SELECT_WHEELS) {
            look_at_wheels(run, now, selected.items[i]);
        } else {
            look_at_record(now, &record);
        }
    }
}

static void look_at_world(runner *run, look *now, const char *later_spawns) {
    uint64_t before = now->sum->selected;
    phys_vec3 origin = {0};
    if (script_add_origin(run, now->event, now->entry->relative_to, &origin)) {
        record_set_vector(now->origin, origin);
        look_at_fitting(run, now, now->entry->name, false);
        if (later_spawns) {
            look_at_fitting(run, now, later_spawns, true);
        }
    }
    if (now->sum->selected == before) {
        tally_add_absence(now->sum, now->entry, run->frame);
    }
}

void expect_play_frame(runner *run) {
    matcher *expect = &run->expect;
    for (uint32_t index; agenda_next(&expect->states, run->frame, &index);) {
        look now = {.entry = &run->source->expect.items[index],
                    .sum = &expect->tallies[index],
                    .strings = &expect->memory};
        look_at_world(run, &now, expect->later[index]);
    }
}

// Like the rest of the script, a condition means by a name the one body that has it.
bool expect_holds_now(runner *run, const cue *call) {
    tally sum = {0};
    look now = {.entry = call->action->condition, .event = call->event, .sum = &sum};
    look_at_world(run, &now, NULL);
    return tally_verdict(&sum, now.entry, true).kind == VERDICT_HOLDS;
}

// ---- Results

verdict run_verdict(const runner *run, size_t index) {
    return matcher_verdict(&run->expect, index, run->frames_played);
}

size_t run_report(const runner *run, diagnostics *failures) {
    size_t failed = 0;
    for (size_t i = 0; i < run->source->expect.count; i++) {
        verdict result = run_verdict(run, i);
        if (verdict_failed(&result)) {
            failed++;
            verdict_report(&result, run->source, i, run->options.path, failures);
        }
    }
    return failed;
}
