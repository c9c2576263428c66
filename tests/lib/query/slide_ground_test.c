// Sliding over ground that stays still.
#include "slide_course.h"
#include "support/random.h"

enum { LEGS = 6 };

static const phys_vec3 forward = {2, -1, 0}, still = {0, -1, 0};

static float gradient_of(float degrees) { return tanf(degrees * PHYS_PI / 180); }

static void assert_at_rest(course *c, phys_vec3 velocity) {
    for (int frame = 0; frame < 10; frame++) {
        walk(c, velocity, 1);
        ASSERT_NEAR(*c, vec3_length(c->result.moved), 0, 0.0001f);
    }
}

Test(slide, seams_are_not_felt) {
    FOR_VARIANTS(c) {
        ADD_GROUND(&c, {-1, 0}, {0.5f, 0}, {0.7f, 0}, {1, 0}, {1.05f, 0}, {5, 0});
        c.def.step_height = 0;
        add_walker(&c, (phys_vec3){0, 0.005f, -0.5f});
        walk(&c, (phys_vec3){2, -1, 1}, 60);
        ASSERT_NEAR(c, vec3_distance(c.feet, (phys_vec3){2, 0.001f, 0.5f}), 0, 0.001f);
        ASSERT_COUNT(c, c.airborne + c.on_walls, 0);
    }
}

static void try_step(float height, float step_height, float speed) {
    FOR_VARIANTS(c) {
        ADD_GROUND(&c, {-1, 0}, {0.5f, 0}, {0.5f, height}, {30, height});
        c.def.step_height = step_height;
        add_walker(&c, VEC3_ZERO);
        int frames = 4 + (int)(60 / speed);
        walk(&c, (phys_vec3){speed, -1, 0}, frames);
        ASSERT_COUNT(c, c.airborne, 0);
        if (height <= step_height) {
            ASSERT_NEAR(c, c.feet.x, speed * (float)frames / 60, 0.01f);
            ASSERT_NEAR(c, c.feet.y, height, 0.002f);
        } else {
            ASSERT_NEAR(c, c.feet.y, 0, 0.002f);
            ASSERT_COUNT(c, c.feet.x < 0.5f && c.result.blocked, true);
            assert_at_rest(&c, (phys_vec3){speed, -1, 0});
        }
    }
}

Test(slide, a_step_of_the_limit_is_climbed_at_any_speed) {
    try_step(0.3f, 0.3f, 0.5f);
    try_step(0.3f, 0.3f, 40);
    try_step(0.05f, 0.3f, 3);
    try_step(0.6f, 0.6f, 3);
}

Test(slide, rounding_does_not_add_to_the_step_height) {
    try_step(0.305f, 0.3f, 1);
    try_step(0.305f, 0.3f, 40);
    try_step(0.07f, 0.05f, 3);
    try_step(0.02f, 0, 3);
}

Test(slide, stairs_are_walked_up_and_down_on_the_ground) {
    enum { STAIRS = 6 };
    const float treads[] = {0.3f, 0.15f};
    for (int i = 0; i < 2; i++) {
        station profile[2 * STAIRS + 2] = {{-2, 0}};
        for (int k = 0; k < STAIRS; k++) {
            profile[2 * k + 1] = (station){0.5f + treads[i] * (float)k, 0.2f * (float)k};
            profile[2 * k + 2] = (station){0.5f + treads[i] * (float)k, 0.2f * (float)(k + 1)};
        }
        profile[2 * STAIRS + 1] = (station){9, 0.2f * STAIRS};
        FOR_VARIANTS(c) {
            add_ground(&c, profile, 2 * STAIRS + 2);
            add_walker(&c, VEC3_ZERO);
            walk(&c, (phys_vec3){3, -1, 0}, 18);
            assert_at_rest(&c, still);
            walk(&c, (phys_vec3){3, -1, 0}, 42);
            ASSERT_NEAR(c, vec3_distance(c.feet, (phys_vec3){3, 0.2f * STAIRS, 0}), 0, 0.01f);
            walk(&c, (phys_vec3){-4, -0.1f, 0}, 45);
            ASSERT_NEAR(c, vec3_length(c.feet), 0, 0.01f);
            ASSERT_COUNT(c, c.airborne, 0);
        }
    }
}

Test(slide, a_slope_of_the_limit_is_climbed_held_and_descended) {
    const float slopes[] = {10, 45};
    for (int i = 0; i < 2; i++) {
        FOR_VARIANTS(c) {
            float height = 2 * gradient_of(slopes[i]);
            ADD_GROUND(&c, {-2, 0}, {0.5f, 0}, {2.5f, height}, {9, height});
            c.def.step_height = 0;
            add_walker(&c, VEC3_ZERO);
            walk(&c, (phys_vec3){3, -1, 0.3f}, 30);
            assert_at_rest(&c, (phys_vec3){0, -9, 0});
            walk(&c, (phys_vec3){3, -1, 0.3f}, 30);
            ASSERT_NEAR(c, vec3_distance(c.feet, (phys_vec3){3, height, 0.3f}), 0, 0.003f);
            walk(&c, (phys_vec3){-6, -0.1f, 0}, 30);
            ASSERT_NEAR(c, c.feet.y, 0, 0.002f);
            ASSERT_COUNT(c, c.airborne, 0);
        }
    }
}

Test(slide, a_steeper_slope_is_a_wall_that_it_slips_down) {
    const float slopes[] = {46, 70};
    for (int i = 0; i < 2; i++) {
        FOR_VARIANTS(c) {
            ADD_GROUND(&c, {-9, 0}, {0.5f, 0}, {3.5f, 3 * gradient_of(slopes[i])});
            add_walker(&c, VEC3_ZERO);
            walk(&c, (phys_vec3){2, -1, 1}, 30);
            ASSERT_NEAR(c, c.feet.y, 0, 0.002f);
            ASSERT_NEAR(c, c.feet.z, 0.5f, 0.002f);
            ASSERT_COUNT(c, c.airborne, 0);
            assert_at_rest(&c, forward);
            walk(&c, (phys_vec3){4, 4, 0}, 15);
            walk(&c, (phys_vec3){2, -6, 0}, 30);
            ASSERT_NEAR(c, c.feet.y, 0, 0.002f);
        }
    }
}

Test(slide, a_low_steep_face_is_a_step) {
    const float heights[] = {0.25f, 0.35f};
    for (int i = 0; i < 2; i++) {
        FOR_VARIANTS(c) {
            ADD_GROUND(&c, {-2, 0}, {0.5f, 0}, {0.65f, heights[i]}, {9, heights[i]});
            add_walker(&c, VEC3_ZERO);
            walk(&c, (phys_vec3){1, -1, 0}, 60);
            ASSERT_NEAR(c, c.feet.y, i == 0 ? heights[i] : 0, 0.002f);
            walk(&c, (phys_vec3){-1, -1, 0}, 60);
            ASSERT_COUNT(c, c.airborne, 0);
        }
    }
}

Test(slide, it_falls_off_a_ledge_and_can_jump) {
    FOR_VARIANTS(c) {
        ADD_GROUND(&c, {-2, 0}, {0.5f, 0}, {0.5f, -1}, {9, -1});
        add_walker(&c, VEC3_ZERO);
        walk(&c, (phys_vec3){0, 3, 0}, 10);
        ASSERT_NEAR(c, c.feet.y, 0.5f, 0.002f);
        ASSERT_COUNT(c, c.airborne, 10);
        walk(&c, (phys_vec3){0, -4, 0}, 10);
        ASSERT_COUNT(c, c.state.grounded, true);
        walk(&c, forward, 30);
        ASSERT_COUNT(c, !c.state.grounded && c.feet.y > -0.5f && c.feet.y < -0.05f, true);
        walk(&c, still, 60);
        ASSERT_NEAR(c, c.feet.y, -1, 0.002f);
    }
}

Test(slide, a_low_ceiling_allows_a_step_that_fits) {
    const float rooms[] = {0.11f, 0.09f};
    for (int i = 0; i < 2; i++) {
        FOR_VARIANTS(c) {
            ADD_GROUND(&c, {-2, 0}, {0.5f, 0}, {0.5f, 0.1f}, {9, 0.1f});
            add_box(&c, PHYS_BODY_STATIC, (phys_vec3){2.5f, 2 * c.half_height + rooms[i] + 1, 0},
                    (phys_vec3){2, 1, 2});
            add_walker(&c, VEC3_ZERO);
            walk(&c, forward, 45);
            ASSERT_COUNT(
                c, c.feet.x > (i == 0 ? 1.45f : 0.1f) && c.feet.x < (i == 0 ? 1.51f : 0.5f), true);
            ASSERT_COUNT(c, c.airborne, 0);
        }
    }
}

Test(slide, it_stops_where_a_ramp_meets_a_ceiling) {
    FOR_VARIANTS(c) {
        ADD_GROUND(&c, {-2, 0}, {0.5f, 0}, {4.5f, 1});
        add_box(&c, PHYS_BODY_STATIC, (phys_vec3){2, 2 * c.half_height + 1.25f, 0},
                (phys_vec3){4, 1, 4});
        add_walker(&c, VEC3_ZERO);
        walk(&c, (phys_vec3){3, -1, 1}, 45);
        ASSERT_NEAR(c, c.feet.y, 0.25f, 0.002f);
        ASSERT_NEAR(c, c.feet.z, 0.75f, 0.002f);
        assert_at_rest(&c, forward);
    }
}

Test(slide, it_rests_in_a_corner_of_any_angle) {
    const float half_angles[] = {12, 45, 75};
    for (int i = 0; i < 3; i++) {
        FOR_VARIANTS(c) {
            add_floor(&c);
            for (int side = -1; side <= 1; side += 2) {
                phys_collider_def wall = solid(phys_shape_box((phys_vec3){9, 3, 0.5f}));
                wall.rotation = phys_quat_from_axis_angle((phys_vec3){0, (float)side, 0},
                                                          half_angles[i] * PHYS_PI / 180);
                wall.offset = quat_rotate(wall.rotation, (phys_vec3){0, 0, 0.5f * (float)side});
                add_body(&c, PHYS_BODY_STATIC, (phys_vec3){3, 0, 0}, &wall, 1);
            }
            add_walker(&c, (phys_vec3){0, 0, 0.1f});
            walk(&c, (phys_vec3){8, -1, 0}, 40);
            ASSERT_NEAR(c, c.feet.z, 0, 0.002f);
            c.events[PHYS_EVENT_COLLISION_EXIT] = 0;
            assert_at_rest(&c, (phys_vec3){8, -1, 0});
            ASSERT_COUNT(c, c.state.on_wall && !c.airborne && !c.events[PHYS_EVENT_COLLISION_EXIT],
                         true);
        }
    }
}

Test(slide, it_gets_out_of_a_start_in_overlap) {
    const float shares[] = {0.1f, 0.45f};
    for (int i = 0; i < 2; i++) {
        FOR_VARIANTS(c) {
            ADD_GROUND(&c, {-9, 0}, {-0.2f, 0}, {0.1f, 0}, {0.4f, 0}, {9, 0});
            add_box(&c, PHYS_BODY_STATIC, (phys_vec3){0, 0, -1.2f}, (phys_vec3){5, 5, 1});
            add_walker(&c, (phys_vec3){0, -2 * c.half_height * shares[i], 0});
            walk(&c, still, 2);
            ASSERT_NEAR(c, c.feet.y, 0, 0.002f);
            ASSERT_NEAR(c, c.feet.z, 0.1f, 0.01f);
            ASSERT_NEAR(c, c.feet.x, 0, 0.01f);
        }
    }
}

Test(slide, no_speed_takes_it_through_a_wall) {
    FOR_VARIANTS(c) {
        add_floor(&c);
        add_box(&c, PHYS_BODY_STATIC, (phys_vec3){5, 0, 0}, (phys_vec3){0.001f, 5, 5});
        add_walker(&c, VEC3_ZERO);
        walk(&c, (phys_vec3){5000, -1, 0}, 2);
        ASSERT_NEAR(c, c.feet.x, 4.7f, 0.003f);
        ASSERT_NEAR(c, c.feet.y, 0, 0.002f);
    }
}

static void add_hills(course *c, test_random *random, float roughness) {
    enum { SIDE = 41 };
    static float heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        heights[i] = random_float(random, -roughness, 0);
    }
    phys_heightfield_def def = phys_heightfield_def_default();
    def.heights = heights;
    def.rows = def.columns = SIDE;
    def.cell_x = def.cell_z = 0.5f;
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_heightfield_create(&def, &mesh), PHYS_OK);
    phys_collider_def collider = solid(phys_shape_mesh(mesh, vec3_splat(1)));
    add_body(c, PHYS_BODY_STATIC, (phys_vec3){-10, 0, -10}, &collider, 1);
    phys_mesh_release(mesh);
}

// No slope is over 36 degrees.
Test(slide, gentle_hills_never_slow_it_or_throw_it) {
    test_random random = {1};
    FOR_VARIANTS(c) {
        add_hills(&c, &random, 0.25f);
        add_walker(&c, VEC3_ZERO);
        walk(&c, (phys_vec3){0, -30, 0}, 1);
        for (int leg = 0; leg < LEGS; leg++) {
            phys_vec3 velocity = random_vec3(&random, -6, 6), from = c.feet;
            velocity = (phys_vec3){velocity.x - from.x, -0.2f, velocity.z - from.z};
            walk(&c, velocity, 12);
            ASSERT_NEAR(c, c.feet.x - from.x, velocity.x / 5, 0.005f);
            ASSERT_NEAR(c, c.feet.z - from.z, velocity.z / 5, 0.005f);
        }
        ASSERT_COUNT(c, c.airborne, 0);
    }
}

static float deepest_overlap(const course *c) {
    phys_collider_id part;
    phys_collider_def def = phys_collider_def_default();
    phys_pose pose;
    phys_body_colliders(c->world, c->walker, &part, 1);
    phys_collider_get_def(c->world, part, &def);
    phys_collider_get_pose(c->world, part, &pose);
    phys_hit items[16];
    phys_hits hits = {items, 16, 0};
    phys_world_overlap(c->world, &def.shape, pose, NULL, &hits);
    float deepest = 0;
    for (uint32_t i = 0; i < hits.count && i < hits.capacity; i++) {
        bool own = items[i].body.index == c->walker.index;
        deepest = own ? deepest : float_max(deepest, items[i].penetration);
    }
    return deepest;
}

Test(slide, among_rubble_it_overlaps_nothing_and_comes_to_rest) {
    test_random random = {2};
    FOR_VARIANTS(c) {
        add_hills(&c, &random, c.of_triangles ? 0.9f : 0.1f);
        for (int i = 0; i < 40; i++) {
            phys_vec3 size = random_vec3(&random, 0.05f, 0.5f), place = random_vec3(&random, -3, 3);
            const phys_shape shapes[] = {phys_shape_box(size), phys_shape_sphere(size.x),
                                         phys_shape_cylinder(size.x, size.y),
                                         phys_shape_capsule(size.x, size.y)};
            phys_collider_def rock = solid(shapes[i % 4]);
            rock.rotation = random_rotation(&random);
            place.y = i % 5 ? -0.1f : 1.7f;
            add_body(&c, PHYS_BODY_STATIC, place, &rock, 1);
        }
        add_walker(&c, (phys_vec3){0, 3, 0});
        for (int leg = 0; leg < LEGS; leg++) {
            phys_vec3 velocity = random_vec3(&random, -5, 5);
            velocity = (phys_vec3){velocity.x - c.feet.x, leg % 4 == 3 ? 3.0f : -9.0f,
                                   velocity.z - c.feet.z};
            for (int frame = 0; frame < 12; frame++) {
                walk(&c, velocity, 1);
                ASSERT_NEAR(c, deepest_overlap(&c), 0, 0.0005f);
            }
        }
        walk(&c, (phys_vec3){0, -30, 0}, 30);
        assert_at_rest(&c, still);
        ASSERT_COUNT(c, c.feet.y > -1, true);
    }
}
