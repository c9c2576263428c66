// Which bodies are simulated. Waking never allocates, so no edit can fail for its sake.
#ifndef PHYS_WORLD_WAKE_H
#define PHYS_WORLD_WAKE_H

#include "world/world.h"

// Restarts a motion state's wait for sleep. If it slept, it wakes with all that its constraints tie
// it to. The static body is ignored, and so is a disabled one.
void phys_state_wake(phys_world *world, uint32_t state);

// Wakes the solids that a collider touches or has contacts with, or that are in its fluid. Other
// triggers never affect sleep.
void phys_collider_wake_neighbours(phys_world *world, const phys_collider *collider);

// Moves an awake motion state to the end of the awake list, with all that waking it would wake.
// Returns where they begin.
uint32_t phys_gather_island(phys_world *world, uint32_t state);

// Whether its settings, and what moves it, would let it stay asleep.
bool phys_state_may_sleep(const phys_world *world, uint32_t state);

// Takes an awake motion state out of the simulation for a disabled body. It keeps its velocities.
void phys_state_suspend(phys_world *world, uint32_t state);

// Stops an awake motion state, and takes it out of the simulation.
void phys_state_rest(phys_world *world, uint32_t state);

#endif
