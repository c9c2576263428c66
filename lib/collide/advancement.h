// Convex proxies that move and turn, and the first time at which two of them meet.
#ifndef PHYS_COLLIDE_ADVANCEMENT_H
#define PHYS_COLLIDE_ADVANCEMENT_H

#include "collide/convex.h"
#include "collide/impact.h"

// A motion, as that of the frame in which its proxies are given.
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

typedef struct phys_swept {
    const phys_path *path;
    phys_convex proxy; // In the moving frame, and not turned in it.

    // Bounds for the points of the core. They leave out a spin that does not change the shape.
    double speed;        // Relative to the pivot.
    double acceleration; // Which is always at right angles to the axis, unless `precesses`.
    bool precesses;
    double reach; // From the pivot.
} phys_swept;

void phys_swept_init(phys_swept *swept, const phys_path *path, const phys_convex *proxy);

// A bound on the acceleration of the swept proxy's points, as seen from a path's moving frame.
double phys_swept_acceleration_in(const phys_swept *swept, const phys_path *path);

typedef struct phys_impact_search {
    double tolerance;
    const phys_held *held; // Or null.
    bool found;
    double time; // The earliest impact so far, or 1.
    phys_separation separation;
    uint64_t axes_drawn;
    uint32_t keys[3]; // As in phys_warm_start. Each pair of proxies starts where the last left off.
} phys_impact_search;

// Keeps the impact of two proxies if it is the earliest so far, and says whether it was.
bool phys_conservative_advancement(const phys_swept *a, const phys_swept *b,
                                   phys_impact_search *search);

#endif
