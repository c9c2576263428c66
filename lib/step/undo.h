// Copies of what a solve both reads and changes, so that it can be made again. The solver keeps the
// results of its contacts and joints itself, while they are in its cache; this keeps the rest.
#ifndef PHYS_STEP_UNDO_H
#define PHYS_STEP_UNDO_H

#include "world/world.h"

// Once the solve is planned. What is outside the plan keeps the copies from its own last solve.
bool phys_keep_inputs(phys_world *world);

// Puts back what was kept of the bodies that `islands` hold.
void phys_restore_inputs(phys_world *world, const phys_islands *islands);

#endif
