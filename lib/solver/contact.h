// A contact constraint: up to four points that share a normal and one manifold of friction.
// Side b is always dynamic. Fields come in groups of four floats, as a motion state's do.
#ifndef PHYS_SOLVER_CONTACT_H
#define PHYS_SOLVER_CONTACT_H

#include "math/vector.h"

#include <stdalign.h>

enum { PHYS_CONTACT_POINTS = 4 };

// The separation of an unused point: too far away ever to push, so no kernel needs a count.
#define PHYS_UNUSED_POINT 1e12f

// Slower impacts do not bounce (m/s).
#define PHYS_BOUNCE_THRESHOLD 1.0f

typedef struct phys_contact {
    // Read and written by the solver, which keeps the separations up to date as the bodies move.
    alignas(64) float separations[PHYS_CONTACT_POINTS];
    float impulses[PHYS_CONTACT_POINTS]; // Of the last sub-step, to start the next step from.
    phys_vec3 friction_impulse;
    float twist_impulse;
    float step_impulse; // Along the normal, over the last step.
    float push;         // Positive if it pushed at any time in the last step, even for no net gain.
    float temper; // How much of its island's refinement its spring has taken up; 0 if it is new.
    float unused;

    phys_vec3 normal; // From a to b.
    float friction;
    phys_vec3 offset; // From a's centre to b's; zero if a is static.
    float restitution;
    phys_vec3 anchors[PHYS_CONTACT_POINTS]; // From b's centre, in world axes.
    float stiffness;                        // A factor on the frequency of its spring.
    float allowance; // Overlap that it holds as it is, so that removing it adds no velocity.

    uint32_t next; // The pair's next contact.
    uint32_t edge; // Its place in the graph, while its pair is active.
    uint8_t point_count;
    uint8_t colour;
    bool suspended;     // Left out of the solver, as it is a seam or will be missed.
    phys_vec3 turns[2]; // Of each side since it was made; kept up in a pair's first contact.
} phys_contact;

static inline float contact_gap(const phys_contact *contact) {
    const float *s = contact->separations;
    return float_min(float_min(s[0], s[1]), float_min(s[2], s[3]));
}

#endif
