#include "harness/dispute.h"

#include "harness/departure.h"
#include "log/align.h"
#include "log/compare.h"
#include "log/diff.h"
#include "log/writer.h"

static outcome open_log(log_reader *out, const scene *subject, const engine *chosen, bool events,
                        diagnostics *faults) {
    run_options options = run_options_default(subject, "scene");
    options.engine = chosen;
    options.log = (scene_log){.events = events, .queries = true};
    text log = {0};
    outcome result = departure_play(subject, &options, &log, faults);
    result =
        result == OUTCOME_OK ? log_reader_adopt(out, engine_name(chosen), &log, faults) : result;
    text_free(&log);
    return result;
}

static void describe_side(log_reader *log, log_place place, text *out) {
    text_format(out, "; on %s ", log->path);
    if (place.line == 0 || !log_read_again(log, place)) {
        text_add(out, "there is none");
    } else if (log->record.type == LOG_STATE) {
        text_add(out, "it ends at ");
        log_add_value(out, &log->record, LOG_KEY_POSITION, 4);
    } else if (LOG_BIT(log->record.type) & LOG_QUERIES) {
        text_add(out, log->record.hit_count > 0 ? "it hits" : "it misses");
        for (size_t i = 0; i < log->record.hit_count; i++) {
            text_add_char(out, ' ');
            log_add_name(out, log->record.hits[i].names[0]);
        }
    } else {
        text_format(out, "it comes at frame %u", log->record.frame);
    }
}

// Which engines have the record is part of the symptom, so that the roles cannot swap.
static symptom describe(log_reader logs[2], const log_place first[2]) {
    log_reader *holder = &logs[first[0].line == 0];
    if (!log_read_again(holder, first[first[0].line == 0])) {
        return symptom_make(SYMPTOM_UNCHECKED, 0, VERDICT_NO_FRAME, "out of memory");
    }
    uint32_t which = (uint32_t)log_subject_digest(&holder->record) << 2 |
                     (first[0].line == 0 ? 1u : 0) | (first[1].line == 0 ? 2u : 0);
    text what = {0};
    log_add_subject(&what, &holder->record);
    describe_side(&logs[0], first[0], &what);
    describe_side(&logs[1], first[1], &what);
    symptom found = symptom_make(SYMPTOM_DISPUTE, which, VERDICT_NO_FRAME,
                                 "the engines differ about %s", text_string(&what));
    text_free(&what);
    return found;
}

symptom dispute_find(const scene *subject, const engine *chosen, const dispute_rules *rules) {
    bool events =
        engine_has(chosen, FEATURE_CONTACTS) && engine_has(rules->other, FEATURE_CONTACTS);
    diagnostics faults = {0};
    log_reader logs[2] = {0};
    log_diff difference = {0};
    text skipped = {0};
    outcome result = open_log(&logs[0], subject, chosen, events, &faults);
    if (result == OUTCOME_OK) {
        result = open_log(&logs[1], subject, rules->other, events, &faults);
    }
    symptom found =
        result == OUTCOME_OK ? (symptom){0} : symptom_of_stop(&faults, VERDICT_NO_FRAME);
    const log_alignment how = {.tolerance = rules->tolerance, .outcomes = true};
    if (result == OUTCOME_OK && log_align(&logs[0], &logs[1], &how, &skipped) == OUTCOME_OK &&
        log_diff_logs(&difference, &logs[0], &logs[1], rules->tolerance) == OUTCOME_FAILED) {
        found = describe(logs, difference.first);
    }
    text_free(&difference.explanation);
    text_free(&skipped);
    log_reader_close(&logs[0]);
    log_reader_close(&logs[1]);
    diagnostics_free(&faults);
    return found;
}
