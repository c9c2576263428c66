#include "query/search.h"

#include "base/definition.h"
#include "collide/probe.h"
#include "collide/ray.h"
#include "tree/node.h"
#include "world/world.h"

// A probe's box is grown by this (m), so that it reaches whatever the exact tests call touching.
static const float PROBE_MARGIN = 1e-4f;

phys_status phys_search_init(phys_search *search, const phys_world *world, phys_query_kind kind,
                             const phys_filter_def *filter) {
    phys_status status = filter ? DEFINITION_STATUS(filter) : PHYS_OK;
    if (status != PHYS_OK) {
        return status;
    }
    if (!world || (filter && filter->ignore_count > 0 && !filter->ignore)) {
        return PHYS_ERROR_INVALID;
    }
    search->world = world;
    search->walks = world->def.simd == PHYS_SIMD_AUTO ? tree_walks_fastest() : tree_walks(false);
    search->kind = kind;
    search->filter = filter ? *filter : phys_filter_def_default();
    return PHYS_OK;
}

void phys_search_set_shape(phys_search *search, const phys_shape *shape, phys_quat rotation) {
    search->shape = *shape;
    search->rotation = rotation;
    phys_aabb bounds = phys_shape_bounds(shape, (phys_pose){VEC3_ZERO, rotation});
    float size = vec3_largest(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max)));
    search->bounds = aabb_grow(bounds, PROBE_MARGIN + size * TREE_SLACK);
}

// One query under way.
typedef struct query {
    const phys_search *search;
    phys_line line;
    phys_vec3 direction; // Of unit length.
    phys_probe probe;

    uint32_t count;
    phys_hit *hits; // Of a query for many: a heap of the earliest, with the latest of them on top.
    uint32_t capacity;
    uint32_t first_slot; // Of a query for one: the best so far.
    phys_shape_hit first;
} query;

// Null if the filter hides it.
static const phys_collider *visible_collider(const phys_search *search, uint32_t slot) {
    const phys_collider *collider = collider_at(search->world, slot);
    const phys_filter_def *filter = &search->filter;
    if ((collider->layer & filter->mask) == 0 || (!filter->triggers && collider->trigger)) {
        return NULL;
    }
    for (uint32_t i = 0; i < filter->ignore_count; i++) {
        if (filter->ignore[i].index == collider->body &&
            body_find(search->world, filter->ignore[i])) {
            return NULL;
        }
    }
    return collider;
}

static phys_hit describe(const phys_search *search, uint32_t slot, const phys_shape_hit *found) {
    const phys_world *world = search->world;
    const phys_collider *collider = collider_at(world, slot);
    bool is_overlap = search->kind == PHYS_QUERY_OVERLAP;
    return (phys_hit){.body = body_id_of(world, collider->body),
                      .collider = collider_id_of(world, slot),
                      .body_user = body_at(world, collider->body)->user,
                      .collider_user = collider->user,
                      .point = found->point,
                      .normal = found->normal,
                      .distance = is_overlap ? 0 : found->distance,
                      .penetration = is_overlap ? float_max(-found->distance, 0) : 0};
}

static bool is_older(const phys_world *world, uint32_t slot, uint32_t other_slot) {
    return collider_at(world, slot)->serial < collider_at(world, other_slot)->serial;
}

static bool precedes(const query *q, const phys_hit *a, const phys_hit *b) {
    return a->distance == b->distance
               ? is_older(q->search->world, a->collider.index, b->collider.index)
               : a->distance < b->distance;
}

// Puts a hit in place of the top of a heap of `size`.
static void replace_latest(const query *q, uint32_t size, const phys_hit *hit) {
    size_t at = 0;
    for (size_t child = 1; child < size; at = child, child = 2 * at + 1) {
        child += child + 1 < size && precedes(q, &q->hits[child], &q->hits[child + 1]);
        if (!precedes(q, hit, &q->hits[child])) {
            break;
        }
        q->hits[at] = q->hits[child];
    }
    q->hits[at] = *hit;
}

static void keep_among_many(query *q, uint32_t slot, const phys_shape_hit *found) {
    uint32_t at = q->count++;
    if (q->capacity == 0) {
        return;
    }
    phys_hit hit = describe(q->search, slot, found);
    if (at < q->capacity) {
        for (; at > 0 && precedes(q, &q->hits[(at - 1) / 2], &hit); at = (at - 1) / 2) {
            q->hits[at] = q->hits[(at - 1) / 2];
        }
        q->hits[at] = hit;
    } else if (precedes(q, &hit, &q->hits[0])) {
        replace_latest(q, q->capacity, &hit);
    }
}

static void sort_many(const query *q) {
    for (uint32_t size = q->count < q->capacity ? q->count : q->capacity; size > 1; size--) {
        phys_hit last = q->hits[size - 1];
        q->hits[size - 1] = q->hits[0];
        replace_latest(q, size - 1, &last);
    }
}

// For a hit that is no farther than the best so far. Returns the walk's new limit.
static float keep_first(query *q, uint32_t slot, const phys_shape_hit *found) {
    if (q->count == 0 || found->distance < q->first.distance ||
        is_older(q->search->world, slot, q->first_slot)) {
        q->count = 1;
        q->first_slot = slot;
        q->first = *found;
    }
    return q->first.distance;
}

static float cast_at(void *context, uint32_t slot, float limit) {
    query *q = context;
    const phys_collider *collider = visible_collider(q->search, slot);
    phys_shape_hit found;
    if (!collider || !phys_line_cast(&q->line, limit, &collider->shape, &collider->pose,
                                     q->search->walks, &found)) {
        return limit;
    }
    if (q->search->kind == PHYS_QUERY_RAYCAST) {
        return keep_first(q, slot, &found);
    }
    keep_among_many(q, slot, &found);
    return limit;
}

static float sweep_at(void *context, uint32_t slot, float limit) {
    query *q = context;
    const phys_collider *collider = visible_collider(q->search, slot);
    phys_shape_hit found;
    return collider && phys_probe_sweep(&q->probe, q->direction, limit, &collider->shape,
                                        collider->pose, &found)
               ? keep_first(q, slot, &found)
               : limit;
}

static void overlap_with(void *context, uint32_t slot) {
    query *q = context;
    const phys_collider *collider = visible_collider(q->search, slot);
    phys_shape_hit found;
    if (collider && phys_probe_overlap(&q->probe, &collider->shape, collider->pose, &found)) {
        keep_among_many(q, slot, &found);
    }
}

// Returns the probe's box.
static phys_aabb place_probe(query *q, phys_vec3 position) {
    const phys_search *search = q->search;
    phys_probe_init(&q->probe, &search->shape, (phys_pose){position, search->rotation});
    phys_vec3 rounding = vec3_scale(vec3_abs(position), TREE_SLACK);
    return (phys_aabb){vec3_add(search->bounds.min, vec3_sub(position, rounding)),
                       vec3_add(search->bounds.max, vec3_add(position, rounding))};
}

static void walk_path(query *q, const phys_ray *ray) {
    const phys_search *search = q->search;
    bool is_sweep = search->kind == PHYS_QUERY_SWEEP;
    q->line = line_of_ray(ray);
    q->direction = wide3_narrow(q->line.direction);
    phys_aabb box = is_sweep ? place_probe(q, ray->origin) : (phys_aabb){ray->origin, ray->origin};
    const phys_dynamic_tree *trees[] = {&search->world->static_tree, &search->world->moving_tree};
    float limit = ray->max_distance;
    for (int i = 0; i < 2; i++) {
        if (trees[i]->item_count > 0) {
            limit = search->walks->sweep(&trees[i]->nodes, &box, &q->direction, limit,
                                         is_sweep ? sweep_at : cast_at, q);
        }
    }
}

uint32_t phys_search_run(const phys_search *search, const phys_ray *ray, phys_hit *hits,
                         uint32_t capacity) {
    query q; // Large, and most of it is unused by a ray: not worth zeroing.
    q.search = search;
    q.count = 0;
    q.hits = hits;
    q.capacity = capacity;
    if (search->kind == PHYS_QUERY_OVERLAP) {
        phys_aabb box = place_probe(&q, ray->origin);
        search->walks->box(&search->world->static_tree.nodes, &box, overlap_with, &q);
        search->walks->box(&search->world->moving_tree.nodes, &box, overlap_with, &q);
    } else if (!vec3_is_zero(ray->direction)) {
        walk_path(&q, ray);
    }
    if (search->kind == PHYS_QUERY_RAYCAST_ALL || search->kind == PHYS_QUERY_OVERLAP) {
        sort_many(&q);
    } else if (q.count > 0 && capacity > 0) {
        hits[0] = describe(search, q.first_slot, &q.first);
    }
    return q.count;
}
