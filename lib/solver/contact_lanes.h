// A bundle of contacts, one in each lane. For *_lanes.c files.
//
// Each constraint is linearised once a step, so a separation follows from the bodies' summed
// velocities. That is exact for a rolling ball or wheel, where turning the anchors would not be.
// The points of a contact are solved against each other through their coupling, so the bodies'
// velocities are read and changed once for all four.
#ifndef PHYS_SOLVER_CONTACT_LANES_H
#define PHYS_SOLVER_CONTACT_LANES_H

#include "solver/seats.h"

typedef struct point_lanes {
    lane3 arm; // The anchor from b's centre, crossed with the normal.
    lane mass;
    lane separation;
    lane impulse;
    lane start;       // The separation when the step began.
    lane twist_lever; // Its distance from the centre of friction.
    // How an impulse at each earlier point changes this one's speed.
    lane coupling[PHYS_CONTACT_POINTS - 1];
} point_lanes;

typedef struct friction_lanes {
    lane coefficient;
    lane3 impulse;
    lane twist_impulse;
    lane3 centre, offset; // From b's centre to the manifold's, and from a's centre to b's.
    lane_sym3 mass;       // From slip to the impulse that stops it; nothing along the normal.
    lane sliding_mass;    // The least of that in any direction.
    lane twist_mass;
    lane3 slip_from_twist;
} friction_lanes;

// Only for a bundle in which something may bounce. It follows the last point.
typedef struct bounce_lanes {
    lane restitution;
    lane impact_speeds[PHYS_CONTACT_POINTS]; // 0 where it is too slow to bounce.
    lane impulses[PHYS_CONTACT_POINTS];
    lane_mask pushed[PHYS_CONTACT_POINTS]; // At any time in the step.
} bounce_lanes;

typedef struct contact_lanes {
    bool anchored; // Whether side a is static in every lane.
    bool bounces;  // Whether its bounce_lanes are set.
    lane_side a, b;
    lane3 normal;
    lane3 offset_arm; // What a's arms have more than b's.
    lane_softness softness;
    lane push, step_impulse, temper;
    friction_lanes friction;
    point_lanes points[];
} contact_lanes;

#define POINT_EACH(i, count) _Pragma("GCC unroll 4") for (unsigned(i) = 0; (i) < (count); (i)++)

LANE_INLINE bounce_lanes *contact_bounce(contact_lanes *contacts, unsigned points) {
    return (bounce_lanes *)&contacts->points[points];
}

// How fast, or how far, each point opens, given both bodies' velocities or displacements.
LANE_INLINE void contact_openings(const contact_lanes *contacts, unsigned points, bool anchored,
                                  lane_motion a, lane_motion b, lane *out) {
    lane3 linear = anchored ? b.linear : lane3_sub(b.linear, a.linear);
    lane3 angular = anchored ? b.angular : lane3_sub(b.angular, a.angular);
    lane common = lane3_dot(contacts->normal, linear);
    if (!anchored) {
        common -= lane3_dot(contacts->offset_arm, a.angular);
    }
    POINT_EACH(i, points) { out[i] = common + lane3_dot(contacts->points[i].arm, angular); }
}

void LANE_NAME(phys_contacts_prepare)(phys_workspace *space, const phys_bundle *bundle);
void LANE_NAME(phys_contacts_warm_start)(phys_workspace *space, const phys_bundle *bundle);
void LANE_NAME(phys_contacts_push)(phys_workspace *space, const phys_bundle *bundle);
void LANE_NAME(phys_contacts_relax)(phys_workspace *space, const phys_bundle *bundle);
void LANE_NAME(phys_contacts_bounce)(phys_workspace *space, const phys_bundle *bundle);
void LANE_NAME(phys_contacts_store)(phys_workspace *space, const phys_bundle *bundle);

#endif
