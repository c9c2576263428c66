// A cylinder that rolls on flat faces and sharp edges which nothing turns meets them along its
// lowest line. While its axis turns slowly, the points of its contacts follow from that axis alone,
// which is far quicker than to search the shapes again.
#ifndef PHYS_STEP_ROLLER_H
#define PHYS_STEP_ROLLER_H

#include "step/phases.h"

// About its body's centre of mass, in world axes.
typedef struct phys_roller {
    phys_vec3 middle, axis;
    float radius, half_height;
    phys_vec3 turn; // In a sub-step.
} phys_roller;

// Whether side b is one, given the sides' motions over a whole step.
bool phys_is_roller(const phys_pair *pair, const phys_sides *sides);

phys_roller phys_roller_of(const phys_collider *collider, phys_vec3 turn);

// Where it is after a share of its turn.
phys_roller phys_roller_after(const phys_roller *roller, float share);

// Moves the points of a contact that was right a sub-step ago, or less, to where they are now. It
// is false if they may be elsewhere, and the contact is then of no use.
bool phys_roller_carry(const phys_roller *roller, phys_contact *contact);

#endif
