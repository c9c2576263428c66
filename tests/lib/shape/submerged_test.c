#include "physsim/geometry.h"
#include "shape/submerged.h"
#include "support/random.h"

#include <criterion/criterion.h>

static const phys_vec3 UP = {0, 1, 0};

// Sums the wet lengths of a grid of rays along `up`, so it shares none of the formulas.
static phys_submerged by_rays(const phys_shape *shape, phys_vec3 up, float level) {
    enum { SIDE = 120 };
    const float reach = 1.6f, cell = 2 * reach / SIDE;
    phys_vec3 u = vec3_perpendicular(up), v = vec3_cross(up, u), moment = VEC3_ZERO;
    float volume = 0;
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            phys_vec3 at = vec3_add_scaled(vec3_scale(u, ((float)row + 0.5f) * cell - reach), v,
                                           ((float)column + 0.5f) * cell - reach);
            phys_ray rising = {vec3_add_scaled(at, up, -2), up, 4};
            phys_ray falling = {vec3_add_scaled(at, up, 2), vec3_negate(up), 4};
            phys_shape_hit low, high;
            if (phys_shape_raycast(shape, POSE_IDENTITY, rising, &low) &&
                phys_shape_raycast(shape, POSE_IDENTITY, falling, &high)) {
                float from = low.distance - 2, to = float_clamp(level, from, 2 - high.distance);
                float part = (to - from) * cell * cell;
                volume += part;
                moment = vec3_add_scaled(moment, vec3_add_scaled(at, up, (from + to) / 2), part);
            }
        }
    }
    return (phys_submerged){volume, vec3_scale(moment, 1 / volume)};
}

Test(submerged, every_solid_agrees_with_a_grid_of_rays) {
    const phys_vec3 points[] = {{-1, -1, 0}, {1, -0.8f, 0.6f}, {0.2f, -0.5f, -1}, {0, 1, 0.3f}};
    phys_hull_def hull_def = phys_hull_def_default();
    hull_def.points = points;
    hull_def.point_count = 4;
    phys_hull *hull = NULL;
    cr_assert_eq(phys_hull_create(&hull_def, &hull), PHYS_OK);
    phys_mesh_def mesh_def = phys_hull_surface(hull);
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_mesh_create(&mesh_def, &mesh), PHYS_OK);
    const phys_shape shapes[] = {phys_shape_sphere(0.9f),
                                 phys_shape_capsule(0.6f, 0.7f),
                                 phys_shape_box(vec3_make(0.5f, 0.9f, 0.7f)),
                                 phys_shape_cylinder(0.8f, 0.6f),
                                 phys_shape_tapered_cylinder(1, 0, 0.9f),
                                 phys_shape_tapered_cylinder(0.4f, 1, 0.5f),
                                 phys_shape_tapered_capsule(0.8f, 0.2f, 0.7f),
                                 phys_shape_tapered_capsule(0.1f, 1, 0.3f),
                                 phys_shape_hull(hull),
                                 phys_shape_mesh(mesh, vec3_make(-1, 0.9f, 1))};
    test_random random = {1};
    for (int trial = 0; trial < 30; trial++) {
        const phys_shape *shape = &shapes[trial % 10];
        phys_vec3 up = random_direction(&random);
        float level = trial < 10 ? 2 : random_float(&random, -0.2f, 0.5f);
        phys_submerged found = phys_shape_submerged(shape, up, level);
        phys_submerged wanted = by_rays(shape, up, level);
        cr_expect_float_eq(found.volume / wanted.volume, 1, 0.005, "trial %d", trial);
        cr_expect_lt(vec3_distance(found.centre, wanted.centre), 0.003f, "trial %d", trial);
        cr_expect_eq(phys_shape_submerged(shape, up, -2).volume, 0);
    }
    phys_hull_release(hull);
    phys_mesh_release(mesh);
}

Test(submerged, an_upright_cone_has_seven_eighths_in_its_lower_half) {
    phys_shape cone = phys_shape_tapered_cylinder(1, 0, 1.5f);
    phys_submerged lower = phys_shape_submerged(&cone, UP, 0);
    phys_submerged upper = phys_shape_submerged(&cone, vec3_negate(UP), 0);
    cr_assert_float_eq(lower.volume, PHYS_PI * 7 / 8, 1e-5);
    cr_assert_float_eq(upper.volume, PHYS_PI / 8, 1e-5);
    cr_assert_lt(vec3_distance(upper.centre, vec3_make(0, 1.5f / 4, 0)), 1e-5f);
}

Test(submerged, a_level_sheet_sinks_in_gradually) {
    phys_heightfield_def def = phys_heightfield_def_default();
    def.heights = (const float[]){0, 0, 0, 0};
    def.rows = def.columns = 2;
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_heightfield_create(&def, &mesh), PHYS_OK);
    phys_shape raft = phys_shape_mesh(mesh, vec3_make(2, 1, 3));
    for (int quarters = 0; quarters <= 4; quarters++) {
        float depth = SHELL_THICKNESS * (float)quarters / 4;
        cr_assert_float_eq(phys_shape_submerged(&raft, UP, depth - SHELL_THICKNESS / 2).volume,
                           6 * depth, 1e-6);
    }
    phys_mesh_release(mesh);
}
