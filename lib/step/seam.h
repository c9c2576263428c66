// Seams. A floor that is made of parts has sides and edges at or under its surface, which a body
// that rests a hair's breadth deep would catch on. One rule serves for every shape: a contact does
// not lean if it is with the edge of a surface that is flush with the body's support.
#ifndef PHYS_STEP_SEAM_H
#define PHYS_STEP_SEAM_H

#include "step/phases.h"

// Two colliders at some time in a step, in world axes about a nearby origin.
typedef struct phys_meeting {
    const phys_collider *colliders[2];
    phys_pose poses[2];
    phys_vec3 centres[2];            // Of mass.
    const phys_manifolds *manifolds; // All that they have there, if those are known.
    const phys_pair *pair;           // Needed to make contacts, and to see loose neighbours.
} phys_meeting;

// How far a convex side reaches along a unit direction.
static inline float meeting_height(const phys_meeting *meeting, int side, phys_vec3 direction) {
    phys_pose pose = meeting->poses[side];
    return vec3_dot(pose.position, direction) +
           phys_shape_height(&meeting->colliders[side]->shape,
                             quat_unrotate(pose.rotation, direction));
}

typedef enum phys_seam {
    SEAM_NONE,
    SEAM_BEARING, // A flat side lies across it, and is borne by the parts on both sides.
    SEAM_IDLE,
} phys_seam;

// Whether a manifold of a meeting is on a seam. If so, its normal becomes that of the surface.
phys_seam phys_find_seam(const phys_world *world, const phys_meeting *meeting,
                         phys_manifold *manifold);

#endif
