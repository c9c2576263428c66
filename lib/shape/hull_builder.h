// The working state from which a hull is made.
//
// Points are snapped to a fine integer grid, where the side of a plane that a point lies on is
// known exactly. So the surface is always closed and convex, whatever the cloud. Tolerance enters
// only afterwards, to leave out points that add nothing and to join triangles into faces.
#ifndef PHYS_SHAPE_HULL_BUILDER_H
#define PHYS_SHAPE_HULL_BUILDER_H

#include "base/memory.h"
#include "math/nearest.h"

// The cloud spans at most this many grid units, so a determinant fits in 128 bits.
#define HULL_GRID_SPAN 0x1p40

typedef struct phys_hull_point {
    phys_wide3 grid; // Whole numbers.
    phys_vec3 position;
    uint32_t next;    // In the list of points that one facet sees.
    uint32_t mark;    // Scratch space for each stage.
    bool is_wanted;   // Whether it takes part in the next wrap,
    bool is_favoured; // and goes in before those that are not.
} phys_hull_point;

// A triangle, anticlockwise from outside. Side s runs from points[s] to the next point.
typedef struct phys_hull_facet {
    uint32_t points[3];
    uint32_t across[3]; // The facet on the other side of each side.
    phys_wide3 normal;
    double area;
    uint32_t outside; // The first of the points that wait above it.
    uint32_t mark;    // While wrapping, the last point that saw it; afterwards, its face.
    bool is_live;
} phys_hull_facet;

typedef struct phys_hull_side {
    uint32_t facet, side;
} phys_hull_side;

typedef struct phys_hull_builder {
    phys_heap heap;
    double flatness;  // A cloud that is no thicker than this has no volume. In grid units,
    double tolerance; // as is the size of a detail that may be lost.
    ARRAY(phys_hull_point) points;
    ARRAY(phys_hull_facet) facets;
    phys_index_array spare;   // Dead facets, to be used again.
    phys_index_array pending; // Facets that are yet to be looked at.
    phys_index_array region;  // The facets that a point sees, or that make up a face.
    phys_index_array cone;    // The facets that join the newest point to its horizon.

    // Face f is bounded by outlines[outline_starts[f] .. outline_starts[f + 1]), in order.
    ARRAY(phys_hull_side) outlines;
    phys_index_array outline_starts;
} phys_hull_builder;

static inline uint32_t hull_next_side(uint32_t side) { return side == 2 ? 0 : side + 1; }

// The side of a facet that starts at one of its points.
static inline uint32_t hull_side_from(const phys_hull_facet *facet, uint32_t point) {
    return facet->points[0] == point ? 0 : facet->points[1] == point ? 1 : 2;
}

// How far a point is above a facet's plane, to within a small part of a grid unit.
static inline double hull_height_over(const phys_hull_builder *builder,
                                      const phys_hull_facet *facet, uint32_t point) {
    const phys_hull_point *points = builder->points.items;
    return wide3_dot(facet->normal, wide3_sub(points[point].grid, points[facet->points[0]].grid));
}

// Makes the facets of the wanted points, less those within `tolerance` of the surface so far.
// It lowers the builder's own tolerance if the cloud is too thin for it.
phys_status phys_hull_wrap(phys_hull_builder *builder, double tolerance);

// Wants only the surface's points, and favours those at which three flat regions meet.
bool phys_hull_favour_corners(phys_hull_builder *builder);

// Joins the facets into convex faces, and traces their outlines.
bool phys_hull_join_faces(phys_hull_builder *builder);

#endif
