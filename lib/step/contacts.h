// Turning manifolds into a pair's contacts. Safe from many threads, one to a pair.
#ifndef PHYS_STEP_CONTACTS_H
#define PHYS_STEP_CONTACTS_H

#include "step/seam.h"

// Contacts on their way into a pair. Their `next`, `edge` and `colour` mean nothing yet.
typedef struct phys_contact_list {
    uint32_t count;
    phys_contact items[PHYS_MAX_MANIFOLDS];
} phys_contact_list;

// Makes a cold contact from one of a meeting's manifolds. Every contact is made here, and here it
// gets its material, or is suspended as one that must not push.
void phys_make_contact(const phys_world *world, const phys_meeting *meeting,
                       const phys_manifold *found, phys_contact *out);

// Gives each new contact the impulses of the old one that is most like it.
void phys_contacts_inherit(const phys_world *world, const phys_pair *pair, phys_contact_list *list);

// Replaces the pair's contacts. If their number changes, phys_apply_contact_changes() finishes it.
void phys_contacts_install(phys_world *world, phys_worker *worker, uint32_t slot,
                           const phys_contact_list *list);

// For one of a pair's contacts, until the pair is next measured.
void phys_contact_set_mode(phys_world *world, phys_contact *contact, phys_contact_mode mode);

// It keeps its place in its pair and in the graph.
static inline void contact_overwrite(phys_contact *contact, const phys_contact *with) {
    memcpy(contact, with, offsetof(phys_contact, colour));
}

// So that it does nothing within the sides' motions, or four times those.
static inline void contact_put_out_of_reach(const phys_world *world, const phys_pair *pair,
                                            const phys_sides *sides, phys_contact *contact) {
    for (uint32_t i = 0; i < contact->point_count; i++) {
        contact->separations[i] = 4 * (world->margin + sides_drift(sides, pair));
        contact->impulses[i] = 0;
    }
    contact->friction_impulse = contact->rolling_impulse = VEC3_ZERO;
    contact->twist_impulse = 0;
}

static inline float manifold_separation(const phys_manifold *manifold) {
    float gap = manifold->points[0].separation;
    for (uint32_t i = 1; i < manifold->point_count; i++) {
        gap = float_min(gap, manifold->points[i].separation);
    }
    return gap;
}

#endif
