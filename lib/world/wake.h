// Which bodies are simulated. Waking never allocates, so no edit can fail for its sake.
#ifndef PHYS_WORLD_WAKE_H
#define PHYS_WORLD_WAKE_H

#include "world/world.h"

// Restarts a mover's wait for sleep. If it slept, it wakes with all that its constraints tie it
// to. The static mover is ignored.
void phys_mover_wake(phys_world *world, uint32_t mover);

// Wakes the solids that a collider touches or has contacts with. Triggers never affect sleep.
void phys_collider_wake_neighbours(phys_world *world, const phys_collider *collider);

// Stops an awake mover, and takes it out of the simulation.
void phys_mover_rest(phys_world *world, uint32_t mover);

#endif
