// The room that a collider has in the broad phase: its box, and perhaps its course. If either is
// said to have changed, the caller tells the tree, and has the collider searched around.
#ifndef PHYS_WORLD_REFIT_H
#define PHYS_WORLD_REFIT_H

#include "world/world.h"

// Renews them unless they hold its prediction and are not far too large. The box must also hold its
// last `delta`; `detour` is from where it is to where that path was bent.
bool phys_collider_refit(phys_world *world, phys_collider *collider, uint32_t state,
                         const phys_delta_pose *delta, phys_vec3 detour);

// For a new prediction within a step. They only grow, since the pairs along the old path may have
// contacts by now.
bool phys_collider_extend(phys_world *world, phys_collider *collider, uint32_t state);

// How far every point of the collider may move, in any direction, and need no refit.
float phys_collider_spare_room(const phys_world *world, const phys_collider *collider);

#endif
