// What is foreseen of a contact that will close in this step, before the solver changes its bodies'
// velocities.
#ifndef PHYS_STEP_ARRIVAL_H
#define PHYS_STEP_ARRIVAL_H

#include "step/phases.h"

// How deep the contact's points would go if the sides kept their predictions and b also fell by
// `drop`.
static inline float unopposed_depth(const phys_sides *sides, const phys_contact *contact,
                                    phys_vec3 drop) {
    float least = FLT_MAX;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        least = float_min(least, contact->separations[i] + sides_opening(sides, contact->normal,
                                                                         contact->anchors[i],
                                                                         contact->offset));
    }
    return -(least + vec3_dot(contact->normal, drop));
}

// Whether a contact's first impact, or its sides' own spin, may turn them too far for it.
static inline bool needs_tracking(const phys_pair *pair, const phys_sides *sides,
                                  const phys_contact *contact) {
    return sides_turn_fast(sides, pair, -vec3_dot(contact->normal, sides_translation(sides)));
}

// For a pair that touches already: notes the speed of a hit.
void phys_watch_for_hit(const phys_world *world, phys_pair *pair, const phys_sides *sides,
                        const phys_contact *contact);

// For one that does not: notes how deep an enter would be, and wakes what is about to be hit.
void phys_expect_contact(phys_world *world, phys_worker *worker, phys_pair *pair,
                         const phys_sides *sides, const phys_contact *contact);

// Lists the bodies that a bounce may send further than their size, on a path that is not swept.
void phys_note_rebound(phys_world *world, phys_worker *worker, const phys_pair *pair,
                       const phys_sides *sides, const phys_contact *contact);

#endif
