// A log lists only what its writer chose to, and an expectation must not pass for want of records.
// So besides feeding the matcher, this works out from the scene what each entry should have seen.
#include "harness/log_check.h"

#include <string.h>

#include "harness/lifetimes.h"
#include "harness/log_names.h"
#include "run/matcher.h"

typedef struct coverage {
    ARRAY(uint32_t) fitting; // The bodies or joints that the entry selects, of the first `scanned`.
    size_t scanned;
    uint32_t wheels_until; // One past the last frame in which it has selected a wheel.
    const char *lack;      // What the log leaves out that the entry needs, or null.
} coverage;

typedef struct log_judge {
    const scene *source;
    matcher expect;
    lifetimes bodies, joints;
    log_names known;
    coverage *entries;
    uint32_t next_frame; // The first whose states have not been judged.
    uint64_t listed[LOG_TYPE_COUNT];
    uint64_t events_raised; // As the end says; UINT64_MAX if it does not.
    bool out_of_memory;
} log_judge;

static void PRINTF_LIKE(3, 4) note_lack(log_judge *judge, size_t index, const char *format, ...) {
    if (judge->entries[index].lack) {
        return;
    }
    text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    judge->entries[index].lack = arena_string(&judge->expect.memory, text_string(&message));
    judge->out_of_memory |= message.failed;
    text_free(&message);
}

static void note_no_state(log_judge *judge, size_t index, const char *name, uint32_t frame) {
    bool joint = judge->source->expect.items[index].selector == SCENE_SELECT_JOINT;
    note_lack(judge, index, "the log has no %s record of \"%s\" at frame %u",
              joint ? "joint" : "state", name, frame);
}

// ---- Bodies and joints

static log_record state_as_loaded(const lifetime *one, uint32_t frame) {
    phys_vec3 at = scene_grid_point(&one->body->grid, one->body->position, one->copy);
    phys_quat turn = one->body->rotation;
    return (log_record){.type = LOG_STATE,
                        .frame = frame,
                        .names = {one->name},
                        .keys = log_layouts[LOG_STATE].keys,
                        .position = {at.x, at.y, at.z},
                        .rotation = {turn.x, turn.y, turn.z, turn.w},
                        .enabled = !one->body->disabled};
}

// Whether a log that follows the scene's settings would list it while it exists.
static bool is_to_be_listed(const scene *source, const lifetime *one) {
    scene_strings patterns = one->joint ? source->log.joints : source->log.bodies;
    for (uint32_t i = 0; i < patterns.count; i++) {
        if (word_matches(patterns.items[i], one->name)) {
            return true;
        }
    }
    return one->body && !patterns.items && one->body->type != PHYS_BODY_STATIC;
}

static bool lists_states(const scene *source, uint32_t frame) {
    return frame == source->frames || (source->log.states > 0 && frame % source->log.states == 0);
}

// False if the log has none. That is a lack, unless there is reason to think that it is gone.
static bool state_of(log_judge *judge, size_t index, const lifetime *one, log_record *out) {
    uint32_t frame = judge->next_frame;
    if (one->seen && one->latest.frame == frame) {
        *out = one->latest;
        return true;
    }
    bool certain = one->born <= frame && frame < one->mortal;
    if (certain && one->placed) {
        *out = state_as_loaded(one, frame);
        return true;
    }
    // If it is listed again later, note_gaps() sees that it was not gone.
    bool credible = one->seen || (one->born != SCENE_FOREVER && frame < one->born) ||
                    (is_to_be_listed(judge->source, one) &&
                     (lists_states(judge->source, frame) || judge->listed[LOG_STATE] > 0));
    if (certain || !credible) {
        note_no_state(judge, index, one->name, frame);
    }
    return false;
}

static lifetimes *subjects_of(log_judge *judge, const scene_expect *entry) {
    return entry->selector == SCENE_SELECT_JOINT ? &judge->joints : &judge->bodies;
}

static bool find_origin(log_judge *judge, size_t index, double origin[3]) {
    const char *name = judge->source->expect.items[index].relative_to;
    const lifetime *base = name ? lifetimes_find(&judge->bodies, name, strlen(name)) : NULL;
    log_record state;
    if (!base || !state_of(judge, index, base, &state)) {
        return !name;
    }
    if (!(state.keys & LOG_BIT(LOG_KEY_POSITION))) {
        note_lack(judge, index, "the log gives no position of \"%s\"", name);
    }
    memcpy(origin, state.position, sizeof state.position);
    return true;
}

static void look_at_states(log_judge *judge, size_t index) {
    const scene_expect *entry = &judge->source->expect.items[index];
    const lifetimes *set = subjects_of(judge, entry);
    coverage *covered = &judge->entries[index];
    if (entry->selector == SCENE_SELECT_WHEELS) {
        if (covered->wheels_until <= judge->next_frame) {
            note_lack(judge, index, "the log has no such wheel at frame %u", judge->next_frame);
        }
        return;
    }
    for (; covered->scanned < set->all.count; covered->scanned++) {
        if (matcher_fits(&judge->expect, entry->name, set->all.items[covered->scanned].name)) {
            judge->out_of_memory |= !ARRAY_PUSH(covered->fitting, (uint32_t)covered->scanned);
        }
    }
    tally *sum = &judge->expect.tallies[index];
    uint64_t before = sum->selected;
    double origin[3] = {0};
    size_t count = find_origin(judge, index, origin) ? covered->fitting.count : 0;
    for (size_t i = 0; i < count; i++) {
        log_record state;
        if (state_of(judge, index, &set->all.items[covered->fitting.items[i]], &state)) {
            sample taken;
            matcher_sample_state(&taken, entry, &state, origin);
            tally_add(sum, entry, &taken, &judge->expect.memory);
        }
    }
    if (sum->selected == before && !covered->lack) {
        tally_add_absence(sum, entry, judge->next_frame);
    }
}

static void judge_frames_before(log_judge *judge, uint32_t end) {
    for (; judge->next_frame < end; judge->next_frame++) {
        for (uint32_t index; agenda_next(&judge->expect.states, judge->next_frame, &index);) {
            look_at_states(judge, index);
        }
    }
}

// What is listed now existed in every frame since it was last listed, or was certain to exist.
static void note_gaps(log_judge *judge, const lifetime *one, const log_record *record) {
    uint32_t since = one->seen ? one->latest.frame + 1 : one->born;
    since = one->placed && since < one->mortal ? one->mortal : since; // Until then the scene tells.
    for (size_t i = 0; since < record->frame && i < judge->source->expect.count; i++) {
        const scene_expect *entry = &judge->source->expect.items[i];
        scene_window window = matcher_window(judge->source, entry);
        uint32_t late = since > window.from ? since - window.from : 0;
        uint32_t due = window.from + (late + window.every - 1) / window.every * window.every;
        bool same_kind =
            entry->selector == (record->type == LOG_JOINT ? SCENE_SELECT_JOINT : SCENE_SELECT_BODY);
        if (same_kind && due < record->frame && due <= window.to &&
            matcher_fits(&judge->expect, entry->name, one->name)) {
            note_no_state(judge, i, one->name, due);
        }
    }
}

static void take_state(log_judge *judge, const log_record *record) {
    lifetime *one = lifetimes_enter(record->type == LOG_JOINT ? &judge->joints : &judge->bodies,
                                    record->names[0]);
    if (!one) {
        judge->out_of_memory = true;
        return;
    }
    note_gaps(judge, one, record);
    one->seen = true;
    one->latest = *record;
    one->latest.names[0] = one->name;
}

// A wheel's name is its body's, a dot and its index. It comes after that frame's states.
static void take_wheel(log_judge *judge, const log_record *record) {
    const char *name = record->names[0], *dot = strrchr(name, '.');
    text body = {0};
    text_add_bytes(&body, name, dot ? (size_t)(dot - name) : 0);
    for (size_t i = 0; dot && i < judge->source->expect.count; i++) {
        const scene_expect *entry = &judge->source->expect.items[i];
        double origin[3] = {0};
        if (entry->selector == SCENE_SELECT_WHEELS &&
            scene_window_holds(matcher_window(judge->source, entry), record->frame) &&
            (entry->nth == 0 || entry->nth - 1 == strtoull(dot + 1, NULL, 10)) &&
            matcher_fits(&judge->expect, entry->name, text_string(&body)) &&
            find_origin(judge, i, origin)) {
            sample taken;
            matcher_sample_state(&taken, entry, record, origin);
            tally_add(&judge->expect.tallies[i], entry, &taken, &judge->expect.memory);
            judge->entries[i].wheels_until = record->frame + 1;
        }
    }
    judge->out_of_memory |= body.failed;
    text_free(&body);
}

// ---- Events and queries. A log names colliders, and patterns may name their bodies.

static bool is_body(const log_judge *judge, const char *name, size_t length) {
    if (lifetimes_find(&judge->bodies, name, length)) {
        return true;
    }
    size_t digits = length;
    while (digits > 0 && name[digits - 1] >= '0' && name[digits - 1] <= '9') {
        digits--;
    }
    return digits > 0 && digits < length && name[digits - 1] == '#' &&
           lifetimes_find(&judge->bodies, name, digits - 1);
}

// Either name may hold dots, so the longest beginning that is a body's name is taken.
static const char *body_of(const log_judge *judge, const char *collider, arena *room) {
    for (size_t length = strlen(collider); length > 0; length--) {
        if ((collider[length] == '\0' || collider[length] == '.') &&
            is_body(judge, collider, length)) {
            char *body = arena_copy(room, collider, length + 1, 1);
            if (body) {
                body[length] = '\0';
            }
            return body;
        }
    }
    return collider;
}

static void name_joint_ends(log_judge *judge, log_record *record) {
    const char *name = record->names[0];
    lifetime *broken = lifetimes_find(&judge->joints, name, strlen(name));
    const lifetime *first =
        broken ? broken : lifetimes_find(&judge->joints, name, strcspn(name, "#"));
    const scene_joint *joint = first ? first->joint : NULL;
    record->bodies[0] = joint && joint->a ? joint->a : "";
    record->bodies[1] = record->names[1] = joint && joint->b ? joint->b : "";
    if (broken && !broken->seen) { // That it is gone from now on needs no other witness.
        broken->mortal = record->frame;
        broken->seen = true;
        broken->latest.frame = VERDICT_NO_FRAME - 1;
    }
}

static void take_selectable(log_judge *judge, log_reader *log) {
    log_record *record = &log->record;
    arena names = {0};
    for (size_t i = 0; i < log->hits.count; i++) {
        log->hits.items[i].bodies[0] = body_of(judge, log->hits.items[i].names[0], &names);
    }
    for (int i = 0; i < 2 && !(LOG_BIT(record->type) & (LOG_QUERIES | LOG_BIT(LOG_JOINT_BREAK)));
         i++) {
        record->bodies[i] =
            body_of(judge, record->names[i + (record->type == LOG_CALLBACK)], &names);
    }
    matcher_take(&judge->expect, record);
    judge->out_of_memory |= names.failed;
    arena_free(&names);
}

static uint64_t count_listed(const log_judge *judge, uint32_t types) {
    uint64_t count = 0;
    while (types) {
        count += judge->listed[log_take_bit(&types)];
    }
    return count;
}

static void check_events_are_listed(log_judge *judge, size_t index) {
    uint64_t listed = count_listed(judge, LOG_EVENTS), raised = judge->events_raised;
    bool counted = raised != UINT64_MAX;
    if (listed == 0 && (counted ? raised > 0 : !judge->source->log.events)) {
        note_lack(judge, index, "the log lists no events");
    } else if ((LOG_BIT(judge->source->expect.items[index].event) & LOG_STAYS) &&
               count_listed(judge, LOG_STAYS) == 0 && (counted ? raised > listed : listed > 0)) {
        note_lack(judge, index, "the log lists no stays");
    }
}

// The results that are certain to be selected, whatever the engine does.
static uint64_t count_certain_results(log_judge *judge, const scene_expect *entry,
                                      const scene_action *action) {
    if (!scene_is_query(action) || action->handler || action->condition) {
        return 0;
    }
    const scene_query *query = &action->query;
    uint64_t copies = 0, frames = 0;
    text name = {0};
    for (uint32_t i = 0; i < scene_grid_size(&query->grid); i++) {
        text_truncate(&name, 0);
        text_add(&name, query->name);
        if (scene_grid_is_set(&query->grid)) {
            text_format(&name, "-%u", i);
        }
        copies += word_matches(entry->name, text_string(&name));
    }
    text_free(&name);
    const char *base = action->relative_to;
    const lifetime *origin = base ? lifetimes_find(&judge->bodies, base, strlen(base)) : NULL;
    scene_window window = matcher_window(judge->source, entry);
    for (uint32_t frame = window.from; copies > 0 && frame <= window.to; frame += window.every) {
        // A body that is spawned in this frame may come after the query.
        frames += scene_window_holds(action->frame, frame) &&
                  (!base || (origin && (origin->born == 0 || origin->born < frame) &&
                             frame < origin->mortal));
    }
    return copies * frames;
}

static void check_results_are_listed(log_judge *judge, size_t index) {
    const scene_expect *entry = &judge->source->expect.items[index];
    uint64_t certain = 0, listed = judge->expect.tallies[index].selected;
    for (size_t i = 0; i < judge->source->script.count; i++) {
        certain += count_certain_results(judge, entry, &judge->source->script.items[i]);
    }
    if (listed < certain) {
        note_lack(judge, index, "the log has %llu of its %llu results", (unsigned long long)listed,
                  (unsigned long long)certain);
    }
}

// ---- The whole

static void take_record(log_judge *judge, log_reader *log) {
    log_record *record = &log->record;
    judge_frames_before(judge, record->frame);
    judge->listed[record->type]++;
    if (record->type == LOG_JOINT_BREAK) {
        name_joint_ends(judge, record);
    }
    if (record->type == LOG_STATE || record->type == LOG_JOINT) {
        take_state(judge, record);
    } else if (record->type == LOG_WHEEL) {
        take_wheel(judge, record);
    } else if (record->type == LOG_END && (record->keys & LOG_BIT(LOG_KEY_EVENTS))) {
        judge->events_raised = record->events;
    } else if (judge->expect.types & LOG_BIT(record->type)) {
        take_selectable(judge, log);
    }
}

// False, with a fault added, unless the log is that of one whole run of the scene.
static bool read_log(log_judge *judge, log_reader *log) {
    uint32_t last = judge->source->frames;
    while (log_read(log)) {
        position at = {log->place.line, 1};
        if (judge->listed[LOG_END] > 0 || log->record.frame > last ||
            (log->record.type == LOG_END && log->record.frame < last)) {
            diagnostics_add(log->faults, OUTCOME_FAILED, log->path, at,
                            judge->listed[LOG_END] > 0
                                ? "the log goes on after its end at frame %u"
                                : "the log does not end at the scene's last frame, %u",
                            last);
            return false;
        }
        if (!log_names_check(&judge->known, log)) {
            return false;
        }
        take_record(judge, log);
    }
    if (log->result == OUTCOME_OK && judge->listed[LOG_END] == 0) {
        diagnostics_add(log->faults, OUTCOME_FAILED, log->path, (position){0},
                        "the log has no end record: its run stopped at frame %u of %u",
                        log->latest_frame, last);
    }
    return log->result == OUTCOME_OK && judge->listed[LOG_END] > 0;
}

// What cannot be judged fails even if it is known to, since the log does not show that it does.
static void give_verdicts(trial *out, log_judge *judge, const char *path, verdict *verdicts,
                          diagnostics *faults) {
    const scene *source = judge->source;
    judge_frames_before(judge, source->frames + 1);
    for (size_t i = 0; i < source->expect.count; i++) {
        const scene_expect *entry = &source->expect.items[i];
        if (entry->selector == SCENE_SELECT_EVENT) {
            check_events_are_listed(judge, i);
        } else if (entry->selector == SCENE_SELECT_QUERY) {
            check_results_are_listed(judge, i);
        }
        judge->expect.tallies[i].partial = judge->entries[i].lack != NULL;
        verdicts[i] = matcher_verdict(&judge->expect, i, judge->next_frame);
        if (verdicts[i].kind == VERDICT_OPEN) {
            text what = {0};
            char room[SCENE_LABEL_SIZE];
            verdict_describe_selector(entry, &what);
            diagnostics_add(faults, OUTCOME_FAILED, path, entry->at, "%s: %s cannot be judged: %s",
                            scene_expect_label(judge->source, i, room), text_string(&what),
                            judge->entries[i].lack);
            text_free(&what);
        }
    }
    trial_judge(out, source, path, verdicts);
}

void log_check(trial *out, const scene *loaded, const char *scene_path, const char *log_path) {
    size_t count = loaded->expect.count;
    diagnostics faults = {0};
    log_judge judge = {.source = loaded, .events_raised = UINT64_MAX};
    judge.entries = calloc(count + 1, sizeof *judge.entries);
    verdict *verdicts = calloc(count + 1, sizeof *verdicts);
    bool opened = matcher_open(&judge.expect, loaded, 0) && judge.entries && verdicts &&
                  lifetimes_open(&judge.bodies, &judge.joints, loaded) &&
                  log_names_open(&judge.known, loaded);
    log_reader log = {0};
    if (count == 0) {
        diagnostics_add(&faults, OUTCOME_BAD_INPUT, scene_path, (position){0},
                        "the scene has no expectation by which to judge a log");
    } else if (opened && log_reader_open(&log, log_path, &faults) == OUTCOME_OK &&
               read_log(&judge, &log)) {
        give_verdicts(out, &judge, scene_path, verdicts, &faults);
    }
    if (!opened || judge.out_of_memory || matcher_out_of_memory(&judge.expect)) {
        diagnostics_add(&faults, OUTCOME_SYSTEM, scene_path, (position){0}, "out of memory");
    }
    out->result = outcome_worst(out->result, faults.worst);
    trial_take_faults(out, &faults);

    log_reader_close(&log);
    for (size_t i = 0; judge.entries && i < count; i++) {
        free(judge.entries[i].fitting.items);
    }
    free(judge.entries);
    free(verdicts);
    lifetimes_close(&judge.bodies);
    lifetimes_close(&judge.joints);
    log_names_close(&judge.known);
    matcher_close(&judge.expect);
}
