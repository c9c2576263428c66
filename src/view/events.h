// Recording the events that a page lists: all but stays.
#ifndef VIEW_EVENTS_H
#define VIEW_EVENTS_H

#include "run/run.h"
#include "view/table.h"

// Begin with only `last_frame` set.
typedef struct event_list {
    uint32_t last_frame;
    table rows, names;
    uint64_t left_out;
    text room, quoted;
} event_list;

// Records the events of the step that was just taken.
void events_record(event_list *list, const runner *run);

void events_write(const event_list *list, text *json);
void events_free(event_list *list);

#endif
