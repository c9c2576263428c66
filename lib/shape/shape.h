// What the rest of the engine asks of any shape.
#ifndef PHYS_SHAPE_SHAPE_H
#define PHYS_SHAPE_SHAPE_H

#include "math/rotation.h"
#include "physsim/shape.h"

static inline bool shape_is_convex(const phys_shape *shape) {
    return shape->type < PHYS_SHAPE_MESH;
}

static inline bool shape_is_curved(const phys_shape *shape) {
    return shape->type == PHYS_SHAPE_SPHERE || shape->type == PHYS_SHAPE_CAPSULE ||
           shape->type == PHYS_SHAPE_CYLINDER;
}

// Whether it is a capsule or a cylinder whose two radii differ.
static inline bool shape_is_tapered(const phys_shape *shape) {
    return (shape->type == PHYS_SHAPE_CAPSULE || shape->type == PHYS_SHAPE_CYLINDER) &&
           shape->round.tapered && shape->round.radius_top != shape->round.radius;
}

// A turn, less the part that takes the surface of a curved shape with this axis into itself.
static inline phys_vec3 shape_surface_turn(const phys_shape *shape, phys_vec3 axis,
                                           phys_vec3 turn) {
    if (shape->type == PHYS_SHAPE_SPHERE) {
        return VEC3_ZERO;
    }
    return shape_is_curved(shape) ? vec3_add_scaled(turn, axis, -vec3_dot(turn, axis)) : turn;
}

// Whether a caller's shape has a known type and sizes that are positive and in range.
bool phys_shape_is_valid(const phys_shape *shape);

// Take and give up a reference to the shape's hull or mesh, if it has one.
void phys_shape_retain(const phys_shape *shape);
void phys_shape_release(const phys_shape *shape);

// A box around the posed shape: tight for a convex one.
phys_aabb phys_shape_bounds(const phys_shape *shape, phys_pose pose);

// The largest dot product of a unit `direction`, in the shape's frame, with a point of the shape.
// For a mesh it may be too large, but never too small.
float phys_shape_height(const phys_shape *shape, phys_vec3 direction);

// Two balls about one centre, in the shape's frame. Constant time.
typedef struct phys_shape_balls {
    phys_vec3 centre;
    float inner; // This ball is enclosed by the shape. 0 for a mesh that does not enclose `centre`.
    float outer; // This ball holds the shape.
} phys_shape_balls;

phys_shape_balls phys_shape_balls_of(const phys_shape *shape);

// How far the surface can move as the shape turns a radian about the centre of its `balls`. A
// sphere's does not move, nor does a capsule's rounding.
float phys_shape_swing(const phys_shape *shape, phys_shape_balls balls);

// The same for one turn, which is given in the shape's frame as its axis times its angle. The
// surface of a capsule or a cylinder does not move as it spins about its length.
float phys_shape_swing_by(const phys_shape *shape, phys_shape_balls balls, phys_vec3 turn);

// An open mesh has the volume of a sheet this thick (m).
#define SHELL_THICKNESS 0.01f

// How a shape's mass is spread, in its own frame.
typedef struct phys_shape_mass {
    float volume; // 0 for an open mesh or a heightfield, which is a shell.
    float area;   // Of a shell; otherwise 0.
    phys_vec3 centre;
    phys_mat3 inertia; // About the centre, for a mass of 1.
} phys_shape_mass;

phys_shape_mass phys_shape_mass_of(const phys_shape *shape);

#endif
