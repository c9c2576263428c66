#include "manifold_fixture.h"
#include "shape/mesh.h"

#ifndef ROUNDS
#define ROUNDS 120
#endif

// The seven kinds of body, less the heightfield: five convex ones and a cube of triangles.
enum { BODY_KINDS = 6 };

static phys_shape mesh_of(const phys_vec3 *vertices, uint32_t vertex_count, const uint32_t *indices,
                          uint32_t triangle_count, phys_vec3 scale) {
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = vertices;
    def.vertex_count = vertex_count;
    def.indices = indices;
    def.triangle_count = triangle_count;
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_mesh_create(&def, &mesh), PHYS_OK);
    return phys_shape_mesh(mesh, scale);
}

static phys_shape cube_mesh(phys_vec3 half) {
    static const phys_vec3 corners[] = {{-1, -1, -1}, {-1, -1, 1}, {-1, 1, -1}, {-1, 1, 1},
                                        {1, -1, -1},  {1, -1, 1},  {1, 1, -1},  {1, 1, 1}};
    static const uint32_t indices[] = {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                                       2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3};
    return mesh_of(corners, 8, indices, 12, half);
}

// A mirrored floor of staggered tiles, which share no vertex and are wound both ways.
static posed brick_floor(void) {
    enum { SIDE = 12, TILES = SIDE * SIDE };
    phys_vec3 vertices[4 * TILES];
    uint32_t indices[6 * TILES];
    for (uint32_t i = 0; i < TILES; i++) {
        uint32_t row = i / SIDE;
        float x = (float)(i % SIDE) - 6 + (float)(row % 2) * 0.37f, z = (float)row - 6;
        for (uint32_t corner = 0; corner < 4; corner++) {
            vertices[4 * i + corner] =
                vec3_make(x + (corner & 1 ? 0.99999f : 0), 0, z + (corner & 2 ? 1.0f : 0));
        }
        const uint32_t quad[6] = {0, 1, 3, 0, 2, 3};
        for (uint32_t j = 0; j < 6; j++) {
            indices[6 * i + j] = 4 * i + quad[j];
        }
    }
    return posed_at(mesh_of(vertices, 4 * TILES, indices, 2 * TILES, vec3_make(-0.7f, 2, 0.7f)), 0,
                    0, 0);
}

static posed any_body(test_random *random, int round, float size) {
    int kind = round % BODY_KINDS;
    posed body =
        posed_at(kind == PHYS_SHAPE_MESH ? cube_mesh(random_vec3(random, size / 2, size * 1.5f))
                                         : any_convex(random, kind, size),
                 0, 0, 0);
    body.pose.rotation = any_rotation(random);
    return body;
}

// Puts the body's lowest point `gap` over y = 0, near the origin and often on a grid line.
static void set_down(test_random *random, posed *body, float gap) {
    phys_vec3 place = random_vec3(random, -1, 1);
    place.x = random_below(random, 4) ? place.x : 0;
    place.z = random_below(random, 4) ? place.z : 0;
    body->pose.position = VEC3_ZERO;
    phys_shape solid =
        shape_is_convex(&body->shape) ? body->shape : phys_shape_box(body->shape.mesh.scale);
    place.y = gap + phys_shape_height(&solid, quat_unrotate(body->pose.rotation, vec3_negate(UP)));
    body->pose.position = place;
}

// The gap that is reported for shapes that are `distance` apart.
static float gap_for(const posed *a, const posed *b, float distance) {
    bool has_skin = !shape_is_convex(&a->shape) && !shape_is_convex(&b->shape) && distance < 0;
    return has_skin ? distance - PHYS_MESH_SKIN : distance;
}

static void expect_flat(test_random *random, posed floor, float size, float gap) {
    for (int round = 0; round < ROUNDS; round++) {
        posed body = any_body(random, round, size);
        set_down(random, &body, gap);
        phys_manifolds manifolds = manifolds_of(&floor, &body);
        if (!is_one_manifold(&manifolds, UP, gap_for(&floor, &body, gap))) {
            phys_vec3 normal = manifolds.items[manifolds.count > 1].normal;
            cr_expect_fail("type %d, round %d: %u manifolds, gap %g for %g, normal %g %g %g",
                           body.shape.type, round, manifolds.count, manifolds.gap, gap, normal.x,
                           normal.y, normal.z);
        }
        phys_shape_release(&body.shape);
    }
}

static void expect_no_seams(posed floor, float size) {
    test_random random = {4};
    expect_flat(&random, floor, size, RESTING);
    expect_flat(&random, floor, size, 0.005f);
    expect_flat(&random, floor, size, -0.2f * size);
    phys_shape_release(&floor.shape);
}

Test(manifold_mesh, a_coarse_grid_is_one_plane) {
    expect_no_seams(field(&(test_random){0}, 8, 8, 0), 0.5f);
}

Test(manifold_mesh, a_fine_grid_is_one_plane) {
    expect_no_seams(field(&(test_random){0}, 60, 6, 0), 0.5f);
}

Test(manifold_mesh, unwelded_tiles_are_one_plane) { expect_no_seams(brick_floor(), 0.5f); }

Test(manifold_mesh, kilometre_triangles_hold_centimetre_shapes) {
    expect_no_seams(field(&(test_random){0}, 1, 2000, 0), 0.01f);
}

// A mesh that is approached from afar, and never entered by more than a resting body enters it.
static void expect_true_gaps(posed mesh, phys_vec3 low, phys_vec3 high) {
    test_random random = {5};
    for (int round = 0; round < 3 * ROUNDS; round++) {
        posed body = any_body(&random, round, 0.4f);
        phys_vec3 place = vec3_mul(random_vec3(&random, 0, 1), vec3_sub(high, low));
        body.pose.position = vec3_add(low, place);
        const float gaps[] = {0.05f, random_float(&random, 0, 0.018f), 0.001f, RESTING};
        for (int i = 0; i < 4 && closest_of(&mesh, &body).distance > 0; i++) {
            bring_to(&mesh, &body, gaps[i]);
            phys_manifolds manifolds = manifolds_of(&body, &mesh);
            bool holds = i == 0
                             ? manifolds.count == 0 && manifolds.gap < gaps[i] + 1e-4f
                             : manifolds.count > 0 &&
                                   fabsf(manifolds.gap - gap_for(&mesh, &body, gaps[i])) < 1.5e-4f;
            if (!holds) {
                cr_expect_fail("type %d, round %d: %u manifolds, gap %g for %g", body.shape.type,
                               round, manifolds.count, manifolds.gap, gaps[i]);
            }
        }
        phys_shape_release(&body.shape);
    }
    phys_shape_release(&mesh.shape);
}

Test(manifold_mesh, rough_ground_has_true_gaps) {
    expect_true_gaps(field(&(test_random){6}, 12, 6, 0.4f), vec3_make(-4, 1.5f, -4),
                     vec3_make(4, 2, 4));
}

Test(manifold_mesh, a_point_is_held_on_every_vertex_of_rough_ground) {
    static const phys_vec3 points[] = {
        {0, 0, 0}, {0.1f, 1, 0}, {-0.1f, 1, 0.1f}, {-0.1f, 1, -0.1f}};
    posed ground = field(&(test_random){6}, 24, 12, 0.4f);
    posed spike = posed_at(hull_of(points, 4), 0, 0, 0);
    for (uint32_t vertex = 0; vertex < 25 * 25; vertex++) {
        spike.pose.position = pose_apply(ground.pose, mesh_vertex(&ground.shape.mesh, vertex));
        spike.pose.position.y += RESTING / 2;
        cr_expect_gt(manifolds_of(&ground, &spike).count, 0, "vertex %u", vertex);
    }
    phys_shape_release(&spike.shape);
    phys_shape_release(&ground.shape);
}

Test(manifold_mesh, spikes_have_true_gaps) {
    expect_true_gaps(field(&(test_random){10}, 24, 4, 1.5f), vec3_make(-3, 2.6f, -3),
                     vec3_make(3, 3, 3));
}

// However deep a body is in rough ground, something pushes itout.
Test(manifold_mesh, no_overlap_goes_unanswered) {
    test_random random = {11};
    posed ground = field(&random, 24, 6, 0.3f);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        posed body = any_body(&random, round, 0.4f);
        body.pose.position = vec3_mul(random_vec3(&random, -1, 1), vec3_make(3.3f, 0.7f, 3.3f));
        float distance = closest_of(&ground, &body).distance;
        phys_manifolds manifolds = manifolds_of(&ground, &body);
        if (distance < -1e-4f && !(manifolds.count > 0 && manifolds.gap < 0)) {
            cr_expect_fail("type %d, round %d: gap %g for %g", body.shape.type, round,
                           manifolds.gap, distance);
        }
        phys_shape_release(&body.shape);
    }
    phys_shape_release(&ground.shape);
}

Test(manifold_mesh, gentle_ground_has_true_gaps_from_below) {
    expect_true_gaps(field(&(test_random){7}, 12, 6, 0.01f), vec3_make(-4, -2, -4),
                     vec3_make(4, -1.5f, 4));
}

Test(manifold_mesh, real_edges_and_corners_have_true_gaps) {
    posed cube = posed_at(cube_mesh(vec3_make(0.8f, -0.5f, 0.3f)), 0, 0, 0);
    cube.pose = (phys_pose){{0.3f, -0.2f, 0.1f}, random_rotation(&(test_random){9})};
    expect_true_gaps(cube, vec3_splat(-2), vec3_splat(2));
}

Test(manifold_mesh, a_box_slides_off_a_table_without_meeting_its_side) {
    posed table = posed_at(cube_mesh(vec3_splat(2)), 0, -2, 0);
    for (int step = 0; step < 490; step++) {
        float x = 1.4f + 0.002f * (float)step;
        posed box = posed_at(phys_shape_box(vec3_splat(0.5f)), x, 0.5f + RESTING, 0.3f);
        phys_manifolds manifolds = manifolds_of(&table, &box);
        cr_assert(is_one_manifold(&manifolds, UP, RESTING), "at %g", x);
        phys_aabb span = span_of(&manifolds.items[0]);
        cr_assert_float_eq(span.min.x, x - 0.5f, 1e-3, "at %g", x);
        cr_assert_float_eq(span.max.x, float_min(x + 0.5f, 2), 1e-3, "at %g", x);
    }
    phys_shape_release(&table.shape);
}

Test(manifold_mesh, a_box_pressed_to_the_side_of_a_table_is_not_lifted) {
    posed table = posed_at(cube_mesh(vec3_splat(2)), 0, -2, 0);
    for (int step = -45; step <= 45; step++) {
        posed box =
            posed_at(phys_shape_box(vec3_splat(0.5f)), 2.5f + RESTING, 0.01f * (float)step, 0.3f);
        phys_manifolds manifolds = manifolds_of(&table, &box);
        cr_assert(is_one_manifold(&manifolds, vec3_make(1, 0, 0), RESTING), "at step %d", step);
    }
    phys_shape_release(&table.shape);
}

Test(manifold_mesh, thousands_of_triangles_hold_a_box_at_its_corners) {
    posed floor = field(&(test_random){0}, 100, 5, 0);
    posed box = posed_at(phys_shape_box(vec3_make(2, 0.1f, 1.5f)), 0.01f, 0.1f + RESTING, 0.02f);
    phys_manifolds manifolds = manifolds_of(&floor, &box);
    cr_assert(is_one_manifold(&manifolds, UP, RESTING));
    cr_assert_eq(manifolds.items[0].point_count, 4);
    for (int i = 0; i < 4; i++) {
        phys_vec3 arm = vec3_sub(manifolds.items[0].points[i].position, box.pose.position);
        cr_expect(fabsf(arm.x) > 1.999f && fabsf(arm.z) > 1.499f);
    }
    phys_shape_release(&floor.shape);
}

Test(manifold_mesh, a_sunk_pole_goes_back_to_the_side_of_its_centre) {
    posed floor = field(&(test_random){0}, 100, 2, 0);
    for (int side = -1; side <= 1; side += 2) {
        posed pole = posed_at(phys_shape_capsule(0.05f, 0.45f), 0.013f, 0.1f * (float)side, 0);
        phys_manifolds manifolds = manifolds_of(&floor, &pole);
        cr_expect(is_one_manifold(&manifolds, vec3_scale(UP, (float)side), -0.4f));
    }
    phys_shape_release(&floor.shape);
}

Test(manifold_mesh, a_ball_in_the_corner_of_a_room_meets_three_walls) {
    posed room = posed_at(cube_mesh(vec3_splat(2)), 0, 0, 0);
    posed ball = posed_at(phys_shape_sphere(0.5f), 1.5f, -1.5f, 1.5f);
    phys_manifolds manifolds = manifolds_of(&room, &ball);
    cr_assert_eq(manifolds.count, 3);
    phys_vec3 sum = VEC3_ZERO;
    for (int i = 0; i < 3; i++) {
        sum = vec3_add(sum, manifolds.items[i].normal);
    }
    cr_expect_lt(vec3_distance(sum, vec3_make(-1, 1, -1)), 1e-5f);
    phys_shape_release(&room.shape);
}

Test(manifold_mesh, a_small_mesh_stands_on_a_vast_box_or_mesh_by_four_corners) {
    posed floors[] = {posed_at(phys_shape_box(vec3_make(1000, 1, 1000)), 600, -1, -200),
                      posed_at(cube_mesh(vec3_make(1000, 1, 1000)), 600, -1, -200)};
    test_random random = {8};
    for (int round = 0; round < ROUNDS; round++) {
        posed cube = posed_at(cube_mesh(vec3_splat(0.1f)), 0, 0, 0);
        cube.pose.rotation = phys_quat_from_turn(random_vec3(&random, -0.04f, 0.04f));
        set_down(&random, &cube, RESTING);
        phys_manifolds manifolds = manifolds_of(&floors[round % 2], &cube);
        cr_assert(is_one_manifold(&manifolds, UP, gap_for(&floors[round % 2], &cube, RESTING)),
                  "round %d: %u manifolds, gap %g", round, manifolds.count, manifolds.gap);
        cr_assert_eq(manifolds.items[0].point_count, 4, "round %d", round);
        phys_shape_release(&cube.shape);
    }
    phys_shape_release(&floors[1].shape);
}

static phys_manifolds manifolds_ahead(const posed *a, const posed *b, float ahead) {
    phys_manifolds manifolds;
    phys_find_manifolds_ahead(&a->shape, &a->pose, &b->shape, &b->pose, MARGIN,
                              &(phys_outlook){.reach = ahead}, &(phys_manifold_cache){{0}},
                              &manifolds);
    return manifolds;
}

// A plank along x whose low end rests at the given height. The other end is 6 cm higher.
static posed tilted_plank(float height) {
    posed plank = posed_at(phys_shape_box(vec3_make(1.5f, 0.1f, 0.5f)), 0.01f, 0, 0.02f);
    plank.pose.rotation = phys_quat_from_turn(vec3_make(0, 0, 0.02f));
    phys_vec3 down = quat_unrotate(plank.pose.rotation, vec3_negate(UP));
    plank.pose.position.y = height + phys_shape_height(&plank.shape, down);
    return plank;
}

Test(manifold_mesh, a_fine_floor_holds_the_corners_that_are_ahead) {
    posed floor = field(&(test_random){0}, 100, 5, 0), plank = tilted_plank(RESTING);
    phys_manifolds manifolds = manifolds_ahead(&floor, &plank, 0.1f);
    cr_assert(is_one_manifold(&manifolds, UP, RESTING));
    phys_aabb span = span_of(&manifolds.items[0]);
    cr_expect(span.min.x < -1.48f && span.max.x > 1.5f);
    phys_shape_release(&floor.shape);
}

static bool has_point(const phys_manifold *manifold, phys_vec3 point) {
    bool found = false;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        found |= vec3_distance(manifold->points[i].position, point) < 0.005f;
    }
    return found;
}

Test(manifold_mesh, a_plank_on_one_spike_has_a_point_on_the_next_ahead) {
    enum { SIDE = 41 };
    float heights[SIDE * SIDE];
    test_random random = {12};
    for (int i = 0; i < SIDE * SIDE; i++) {
        heights[i] = random_float(&random, 0, 0.04f);
    }
    heights[20 * SIDE + 10] = heights[20 * SIDE + 30] = 0.3f;
    posed ground = field_of(heights, SIDE - 1, 4), plank = tilted_plank(0.29f);
    phys_manifolds manifolds = manifolds_ahead(&ground, &plank, 0.4f);
    cr_assert(manifolds.is_partial);
    uint32_t holding_both = 0;
    for (uint32_t i = 0; i < manifolds.count; i++) {
        holding_both += has_point(&manifolds.items[i], vec3_make(-1, 0.3f, 0)) &&
                        has_point(&manifolds.items[i], vec3_make(1, 0.34f, 0));
    }
    cr_expect_eq(holding_both, 1);
    phys_shape_release(&ground.shape);
}

Test(manifold_mesh, looking_ahead_keeps_the_true_gap) {
    test_random random = {13};
    uint32_t partial = 0;
    for (int round = 0; round < ROUNDS; round++) {
        posed ground = field(&random, 30, 3, round % 2 ? 0.1f : 0.003f);
        posed body = posed_at(any_convex(&random, round % 5, 0.5f), 0, 1.5f, 0);
        body.pose.rotation = any_rotation(&random);
        bring_to(&ground, &body, 0.001f);
        phys_manifolds manifolds = manifolds_ahead(&ground, &body, 0.3f);
        cr_expect(manifolds.count > 0 && fabsf(manifolds.gap - 0.001f) < 1.5e-4f,
                  "round %d: gap %g", round, manifolds.gap);
        partial += manifolds.is_partial;
        phys_shape_release(&body.shape);
        phys_shape_release(&ground.shape);
    }
    cr_expect_gt(partial, ROUNDS / 2);
}

// The ground climbs by 0.3 up to x = 0, and by 0.8 from there. The ball is 10 cm short of that.
Test(manifold_mesh, only_a_shift_into_an_unseen_triangle_counts) {
    const float heights[] = {-0.6f, 0, 1.6f, -0.6f, 0, 1.6f, -0.6f, 0, 1.6f};
    posed ground = field_of(heights, 2, 4);
    phys_vec3 gentle = vec3_direction(vec3_make(-0.3f, 1, 0)),
              steep = vec3_direction(vec3_make(-0.8f, 1, 0));
    phys_vec3 centre = vec3_add_scaled(vec3_make(-0.1f, -0.03f, 0.7f), gentle, 0.05f);
    posed ball = posed_at(phys_shape_sphere(0.05f), centre.x, centre.y, centre.z);
    phys_pose scene = {VEC3_ZERO, phys_quat_from_turn(vec3_make(0.5f, -1, 2))};
    ground.pose = pose_mul(scene, ground.pose);
    ball.pose = pose_mul(scene, ball.pose);
    const phys_vec3 shifts[] = {{0.1f, 0.03f, 0}, {-0.1f, -0.03f, 0}, {0.1f, 0.08f, 0}};
    for (int i = 0; i < 6; i++) {
        const posed *a = i % 2 ? &ball : &ground, *b = i % 2 ? &ground : &ball;
        phys_outlook ahead = {
            .reach = 0.15f, .shift = pose_apply(scene, vec3_scale(shifts[i / 2], i % 2 ? -1 : 1))};
        phys_manifolds manifolds;
        phys_find_manifolds_ahead(&a->shape, &a->pose, &b->shape, &b->pose, MARGIN, &ahead,
                                  &(phys_manifold_cache){{0}}, &manifolds);
        cr_expect_float_eq(manifolds.unseen,
                           i < 2 ? 0.05f - vec3_dot(steep, vec3_add(centre, shifts[0])) : 0, 1e-6f,
                           "case %d", i);
    }
    phys_shape_release(&ground.shape);
}
