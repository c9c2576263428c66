// The whole turns of joints that have no dynamic body, and that the solver therefore never sees.
#ifndef PHYS_WORLD_JOINT_STATE_H
#define PHYS_WORLD_JOINT_STATE_H

#include "world/joint.h"

// Counts them for a body that has `stepped` and turned, or else that edits have moved. Both sides
// must be in place by then. Of two that turn in one step, a joint's side a counts for both.
void phys_body_count_turns(phys_world *world, const phys_body *body, bool stepped);

#endif
