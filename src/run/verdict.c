#include "run/verdict.h"

#include <math.h>

void verdict_describe_selector(const scene_expect *entry, text *out) {
    static const char *const selectors[] = {[SCENE_SELECT_BODY] = "body ",
                                            [SCENE_SELECT_QUERY] = "query ",
                                            [SCENE_SELECT_JOINT] = "joint ",
                                            [SCENE_SELECT_WHEELS] = "wheels of "};
    if (!scene_selects_pairs(entry)) {
        text_add(out, selectors[entry->selector]);
        text_add_quoted(out, entry->name);
        return;
    }
    bool is_event = entry->selector == SCENE_SELECT_EVENT;
    text_format(out, "%s %s ", phys_event_kind_name(entry->event),
                is_event ? "between" : "heard by");
    text_add_quoted(out, entry->between[0]);
    text_add(out, is_event ? " and " : " from ");
    text_add_quoted(out, entry->between[1]);
}

static void add_number(text *out, double value) {
    if (isnan(value)) {
        text_add(out, "not a number");
    } else if (value == floor(value) && fabs(value) < 1e15) {
        text_format(out, "%.0f", value == 0 ? 0 : value);
    } else {
        text_format(out, "%.7g", value);
    }
}

static void add_bound(text *out, scene_bound bound) {
    bool has_min = isfinite(bound.min), has_max = isfinite(bound.max);
    if (bound.near) {
        add_number(out, bound.min);
    } else if (has_min && has_max) {
        add_number(out, bound.min);
        text_add(out, " to ");
        add_number(out, bound.max);
    } else if (has_min || has_max) {
        text_add(out, has_min ? "at least " : "at most ");
        add_number(out, has_min ? bound.min : bound.max);
    } else {
        text_add(out, "any");
    }
}

static void add_bounds(text *out, const scene_bound *bounds, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        text_add(out, i > 0 ? ", " : count > 1 ? "[" : "");
        add_bound(out, bounds[i]);
    }
    text_add(out, count > 1 ? "]" : "");
}

static void add_actual(text *out, const verdict *result, const scene_check *check) {
    scene_bound exact[4];
    for (uint32_t i = 0; i < check->bound_count; i++) {
        exact[i] = (scene_bound){.near = true, .min = result->actual[i]};
    }
    if (result->value == SCENE_VALUE_HIT) {
        text_add_quoted(out, result->actual_name ? result->actual_name : "");
    } else if (check->bound_count == 0) {
        text_add(out, result->actual[0] != 0 ? "true" : "false");
    } else {
        add_bounds(out, exact, check->bound_count);
    }
}

static void add_wanted(text *out, const scene_check *check, double tolerance) {
    if (check->value == SCENE_VALUE_HIT && !check->pattern) {
        text_add(out, "a miss");
    } else if (check->value == SCENE_VALUE_HIT) {
        text_add_quoted(out, check->pattern);
    } else if (check->bound_count == 0) {
        text_add(out, check->flag ? "true" : "false");
    }
    add_bounds(out, check->bounds, check->bound_count);

    bool near = false;
    for (uint32_t i = 0; i < check->bound_count; i++) {
        near |= check->bounds[i].near;
    }
    if (near && !scene_value_is_whole(check->value)) {
        text_format(out, " within %g", tolerance);
    }
}

static void add_window(text *out, scene_window window) {
    if (window.every == 0) {
        return;
    }
    if (window.from == window.to) {
        text_format(out, " at frame %u", window.from);
    } else if (window.to == SCENE_FOREVER) {
        text_format(out, " from frame %u on", window.from);
    } else {
        text_format(out, " in frames %u to %u", window.from, window.to);
    }
}

static void add_place(text *out, const verdict *result, const scene_expect *entry) {
    if (result->frame != VERDICT_NO_FRAME) {
        text_format(out, " at frame %u", result->frame);
    }
    if (result->subject && (!entry->name || strcmp(result->subject, entry->name) != 0)) {
        text_format(out, " (%s)", result->subject);
    }
}

static void add_lack(text *out, const verdict *result, const scene_expect *entry) {
    if (!scene_selects_pairs(entry)) {
        text_add(out, ": selects nothing");
    } else if (result->actual[0] > 0) {
        text_format(out, ": there is no match %u, only %.0f", entry->nth, result->actual[0]);
    } else {
        text_format(out, ": there is no such %s",
                    entry->selector == SCENE_SELECT_EVENT ? "event" : "callback");
    }
}

void verdict_describe(const verdict *result, const scene_expect *entry, text *out) {
    const scene_check *check =
        result->kind == VERDICT_NOTHING ? NULL : scene_find_check(entry, result->value);
    bool of_count = scene_selects_pairs(entry) && result->value == SCENE_VALUE_COUNT;
    bool of_extreme = entry->take != SCENE_TAKE_EACH && result->kind == VERDICT_WRONG_VALUE &&
                      !of_count && result->value != SCENE_VALUE_EXISTS &&
                      result->value != SCENE_VALUE_FIRST;
    verdict_describe_selector(entry, out);
    if (result->frame == VERDICT_NO_FRAME || of_count) {
        add_window(out, entry->frame);
    } else {
        add_place(out, result, entry);
    }
    if (!check) {
        add_lack(out, result, entry);
        return;
    }

    text_add(out, ": ");
    if (entry->nth > 0 && entry->selector != SCENE_SELECT_WHEELS &&
        result->value != SCENE_VALUE_COUNT && result->value != SCENE_VALUE_FIRST) {
        text_format(out, "%s %u: ", scene_selects_pairs(entry) ? "match" : "hit", entry->nth);
    }
    const char *name = result->value == SCENE_VALUE_AT ? "frame" : scene_value_name(result->value);
    if (result->kind == VERDICT_MISSING_VALUE) {
        text_format(out, "there is no %s", name);
    } else {
        const char *extreme = entry->take == SCENE_TAKE_MAX ? "the greatest " : "the least ";
        text_format(out, "%s%s is ", of_extreme ? extreme : "", name);
        add_actual(out, result, check);
    }
    text_add(out, ", expected ");
    add_wanted(out, check, entry->tolerance);
    if (of_count && result->frame != VERDICT_NO_FRAME) {
        text_add(out, "; one too many");
        add_place(out, result, entry);
    }
}

void verdict_report(const verdict *result, const scene *source, size_t index, const char *path,
                    diagnostics *out) {
    const scene_expect *entry = &source->expect.items[index];
    text message = {0};
    verdict_describe(result, entry, &message);
    if (entry->known_failure) {
        text_format(&message, "; a known failure: %s", entry->known_failure);
    }
    char room[SCENE_LABEL_SIZE];
    diagnostics_add(out, OUTCOME_FAILED, path, entry->at, "%s: %s",
                    scene_expect_label(source, index, room), text_string(&message));
    text_free(&message);
}
