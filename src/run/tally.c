#include "run/tally.h"

#include <float.h>
#include <math.h>

void tally_free(tally *sum, const scene_expect *entry) {
    for (size_t i = 0; sum->extremes && i < 4 * (size_t)entry->check_count; i++) {
        text_free(&sum->extremes[i].subject);
    }
    text_free(&sum->surplus.subject);
}

void sample_set(sample *taken, scene_value value, const double *numbers, size_t count) {
    taken->present |= 1u << value;
    for (size_t i = 0; i < 4; i++) {
        taken->values[value][i] = i < count ? numbers[i] : 0;
    }
}

// ---- Numbers against bounds

static double nearest_float(double number) {
    return fabs(number) <= FLT_MAX ? (float)number : number;
}

// A value that is not a number passes nothing.
static bool component_passes(const scene_check *check, uint32_t i, double number,
                             double tolerance) {
    scene_bound bound = check->bounds[i];
    if (scene_value_is_whole(check->value)) {
        return number >= bound.min && number <= bound.max;
    }
    bool holds = bound.near ? fabs(number - bound.min) <= tolerance
                            : number >= bound.min && number <= bound.max;
    // A bound such as 0.1 must admit the float that a scene's own 0.1 became.
    return holds || number == nearest_float(bound.min) || number == nearest_float(bound.max);
}

static bool within_bounds(const scene_check *check, const double *numbers, double sign,
                          double tolerance) {
    for (uint32_t i = 0; i < check->bound_count; i++) {
        if (!component_passes(check, i, sign * numbers[i], tolerance)) {
            return false;
        }
    }
    return true;
}

// Of a rotation's two quaternions, the one whose w is not negative.
static double usual_sign(scene_value value, const double *numbers) {
    return value == SCENE_VALUE_ROTATION && numbers[3] < 0 ? -1 : 1;
}

// q and -q are one rotation, and a check that rules out 0 in some component says which it means.
// Any other would pass whichever of them suits it, as {"max": 0.1} does every x or its negation.
static bool rotation_passes(const scene_check *check, const double *q, double tolerance) {
    if (within_bounds(check, (const double[4]){0}, 1, tolerance)) {
        return within_bounds(check, q, usual_sign(SCENE_VALUE_ROTATION, q), tolerance);
    }
    return within_bounds(check, q, 1, tolerance) || within_bounds(check, q, -1, tolerance);
}

static bool numbers_pass(const scene_check *check, const double *numbers, double tolerance) {
    if (check->bound_count == 0) {
        return (numbers[0] != 0) == check->flag;
    }
    return check->value == SCENE_VALUE_ROTATION ? rotation_passes(check, numbers, tolerance)
                                                : within_bounds(check, numbers, 1, tolerance);
}

// ---- Samples

static verdict wrong_value(scene_value value, const double numbers[4], uint32_t frame) {
    verdict result = {.kind = VERDICT_WRONG_VALUE, .value = value, .frame = frame};
    memcpy(result.actual, numbers, sizeof result.actual);
    return result;
}

static verdict judge_sample(const scene_check *check, const sample *taken, double tolerance) {
    verdict result = {.kind = VERDICT_HOLDS, .value = check->value, .frame = taken->frame};
    if (check->value == SCENE_VALUE_EXISTS) {
        if (!check->flag) {
            result = wrong_value(check->value, (const double[4]){1}, taken->frame);
        }
    } else if (check->value == SCENE_VALUE_HIT) {
        bool holds = check->pattern ? taken->hit_fits : !taken->hit;
        result.kind = holds        ? VERDICT_HOLDS
                      : taken->hit ? VERDICT_WRONG_VALUE
                                   : VERDICT_MISSING_VALUE;
        result.actual_name = taken->hit;
    } else if (!(taken->present >> check->value & 1)) {
        result.kind = VERDICT_MISSING_VALUE;
    } else if (!numbers_pass(check, taken->values[check->value], tolerance)) {
        result = wrong_value(check->value, taken->values[check->value], taken->frame);
    }
    return result;
}

static void note_sighting(sighting *out, double value, const sample *taken) {
    out->value = value;
    out->frame = taken->frame;
    text_truncate(&out->subject, 0);
    text_add(&out->subject, taken->subject);
}

// A value that is not a number is past every extreme, and stays.
static void keep_extremes(sighting *extremes, const scene_check *check, const sample *taken,
                          scene_take take, bool first) {
    const double *numbers = taken->values[check->value];
    for (uint32_t i = 0; i == 0 || i < check->bound_count; i++) {
        double number = usual_sign(check->value, numbers) * numbers[i], best = extremes[i].value;
        bool within = take == SCENE_TAKE_MAX ? number <= best : number >= best;
        if (first || (!within && !isnan(best))) {
            note_sighting(&extremes[i], number, taken);
        }
    }
}

// The check on how many matches there are. A query's `count` is a value of each result.
static const scene_check *count_check(const scene_expect *entry) {
    return scene_selects_pairs(entry) ? scene_find_check(entry, SCENE_VALUE_COUNT) : NULL;
}

static bool is_extreme(const scene_expect *entry, const scene_check *check) {
    return entry->take != SCENE_TAKE_EACH && check->value != SCENE_VALUE_EXISTS &&
           check->value != SCENE_VALUE_FIRST && check != count_check(entry);
}

// Whether a check is about the match that has just been counted.
static bool describes_latest(const tally *sum, const scene_expect *entry,
                             const scene_check *check) {
    if (!scene_selects_pairs(entry) || check->value == SCENE_VALUE_EXISTS) {
        return true;
    }
    if (check->value == SCENE_VALUE_COUNT) {
        return false;
    }
    bool names_first = entry->take == SCENE_TAKE_EACH && scene_find_check(entry, SCENE_VALUE_FIRST);
    uint32_t nth = check->value == SCENE_VALUE_FIRST ? 1 : entry->nth ? entry->nth : names_first;
    return nth == 0 || (sum->selected == nth && !sum->partial);
}

void tally_add(tally *sum, const scene_expect *entry, const sample *taken, arena *strings) {
    bool first = sum->selected++ == 0;
    const scene_check *count = count_check(entry);
    if (count && sum->surplus.value == 0 && (double)sum->selected > count->bounds[0].max) {
        note_sighting(&sum->surplus, (double)sum->selected, taken);
    }
    for (size_t i = 0; i < entry->check_count && !verdict_failed(&sum->failure); i++) {
        const scene_check *check = &entry->checks[i];
        if (!describes_latest(sum, entry, check)) {
            continue;
        }
        if (is_extreme(entry, check) && taken->present >> check->value & 1) {
            keep_extremes(&sum->extremes[4 * i], check, taken, entry->take, first);
            continue;
        }
        verdict result = judge_sample(check, taken, entry->tolerance);
        if (verdict_failed(&result)) {
            result.subject = strings ? arena_string(strings, taken->subject) : NULL;
            result.actual_name = strings ? arena_string(strings, result.actual_name) : NULL;
            sum->failure = result;
        }
    }
}

void tally_add_absence(tally *sum, const scene_expect *entry, uint32_t frame) {
    const scene_check *exists = scene_find_check(entry, SCENE_VALUE_EXISTS);
    if (exists && exists->flag && !verdict_failed(&sum->failure)) {
        sum->failure = wrong_value(SCENE_VALUE_EXISTS, (const double[4]){0}, frame);
    }
}

// ---- Verdicts

static verdict wrong_at(scene_value value, const double numbers[4], const sighting *seen) {
    bool placed = seen->subject.length > 0;
    verdict result = wrong_value(value, numbers, placed ? seen->frame : VERDICT_NO_FRAME);
    result.subject = placed ? seen->subject.data : NULL;
    return result;
}

static verdict judge_extremes(const scene_expect *entry, const scene_check *check,
                              const sighting *extremes, bool complete) {
    double numbers[4];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        numbers[i] = extremes[i].value;
    }
    for (uint32_t i = 0; i == 0 || i < check->bound_count; i++) {
        bool is_flag = check->bound_count == 0;
        bool passes = is_flag ? numbers_pass(check, numbers, 0)
                              : component_passes(check, i, numbers[i], entry->tolerance);
        // An extreme only moves outward, so more frames can mend one that falls short.
        double wanted = is_flag ? check->flag : check->bounds[i].min;
        bool falls_short =
            entry->take == SCENE_TAKE_MAX ? numbers[i] < wanted : numbers[i] > wanted;
        if (!passes && (complete || !falls_short)) {
            return wrong_at(check->value, numbers, &extremes[i]);
        }
    }
    return (verdict){.kind = VERDICT_HOLDS};
}

static bool lacks_subject(const tally *sum, const scene_expect *entry) {
    if (scene_selects_pairs(entry) && sum->selected < entry->nth) {
        return true;
    }
    const scene_check *exists = scene_find_check(entry, SCENE_VALUE_EXISTS);
    return sum->selected == 0 && (exists ? exists->flag : !count_check(entry));
}

verdict tally_verdict(const tally *sum, const scene_expect *entry, bool complete) {
    if (verdict_failed(&sum->failure)) {
        return sum->failure;
    }
    complete &= !sum->partial;
    const scene_check *count = count_check(entry);
    const double selected[4] = {(double)sum->selected};
    if (count && (complete || selected[0] > count->bounds[0].max) &&
        !numbers_pass(count, selected, 0)) {
        return wrong_at(SCENE_VALUE_COUNT, selected, &sum->surplus);
    }
    for (size_t i = 0; i < entry->check_count && sum->selected > 0; i++) {
        if (is_extreme(entry, &entry->checks[i])) {
            verdict result =
                judge_extremes(entry, &entry->checks[i], &sum->extremes[4 * i], complete);
            if (verdict_failed(&result)) {
                return result;
            }
        }
    }
    verdict_kind kind = !complete                   ? VERDICT_OPEN
                        : lacks_subject(sum, entry) ? VERDICT_NOTHING
                                                    : VERDICT_HOLDS;
    return (verdict){.kind = kind, .frame = VERDICT_NO_FRAME, .actual = {selected[0]}};
}
