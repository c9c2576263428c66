// Contacts and joints do no work, but a few passes over equations that are linear for a whole step
// can: in a fast spin, through a long lever, between constraints that fight, or where a bounce
// meets friction. This takes back what a group of bodies has gained in that way.
#ifndef PHYS_SOLVER_ENERGY_H
#define PHYS_SOLVER_ENERGY_H

#include "solver/kernels.h"

// One for each seat. That of a group's root speaks for all the bodies that pushed each other.
typedef struct phys_account {
    uint32_t parent;
    bool overdrawn; // Some member has gained.
    bool anchored;  // Something immovable acted on it, so its momentum was free to change.
    bool driven;    // A spring, a torque, an edit or a kinematic body may have done work.
    bool jointed;
    // The sums are whole numbers of this unit, so that the order of their terms cannot show.
    double unit;
    int64_t mass, energy, allowed, momentum[3];
} phys_account;

// Slows each such group of a solved batch to the energy that it had, plus the work of gravity,
// forces and motors. Its velocities shrink together, so joints still hold and no contact starts to
// close.
void phys_limit_energy(const phys_workspace *space, const phys_islands *islands,
                       phys_account *accounts);

#endif
