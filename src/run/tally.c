#include "run/tally.h"

#include <float.h>
#include <math.h>

#include "run/pattern_index.h"

void sample_set(sample *taken, scene_value value, const double *numbers, size_t count) {
    taken->present |= 1u << value;
    for (size_t i = 0; i < 4; i++) {
        taken->values[value][i] = i < count ? numbers[i] : 0;
    }
}

static const scene_check *find_check(const scene_expect *entry, scene_value value) {
    for (uint32_t i = 0; i < entry->check_count; i++) {
        if (entry->checks[i].value == value) {
            return &entry->checks[i];
        }
    }
    return NULL;
}

static double nearest_float(double number) {
    return fabs(number) <= FLT_MAX ? (float)number : number;
}

static bool within_bounds(const scene_check *check, const double *numbers, double sign,
                          double tolerance) {
    for (uint32_t i = 0; i < check->bound_count; i++) {
        scene_bound bound = check->bounds[i];
        double number = sign * numbers[i];
        bool holds = bound.near ? fabs(number - bound.min) <= tolerance
                                : number >= bound.min && number <= bound.max;
        // A bound such as 0.1 must admit the float that a scene's own 0.1 became.
        bool is_bound = check->value != SCENE_VALUE_COUNT &&
                        (number == nearest_float(bound.min) || number == nearest_float(bound.max));
        if (!holds && !is_bound) {
            return false;
        }
    }
    return true;
}

static bool numbers_pass(const scene_check *check, const double *numbers, double tolerance) {
    if (check->bound_count == 0) {
        return (numbers[0] != 0) == check->flag;
    }
    if (check->value == SCENE_VALUE_COUNT || check->value == SCENE_VALUE_FIRST) {
        tolerance = 0;
    }
    return within_bounds(check, numbers, 1, tolerance) ||
           (check->value == SCENE_VALUE_ROTATION && within_bounds(check, numbers, -1, tolerance));
}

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
    } else if (!(taken->present >> check->value & 1)) {
        result.kind = VERDICT_MISSING_VALUE;
    } else if (check->value == SCENE_VALUE_HIT) {
        if (!pattern_fits(check->pattern, taken->hit, taken->hit_body)) {
            result.kind = VERDICT_WRONG_VALUE;
        }
        result.actual_name = taken->hit;
    } else if (!numbers_pass(check, taken->values[check->value], tolerance)) {
        result = wrong_value(check->value, taken->values[check->value], taken->frame);
    }
    return result;
}

static void keep_extremes(double *extremes, const double *numbers, scene_take take, bool first) {
    for (int i = 0; i < 4; i++) {
        if (first ||
            (take == SCENE_TAKE_MAX ? numbers[i] > extremes[i] : numbers[i] < extremes[i])) {
            extremes[i] = numbers[i];
        }
    }
}

static bool is_extreme(const scene_expect *entry, const scene_check *check) {
    return entry->take != SCENE_TAKE_EACH && check->value != SCENE_VALUE_EXISTS;
}

void tally_add(tally *sum, const scene_expect *entry, const sample *taken, arena *strings) {
    bool first = sum->selected++ == 0, of_events = entry->selector == SCENE_SELECT_EVENT;
    if (verdict_failed(&sum->failure) || (of_events && !first)) {
        return;
    }
    for (size_t i = 0; i < entry->check_count; i++) {
        const scene_check *check = &entry->checks[i];
        if (of_events && check->value == SCENE_VALUE_COUNT) {
            continue;
        }
        if (is_extreme(entry, check) && taken->present >> check->value & 1) {
            keep_extremes(&sum->extremes[4 * i], taken->values[check->value], entry->take, first);
            continue;
        }
        verdict result = judge_sample(check, taken, entry->tolerance);
        if (verdict_failed(&result)) {
            result.subject = strings ? arena_string(strings, taken->subject) : NULL;
            result.actual_name = strings ? arena_string(strings, result.actual_name) : NULL;
            sum->failure = result;
            return;
        }
    }
}

void tally_add_absence(tally *sum, const scene_expect *entry, uint32_t frame) {
    const scene_check *exists = find_check(entry, SCENE_VALUE_EXISTS);
    if (exists && exists->flag && !verdict_failed(&sum->failure)) {
        sum->failure = wrong_value(SCENE_VALUE_EXISTS, (const double[4]){0}, frame);
    }
}

verdict tally_verdict(const tally *sum, const scene_expect *entry, bool complete) {
    if (verdict_failed(&sum->failure)) {
        return sum->failure;
    }
    verdict result = {.kind = complete ? VERDICT_HOLDS : VERDICT_OPEN, .frame = VERDICT_NO_FRAME};
    if (!complete) {
        return result;
    }

    const scene_check *count =
        entry->selector == SCENE_SELECT_EVENT ? find_check(entry, SCENE_VALUE_COUNT) : NULL;
    const double selected[4] = {(double)sum->selected};
    if (count && !numbers_pass(count, selected, 0)) {
        return wrong_value(SCENE_VALUE_COUNT, selected, VERDICT_NO_FRAME);
    }
    if (sum->selected == 0) {
        const scene_check *exists = find_check(entry, SCENE_VALUE_EXISTS);
        if (!count && (!exists || exists->flag)) {
            result.kind = VERDICT_NOTHING;
        }
        return result;
    }
    for (size_t i = 0; i < entry->check_count; i++) {
        const scene_check *check = &entry->checks[i];
        if (is_extreme(entry, check) &&
            !numbers_pass(check, &sum->extremes[4 * i], entry->tolerance)) {
            return wrong_value(check->value, &sum->extremes[4 * i], VERDICT_NO_FRAME);
        }
    }
    return result;
}
