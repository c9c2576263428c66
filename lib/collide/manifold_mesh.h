// What the two kinds of pair with a mesh share: its triangles in a working frame, the test that
// tells an active edge from an internal one, and the merging of many contacts into a few manifolds.
#ifndef PHYS_COLLIDE_MANIFOLD_MESH_H
#define PHYS_COLLIDE_MANIFOLD_MESH_H

#include "collide/manifold_clip.h"
#include "collide/manifold_tipping.h"
#include "collide/mesh_cull.h"

// An edge that bends by less than this (radians) is flat.
#define FLAT_BEND 1e-4f

// A triangle of a phys_local_mesh.
typedef struct phys_local_facet {
    phys_vec3 points[3];
    phys_vec3 normal; // Of unit length; the points run anticlockwise about it.
    float rounding;
    uint32_t index;
} phys_local_facet;

static inline phys_vec3 local_mesh_vertex(const phys_local_mesh *mesh, uint32_t vertex) {
    return vec3_sub(mesh_vertex(mesh->shape, vertex), mesh->origin);
}

static inline void local_mesh_facet(const phys_local_mesh *mesh, uint32_t index,
                                    phys_local_facet *out) {
    phys_mesh_triangle triangle = mesh_triangle(mesh->shape, index);
    const phys_vec3 *p = triangle.points;
    for (int i = 0; i < 3; i++) {
        out->points[i] = vec3_sub(p[i], mesh->origin);
    }
    phys_vec3 normal = vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0]));
    out->normal = vec3_normalize_or(normal, vec3_make(0, 1, 0));
    phys_vec3 far = vec3_max(vec3_abs(p[0]), vec3_max(vec3_abs(p[1]), vec3_abs(p[2])));
    out->rounding = FACET_ROUNDING(vec3_largest(far));
    out->index = index;
}

// Whether `point` lies over the facet, or at most `slack` (m) beside it.
static inline bool facet_covers(const phys_local_facet *facet, phys_vec3 point, float slack) {
    const phys_vec3 *p = facet->points;
    quad from = quad_of(p[0], p[1], p[2], p[0]), edges = quad_sub(quad_advance(from, from), from);
    lane inside = quad_along(quad_cross(edges, quad_sub(quad_splat(point), from)), facet->normal);
    return !lane_bits((inside < 0) & (inside * inside > slack * slack * quad_dot(edges, edges)));
}

// An edge that is not flat, with the unit directions in which the surface leaves it. At a border
// the two are the same.
typedef struct phys_active_edge {
    phys_vec3 start, along; // `along` is of unit length.
    float length;
    phys_vec3 wings[2];
    phys_vec3 tips[2]; // The third corners of its triangles.
} phys_active_edge;

// Whether a facet comes first of those that share one of its edges.
static inline bool local_mesh_is_first(const phys_local_mesh *mesh, const phys_local_facet *facet,
                                       int edge, uint32_t opposite) {
    size_t own = 3 * (size_t)facet->index + (size_t)(edge == 0 ? 2 : edge - 1);
    return mesh->shape->data->indices.items[own] <= opposite;
}

// Returns false if the surface runs flat across that edge of the facet.
bool phys_local_mesh_active_edge(const phys_local_mesh *mesh, const phys_local_facet *facet,
                                 int edge, phys_active_edge *out);

// The part of an active edge within a ball, as a solid; false if there is none.
bool phys_active_edge_trim(const phys_active_edge *active, phys_vec3 centre, float radius,
                           phys_solid *out);

// Whether the surface can push along `normal` at a point of an active edge: nothing that touches
// the point rises along the normal with a slope over `slope`. Triangles need not be joined to
// count.
bool phys_active_edge_admits(const phys_local_mesh *mesh, const phys_active_edge *active,
                             phys_vec3 point, phys_vec3 normal, float slope);

enum { PHYS_GROUP_POINTS = 32 };

// Contacts with nearly one normal.
typedef struct phys_contact_group {
    phys_vec3 normal;
    float rank; // Of the contact whose normal that is.
    uint32_t count;
    phys_manifold_point points[PHYS_GROUP_POINTS];
} phys_contact_group;

// Takes any number of contacts. Set `count` to 0 to begin.
typedef struct phys_contact_groups {
    uint32_t count;
    bool has_rim; // One of the shapes is a cylinder or a cone.
    phys_contact_group items[PHYS_MAX_MANIFOLDS];
} phys_contact_groups;

// A group takes the normal of its contact of lowest `rank`: its separation, give or take a bias.
void phys_groups_add(phys_contact_groups *groups, phys_vec3 normal, float rank,
                     const phys_manifold_point *points, uint32_t count);

// Adds the points of `extra` to the group that has its normal, if there is one.
void phys_groups_join(phys_contact_groups *groups, const phys_contact_group *extra);

// The least separation of any contact, or FLT_MAX.
static inline float groups_separation(const phys_contact_groups *groups) {
    float separation = FLT_MAX;
    for (uint32_t i = 0; i < groups->count; i++) {
        separation = float_min(separation,
                               least_separation(groups->items[i].points, groups->items[i].count));
    }
    return separation;
}

// Writes the groups as manifolds, moved into the frame in which the working frame has `pose`. With
// none, the separation is `clearance`.
void phys_groups_finish(phys_contact_groups *groups, phys_pose pose, float clearance,
                        const phys_tipping *tipping, phys_manifolds *out);

// The whole of phys_find_manifolds_ahead(), for a mesh and a convex shape.
void phys_mesh_solid_manifolds(const phys_shape *a, const phys_pose *pose_a, const phys_shape *b,
                               const phys_pose *pose_b, float margin, const phys_outlook *ahead,
                               phys_manifold_cache *cache, phys_manifolds *out);

// The same for a mesh and a smaller one.
void phys_mesh_mesh_manifolds(const phys_shape *a, phys_pose pose_a, const phys_shape *b,
                              phys_pose pose_b, float margin, const phys_outlook *ahead,
                              phys_manifold_cache *cache, phys_manifolds *out);

#endif
