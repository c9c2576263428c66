// Each log is surveyed first. What the other leaves out altogether is then hidden from it, as are
// the events that have found a partner. Whatever is left is a difference like any other.
#include "log/align.h"

#include <string.h>

#include "log/compare.h"
#include "util/string_map.h"

#define ENTERS (LOG_BIT(LOG_COLLISION_ENTER) | LOG_BIT(LOG_TRIGGER_ENTER))
#define TRANSITIONS (LOG_EVENTS & ~LOG_STAYS)
#define STATES (LOG_BIT(LOG_STATE) | LOG_BIT(LOG_JOINT) | LOG_BIT(LOG_WHEEL))

// What a program lists or leaves out as a whole. One that lists some events lists them all, so an
// engine that never raises a trigger's enter is not excused.
static const struct {
    uint32_t types;
    const char *noun;
} groups[] = {
    {TRANSITIONS, "events"},
    {LOG_STAYS, "stays"},
    {LOG_BIT(LOG_TOUCHING), "touching pairs"},
    {LOG_BIT(LOG_CALLBACK), "callbacks"},
    {LOG_QUERIES, "queries"},
    {LOG_BIT(LOG_STATE), "states"},
    {LOG_BIT(LOG_JOINT), "joints"},
    {LOG_BIT(LOG_WHEEL), "wheels"},
};

typedef struct sighting {
    uint64_t subject;
    uint32_t frame;
    log_place place;
} sighting;

typedef ARRAY(sighting) sighting_array;

typedef struct survey {
    log_reader *log;
    uint32_t types;                // That it lists, or says that there were none of.
    uint32_t keys[LOG_TYPE_COUNT]; // That any record or hit of each type has.
    sighting_array events;         // Transitions, by subject and then in order.
    sighting_array states;         // By subject and then in order.
    ARRAY(uint32_t) state_frames;  // Ascending.
    bool out_of_memory;
} survey;

static int by_subject(const void *a, const void *b) {
    const sighting *left = a, *right = b;
    return left->subject != right->subject
               ? (left->subject > right->subject) - (left->subject < right->subject)
               : (left->place.line > right->place.line) - (left->place.line < right->place.line);
}

static void sort(sighting_array *sightings) {
    if (sightings->count > 1) {
        qsort(sightings->items, sightings->count, sizeof *sightings->items, by_subject);
    }
}

static void survey_record(survey *out, const log_record *record, log_place place) {
    uint32_t type = LOG_BIT(record->type);
    out->types |= type;
    out->keys[record->type] |= record->keys;
    for (size_t i = 0; i < out->log->hits.count; i++) {
        out->keys[record->type] |= out->log->hits.items[i].keys;
    }
    sighting seen = {log_subject_digest(record), record->frame, place};
    if (type & TRANSITIONS) {
        out->out_of_memory |= !ARRAY_PUSH(out->events, seen);
    } else if (type & STATES) {
        size_t frames = out->state_frames.count;
        out->out_of_memory |= !ARRAY_PUSH(out->states, seen);
        if (frames == 0 || out->state_frames.items[frames - 1] != record->frame) {
            out->out_of_memory |= !ARRAY_PUSH(out->state_frames, record->frame);
        }
    } else if (record->type == LOG_END && (record->keys & LOG_BIT(LOG_KEY_EVENTS)) &&
               record->events == 0) {
        out->types |= TRANSITIONS;
    }
}

static void take_survey(survey *out) {
    log_reader *log = out->log;
    log->view.any_order = true;
    while (log_read(log)) {
        survey_record(out, &log->record, log->place);
    }
    sort(&out->events);
    sort(&out->states);
    log->view.hidden_lines = calloc((size_t)log->next.line + 1, sizeof(bool));
    out->out_of_memory |= !log->view.hidden_lines;
}

// ---- What only one side lists

static void note_skipped(text *skipped, const char *what) {
    text_add(skipped, skipped->length > 0 ? ", " : "");
    text_add(skipped, what);
}

static uint32_t choose_types(const survey sides[2], const log_alignment *rules, text *skipped) {
    uint32_t wanted = rules->outcomes
                          ? ENTERS | LOG_BIT(LOG_JOINT_BREAK) | LOG_QUERIES | LOG_BIT(LOG_STATE)
                      : rules->slack > 0 ? ~(LOG_STAYS | LOG_BIT(LOG_CALLBACK))
                                         : ~0u;
    wanted &= rules->expressible ? ~(LOG_BIT(LOG_TOUCHING) | LOG_BIT(LOG_WHEEL)) : ~0u;
    uint32_t shown = rules->expressible ? 0 : LOG_BIT(LOG_END);
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++) {
        int listing = !!(sides[0].types & groups[i].types) + !!(sides[1].types & groups[i].types);
        if (listing == 2) {
            shown |= groups[i].types & wanted;
        } else if (listing == 1 && (groups[i].types & wanted)) {
            note_skipped(skipped, groups[i].noun);
        }
    }
    return shown;
}

// When a body sleeps is each engine's own affair, and counts and depths depend on the frame.
static uint32_t wanted_keys(log_type type, const log_alignment *rules) {
    if (rules->expressible) {
        return ~LOG_BIT(LOG_KEY_STAYS);
    }
    if (log_layouts[type].hit) {
        return rules->outcomes ? LOG_BIT(LOG_KEY_HITS) : ~0u;
    }
    if (LOG_BIT(type) & STATES) {
        return rules->outcomes ? LOG_BIT(LOG_KEY_POSITION) : ~LOG_BIT(LOG_KEY_ASLEEP);
    }
    return rules->outcomes ? 0 : rules->slack > 0 ? LOG_BIT(LOG_KEY_NORMAL) : ~0u;
}

static void choose_keys(survey sides[2], const log_alignment *rules, uint32_t shown,
                        text *skipped) {
    uint32_t lone = 0;
    for (log_type type = 0; type < LOG_TYPE_COUNT; type++) {
        uint32_t a = sides[0].keys[type], b = sides[1].keys[type];
        uint32_t wanted = wanted_keys(type, rules);
        sides[0].log->view.hidden_keys[type] = sides[1].log->view.hidden_keys[type] =
            ~(a & b & wanted);
        // A query that only misses on one side has no values there, and that is found by its hits.
        bool comparable = (shown & sides[0].types & sides[1].types & LOG_BIT(type)) && a && b;
        lone |= comparable ? (a ^ b) & wanted : 0;
    }
    while (lone) {
        note_skipped(skipped, log_fields[log_take_bit(&lone)].name);
    }
}

static int by_number(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static int by_subject_alone(const void *a, const void *b) {
    uint64_t left = ((const sighting *)a)->subject, right = ((const sighting *)b)->subject;
    return (left > right) - (left < right);
}

static bool has_subject(const sighting_array *sightings, uint64_t subject) {
    return sightings->count > 0 && bsearch(&(sighting){.subject = subject}, sightings->items,
                                           sightings->count, sizeof(sighting), by_subject_alone);
}

static bool lists_frame(const survey *side, uint32_t frame) {
    return side->state_frames.count > 0 &&
           bsearch(&frame, side->state_frames.items, side->state_frames.count, sizeof frame,
                   by_number);
}

// Hides what is not to be compared, and returns how many records but the end are left.
static size_t hide_lines(survey *side, const survey *other, uint32_t shown, bool last_only,
                         bool lone[2]) {
    log_reader *log = side->log;
    uint32_t last = log->latest_frame;
    size_t left = 0;
    for (log_rewind(log); log_read(log);) {
        const log_record *record = &log->record;
        bool hidden = !(shown & LOG_BIT(record->type));
        if (!hidden && (LOG_BIT(record->type) & STATES)) {
            bool early = last_only && record->frame < last;
            bool lone_frame = !early && !lists_frame(other, record->frame);
            bool lone_body = !early && !has_subject(&other->states, log_subject_digest(record));
            lone[0] |= lone_frame;
            lone[1] |= lone_body && !lone_frame;
            hidden = early || lone_frame || lone_body;
        }
        log->view.hidden_lines[log->place.line] = hidden;
        left += !hidden && record->type != LOG_END;
    }
    return left;
}

// ---- Events that agree

static void settle(survey *side, const sighting *event) {
    side->log->view.hidden_lines[event->place.line] = true;
}

// Pairs each subject's events in order, which is the best that can be done along one axis.
static void settle_within_slack(survey sides[2], const log_alignment *rules) {
    log_reader *a = sides[0].log, *b = sides[1].log;
    for (size_t i = 0, k = 0; i < sides[0].events.count && k < sides[1].events.count;) {
        const sighting *left = &sides[0].events.items[i], *right = &sides[1].events.items[k];
        int order = by_subject_alone(left, right);
        int64_t lead = (int64_t)left->frame - right->frame;
        if (order == 0 && llabs(lead) > rules->slack) {
            order = lead < 0 ? -1 : 1;
        }
        if (order == 0 && log_read_again(a, left->place) && log_read_again(b, right->place) &&
            !log_compare(a, b, rules->tolerance, NULL).differs) {
            settle(&sides[0], left);
            settle(&sides[1], right);
        }
        i += order <= 0;
        k += order >= 0;
    }
}

// Leaves only the first event of each subject that the other side never has.
static void settle_outcomes(survey *side, const survey *other) {
    for (size_t i = 0; i < side->events.count; i++) {
        const sighting *event = &side->events.items[i];
        if ((i > 0 && event[-1].subject == event->subject) ||
            has_subject(&other->events, event->subject)) {
            settle(side, event);
        }
    }
}

static outcome narrow(survey sides[2], const log_alignment *rules, text *skipped) {
    uint32_t shown = choose_types(sides, rules, skipped);
    choose_keys(sides, rules, shown, skipped);
    bool lone[2] = {false, false};
    size_t left = hide_lines(&sides[0], &sides[1], shown, rules->outcomes, lone) +
                  hide_lines(&sides[1], &sides[0], shown, rules->outcomes, lone);
    for (int i = 0; i < 2; i++) {
        if (lone[i]) {
            note_skipped(skipped,
                         i == 0 ? "the states of some frames" : "the states of some bodies");
        }
        if (rules->outcomes) {
            settle_outcomes(&sides[i], &sides[1 - i]);
        }
    }
    if (!rules->outcomes && rules->slack > 0) {
        settle_within_slack(sides, rules);
    }
    if (left == 0 && skipped->length > 0) {
        diagnostics_add(sides[1].log->faults, OUTCOME_BAD_INPUT, sides[1].log->path, (position){0},
                        "it lists nothing that %s does, so there is nothing to compare",
                        sides[0].log->path);
        return OUTCOME_BAD_INPUT;
    }
    return OUTCOME_OK;
}

outcome log_align(log_reader *a, log_reader *b, const log_alignment *rules, text *skipped) {
    survey sides[2] = {{.log = a}, {.log = b}};
    take_survey(&sides[0]);
    take_survey(&sides[1]);
    outcome result = outcome_worst(a->result, b->result);
    if (sides[0].out_of_memory || sides[1].out_of_memory) {
        diagnostics_add(b->faults, OUTCOME_SYSTEM, b->path, (position){0}, "out of memory");
        result = OUTCOME_SYSTEM;
    }
    result = result == OUTCOME_OK ? narrow(sides, rules, skipped) : result;
    for (int i = 0; i < 2; i++) {
        log_rewind(sides[i].log);
        free(sides[i].events.items);
        free(sides[i].states.items);
        free(sides[i].state_frames.items);
    }
    return result;
}
