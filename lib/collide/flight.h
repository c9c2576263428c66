// Convex pieces that move and turn, and the first time at which two of them meet.
#ifndef PHYS_COLLIDE_FLIGHT_H
#define PHYS_COLLIDE_FLIGHT_H

#include "collide/impact.h"
#include "collide/piece.h"

// A motion, as that of the frame in which its pieces are given.
typedef struct phys_path {
    phys_frame start, end;
    phys_wide3 pivot;       // At time 0.
    phys_wide3 local_pivot; // The same point, in the moving frame.
    phys_wide3 translation;
    phys_vec3 turn;
    phys_wide3 axis; // Of unit length, or zero with no turn.
    double angle;
} phys_path;

// A sphere's path leaves out its own spin.
void phys_path_init(phys_path *path, const phys_shape *shape, const phys_motion *motion);
phys_frame phys_path_frame(const phys_path *path, double time);

typedef struct phys_flight {
    const phys_path *path;
    phys_piece piece; // In the moving frame, and not turned in it.

    // Bounds for the points of the core. They leave out a spin that does not change the shape.
    double speed;        // Relative to the pivot.
    double acceleration; // Which is always at right angles to the axis, unless `tumbles`.
    bool tumbles;
    double reach; // From the pivot.
} phys_flight;

void phys_flight_init(phys_flight *flight, const phys_path *path, const phys_piece *piece);

// A bound on the acceleration of the flight's points, as seen from a path's moving frame.
double phys_flight_acceleration_in(const phys_flight *flight, const phys_path *path);

typedef struct phys_impact_search {
    double tolerance, skip;
    bool found;
    double time; // The earliest impact so far, or 1.
    phys_gap gap;
    uint64_t axes_drawn;
} phys_impact_search;

// Keeps the impact of two pieces if it is the earliest so far, and says whether it was.
bool phys_flights_meet(const phys_flight *a, const phys_flight *b, phys_impact_search *search);

#endif
