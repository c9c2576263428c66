#include "run/verdict.h"

#include <math.h>

static void add_selector(text *out, const scene_expect *entry) {
    static const char *const selectors[] = {[SCENE_SELECT_BODY] = "body ",
                                            [SCENE_SELECT_QUERY] = "query ",
                                            [SCENE_SELECT_JOINT] = "joint "};
    if (entry->selector != SCENE_SELECT_EVENT) {
        text_add(out, selectors[entry->selector]);
        text_add_quoted(out, entry->name);
        return;
    }
    text_format(out, "%s between ", phys_event_kind_name(entry->event));
    text_add_quoted(out, entry->between[0]);
    text_add(out, " and ");
    text_add_quoted(out, entry->between[1]);
}

static void add_number(text *out, double value) {
    if (value == floor(value) && fabs(value) < 1e15) {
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
    if (check->value == SCENE_VALUE_HIT) {
        text_add_quoted(out, check->pattern);
    } else if (check->bound_count == 0) {
        text_add(out, check->flag ? "true" : "false");
    }
    add_bounds(out, check->bounds, check->bound_count);

    bool near = false;
    for (uint32_t i = 0; i < check->bound_count; i++) {
        near |= check->bounds[i].near;
    }
    if (near && check->value != SCENE_VALUE_COUNT && check->value != SCENE_VALUE_FIRST) {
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

void verdict_describe(const verdict *result, const scene_expect *entry, text *out) {
    static const char *const takes[] = {[SCENE_TAKE_EACH] = "",
                                        [SCENE_TAKE_MIN] = "the least ",
                                        [SCENE_TAKE_MAX] = "the greatest "};
    const scene_check *check = NULL;
    for (uint32_t i = 0; i < entry->check_count; i++) {
        if (entry->checks[i].value == result->value) {
            check = &entry->checks[i];
        }
    }

    add_selector(out, entry);
    if (result->frame == VERDICT_NO_FRAME) {
        add_window(out, entry->frame);
    } else {
        text_format(out, " at frame %u", result->frame);
    }
    if (result->subject && (!entry->name || strcmp(result->subject, entry->name) != 0)) {
        text_format(out, " (%s)", result->subject);
    }
    if (result->kind == VERDICT_NOTHING || !check) {
        text_add(out, entry->selector == SCENE_SELECT_EVENT ? ": there is no such event"
                                                            : ": selects nothing");
        return;
    }

    const char *name = scene_value_name(result->value);
    if (result->kind == VERDICT_MISSING_VALUE) {
        text_format(out, ": there is no %s", name);
    } else {
        text_format(out, ": %s%s is ",
                    result->value == SCENE_VALUE_EXISTS ? "" : takes[entry->take], name);
        add_actual(out, result, check);
    }
    text_add(out, ", expected ");
    add_wanted(out, check, entry->tolerance);
}
