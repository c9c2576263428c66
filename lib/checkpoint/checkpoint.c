// A checkpoint has four parts. Each is first given its room, so that a save or a restore happens
// whole or not at all.
#include "physsim/checkpoint.h"

#include "base/float_mode.h"
#include "checkpoint/arrays.h"
#include "checkpoint/links.h"
#include "checkpoint/moving.h"
#include "checkpoint/scenery.h"

// What all of a world's checkpoints share.
typedef struct history {
    phys_edit_log log;    // First, since this is what the world points to.
    phys_scenery scenery; // The world's own, but for the edits in the log.
    size_t checkpoints;
} history;

struct phys_checkpoint {
    history *history;
    uint64_t number;
    phys_scenery scenery;
    phys_links links;
    phys_moving moving;
    phys_arrays arrays;
};

// Null if out of memory.
static history *history_retain(phys_world *world) {
    history *shared = (history *)world->edit_log;
    if (!shared) {
        phys_heap heap = {.allocator = world->def.allocator};
        shared = phys_heap_allocate(&heap, sizeof *shared);
        if (!shared) {
            return NULL;
        }
        *shared = (history){.log = {.world = world, .heap = heap, .overflowed = true}};
        world->edit_log = &shared->log;
    }
    shared->checkpoints++;
    return shared;
}

static void history_release(history *shared) {
    if (--shared->checkpoints > 0) {
        return;
    }
    if (shared->log.world) {
        shared->log.world->edit_log = NULL;
    }
    phys_scenery_free(&shared->log.heap, &shared->scenery);
    ARRAY_FREE(&shared->log.heap, shared->log.edits);
    phys_heap last = shared->log.heap;
    phys_heap_release(&last, shared, sizeof *shared);
}

static void free_checkpoint(phys_checkpoint *checkpoint) {
    history *shared = checkpoint->history;
    phys_heap *heap = &shared->log.heap;
    phys_scenery_free(heap, &checkpoint->scenery);
    phys_links_free(heap, &checkpoint->links);
    phys_moving_free(heap, &checkpoint->moving);
    ARRAY_FREE(heap, checkpoint->arrays);
    phys_heap_release(heap, checkpoint, sizeof *checkpoint);
    history_release(shared);
}

phys_status phys_checkpoint_create(phys_world *world, phys_checkpoint **out) {
    if (!world || !out) {
        return PHYS_ERROR_INVALID;
    }
    history *shared = history_retain(world);
    if (!shared) {
        return PHYS_ERROR_MEMORY;
    }
    phys_checkpoint *checkpoint = phys_heap_allocate(&shared->log.heap, sizeof *checkpoint);
    if (!checkpoint) {
        history_release(shared);
        return PHYS_ERROR_MEMORY;
    }
    *checkpoint = (phys_checkpoint){.history = shared, .number = world->checkpoints++};
    phys_status status = phys_checkpoint_save(world, checkpoint);
    if (status == PHYS_OK) {
        *out = checkpoint;
    } else {
        free_checkpoint(checkpoint);
    }
    return status;
}

void phys_checkpoint_destroy(phys_checkpoint *checkpoint) {
    if (!checkpoint) {
        return;
    }
    const phys_world *world = checkpoint->history->log.world;
    phys_edit edit = {.kind = PHYS_EDIT_CHECKPOINT, .count = checkpoint->number, .flag = true};
    free_checkpoint(checkpoint);
    if (world) {
        world_report(world, &edit);
    }
}

// Checks the arguments, and brings the shared scenery up to date.
static phys_status begin(const phys_world *world, const phys_checkpoint *checkpoint) {
    if (!world || !checkpoint || checkpoint->history->log.world != world) {
        return PHYS_ERROR_INVALID;
    }
    if (world->delivering) {
        return PHYS_ERROR_BUSY;
    }
    history *shared = checkpoint->history;
    return phys_scenery_update(&shared->scenery, &shared->log) ? PHYS_OK : PHYS_ERROR_MEMORY;
}

phys_status phys_checkpoint_save(phys_world *world, phys_checkpoint *checkpoint) {
    phys_status status = begin(world, checkpoint);
    if (status != PHYS_OK) {
        return status;
    }
    phys_heap *heap = &checkpoint->history->log.heap;
    if (!phys_links_reserve(heap, &checkpoint->links, world) ||
        !phys_moving_reserve(heap, &checkpoint->moving, world) ||
        !phys_arrays_reserve(heap, &checkpoint->arrays, world)) {
        return PHYS_ERROR_MEMORY;
    }
    phys_scenery_assign(heap, &checkpoint->scenery, &checkpoint->history->scenery);
    phys_links_save(&checkpoint->links, world);
    phys_moving_save(&checkpoint->moving, world);
    phys_arrays_save(&checkpoint->arrays, world);
    return world_report(world,
                        &(phys_edit){.kind = PHYS_EDIT_CHECKPOINT, .count = checkpoint->number});
}

phys_status phys_checkpoint_restore(phys_world *world, const phys_checkpoint *checkpoint) {
    FLOAT_MODE_SCOPE;
    phys_status status = begin(world, checkpoint);
    if (status != PHYS_OK) {
        return status;
    }
    history *shared = checkpoint->history;
    if (!phys_scenery_prepare(world, &shared->scenery, &checkpoint->scenery)) {
        return PHYS_ERROR_MEMORY;
    }
    phys_links_clear(world);
    phys_moving_clear(world);
    phys_scenery_restore(world, &shared->scenery, &checkpoint->scenery);
    phys_moving_restore(&checkpoint->moving, world);
    phys_arrays_restore(&checkpoint->arrays, world);
    phys_links_restore(&checkpoint->links, world);
    phys_scenery_assign(&shared->log.heap, &shared->scenery, &checkpoint->scenery);

    phys_scratch_clear(&world->scratch); // The last step may have been cut short.
    world->solver.graph.joints_changed = true;
    graph_mark_changed(&world->solver.graph);
    return world_report(world,
                        &(phys_edit){.kind = PHYS_EDIT_ROLLBACK, .count = checkpoint->number});
}
