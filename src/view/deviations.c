#include "view/deviations.h"

#include <math.h>

#include "log/compare.h"
#include "view/table.h"

// In order of weight: a body's worst frame is that with the greatest error of position.
enum { POSITION, ROTATION, VELOCITY, ANGULAR_VELOCITY, MEASURES };

typedef struct deviation {
    const char *name;
    log_place latest; // The body's latest state in our log, and its frame.
    uint32_t latest_frame;
    bool differs;
    uint32_t frame;
    double errors[MEASURES];
} deviation;

typedef struct deviation_list {
    ARRAY(deviation) bodies;
    string_map places;
    arena names;
    bool failed;
} deviation_list;

static bool read_state(log_reader *log) {
    while (log_read(log)) {
        if (log->record.type == LOG_STATE) {
            return true;
        }
    }
    return false;
}

static deviation *find(const deviation_list *all, const char *name) {
    const uint32_t *place = string_map_find(&all->places, name, strlen(name));
    return place ? &all->bodies.items[*place] : NULL;
}

static void note_state(deviation_list *all, const log_reader *ours) {
    deviation *body = find(all, ours->record.names[0]);
    if (!body) {
        const char *name = arena_string(&all->names, ours->record.names[0]);
        uint32_t place = (uint32_t)all->bodies.count;
        if (!name || !ARRAY_PUSH(all->bodies, (deviation){.name = name}) ||
            !string_map_add(&all->places, name, place)) {
            all->failed = true;
            return;
        }
        body = &all->bodies.items[place];
    }
    body->latest = ours->place;
    body->latest_frame = ours->record.frame;
}

// The distance between a value of `a` and `sign` times that of `b`; 0 unless both have it.
static double distance(const log_record *a, const log_record *b, log_key key, double sign) {
    const double *left = log_value(a, key), *right = log_value(b, key);
    double sum = 0;
    for (uint32_t i = 0; a->keys & b->keys & LOG_BIT(key) && i < log_fields[key].size; i++) {
        sum += (left[i] - sign * right[i]) * (left[i] - sign * right[i]);
    }
    return isfinite(sum) ? sqrt(sum) : INFINITY;
}

static void keep_worst(deviation *body, const log_record *a, const log_record *b) {
    // A quaternion and its negative are the same rotation.
    double same = distance(a, b, LOG_KEY_ROTATION, 1), other = distance(a, b, LOG_KEY_ROTATION, -1);
    const double errors[MEASURES] = {
        [POSITION] = distance(a, b, LOG_KEY_POSITION, 1),
        [ROTATION] = same < other ? same : other,
        [VELOCITY] = distance(a, b, LOG_KEY_VELOCITY, 1),
        [ANGULAR_VELOCITY] = distance(a, b, LOG_KEY_ANGULAR_VELOCITY, 1),
    };
    int first = 0;
    while (first < MEASURES && errors[first] == body->errors[first]) {
        first++;
    }
    if (!body->differs || (first < MEASURES && errors[first] > body->errors[first])) {
        body->differs = true;
        body->frame = a->frame;
        memcpy(body->errors, errors, sizeof errors);
    }
}

// Bodies may come in another order within a frame, so ours are noted a whole frame ahead.
static void measure(deviation_list *all, log_reader *theirs, log_reader *ours, double tolerance) {
    bool more = read_state(ours);
    while (!all->failed && read_state(theirs)) {
        uint32_t frame = theirs->record.frame;
        for (; more && ours->record.frame <= frame; more = read_state(ours)) {
            note_state(all, ours);
        }
        log_place ahead = ours->place;
        deviation *body = find(all, theirs->record.names[0]);
        if (body && body->latest_frame == frame && log_read_again(ours, body->latest)) {
            if (log_compare(theirs, ours, tolerance, NULL).differs) {
                keep_worst(body, &theirs->record, &ours->record);
            }
            more = more && log_read_again(ours, ahead);
        }
    }
}

static void add_row(text *row, const deviation *body) {
    text_add_char(row, '[');
    text_add_quoted(row, body->name);
    text_format(row, ",%u", body->frame);
    for (int i = 0; i < MEASURES; i++) {
        row_add_real(row, body->errors[i] < 1e30 ? (float)body->errors[i] : INFINITY);
    }
    text_add_char(row, ']');
}

void deviations_write(log_reader *theirs, log_reader *ours, double tolerance, text *json) {
    deviation_list all = {0};
    measure(&all, theirs, ours, tolerance);
    table rows = {0};
    for (size_t i = 0; i < all.bodies.count; i++) {
        if (all.bodies.items[i].differs) {
            add_row(table_add(&rows), &all.bodies.items[i]);
        }
    }
    json->failed |= all.failed || outcome_worst(theirs->result, ours->result) != OUTCOME_OK;
    table_write(&rows, "deviations", json);
    table_free(&rows);
    free(all.bodies.items);
    string_map_free(&all.places);
    arena_free(&all.names);
}
