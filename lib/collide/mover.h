// Convex pieces that move and turn, and the first time at which two of them meet.
#ifndef PHYS_COLLIDE_MOVER_H
#define PHYS_COLLIDE_MOVER_H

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

phys_path phys_path_of(const phys_motion *motion);
phys_frame phys_path_frame(const phys_path *path, double time);

typedef struct phys_mover {
    const phys_path *path;
    phys_piece piece; // In the moving frame.

    // Bounds for the points of the core. They leave out a spin that does not change the shape.
    double speed;        // Relative to the pivot.
    double acceleration; // Which is always at right angles to the axis, unless `tumbles`.
    bool tumbles;
    double reach; // From the pivot.
} phys_mover;

void phys_mover_init(phys_mover *mover, const phys_path *path, const phys_piece *piece);

// A bound on the acceleration of the mover's points, as seen from a path's moving frame.
double phys_mover_acceleration_in(const phys_mover *mover, const phys_path *path);

typedef struct phys_impact_search {
    double tolerance, skip;
    bool found;
    double time; // The earliest impact so far, or 1.
    phys_gap gap;
} phys_impact_search;

// Keeps the impact of two pieces if it is the earliest so far, and says whether it was.
bool phys_movers_meet(const phys_mover *a, const phys_mover *b, phys_impact_search *search);

#endif
