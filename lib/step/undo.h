// Copies of what a solve both reads and changes, so that it can be made again.
#ifndef PHYS_STEP_UNDO_H
#define PHYS_STEP_UNDO_H

#include "world/world.h"

// Once the solve is planned. Unless `whole`, it keeps only the islands that may need refinement.
bool phys_keep_inputs(phys_world *world, bool whole);

// Puts back what was kept of the bodies that `islands` hold.
void phys_restore_inputs(const phys_world *world, const phys_islands *islands);

#endif
