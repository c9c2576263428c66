// Sweeps and overlaps of one checked probe against many targets. None of this allocates.
#ifndef PHYS_COLLIDE_PROBE_H
#define PHYS_COLLIDE_PROBE_H

#include "collide/convex.h"

// A convex shape at the start of its path, prepared once for a whole query.
typedef struct phys_probe {
    phys_convex proxy;      // It borrows the shape's hull.
    phys_shape_balls balls; // With the centre in the poses' frame.
} phys_probe;

void phys_probe_init(phys_probe *probe, const phys_shape *shape, phys_pose pose);

// Moves a probe that was prepared at the origin to `position`, as if it had been prepared there.
static inline void probe_shift(phys_probe *probe, phys_vec3 position) {
    probe->proxy.frame.origin = wide3_from(position);
    probe->balls.centre = vec3_add(probe->balls.centre, position);
}

// As phys_shape_sweep(). `direction` is of unit length and `limit` may be infinite. A hit at
// exactly `limit` counts, and the hit found does not otherwise depend on the limit.
bool phys_probe_sweep(const phys_probe *probe, phys_vec3 direction, float limit,
                      const phys_shape *target, const phys_pose *pose, phys_shape_hit *hit);

// As phys_shape_overlap().
bool phys_probe_overlap(const phys_probe *probe, const phys_shape *target, const phys_pose *pose,
                        phys_shape_hit *hit);

// The same, but only for an overlap that is deeper than a sweep may graze.
bool phys_probe_starts_inside(const phys_probe *probe, const phys_shape *target,
                              const phys_pose *pose, phys_shape_hit *hit);

// As phys_probe_overlap(), for a sphere of no radius. To this a closed mesh is a solid.
bool phys_probe_is_contained(const phys_probe *point, const phys_shape *target,
                             const phys_pose *pose, phys_shape_hit *hit);

#endif
