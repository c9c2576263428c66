// Joints that are overloaded, and break.
#ifndef PHYS_WORLD_JOINT_BREAK_H
#define PHYS_WORLD_JOINT_BREAK_H

#include "world/world.h"

// Its load in the last solve, as a multiple of what breaks it; 0 if nothing does.
float phys_joint_overload(const phys_world *world, uint32_t slot);

// An entry for a list of joints to break: its age, its slot and the bits of the impulse it bore.
phys_keyed phys_joint_break_entry(const phys_world *world, uint32_t slot);

// The list is sorted, since the order decides the handles of later joints.
bool phys_joints_break(phys_world *world, const phys_keyed_array *entries);

// Ends a step: breaks what is still overloaded, and keeps awake what is being driven.
bool phys_joints_review(phys_world *world);

#endif
