// A cylinder's manifolds against the geometry of a circle, at every bearing.
#include "collide/gjk.h"
#include "manifold_fixture.h"

enum { BEARINGS = 97 };

static const float radii[] = {0.01f, 0.15f, 2};
static const float tilts[] = {1e-4f, 1e-3f, 1e-2f, 0.1f, 0.7f, 0.9f, 1.5f};

static phys_vec3 bearing(int index) {
    float angle = 2 * PHYS_PI * (float)index / BEARINGS;
    return vec3_make(cosf(angle), 0, sinf(angle));
}

// Turns the y axis toward a level direction, after a spin about that axis.
static phys_quat leaning(phys_vec3 toward, float tilt, float spin) {
    return quat_mul(phys_quat_from_turn(vec3_scale(vec3_cross(UP, toward), tilt)),
                    phys_quat_from_turn(vec3_scale(UP, spin)));
}

static phys_manifold_point deepest_of(const phys_manifold *manifold) {
    phys_manifold_point deepest = manifold->points[0];
    for (uint32_t i = 1; i < manifold->point_count; i++) {
        deepest =
            manifold->points[i].separation < deepest.separation ? manifold->points[i] : deepest;
    }
    return deepest;
}

// Four triangles whose shared edges run under the disc.
static phys_shape fan(void) {
    static const phys_vec3 vertices[] = {
        {0.003f, 0, 0.002f}, {-5, 0, -5}, {5, 0, -5}, {5, 0, 5}, {-5, 0, 5}};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1};
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = vertices;
    def.vertex_count = 5;
    def.indices = indices;
    def.triangle_count = 4;
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_mesh_create(&def, &mesh), PHYS_OK);
    return phys_shape_mesh(mesh, vec3_splat(1));
}

static void roll_round(const posed *floor, float radius, float tilt) {
    float half = radius / 5, rise = radius * sinf(tilt);
    phys_manifold_cache cache = {{0}};
    for (int i = 0; i < BEARINGS && rise > 2e-5f; i++) {
        posed disc =
            posed_at(phys_shape_cylinder(radius, half), 0, rise + half * cosf(tilt) + RESTING, 0);
        disc.pose.rotation = leaning(bearing(i), tilt, 0.3f * (float)i);
        phys_manifolds manifolds = manifolds_with(floor, &disc, &cache);
        cr_assert(is_one_manifold(&manifolds, UP, RESTING));
        phys_vec3 lowest = vec3_scale(bearing(i), radius * cosf(tilt) - half * sinf(tilt));
        lowest.y = RESTING;
        float error = vec3_distance(deepest_of(&manifolds.items[0]).position, lowest);
        cr_assert_lt(error, 0.02f * radius, "floor %d, radius %g, tilt %g, bearing %d: %g m off",
                     floor->shape.type, radius, tilt, i, error);
        if (2 * rise < MARGIN / 2) {
            phys_vec3 across = aabb_half_extents(span_of(&manifolds.items[0]));
            cr_assert(tilt > 0.1f || float_min(across.x, across.z) > 0.5f * radius,
                      "the far side is not held");
        }
    }
}

Test(manifold_cylinder, a_tilted_rim_touches_at_its_lowest_point) {
    static const phys_vec3 wedge[] = {{-9, 0, -9}, {9, 0, -9}, {0, 0, 9}, {0, -3, 0}};
    posed floors[] = {posed_at(phys_shape_box(vec3_make(100, 1, 100)), 0, -1, 0),
                      posed_at(phys_shape_cylinder(3, 1), 0, -1, 0),
                      posed_at(hull_of(wedge, 4), 0, 0, 0), posed_at(fan(), 0, 0, 0)};
    for (size_t f = 0; f < sizeof floors / sizeof *floors; f++) {
        for (size_t r = 0; r < sizeof radii / sizeof *radii; r++) {
            for (size_t t = 0; t < sizeof tilts / sizeof *tilts; t++) {
                roll_round(&floors[f], radii[r], tilts[t]);
            }
        }
        phys_shape_release(&floors[f].shape);
    }
}

Test(manifold_cylinder, a_face_that_leans_on_a_rim_touches_its_highest_point) {
    posed under = posed_at(phys_shape_cylinder(0.15f, 0.03f), 0, -0.03f, 0);
    const phys_shape lids[] = {phys_shape_cylinder(0.15f, 0.03f),
                               phys_shape_box(vec3_make(0.1f, 0.03f, 0.1f))};
    for (int kind = 0; kind < 2; kind++) {
        for (size_t t = 1; t < 5; t++) {
            phys_manifold_cache cache = {{0}};
            for (int i = 0; i < BEARINGS; i++) {
                posed lid = {lids[kind],
                             {VEC3_ZERO, leaning(bearing(i), tilts[t], 0.3f * (float)i)}};
                phys_vec3 normal = quat_rotate(lid.pose.rotation, UP),
                          rim = vec3_scale(bearing(i), 0.15f);
                lid.pose.position =
                    vec3_add(vec3_add_scaled(rim, normal, 0.03f + RESTING),
                             quat_rotate(lid.pose.rotation, vec3_make(0.05f, 0, 0)));
                phys_manifolds manifolds = manifolds_with(&under, &lid, &cache);
                cr_assert(is_one_manifold(&manifolds, normal, RESTING));
                float error = vec3_distance(deepest_of(&manifolds.items[0]).position, rim);
                cr_assert_lt(error, 1e-3f, "lid %d, tilt %g, bearing %d: %g m off", kind, tilts[t],
                             i, error);
            }
        }
    }
}

Test(manifold_cylinder, a_cap_holds_things_right_up_to_its_rim) {
    posed table = posed_at(phys_shape_cylinder(10, 0.5f), 0, -0.5f, 0);
    for (int i = 0; i < BEARINGS; i++) {
        phys_vec3 out = bearing(i);
        phys_quat facing = phys_quat_from_turn(vec3_scale(UP, -2 * PHYS_PI * (float)i / BEARINGS));
        // Wholly on the cap, and then with a quarter of its width over the rim.
        for (int overhangs = 0; overhangs < 2; overhangs++) {
            float from_axis = overhangs ? 9.975f : 9.94f;
            posed crate = {
                phys_shape_box(vec3_splat(0.05f)),
                {vec3_add_scaled(vec3_scale(out, from_axis), UP, 0.05f + RESTING), facing}};
            phys_manifolds manifolds = manifolds_of(&table, &crate);
            cr_assert(is_one_manifold(&manifolds, UP, RESTING));
            const phys_manifold *manifold = &manifolds.items[0];
            cr_assert_eq(manifold->point_count, 4);
            int outer = 0;
            for (uint32_t j = 0; j < 4; j++) {
                float reach = vec3_dot(manifold->points[j].position, out);
                outer += fabsf(reach - float_min(from_axis + 0.05f, 10)) < 1e-3f;
            }
            cr_assert_eq(outer, 2, "bearing %d", i);
        }
    }
}

Test(manifold_cylinder, one_that_stands_on_a_slope_is_held_where_it_would_tip) {
    for (int i = 0; i < BEARINGS; i++) {
        phys_quat slope = leaning(bearing(i), 0.4f, 0);
        phys_vec3 normal = quat_rotate(slope, UP), downhill = quat_rotate(slope, bearing(i));
        posed ramp = {phys_shape_box(vec3_make(5, 1, 5)), {vec3_negate(normal), slope}};
        posed can = {phys_shape_cylinder(0.05f, 0.1f),
                     {vec3_scale(normal, 0.1f + RESTING), leaning(bearing(i), 0.4f, (float)i)}};
        phys_manifolds manifolds = manifolds_of(&ramp, &can);
        cr_assert(is_one_manifold(&manifolds, normal, RESTING));
        float farthest = 0;
        for (uint32_t j = 0; j < manifolds.items[0].point_count; j++) {
            farthest =
                float_max(farthest, vec3_dot(manifolds.items[0].points[j].position, downhill));
        }
        cr_assert_float_eq(farthest, 0.05f, 1e-5f, "bearing %d", i);
    }
}

// GJK and EPA are the slow and general reference.
Test(manifold_cylinder, another_or_a_segment_is_nearly_always_settled_without_a_search) {
    enum { TRIALS = 600 };
    test_random random = {1};
    int settled = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        posed pair[2];
        for (int i = 0; i < 2; i++) {
            pair[i].shape =
                phys_shape_cylinder(random_float(&random, 0.1f, 1), random_float(&random, 0.1f, 1));
            pair[i].pose = (phys_pose){random_vec3(&random, -1, 1), any_rotation(&random)};
        }
        if (trial % 4 == 0) {
            pair[1].shape = phys_shape_capsule(1e-6f, pair[1].shape.round.half_height);
        }
        bring_to(&pair[0], &pair[1], trial % 3 == 0 ? 0.01f : trial % 3 == 1 ? RESTING : -3e-3f);
        phys_convex a = convex_of_shape(&pair[0].shape, pair[0].pose);
        phys_convex b = convex_of_shape(&pair[1].shape, pair[1].pose);
        phys_separation quick, slow;
        if (phys_closed_form_separation(&a, &b, &quick)) {
            phys_gjk(&a, &b, DBL_MAX, NULL, &slow);
            cr_assert_float_eq(quick.distance, slow.distance, 1e-6, "trial %d", trial);
            cr_assert_lt(distance_from_surface(&pair[0], wide3_narrow(quick.on_a)), 1e-5f,
                         "trial %d", trial);
            cr_assert_lt(distance_from_surface(&pair[1], wide3_narrow(quick.on_b)), 1e-5f,
                         "trial %d", trial);
            settled++;
        }
    }
    cr_assert_gt(settled, TRIALS - TRIALS / 10, "%d", settled);
}
