// The list of the bodies that a step changed. While it is off, no body has any `changes`.
#ifndef PHYS_WORLD_CHANGES_H
#define PHYS_WORLD_CHANGES_H

#include "world/world.h"

// A body that changed was either edited before the step or awake just before its sleep phase.
// These take those in, and are false if out of memory; publishing then keeps the ones that did.
bool phys_changes_take_edited(phys_world *world);
bool phys_changes_take_awake(phys_world *world);
void phys_changes_publish(phys_world *world);

static inline void changes_note_move(const phys_world *world, uint32_t state) {
    if (world->list_changes && state != PHYS_STATIC_STATE) {
        activity_at(world, state)->changes |= PHYS_BODY_MOVED;
    }
}

// Takes PHYS_BODY_WOKE or PHYS_BODY_SLEPT. One undoes the other.
static inline void changes_note_sleep(const phys_world *world, uint32_t state, unsigned change) {
    if (world->list_changes) {
        uint8_t *changes = &activity_at(world, state)->changes;
        unsigned opposite = (PHYS_BODY_WOKE | PHYS_BODY_SLEPT) & ~change;
        *changes = (uint8_t)(*changes & opposite ? *changes & ~opposite : *changes | change);
    }
}

#endif
