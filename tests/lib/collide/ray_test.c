#include "collide/ray.h"
#include "shape/mesh.h"
#include "support/random.h"

#include <criterion/criterion.h>

static phys_ray endless(phys_vec3 origin, phys_vec3 direction) {
    return (phys_ray){origin, direction, INFINITY};
}

static void expect_hit(phys_shape shape, phys_pose pose, phys_ray ray, float distance,
                       phys_vec3 normal) {
    phys_shape_hit hit;
    cr_assert(phys_shape_raycast(&shape, pose, ray, &hit), "shape %d", shape.type);
    cr_assert_float_eq(hit.distance, distance, 1e-6f * (1 + distance), "shape %d", shape.type);
    cr_assert_lt(vec3_distance(hit.normal, normal), 1e-5f, "shape %d", shape.type);
}

static bool hits(phys_shape shape, phys_pose pose, phys_ray ray) {
    phys_shape_hit hit;
    return phys_shape_raycast(&shape, pose, ray, &hit);
}

// Five shapes whose tops are at y = size.
static void make_solids(float size, phys_shape solids[5]) {
    phys_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = vec3_make(i & 1 ? size : -size, i & 2 ? size : -size, i & 4 ? size : -size);
    }
    phys_hull_def def = phys_hull_def_default();
    def.points = corners;
    def.point_count = 8;
    phys_hull *hull = NULL;
    cr_assert_eq(phys_hull_create(&def, &hull), PHYS_OK);
    solids[0] = phys_shape_sphere(size);
    solids[1] = phys_shape_capsule(size / 2, size / 2);
    solids[2] = phys_shape_box(vec3_splat(size));
    solids[3] = phys_shape_cylinder(size / 2, size);
    solids[4] = phys_shape_hull(hull);
}

static const phys_vec3 UP = {0, 1, 0}, DOWN = {0, -1, 0};

Test(ray, round_shapes_give_their_true_normals) {
    const phys_vec3 west = {-7, 0, 0};
    expect_hit(phys_shape_sphere(0.5f), POSE_IDENTITY, endless(vec3_make(0.3f, 5, 0), DOWN), 4.6f,
               vec3_make(0.6f, 0.8f, 0));
    expect_hit(phys_shape_capsule(0.5f, 1), POSE_IDENTITY, endless(vec3_make(0.3f, -5, 0), UP),
               3.6f, vec3_make(0.6f, -0.8f, 0));
    expect_hit(phys_shape_capsule(0.5f, 1), POSE_IDENTITY, endless(vec3_make(3, 1.3f, 0), west),
               2.6f, vec3_make(0.8f, 0.6f, 0));
    expect_hit(phys_shape_cylinder(0.5f, 1), POSE_IDENTITY, endless(vec3_make(3, 0.9f, 0.3f), west),
               2.6f, vec3_make(0.8f, 0, 0.6f));
    cr_assert_not(
        hits(phys_shape_cylinder(0.5f, 1), POSE_IDENTITY, endless(vec3_make(3, 1.01f, 0), west)));
}

Test(ray, the_start_decides_for_every_solid) {
    phys_shape solids[5];
    make_solids(0.6f, solids);
    // As floats, 0.7 - 0.1 is a little under 0.6.
    const phys_pose pose = {{0, 0.1f, 0}, QUAT_IDENTITY};
    const phys_vec3 top = {0, 0.7f, 0};
    for (int i = 0; i < 5; i++) {
        expect_hit(solids[i], pose, endless(top, DOWN), 0, UP);
        expect_hit(solids[i], pose, (phys_ray){top, {1, -1, 0}, 0}, 0, UP);
        cr_assert_not(hits(solids[i], pose, endless(top, UP)));
        cr_assert_not(hits(solids[i], pose, endless(top, vec3_make(1, 0.01f, 0))));
        cr_assert_not(hits(solids[i], pose, endless(vec3_make(0, 0.69999f, 0), DOWN)));
        cr_assert_not(hits(solids[i], pose, endless(vec3_make(0, -2, 0), DOWN)));
        cr_assert_not(hits(solids[i], pose, endless(vec3_make(0, 2, 0), VEC3_ZERO)));
        cr_assert_not(hits(solids[i], pose, (phys_ray){{0, 2, 0}, DOWN, 1.29f}));
        cr_assert_not(hits(solids[i], pose, endless(vec3_make(NAN, 2, 0), DOWN)));
        expect_hit(solids[i], pose, endless(vec3_make(0, 2, 0), vec3_make(0, -1e-38f, 0)), 1.3f,
                   UP);
    }
    phys_hull_release(solids[4].hull);
}

Test(ray, a_centimetre_is_resolved_from_a_hundred_kilometres) {
    phys_shape solids[5];
    make_solids(0.01f, solids);
    for (int i = 0; i < 5; i++) {
        phys_shape_hit hit;
        cr_assert(phys_shape_raycast(&solids[i], POSE_IDENTITY,
                                     endless(vec3_make(0, 1e5f, 0), DOWN), &hit));
        cr_assert_float_eq(hit.point.y, 0.01f, 1e-8);
        cr_assert_not(hits(solids[i], POSE_IDENTITY, endless(vec3_make(0.0101f, 1e5f, 0), DOWN)));
    }
    phys_hull_release(solids[4].hull);
}

Test(ray, a_hit_is_where_a_point_first_gets_inside) {
    phys_shape solids[5];
    make_solids(1, solids);
    test_random random = {1};
    const phys_shape speck = phys_shape_sphere(1e-4f);
    for (int round = 0; round < 1000; round++) {
        const phys_shape *solid = &solids[round % 5];
        phys_pose pose = {.position = random_vec3(&random, -9, 9)};
        pose.rotation = random_rotation(&random);
        phys_vec3 direction = random_direction(&random);
        phys_vec3 aim = vec3_add(pose.position, random_vec3(&random, -0.25f, 0.25f));
        phys_shape_hit hit;
        cr_assert(phys_shape_raycast(
            solid, pose, endless(vec3_add_scaled(aim, direction, -9), direction), &hit));
        phys_closest_points closest;
        phys_pose above = {vec3_add_scaled(hit.point, hit.normal, 0.1f), QUAT_IDENTITY};
        cr_assert_eq(phys_shape_closest_points(solid, pose, &speck, above, &closest), PHYS_OK);
        cr_assert_float_eq(closest.distance, 0.1f - 1e-4f, 2e-5, "round %d", round);
        cr_assert_lt(vec3_dot(hit.normal, direction), 0);
    }
    phys_hull_release(solids[4].hull);
}

enum { SIDE = 12 };

static phys_mesh *make_terrain(test_random *random, float roughness) {
    float heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        heights[i] = random_float(random, 0, roughness);
    }
    phys_heightfield_def def = phys_heightfield_def_default();
    def.heights = heights;
    def.rows = def.columns = SIDE;
    def.cell_x = 0.7f;
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_heightfield_create(&def, &mesh), PHYS_OK);
    return mesh;
}

Test(ray, none_slips_through_an_edge_or_a_vertex) {
    test_random random = {2};
    phys_mesh *mesh = make_terrain(&random, 0.1f);
    uint32_t missed = 0;
    for (int round = 0; round < 40000; round++) {
        const phys_vec3 scales[] = {{1, 1, 1}, {-0.01f, 0.01f, 0.02f}, {300, 1, 300}};
        phys_shape shape = phys_shape_mesh(mesh, scales[round % 3]);
        uint32_t row = 1 + random_below(&random, SIDE - 3);
        uint32_t vertex = row * SIDE + 1 + random_below(&random, SIDE - 3);
        const uint32_t steps[] = {0, 1, SIDE, SIDE + 1};
        phys_vec3 aim = vec3_lerp(mesh_vertex(&shape.mesh, vertex),
                                  mesh_vertex(&shape.mesh, vertex + steps[round % 4]), 0.5f);
        phys_vec3 offset = random_vec3(&random, -1, 1);
        offset.y = round % 5 < 2 ? 2 : -2;
        phys_vec3 origin = vec3_add(aim, offset);
        missed += !hits(shape, POSE_IDENTITY, endless(origin, vec3_sub(aim, origin)));
    }
    cr_assert_eq(missed, 0);
    phys_mesh_release(mesh);
}

// The first crossing, by planes and signed volumes, triangle after triangle.
static float cast_slowly(const phys_mesh_shape *shape, phys_pose pose, phys_ray ray) {
    float first = INFINITY;
    for (uint32_t i = 0; i < mesh_triangle_count(shape->data); i++) {
        phys_vec3 at[3];
        for (int k = 0; k < 3; k++) {
            at[k] = vec3_sub(pose_apply(pose, mesh_triangle(shape, i).points[k]), ray.origin);
        }
        int sides = 0;
        for (int k = 0; k < 3; k++) {
            sides += vec3_dot(vec3_cross(at[k], at[(k + 1) % 3]), ray.direction) > 0;
        }
        phys_vec3 normal = vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0]));
        float distance = vec3_dot(normal, at[0]) / vec3_dot(normal, ray.direction);
        first = sides % 3 == 0 && distance >= 0 ? float_min(distance, first) : first;
    }
    return first;
}

Test(ray, a_mesh_agrees_with_its_triangles_one_by_one) {
    test_random random = {3};
    phys_mesh *mesh = make_terrain(&random, 3);
    int hit_count = 0;
    for (int round = 0; round < 600; round++) {
        phys_shape shape = phys_shape_mesh(mesh, random_vec3(&random, -2, 2));
        phys_pose pose = {.position = random_vec3(&random, -3, 3)};
        pose.rotation = random_rotation(&random);
        phys_vec3 aim = pose_apply(pose, vec3_mul(random_vec3(&random, 0, 4), shape.mesh.scale));
        phys_vec3 direction = random_direction(&random);
        phys_ray ray = endless(vec3_add_scaled(aim, direction, -3), direction);
        phys_shape_hit hit;
        float wanted = cast_slowly(&shape.mesh, pose, ray);
        cr_assert_eq(phys_shape_raycast(&shape, pose, ray, &hit), wanted < INFINITY);
        if (wanted < INFINITY) {
            cr_assert_float_eq(hit.distance, wanted, 1e-3);
            cr_assert_lt(vec3_dot(hit.normal, direction), 0);
            ray.max_distance = hit.distance;
            cr_assert(hits(shape, pose, ray));
            hit_count++;
        }
    }
    cr_assert_gt(hit_count, 200);
    phys_mesh_release(mesh);
}

Test(ray, lines_cast_together_have_the_bits_of_single_ones) {
    test_random random = {4};
    phys_mesh *mesh = make_terrain(&random, 1);
    uint32_t wrong = 0, hit_count = 0;
    for (int round = 0; round < 600; round++) {
        phys_shape shape = phys_shape_mesh(mesh, random_vec3(&random, -2, 2));
        phys_pose pose = {.rotation = random_rotation(&random)};
        phys_vec3 aim = pose_apply(pose, vec3_mul(random_vec3(&random, 0, 2), shape.mesh.scale));
        phys_vec3 heading = random_direction(&random);
        phys_line lines[PHYS_VOLLEY_SIZE];
        float limits[PHYS_VOLLEY_SIZE];
        for (int i = 0; i < PHYS_VOLLEY_SIZE; i++) {
            phys_ray ray = endless(vec3_add_scaled(aim, heading, -4), heading);
            ray.origin = vec3_add_scaled(ray.origin, random_direction(&random), (float)(round % 3));
            ray.direction =
                vec3_add_scaled(heading, random_direction(&random), round % 2 ? 0.1f : 0);
            lines[i] = line_of_ray(&ray);
            limits[i] = random_float(&random, 2, 9);
        }
        uint32_t members = 1 + random_below(&random, (1u << PHYS_VOLLEY_SIZE) - 1);
        phys_shape_hit together[PHYS_VOLLEY_SIZE], alone;
        uint32_t hitting = phys_lines_cast(lines, limits, members, &shape.mesh, &pose,
                                           tree_walks_fastest(), together);
        for (int i = 0; i < PHYS_VOLLEY_SIZE; i++) {
            bool is_hit = (members >> i & 1) && phys_line_cast(&lines[i], limits[i], &shape, &pose,
                                                               tree_walks(false), &alone);
            wrong += is_hit != (hitting >> i & 1) ||
                     (is_hit && memcmp(&alone, &together[i], sizeof alone) != 0);
            hit_count += is_hit;
        }
    }
    cr_assert_eq(wrong, 0);
    cr_assert_gt(hit_count, 1000);
    phys_mesh_release(mesh);
}

Test(ray, a_ridge_gives_the_normal_of_its_lower_triangle) {
    phys_heightfield_def def = phys_heightfield_def_default();
    def.heights = (const float[]){0, 1, 0, 0, 1, 0};
    def.rows = 2;
    def.columns = 3;
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_heightfield_create(&def, &mesh), PHYS_OK);
    phys_shape ridge = phys_shape_mesh(mesh, vec3_splat(1));
    expect_hit(ridge, POSE_IDENTITY, endless(vec3_make(1, 3, 0.5f), DOWN), 2,
               vec3_make(-sqrtf(0.5f), sqrtf(0.5f), 0));
    cr_assert_not(
        hits(ridge, POSE_IDENTITY, endless(vec3_make(0.5f, 0.5f, -3), vec3_make(0, 0, 1))));
    phys_mesh_release(mesh);
}
