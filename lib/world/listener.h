// Listeners, and delivering a step's events to them.
#ifndef PHYS_WORLD_LISTENER_H
#define PHYS_WORLD_LISTENER_H

#include "world/world.h"

#define STAY_KINDS                                                                                 \
    (PHYS_EVENT_BIT(PHYS_EVENT_COLLISION_STAY) | PHYS_EVENT_BIT(PHYS_EVENT_TRIGGER_STAY))

void phys_listener_destroy(phys_world *world, uint32_t slot);

// The first of a body's listeners that hears stays, or PHYS_NONE.
uint32_t phys_body_stay_listener(const phys_world *world, const phys_body *body);

// Calls the listeners for each of the world's events. They may do anything but step.
void phys_events_deliver(phys_world *world);

#endif
