#include "view/events.h"

// The first half are taken as they come, and the rest are shared among the frames that remain.
enum { MAX_EVENTS = 20000 };

static uint32_t quota_of(const event_list *list, uint32_t frame) {
    uint32_t count = list->rows.count, frames_left = list->last_frame - frame + 1;
    uint32_t share = (MAX_EVENTS - count + frames_left - 1) / frames_left;
    return count + share < MAX_EVENTS / 2 ? MAX_EVENTS / 2 - count : share;
}

static uint32_t find_name(event_list *list, const char *name) {
    text_truncate(&list->quoted, 0);
    text_add_quoted(&list->quoted, name);
    return table_share(&list->names, &list->quoted);
}

static void add_side(event_list *list, const runner *run, const phys_event_side *side) {
    const char *name = run_collider_name(run, side->body_user, side->collider_user, &list->room);
    text_format(&list->rows.rows, ",%u,%u", (uint32_t)side->body_user, find_name(list, name));
}

static void add_event(event_list *list, const runner *run, const phys_event *event) {
    text *row = table_add(&list->rows);
    text_format(row, "[%u,%d", run_frame(run), (int)event->kind);
    if (event->kind == PHYS_EVENT_JOINT_BREAK) {
        text_format(row, ",%u,%u", (uint32_t)event->self.body_user,
                    find_name(list, run_joint_name(run, event->joint_user)));
    } else {
        add_side(list, run, &event->self);
        add_side(list, run, &event->other);
    }
    if (event->kind == PHYS_EVENT_COLLISION_ENTER || event->kind == PHYS_EVENT_COLLISION_HIT) {
        row_add_real(row, event->speed);
        text_format(row, ",%d,%d", (int32_t)event->triangle, (int32_t)event->material);
    }
    if (event->kind == PHYS_EVENT_COLLISION_HIT) {
        row_add_vector(row, event->point);
    }
    text_add_char(row, ']');
}

void events_record(event_list *list, const runner *run) {
    size_t count = 0;
    const phys_event *events = simulation_events(run_simulation(run), &count);
    uint32_t quota = quota_of(list, run_frame(run));
    // From the end, where joint breaks are, so that a flood of contacts does not crowd them out.
    size_t first = count;
    for (size_t i = count; i-- > 0;) {
        if (LOG_BIT(events[i].kind) & LOG_STAYS) {
            continue;
        }
        if (quota > 0) {
            quota--;
            first = i;
        } else {
            list->left_out++;
        }
    }
    for (size_t i = first; i < count; i++) {
        if (!(LOG_BIT(events[i].kind) & LOG_STAYS)) {
            add_event(list, run, &events[i]);
        }
    }
}

void events_write(const event_list *list, text *json) {
    json->failed |= list->room.failed;
    table_write(&list->rows, "events", json);
    table_write(&list->names, "eventNames", json);
    text_add(json, "\"eventsLeftOut\":");
    text_add_unsigned(json, list->left_out);
    text_add(json, ",\n");
}

void events_free(event_list *list) {
    table_free(&list->rows);
    table_free(&list->names);
    text_free(&list->room);
    text_free(&list->quoted);
}
