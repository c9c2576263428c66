// Which bodies are simulated. Waking never allocates, so no edit can fail for its sake.
#ifndef PHYS_WORLD_WAKE_H
#define PHYS_WORLD_WAKE_H

#include "world/world.h"

// Restarts a motion state's wait for sleep. If it slept, it wakes with all that its constraints tie
// it to. The static body is ignored.
void phys_state_wake(phys_world *world, uint32_t state);

// Wakes the solids that a collider touches or has contacts with. Triggers never affect sleep.
void phys_collider_wake_neighbours(phys_world *world, const phys_collider *collider);

// Stops an awake motion state, and takes it out of the simulation.
void phys_state_rest(phys_world *world, uint32_t state);

#endif
