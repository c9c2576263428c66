#include "log/compare.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "log/writer.h"
#include "util/number.h"
#include "util/string_map.h"

typedef struct comparison {
    const log_reader *logs[2];
    double tolerance;
    text *details;
    uint64_t hit; // Which hit is being compared, from 1; 0 for the record itself.
    log_gap gap;
} comparison;

bool log_same_subject(const log_record *a, const log_record *b) {
    if (a->type != b->type) {
        return false;
    }
    for (int i = 0; i < LOG_MAX_NAMES && log_layouts[a->type].names[i]; i++) {
        if (strcmp(a->names[i], b->names[i]) != 0) {
            return false;
        }
    }
    return true;
}

uint64_t log_subject_digest(const log_record *record) {
    uint64_t digest = hash_bytes(0, &record->type, sizeof record->type);
    for (int i = 0; i < LOG_MAX_NAMES && log_layouts[record->type].names[i]; i++) {
        digest = hash_bytes(digest, record->names[i], strlen(record->names[i]) + 1);
    }
    return digest;
}

// A real of one log, at the precision that both have.
static double shared_precision(const comparison *pair, int side, double value) {
    const log_reader *other = pair->logs[1 - side];
    if (pair->logs[side]->format == LOG_JSON_LINES && other->format == LOG_TEXT &&
        other->decimals <= NUMBER_MAX_DECIMALS && fabs(value) <= FLT_MAX) {
        char digits[NUMBER_SIZE];
        number_print_fixed(digits, (float)value, other->decimals);
        number_parse(digits, &value);
    }
    return value;
}

// The distance between `a` and `sign` times `b`, or 0 if each component is within the tolerance.
static double distance_beyond(const comparison *pair, const double *a, const double *b,
                              uint32_t count, double sign) {
    double sum = 0;
    bool beyond = false;
    for (uint32_t i = 0; i < count; i++) {
        double left = shared_precision(pair, 0, a[i]);
        double right = sign * shared_precision(pair, 1, b[i]);
        if (left == right || (isnan(left) && isnan(right))) {
            continue;
        }
        double apart = fabs(left - right);
        if (!isfinite(apart)) {
            return INFINITY;
        }
        // Decimals are inexact in binary: 0.3 and 0.4 must count as 0.1 apart.
        double slack = pair->tolerance > 0 ? 2 * DBL_EPSILON * (fabs(left) + fabs(right)) : 0;
        beyond |= apart > pair->tolerance + slack;
        sum += apart * apart;
    }
    return beyond ? sqrt(sum) : 0;
}

static double real_distance(const comparison *pair, const double *a, const double *b, log_key key) {
    double distance = distance_beyond(pair, a, b, log_fields[key].size, 1);
    if (key == LOG_KEY_ROTATION && pair->tolerance > 0 && distance > 0) {
        double negated = distance_beyond(pair, a, b, log_fields[key].size, -1);
        return negated < distance ? negated : distance;
    }
    return distance;
}

// Notes a difference. If details are wanted, begins its line and returns where that goes on.
static text *note(comparison *pair, const char *what) {
    pair->gap.differs = true;
    if (pair->details && pair->hit > 0) {
        text_format(pair->details, "  hit %llu: %s", (unsigned long long)pair->hit, what);
    } else if (pair->details) {
        text_format(pair->details, "  %s", what);
    }
    return pair->details;
}

static void compare_value(comparison *pair, const log_record *a, const log_record *b, log_key key) {
    const log_field *field = &log_fields[key];
    const void *left = log_value(a, key), *right = log_value(b, key);
    text *line;
    if (!(a->keys & b->keys & LOG_BIT(key))) {
        line = note(pair, field->name);
        if (line) {
            text_add(line, " is in only one of them\n");
        }
    } else if (field->kind == LOG_REALS) {
        double distance = real_distance(pair, left, right, key);
        if (key == LOG_KEY_POSITION) {
            pair->gap.drift = distance;
        }
        if (key == LOG_KEY_POSITION || key == LOG_KEY_DISTANCE || key == LOG_KEY_TRAVEL) {
            pair->gap.shift = fmax(pair->gap.shift, distance);
        }
        line = distance > 0 ? note(pair, field->name) : NULL;
        if (line) {
            text_format(line, " differs by %.6g\n", distance);
        }
    } else if (memcmp(left, right, field->kind == LOG_FLAG ? sizeof(bool) : sizeof(uint64_t)) !=
               0) {
        line = note(pair, field->name);
        if (line) {
            text_add(line, " was ");
            log_add_value(line, a, key, 0);
            text_add(line, ", is ");
            log_add_value(line, b, key, 0);
            text_add_char(line, '\n');
        }
    }
}

// A log that has shown none of the later keys may come from a release that had none.
static uint32_t keys_known_to(const log_reader *log) {
    return log->keys_seen & LOG_LATER_KEYS ? ~0u : ~LOG_LATER_KEYS;
}

static void compare_values(comparison *pair, const log_record *a, const log_record *b) {
    uint32_t known = keys_known_to(pair->logs[0]) & keys_known_to(pair->logs[1]);
    for (uint32_t keys = (a->keys | b->keys) & known; keys;) {
        compare_value(pair, a, b, log_take_bit(&keys));
    }
}

// Stops at the first hit that differs: the rest tend to be shifted by it.
static void compare_hits(comparison *pair, const log_record *a, const log_record *b) {
    for (uint64_t i = 0; i < a->hit_count && !pair->gap.differs; i++) {
        pair->hit = i + 1;
        if (strcmp(a->hits[i].names[0], b->hits[i].names[0]) == 0) {
            compare_values(pair, &a->hits[i], &b->hits[i]);
            continue;
        }
        pair->gap.other_hits = true;
        text *line = note(pair, "collider was ");
        if (line) {
            log_add_name(line, a->hits[i].names[0]);
            text_add(line, ", is ");
            log_add_name(line, b->hits[i].names[0]);
            text_add_char(line, '\n');
        }
    }
}

log_gap log_compare(const log_reader *a, const log_reader *b, double tolerance, text *details) {
    comparison pair = {.logs = {a, b}, .tolerance = tolerance, .details = details};
    compare_values(&pair, &a->record, &b->record);
    if (log_layouts[a->record.type].hit) {
        pair.gap.other_hits = a->record.hit_count != b->record.hit_count;
        compare_hits(&pair, &a->record, &b->record);
    }
    return pair.gap;
}
