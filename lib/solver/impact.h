// Elastic impacts, which are resolved at the start of the sub-step in which they happen.
//
// They go in rounds, so that one passes along a row (Smith et al. 2012). A round takes each body's
// earliest impacts, with the inelastic contacts and the joints that those press on. It solves their
// compression, adds the restitution's share of that normal impulse (Poisson's law), and solves
// friction and the rest again. That cannot add energy: repeating the same share of every impulse
// would not, and solving again only lowers it.
//
// A body is then moved to where its new velocity would have brought it from, so it keeps the rest
// of the sub-step's travel.
#ifndef PHYS_SOLVER_IMPACT_H
#define PHYS_SOLVER_IMPACT_H

#include "solver/iterate.h"

// A body that a round has reached.
typedef struct phys_struck_body {
    phys_vec3 velocity, angular_velocity; // Before it.
    float time;                           // Of the impact, as a share of the sub-step.
    uint32_t parent; // Bodies that pushed each other share one time, which is their root's.
    bool listed;
    phys_vec3 turn;  // By which all the rounds so far have backdated it.
    uint32_t solves; // See MAX_IMPACT_SOLVES.
} phys_struck_body;

// Its memory starts as zeros.
typedef struct phys_impacts {
    phys_lane_set found, struck; // The impacts of this sub-step, and those of this round.
    phys_lane_set asked, joined; // All that the round has reached, and those that take part.
    phys_struck_body *bodies;    // By solver body.
    uint32_t *list, count;
    float *times; // Of what is found, by entry.
} phys_impacts;

void phys_resolve_impacts(phys_iterator *iterator, phys_impacts *impacts);

#endif
