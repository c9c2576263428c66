// What a contact takes from the surfaces of its two colliders.
#ifndef PHYS_STEP_MATERIAL_H
#define PHYS_STEP_MATERIAL_H

#include "step/seam.h"
#include "world/surface.h"

// Whether anything but the colliders' own friction and restitution may bear on their contacts.
static inline bool surfaces_are_special(const phys_world *world, const phys_meeting *meeting) {
    return world->traits.count > 0 || meeting->pair->modified ||
           phys_shape_materials(&meeting->colliders[0]->shape) ||
           phys_shape_materials(&meeting->colliders[1]->shape);
}

// From the centre of mass of the side that rolls, to the middle of a contact of the pair.
float phys_rolling_radius(const phys_pair *pair, const phys_contact *contact);

// Gives a contact that has its points the friction, restitution, rolling resistance and surface
// velocity of its meeting.
void phys_dress_contact(const phys_world *world, const phys_meeting *meeting,
                        phys_contact *contact);

#endif
