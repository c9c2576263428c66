#include "shape/mesh.h"
#include "support/allocator.h"
#include "support/random.h"

#include <criterion/criterion.h>

enum { MOST_TRIANGLES = 1200 };

// Triangles that share no vertex, as in an STL file.
typedef struct soup {
    phys_vec3 vertices[3 * MOST_TRIANGLES];
    uint32_t indices[3 * MOST_TRIANGLES];
    uint32_t count;
} soup;

static void add_triangle(soup *s, phys_vec3 a, phys_vec3 b, phys_vec3 c) {
    const phys_vec3 corners[3] = {a, b, c};
    for (uint32_t i = 0, at = 3 * s->count++; i < 3; i++, at++) {
        s->vertices[at] = corners[i];
        s->indices[at] = at;
    }
}

static void add_box(soup *s, phys_vec3 centre, float half) {
    static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    phys_vec3 at[8];
    for (int i = 0; i < 8; i++) {
        at[i] = vec3_add_scaled(centre, vec3_make(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1),
                                half);
    }
    for (int i = 0; i < 6; i++) {
        add_triangle(s, at[faces[i][0]], at[faces[i][1]], at[faces[i][2]]);
        add_triangle(s, at[faces[i][0]], at[faces[i][2]], at[faces[i][3]]);
    }
}

static void add_scattered(soup *s, test_random *random, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        phys_vec3 a = random_vec3(random, -5, 5);
        phys_vec3 b = vec3_add(a, random_vec3(random, -1, 1));
        add_triangle(s, a, b, vec3_add(a, random_vec3(random, -1, 1)));
    }
}

static void scramble_winding(soup *s, uint64_t seed) {
    test_random random = {seed};
    for (uint32_t at = 0; at < 3 * s->count; at += 3) {
        uint32_t flip = random_below(&random, 2);
        s->indices[at] = at + flip;
        s->indices[at + 1] = at + 1 - flip;
    }
}

static phys_mesh_def def_of(const soup *s) {
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = s->vertices;
    def.vertex_count = 3 * s->count;
    def.indices = s->indices;
    def.triangle_count = s->count;
    return def;
}

static phys_mesh *mesh_of(const soup *s) {
    phys_mesh_def def = def_of(s);
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_mesh_create(&def, &mesh), PHYS_OK);
    return mesh;
}

static float volume_of(const soup *s) {
    phys_mesh *mesh = mesh_of(s);
    float volume = phys_mesh_mass(&(phys_mesh_shape){mesh, {1, 1, 1}}).volume;
    cr_assert_eq(phys_mesh_is_closed(mesh), volume > 0);
    phys_mesh_release(mesh);
    return volume;
}

Test(mesh, a_cube_in_any_winding_weighs_as_a_box_at_any_scale) {
    soup s = {0};
    add_box(&s, vec3_make(1000, 2, 3), 1);
    for (uint64_t seed = 0; seed < 8; seed++) {
        scramble_winding(&s, seed);
        phys_mesh_shape shape = {mesh_of(&s), {-1, 2, 3}};
        cr_assert_eq(shape.data->vertices.count, 8);
        phys_shape_mass mass = phys_mesh_mass(&shape);
        cr_assert_float_eq(mass.volume, 48, 1e-4);
        cr_assert_lt(vec3_distance(mass.centre, vec3_make(-1000, 4, 9)), 1e-4f);
        cr_assert_lt(vec3_distance(mass.inertia.x, vec3_make(13.0f / 3, 0, 0)), 1e-5f);
        cr_assert_lt(vec3_distance(mass.inertia.z, vec3_make(0, 0, 5.0f / 3)), 1e-5f);
        phys_shape_balls balls = phys_mesh_balls(&shape);
        cr_assert_float_eq(balls.inner, 1, 1e-5);
        cr_assert_float_eq(balls.outer, sqrtf(14), 1e-5);
        for (uint32_t i = 0; i < 12; i++) {
            const phys_mesh_triangle t = mesh_triangle(&shape, i);
            phys_vec3 normal =
                vec3_cross(vec3_sub(t.points[1], t.points[0]), vec3_sub(t.points[2], t.points[0]));
            float outward = vec3_dot(normal, vec3_sub(t.points[0], mass.centre));
            cr_assert_lt(outward, 0); // The scale mirrors it.
        }
        phys_mesh_release(shape.data);
    }
}

Test(mesh, several_parts_add_up_and_cavities_subtract) {
    const struct {
        phys_vec3 centre;
        float half, volume;
    } seconds[] = {
        {{5, 0, 0}, 1, 16}, {{2, 2, 0}, 1, 16}, {{2, 2, 2}, 1, 16}, {{0.25f, 0, 0}, 0.5f, 7}};
    for (uint64_t i = 0; i < 4; i++) {
        soup s = {0};
        add_box(&s, VEC3_ZERO, 1);
        add_box(&s, seconds[i].centre, seconds[i].half);
        scramble_winding(&s, i);
        cr_assert_float_eq(volume_of(&s), seconds[i].volume, 1e-5, "case %d", (int)i);
    }
    soup sharing_a_face = {0};
    add_box(&sharing_a_face, VEC3_ZERO, 1);
    add_box(&sharing_a_face, vec3_make(2, 0, 0), 1);
    cr_assert_float_eq(volume_of(&sharing_a_face), 16, 1e-5);
}

static void add_copy(soup *s, uint32_t triangle) {
    const phys_vec3 *at = &s->vertices[3 * (size_t)triangle];
    add_triangle(s, at[1], at[0], at[2]);
}

Test(mesh, repeated_triangles_count_once) {
    for (uint32_t repeated = 1; repeated <= 36; repeated++) {
        soup s = {0};
        add_box(&s, VEC3_ZERO, 1);
        for (uint32_t i = 0; i < repeated; i++) {
            add_copy(&s, i % 12);
        }
        cr_assert_float_eq(volume_of(&s), 8, 1e-5, "%u copies", repeated);
        scramble_winding(&s, repeated);
        cr_assert_float_eq(volume_of(&s), 8, 1e-5, "%u copies", repeated);
    }
}

// As a mirror modifier leaves them: each half has a wall, and the second is inside out.
static void add_mirror_image(soup *s) {
    for (uint32_t i = 0, count = s->count; i < count; i++) {
        const phys_vec3 *at = &s->vertices[3 * (size_t)i], mirror = {-1, 1, 1};
        add_triangle(s, vec3_mul(at[0], mirror), vec3_mul(at[1], mirror), vec3_mul(at[2], mirror));
    }
}

Test(mesh, mirrored_halves_close_and_keep_their_wall) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        soup s = {0};
        add_box(&s, vec3_make(1, 0, 0), 1);
        add_mirror_image(&s);
        if (seed > 0) {
            scramble_winding(&s, seed);
        }
        cr_assert_float_eq(volume_of(&s), 16, 1e-5);
        phys_mesh *mesh = mesh_of(&s);
        cr_assert_eq(mesh_triangle_count(mesh), 24);
        phys_mesh_release(mesh);
        add_box(&s, VEC3_ZERO, 4); // The halves become its cavity.
        cr_assert_float_eq(volume_of(&s), 512 - 16, 1e-3);
    }
}

Test(mesh, voxels_weigh_as_many_as_they_are) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        test_random random = {seed};
        soup s = {0};
        for (int i = 0; i < 64; i++) {
            const int x = i % 4, y = i / 4 % 4, z = i / 16;
            if (random_below(&random, 8) > 0) {
                add_box(&s, vec3_make((float)x, (float)y, (float)z), 0.5f);
            }
        }
        cr_assert_float_eq(12 * volume_of(&s), (float)s.count, 1e-2, "seed %d", (int)seed);
    }
}

Test(mesh, what_encloses_nothing_is_open) {
    soup s = {0};
    add_box(&s, VEC3_ZERO, 1);
    s.count--;
    cr_assert_eq(volume_of(&s), 0);
    s.count = 1;
    add_triangle(&s, s.vertices[2], s.vertices[1], s.vertices[0]);
    cr_assert_eq(volume_of(&s), 0);
}

Test(mesh, a_centre_in_a_cavity_has_no_inner_ball) {
    soup s = {0};
    add_box(&s, VEC3_ZERO, 2);
    add_box(&s, VEC3_ZERO, 1);
    phys_mesh *mesh = mesh_of(&s);
    cr_assert_eq(mesh->balls.inner, 0);
    phys_mesh_release(mesh);
}

Test(mesh, its_source_makes_it_again_even_if_a_flat_triangle_closes_it) {
    soup s = {0};
    add_box(&s, VEC3_ZERO, 1);
    phys_vec3 a = s.vertices[33], b = s.vertices[34], c = s.vertices[35];
    phys_vec3 middle = vec3_lerp(b, c, 0.5f);
    s.count--;
    add_triangle(&s, b, middle, c);
    add_triangle(&s, a, a, b);
    add_triangle(&s, a, b, middle);
    add_triangle(&s, a, middle, c);
    scramble_winding(&s, 1);
    cr_assert_float_eq(volume_of(&s), 8, 1e-5);
    phys_mesh *first = mesh_of(&s), *second = NULL;
    phys_mesh_def source = phys_mesh_source(first);
    cr_assert_eq(phys_mesh_create(&source, &second), PHYS_OK);
    cr_assert(second->is_closed);
    cr_assert_eq(mesh_triangle_count(second), 13);
    cr_assert_arr_eq(first->vertices.items, second->vertices.items, 9 * sizeof(phys_vec3));
    cr_assert_arr_eq(first->indices.items, second->indices.items, 39 * sizeof(uint32_t));
    cr_assert_arr_eq(first->opposite.items, second->opposite.items, 39 * sizeof(uint32_t));
    cr_assert_arr_eq(first->moments.items, second->moments.items, sizeof(phys_mesh_moments));
    phys_mesh_release(first);
    phys_mesh_release(second);
}

Test(mesh, a_stretched_shell_weighs_as_one_made_that_size) {
    const phys_vec3 scale = {3, -0.5f, 1.5f};
    for (uint32_t count = 100; count <= 1100; count += 1000) {
        soup s = {0};
        add_scattered(&s, &(test_random){count}, count);
        phys_mesh_shape scaled = {mesh_of(&s), scale};
        double area = 0;
        for (uint32_t i = 0; i < 3 * count; i++) {
            phys_vec3 *v = &s.vertices[i];
            *v = vec3_mul(*v, scale);
            area += i % 3 == 2
                        ? vec3_length(vec3_cross(vec3_sub(v[-1], *v), vec3_sub(v[-2], *v))) / 2
                        : 0;
        }
        phys_mesh_shape plain = {mesh_of(&s), {1, 1, 1}};
        phys_shape_mass got = phys_mesh_mass(&scaled), wanted = phys_mesh_mass(&plain);
        float error = count == 100 ? 1e-5f : 1e-2f;
        cr_assert_float_eq(wanted.area, area, 1e-5 * area);
        cr_assert_float_eq(got.area, area, error * area);
        cr_assert_lt(vec3_distance(got.centre, wanted.centre), 5 * error);
        cr_assert_lt(vec3_distance(got.inertia.y, wanted.inertia.y), error * wanted.inertia.y.y);
        phys_mesh_release(scaled.data);
        phys_mesh_release(plain.data);
    }
}

Test(mesh, a_heightfield_is_a_plate_with_the_stated_diagonal) {
    phys_heightfield_def def = phys_heightfield_def_default();
    def.heights = (const float[]){1, 1, 1, 1};
    def.rows = def.columns = 2;
    def.cell_x = 6;
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_heightfield_create(&def, &mesh), PHYS_OK);
    cr_assert(mesh->is_heightfield);
    cr_assert_arr_eq(mesh->indices.items, ((uint32_t[]){0, 2, 3, 0, 3, 1}), 6 * sizeof(uint32_t));
    const uint32_t opposite[] = {PHYS_NONE, PHYS_NONE, 1, 2, PHYS_NONE, PHYS_NONE};
    cr_assert_arr_eq(mesh->opposite.items, opposite, sizeof opposite);
    phys_shape_mass mass = phys_mesh_mass(&(phys_mesh_shape){mesh, {1, 1, 1}});
    cr_assert_float_eq(mass.area, 6, 1e-6);
    cr_assert_float_eq(mass.inertia.z.z, 3, 1e-6);
    cr_assert_lt(vec3_distance(mass.centre, vec3_make(3, 1, 0.5f)), 1e-6f);
    phys_mesh_release(mesh);
    def.cell_z = 0;
    cr_assert_eq(phys_heightfield_create(&def, &mesh), PHYS_ERROR_INVALID);
}

Test(mesh, a_floor_continues_past_a_wall_that_stands_on_its_edge) {
    soup s = {0};
    const phys_vec3 a = {0, 0, 0}, b = {-0.0f, 0, 1}, wall = {0, 1, 0}, beyond = {-1, 0, 0};
    add_triangle(&s, a, b, vec3_make(1, 0, 0));
    add_triangle(&s, a, vec3_make(0, 0, 1), wall);
    add_triangle(&s, b, a, beyond);
    phys_mesh *mesh = mesh_of(&s);
    cr_assert_eq(mesh->vertices.items[mesh_opposite_vertex(mesh, 0, 0)].x, -1);
    cr_assert_eq(mesh->vertices.items[mesh_opposite_vertex(mesh, 2, 0)].x, 1);
    phys_mesh_release(mesh);
}

Test(mesh, bad_input_is_refused) {
    soup s = {0};
    add_triangle(&s, VEC3_ZERO, vec3_make(0.1f, 0.7f, 0), vec3_make(0.3f, 2.1f, 0));
    phys_mesh_def def = def_of(&s);
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_mesh_create(&def, &mesh), PHYS_ERROR_DEGENERATE);
    cr_assert_eq(phys_mesh_create(&def, NULL), PHYS_ERROR_INVALID);
    cr_assert_eq(phys_mesh_create(NULL, &mesh), PHYS_ERROR_INVALID);
    s.indices[2] = 3;
    cr_assert_eq(phys_mesh_create(&def, &mesh), PHYS_ERROR_INVALID);
    s.indices[2] = 2;
    s.vertices[1].z = NAN;
    cr_assert_eq(phys_mesh_create(&def, &mesh), PHYS_ERROR_INVALID);
    cr_assert_null(mesh);
}

Test(mesh, each_allocation_may_fail) {
    soup s = {0};
    add_box(&s, VEC3_ZERO, 1);
    add_copy(&s, 0);
    phys_mesh_def cube = def_of(&s);
    phys_heightfield_def field = phys_heightfield_def_default();
    field.heights = (const float[400]){0};
    field.rows = field.columns = 20;
    for (int kind = 0; kind < 2; kind++) {
        for (size_t fail_at = 1, failures = 1; failures > 0; fail_at++) {
            test_memory memory = {.fail_at = fail_at};
            cube.allocator = field.allocator = test_allocator(&memory);
            phys_mesh *mesh = NULL;
            phys_status status =
                kind == 0 ? phys_mesh_create(&cube, &mesh) : phys_heightfield_create(&field, &mesh);
            failures = memory.failures;
            cr_assert_eq(status, failures > 0 ? PHYS_ERROR_MEMORY : PHYS_OK);
            phys_mesh_release(mesh);
            cr_assert_eq(memory.blocks, 0);
        }
    }
}

enum { WALKED = 150 };

static void mark(void *context, uint32_t triangle) { ((bool *)context)[triangle] = true; }

static float mark_within(void *context, uint32_t triangle, float limit) {
    mark(context, triangle);
    return limit;
}

static float mark_pair(void *context, uint32_t a, uint32_t b, float limit) {
    return mark_within(context, a * WALKED + b, limit);
}

Test(mesh, walks_reach_what_is_near_at_any_scale) {
    test_random random = {9};
    soup s = {0};
    add_scattered(&s, &random, WALKED);
    phys_mesh_shape a = {.data = mesh_of(&s)}, b = a;
    for (uint32_t round = 0; round < 20; round++) {
        a.scale = random_vec3(&random, -2, 2);
        b.scale = random_vec3(&random, -2, 2);
        phys_pose pose = {.position = random_vec3(&random, -3, 3)};
        pose.rotation = random_rotation(&random);
        phys_vec3 corner = mesh_triangle(&a, round).points[1];
        phys_vec3 start = vec3_sub(corner, pose.position);
        bool boxed[WALKED] = {0}, swept[WALKED] = {0}, near[WALKED] = {0};
        bool paired[WALKED * WALKED] = {0};
        phys_mesh_walk_box(&a, (phys_aabb){corner, corner}, mark, boxed);
        phys_mesh_walk_sweep(&a, aabb_around(start, vec3_splat(1e-4f)), pose.position, 1,
                             mark_within, swept);
        phys_mesh_walk_near(&a, (phys_aabb){corner, corner}, 1, mark_within, near);
        phys_mesh_walk_pairs(&a, &b, pose, 0.5f, mark_pair, paired);
        cr_assert(boxed[round] && swept[round]);
        uint32_t wrong = 0;
        for (uint32_t pair = 0; pair < WALKED * WALKED; pair++) {
            phys_vec3 on_a = mesh_triangle(&a, pair / WALKED).points[0];
            phys_vec3 on_b = pose_apply(pose, mesh_triangle(&b, pair % WALKED).points[0]);
            float apart = vec3_distance(on_a, on_b), from_corner = vec3_distance(on_a, corner);
            wrong += paired[pair] ? apart > 15 : apart <= 0.5f;
            wrong += near[pair / WALKED] ? from_corner > 8 : from_corner <= 1;
        }
        cr_assert_eq(wrong, 0, "round %u", round);
    }
    phys_mesh_release(a.data);
}
