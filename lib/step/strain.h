// Deciding which islands get more work: see PHYS_MAX_REFINEMENT and PHYS_MAX_CARE.
#ifndef PHYS_STEP_STRAIN_H
#define PHYS_STEP_STRAIN_H

#include "step/phases.h"

// For a pair that is getting a contact: very uneven masses need refinement from the first impact.
void phys_foresee_strain(phys_world *world, const phys_pair *pair);

// Asks for care in this step, for the island of two dynamic bodies that meet hard. Safe from many
// threads.
void phys_note_shock(phys_world *world, phys_worker *worker, const phys_pair *pair);

// Hands the solver the shocks that the workers have noted.
phys_status phys_gather_shocks(phys_world *world);

// Asks for refinement if the pair's last impulse, as a steady load on the world's own sub-steps,
// would sag by too much of the smaller shape. Safe from many threads.
void phys_check_strain(const phys_world *world, const phys_pair *pair, const phys_sides *sides,
                       float impulse);

// Takes in what the solver found of a motion state's joints. It may ask for refinement, or raise
// the motion state's inertia and slow the outcome's spin to match.
void phys_bear_joints(const phys_world *world, uint32_t state, phys_outcome *outcome);

// Acts, once a step, on what a motion state's pairs have asked for.
void phys_follow_strain(phys_world *world, uint32_t slot);

#endif
