// Contact manifolds between any two shapes: the narrow phase.
#ifndef PHYS_COLLIDE_MANIFOLD_H
#define PHYS_COLLIDE_MANIFOLD_H

#include "shape/shape.h"

enum { PHYS_MAX_MANIFOLD_POINTS = 4, PHYS_MAX_MANIFOLDS = 16 };

#define PHYS_MESH_SKIN 0.0005f

// Normals whose cosine is over this, about 2 degrees, share a manifold.
#define SAME_MANIFOLD_COSINE 0.9994f
#define SAME_MANIFOLD_ANGLE 0.035f

typedef struct phys_manifold_point {
    phys_vec3 position; // On b's surface. The point on a is position - separation * normal.
    float separation;   // Along the normal; negative in overlap.
} phys_manifold_point;

// Takes the shift back out of a contact that was measured with b moved by it.
static inline phys_manifold_point point_moved_back(phys_manifold_point point, phys_vec3 normal,
                                                   phys_vec3 shift) {
    return (phys_manifold_point){vec3_sub(point.position, shift),
                                 point.separation - vec3_dot(shift, normal)};
}

// Points that share a normal. Two convex shapes have at most one manifold; a mesh has one for each
// distinct direction in which it pushes.
typedef struct phys_manifold {
    phys_vec3 normal; // Of unit length, from a to b.
    uint32_t point_count;
    phys_manifold_point points[PHYS_MAX_MANIFOLD_POINTS];
} phys_manifold;

typedef struct phys_manifolds {
    // With manifolds, their least separation: the true distance, or minus the depth. With none, a
    // lower bound on the distance, as large as comes cheaply: the caller skips the pair until the
    // shapes have moved that far. Two meshes are kept PHYS_MESH_SKIN apart: that is taken off
    // their points' separations, and off their gap once they cross. One that has sunk right
    // through the other has the points that push it back, but its gap is their true distance.
    float gap;
    // For two convex shapes with no manifold, a unit direction from a to b along which they are
    // `gap` apart. Otherwise zero.
    phys_vec3 axis;
    bool is_partial; // See phys_find_manifolds_ahead().
    // A mesh's triangles that are in range but that the other shape is not over give no manifold,
    // though it may slide into them. This is the furthest that an outlook takes it through the
    // plane of any (m).
    float unseen;
    float rise; // For a cylinder, the same of those that it is over too, but not of a crest's.
    uint32_t count;
    phys_manifold items[PHYS_MAX_MANIFOLDS];
} phys_manifolds;

// What a pair remembers between calls, such as its last separating feature. Zero at first. It is
// plain data with no addresses, since snapshots store it, and any value in it is safe. Two meshes
// also keep in it which side of each other they are on, so zero it when either is teleported.
typedef struct phys_manifold_cache {
    uint32_t words[4];
} phys_manifold_cache;

// Finds the points at which the shapes are within `margin`. The poses share any one frame, which is
// also that of the results; the step puts its origin near b, so that they keep their precision.
// Inner edges of a mesh give no normals of their own. It allocates nothing.
void phys_find_manifolds(const phys_shape *a, phys_pose pose_a, const phys_shape *b,
                         phys_pose pose_b, float margin, phys_manifold_cache *cache,
                         phys_manifolds *out);

// What lies ahead of a pair that moves.
typedef struct phys_outlook {
    float reach;           // How much further than the margin to look (m).
    phys_vec3 shift, turn; // Of b relative to a, at the centre of the one that is no mesh.
    float slack;           // How far it may move any other way while its manifolds are kept (m).
} phys_outlook;

// The same within `margin + ahead->reach`. Where many triangles of a mesh lie ahead, only the
// manifolds within `margin` are sure to be found, with their points further ahead. Then
// `is_partial` is set, and a gap that is over `margin` is given as that.
void phys_find_manifolds_ahead(const phys_shape *a, const phys_pose *pose_a, const phys_shape *b,
                               const phys_pose *pose_b, float margin, const phys_outlook *ahead,
                               phys_manifold_cache *cache, phys_manifolds *out);

#endif
