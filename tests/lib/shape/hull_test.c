#include "shape/hull.h"
#include "support/allocator.h"
#include "support/random.h"

#include <criterion/criterion.h>

enum { MOST_POINTS = 20000 };
static phys_vec3 cloud[MOST_POINTS];

static phys_hull_def def_of_cloud(uint32_t count) {
    phys_hull_def def = phys_hull_def_default();
    def.points = cloud;
    def.point_count = count;
    return def;
}

static phys_status status_of(phys_hull_def def) {
    phys_hull *hull = NULL;
    phys_status status = phys_hull_create(&def, &hull);
    phys_hull_release(hull);
    return status;
}

static bool face_is_sound(const phys_hull *hull, uint32_t index, float tolerance) {
    const phys_hull_face *face = &hull->faces[index];
    bool sound = face->count >= 3 && fabsf(vec3_length(face->normal) - 1) < 1e-6f;
    for (uint32_t i = 0; i < face->count; i++) {
        uint32_t from = hull->corners[face->first + i];
        uint32_t to = hull->corners[face->first + (i + 1) % face->count];
        uint32_t then = hull->corners[face->first + (i + 2) % face->count];
        const phys_hull_edge *edge = &hull->edges[hull->corner_edges[face->first + i]];
        int side = edge->faces[0] == index ? 0 : 1;
        phys_vec3 along = vec3_direction(vec3_sub(hull->vertices[to], hull->vertices[from]));
        phys_vec3 onward = vec3_direction(vec3_sub(hull->vertices[then], hull->vertices[to]));
        sound = sound && edge->faces[side] == index && edge->vertices[side] == from &&
                edge->vertices[1 - side] == to &&
                vec3_dot(vec3_cross(along, onward), face->normal) > -1e-3f &&
                fabsf(vec3_dot(face->normal, hull->vertices[from]) - face->offset) <= tolerance;
    }
    return sound;
}

// The hull of the cloud, checked to be closed and convex and to reach as far as the cloud does.
static phys_hull *checked_hull(uint32_t count, float tolerance) {
    phys_hull_def def = def_of_cloud(count);
    phys_hull *hull = NULL;
    cr_assert_eq(phys_hull_create(&def, &hull), PHYS_OK);
    cr_assert_eq(hull->vertex_count + hull->face_count, hull->edge_count + 2);
    uint32_t unsound = 0;
    for (uint32_t f = 0; f < hull->face_count; f++) {
        unsound += !face_is_sound(hull, f, tolerance);
    }
    cr_assert_eq(unsound, 0);
    test_random random = {count};
    phys_shape shape = phys_shape_hull(hull);
    float worst = 0;
    for (int trial = 0; trial < 100; trial++) {
        phys_vec3 direction = trial % 2
                                  ? random_direction(&random)
                                  : hull->faces[random_below(&random, hull->face_count)].normal;
        float most = -FLT_MAX;
        for (uint32_t i = 0; i < count; i++) {
            most = float_max(most, vec3_dot(cloud[i], direction));
        }
        worst = float_max(worst, fabsf(most - phys_shape_height(&shape, direction)));
    }
    cr_assert_leq(worst, tolerance, "off by %g", worst);
    return hull;
}

// A lattice that fills a box, so that most points are inside it or on its faces and edges.
static uint32_t fill_lattice(int steps, phys_vec3 half, phys_pose pose) {
    int count = steps * steps * steps;
    for (int i = 0; i < count; i++) {
        int row = i / steps % steps, layer = i / steps / steps;
        phys_vec3 cell = vec3_make((float)(i % steps), (float)row, (float)layer);
        phys_vec3 unit = vec3_add_scaled(vec3_splat(-1), cell, 2 / (float)(steps - 1));
        cloud[i] = pose_apply(pose, vec3_mul(unit, half));
    }
    return (uint32_t)count;
}

Test(hull, a_turned_lattice_is_a_box_with_a_boxs_mass) {
    test_random random = {1};
    for (int trial = 0; trial < 60; trial++) {
        phys_pose pose = POSE_IDENTITY;
        if (trial > 1) {
            pose.position = random_vec3(&random, -3, 3);
            pose.rotation = random_rotation(&random);
        }
        phys_shape box = phys_shape_box(random_vec3(&random, 0.05f, 2));
        phys_hull *hull = checked_hull(fill_lattice(2 + trial % 9, box.half_extents, pose), 2e-4f);
        cr_assert(hull->vertex_count == 8 && hull->face_count == 6, "trial %d: %u, %u", trial,
                  hull->vertex_count, hull->face_count);
        phys_shape_mass wanted = phys_shape_mass_of(&box);
        phys_mat3 inertia = mat3_turn_tensor(hull->mass.inertia, quat_conjugate(pose.rotation));
        cr_assert_float_eq(hull->mass.volume / wanted.volume, 1, 1e-4);
        cr_assert_lt(vec3_distance(hull->mass.centre, pose.position), 1e-4);
        cr_assert_lt(vec3_distance(inertia.x, wanted.inertia.x) +
                         vec3_distance(inertia.y, wanted.inertia.y) +
                         vec3_distance(inertia.z, wanted.inertia.z),
                     1e-4);
        cr_assert_float_eq(hull->balls.inner, vec3_smallest(box.half_extents), 1e-4);
        cr_assert_float_eq(hull->balls.outer, vec3_length(box.half_extents), 1e-4);
        phys_hull_release(hull);
    }
}

Test(hull, a_turned_prism_with_doubled_points_has_whole_caps) {
    test_random random = {2};
    for (uint32_t sides = 3; sides < 100; sides += 4) {
        phys_quat rotation = random_rotation(&random);
        for (uint32_t i = 0; i < 4 * sides; i++) {
            uint32_t side = i / 4;
            float angle = 2 * PHYS_PI * (float)side / (float)sides;
            phys_vec3 point = vec3_make(cosf(angle), i % 2 ? 0.3f : -0.3f, sinf(angle));
            cloud[i] = quat_rotate(rotation, vec3_add(point, random_vec3(&random, -1e-6f, 1e-6f)));
        }
        phys_hull *hull = checked_hull(4 * sides, 2e-4f);
        cr_assert_eq(hull->vertex_count, 2 * sides);
        cr_assert_eq(hull->face_count, sides + 2, "%u sides, %u faces", sides, hull->face_count);
        phys_hull_release(hull);
    }
}

Test(hull, awkward_clouds_stay_sound) {
    test_random random = {3};
    for (int trial = 0; trial < 400; trial++) {
        uint32_t count = 20 + random_below(&random, 300);
        float noise = powf(10, random_float(&random, -8, -2));
        phys_vec3 stretch = {1, powf(10, random_float(&random, -3, 0)), trial % 3 ? 1 : 0.01f};
        phys_quat rotation = random_rotation(&random);
        for (uint32_t i = 0; i < count; i++) {
            phys_vec3 point = random_direction(&random);
            if (trial % 2) {
                point = vec3_make(roundf(2 * point.x), roundf(2 * point.y), roundf(2 * point.z));
            }
            point = quat_rotate(rotation, vec3_mul(point, stretch));
            cloud[i] = vec3_add(point, random_vec3(&random, -noise, noise));
        }
        phys_hull_release(checked_hull(count, 2.5e-4f));
    }
}

Test(hull, twenty_thousand_points_make_a_ball) {
    test_random random = {4};
    for (uint32_t i = 0; i < MOST_POINTS; i++) {
        cloud[i] = random_direction(&random);
    }
    phys_hull *hull = checked_hull(MOST_POINTS, 2e-4f);
    cr_assert_float_eq(hull->mass.volume, 4 * PHYS_PI / 3, 0.01);
    cr_assert_float_eq(hull->mass.inertia.x.x, 0.4, 0.001);
    phys_hull_release(hull);
}

Test(hull, a_floor_may_be_a_kilometre_wide_and_a_centimetre_thick) {
    phys_hull *hull = checked_hull(fill_lattice(3, vec3_make(500, 0.005f, 500), POSE_IDENTITY), 0);
    cr_assert_eq(hull->face_count, 6);
    phys_hull_release(hull);
}

Test(hull, flat_clouds_and_bad_input_are_refused) {
    test_random random = {5};
    phys_pose pose = {{1, 2, 3}, random_rotation(&random)};
    const phys_vec3 flat[] = {{1, 0, 1}, {1, 0, 0}, {0, 0, 0}};
    for (int i = 0; i < 3; i++) {
        cr_assert_eq(status_of(def_of_cloud(fill_lattice(4, flat[i], pose))),
                     PHYS_ERROR_DEGENERATE);
    }
    phys_hull_def def = def_of_cloud(fill_lattice(2, vec3_splat(1), pose));
    cr_assert_eq(status_of(def_of_cloud(3)), PHYS_ERROR_DEGENERATE);
    cr_assert_eq(status_of(def_of_cloud(0)), PHYS_ERROR_DEGENERATE);
    cr_assert_eq(phys_hull_create(&def, NULL), PHYS_ERROR_INVALID);
    const float bad_scales[] = {0, NAN, 1e7f};
    for (int i = 0; i < 3; i++) {
        def.scale.y = bad_scales[i];
        cr_assert_eq(status_of(def), PHYS_ERROR_INVALID);
    }
    cloud[5].z = NAN;
    cr_assert_eq(status_of(def_of_cloud(8)), PHYS_ERROR_INVALID);
}

Test(hull, its_source_makes_it_again_and_its_surface_faces_out) {
    test_random random = {6};
    for (int i = 0; i < 50; i++) {
        cloud[i] = random_vec3(&random, -1, 1);
    }
    phys_hull_def def = def_of_cloud(50);
    def.scale = vec3_make(-2, 0.3f, 1);
    phys_hull *first = NULL, *second = NULL;
    cr_assert_eq(phys_hull_create(&def, &first), PHYS_OK);
    memset(cloud, 0, sizeof cloud);
    def = phys_hull_source(first);
    cr_assert_eq(phys_hull_create(&def, &second), PHYS_OK);
    cr_assert_eq(first->face_count, second->face_count);
    cr_assert_arr_eq(first->faces, second->faces, first->face_count * sizeof *first->faces);

    phys_mesh_def surface = phys_hull_surface(first);
    for (const uint32_t *at = surface.indices; at < surface.indices + 3 * surface.triangle_count;
         at += 3) {
        phys_vec3 a = vec3_sub(surface.vertices[at[0]], first->mass.centre);
        phys_vec3 b = vec3_sub(surface.vertices[at[1]], first->mass.centre);
        phys_vec3 c = vec3_sub(surface.vertices[at[2]], first->mass.centre);
        cr_assert_gt(vec3_dot(a, vec3_cross(b, c)), 0);
    }
    phys_hull_release(first);
    phys_hull_release(second);
}

Test(hull, any_allocation_may_fail_and_the_last_reference_frees) {
    phys_hull_def def = def_of_cloud(fill_lattice(5, vec3_splat(1), POSE_IDENTITY));
    test_memory memory = {0};
    phys_hull *hull = NULL;
    for (size_t fail_at = 1; !hull; fail_at++) {
        cr_assert_eq(memory.blocks, 0);
        memory = (test_memory){.fail_at = fail_at};
        def.allocator = test_allocator(&memory);
        phys_status status = phys_hull_create(&def, &hull);
        cr_assert_eq(status, memory.failures ? PHYS_ERROR_MEMORY : PHYS_OK);
    }
    phys_shape shape = phys_shape_hull(hull);
    phys_shape_retain(&shape);
    phys_hull_release(hull);
    cr_assert_eq(memory.blocks, 1);
    phys_shape_release(&shape);
    cr_assert_eq(memory.blocks, 0);
}
