#include "shape/shape.h"
#include "support/random.h"

#include <criterion/criterion.h>

enum { RING = 100, LEVELS = 50 };

// A hull of many points on a primitive's surface: a slow twin that shares none of its formulas.
static phys_hull *hull_like(const phys_shape *shape) {
    static phys_vec3 points[RING * LEVELS];
    float taper =
        shape->type == PHYS_SHAPE_CAPSULE ? shape->round.radius - phys_shape_radius_top(shape) : 0;
    float side = taper == 0 ? 0 : taper / (2 * shape->round.half_height);
    for (int i = 0; i < RING * LEVELS; i++) {
        int level = i / RING;
        float around = 2 * PHYS_PI * (float)(i % RING) / RING;
        float down = PHYS_PI * (float)level / (LEVELS - 1), end = cosf(down) > side ? 1 : -1;
        phys_vec3 point = {cosf(around), 0, sinf(around)};
        if (shape->type == PHYS_SHAPE_BOX) {
            point = vec3_make(copysignf(1, point.x), end, copysignf(1, point.z));
            points[i] = vec3_mul(point, shape->half_extents);
            continue;
        }
        if (shape->type != PHYS_SHAPE_CYLINDER) {
            point = vec3_make(point.x * sinf(down), cosf(down), point.z * sinf(down));
        }
        points[i] = vec3_scale(point, end > 0 ? phys_shape_radius_top(shape) : shape->round.radius);
        points[i].y += end * shape->round.half_height;
    }
    phys_hull_def def = phys_hull_def_default();
    def.points = points;
    def.point_count = RING * LEVELS;
    phys_hull *hull = NULL;
    cr_assert_eq(phys_hull_create(&def, &hull), PHYS_OK);
    return hull;
}

Test(shape, primitives_measure_as_hulls_of_their_surfaces_do) {
    const phys_shape shapes[] = {phys_shape_sphere(0.7f),
                                 phys_shape_capsule(0.4f, 0.9f),
                                 phys_shape_cylinder(0.8f, 0.3f),
                                 phys_shape_box(vec3_make(0.2f, 0.5f, 1)),
                                 phys_shape_tapered_cylinder(0.3f, 0.8f, 0.5f),
                                 phys_shape_tapered_capsule(0.6f, 0.3f, 0.8f)};
    test_random random = {1};
    for (const phys_shape *shape = shapes; shape < shapes + 6; shape++) {
        phys_shape twin = phys_shape_hull(hull_like(shape));
        phys_shape_mass mass = phys_shape_mass_of(shape), wanted = phys_shape_mass_of(&twin);
        cr_assert_float_eq(mass.volume / wanted.volume, 1, 0.004);
        cr_assert_float_eq(mass.inertia.x.x / wanted.inertia.x.x, 1, 0.004);
        cr_assert_float_eq(mass.inertia.y.y / wanted.inertia.y.y, 1, 0.004);
        cr_assert_float_eq(mass.inertia.z.z / wanted.inertia.z.z, 1, 0.004);
        cr_assert_float_eq(phys_shape_balls_of(shape).inner, phys_shape_balls_of(&twin).inner,
                           2e-3);
        cr_assert_float_eq(phys_shape_balls_of(shape).outer, phys_shape_balls_of(&twin).outer,
                           2e-3);
        for (int trial = 0; trial < 50; trial++) {
            phys_pose pose = {{3, -2, 1}, random_rotation(&random)};
            phys_aabb box = phys_shape_bounds(shape, pose),
                      twin_box = phys_shape_bounds(&twin, pose);
            cr_assert(aabb_contains(aabb_grow(box, 1e-5f), twin_box));
            cr_assert(aabb_contains(aabb_grow(twin_box, 2e-3f), box));
            phys_vec3 up = random_direction(&random);
            cr_assert_float_eq(phys_shape_height(shape, up), phys_shape_height(&twin, up), 2e-3);
        }
        phys_shape_release(&twin);
    }
}

Test(shape, a_cone_and_a_tapered_capsule_have_their_true_masses) {
    phys_shape cone = phys_shape_tapered_cylinder(2, 0, 1.5f);
    phys_shape_mass mass = phys_shape_mass_of(&cone);
    cr_assert_float_eq(mass.volume, 4 * PHYS_PI, 1e-5);
    cr_assert_float_eq(mass.centre.y, -0.75, 1e-6);
    cr_assert_float_eq(mass.inertia.y.y, 0.3 * 4, 1e-6);
    cr_assert_float_eq(mass.inertia.x.x, 3.0 / 20 * 4 + 3.0 / 80 * 9, 1e-6);

    phys_shape swallowed = phys_shape_tapered_capsule(0.1f, 1, 0.25f);
    mass = phys_shape_mass_of(&swallowed);
    cr_assert_float_eq(mass.volume, 4 * PHYS_PI / 3, 1e-5);
    cr_assert_float_eq(mass.centre.y, 0.25, 1e-6);
    cr_assert_float_eq(mass.inertia.z.z, 0.4, 1e-6);
}

Test(shape, only_one_end_may_be_a_point_and_only_if_asked_for) {
    const phys_shape bad[] = {
        phys_shape_tapered_cylinder(0, 0, 1), phys_shape_tapered_capsule(1, -1, 1),
        phys_shape_tapered_capsule(1, NAN, 1), phys_shape_tapered_cylinder(NAN, 1, 1)};
    for (int i = 0; i < 4; i++) {
        cr_assert_not(phys_shape_is_valid(&bad[i]));
    }
    phys_shape by_hand = {.type = PHYS_SHAPE_CYLINDER, .round = {.radius = 1, .half_height = 1}};
    cr_assert_float_eq(phys_shape_mass_of(&by_hand).volume, 2 * PHYS_PI, 1e-5);
}

Test(shape, sizes_must_be_positive_and_in_range) {
    const float sizes[] = {0.01f, PHYS_MAX_LENGTH, 0, -1, NAN, INFINITY, 2 * PHYS_MAX_LENGTH};
    for (int i = 0; i < 7; i++) {
        const phys_shape shapes[] = {phys_shape_sphere(sizes[i]), phys_shape_capsule(1, sizes[i]),
                                     phys_shape_cylinder(sizes[i], 1),
                                     phys_shape_box(vec3_make(1, 1, sizes[i]))};
        for (int s = 0; s < 4; s++) {
            cr_assert_eq(phys_shape_is_valid(&shapes[s]), i < 2);
        }
    }
    const phys_shape bad[] = {
        phys_shape_hull(NULL), phys_shape_mesh(NULL, vec3_splat(1)), {.type = (phys_shape_type)7}};
    for (int i = 0; i < 3; i++) {
        cr_assert_not(phys_shape_is_valid(&bad[i]));
    }
}
