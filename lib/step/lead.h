// Finding a rolling contact's lead: see phys_lead.
#ifndef PHYS_STEP_LEAD_H
#define PHYS_STEP_LEAD_H

#include "step/roller.h"

// `sides` are where the contact was found, with their motions over the sub-step. `roller` is side
// b, or null if b is not a roller.
phys_lead phys_find_lead(const phys_world *world, const phys_contact *contact,
                         const phys_sides *sides, const phys_roller *roller,
                         const phys_body_progress progress[2], float substep);

#endif
