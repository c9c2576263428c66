// The public queries: they check their input, and leave the work to search.c.
#include "base/float_mode.h"
#include "base/team.h"
#include "collide/ray.h"
#include "query/search.h"
#include "world/world.h"

// A batch is shared in blocks of at least this many queries: some tens of microseconds' work.
enum { QUERIES_A_BLOCK = 128 };

enum { RAYS_AT_ONCE = 256 }; // That a stream asks its source for.

static bool accept_probe(phys_search *search, const phys_shape *shape, phys_quat rotation) {
    if (!search_has_probe(search)) {
        return true;
    }
    if (search->kind == PHYS_QUERY_POINT) {
        phys_shape point = phys_shape_sphere(0);
        phys_search_set_shape(search, &point, QUAT_IDENTITY);
        return true;
    }
    if (!shape || !phys_shape_is_valid(shape) || !shape_is_convex(shape) ||
        !phys_quat_accept(&rotation)) {
        return false;
    }
    phys_search_set_shape(search, shape, rotation);
    return true;
}

static bool is_valid_for(const phys_search *search, const phys_ray *ray) {
    return search_is_in_place(search) ? vec3_is_within(ray->origin, PHYS_MAX_LENGTH)
                                      : ray_is_valid(ray);
}

static phys_status run_single(const phys_search *search, const phys_ray *ray, phys_hits *hits) {
    if (!hits || (hits->capacity > 0 && !hits->items) || !is_valid_for(search, ray)) {
        return PHYS_ERROR_INVALID;
    }
    hits->count = phys_search_run(search, ray, hits->items, hits->capacity);
    return PHYS_OK;
}

static phys_status query(const phys_world *world, phys_query_kind kind, const phys_shape *shape,
                         phys_quat rotation, const phys_ray *ray, const phys_filter_def *filter,
                         phys_hits *hits) {
    FLOAT_MODE_SCOPE;
    phys_search search;
    phys_status status = phys_search_init(&search, world, kind, filter);
    if (status != PHYS_OK) {
        return status;
    }
    return accept_probe(&search, shape, rotation) ? run_single(&search, ray, hits)
                                                  : PHYS_ERROR_INVALID;
}

phys_status phys_world_raycast(const phys_world *world, phys_ray ray, const phys_filter_def *filter,
                               phys_hits *hits) {
    return query(world, PHYS_QUERY_RAYCAST, NULL, QUAT_IDENTITY, &ray, filter, hits);
}

phys_status phys_world_raycast_all(const phys_world *world, phys_ray ray,
                                   const phys_filter_def *filter, phys_hits *hits) {
    return query(world, PHYS_QUERY_RAYCAST_ALL, NULL, QUAT_IDENTITY, &ray, filter, hits);
}

phys_status phys_world_sweep(const phys_world *world, const phys_shape *shape, phys_quat rotation,
                             phys_ray path, const phys_filter_def *filter, phys_hits *hits) {
    return query(world, PHYS_QUERY_SWEEP, shape, rotation, &path, filter, hits);
}

phys_status phys_world_sweep_all(const phys_world *world, const phys_shape *shape,
                                 phys_quat rotation, phys_ray path, const phys_filter_def *filter,
                                 phys_hits *hits) {
    return query(world, PHYS_QUERY_SWEEP_ALL, shape, rotation, &path, filter, hits);
}

phys_status phys_world_overlap_point(const phys_world *world, phys_vec3 point,
                                     const phys_filter_def *filter, phys_hits *hits) {
    const phys_ray place = {.origin = point};
    return query(world, PHYS_QUERY_POINT, NULL, QUAT_IDENTITY, &place, filter, hits);
}

phys_status phys_world_overlap(const phys_world *world, const phys_shape *shape, phys_pose pose,
                               const phys_filter_def *filter, phys_hits *hits) {
    const phys_ray place = {.origin = pose.position};
    return query(world, PHYS_QUERY_OVERLAP, shape, pose.rotation, &place, filter, hits);
}

phys_status phys_world_overlap_sphere(const phys_world *world, phys_vec3 centre, float radius,
                                      const phys_filter_def *filter, phys_hits *hits) {
    phys_shape sphere = phys_shape_sphere(radius);
    return phys_world_overlap(world, &sphere, (phys_pose){centre, QUAT_IDENTITY}, filter, hits);
}

// Unlike a box shape, this one may be flat, or a point.
phys_status phys_world_overlap_aabb(const phys_world *world, phys_aabb box,
                                    const phys_filter_def *filter, phys_hits *hits) {
    FLOAT_MODE_SCOPE;
    phys_search search;
    phys_status status = phys_search_init(&search, world, PHYS_QUERY_OVERLAP, filter);
    if (status != PHYS_OK) {
        return status;
    }
    if (!vec3_is_within(box.min, PHYS_MAX_LENGTH) || !vec3_is_within(box.max, PHYS_MAX_LENGTH) ||
        vec3_smallest(vec3_sub(box.max, box.min)) < 0) {
        return PHYS_ERROR_INVALID;
    }
    // The centre is rounded, so the farther side sets the size: the whole box is always covered.
    phys_vec3 centre = aabb_centre(box);
    phys_shape shape =
        phys_shape_box(vec3_max(vec3_sub(box.max, centre), vec3_sub(centre, box.min)));
    phys_search_set_shape(&search, &shape, QUAT_IDENTITY);
    return run_single(&search, &(phys_ray){.origin = centre}, hits);
}

typedef struct batch_job {
    phys_search search;
    const phys_batch_def *batch;
    phys_ray_source *source; // If null, the batch has the rays.
    void *source_context;
    atomic_bool refused;
} batch_job;

static bool are_valid_for(const phys_search *search, const phys_ray *rays, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (!is_valid_for(search, &rays[i])) {
            return false;
        }
    }
    return true;
}

static void run_block(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    batch_job *job = context;
    // Copies, because the leader keeps writing to its stack beside the originals.
    const phys_search search = job->search;
    const phys_batch_def batch = *job->batch;
    if (!job->source) {
        phys_search_run_many(&search, &batch, begin, end);
        return;
    }
    phys_ray rays[RAYS_AT_ONCE];
    phys_batch_def part = batch;
    part.rays = rays;
    for (uint32_t first = begin; first < end; first += part.count) {
        part.count = end - first < RAYS_AT_ONCE ? end - first : RAYS_AT_ONCE;
        part.hits = batch.hits_each > 0 ? &batch.hits[(size_t)first * batch.hits_each] : NULL;
        part.hit_counts = &batch.hit_counts[first];
        job->source(job->source_context, first, part.count, rays);
        if (!are_valid_for(&search, rays, part.count)) {
            atomic_store(&job->refused, true);
            return;
        }
        phys_search_run_many(&search, &part, 0, part.count);
    }
}

static void share_batch(void *context) {
    const batch_job *job = context;
    phys_team_share(job->search.world->team, job->batch->count, QUERIES_A_BLOCK, run_block,
                    context);
}

static bool accept_batch(batch_job *job) {
    const phys_batch_def *batch = job->batch;
    bool has_arrays =
        (job->source || batch->rays) && batch->hit_counts && (batch->hits || batch->hits_each == 0);
    return (unsigned)batch->kind <= PHYS_QUERY_POINT && (batch->count == 0 || has_arrays) &&
           accept_probe(&job->search, &batch->shape, batch->rotation) &&
           (job->source || are_valid_for(&job->search, batch->rays, batch->count));
}

static phys_status run_batch(phys_world *world, batch_job *job) {
    FLOAT_MODE_SCOPE;
    const phys_batch_def *batch = job->batch;
    if (!batch || phys_search_init(&job->search, world, batch->kind, batch->filter) != PHYS_OK ||
        !accept_batch(job)) {
        return PHYS_ERROR_INVALID;
    }
    if (batch->count < 2 * QUERIES_A_BLOCK) {
        run_block(job, 0, batch->count, 0);
    } else {
        phys_team_lead(world->team, share_batch, job);
    }
    return atomic_load(&job->refused) ? PHYS_ERROR_INVALID : PHYS_OK;
}

phys_status phys_world_query_batch(phys_world *world, const phys_batch_def *batch) {
    return run_batch(world, &(batch_job){.batch = batch});
}

phys_status phys_world_query_stream(phys_world *world, const phys_batch_def *batch,
                                    phys_ray_source *source, void *context) {
    batch_job job = {.batch = batch, .source = source, .source_context = context};
    return source ? run_batch(world, &job) : PHYS_ERROR_INVALID;
}
