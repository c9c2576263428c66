#include "collide/manifold_solid.h"
#include "manifold_fixture.h"

// GJK and EPA are the slow and general reference.
Test(manifold_hull_segment, most_that_are_close_are_settled_without_a_search) {
    enum { TRIALS = 1200 };
    const float gaps[] = {0.01f, 5e-5f, 0, -1e-4f};
    test_random random = {1};
    int settled = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        float radius = trial / 4 % 2 ? 1e-6f : 0.02f;
        posed hull = {any_convex(&random, PHYS_SHAPE_HULL, 0.5f),
                      {random_vec3(&random, -1, 1), any_rotation(&random)}};
        posed rod = {phys_shape_capsule(radius, random_float(&random, 0.02f, 0.3f)),
                     {vec3_add(hull.pose.position, random_vec3(&random, -0.2f, 0.2f)),
                      any_rotation(&random)}};
        bring_to(&hull, &rod, gaps[trial % 4]);
        phys_solid a, b;
        solid_place(&a, &hull.shape, hull.pose);
        solid_place(&b, &rod.shape, rod.pose);
        phys_nearest quick;
        if (phys_hull_segment_nearest(&a, &b, MARGIN, &quick)) {
            phys_vec3 on_hull = vec3_add_scaled(quick.on_b, quick.normal, -quick.distance);
            cr_assert_float_eq(quick.distance, closest_of(&hull, &rod).distance, 3e-5f, "trial %d",
                               trial);
            cr_assert_lt(distance_from_surface(&hull, on_hull), 3e-5f, "trial %d", trial);
            cr_assert_lt(distance_from_surface(&rod, quick.on_b), 3e-5f, "trial %d", trial);
            settled++;
        }
        phys_shape_release(&hull.shape);
    }
    cr_assert_gt(settled, 2 * TRIALS / 3, "%d", settled);
}
