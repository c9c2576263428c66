// When two moving shapes first meet.
#ifndef PHYS_COLLIDE_IMPACT_H
#define PHYS_COLLIDE_IMPACT_H

#include "collide/manifold.h"

// A shape's motion from time 0 to time 1: its pivot moves along a line while it turns evenly.
typedef struct phys_motion {
    phys_pose start;       // Of the shape.
    phys_vec3 pivot;       // At time 0, in the same frame: the body's centre of mass.
    phys_vec3 translation; // Of the pivot.
    phys_vec3 turn;        // The axis times the angle, which may pass a whole turn.
} phys_motion;

static inline phys_pose motion_pose_at(const phys_motion *motion, float time) {
    phys_quat turn = phys_quat_from_turn(vec3_scale(motion->turn, time));
    phys_vec3 arm = vec3_sub(motion->start.position, motion->pivot);
    phys_vec3 shift =
        vec3_add_scaled(vec3_sub(quat_rotate(turn, arm), arm), motion->translation, time);
    return (phys_pose){vec3_add(motion->start.position, shift),
                       quat_mul(turn, motion->start.rotation)};
}

typedef struct phys_impact {
    float time;
    phys_vec3 point;  // On a's surface, at that time.
    phys_vec3 normal; // From a to b.
} phys_impact;

// What contacts look after already: convex proxies (whole shapes, or a mesh's triangles) that are
// within `distance` of each other at time 0. If any normals are listed, that leaves out a triangle
// which is approached by more than that distance, along a normal that is none of them.
typedef struct phys_held {
    float distance;
    uint32_t normal_count;
    phys_vec3 normals[PHYS_MAX_MANIFOLDS];
} phys_held;

// Finds the first time in [0, 1] at which any two shapes come within `tolerance` (m) of each other;
// they do not overlap then, unless they did at 0. What is `held`, which may be null, is passed
// over. It allocates nothing.
bool phys_find_impact(const phys_shape *a, const phys_motion *motion_a, const phys_shape *b,
                      const phys_motion *motion_b, float tolerance, const phys_held *held,
                      phys_impact *out);

// The same for a pair that has a cache. The search for two convex shapes starts from its simplex,
// and leaves that of an impact there.
bool phys_find_impact_from(const phys_shape *a, const phys_motion *motion_a, const phys_shape *b,
                           const phys_motion *motion_b, float tolerance, const phys_held *held,
                           phys_manifold_cache *cache, phys_impact *out);

#endif
