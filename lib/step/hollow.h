// Sliding or rolling through a hollow of a mesh whose triangles are almost in line.
#ifndef PHYS_STEP_HOLLOW_H
#define PHYS_STEP_HOLLOW_H

#include "step/contacts.h"

// Makes ramps of a pair's new contacts, where its old ones let it run into a rise. `shift` is the
// pair's since those were found. Returns whether it made any.
bool phys_make_ramps(const phys_world *world, const phys_pair *pair, phys_vec3 shift,
                     phys_contact_list *list);

#endif
