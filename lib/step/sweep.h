// Continuous collision for one pair.
#ifndef PHYS_STEP_SWEEP_H
#define PHYS_STEP_SWEEP_H

#include "step/contacts.h"

// Turns the contacts that a pair has where its sides are into those for their motions.
void phys_sweep_contacts(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                         phys_contact_list *list);

// Sweeps a pair along its sides' predictions. Returns whether it installed the contacts of an
// impact.
bool phys_sweep_for_impact(phys_world *world, phys_worker *worker, uint32_t slot,
                           const phys_sides *sides);

// Sweeps a pair along the motions of a solve that has been undone, and adds to its contacts those
// of any impact. Returns whether there was one.
bool phys_sweep_solved(phys_world *world, uint32_t slot);

// Has the solver find the pair's contacts again before each sub-step.
void phys_track_contacts(phys_world *world, phys_pair *pair);

// Makes spare contacts of those that are suspended, for a pair that is about to be tracked.
void phys_recall_suspended(phys_world *world, const phys_pair *pair, const phys_sides *sides);

#endif
