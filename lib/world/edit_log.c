#include "world/edit_log.h"

#include "world/world.h"

void phys_edit_log_add(phys_edit_log *log, const phys_edit *edit) {
    if (edit->body.generation == 0 || log->overflowed) {
        return;
    }
    // A removed body's record still has its type.
    uint32_t slot = edit->body.index, count = log->bodies.count;
    bool is_static = body_at(log->world, slot)->type == PHYS_BODY_STATIC;
    if ((is_static || edit->kind == PHYS_EDIT_BODY_TYPE) &&
        (count == 0 || log->bodies.items[count - 1] != slot)) {
        log->overflowed =
            count >= log->world->bodies.count || !ARRAY_PUSH(&log->heap, log->bodies, slot);
    }
}
