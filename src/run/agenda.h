// Which entries are due in a frame, found without looking at those that are not.
#ifndef RUN_AGENDA_H
#define RUN_AGENDA_H

#include "scene/scene.h"

typedef struct agenda_item {
    scene_window window; // From the next frame in which it is due.
    uint32_t entry;
} agenda_item;

// A binary heap, by frame and then by entry. All zeros is an empty one; free its `items`.
typedef ARRAY(agenda_item) agenda;

// Makes an entry due in those frames of its window that are not before `first_frame`. False if
// there is no memory.
bool agenda_add(agenda *due, uint32_t entry, scene_window window, uint32_t first_frame);

// Gives the frame's entries one by one, in ascending order, and then false. Frames must be asked
// for in order.
bool agenda_next(agenda *due, uint32_t frame, uint32_t *entry);

#endif
