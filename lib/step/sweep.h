// Continuous collision for one pair.
#ifndef PHYS_STEP_SWEEP_H
#define PHYS_STEP_SWEEP_H

#include "step/contacts.h"

// Turns the contacts that a pair has where its sides are into those for their motions.
void phys_sweep_contacts(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                         phys_contact_list *list);

#endif
