// The logs are read side by side for as long as their records line up. Where they do not, the rest
// of that frame is matched by subject. Events that are left over are matched across frames at the
// end, which tells one that moved from one that was lost or gained.
#include "log/diff.h"

#include <string.h>

#include "log/compare.h"
#include "log/writer.h"

enum {
    EXAMPLES = 3,      // Of each kind of difference in the summary.
    LONGEST_LINE = 400 // That is quoted, in bytes.
};

// A record that does not line up with one of the other log.
typedef struct stray {
    uint64_t subject;
    uint32_t frame;
    log_place place;
    log_place partner; // Its line is 0 if it has none.
    uint32_t partner_frame;
} stray;

typedef ARRAY(stray) stray_array;

typedef struct side {
    log_reader *log;
    bool more;          // Whether `log` holds a record that is still to be compared.
    stray_array frame;  // The rest of one frame.
    stray_array events; // With no partner in their own frame.
    size_t others;      // How many other records have none.
} side;

typedef struct differ {
    side sides[2];
    double tolerance;
    log_diff *out;
    bool found, out_of_memory;
    size_t changed;   // Records.
    size_t reordered; // Frames.
    uint32_t last_changed_frame;
    double drift;
    log_place drift_place; // In the first log.
} differ;

static void advance(const differ *state, side *one) {
    do {
        one->more = log_read(one->log);
    } while (one->more && state->tolerance > 0 && one->log->record.type == LOG_HASH);
}

// ---- The first difference

static void quote_line(text *out, char sign, const log_reader *log) {
    const char *start = log->content.data + log->place.offset;
    size_t length = strcspn(start, "\r\n"), shown = length < LONGEST_LINE ? length : LONGEST_LINE;
    text line = {0};
    text_format(&line, "%s:%u: %.*s%s", log->path, log->place.line, (int)shown, start,
                shown < length ? "..." : "");
    text_format(out, "  %c ", sign);
    text_add_printable(out, text_string(&line), "");
    text_add_char(out, '\n');
    text_free(&line);
}

// If this is the first difference, begins to explain it and returns where that goes on.
static text *begin_first(differ *state, const log_record *record, const char *remark) {
    if (state->found) {
        return NULL;
    }
    state->found = true;
    state->out->first_frame = record->frame;
    text *out = &state->out->explanation;
    text_format(out, "first difference at frame %u: ", record->frame);
    log_add_subject(out, record);
    text_format(out, "%s\n", remark);
    return out;
}

static void compare_pair(differ *state) {
    const log_reader *a = state->sides[0].log, *b = state->sides[1].log;
    log_gap gap = log_same_subject(&a->record, &b->record)
                      ? log_compare(a, b, state->tolerance, NULL)
                      : (log_gap){.differs = true};
    if (!gap.differs) {
        return;
    }
    state->changed++;
    log_change *change = &state->out->change;
    change->shift = gap.shift > change->shift ? gap.shift : change->shift;
    change->outcomes += gap.other_hits;
    state->last_changed_frame = a->record.frame;
    if (gap.drift > state->drift) {
        state->drift = gap.drift;
        state->drift_place = a->place;
    }
    text *out = begin_first(state, &a->record, "");
    if (out && log_same_subject(&a->record, &b->record)) {
        log_compare(a, b, state->tolerance, out);
    }
    if (out) {
        state->out->first[0] = a->place;
        state->out->first[1] = b->place;
        quote_line(out, '-', a);
        quote_line(out, '+', b);
    }
}

// ---- Matching strays

static int by_place(const void *a, const void *b) {
    uint32_t left = ((const stray *)a)->place.line, right = ((const stray *)b)->place.line;
    return (left > right) - (left < right);
}

static int by_subject(const void *a, const void *b) {
    uint64_t left = ((const stray *)a)->subject, right = ((const stray *)b)->subject;
    return left != right ? (left > right) - (left < right) : by_place(a, b);
}

static void sort(stray_array *strays, int (*order)(const void *, const void *)) {
    if (strays->count > 1) {
        qsort(strays->items, strays->count, sizeof *strays->items, order);
    }
}

static size_t count_subject(const stray_array *strays, size_t first, uint64_t subject) {
    size_t end = first;
    while (end < strays->count && strays->items[end].subject == subject) {
        end++;
    }
    return end - first;
}

static uint32_t frames_apart(const stray *a, const stray *b) {
    return a->frame > b->frame ? a->frame - b->frame : b->frame - a->frame;
}

// Pairs strays of one subject in order. The side with more passes over those that fit worse.
static void pair_up(stray *few, size_t few_count, stray *many, size_t many_count) {
    size_t spare = many_count - few_count;
    for (stray *end = few + few_count; few < end; few++, many++) {
        for (; spare > 0 && frames_apart(few, many + 1) < frames_apart(few, many); spare--) {
            many++;
        }
        few->partner = many->place;
        few->partner_frame = many->frame;
        many->partner = few->place;
        many->partner_frame = few->frame;
    }
}

static void match(stray_array *a, stray_array *b) {
    sort(a, by_subject);
    sort(b, by_subject);
    for (size_t i = 0, k = 0; i < a->count && k < b->count;) {
        uint64_t subject =
            a->items[i].subject < b->items[k].subject ? a->items[i].subject : b->items[k].subject;
        size_t in_a = count_subject(a, i, subject), in_b = count_subject(b, k, subject);
        if (in_a <= in_b) {
            pair_up(&a->items[i], in_a, &b->items[k], in_b);
        } else {
            pair_up(&b->items[k], in_b, &a->items[i], in_a);
        }
        i += in_a;
        k += in_b;
    }
    sort(a, by_place);
    sort(b, by_place);
}

// ---- A frame that does not line up

static void gather_frame(differ *state, side *one, uint32_t frame) {
    one->frame.count = 0;
    for (; one->more && one->log->record.frame == frame; advance(state, one)) {
        stray item = {log_subject_digest(&one->log->record), frame, one->log->place, {0}, 0};
        state->out_of_memory |= !ARRAY_PUSH(one->frame, item);
    }
}

static void note_unmatched(differ *state, int which, const stray *item) {
    side *one = &state->sides[which];
    if (!log_read_again(one->log, item->place)) {
        return;
    }
    if (LOG_BIT(one->log->record.type) & LOG_EVENTS & ~LOG_STAYS) {
        state->out_of_memory |= !ARRAY_PUSH(one->events, *item);
    } else {
        one->others++;
    }
    text *out = begin_first(state, &one->log->record, which == 0 ? " is missing" : " is new");
    if (out) {
        state->out->first[which] = item->place;
        quote_line(out, which == 0 ? '-' : '+', one->log);
    }
}

// Looks for a matched record of the gathered frame that has overtaken the one before it.
static void note_order(differ *state) {
    side *a = &state->sides[0];
    uint32_t latest = 0;
    for (size_t i = 0; i < a->frame.count; i++) {
        const stray *item = &a->frame.items[i];
        if (item->partner.line > latest) {
            latest = item->partner.line;
        } else if (item->partner.line != 0 && log_read_again(a->log, item->place)) {
            state->reordered++;
            text *out = begin_first(state, &a->log->record, " comes earlier in its frame");
            if (out) {
                quote_line(out, '-', a->log);
            }
            return;
        }
    }
}

static void compare_frame(differ *state, uint32_t frame) {
    side *a = &state->sides[0], *b = &state->sides[1];
    gather_frame(state, a, frame);
    gather_frame(state, b, frame);
    const log_place next[2] = {a->log->place, b->log->place};
    match(&a->frame, &b->frame);

    // In the order of the frame's records, as near as the two logs have one.
    for (size_t i = 0; i < a->frame.count || i < b->frame.count; i++) {
        if (i < b->frame.count && b->frame.items[i].partner.line == 0) {
            note_unmatched(state, 1, &b->frame.items[i]);
        }
        const stray *item = i < a->frame.count ? &a->frame.items[i] : NULL;
        if (item && item->partner.line == 0) {
            note_unmatched(state, 0, item);
        } else if (item && log_read_again(a->log, item->place) &&
                   log_read_again(b->log, item->partner)) {
            compare_pair(state);
        }
    }
    if (!a->log->view.any_order) {
        note_order(state);
    }

    for (int i = 0; i < 2; i++) {
        state->sides[i].more = state->sides[i].more && log_read_again(state->sides[i].log, next[i]);
    }
}

// ---- The summary

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

// Lists the events of one side that have a partner in another frame, or those that have none.
static void summarise_events(differ *state, int which, bool moved, const char *fate) {
    side *one = &state->sides[which];
    text *out = &state->out->explanation;
    size_t count = 0, shown = 0;
    for (size_t i = 0; i < one->events.count; i++) {
        count += (one->events.items[i].partner.line != 0) == moved;
    }
    *(moved ? &state->out->change.retimed : &state->out->change.outcomes) += count;
    if (count > 0) {
        text_format(out, "  %zu event%s %s:\n", count, plural(count), fate);
    }
    for (size_t i = 0; i < one->events.count && shown < EXAMPLES; i++) {
        const stray *item = &one->events.items[i];
        if ((item->partner.line != 0) != moved || !log_read_again(one->log, item->place)) {
            continue;
        }
        shown++;
        text_add(out, "    ");
        log_add_subject(out, &one->log->record);
        if (moved) {
            text_format(out, ", from frame %u to %u\n", item->frame, item->partner_frame);
        } else {
            text_format(out, ", at frame %u\n", item->frame);
        }
    }
    if (count > shown) {
        text_format(out, "    and %zu more\n", count - shown);
    }
}

static void summarise(differ *state) {
    side *a = &state->sides[0], *b = &state->sides[1];
    text *out = &state->out->explanation;
    text_add(out, "in all:\n");
    match(&a->events, &b->events);
    summarise_events(state, 0, false, "lost");
    summarise_events(state, 1, false, "gained");
    summarise_events(state, 0, true, "moved in time");
    state->out->change.records = state->changed + state->reordered + a->others + b->others;
    if (a->others > 0 || b->others > 0) {
        text_format(out, "  other records: %zu missing, %zu new\n", a->others, b->others);
    }
    if (state->changed > 0) {
        text_format(out, "  %zu record%s with other values, the last at frame %u\n", state->changed,
                    plural(state->changed), state->last_changed_frame);
    }
    if (state->reordered > 0) {
        text_format(out, "  %zu frame%s in another order\n", state->reordered,
                    plural(state->reordered));
    }
    if (state->drift > 0 && log_read_again(a->log, state->drift_place)) {
        text_format(out, "  largest drift: %.6g m, of ", state->drift);
        log_add_name(out, a->log->record.names[0]);
        text_format(out, " at frame %u\n", a->log->record.frame);
    }
    if (a->log->engine[0] && b->log->engine[0] && strcmp(a->log->engine, b->log->engine) != 0) {
        text_add(out, log_engines_differ(a->log, b->log) ? "the engines differ ("
                                                         : "the engine revisions differ (");
        log_add_name(out, a->log->engine);
        text_add(out, " and ");
        log_add_name(out, b->log->engine);
        text_add(out, "), which may be the cause\n");
    }
}

static void compare_logs(differ *state) {
    side *a = &state->sides[0], *b = &state->sides[1];
    const log_record *left = &a->log->record, *right = &b->log->record;
    advance(state, a);
    advance(state, b);
    while ((a->more || b->more) && a->log->result == OUTCOME_OK && b->log->result == OUTCOME_OK) {
        if (a->more && b->more && left->frame == right->frame && log_same_subject(left, right)) {
            compare_pair(state);
            advance(state, a);
            advance(state, b);
        } else {
            bool a_first = !b->more || (a->more && left->frame < right->frame);
            compare_frame(state, a_first ? left->frame : right->frame);
        }
    }
}

outcome log_diff_logs(log_diff *out, log_reader *before, log_reader *after, double tolerance) {
    differ state = {.sides = {{.log = before}, {.log = after}}, .tolerance = tolerance, .out = out};
    compare_logs(&state);
    if (state.found) {
        summarise(&state);
    }
    for (int i = 0; i < 2; i++) {
        free(state.sides[i].frame.items);
        free(state.sides[i].events.items);
    }
    outcome result = outcome_worst(before->result, after->result);
    if (state.out_of_memory || out->explanation.failed) {
        diagnostics_add(after->faults, OUTCOME_SYSTEM, after->path, (position){0}, "out of memory");
        result = OUTCOME_SYSTEM;
    }
    return outcome_worst(result, state.found ? OUTCOME_FAILED : OUTCOME_OK);
}
