// The host's say in pairs: see phys_contact_callbacks.
#ifndef PHYS_STEP_CALLBACKS_H
#define PHYS_STEP_CALLBACKS_H

#include "step/phases.h"

// Puts the pairs that are new, or whose colliders have changed, to the filter.
phys_status phys_filter_pairs(phys_world *world);

// Shows those of some pairs that the solver is about to see to the modify callback, each once.
phys_status phys_modify_contacts(phys_world *world, const phys_index_array *pairs);

#endif
