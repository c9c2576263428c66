/// @file
/// Exact tests between rays and shapes that need no world. All are safe from any thread.
#ifndef PHYSSIM_GEOMETRY_H
#define PHYSSIM_GEOMETRY_H

#include "physsim/shape.h"

PHYS_BEGIN_DECLS

/// A half-line, or the path of a swept shape.
typedef struct phys_ray {
    phys_vec3 origin;
    phys_vec3 direction; ///< Of any length. Zero hits nothing.
    float max_distance;  ///< Not negative (m); INFINITY for no limit.
} phys_ray;

/// Where a probe (a ray or a shape) meets a target.
typedef struct phys_shape_hit {
    phys_vec3 point;   ///< On the target's surface.
    phys_vec3 normal;  ///< Of unit length, from the target toward the probe.
    float distance;    ///< Along a ray or sweep; for an overlap, minus the penetration (m).
    uint32_t triangle; ///< Of a mesh or heightfield, as it was listed; otherwise PHYS_NO_INDEX.
    uint32_t material; ///< That triangle's, or PHYS_NO_INDEX if the target has no materials.
} phys_shape_hit;

/// How far apart two shapes are.
typedef struct phys_closest_points {
    phys_vec3 on_a, on_b;
    phys_vec3 normal; ///< Of unit length, from a toward b.
    float distance;   ///< Negative if they overlap: minus the shortest move that parts them (m).
} phys_closest_points;

/// Casts a ray at a shape. A solid that holds the origin is missed; from its surface, a ray hits
/// at 0 going in and misses going out. Invalid input misses.
PHYS_API bool phys_shape_raycast(const phys_shape *target, phys_pose pose, phys_ray ray,
                                 phys_shape_hit *hit);

/// Moves a convex `probe`, turned by `rotation`, along `path` until it meets the target. From a
/// start in contact it hits at 0 if it moves deeper, and otherwise passes that shape or triangle
/// over. Invalid input misses.
PHYS_API bool phys_shape_sweep(const phys_shape *target, phys_pose pose, const phys_shape *probe,
                               phys_quat rotation, phys_ray path, phys_shape_hit *hit);

/// Tests whether any two shapes overlap, boundary included. For a mesh the penetration is that of
/// its deepest single triangle. Invalid input misses.
PHYS_API bool phys_shape_overlap(const phys_shape *target, phys_pose pose, const phys_shape *probe,
                                 phys_pose probe_pose, phys_shape_hit *hit);

/// Finds the closest (or, in overlap, the deepest) points of any two shapes.
/// @return PHYS_ERROR_INVALID for a bad shape or pose.
PHYS_API phys_status phys_shape_closest_points(const phys_shape *a, phys_pose pose_a,
                                               const phys_shape *b, phys_pose pose_b,
                                               phys_closest_points *out);

PHYS_END_DECLS

#endif
