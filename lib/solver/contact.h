// A contact constraint: a manifold of up to four points that share a normal and their friction.
// Side b is always dynamic. Fields come in groups of four floats, as a motion state's do.
#ifndef PHYS_SOLVER_CONTACT_H
#define PHYS_SOLVER_CONTACT_H

#include "math/vector.h"

#include <stdalign.h>
#include <stddef.h>

enum { PHYS_CONTACT_POINTS = 4 };

// The separation of an unused point: too far away ever to push, so no kernel needs a count.
#define PHYS_UNUSED_POINT 1e12f

// What the solver does with a contact.
typedef enum phys_contact_mode {
    CONTACT_PLAIN,     // Its plane serves for the whole step.
    CONTACT_SUSPENDED, // It is left out, as it will be missed.
    CONTACT_TRACKED,   // It may be found again between sub-steps: see phys_solver_hooks.
    CONTACT_REFOUND,   // That has just been done.
} phys_contact_mode;

typedef struct phys_contact {
    // Read and written by the solver, which keeps the separations up to date as the bodies move.
    alignas(64) float separations[PHYS_CONTACT_POINTS];
    float impulses[PHYS_CONTACT_POINTS]; // Of the last sub-step, to start the next step from.
    phys_vec3 friction_impulse;
    float twist_impulse;
    float step_impulse; // Along the normal, over the last step.
    float push;         // Positive if it pushed at any time in the last step, even for no net gain.
    phys_vec3 rolling_impulse;

    phys_vec3 surface_velocity; // At which friction is to move b along a.
    phys_vec3 normal;           // From a to b.
    float friction;
    phys_vec3 offset; // From a's centre to b's; zero if a is static.
    float restitution;
    phys_vec3 anchors[PHYS_CONTACT_POINTS]; // From b's centre, in world axes.
    float stiffness;                        // A factor on the frequency of its spring.
    float allowance;   // Overlap that it holds as it is, so that removing it adds no velocity.
    float allowed_sag; // Under load (m); 0 for any.
    float rolling;     // The torque that resists rolling, for a unit of load (m).
    uint8_t point_count;
    uint8_t mode; // A phys_contact_mode.

    uint8_t colour;
    uint32_t next; // The pair's next contact.
    uint32_t edge; // Its place in the graph, while its pair is active.
    uint32_t pair; // The rest of the engine's name for its owner.
} phys_contact;

// What a solve writes over, of a contact.
typedef struct phys_contact_results {
    char bytes[offsetof(phys_contact, surface_velocity)];
} phys_contact_results;

static inline uint32_t contact_loaded_points(const phys_contact *contact) {
    uint32_t loaded = 0;
    for (uint32_t i = 0; i < PHYS_CONTACT_POINTS; i++) {
        loaded += contact->impulses[i] > 0;
    }
    return loaded;
}

static inline float contact_separation(const phys_contact *contact) {
    const float *s = contact->separations;
    return float_min(float_min(s[0], s[1]), float_min(s[2], s[3]));
}

#endif
