// The contacts of a solid with a mesh's triangles and edges, on their way into manifolds.
#ifndef PHYS_COLLIDE_MANIFOLD_GATHER_H
#define PHYS_COLLIDE_MANIFOLD_GATHER_H

#include "collide/manifold_mesh.h"

enum { MAX_CONTACTS = 160, MAX_OCCLUDERS = 16 };

// Up to this many triangles that are only ahead are all looked at, which may save a sweep.
enum { FEW_AHEAD = 12 };

// How far (m) something may stand out of a plane and still be behind it.
#define OCCLUDER_SLACK 1e-4f

// A triangle or an active edge, and the direction in which it pushes.
typedef struct phys_contact_source {
    phys_vec3 normal;
    float separation;     // From its plane to the solid's deepest point.
    float offset;         // Of that plane, moved out by the slack.
    phys_vec3 corners[3]; // A triangle's run anticlockwise about the normal.
} phys_contact_source;

// Its points are found only once it is known to be needed.
typedef struct phys_mesh_contact {
    phys_contact_source source;
    bool is_sure;
    bool is_edge;
    bool is_inland;    // No edge near the solid falls away, so only a corner can touch first.
    bool is_by_corner; // A corner of the solid may be over the triangle.
    bool may_pierce;   // The solid may overlap the triangle.
    phys_vec3 point;   // The solid's deepest, or for an edge as in phys_nearest.
    union {
        struct {
            float rounding, height; // Of the solid's centre.
        } face;
        struct {
            phys_vec3 middle, along;
            float half_length;
        } edge;
    };
} phys_mesh_contact;

typedef struct phys_gathering {
    phys_local_mesh mesh;
    phys_solid solid;
    phys_vec3 centre;
    float radius;
    bool is_larger; // Than the mesh, so that its centre may be far from any contact.
    float
        longest_way; // No overlap is deeper: a move this long takes the solid past the whole mesh.
    float reach;     // From the centre: nothing farther is within the margin.
    float margin;
    float close;                      // Triangles between this and the margin are only ahead.
    float clearance;                  // No triangle visited so far is nearer than this.
    phys_manifold_point nearest_edge; // Its point is on the mesh.
    phys_vec3 nearest_normal;
    phys_vec3 shift;                // The solid's, in the outlook,
    phys_quat turn;                 // and how that turns its surface.
    float unseen, rise;             // See phys_manifolds.
    phys_manifold_cache edge_cache; // The search for one edge starts where the last left off.

    uint32_t ahead_count, ahead[FEW_AHEAD]; // The count goes on when the list is full.
    uint32_t heading_count;
    phys_vec3 headings[PHYS_MAX_MANIFOLDS]; // The normals of the groups that are close.

    // Contacts wait until all the occluders are known. If there are too many to keep, a second walk
    // finds them again.
    bool has_occluders;
    uint32_t occluder_count, contact_count;
    phys_contact_source occluders[MAX_OCCLUDERS];
    phys_mesh_contact contacts[MAX_CONTACTS];
    phys_contact_groups groups;
} phys_gathering;

// Whether the way from the centre, at `height` over the facet, to a point of the solid meets the
// facet; or, if the point is short of it, whether the point is over it.
static inline bool leads_to_facet(const phys_gathering *g, const phys_local_facet *facet,
                                  float height, phys_manifold_point point) {
    phys_vec3 place = point.position;
    if (point.separation < 0) {
        place = vec3_lerp(place, g->centre, point.separation / (point.separation - height));
    }
    return facet_covers(facet, place, facet->rounding + FLAT_BEND * float_min(height, g->reach));
}

// The tests of solids take the simpler shape second.
static inline bool edge_is_first(const phys_gathering *g) {
    return g->solid.kind == PHYS_CONVEX_POINT;
}

// Holds a contact until the occluders are known, or admits it if they are.
void phys_gathering_keep(phys_gathering *g, const phys_mesh_contact *c);

// Adds to the groups whatever the occluders leave of a contact.
void phys_gathering_admit(phys_gathering *g, const phys_mesh_contact *c);

#endif
