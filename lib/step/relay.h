// A body that is struck within a step leaves on a path that no sweep has followed. Its prediction
// is changed to that path, and its pairs are swept again, from one body to the next.
#ifndef PHYS_STEP_RELAY_H
#define PHYS_STEP_RELAY_H

#include "step/phases.h"

// Lists a pair if one side may send the other far. Safe from many threads.
void phys_note_blow(phys_world *world, phys_worker *worker, uint32_t slot, const phys_sides *sides,
                    const phys_contact *contact);

// Changes the predictions for the blows listed, and leaves the pairs to sweep again in the
// scratch's `queued`, newly measured.
phys_status phys_relay_blows(phys_world *world);

// From then on, every predicted path counts as straight.
void phys_forget_corners(phys_world *world);

// When a blow first turns either side of a pair, or 0 if none does, and how far each has come by
// then. The rest of their paths count as straight.
typedef struct phys_last_leg {
    float time;
    phys_vec3 approaches[2];
} phys_last_leg;

phys_last_leg phys_last_leg_of(const phys_world *world, const phys_pair *pair);

#endif
