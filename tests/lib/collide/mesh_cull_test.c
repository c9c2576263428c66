// The quick ways to rule out triangles, against exact tests of every triangle.
#include "collide/advancement.h"
#include "collide/mesh_convex.h"
#include "collide/mesh_cull.h"
#include "manifold_fixture.h"

#ifndef ROUNDS
#define ROUNDS 100
#endif

enum { CELLS = 12, TRIANGLES = 2 * CELLS * CELLS };

// Rough ground under any scale, and a convex body of any size somewhere near its middle.
static void place_pair(test_random *random, int round, posed *ground, posed *body) {
    *ground = field(random, CELLS, 3, round % 2 ? 0.3f : round % 4 ? 0.02f : 0);
    phys_vec3 scale = random_vec3(random, 0.5f, 2);
    scale.x = round % 3 ? scale.x : -scale.x;
    ground->shape.mesh.scale = scale;
    ground->pose = POSE_IDENTITY;
    float size = random_float(random, 0.05f, 1);
    phys_vec3 middle = aabb_centre(mesh_bounds(&ground->shape.mesh));
    body->shape = any_convex(random, round % 5, size);
    body->pose.position = vec3_add(middle, random_vec3(random, -2 * size, 2 * size));
    body->pose.rotation = any_rotation(random);
}

static double distance_to(const posed *body, phys_convex other) {
    phys_convex proxy = convex_of_shape(&body->shape, body->pose);
    phys_separation separation;
    convex_separation(&other, &proxy, DBL_MAX, &separation);
    return separation.distance;
}

static double distance_to_edge(const posed *body, const phys_mesh_triangle *triangle, int edge) {
    phys_vec3 start = triangle->points[edge], end = triangle->points[(edge + 1) % 3];
    phys_wide3 along = wide3_from(vec3_sub(end, start));
    phys_convex segment = {.kind = PHYS_CONVEX_SEGMENT};
    segment.frame.origin = wide3_from(vec3_lerp(start, end, 0.5f));
    segment.frame.y = wide3_normalize_or(along, WIDE3_ZERO);
    segment.half.y = wide3_length(along) / 2;
    return distance_to(body, segment);
}

Test(mesh_cull, nothing_within_the_margin_is_ruled_out) {
    const float margin = 0.1f;
    test_random random = {1};
    uint32_t near = 0, kept = 0;
    for (int round = 0; round < ROUNDS; round++) {
        posed ground, body;
        place_pair(&random, round, &ground, &body);
        phys_local_mesh mesh = {&ground.shape.mesh, VEC3_ZERO};
        phys_solid solid;
        solid_place(&solid, &body.shape, body.pose);
        for (uint32_t index = 0; index < TRIANGLES; index++) {
            phys_facets facets;
            phys_culled culled;
            phys_facets_load(&mesh, &index, 1, &facets);
            phys_facets_cull(&facets, &solid, margin, index % 2, &culled);
            phys_facets_cull_outside(&facets, &solid, margin, 1, &culled);
            double distance = distance_to(&body, convex_of_mesh(mesh.shape, index));
            bool holds = culled.distances[0] <= double_max(distance, 0) + 1e-5;
            kept += culled.near;
            if (distance < margin - 1e-5) {
                phys_mesh_triangle triangle = mesh_triangle(mesh.shape, index);
                near++;
                holds &= culled.near;
                for (int i = 0; i < 3; i++) {
                    holds &= culled.near_edges[i] & 1 ||
                             distance_to_edge(&body, &triangle, i) > margin - 1e-5;
                }
            }
            if (!holds) {
                cr_expect_fail("round %d, triangle %u, at %g", round, index, distance);
            }
        }
        phys_shape_release(&body.shape);
        phys_shape_release(&ground.shape);
    }
    cr_expect(near > 0 && kept < 2 * near, "%u kept for %u", kept, near);
}

typedef void fill(phys_mesh_cursor *cursor, float reach);

// Gives each triangle its place in the walk, from 1.
static void rank_triangles(fill *next, const posed *ground, const posed *body, float reach,
                           uint32_t ranks[TRIANGLES]) {
    phys_solid solid;
    solid_place(&solid, &body->shape, body->pose);
    phys_turned_box box =
        local_mesh_box(&(phys_local_mesh){&ground->shape.mesh, VEC3_ZERO}, &solid);
    phys_mesh_cursor cursor;
    mesh_cursor_start(&cursor, &ground->shape.mesh, &box);
    for (uint32_t count = 0; cursor.pending_count > 0;) {
        next(&cursor, reach + solid.radius);
        for (uint32_t i = 0; i < cursor.count; i++) {
            ranks[cursor.triangles[i]] = ++count;
        }
    }
}

Test(mesh_cull, a_cursor_misses_nothing_and_keeps_one_order) {
    const float reach = 0.05f;
    test_random random = {2};
    for (int round = 0; round < ROUNDS; round++) {
        posed ground, body;
        place_pair(&random, round, &ground, &body);
        uint32_t ranks[TRIANGLES] = {0};
        rank_triangles(phys_mesh_cursor_fill_x4, &ground, &body, reach, ranks);
        for (uint32_t i = 0; i < TRIANGLES; i++) {
            if (!ranks[i] && distance_to(&body, convex_of_mesh(&ground.shape.mesh, i)) < reach) {
                cr_expect_fail("round %d, triangle %u", round, i);
            }
        }
#if PHYS_HAS_WIDE_LANES
        if (lanes_eight_supported()) {
            uint32_t wide_ranks[TRIANGLES] = {0};
            rank_triangles(phys_mesh_cursor_fill_x8, &ground, &body, reach, wide_ranks);
            cr_expect_arr_eq(ranks, wide_ranks, sizeof ranks, "round %d", round);
        }
#endif
        phys_shape_release(&body.shape);
        phys_shape_release(&ground.shape);
    }
}

static phys_impact_search sweep_every_triangle(const posed *ground, const phys_motion *of_ground,
                                               const posed *body, const phys_motion *of_body,
                                               float tolerance) {
    phys_impact_search search = {.tolerance = tolerance, .time = 1};
    phys_path ground_path, body_path;
    phys_path_init(&ground_path, &ground->shape, of_ground);
    phys_path_init(&body_path, &body->shape, of_body);
    phys_convex proxy = convex_of_shape(&body->shape, POSE_IDENTITY);
    phys_swept swept_body, swept_triangle;
    phys_swept_init(&swept_body, &body_path, &proxy);
    for (uint32_t i = 0; i < TRIANGLES; i++) {
        proxy = convex_of_mesh(&ground->shape.mesh, i);
        phys_swept_init(&swept_triangle, &ground_path, &proxy);
        phys_conservative_advancement(&swept_triangle, &swept_body, &search);
    }
    return search;
}

// An impact comes between half of the tolerance and all of it, so a tighter one is no earlier.
Test(mesh_cull, a_sweep_passes_no_triangle) {
    test_random random = {3};
    uint32_t impacts = 0;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        posed ground, body;
        place_pair(&random, round, &ground, &body);
        body.pose.position.y += 4;
        bring_to(&ground, &body, random_float(&random, 0.01f, 0.1f));
        float speed = round % 4 ? 0.1f : 2, spin = round % 7 ? 0.2f : 2;
        phys_motion of_ground = {.start = ground.pose};
        of_ground.turn = round % 11 ? VEC3_ZERO : random_vec3(&random, -0.05f, 0.05f);
        phys_motion of_body = {.start = body.pose};
        of_body.pivot = vec3_add(body.pose.position, random_vec3(&random, -1, 1));
        of_body.translation = random_vec3(&random, -speed, speed);
        of_body.turn = random_vec3(&random, -spin, spin);
        phys_impact_search exact =
            sweep_every_triangle(&ground, &of_ground, &body, &of_body, 2e-4f);
        phys_impact impact;
        bool found = phys_find_impact(&ground.shape, &of_ground, &body.shape, &of_body, 1e-3f, NULL,
                                      &impact);
        cr_expect(!exact.found || (found && impact.time <= exact.time), "round %d", round);
        impacts += exact.found;
        phys_shape_release(&body.shape);
        phys_shape_release(&ground.shape);
    }
    cr_expect_gt(impacts, ROUNDS / 2);
}
