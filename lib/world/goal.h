// Kinematic bodies that are on their way to a pose.
#ifndef PHYS_WORLD_GOAL_H
#define PHYS_WORLD_GOAL_H

#include "world/world.h"

// For a body with steps to go, once a step has moved it: it arrives and stops, or aims again. Safe
// from many threads, one to a body.
void phys_goal_count_step(phys_world *world, phys_body *body);

// Sets the velocities of a body with steps to go.
void phys_goal_aim(phys_world *world, const phys_body *body);

#endif
