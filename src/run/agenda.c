#include "run/agenda.h"

static bool comes_before(const agenda_item *a, const agenda_item *b) {
    return a->window.from != b->window.from ? a->window.from < b->window.from : a->entry < b->entry;
}

// Drops the frames before `frame` from a window; false if that leaves none.
static bool skip_to(scene_window *window, uint32_t frame) {
    uint64_t from = window->from, every = window->every;
    if (from < frame) {
        from += (frame - from + every - 1) / every * every;
    }
    window->from = (uint32_t)from;
    return from <= window->to;
}

bool agenda_add(agenda *due, uint32_t entry, scene_window window, uint32_t first_frame) {
    agenda_item item = {window, entry};
    if (!skip_to(&item.window, first_frame)) {
        return true;
    }
    if (!ARRAY_PUSH(*due, item)) {
        return false;
    }
    size_t at = due->count - 1;
    for (; at > 0 && comes_before(&item, &due->items[(at - 1) / 2]); at = (at - 1) / 2) {
        due->items[at] = due->items[(at - 1) / 2];
    }
    due->items[at] = item;
    return true;
}

bool agenda_next(agenda *due, uint32_t frame, uint32_t *entry) {
    if (due->count == 0 || due->items[0].window.from > frame) {
        return false;
    }
    agenda_item item = due->items[0];
    *entry = item.entry;
    if (!skip_to(&item.window, frame + 1)) {
        item = due->items[--due->count];
    }

    size_t at = 0;
    for (size_t child = 1; child < due->count; at = child, child = 2 * at + 1) {
        if (child + 1 < due->count && comes_before(&due->items[child + 1], &due->items[child])) {
            child++;
        }
        if (!comes_before(&due->items[child], &item)) {
            break;
        }
        due->items[at] = due->items[child];
    }
    due->items[at] = item;
    return true;
}
