// Which static bodies have been edited. A world keeps this log only while it has checkpoints, so
// that they need not look at the rest of a level.
#ifndef PHYS_WORLD_EDIT_LOG_H
#define PHYS_WORLD_EDIT_LOG_H

#include "base/memory.h"
#include "physsim/observer.h"

typedef struct phys_logged_edit {
    uint32_t body;     // A slot that holds a static body, or did.
    uint32_t collider; // The one that it bore on, or PHYS_NONE for all.
} phys_logged_edit;

// The checkpoints own it, since they may outlive the world.
typedef struct phys_edit_log {
    phys_world *world; // Null once that is destroyed.
    phys_heap heap;
    ARRAY(phys_logged_edit) edits; // Some more than once.
    bool overflowed;               // The list is not whole: any slot may have changed.
} phys_edit_log;

// Takes note of an edit that was just made. It cannot fail.
void phys_edit_log_add(phys_edit_log *log, const phys_edit *edit);

#endif
