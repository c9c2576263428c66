// Gears in the world. One has a joint's record and handle, but no bodies, colour or edge of its
// own.
#ifndef PHYS_WORLD_GEAR_H
#define PHYS_WORLD_GEAR_H

#include "world/joint.h"

static inline bool joint_may_be_geared(const phys_joint_record *record) {
    return record->type == PHYS_JOINT_HINGE || record->type == PHYS_JOINT_SLIDER;
}

// Puts a filled-in record on the world's list, which has room, and wakes what it ties.
void phys_gear_insert(phys_world *world, uint32_t slot);

// Frees a gear; or all that tie a joint. Neither raises an event.
void phys_gear_destroy(phys_world *world, uint32_t slot);
void phys_joint_drop_gears(phys_world *world, uint32_t joint);

// Wakes what the gears tie to a body that moves, and lists those for the solver, which has room.
void phys_gears_couple(phys_world *world);

#endif
