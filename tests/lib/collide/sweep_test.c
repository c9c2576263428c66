#include "any_shape.h"

#include <criterion/criterion.h>

static bool sweep(const phys_shape *target, phys_pose pose, const phys_shape *probe,
                  phys_pose start, phys_vec3 direction, phys_shape_hit *hit) {
    phys_ray path = {start.position, direction, INFINITY};
    return phys_shape_sweep(target, pose, probe, start.rotation, path, hit);
}

static phys_pose moved(phys_pose pose, phys_vec3 direction, float distance) {
    return (phys_pose){vec3_add_scaled(pose.position, direction, distance), pose.rotation};
}

// A pose at which the shape's lowest point is `gap` above y = 0.
static phys_pose above_ground(test_random *random, const phys_shape *shape, float spread,
                              float gap) {
    phys_pose pose = any_pose(random, spread);
    pose.position.y =
        phys_shape_height(shape, quat_unrotate(pose.rotation, vec3_make(0, -1, 0))) + gap;
    return pose;
}

Test(sweep, it_stops_where_the_shapes_first_touch) {
    test_random random = {1};
    int hits = 0;
    for (int trial = 0; trial < 3500; trial++) {
        phys_shape target = any_shape(&random, trial % SHAPE_TYPES, 1);
        phys_shape probe = any_shape(&random, trial / SHAPE_TYPES % CONVEX_TYPES, 1);
        phys_pose pose = any_pose(&random, 0.5f);
        phys_vec3 direction = trial % 3 ? random_direction(&random) : vec3_make(0, -1, 0);
        phys_pose start = moved(any_pose(&random, 0.5f), direction, -6);
        phys_shape_hit hit = {.distance = 12}, again;
        if (sweep(&target, pose, &probe, start, direction, &hit)) {
            phys_pose stop = moved(start, direction, hit.distance);
            float error = fabsf(closest_of(&target, pose, &probe, stop).distance) +
                          fabsf(distance_to_point(&target, pose, hit.point)) +
                          fabsf(distance_to_point(&probe, stop, hit.point));
            phys_vec3 back = vec3_negate(hit.normal);
            float tilt = phys_shape_height(&probe, quat_unrotate(stop.rotation, back)) -
                         vec3_dot(back, vec3_sub(hit.point, stop.position));
            cr_expect(error < 1e-4f && fabsf(tilt) < 1e-5f && vec3_dot(back, direction) > 0,
                      "trial %d: %g, %g", trial, error, tilt);
            phys_ray path = {start.position, direction, hit.distance};
            cr_expect(phys_shape_sweep(&target, pose, &probe, start.rotation, path, &again) &&
                          memcmp(&hit, &again, sizeof hit) == 0,
                      "trial %d", trial);
            path.max_distance = nextafterf(hit.distance, 0);
            cr_expect_not(phys_shape_sweep(&target, pose, &probe, start.rotation, path, &again));
            hits++;
        }
        // The probe is clear for as far as it is from the target, so this misses nothing deep.
        float least = 1, at = 0;
        while (at < hit.distance) {
            float gap = closest_of(&target, pose, &probe, moved(start, direction, at)).distance;
            least = float_min(least, gap);
            at += float_max(gap, 0.01f);
        }
        cr_expect_gt(least, -1e-4f, "trial %d: %g", trial, least);
        phys_shape_release(&target);
        phys_shape_release(&probe);
    }
    cr_assert(hits > 2000 && hits < 3400, "%d", hits);
}

Test(sweep, from_an_overlap_it_hits_only_if_it_moves_deeper) {
    test_random random = {2};
    for (int trial = 0; trial < 2500; trial++) {
        phys_shape target = any_shape(&random, trial % CONVEX_TYPES, 1);
        phys_shape probe = any_shape(&random, trial / CONVEX_TYPES % CONVEX_TYPES, 1);
        phys_pose pose = any_pose(&random, 0.3f), start = any_pose(&random, 0.3f);
        phys_vec3 direction = random_direction(&random);
        float now = closest_of(&target, pose, &probe, start).distance;
        float ahead = closest_of(&target, pose, &probe, moved(start, direction, 0.002f)).distance;
        float behind = closest_of(&target, pose, &probe, moved(start, direction, -0.002f)).distance;
        phys_shape_hit hit;
        bool found = sweep(&target, pose, &probe, start, direction, &hit);
        if (now < 0 && ahead < now - 1e-4f) {
            cr_expect(found && hit.distance == 0, "trial %d", trial);
        } else if (now < 0 && behind < now - 1e-5f) {
            cr_expect_not(found, "trial %d", trial);
        }
        phys_shape_release(&target);
        phys_shape_release(&probe);
    }
}

Test(sweep, a_resting_shape_slides_over_seams_but_cannot_sink) {
    test_random random = {3};
    phys_shape sheet = level_sheet(8, 1), tile = phys_shape_box(vec3_splat(0.5f));
    for (int trial = 0; trial < 1500; trial++) {
        phys_shape probe = any_shape(&random, trial % CONVEX_TYPES, 0.5f);
        phys_pose ramp = trial % 2 ? any_pose(&random, 20) : POSE_IDENTITY;
        phys_pose start = pose_mul(ramp, above_ground(&random, &probe, 1, 0));
        phys_vec3 level = trial % 3 ? random_direction(&random) : vec3_make(1, 0, 0);
        level = vec3_direction(vec3_make(level.x, 0, level.z));
        phys_vec3 along = quat_rotate(ramp.rotation, level);
        phys_vec3 up = quat_rotate(ramp.rotation, vec3_make(0, 1, 0));
        phys_shape_hit hit;
        bool caught = sweep(&sheet, ramp, &probe, start, along, &hit) ||
                      sweep(&sheet, ramp, &probe, start, up, &hit);
        for (int i = 0; i < 16; i++) {
            int row = i / 4;
            phys_pose place = pose_at((float)(i % 4) - 1.5f, -0.5f, (float)row - 1.5f);
            caught = caught || sweep(&tile, pose_mul(ramp, place), &probe, start, along, &hit);
        }
        cr_expect_not(caught, "trial %d", trial);
        cr_expect(sweep(&sheet, ramp, &probe, start, vec3_sub(along, up), &hit) &&
                      hit.distance < 1e-5f && vec3_dot(hit.normal, up) > 0.9999f,
                  "trial %d: %g %g", trial, hit.distance, vec3_dot(hit.normal, up));
        phys_shape_release(&probe);
    }
    phys_shape_release(&sheet);
}

Test(sweep, small_gaps_over_vast_floors_give_true_hits) {
    test_random random = {4};
    const phys_shape floors[] = {phys_shape_box(vec3_make(4000, 1, 4000)), level_sheet(2, 4000)};
    for (int trial = 0; trial < 3000; trial++) {
        phys_shape probe = any_shape(&random, trial % CONVEX_TYPES, trial % 3 ? 0.01f : 0.5f);
        float gap = random_float(&random, 0.001f, 0.01f);
        phys_pose start = above_ground(&random, &probe, 3000, gap);
        phys_vec3 direction = random_direction(&random);
        direction =
            vec3_direction(vec3_make(direction.x, -0.01f - fabsf(direction.y), direction.z));
        phys_shape_hit hit = {0};
        bool found = sweep(&floors[trial % 2], pose_at(0, trial % 2 ? 0 : -1, 0), &probe, start,
                           direction, &hit);
        cr_expect(found && fabsf(hit.distance * direction.y + gap) < 1e-6f &&
                      hit.normal.y > 0.999999f && fabsf(hit.point.y) < 1e-6f,
                  "trial %d: %g, %g", trial, hit.distance * direction.y + gap, hit.normal.y);
        phys_shape_release(&probe);
    }
    phys_shape_release(&floors[1]);
}

Test(sweep, bad_input_misses) {
    phys_shape ball = phys_shape_sphere(1), sheet = level_sheet(1, 1);
    phys_shape_hit hit;
    const phys_ray paths[] = {{{0, 5, 0}, {0, -1e30f, 0}, 3},
                              {{0, 5, 0}, {0, 0, 0}, 9},
                              {{0, 5, 0}, {0, -INFINITY, 0}, 9},
                              {{0, NAN, 0}, {0, -1, 0}, 9},
                              {{0, 5, 0}, {0, -1, 0}, NAN}};
    for (int i = 0; i < 5; i++) {
        cr_assert_eq(phys_shape_sweep(&ball, POSE_IDENTITY, &ball, QUAT_IDENTITY, paths[i], &hit),
                     i == 0);
    }
    cr_assert_not(sweep(&ball, POSE_IDENTITY, &sheet, pose_at(0, 5, 0), paths[0].direction, &hit));
    phys_shape_release(&sheet);
}
