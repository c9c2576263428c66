#include "world/edit_log.h"

#include "world/world.h"

static bool repeats_last(const phys_edit_log *log, phys_logged_edit edit) {
    const phys_logged_edit *last =
        log->edits.count ? &log->edits.items[log->edits.count - 1] : NULL;
    return last && last->body == edit.body && last->collider == edit.collider;
}

// A list that is longer than the level would save no time.
static void add(phys_edit_log *log, phys_logged_edit edit) {
    size_t slots = (size_t)log->world->bodies.count + log->world->colliders.count;
    if (!repeats_last(log, edit)) {
        log->overflowed |= log->edits.count >= slots || !ARRAY_PUSH(&log->heap, log->edits, edit);
    }
}

// The records of a removed body and collider still have the type and the link that they had.
void phys_edit_log_add(phys_edit_log *log, const phys_edit *edit) {
    if (edit->body.generation == 0 || log->overflowed) {
        return;
    }
    const phys_world *world = log->world;
    const phys_body *body = body_at(world, edit->body.index);
    if (body->type != PHYS_BODY_STATIC && edit->kind != PHYS_EDIT_BODY_TYPE) {
        return;
    }
    uint32_t collider = edit->collider.generation != 0 ? edit->collider.index : PHYS_NONE;
    add(log, (phys_logged_edit){edit->body.index, collider});
    if (edit->kind == PHYS_EDIT_COLLIDER_REMOVE) { // The one before it has taken over its link.
        FOR_COLLIDERS(slot, world, body) {
            if (collider_at(world, slot)->next == collider_at(world, collider)->next) {
                add(log, (phys_logged_edit){edit->body.index, slot});
                break;
            }
        }
    }
}
