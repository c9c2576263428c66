// Tapered shapes: their rays, and how they stand and roll in a world.
#include "any_shape.h"
#include "any_taper.h"
#include "physsim/physsim.h"

#include <criterion/criterion.h>

// The signed distance is convex along a ray, so a miss is proved by its least value.
static float least_distance(const phys_shape *shape, phys_pose pose, phys_ray ray) {
    float low = 0, high = ray.max_distance, least = 0;
    for (int i = 0; i < 30; i++) {
        float near = low + (high - low) / 3, far = high - (high - low) / 3;
        least = distance_to_point(shape, pose, vec3_add_scaled(ray.origin, ray.direction, near));
        if (least <
            distance_to_point(shape, pose, vec3_add_scaled(ray.origin, ray.direction, far))) {
            high = far;
        } else {
            low = near;
        }
    }
    return least;
}

Test(taper, rays_agree_with_the_distance) {
    test_random random = {1};
    int hits = 0;
    for (int trial = 0; trial < 3000; trial++) {
        phys_vec3 size = random_vec3(&random, 0.1f, 1);
        phys_shape shape = any_taper(trial % 2 ? phys_shape_capsule(size.x, size.y)
                                               : phys_shape_cylinder(size.x, size.y),
                                     random_float(&random, 0, 0.5f));
        phys_pose pose = any_pose(&random, 0.3f);
        phys_vec3 direction = trial % 5 ? random_direction(&random) : vec3_make(0, -1, 0);
        phys_ray ray = {vec3_add_scaled(random_vec3(&random, -0.7f, 0.7f), direction, -5),
                        direction, 10};
        phys_shape_hit hit;
        if (!phys_shape_raycast(&shape, pose, ray, &hit)) {
            cr_expect_gt(least_distance(&shape, pose, ray), -1e-5f, "trial %d", trial);
            continue;
        }
        hits++;
        phys_vec3 lifted = vec3_add_scaled(hit.point, hit.normal, 0.5f);
        cr_expect(fabsf(distance_to_point(&shape, pose, hit.point)) < 1e-5f &&
                      fabsf(distance_to_point(&shape, pose, lifted) - 0.5f) < 1e-5f &&
                      vec3_dot(hit.normal, direction) < 0,
                  "trial %d", trial);
    }
    cr_assert_gt(hits, 1000);
}

Test(taper, a_ray_may_meet_the_apex_or_run_parallel_to_the_side) {
    phys_shape cone = phys_shape_tapered_cylinder(1, 0, 0.5f);
    const struct {
        phys_ray ray;
        phys_vec3 point;
    } cases[] = {{{{0, 3, 0}, {0, -1, 0}, 9}, {0, 0.5f, 0}},
                 {{{0, -3, 0}, {0, 1, 0}, 9}, {0, -0.5f, 0}},
                 {{{-2, 2, 0}, {1, -1, 0}, 9}, {-0.25f, 0.25f, 0}},
                 {{{2, -2, 0}, {-1, 1, 0}, 9}, {0.5f, -0.5f, 0}}};
    phys_shape_hit hit;
    for (int i = 0; i < 4; i++) {
        cr_assert(phys_shape_raycast(&cone, POSE_IDENTITY, cases[i].ray, &hit), "case %d", i);
        cr_assert_lt(vec3_distance(hit.point, cases[i].point), 1e-6f, "case %d", i);
    }
    const phys_ray misses[] = {
        {{-2, 3, 0}, {1, -1, 0}, 9}, {{-2, 1, 0}, {1, 0, 0}, 9}, {{0, 0, 0}, {0, 1, 0}, 9}};
    for (int i = 0; i < 3; i++) {
        cr_assert_not(phys_shape_raycast(&cone, POSE_IDENTITY, misses[i], &hit), "case %d", i);
    }
}

typedef struct stage {
    phys_world *world;
    phys_body_id body;
} stage;

static phys_body_id add_body(phys_world *world, phys_body_type type, phys_shape shape,
                             phys_pose pose) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = shape;
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = pose.position;
    def.rotation = pose.rotation;
    def.linear_damping = def.angular_damping = 0;
    def.colliders = &collider;
    def.collider_count = 1;
    phys_body_id body;
    cr_assert_eq(phys_body_create(world, &def, &body), PHYS_OK);
    return body;
}

enum { FLOORS = 3 };

// A shape, turned about z, that is `drop` over a box, a mesh or the cap of a frustum.
static stage stage_of(int floor_kind, phys_shape shape, float turn, float drop) {
    phys_world_def def = phys_world_def_default();
    stage s;
    cr_assert_eq(phys_world_create(&def, &s.world), PHYS_OK);
    phys_shape floor = floor_kind == 0   ? phys_shape_box(vec3_make(8, 1, 8))
                       : floor_kind == 1 ? level_sheet(32, 0.5f)
                                         : phys_shape_tapered_cylinder(9, 8, 1);
    add_body(s.world, PHYS_BODY_STATIC, floor, pose_at(0, floor_kind == 1 ? 0 : -1, 0));
    phys_shape_release(&floor);
    phys_pose pose = {.rotation = phys_quat_from_turn(vec3_make(0, 0, turn))};
    pose.position.y =
        phys_shape_height(&shape, quat_unrotate(pose.rotation, vec3_make(0, -1, 0))) + drop;
    s.body = add_body(s.world, PHYS_BODY_DYNAMIC, shape, pose);
    return s;
}

static phys_body_state after(const stage *s, int steps) {
    for (int i = 0; i < steps; i++) {
        cr_assert_eq(phys_world_step(s->world), PHYS_OK);
    }
    phys_body_state state;
    cr_assert_eq(phys_body_get_state(s->world, s->body, &state), PHYS_OK);
    return state;
}

Test(taper, each_comes_to_rest_on_its_base_or_its_side) {
    const struct {
        phys_shape shape;
        float turn, axis_y, height;
    } cases[] = {
        {phys_shape_tapered_cylinder(0.5f, 0, 0.5f), 0.2f, 1, 0.5f},
        {phys_shape_tapered_cylinder(0.3f, 0.4f, 0.2f), 0.1f, 1, 0.2f},
        // A 3-4-5 cone, whose origin is then half of 4/5 of its radius up.
        {phys_shape_tapered_cylinder(0.3f, 0, 0.2f), 2.3f, -0.6f, 0.12f},
        {phys_shape_tapered_capsule(0.3f, 0.1f, 0.5f), 1.2f, -0.2f, 0.2f},
        {phys_shape_tapered_capsule(0, 0.3f, 0.5f), 1.5f, 0.3f, 0.15f},
    };
    for (int i = 0; i < 5 * FLOORS; i++) {
        stage s = stage_of(i / 5, cases[i % 5].shape, cases[i % 5].turn, 0.1f);
        phys_body_state state = after(&s, 240);
        float axis_y = quat_rotate(state.rotation, vec3_make(0, 1, 0)).y;
        cr_expect(state.asleep, "case %d", i);
        cr_expect_float_eq(axis_y, cases[i % 5].axis_y, 2e-3, "case %d", i);
        cr_expect_float_eq(state.position.y, cases[i % 5].height, 1e-3, "case %d", i);
        phys_world_destroy(s.world);
    }
}

// It turns about the line on which it lies. That line goes round the apex at w tan(half angle).
Test(taper, a_cone_rolls_round_its_apex_and_keeps_its_speed) {
    const float slope = 0.25f, spin = 3, half_angle = atanf(slope);
    phys_shape cone = phys_shape_tapered_cylinder(slope, 0, 0.5f);
    for (int floor_kind = 0; floor_kind < FLOORS; floor_kind++) {
        stage s = stage_of(floor_kind, cone, PHYS_PI / 2 + half_angle, 0);
        phys_body_state state = after(&s, 10);
        const phys_vec3 tip = {0, 0.5f, 0};
        phys_vec3 apex = pose_apply((phys_pose){state.position, state.rotation}, tip);
        phys_body_set_velocity(s.world, s.body, vec3_make(0, 0, spin * 0.75f * sinf(half_angle)),
                               vec3_make(spin, 0, 0));
        state = after(&s, 180);
        phys_vec3 moved = pose_apply((phys_pose){state.position, state.rotation}, tip);
        phys_vec3 arm = vec3_sub(state.position, moved);
        cr_expect_lt(vec3_distance(moved, apex), 0.01f, "floor %d: %g", floor_kind,
                     vec3_distance(moved, apex));
        cr_expect_float_eq(vec3_length(state.angular_velocity), spin, 0.02f * spin, "floor %d: %g",
                           floor_kind, vec3_length(state.angular_velocity));
        cr_expect_float_eq(atan2f(arm.z, arm.x), 3 * spin * slope, 0.03, "floor %d: %g", floor_kind,
                           atan2f(arm.z, arm.x));
        phys_world_destroy(s.world);
    }
}

Test(taper, a_fast_cone_does_not_pass_tip_first_through_a_floor) {
    for (int floor_kind = 0; floor_kind < FLOORS; floor_kind++) {
        stage s = stage_of(floor_kind, phys_shape_tapered_cylinder(0, 0.05f, 0.1f), 0, 2);
        phys_body_set_velocity(s.world, s.body, vec3_make(0, -200, 0), VEC3_ZERO);
        for (int step = 0; step < 10; step++) {
            cr_assert_gt(after(&s, 1).position.y, 0.02f, "floor %d", floor_kind);
        }
        phys_world_destroy(s.world);
    }
}
