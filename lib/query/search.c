#include "query/search.h"

#include "collide/ray.h"
#include "tree/node.h"
#include "world/compound_walk.h"

// A probe's box is grown by this (m), so that it reaches whatever the exact tests call touching.
static const float PROBE_MARGIN = 1e-4f;

phys_status phys_search_init(phys_search *search, const phys_world *world, phys_query_kind kind,
                             const phys_filter_def *filter) {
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
    const phys_pose turned = {VEC3_ZERO, rotation};
    phys_probe_init(&search->probe, shape, turned);
    phys_aabb bounds = phys_shape_bounds(shape, turned);
    float size = vec3_largest(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max)));
    search->bounds = aabb_grow(bounds, PROBE_MARGIN + size * TREE_SLACK);
}

// One query under way.
typedef struct query {
    const phys_search *search;
    phys_line line;
    phys_vec3 direction; // Of unit length, or zero for an overlap.
    phys_probe probe;

    uint32_t count;
    phys_hit *hits; // Of a query for many: a heap of the earliest, with the latest of them on top.
    uint32_t capacity;
    uint32_t first_slot; // Of a query for one: the best so far.
    phys_shape_hit first;
} query;

static bool is_visible(const phys_search *search, uint32_t slot) {
    const phys_collider *collider = collider_at(search->world, slot);
    const phys_filter_def *filter = &search->filter;
    if ((collider->layer & filter->mask) == 0 || (!filter->triggers && collider->trigger)) {
        return false;
    }
    for (uint32_t i = 0; i < filter->ignore_count; i++) {
        if (filter->ignore[i].index == collider->body &&
            body_find(search->world, filter->ignore[i])) {
            return false;
        }
    }
    return true;
}

static phys_hit describe(const phys_search *search, uint32_t slot, const phys_shape_hit *found) {
    const phys_world *world = search->world;
    const phys_collider *collider = collider_at(world, slot);
    return (phys_hit){.body = body_id_of(world, collider->body),
                      .collider = collider_id_of(world, slot),
                      .body_user = body_at(world, collider->body)->user,
                      .collider_user = collider->user,
                      .point = found->point,
                      .normal = found->normal,
                      .distance = float_max(found->distance, 0),
                      .penetration = float_max(-found->distance, 0),
                      .triangle = found->triangle,
                      .material = found->material};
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

// For a hit that is no farther than the best so far.
static float keep_first(query *q, uint32_t slot, const phys_shape_hit *found, float limit) {
    float distance = float_max(found->distance, 0);
    if (q->count == 0 || distance < limit || is_older(q->search->world, slot, q->first_slot)) {
        q->count = 1;
        q->first_slot = slot;
        q->first = *found;
    }
    return distance;
}

static bool wants_many(const phys_search *search) {
    return search->kind != PHYS_QUERY_RAYCAST && search->kind != PHYS_QUERY_SWEEP;
}

// In an overlap, the distance found is minus the penetration.
static inline bool test_exactly(const query *q, const phys_collider *collider, float limit,
                                phys_shape_hit *found) {
    const phys_shape *shape = &collider->shape;
    switch (q->search->kind) {
    case PHYS_QUERY_SWEEP:
    case PHYS_QUERY_SWEEP_ALL:
        return (q->search->filter.initial_overlaps &&
                phys_probe_starts_inside(&q->probe, shape, &collider->pose, found)) ||
               phys_probe_sweep(&q->probe, q->direction, limit, shape, &collider->pose, found);
    case PHYS_QUERY_POINT: return phys_probe_is_contained(&q->probe, shape, &collider->pose, found);
    case PHYS_QUERY_OVERLAP: return phys_probe_overlap(&q->probe, shape, &collider->pose, found);
    default:
        return phys_line_cast(&q->line, limit, shape, &collider->pose, q->search->walks, found);
    }
}

// Returns the walk's new limit.
static inline float keep(query *q, uint32_t slot, const phys_shape_hit *found, float limit) {
    if (!wants_many(q->search)) {
        return keep_first(q, slot, found, limit);
    }
    keep_among_many(q, slot, found);
    return limit;
}

// For a collider that the filter shows.
static inline float try_collider(query *q, uint32_t slot, float limit) {
    phys_shape_hit found;
    phys_collider room;
    return test_exactly(q, collider_in_place(q->search->world, slot, &room), limit, &found)
               ? keep(q, slot, &found, limit)
               : limit;
}

static float meet_on_path(void *context, uint32_t slot, float limit) {
    query *q = context;
    return is_visible(q->search, slot) ? try_collider(q, slot, limit) : limit;
}

static void meet_in_place(void *context, uint32_t slot) { meet_on_path(context, slot, 0); }

static phys_box_sweep sweep_of(query *q, phys_aabb box) {
    return (phys_box_sweep){q->search->world, q->search->walks, box, q->direction, meet_on_path, q};
}

// A path with no direction goes nowhere.
static bool can_hit(const phys_search *search, const phys_ray *ray) {
    return search_is_in_place(search) || !vec3_is_zero(ray->direction);
}

// For a ray that can hit. Returns the box that the query starts in.
static inline phys_aabb begin_query(query *q, const phys_search *search, const phys_ray *ray,
                                    phys_hit *hits, uint32_t capacity) {
    q->search = search;
    q->count = 0;
    q->hits = hits;
    q->capacity = capacity;
    if (search_is_in_place(search)) {
        q->direction = VEC3_ZERO;
    } else {
        q->line = line_of_ray(ray);
        q->direction = wide3_narrow(q->line.direction);
    }
    if (!search_has_probe(search)) {
        return (phys_aabb){ray->origin, ray->origin};
    }
    q->probe = search->probe;
    probe_shift(&q->probe, ray->origin);
    phys_vec3 rounding = vec3_scale(vec3_abs(ray->origin), TREE_SLACK);
    return (phys_aabb){vec3_add(search->bounds.min, vec3_sub(ray->origin, rounding)),
                       vec3_add(search->bounds.max, vec3_add(ray->origin, rounding))};
}

static inline uint32_t finish_query(const query *q) {
    if (wants_many(q->search)) {
        sort_many(q);
    } else if (q->count > 0 && q->capacity > 0) {
        q->hits[0] = describe(q->search, q->first_slot, &q->first);
    }
    return q->count;
}

uint32_t phys_search_run(const phys_search *search, const phys_ray *ray, phys_hit *hits,
                         uint32_t capacity) {
    if (!can_hit(search, ray)) {
        return 0;
    }
    query q;
    phys_aabb box = begin_query(&q, search, ray, hits, capacity);
    const phys_world *world = search->world;
    if (search_is_in_place(search)) {
        search->walks->box(&world->static_tree.nodes, &box, meet_in_place, &q);
        phys_query_moving(world, box, meet_in_place, &q);
        return finish_query(&q);
    }
    float limit = search->walks->sweep(&world->static_tree.nodes, &box, &q.direction,
                                       ray->max_distance, meet_on_path, &q);
    if (world->moving_tree.item_count > 0) {
        phys_sweep_moving(sweep_of(&q, box), limit);
    }
    return finish_query(&q);
}

// Queries that are next to each other in a batch, and may be in space too.
typedef struct party {
    phys_volley volley;
    query queries[PHYS_VOLLEY_SIZE];
} party;

static void cast_together(party *all, uint32_t slot, uint32_t members) {
    const phys_search *search = all->queries[0].search;
    const phys_collider *collider = collider_at(search->world, slot);
    phys_line lines[PHYS_VOLLEY_SIZE];
    for (uint32_t i = 0; i < PHYS_VOLLEY_SIZE; i++) {
        lines[i] = all->queries[i].line;
    }
    float *limits = all->volley.limits;
    phys_shape_hit found[PHYS_VOLLEY_SIZE];
    members = phys_lines_cast(lines, limits, members, &collider->shape.mesh, &collider->pose,
                              search->walks, found);
    while (members) {
        uint32_t i = slots_pop(&members);
        limits[i] = keep(&all->queries[i], slot, &found[i], limits[i]);
    }
}

// Each member goes down into it alone.
static void meet_compound(party *all, uint32_t item, uint32_t members) {
    while (members) {
        uint32_t i = slots_pop(&members);
        phys_box_sweep sweep = sweep_of(&all->queries[i], volley_box(&all->volley, i));
        all->volley.limits[i] = phys_sweep_item(&sweep, item, all->volley.limits[i]);
    }
}

static void meet_together(void *context, uint32_t slot, uint32_t members) {
    party *all = context;
    const phys_search *search = all->queries[0].search;
    if (collider_is_part(search->world, collider_at(search->world, slot))) {
        meet_compound(all, slot, members);
        return;
    }
    if (!is_visible(search, slot)) {
        return;
    }
    if (!search_has_probe(search) && !shape_is_convex(&collider_at(search->world, slot)->shape)) {
        cast_together(all, slot, members);
        return;
    }
    while (members) {
        uint32_t i = slots_pop(&members);
        all->volley.limits[i] = try_collider(&all->queries[i], slot, all->volley.limits[i]);
    }
}

static phys_hit *hits_of(const phys_batch_def *batch, size_t index) {
    return batch->hits_each > 0 ? &batch->hits[index * batch->hits_each] : NULL;
}

static bool walk_together(const phys_search *search, const phys_dynamic_tree *tree, party *all) {
    return tree->item_count == 0 ||
           search->walks->volley(&tree->nodes, &all->volley, meet_together, all);
}

// Runs PHYS_VOLLEY_SIZE queries in one walk. If it is false, they have yet to be run.
static bool run_together(const phys_search *search, const phys_batch_def *batch, uint32_t first) {
    party all;
    for (uint32_t i = 0; i < PHYS_VOLLEY_SIZE; i++) {
        const phys_ray *ray = &batch->rays[first + i];
        if (!can_hit(search, ray)) {
            return false;
        }
        query *q = &all.queries[i];
        phys_aabb box = begin_query(q, search, ray, hits_of(batch, first + i), batch->hits_each);
        volley_set(&all.volley, i, box, q->direction,
                   search_is_in_place(search) ? 0 : ray->max_distance);
    }
    if (!walk_together(search, &search->world->static_tree, &all) ||
        !walk_together(search, &search->world->moving_tree, &all)) {
        return false;
    }
    for (uint32_t i = 0; i < PHYS_VOLLEY_SIZE; i++) {
        batch->hit_counts[first + i] = finish_query(&all.queries[i]);
    }
    return true;
}

void phys_search_run_many(const phys_search *search, const phys_batch_def *batch, uint32_t begin,
                          uint32_t end) {
    size_t alone = PHYS_VOLLEY_SIZE; // Doubles with each failure: scattered batches stop trying.
    for (uint32_t i = begin; i < end;) {
        if (end - i >= PHYS_VOLLEY_SIZE && run_together(search, batch, i)) {
            i += PHYS_VOLLEY_SIZE;
            alone = PHYS_VOLLEY_SIZE;
            continue;
        }
        for (uint32_t stop = end - i > alone ? i + (uint32_t)alone : end; i < stop; i++) {
            batch->hit_counts[i] =
                phys_search_run(search, &batch->rays[i], hits_of(batch, i), batch->hits_each);
        }
        alone *= 2;
    }
}
