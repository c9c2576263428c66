// Finds what each expectation selects, and hands that to its tally.
#include <math.h>

#include "run/runner.h"

// An entry's frames, with its default filled in, and never past the scene's last.
static scene_window window_of(const runner *run, const scene_expect *entry) {
    uint32_t last = run->source->frames;
    bool of_state = entry->selector == SCENE_SELECT_BODY || entry->selector == SCENE_SELECT_JOINT;
    scene_window window =
        entry->frame.every ? entry->frame : (scene_window){of_state ? last : 0, last, 1};
    window.to = window.to < last ? window.to : last;
    return window;
}

static bool open_entry(runner *run, uint32_t index) {
    expect_state *expect = &run->expect;
    const scene_expect *entry = &run->source->expect.items[index];
    scene_window window = window_of(run, entry);
    if (entry->take != SCENE_TAKE_EACH) {
        expect->tallies[index].extremes =
            arena_array(&expect->memory, entry->check_count + 1, sizeof(double[4]));
    }

    if (entry->selector == SCENE_SELECT_QUERY) {
        expect->types |= LOG_QUERIES;
        return pattern_index_add(&expect->queries, entry->name, index);
    }
    if (entry->selector != SCENE_SELECT_EVENT) {
        return agenda_add(&expect->states, index, window, run->frames_played);
    }

    expect->types |= LOG_BIT(entry->event);
    if (LOG_BIT(entry->event) & LOG_STAYS) {
        expect->stays_from = window.from < expect->stays_from ? window.from : expect->stays_from;
        expect->stays_to = window.to > expect->stays_to ? window.to : expect->stays_to;
    }
    // Many entries may share a floor, which tends to be named first.
    const char *rarer = entry->between[strchr(entry->between[1], '*') ? 0 : 1];
    return pattern_index_add(&expect->events, rarer, index);
}

bool expect_open(runner *run) {
    expect_state *expect = &run->expect;
    size_t count = run->source->expect.count;
    expect->stays_from = UINT32_MAX;
    expect->tallies = calloc(count + 1, sizeof *expect->tallies);
    for (uint32_t i = (uint32_t)count; expect->tallies && i-- > 0;) {
        if (!open_entry(run, i)) {
            return false;
        }
    }
    return expect->tallies && !expect->memory.failed;
}

void expect_close(expect_state *expect) {
    free(expect->tallies);
    free(expect->states.items);
    pattern_index_free(&expect->events);
    pattern_index_free(&expect->queries);
    arena_free(&expect->memory);
    text_free(&expect->subject);
}

// ---- Events and queries

static void begin_sample(sample *taken, uint32_t frame, const char *subject) {
    taken->frame = frame;
    taken->subject = subject;
    taken->present = 0;
    taken->hit = taken->hit_body = NULL;
}

static void sample_record(sample *taken, const log_record *record) {
    static const struct {
        log_key key;
        scene_value value;
    } shared[] = {
        {LOG_KEY_DISTANCE, SCENE_VALUE_DISTANCE},
        {LOG_KEY_POINT, SCENE_VALUE_POINT},
        {LOG_KEY_NORMAL, SCENE_VALUE_NORMAL},
        {LOG_KEY_PENETRATION, SCENE_VALUE_PENETRATION},
        {LOG_KEY_IMPULSE, SCENE_VALUE_IMPULSE},
        {LOG_KEY_POSITION, SCENE_VALUE_POSITION},
        {LOG_KEY_ROTATION, SCENE_VALUE_ROTATION},
        {LOG_KEY_VELOCITY, SCENE_VALUE_VELOCITY},
        {LOG_KEY_ANGULAR_VELOCITY, SCENE_VALUE_ANGULAR_VELOCITY},
    };
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        if (record->keys & LOG_BIT(shared[i].key)) {
            sample_set(taken, shared[i].value, log_value(record, shared[i].key),
                       log_fields[shared[i].key].size);
        }
    }
}

static bool is_between(const log_record *record, const char *a, const char *b) {
    return pattern_fits(a, record->names[0], record->bodies[0]) &&
           pattern_fits(b, record->names[1], record->bodies[1]);
}

static void take_event(runner *run, const log_record *record) {
    expect_state *expect = &run->expect;
    const char *names[] = {record->names[0], record->names[1], record->bodies[0],
                           record->bodies[1]};
    pattern_search search = pattern_index_search(&expect->events, names, COUNT_OF(names));
    for (uint32_t index; pattern_search_next(&search, &index);) {
        const scene_expect *entry = &run->source->expect.items[index];
        if ((log_type)entry->event != record->type ||
            !scene_window_holds(window_of(run, entry), record->frame)) {
            continue;
        }
        bool in_order = is_between(record, entry->between[0], entry->between[1]);
        if (!in_order && !is_between(record, entry->between[1], entry->between[0])) {
            continue;
        }

        text_truncate(&expect->subject, 0);
        text_add(&expect->subject, names[0]);
        if (record->type != LOG_JOINT_BREAK) {
            text_add(&expect->subject, ", ");
            text_add(&expect->subject, names[1]);
        }
        log_record seen = *record;
        for (int i = 0; i < 3 && !in_order; i++) {
            seen.normal[i] = -seen.normal[i];
        }
        sample taken;
        begin_sample(&taken, record->frame, text_string(&expect->subject));
        sample_record(&taken, &seen);
        sample_set_number(&taken, SCENE_VALUE_FIRST, record->frame);
        tally_add(&expect->tallies[index], entry, &taken, &expect->memory);
    }
}

static void take_query(runner *run, const log_record *record) {
    expect_state *expect = &run->expect;
    pattern_search search = pattern_index_search(&expect->queries, record->names, 1);
    for (uint32_t index; pattern_search_next(&search, &index);) {
        const scene_expect *entry = &run->source->expect.items[index];
        if (!scene_window_holds(window_of(run, entry), record->frame) ||
            !pattern_fits(entry->name, record->names[0], NULL)) {
            continue;
        }
        sample taken;
        begin_sample(&taken, record->frame, record->names[0]);
        sample_set_number(&taken, SCENE_VALUE_COUNT, (double)record->hit_count);
        if (record->hit_count > 0) {
            sample_record(&taken, &record->hits[0]);
            sample_set(&taken, SCENE_VALUE_HIT, NULL, 0);
            taken.hit = record->hits[0].names[0];
            taken.hit_body = record->hits[0].bodies[0];
        }
        tally_add(&expect->tallies[index], entry, &taken, &expect->memory);
    }
}

bool expect_may_select(const runner *run, const scene_query *query) {
    size_t count = run->source->expect.count;
    // With no more results than entries, building the results is the quicker way to find out.
    if (!scene_grid_is_set(&query->grid) || scene_grid_size(&query->grid) <= count) {
        return run->expect.types & LOG_QUERIES;
    }
    for (size_t i = 0; i < count; i++) {
        const scene_expect *entry = &run->source->expect.items[i];
        if (entry->selector == SCENE_SELECT_QUERY &&
            scene_window_holds(window_of(run, entry), run->frame) &&
            !pattern_rules_out_grid(entry->name, query->name)) {
            return true;
        }
    }
    return false;
}

void expect_take(runner *run, const log_record *record) {
    if (LOG_BIT(record->type) & LOG_QUERIES) {
        take_query(run, record);
    } else {
        take_event(run, record);
    }
}

// ---- Bodies and joints

static double length_of(const double vector[3]) {
    return sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

static void sample_body(runner *run, uint32_t body, phys_vec3 origin, sample *taken) {
    log_record state = records_describe_body(run, body);
    state.position[0] -= origin.x;
    state.position[1] -= origin.y;
    state.position[2] -= origin.z;
    begin_sample(taken, run->frame, state.names[0]);
    sample_record(taken, &state);
    sample_set_number(taken, SCENE_VALUE_SPEED, length_of(state.velocity));
    sample_set_number(taken, SCENE_VALUE_GROUNDED, state.grounded);
    sample_set_number(taken, SCENE_VALUE_ON_WALL, state.on_wall);
    sample_set_number(taken, SCENE_VALUE_ASLEEP, state.asleep);
}

static void sample_joint(const runner *run, const scene_expect *entry, uint32_t joint,
                         sample *taken) {
    phys_joint_state state = {0};
    phys_joint_get_state(run->world, run_joint(run, joint), &state);
    double force[3];
    record_set_vector(force, state.force);
    begin_sample(taken, run->frame, run_joint_name(run, joint));
    sample_set_number(taken, SCENE_VALUE_ANGLE, scene_degrees(state.angle));
    sample_set_number(taken, SCENE_VALUE_TRAVEL, state.travel);
    sample_set_number(taken, SCENE_VALUE_FORCE, length_of(force));
    for (uint32_t i = 0; i < entry->check_count; i++) {
        if (entry->checks[i].value == SCENE_VALUE_FORCE && entry->checks[i].bound_count == 3) {
            sample_set(taken, SCENE_VALUE_FORCE, force, 3);
        }
    }
}

static void look_at_world(runner *run, const scene_expect *entry, const phys_event *event,
                          tally *sum, arena *strings) {
    bool joints = entry->selector == SCENE_SELECT_JOINT;
    phys_vec3 origin = {0};
    roster_span selected = {0};
    if (joints) {
        selected = roster_select_joints(&run->cast, run->world, entry->name);
    } else if (script_add_origin(run, event, entry->relative_to, &origin)) {
        selected = script_select_bodies(run, event, entry->name);
    }

    if (selected.count == 0) {
        tally_add_absence(sum, entry, run->frame);
    }
    for (size_t i = 0; i < selected.count && !verdict_failed(&sum->failure); i++) {
        sample taken;
        if (joints) {
            sample_joint(run, entry, selected.items[i], &taken);
        } else {
            sample_body(run, selected.items[i], origin, &taken);
        }
        tally_add(sum, entry, &taken, strings);
    }
}

void expect_play_frame(runner *run) {
    expect_state *expect = &run->expect;
    for (uint32_t index; agenda_next(&expect->states, run->frame, &index);) {
        look_at_world(run, &run->source->expect.items[index], NULL, &expect->tallies[index],
                      &expect->memory);
    }
}

bool expect_holds_now(runner *run, const cue *call) {
    double extremes[4 * TALLY_VALUE_COUNT] = {0};
    tally sum = {.extremes = extremes};
    look_at_world(run, call->action->condition, call->event, &sum, NULL);
    return tally_verdict(&sum, call->action->condition, true).kind == VERDICT_HOLDS;
}

// ---- Results

verdict run_verdict(const runner *run, size_t index) {
    const scene_expect *entry = &run->source->expect.items[index];
    return tally_verdict(&run->expect.tallies[index], entry,
                         run->frames_played > window_of(run, entry).to);
}

size_t run_report(const runner *run, diagnostics *failures) {
    size_t failed = 0;
    text message = {0};
    for (size_t i = 0; i < run->source->expect.count; i++) {
        const scene_expect *entry = &run->source->expect.items[i];
        verdict result = run_verdict(run, i);
        if (!verdict_failed(&result)) {
            continue;
        }
        failed++;
        text_truncate(&message, 0);
        verdict_describe(&result, entry, &message);
        diagnostics_add(failures, OUTCOME_FAILED, run->options.path, entry->at, "expect[%zu]: %s",
                        i, text_string(&message));
    }
    text_free(&message);
    return failed;
}
