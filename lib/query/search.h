// The one routine behind every query of a world, single or batched.
#ifndef PHYS_QUERY_SEARCH_H
#define PHYS_QUERY_SEARCH_H

#include "collide/probe.h"
#include "physsim/query.h"
#include "tree/walk.h"

// What the queries of a batch have in common.
typedef struct phys_search {
    const phys_world *world;
    const phys_tree_walks *walks;
    phys_query_kind kind;
    phys_filter_def filter;
    phys_probe probe; // Of a sweep or an overlap: turned, but at the origin.
    phys_aabb bounds; // Of that probe.
} phys_search;

// Checks the world and the filter, which may be null.
phys_status phys_search_init(phys_search *search, const phys_world *world, phys_query_kind kind,
                             const phys_filter_def *filter);

static inline bool search_has_probe(const phys_search *search) {
    return search->kind > PHYS_QUERY_RAYCAST_ALL;
}

// Whether it uses only a ray's origin.
static inline bool search_is_in_place(const phys_search *search) {
    return search->kind == PHYS_QUERY_OVERLAP || search->kind == PHYS_QUERY_POINT;
}

// For a checked convex shape and rotation.
void phys_search_set_shape(phys_search *search, const phys_shape *shape, phys_quat rotation);

// Runs one query for a checked ray, of which an overlap uses only the origin. It stores the first
// `capacity` hits in their order, and returns how many there are in all. Safe from many threads.
uint32_t phys_search_run(const phys_search *search, const phys_ray *ray, phys_hit *hits,
                         uint32_t capacity);

// The same for queries `begin` to `end` of a checked batch.
void phys_search_run_many(const phys_search *search, const phys_batch_def *batch, uint32_t begin,
                          uint32_t end);

#endif
