/// @file
/// Rays, sweeps and overlaps against a world.
#ifndef PHYSSIM_QUERY_H
#define PHYSSIM_QUERY_H

#include "physsim/geometry.h"

PHYS_BEGIN_DECLS

// Queries see every edit at once, and follow the rules in geometry.h. The single ones are safe from
// many threads while nothing changes the world.
//
// Each stores its first `capacity` hits, and sets `count` to how many there are in all. Hits are
// sorted by distance, then by the colliders' age; an overlap's by age alone. A collider is hit at
// most once. They return PHYS_ERROR_INVALID for a bad shape, pose, ray or filter.

/// Which colliders a query sees. Begin from phys_filter_def_default(); null means just that.
typedef struct phys_filter_def {
    uint32_t mask;              ///< Tested against layers. Default: all ones.
    bool triggers;              ///< Default: true.
    const phys_body_id *ignore; ///< Bodies to pass over. Stale handles do no harm.
    uint32_t ignore_count;
    /// Whether a sweep hits what it starts inside, whichever way it goes: at distance 0, with the
    /// `penetration`, and the way out as its `normal`. Default: false.
    bool initial_overlaps;
} phys_filter_def;

/// Sees everything.
static inline phys_filter_def phys_filter_def_default(void) {
    phys_filter_def def;
    memset(&def, 0, sizeof def);
    def.mask = UINT32_MAX;
    def.triggers = true;
    return def;
}

/// A collider that a query met.
typedef struct phys_hit {
    phys_body_id body;
    phys_collider_id collider;
    uint64_t body_user, collider_user;
    phys_vec3 point;   ///< On the collider's surface.
    phys_vec3 normal;  ///< From the collider toward the query.
    float distance;    ///< Along a ray or sweep (m); 0 for an overlap.
    float penetration; ///< Of an overlap, or of a sweep that starts inside (m); otherwise 0.
    uint32_t triangle; ///< Of a mesh or heightfield, as it was listed; otherwise PHYS_NO_INDEX.
    uint32_t material; ///< That triangle's, or PHYS_NO_INDEX if the collider has no materials.
} phys_hit;

/// Where a query puts its hits.
typedef struct phys_hits {
    phys_hit *items; ///< May be null if `capacity` is 0.
    uint32_t capacity;
    uint32_t count; ///< Set by the query. It may exceed `capacity`.
} phys_hits;

/// Finds the first collider along a ray: `count` becomes 0 or 1.
PHYS_API phys_status phys_world_raycast(const phys_world *world, phys_ray ray,
                                        const phys_filter_def *filter, phys_hits *hits);

/// Finds every collider along a ray.
PHYS_API phys_status phys_world_raycast_all(const phys_world *world, phys_ray ray,
                                            const phys_filter_def *filter, phys_hits *hits);

/// Finds the first collider that a convex shape meets along `path`: `count` becomes 0 or 1.
PHYS_API phys_status phys_world_sweep(const phys_world *world, const phys_shape *shape,
                                      phys_quat rotation, phys_ray path,
                                      const phys_filter_def *filter, phys_hits *hits);

/// Finds every collider that a convex shape meets along `path`.
PHYS_API phys_status phys_world_sweep_all(const phys_world *world, const phys_shape *shape,
                                          phys_quat rotation, phys_ray path,
                                          const phys_filter_def *filter, phys_hits *hits);

/// Finds every collider that a convex shape overlaps.
PHYS_API phys_status phys_world_overlap(const phys_world *world, const phys_shape *shape,
                                        phys_pose pose, const phys_filter_def *filter,
                                        phys_hits *hits);

/// phys_world_overlap() for a sphere.
PHYS_API phys_status phys_world_overlap_sphere(const phys_world *world, phys_vec3 centre,
                                               float radius, const phys_filter_def *filter,
                                               phys_hits *hits);

/// phys_world_overlap() for an axis-aligned box. It tests the colliders' shapes, not their bounds.
PHYS_API phys_status phys_world_overlap_aabb(const phys_world *world, phys_aabb box,
                                             const phys_filter_def *filter, phys_hits *hits);

/// Finds every collider that contains a point, boundary included. Here alone a closed mesh has an
/// inside. A hit gives the nearest point of the surface, the way out and the depth.
PHYS_API phys_status phys_world_overlap_point(const phys_world *world, phys_vec3 point,
                                              const phys_filter_def *filter, phys_hits *hits);

/// Which single query a batch repeats.
typedef enum phys_query_kind {
    PHYS_QUERY_RAYCAST,
    PHYS_QUERY_RAYCAST_ALL,
    PHYS_QUERY_SWEEP,
    PHYS_QUERY_OVERLAP,
    PHYS_QUERY_SWEEP_ALL,
    PHYS_QUERY_POINT,
} phys_query_kind;

/// Many queries of one kind. Begin from phys_batch_def_default().
typedef struct phys_batch_def {
    phys_query_kind kind;
    const phys_ray *rays; ///< One a query. An overlap or a point test uses only the origin.
    uint32_t count;
    phys_shape shape;              ///< For sweeps and overlaps.
    phys_quat rotation;            ///< Of the shape.
    const phys_filter_def *filter; ///< May be null.
    uint32_t hits_each;            ///< Room for each query's hits; 0 only counts them.
    phys_hit *hits;                ///< Query i stores its hits from `hits[i * hits_each]` on.
    uint32_t *hit_counts;          ///< Query i stores its `count` at `hit_counts[i]`.
} phys_batch_def;

/// No rays.
static inline phys_batch_def phys_batch_def_default(void) {
    phys_batch_def def;
    memset(&def, 0, sizeof def);
    def.rotation.w = 1;
    return def;
}

/// Runs a batch on the world's threads, with the results that single queries would give. Only one
/// thread at a time may call it on a world; it is allowed in a callback.
PHYS_API phys_status phys_world_query_batch(phys_world *world, const phys_batch_def *batch);

/// Writes the rays of `count` queries, from query `first` on. It is called on any of the world's
/// threads, several at once, in the IEEE default floating-point mode, and must not use the world.
typedef void phys_ray_source(void *context, uint32_t first, uint32_t count, phys_ray *rays);

/// The same, for rays that follow a pattern: each thread asks `source` for those that it is about
/// to run, and `batch->rays` is not read. If some ray is invalid, so are all of the results.
PHYS_API phys_status phys_world_query_stream(phys_world *world, const phys_batch_def *batch,
                                             phys_ray_source *source, void *context);

PHYS_END_DECLS

#endif
