// A convex polyhedron with polygonal faces.
#ifndef PHYS_SHAPE_HULL_H
#define PHYS_SHAPE_HULL_H

#include "math/wide.h"
#include "shape/octets.h"
#include "shape/shape.h"

#include <stdatomic.h>

// The points x with dot(normal, x) <= offset are inside. No vertex is outside, up to rounding.
typedef struct phys_hull_face {
    phys_vec3 normal; // Outward, of unit length.
    float offset;
    uint32_t first, count; // Its run of `corners`, anticlockwise from outside.
} phys_hull_face;

// Each edge is listed once. Going from vertices[0] to vertices[1] is anticlockwise in faces[0].
typedef struct phys_hull_edge {
    uint32_t vertices[2];
    uint32_t faces[2];
} phys_hull_edge;

// One allocation holds this and all of its arrays.
struct phys_hull {
    uint32_t vertex_count, face_count, edge_count;
    const phys_vec3 *vertices;
    // The vertices again, and the faces' planes. The offsets are filled up as the normals are.
    const phys_octet *vertex_octets, *normal_octets;
    const float *offsets;
    const phys_hull_face *faces;
    const phys_hull_edge *edges;
    const uint32_t *corners;      // The faces' vertex indices: 2 * edge_count in all.
    const uint32_t *corner_edges; // For each corner, the edge that leads to its face's next corner.

    // Vertex v is joined to neighbours[neighbour_starts[v] .. neighbour_starts[v + 1]) by the
    // edges of `triangles`, which include the diagonals of faces.
    const uint32_t *neighbour_starts, *neighbours;
    const uint32_t *triangles; // Three vertex indices each.
    uint32_t triangle_count;
    uint32_t extremes[6]; // The lowest and highest vertices along each axis.

    phys_aabb bounds;
    float extent;           // The largest coordinate, of either sign.
    float warp;             // The most that a face's corner lies under its plane (m).
    phys_shape_balls balls; // About the centre of mass.
    phys_shape_mass mass;

    phys_hull_def source; // Its points are the hull's own copy.
    size_t bytes;
    atomic_uint references;
};

void phys_hull_retain(const phys_hull *hull);

// The index of a vertex that lies farthest along `direction`, which may have any length.
uint32_t phys_hull_support(const phys_hull *hull, phys_vec3 direction);
uint32_t phys_hull_support_wide(const phys_hull *hull, phys_wide3 direction);

// The dot product of such a vertex with the direction.
float phys_hull_height(const phys_hull *hull, phys_vec3 direction);

// The face whose normal is nearest to a direction.
const phys_hull_face *phys_hull_facing_face(const phys_hull *hull, phys_vec3 direction);

// A support vertex, by walking uphill from a vertex that is thought to be near.
uint32_t phys_hull_climb(const phys_hull *hull, uint32_t vertex, phys_wide3 direction);

// The tight box of the hull once it is turned. False if it has too many vertices to scan.
bool phys_hull_scan_bounds(const phys_hull *hull, const phys_mat3 *turn, phys_aabb *out);

// Works out the extremes, bounds, balls and mass of a hull whose arrays are written.
void phys_hull_measure(phys_hull *hull);

#endif
