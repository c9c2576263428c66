#include "math/rotation.h"
#include "physsim/physsim.h"
#include "support/random.h"

#include <criterion/criterion.h>
#include <pthread.h>

enum { BODIES = 150, RAYS = 400, ROOM = 3 };

// A world, and the list of its shapes from oldest to newest. A body's `user` is its number.
typedef struct level {
    phys_world *world;
    phys_mesh *mesh;
    phys_body_id bodies[BODIES];
    phys_collider_def colliders[BODIES];
    phys_pose poses[BODIES];
    uint32_t count;
} level;

static void begin(level *l, uint32_t threads, phys_simd simd) {
    *l = (level){0};
    phys_world_def def = phys_world_def_default();
    def.threads = threads;
    def.simd = simd;
    cr_assert_eq(phys_world_create(&def, &l->world), PHYS_OK);
}

static void finish(level *l) {
    phys_world_destroy(l->world);
    phys_mesh_release(l->mesh);
}

// Every other body goes into the tree of those that move.
static void add(level *l, phys_shape shape, phys_pose pose) {
    phys_collider_def *collider = &l->colliders[l->count];
    *collider = phys_collider_def_default();
    collider->shape = shape;
    collider->layer = 1u << l->count % 3;
    collider->trigger = l->count % 5 == 4;
    phys_body_def def = phys_body_def_default();
    def.type = l->count % 2 == 0 ? PHYS_BODY_KINEMATIC : PHYS_BODY_STATIC;
    def.position = pose.position;
    def.rotation = pose.rotation;
    def.colliders = collider;
    def.collider_count = 1;
    def.user = l->count;
    l->poses[l->count] = pose;
    cr_assert_eq(phys_body_create(l->world, &def, &l->bodies[l->count++]), PHYS_OK);
}

static phys_shape random_convex(test_random *random) {
    phys_vec3 size = random_vec3(random, 0.2f, 1.5f);
    const phys_shape shapes[] = {phys_shape_sphere(size.x), phys_shape_capsule(size.x, size.y),
                                 phys_shape_box(size), phys_shape_cylinder(size.x, size.y)};
    return shapes[random_below(random, 4)];
}

static void fill(level *l, phys_vec3 centre) {
    test_random random = {1};
    phys_heightfield_def field = phys_heightfield_def_default();
    field.heights = (const float[]){0, 1, 0, 1, 2, 0, 0, 0, 1};
    field.rows = field.columns = 3;
    cr_assert_eq(phys_heightfield_create(&field, &l->mesh), PHYS_OK);
    while (l->count < BODIES) {
        phys_pose pose = {.position = vec3_add(centre, random_vec3(&random, -5, 5))};
        pose.rotation = random_rotation(&random);
        add(l,
            l->count % 7 == 0 ? phys_shape_mesh(l->mesh, random_vec3(&random, -2, 2))
                              : random_convex(&random),
            pose);
    }
}

static void make_rays(test_random *random, phys_vec3 centre, phys_ray rays[RAYS]) {
    for (int i = 0; i < RAYS; i++) {
        rays[i].origin = vec3_add(centre, random_vec3(random, -6, 6));
        rays[i].direction = random_vec3(random, -3, 3);
        rays[i].max_distance = i % 2 == 0 ? INFINITY : 6;
    }
}

// Runs of parallel rays and of narrow fans, which a batch walks together, between scattered ones.
static void gather_rays(test_random *random, phys_ray rays[RAYS]) {
    for (int i = 1; i < RAYS; i++) {
        if (i % 50 != 0 && i % 200 < 150) {
            float fan = i % 100 < 50 ? 0 : 0.02f;
            rays[i].origin = vec3_add(rays[i - 1].origin, random_vec3(random, -0.2f, 0.2f));
            rays[i].direction = vec3_add(rays[i - 1].direction, random_vec3(random, -fan, fan));
        }
    }
    rays[RAYS / 2 + 20].direction = VEC3_ZERO;
}

// One query of a batch, through the call for a single one.
static uint32_t ask_world(const level *l, const phys_batch_def *batch, phys_ray ray,
                          phys_hit *items) {
    phys_hits hits = {items, batch->hits_each, 0};
    phys_status status;
    if (batch->kind == PHYS_QUERY_OVERLAP) {
        phys_pose pose = {ray.origin, batch->rotation};
        status = phys_world_overlap(l->world, &batch->shape, pose, batch->filter, &hits);
    } else if (batch->kind == PHYS_QUERY_SWEEP) {
        status =
            phys_world_sweep(l->world, &batch->shape, batch->rotation, ray, batch->filter, &hits);
    } else if (batch->kind == PHYS_QUERY_SWEEP_ALL) {
        status = phys_world_sweep_all(l->world, &batch->shape, batch->rotation, ray, batch->filter,
                                      &hits);
    } else if (batch->kind == PHYS_QUERY_POINT) {
        status = phys_world_overlap_point(l->world, ray.origin, batch->filter, &hits);
    } else if (batch->kind == PHYS_QUERY_RAYCAST) {
        status = phys_world_raycast(l->world, ray, batch->filter, &hits);
    } else {
        status = phys_world_raycast_all(l->world, ray, batch->filter, &hits);
    }
    return status == PHYS_OK ? hits.count : UINT32_MAX;
}

static bool ask_shape(const level *l, uint32_t i, const phys_batch_def *batch, phys_ray ray,
                      phys_shape_hit *hit) {
    const phys_shape *shape = &l->colliders[i].shape;
    switch (batch->kind) {
    case PHYS_QUERY_OVERLAP:
        return phys_shape_overlap(shape, l->poses[i], &batch->shape,
                                  (phys_pose){ray.origin, batch->rotation}, hit);
    case PHYS_QUERY_SWEEP:
    case PHYS_QUERY_SWEEP_ALL:
        return phys_shape_sweep(shape, l->poses[i], &batch->shape, batch->rotation, ray, hit);
    default: return phys_shape_raycast(shape, l->poses[i], ray, hit);
    }
}

// The same query, shape after shape. The filter ignores the first bodies, if any.
static uint32_t ask_list(const level *l, const phys_batch_def *batch, phys_ray ray,
                         phys_hit hits[BODIES]) {
    const phys_filter_def *filter = batch->filter;
    uint32_t count = 0;
    for (uint32_t i = filter->ignore_count; i < l->count; i++) {
        phys_shape_hit found;
        if ((l->colliders[i].layer & filter->mask) == 0 ||
            (l->colliders[i].trigger && !filter->triggers) ||
            !ask_shape(l, i, batch, ray, &found)) {
            continue;
        }
        bool is_overlap = batch->kind == PHYS_QUERY_OVERLAP;
        phys_hit hit = {.body_user = i,
                        .point = found.point,
                        .distance = is_overlap ? 0 : found.distance,
                        .penetration = is_overlap ? -found.distance : 0};
        uint32_t at = count++;
        for (; at > 0 && hits[at - 1].distance > hit.distance; at--) {
            hits[at] = hits[at - 1];
        }
        hits[at] = hit;
    }
    bool wants_one = batch->kind == PHYS_QUERY_RAYCAST || batch->kind == PHYS_QUERY_SWEEP;
    return wants_one ? count > 0 : count;
}

static phys_batch_def random_batch(test_random *random, phys_query_kind kind) {
    phys_batch_def batch = phys_batch_def_default();
    batch.kind = kind;
    batch.shape = random_convex(random);
    batch.rotation = random_rotation(random);
    batch.hits_each = ROOM;
    return batch;
}

static void check_against_list(phys_vec3 centre) {
    level l;
    begin(&l, 1, PHYS_SIMD_AUTO);
    fill(&l, centre);
    test_random random = {2};
    phys_ray rays[RAYS];
    make_rays(&random, centre, rays);
    uint32_t overfull = 0;
    for (uint32_t i = 0; i < RAYS; i++) {
        phys_filter_def filter = phys_filter_def_default();
        filter.mask = 1 + random_below(&random, 7);
        filter.triggers = i % 3 != 0;
        filter.ignore = l.bodies;
        filter.ignore_count = random_below(&random, 20);
        phys_batch_def batch = random_batch(&random, (phys_query_kind)random_below(&random, 5));
        batch.filter = &filter;
        phys_hit got[ROOM], wanted[BODIES];
        uint32_t count = ask_list(&l, &batch, rays[i], wanted);
        cr_assert_eq(ask_world(&l, &batch, rays[i], got), count, "query %u", i);
        for (uint32_t k = 0; k < count && k < ROOM; k++) {
            cr_assert_eq(got[k].body_user, wanted[k].body_user, "query %u", i);
            cr_assert_float_eq(got[k].distance, wanted[k].distance, 1e-4);
            cr_assert_float_eq(got[k].penetration, wanted[k].penetration, 1e-6);
            cr_assert_lt(vec3_distance(got[k].point, wanted[k].point), 1e-3f);
        }
        overfull += count > ROOM;
    }
    cr_assert_gt(overfull, 5);
    finish(&l);
}

Test(query, agrees_with_the_shapes_one_by_one) { check_against_list(VEC3_ZERO); }
Test(query, agrees_kilometres_from_the_origin) { check_against_list(vec3_make(4000, -900, 2500)); }

typedef struct answers {
    const level *l;
    phys_batch_def batch;
    phys_hit hits[RAYS * ROOM];
    uint32_t counts[RAYS];
} answers;

static void *ask_one_by_one(void *context) {
    answers *a = context;
    for (uint32_t i = 0; i < RAYS; i++) {
        a->counts[i] = ask_world(a->l, &a->batch, a->batch.rays[i], &a->hits[i * ROOM]);
    }
    return NULL;
}

static void copy_rays(void *all, uint32_t first, uint32_t count, phys_ray *rays) {
    memcpy(rays, (const phys_ray *)all + first, count * sizeof *rays);
}

Test(query, a_stream_has_the_bits_of_a_batch_and_refuses_a_bad_ray) {
    test_random random = {4};
    phys_ray rays[RAYS];
    for (uint32_t round = 0; round < 8; round++) {
        level l;
        begin(&l, 1 + round / 4 * 2, PHYS_SIMD_AUTO);
        fill(&l, VEC3_ZERO);
        make_rays(&random, VEC3_ZERO, rays);
        answers both[2] = {{.batch = random_batch(&random, (phys_query_kind)(round % 4))}};
        both[1] = both[0];
        for (int i = 0; i < 2; i++) {
            both[i].batch.count = RAYS;
            both[i].batch.hits = both[i].hits;
            both[i].batch.hit_counts = both[i].counts;
        }
        both[0].batch.rays = rays;
        const phys_batch_def *streamed = &both[1].batch;
        cr_assert_eq(phys_world_query_batch(l.world, &both[0].batch), PHYS_OK);
        cr_assert_eq(phys_world_query_stream(l.world, streamed, copy_rays, rays), PHYS_OK);
        cr_assert_eq(memcmp(both[0].hits, both[1].hits, sizeof both[0].hits), 0);
        cr_assert_eq(memcmp(both[0].counts, both[1].counts, sizeof both[0].counts), 0);

        cr_assert_eq(phys_world_query_stream(l.world, streamed, NULL, NULL), PHYS_ERROR_INVALID);
        rays[RAYS - 1].origin.x = NAN;
        cr_assert_eq(phys_world_query_stream(l.world, streamed, copy_rays, rays),
                     PHYS_ERROR_INVALID);
        finish(&l);
    }
}

Test(query, a_batch_has_the_bits_of_single_queries_on_any_threads_and_lanes) {
    level wide, narrow;
    begin(&wide, 3, PHYS_SIMD_AUTO);
    begin(&narrow, 1, PHYS_SIMD_BASELINE);
    fill(&wide, VEC3_ZERO);
    fill(&narrow, VEC3_ZERO);
    test_random random = {3};
    phys_ray rays[RAYS];
    for (int round = 0; round < 24; round++) {
        make_rays(&random, VEC3_ZERO, rays);
        gather_rays(&random, rays);
        answers batched = {.l = &narrow,
                           .batch = random_batch(&random, (phys_query_kind)(round % 6))};
        batched.batch.rays = rays;
        answers single[2] = {batched, batched};
        pthread_t other;
        cr_assert_eq(pthread_create(&other, NULL, ask_one_by_one, &single[1]), 0);
        ask_one_by_one(&single[0]);
        pthread_join(other, NULL);
        batched.batch.count = RAYS;
        batched.batch.hits = batched.hits;
        batched.batch.hit_counts = batched.counts;
        cr_assert_eq(phys_world_query_batch(wide.world, &batched.batch), PHYS_OK);
        for (int i = 0; i < 2; i++) {
            cr_assert_eq(memcmp(batched.hits, single[i].hits, sizeof batched.hits), 0, "%d", round);
            cr_assert_eq(memcmp(batched.counts, single[i].counts, sizeof batched.counts), 0);
        }
    }
    finish(&wide);
    finish(&narrow);
}

static const phys_ray DOWN = {{0, 5, 0}, {0, -1, 0}, INFINITY};

Test(query, a_tie_goes_to_the_older_collider_whatever_its_slot) {
    level l;
    begin(&l, 1, PHYS_SIMD_AUTO);
    const phys_shape cube = phys_shape_box(vec3_splat(1)), ball = phys_shape_sphere(0.5f);
    while (l.count < 40) {
        add(&l, cube, POSE_IDENTITY);
    }
    for (uint32_t oldest = 1; oldest < 30; oldest++) {
        cr_assert_eq(phys_body_remove(l.world, l.bodies[oldest - 1], false), PHYS_OK);
        add(&l, cube, POSE_IDENTITY);
        // The stale handle may name the slot of the newest body.
        phys_filter_def filter = phys_filter_def_default();
        filter.ignore = l.bodies;
        filter.ignore_count = oldest;
        for (int kind = 0; kind <= PHYS_QUERY_OVERLAP; kind++) {
            phys_batch_def batch = {.kind = (phys_query_kind)kind,
                                    .shape = ball,
                                    .rotation = QUAT_IDENTITY,
                                    .filter = &filter,
                                    .hits_each = 20};
            phys_ray ray = DOWN;
            ray.origin.y = kind == PHYS_QUERY_OVERLAP ? 1.5f : 5;
            phys_hit hits[20];
            uint32_t count = ask_world(&l, &batch, ray, hits);
            cr_assert_eq(count, kind == PHYS_QUERY_RAYCAST || kind == PHYS_QUERY_SWEEP ? 1 : 40);
            for (uint32_t k = 0; k < count && k < 20; k++) {
                cr_assert_eq(hits[k].body_user, oldest + k);
            }
        }
    }
    finish(&l);
}

Test(query, a_point_is_inside_solids_and_closed_meshes) {
    level l;
    begin(&l, 1, PHYS_SIMD_AUTO);
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = (const phys_vec3[]){{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 1, 0}};
    def.vertex_count = 4;
    def.indices = (const uint32_t[]){1, 2, 3, 0, 1, 3, 0, 1, 2, 0, 2, 3};
    def.triangle_count = 4;
    cr_assert_eq(phys_mesh_create(&def, &l.mesh), PHYS_OK);
    add(&l, phys_shape_mesh(l.mesh, vec3_make(-4, 4, 4)), POSE_IDENTITY);
    add(&l, phys_shape_sphere(2), POSE_IDENTITY);
    phys_hit items[2];
    phys_hits hits = {items, 2, 0};
    cr_assert_eq(phys_world_overlap_point(l.world, vec3_make(-1, 0.5f, 1), NULL, &hits), PHYS_OK);
    cr_assert(hits.count == 2 && items[0].triangle == 2 && items[1].triangle == PHYS_NO_INDEX);
    cr_assert_lt(vec3_distance(items[0].point, vec3_make(-1, 0, 1)), 1e-6f);
    cr_assert_lt(vec3_distance(items[0].normal, vec3_make(0, -1, 0)), 1e-6f);
    cr_assert_float_eq(items[0].penetration, 0.5, 1e-6);
    cr_assert_float_eq(items[1].penetration, 0.5, 1e-6);
    const struct {
        phys_vec3 point;
        uint32_t count;
    } cases[] = {{{2, 0, 0}, 1}, {{2.001f, 0, 0}, 0}, {{-3, 0, 0.5f}, 1}, {{-3, 3, 3}, 0}};
    for (int i = 0; i < 4; i++) {
        cr_assert_eq(phys_world_overlap_point(l.world, cases[i].point, NULL, &hits), PHYS_OK);
        cr_assert_eq(hits.count, cases[i].count, "case %d", i);
    }
    cr_assert_eq(phys_world_overlap_point(l.world, vec3_splat(NAN), NULL, &hits),
                 PHYS_ERROR_INVALID);
    finish(&l);
}

Test(query, a_point_is_inside_where_two_parts_of_a_mesh_overlap) {
    level l;
    begin(&l, 1, PHYS_SIMD_AUTO);
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = (const phys_vec3[]){{0, 0, 0}, {4, 0, 0}, {0, 0, 4}, {0, 4, 0},
                                       {1, 1, 1}, {5, 1, 1}, {1, 1, 5}, {1, 5, 1}};
    def.vertex_count = def.triangle_count = 8;
    def.indices =
        (const uint32_t[]){1, 2, 3, 0, 1, 3, 0, 1, 2, 0, 2, 3, 5, 6, 7, 4, 5, 7, 4, 5, 6, 4, 6, 7};
    cr_assert_eq(phys_mesh_create(&def, &l.mesh), PHYS_OK);
    add(&l, phys_shape_mesh(l.mesh, vec3_splat(1)), POSE_IDENTITY);
    for (int i = 0; i < 4; i++) {
        phys_hits hits = {0};
        phys_world_overlap_point(l.world, vec3_splat(0.5f + 0.7f * (float)i), NULL, &hits);
        cr_assert_eq(hits.count, i < 3, "case %d", i);
    }
    finish(&l);
}

Test(query, a_sweep_may_report_what_it_starts_inside) {
    level l;
    begin(&l, 1, PHYS_SIMD_AUTO);
    const phys_shape cube = phys_shape_box(vec3_splat(1)), ball = phys_shape_sphere(0.5f);
    add(&l, cube, (phys_pose){{0, 6, 0}, QUAT_IDENTITY});
    add(&l, cube, POSE_IDENTITY);
    add(&l, cube, (phys_pose){{1.5f, 1, 0}, QUAT_IDENTITY}); // It only touches.
    phys_ray rising = {{0, 1.25f, 0}, {0, 1, 0}, 10};
    phys_filter_def filter = phys_filter_def_default();
    phys_hit items[3];
    phys_hits hits = {items, 3, 0};
    phys_world_sweep_all(l.world, &ball, QUAT_IDENTITY, rising, &filter, &hits);
    cr_assert(hits.count == 1 && items[0].body_user == 0 && items[0].penetration == 0);
    filter.initial_overlaps = true;
    phys_world_sweep_all(l.world, &ball, QUAT_IDENTITY, rising, &filter, &hits);
    cr_assert(hits.count == 2 && items[0].body_user == 1);
    cr_assert_float_eq(items[1].distance, 3.25, 1e-6);
    phys_world_sweep(l.world, &ball, QUAT_IDENTITY, rising, &filter, &hits);
    cr_assert(hits.count == 1 && items[0].distance == 0 && items[0].normal.y == 1);
    cr_assert_float_eq(items[0].penetration, 0.25, 1e-6);
    finish(&l);
}

Test(query, an_aabb_tests_shapes_and_may_be_a_point) {
    level l;
    begin(&l, 1, PHYS_SIMD_AUTO);
    add(&l, phys_shape_sphere(1), POSE_IDENTITY);
    add(&l, phys_shape_box(vec3_splat(1)), POSE_IDENTITY);
    phys_hit items[2];
    phys_hits hits = {items, 2, 0};
    phys_aabb corner = {{0.75f, 0.75f, 0.75f}, {3, 3, 3}}, point = {{0, 0.5f, 0}, {0, 0.5f, 0}};
    cr_assert_eq(phys_world_overlap_aabb(l.world, corner, NULL, &hits), PHYS_OK);
    cr_assert(hits.count == 1 && items[0].body_user == 1);
    cr_assert_float_eq(items[0].penetration, 0.25, 1e-6);
    cr_assert_eq(phys_world_overlap_aabb(l.world, point, NULL, &hits), PHYS_OK);
    cr_assert_eq(hits.count, 2);
    cr_assert_float_eq(items[0].penetration, 0.5, 1e-6);
    cr_assert_float_eq(items[1].penetration, 0.5, 1e-6);
    cr_assert_eq(phys_world_overlap_sphere(l.world, vec3_make(1.5f, 1, 0), 0.5f, NULL, &hits),
                 PHYS_OK);
    cr_assert(hits.count == 1 && items[0].penetration == 0);
    finish(&l);
}

Test(query, bad_input_is_refused_and_changes_nothing) {
    level l;
    begin(&l, 1, PHYS_SIMD_AUTO);
    fill(&l, VEC3_ZERO);
    phys_hits hits = {NULL, 0, 7};
    const phys_ray rays[] = {DOWN, {{0, 0, 0}, {0, NAN, 0}, 1}, {{0, 0, 0}, {0, 1, 0}, -1}};
    phys_filter_def filter = phys_filter_def_default();
    filter.ignore_count = 1;
    const phys_shape surface = phys_shape_mesh(l.mesh, vec3_splat(1)), ball = phys_shape_sphere(1);
    phys_batch_def batch = phys_batch_def_default();
    batch.rays = rays;
    batch.count = 2;
    batch.hit_counts = (uint32_t[]){7, 7};
    const phys_status statuses[] = {
        phys_world_raycast(NULL, DOWN, NULL, &hits),
        phys_world_raycast(l.world, DOWN, NULL, NULL),
        phys_world_raycast(l.world, DOWN, NULL, &(phys_hits){NULL, 1, 0}),
        phys_world_raycast(l.world, DOWN, &filter, &hits),
        phys_world_raycast(l.world, rays[1], NULL, &hits),
        phys_world_raycast_all(l.world, rays[2], NULL, &hits),
        phys_world_sweep(l.world, &surface, QUAT_IDENTITY, DOWN, NULL, &hits),
        phys_world_sweep(l.world, &ball, (phys_quat){0}, DOWN, NULL, &hits),
        phys_world_overlap(l.world, NULL, POSE_IDENTITY, NULL, &hits),
        phys_world_overlap_sphere(l.world, VEC3_ZERO, -1, NULL, &hits),
        phys_world_overlap_aabb(l.world, (phys_aabb){{0, 1, 0}, {1, 0, 1}}, NULL, &hits),
        phys_world_query_batch(l.world, &batch),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) {
        cr_assert_eq(statuses[i], PHYS_ERROR_INVALID, "call %d", (int)i);
    }
    cr_assert(hits.count == 7 && batch.hit_counts[0] == 7);
    finish(&l);
}
