// Puts a batch of queries to an adapter, and its hits in the order that the library gives them.
#include "engine/bridge.h"
#include "engine/frames.h"

void bridge_take_hit(phys_adapter_host *host, const phys_adapter_hit *hit) {
    bridge *link = (bridge *)host;
    if (!link->query) {
        bridge_fail(link, "reported a hit outside query");
    } else if (hit->index >= link->query->count) {
        bridge_fail(link, "reported a hit from origin %u, of %u", hit->index, link->query->count);
    } else if (!isfinite(hit->point.x + hit->point.y + hit->point.z + hit->normal.x +
                         hit->normal.y + hit->normal.z + hit->distance)) {
        bridge_fail(link, "reported a hit that is not finite");
    } else if (bridge_check_collider(link, hit->collider, "hit") && !ARRAY_PUSH(link->hits, *hit)) {
        bridge_out_of_memory(link);
    }
}

// ---- Asking

static bool list_ignored(bridge *link, const phys_filter_def *filter, phys_adapter_query *query) {
    uint32_t *bodies = arena_array(&link->scratch, filter->ignore_count + 1, sizeof *bodies);
    for (uint32_t i = 0; bodies && i < filter->ignore_count; i++) {
        if (phys_body_exists(link->mirror, filter->ignore[i])) {
            bodies[query->ignore_count++] = link->body_numbers.items[filter->ignore[i].index];
        }
    }
    query->ignore = bodies;
    query->mask = filter->mask;
    query->triggers = filter->triggers;
    return bodies != NULL;
}

static phys_status describe_query(bridge *link, const phys_batch_def *batch, const phys_ray *rays,
                                  phys_adapter_query *query) {
    static const phys_adapter_query_kind kinds[] = {[PHYS_QUERY_RAYCAST] = PHYS_ADAPTER_RAYCAST,
                                                    [PHYS_QUERY_RAYCAST_ALL] = PHYS_ADAPTER_RAYCAST,
                                                    [PHYS_QUERY_SWEEP] = PHYS_ADAPTER_SWEEP,
                                                    [PHYS_QUERY_OVERLAP] = PHYS_ADAPTER_OVERLAP};
    phys_vec3 *origins = arena_allocate(&link->scratch, batch->count, sizeof *origins);
    *query = (phys_adapter_query){.kind = kinds[batch->kind],
                                  .origins = origins,
                                  .count = batch->count,
                                  .all = batch->kind == PHYS_QUERY_RAYCAST_ALL ||
                                         batch->kind == PHYS_QUERY_OVERLAP,
                                  .rotation = frame_normalise(batch->rotation)};
    float reach = 0, furthest = 0;
    bool has_shape = query->kind != PHYS_ADAPTER_RAYCAST;
    query->shape = has_shape ? bridge_describe_shape(link, &batch->shape, &reach) : NULL;
    phys_filter_def filter = batch->filter ? *batch->filter : phys_filter_def_default();
    if (!origins || (has_shape && !query->shape) || !list_ignored(link, &filter, query)) {
        return PHYS_ERROR_MEMORY;
    }
    for (uint32_t i = 0; i < batch->count; i++) {
        phys_vec3 at = origins[i] = rays[i].origin;
        if (!(fabsf(at.x) <= PHYS_MAX_LENGTH && fabsf(at.y) <= PHYS_MAX_LENGTH &&
              fabsf(at.z) <= PHYS_MAX_LENGTH)) {
            return PHYS_ERROR_INVALID;
        }
        furthest = frame_length(at) > furthest ? frame_length(at) : furthest;
    }
    // Most engines cast segments, so an endless ray ends just past all that it could hit.
    float enough = furthest + link->extent + reach + 1;
    phys_vec3 way = rays[0].direction;
    float size = frame_length(way);
    if (size > 0) {
        query->direction = (phys_vec3){way.x / size, way.y / size, way.z / size};
    }
    query->max_distance = rays[0].max_distance < enough ? rays[0].max_distance : enough;
    return PHYS_OK;
}

// ---- Sorting

static int compare(double a, double b) { return (a > b) - (a < b); }

static int by_distance(const void *left, const void *right) {
    const phys_adapter_hit *a = left, *b = right;
    int order = compare(a->index, b->index);
    order = order != 0 ? order : compare(a->distance, b->distance);
    order = order != 0 ? order : compare(a->collider, b->collider);
    return order != 0 ? order : memcmp(a, b, sizeof *a);
}

static int by_collider(const void *left, const void *right) {
    const phys_adapter_hit *a = left, *b = right;
    int order = compare(a->index, b->index);
    order = order != 0 ? order : compare(a->collider, b->collider);
    return order != 0 ? order : by_distance(a, b);
}

// Keeps each collider's nearest hit or, of an overlap, its deepest.
static void sort_hits(bridge *link, bool overlap) {
    phys_adapter_hit *hits = link->hits.items;
    if (link->hits.count < 2) {
        return;
    }
    qsort(hits, link->hits.count, sizeof *hits, by_collider);
    size_t kept = 1;
    for (size_t i = 1; i < link->hits.count; i++) {
        if (hits[i].index != hits[kept - 1].index || hits[i].collider != hits[kept - 1].collider) {
            hits[kept++] = hits[i];
        } else if (overlap) {
            hits[kept - 1] = hits[i];
        }
    }
    link->hits.count = kept;
    if (!overlap) {
        qsort(hits, kept, sizeof *hits, by_distance);
    }
}

static void store_hits(bridge *link, const phys_adapter_query *query, const phys_batch_def *batch) {
    bool overlap = query->kind == PHYS_ADAPTER_OVERLAP;
    sort_hits(link, overlap);
    for (size_t i = 0; i < link->hits.count; i++) {
        const phys_adapter_hit *hit = &link->hits.items[i];
        uint32_t *count = &batch->hit_counts[hit->index];
        if (*count > 0 && !query->all) {
            continue;
        }
        if (*count < batch->hits_each) {
            phys_event_side side = link->colliders.items[hit->collider].side;
            batch->hits[(size_t)hit->index * batch->hits_each + *count] =
                (phys_hit){.body = side.body,
                           .collider = side.collider,
                           .body_user = side.body_user,
                           .collider_user = side.collider_user,
                           .point = hit->point,
                           .normal = hit->normal,
                           .distance = overlap ? 0 : hit->distance,
                           .penetration = overlap ? hit->distance : 0,
                           .triangle = PHYS_NO_INDEX,
                           .material = PHYS_NO_INDEX};
        }
        ++*count;
    }
}

phys_status bridge_query(bridge *link, const phys_batch_def *batch, phys_ray_source *source,
                         void *context) {
    memset(batch->hit_counts, 0, batch->count * sizeof *batch->hit_counts);
    if (batch->count == 0 || !bridge_is_sound(link)) {
        return PHYS_OK;
    }
    arena mark = link->scratch;
    phys_ray *rays = arena_allocate(&link->scratch, batch->count, sizeof *rays);
    phys_adapter_query query;
    phys_status status = PHYS_ERROR_MEMORY;
    if (rays) {
        source(context, 0, batch->count, rays);
        status = describe_query(link, batch, rays, &query);
    }
    if (status == PHYS_OK &&
        (query.kind == PHYS_ADAPTER_OVERLAP || frame_length(query.direction) > 0)) {
        link->hits.count = 0;
        link->query = &query;
        double start = bridge_now(link);
        link->adapter->query(link->remote, &query);
        link->query_seconds += bridge_now(link) - start;
        link->query = NULL;
        store_hits(link, &query, batch);
    }
    arena_rewind(&link->scratch, mark);
    return status;
}
