#include "view/failures.h"

#include "view/table.h"

// A failure that is about no one frame belongs to the end of its entry's window.
static uint32_t frame_of(const verdict *result, const scene_expect *entry, uint32_t last) {
    uint32_t frame = result->frame != VERDICT_NO_FRAME ? result->frame
                     : entry->frame.every != 0         ? entry->frame.to
                                                       : last;
    return frame < last ? frame : last;
}

static const char *kind_of_subject(const scene_expect *entry) {
    switch (entry->selector) {
    case SCENE_SELECT_WHEELS:
    case SCENE_SELECT_BODY: return "body";
    case SCENE_SELECT_QUERY: return "query";
    case SCENE_SELECT_JOINT: return "joint";
    default: return entry->event == PHYS_EVENT_JOINT_BREAK ? "joint" : "pair";
    }
}

static void add_string(text *row, const char *before, const char *string) {
    text_add(row, before);
    text_add_quoted(row, string ? string : "");
}

static void add_row(text *row, const verdict *result, const scene_expect *entry, uint32_t frame,
                    const char *message) {
    const scene_check *hit = scene_find_check(entry, SCENE_VALUE_HIT);
    text_format(row, "{\"frame\":%u,\"known\":%s", frame, entry->known_failure ? "true" : "false");
    add_string(row, ",\"text\":", message);
    add_string(row, ",\"about\":", kind_of_subject(entry));
    add_string(row, ",\"subject\":", result->subject);
    add_string(row, ",\"hit\":", result->actual_name);
    if (scene_selects_pairs(entry)) {
        add_string(row, ",\"patterns\":[", entry->between[0]);
        add_string(row, ",", entry->between[1]);
    } else {
        add_string(row, ",\"patterns\":[", hit ? hit->pattern : entry->name);
    }
    text_add(row, "]}");
}

void failures_write(const runner *run, const scene *source, text *json) {
    table failures = {0};
    text message = {0};
    for (size_t i = 0; i < source->expect.count; i++) {
        const scene_expect *entry = &source->expect.items[i];
        verdict result = run_verdict(run, i);
        if (!verdict_failed(&result)) {
            continue;
        }
        text_truncate(&message, 0);
        char room[SCENE_LABEL_SIZE];
        text_format(&message, "%s: ", scene_expect_label(source, i, room));
        verdict_describe(&result, entry, &message);
        if (entry->known_failure) {
            text_format(&message, "; a known failure: %s", entry->known_failure);
        }
        add_row(table_add(&failures), &result, entry, frame_of(&result, entry, run_frame(run)),
                text_string(&message));
    }
    json->failed |= message.failed;
    table_write(&failures, "failures", json);
    table_free(&failures);
    text_free(&message);
}
