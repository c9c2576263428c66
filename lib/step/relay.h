// A body that is struck within a step leaves on a path that no sweep has followed. Its prediction
// is changed to that path, and its pairs are swept again, from one body to the next.
#ifndef PHYS_STEP_RELAY_H
#define PHYS_STEP_RELAY_H

#include "step/phases.h"

// Lists a pair of moving bodies if one may send the other far. Safe from many threads.
void phys_note_blow(phys_world *world, phys_worker *worker, uint32_t slot, const phys_sides *sides,
                    const phys_contact *contact);

// Changes the predictions for the blows listed, and leaves the pairs to sweep again in the
// scratch's `queued`, newly measured.
phys_status phys_relay_blows(phys_world *world);

#endif
