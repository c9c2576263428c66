#include "any_shape.h"
#include "collide/distance.h"
#include "collide/mesh_convex.h"

#include <criterion/criterion.h>

typedef struct posed_pair {
    phys_shape a, b;
    phys_pose pose_a, pose_b;
} posed_pair;

static posed_pair any_pair(test_random *random, int trial, int types) {
    posed_pair pair;
    pair.a = any_shape(random, trial % types, 1);
    pair.b = any_shape(random, trial / types % types, 1);
    pair.pose_a = any_pose(random, 0.7f);
    pair.pose_b = any_pose(random, 0.7f);
    return pair;
}

static void release_pair(const posed_pair *pair) {
    phys_shape_release(&pair->a);
    phys_shape_release(&pair->b);
}

static float separation_along(const posed_pair *pair, phys_vec3 axis) {
    return vec3_dot(vec3_sub(pair->pose_b.position, pair->pose_a.position), axis) -
           phys_shape_height(&pair->a, quat_unrotate(pair->pose_a.rotation, axis)) -
           phys_shape_height(&pair->b, quat_unrotate(pair->pose_b.rotation, vec3_negate(axis)));
}

// A plane and two points that agree prove a distance. For a depth, no other plane may do better.
Test(distance, convex_answers_carry_their_own_proof) {
    test_random random = {1};
    for (int trial = 0; trial < 10000; trial++) {
        posed_pair pair = any_pair(&random, trial, CONVEX_TYPES);
        phys_closest_points found = closest_of(&pair.a, pair.pose_a, &pair.b, pair.pose_b);
        phys_vec3 across = vec3_add_scaled(found.on_a, found.normal, found.distance);
        float plane_error = fabsf(separation_along(&pair, found.normal) - found.distance);
        float point_error = fabsf(distance_to_point(&pair.a, pair.pose_a, found.on_a)) +
                            fabsf(distance_to_point(&pair.b, pair.pose_b, found.on_b)) +
                            vec3_distance(across, found.on_b);
        float bettered = 0;
        for (int i = 0; i < 60; i++) {
            float stray = i % 3 == 0 ? 10 : i % 3 == 1 ? 0.1f : 0.005f;
            phys_vec3 axis = vec3_add_scaled(found.normal, random_direction(&random), stray);
            bettered =
                float_max(bettered, separation_along(&pair, vec3_direction(axis)) - found.distance);
        }
        cr_expect(plane_error < 3e-6f && point_error < 1e-4f && bettered < 2e-5f,
                  "trial %d (%d, %d) at %g: %g, %g, %g", trial, pair.a.type, pair.b.type,
                  found.distance, plane_error, point_error, bettered);
        release_pair(&pair);
    }
}

Test(distance, neither_order_nor_a_rigid_motion_nor_a_reach_changes_it) {
    test_random random = {2};
    for (int trial = 0; trial < 2500; trial++) {
        posed_pair pair = any_pair(&random, trial, SHAPE_TYPES);
        phys_pose motion = any_pose(&random, 10);
        float distance = closest_of(&pair.a, pair.pose_a, &pair.b, pair.pose_b).distance;
        phys_closest_points other = closest_of(&pair.b, pose_mul(motion, pair.pose_b), &pair.a,
                                               pose_mul(motion, pair.pose_a));
        cr_expect_float_eq(other.distance, distance, 2e-5, "trial %d: %g", trial,
                           other.distance - distance);
        float reach = random_float(&random, 0, 0.3f);
        if (phys_find_closest(&pair.a, pair.pose_a, &pair.b, pair.pose_b, reach, &other)) {
            cr_expect_float_eq(other.distance, distance, 1e-6, "trial %d", trial);
        } else {
            cr_expect(other.distance > reach && other.distance < distance + 1e-6f, "%d", trial);
        }
        release_pair(&pair);
    }
}

static double least_separation(const phys_shape *shape, const phys_convex *proxy) {
    if (shape_is_convex(shape)) {
        phys_convex whole = convex_of_shape(shape, POSE_IDENTITY);
        phys_separation separation;
        convex_separation(&whole, proxy, INFINITY, &separation);
        return separation.distance;
    }
    double least = INFINITY;
    for (uint32_t i = 0; i < mesh_triangle_count(shape->mesh.data); i++) {
        phys_convex triangle = convex_of_mesh(&shape->mesh, i);
        phys_separation separation;
        convex_separation(&triangle, proxy, INFINITY, &separation);
        least = double_min(least, separation.distance);
    }
    return least;
}

Test(distance, a_mesh_is_as_near_as_its_nearest_triangle) {
    test_random random = {3};
    for (int trial = 0; trial < 700; trial++) {
        phys_shape mesh = any_shape(&random, PHYS_SHAPE_MESH + trial % 2, 1);
        phys_shape other = any_shape(&random, trial % SHAPE_TYPES, 1);
        phys_pose pose = any_pose(&random, 1);
        phys_frame frame = frame_from_pose(pose);
        double least = INFINITY;
        for (uint32_t i = 0; i < mesh_triangle_count(mesh.mesh.data); i++) {
            phys_convex triangle = convex_of_mesh(&mesh.mesh, i);
            triangle = phys_convex_seen_from(&triangle, &frame);
            least = double_min(least, least_separation(&other, &triangle));
        }
        cr_expect_float_eq(closest_of(&mesh, POSE_IDENTITY, &other, pose).distance, least, 1e-6,
                           "trial %d", trial);
        phys_shape_release(&mesh);
        phys_shape_release(&other);
    }
}

Test(distance, a_centimetre_is_exact_beside_a_kilometre) {
    test_random random = {4};
    const phys_shape floors[] = {phys_shape_box(vec3_make(4000, 1, 4000)),
                                 phys_shape_cylinder(5000, 1), level_sheet(1, 8000)};
    for (int trial = 0; trial < 3000; trial++) {
        phys_shape shape = any_shape(&random, trial % CONVEX_TYPES, 0.01f);
        phys_pose pose = any_pose(&random, 3000);
        float low = phys_shape_height(&shape, quat_unrotate(pose.rotation, vec3_make(0, -1, 0)));
        float separation = trial % 2 ? 0.001f : random_float(&random, -1e-4f, 1e-4f);
        pose.position.y = low + separation;
        phys_closest_points found =
            closest_of(&floors[trial % 3], pose_at(0, trial % 3 == 2 ? 0 : -1, 0), &shape, pose);
        cr_expect(fabsf(found.distance - separation) < 1e-7f && found.normal.y > 0.999999f,
                  "trial %d: %g for %g, %g", trial, found.distance, separation, found.normal.y);
        phys_shape_release(&shape);
    }
    phys_shape_release(&floors[2]);
}

Test(distance, shapes_on_one_centre_still_have_a_way_out) {
    const phys_shape shapes[] = {phys_shape_sphere(0.5f), phys_shape_capsule(0.5f, 2),
                                 phys_shape_cylinder(0.5f, 2),
                                 phys_shape_box(vec3_make(0.5f, 2, 3))};
    for (int i = 0; i < 16; i++) {
        posed_pair pair = {shapes[i % 4], shapes[i / 4], POSE_IDENTITY, POSE_IDENTITY};
        phys_closest_points found = closest_of(&pair.a, pair.pose_a, &pair.b, pair.pose_b);
        cr_expect_float_eq(found.distance, -1, 1e-6, "pair %d: %g", i, found.distance);
        cr_expect_float_eq(separation_along(&pair, found.normal), -1, 1e-6, "pair %d", i);
    }
}

Test(distance, an_overlap_includes_the_boundary_and_bad_input_misses) {
    phys_shape floor = phys_shape_box(vec3_make(5, 0.5f, 5)), bad = phys_shape_sphere(-1);
    const phys_shape probes[] = {phys_shape_sphere(0.3f), phys_shape_capsule(0.1f, 0.2f),
                                 phys_shape_cylinder(1, 0.3f), phys_shape_box(vec3_splat(0.3f))};
    phys_shape_hit hit;
    for (const phys_shape *probe = probes; probe < probes + 4; probe++) {
        cr_assert(phys_shape_overlap(&floor, POSE_IDENTITY, probe, pose_at(1, 0.8f, 0), &hit));
        cr_assert(hit.normal.y == 1 && hit.point.y == 0.5f && fabsf(hit.distance) < 1e-6f);
        cr_assert_not(
            phys_shape_overlap(&floor, POSE_IDENTITY, probe, pose_at(1, 0.80001f, 0), &hit));
    }
    phys_closest_points closest;
    cr_assert_not(phys_shape_overlap(&floor, POSE_IDENTITY, &bad, POSE_IDENTITY, &hit));
    cr_assert_eq(
        phys_shape_closest_points(&floor, pose_at(NAN, 0, 0), &floor, POSE_IDENTITY, &closest),
        PHYS_ERROR_INVALID);
}
