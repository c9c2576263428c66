// Turning manifolds into a pair's contacts. Safe from many threads, one to a pair.
#ifndef PHYS_STEP_CONTACTS_H
#define PHYS_STEP_CONTACTS_H

#include "step/phases.h"

// Contacts on their way into a pair. Their `next`, `edge` and `colour` mean nothing yet.
typedef struct phys_contact_list {
    uint32_t count;
    phys_contact items[PHYS_MAX_MANIFOLDS];
} phys_contact_list;

// Makes a cold contact from a manifold. `centre_a` and `centre_b` are in the manifold's frame.
void phys_contact_from_manifold(const phys_sides *sides, const phys_manifold *manifold,
                                phys_vec3 centre_a, phys_vec3 centre_b, phys_contact *out);

// Gives each new contact the impulses of the old one that is most like it.
void phys_contacts_inherit(const phys_world *world, const phys_pair *pair, phys_contact_list *list);

// Replaces the pair's contacts. If their number changes, phys_apply_contact_changes() finishes it.
void phys_contacts_install(phys_world *world, phys_worker *worker, uint32_t slot,
                           const phys_contact_list *list);

// Takes one of a pair's contacts out of the solver until the pair is next measured.
void phys_contact_suspend(phys_world *world, phys_contact *contact);

static inline float manifold_gap(const phys_manifold *manifold) {
    float gap = manifold->points[0].separation;
    for (uint32_t i = 1; i < manifold->point_count; i++) {
        gap = float_min(gap, manifold->points[i].separation);
    }
    return gap;
}

#endif
