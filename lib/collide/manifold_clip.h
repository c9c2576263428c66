// From a normal to the points of a manifold: the features that face each other, clipped and
// reduced.
#ifndef PHYS_COLLIDE_MANIFOLD_CLIP_H
#define PHYS_COLLIDE_MANIFOLD_CLIP_H

#include "collide/manifold_solid.h"

enum { PHYS_MAX_FEATURE = 64, PHYS_MAX_CLIPPED = 3 * PHYS_MAX_FEATURE };

// The part of a core that faces some direction: a point, a segment, a convex polygon or a disc.
typedef struct phys_feature {
    uint32_t count;
    float radius;      // By which the core is grown.
    phys_vec3 normal;  // A polygon's, outward. Its points run anticlockwise about it.
    float offset;      // Of its plane along that normal.
    float disc_radius; // 0 unless it is a disc, whose points are some of those on its rim.
    phys_vec3 disc_centre;
    quad points[PHYS_MAX_FEATURE / 4]; // The last quad is filled up with the first point.
} phys_feature;

static inline phys_vec3 feature_point(const phys_feature *feature, uint32_t index) {
    return quad_at(&feature->points[index / 4], (int)(index % 4));
}

// The feature that best faces a unit direction. A face with too many corners is stood in for by a
// polygon inscribed in it.
void phys_solid_feature(const phys_solid *solid, phys_vec3 direction, phys_feature *out);

typedef struct phys_clipped {
    uint32_t count;
    phys_manifold_point points[PHYS_MAX_CLIPPED + 1]; // With room for the caller to add one.
    bool is_corner[PHYS_MAX_CLIPPED + 1];             // Of the feature; not made by a cut.
} phys_clipped;

// Finds the part of `feature` that lies over `face` when seen along `up`, and keeps
// those of its corners that are within `margin` of the face. They lie on the feature's solid.
void phys_feature_clip(const phys_feature *feature, const phys_feature *face, phys_vec3 up,
                       float margin, phys_clipped *out);

// Chooses at most four points that hold the deepest and span most of the rest. With `has_rim`, some
// may be samples of a circle.
void phys_manifold_span(phys_manifold *manifold, const phys_manifold_point *points, uint32_t count,
                        bool has_rim);

// The same, but quicker for the corners of one convex region, which all count.
void phys_manifold_reduce(phys_manifold *manifold, const phys_manifold_point *points,
                          uint32_t count, bool has_rim);

// Makes the manifold of two solids whose nearest points are known, and within `margin`.
void phys_solids_manifold(const phys_solid *a, const phys_solid *b, const phys_nearest *nearest,
                          float margin, phys_manifold *out);

// Does the whole of phys_find_manifolds() for two solids, with a.kind >= b.kind.
void phys_solids_find_manifolds(const phys_solid *a, const phys_solid *b, float margin,
                                phys_manifold_cache *cache, phys_manifolds *out);

static inline float least_separation(const phys_manifold_point *points, uint32_t count) {
    float least = FLT_MAX;
    for (uint32_t i = 0; i < count; i++) {
        least = float_min(least, points[i].separation);
    }
    return least;
}

// The index of the first that has it.
static inline uint32_t deepest_index(const phys_manifold_point *points, uint32_t count) {
    uint32_t deepest = 0;
    for (uint32_t i = 1; i < count; i++) {
        deepest = points[i].separation < points[deepest].separation ? i : deepest;
    }
    return deepest;
}

// The same contacts as seen from the other shape, whose normal is the opposite of this one.
static inline void swap_sides(phys_manifold_point *points, uint32_t count, phys_vec3 normal) {
    for (uint32_t i = 0; i < count; i++) {
        points[i].position = vec3_add_scaled(points[i].position, normal, -points[i].separation);
    }
}

#endif
