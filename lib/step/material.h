// What a contact takes from the surfaces of its two colliders.
#ifndef PHYS_STEP_MATERIAL_H
#define PHYS_STEP_MATERIAL_H

#include "shape/material.h"
#include "step/seam.h"

// Whether anything but the colliders' own friction and restitution may bear on their contacts.
static inline bool surfaces_are_special(const phys_world *world, const phys_meeting *meeting) {
    return world->traits.count > 0 || meeting->pair->modified ||
           phys_shape_materials(&meeting->colliders[0]->shape) ||
           phys_shape_materials(&meeting->colliders[1]->shape);
}

static inline float mean_friction(float a, float b) { return a == b ? a : sqrtf(a) * sqrtf(b); }

float phys_combine_friction(float a, float b, phys_combine mode_a, phys_combine mode_b);
float phys_combine_restitution(float a, float b, phys_combine mode_a, phys_combine mode_b);

// A collider's surface by a point, with its velocity in world axes. `pose` is where its shape is.
phys_material phys_surface_at(const phys_world *world, uint32_t collider, phys_pose pose,
                              phys_vec3 point, phys_vec3 normal);

// From the centre of mass of the side that rolls, to the middle of a contact of the pair.
float phys_rolling_radius(const phys_pair *pair, const phys_contact *contact);

// Gives a contact that has its points the friction, restitution, rolling resistance and surface
// velocity of its meeting.
void phys_dress_contact(const phys_world *world, const phys_meeting *meeting,
                        phys_contact *contact);

#endif
