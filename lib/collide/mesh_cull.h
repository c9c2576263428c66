// Rules out, four at a time, the triangles and edges of a mesh that a solid is not near.
#ifndef PHYS_COLLIDE_MESH_CULL_H
#define PHYS_COLLIDE_MESH_CULL_H

#include "collide/manifold_solid.h"
#include "shape/mesh_cursor.h"

// How far (m) rounding may move a point of a triangle whose coordinates reach `size`.
#define FACET_ROUNDING(size) (2e-6f + 2e-7f * (size))

// A mesh as seen from an origin that lies near the contacts, on the mesh's own axes.
typedef struct phys_local_mesh {
    const phys_mesh_shape *shape;
    phys_vec3 origin;
} phys_local_mesh;

static inline phys_turned_box local_mesh_box(const phys_local_mesh *mesh, const phys_solid *solid) {
    return (phys_turned_box){vec3_add(solid_box_centre(solid), mesh->origin), solid->half,
                             solid->axes};
}

// Cuts a cursor's box down to a hull's slanted faces, which are moved out to hold `later` too, if
// that is given. Any other solid leaves it as it is.
void phys_cursor_fit(phys_mesh_cursor *cursor, const phys_local_mesh *mesh, const phys_solid *solid,
                     const phys_solid *later);

// Up to four of its triangles. A set of them has a bit for each.
typedef struct phys_facets {
    quad corners[3], normals;
    lane roundings;
    uint32_t triangles[4];
    uint32_t real; // Those that were asked for, unless a scale has taken their area away.
} phys_facets;

// Takes the first four of `count` triangles, or all if there are fewer.
void phys_facets_load(const phys_local_mesh *mesh, const uint32_t *triangles, uint32_t count,
                      phys_facets *out);

typedef struct phys_culled {
    lane distances;               // From the solid, or less.
    uint32_t near, near_edges[3]; // What may be within the margin.
} phys_culled;

// By the facets' own planes. If they `are_large` beside the solid, it pays to find its foot too.
void phys_facets_cull(const phys_facets *facets, const phys_solid *solid, float margin,
                      bool are_large, phys_culled *out);

// Goes on, by the solid's planes. No pains are taken over distances beyond `enough`, which is no
// less than `margin`.
void phys_facets_cull_outside(const phys_facets *facets, const phys_solid *solid, float margin,
                              float enough, phys_culled *culled);

// The facets that may be within `margin` of a corner of the solid, a capsule's end, or a rim.
uint32_t phys_facets_by_corners(const phys_facets *facets, const phys_solid *solid, float margin);

// The facets from all of whose edges the surface, seen from the solid, runs on flat or rises.
uint32_t phys_facets_inland(const phys_local_mesh *mesh, const phys_facets *facets,
                            const phys_solid *solid);

// The facets that may push along some directions, within a small angle.
typedef struct phys_facing {
    uint32_t faces;
    uint32_t crests; // With a ridge or a peak.
} phys_facing;

phys_facing phys_facets_facing(const phys_local_mesh *mesh, const phys_facets *facets,
                               const phys_vec3 *directions, uint32_t count, float angle);

// A solid at both ends of a motion. On the way, points leave the chords between their ends.
typedef struct phys_solid_sweep {
    phys_solid ends[2];
    float solid_stray; // The most for the solid's points, as the mesh sees them.
    float mesh_stray;  // The most for points of the mesh that it meets, as the solid sees them.
} phys_solid_sweep;

// The facets that may come within `margin` of the solid on its way.
uint32_t phys_facets_cull_sweep(const phys_facets *facets, const phys_solid_sweep *sweep,
                                float margin);

#endif
