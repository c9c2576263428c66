// The public queries: they check their input, and leave the work to search.c.
#include "base/definition.h"
#include "base/float_mode.h"
#include "base/team.h"
#include "collide/ray.h"
#include "query/search.h"
#include "world/world.h"

// A batch is shared in blocks of at least this many queries: some tens of microseconds' work.
enum { QUERIES_A_BLOCK = 128 };

static bool accept_probe(phys_search *search, const phys_shape *shape, phys_quat rotation) {
    if (!search_has_probe(search)) {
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
    return search->kind == PHYS_QUERY_OVERLAP ? vec3_is_within(ray->origin, PHYS_MAX_LENGTH)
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
} batch_job;

static void run_block(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    // Copies, because the leader keeps writing to its stack beside the originals.
    const phys_search search = ((const batch_job *)context)->search;
    const phys_batch_def batch = *((const batch_job *)context)->batch;
    phys_search_run_many(&search, &batch, begin, end);
}

static void share_batch(void *context) {
    const batch_job *job = context;
    phys_team_share(job->search.world->team, job->batch->count, QUERIES_A_BLOCK, run_block,
                    context);
}

static bool accept_batch(phys_search *search, const phys_batch_def *batch) {
    bool has_arrays = batch->rays && batch->hit_counts && (batch->hits || batch->hits_each == 0);
    if ((unsigned)batch->kind > PHYS_QUERY_OVERLAP || (batch->count > 0 && !has_arrays) ||
        !accept_probe(search, &batch->shape, batch->rotation)) {
        return false;
    }
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!is_valid_for(search, &batch->rays[i])) {
            return false;
        }
    }
    return true;
}

phys_status phys_world_query_batch(phys_world *world, const phys_batch_def *batch) {
    FLOAT_MODE_SCOPE;
    batch_job job = {.batch = batch};
    phys_status status = DEFINITION_STATUS(batch);
    if (status == PHYS_OK) {
        status = phys_search_init(&job.search, world, batch->kind, batch->filter);
    }
    if (status != PHYS_OK) {
        return status;
    }
    if (!accept_batch(&job.search, batch)) {
        return PHYS_ERROR_INVALID;
    }
    if (batch->count < 2 * QUERIES_A_BLOCK) {
        run_block(&job, 0, batch->count, 0);
    } else {
        phys_team_lead(world->team, share_batch, &job);
    }
    return PHYS_OK;
}
