#include "math/rotation.h"
#include "physsim/physsim.h"
#include "shape/shape.h"
#include "support/random.h"

#include <criterion/criterion.h>

enum { ROOM = 400 };

typedef struct drawing {
    uint32_t count, kinds;
    phys_vec3 ends[ROOM][2];
} drawing;

static void keep_line(void *context, phys_vec3 from, phys_vec3 to, phys_draw_kind kind) {
    drawing *d = context;
    cr_assert_lt(d->count, ROOM);
    d->ends[d->count][0] = from;
    d->ends[d->count++][1] = to;
    d->kinds |= kind;
}

static phys_draw_def begin(drawing *d) {
    d->count = d->kinds = 0;
    phys_draw_def def = phys_draw_def_default();
    def.line = keep_line;
    def.context = d;
    return def;
}

static phys_shape level_field(void) {
    phys_heightfield_def def = phys_heightfield_def_default();
    def.heights = (const float[25]){0};
    def.rows = def.columns = 5;
    phys_mesh *field = NULL;
    cr_assert_eq(phys_heightfield_create(&def, &field), PHYS_OK);
    return phys_shape_mesh(field, vec3_splat(1));
}

static phys_shape pyramid(void) {
    phys_hull_def def = phys_hull_def_default();
    def.points = (const phys_vec3[]){{0, 0, 0}, {1, 0, 0}, {1, 0, 1}, {0, 0, 1}, {0, 1, 0}};
    def.point_count = 5;
    phys_hull *hull = NULL;
    cr_assert_eq(phys_hull_create(&def, &hull), PHYS_OK);
    return phys_shape_hull(hull);
}

Test(draw, outlines_lie_on_their_shapes_and_span_them) {
    const phys_shape shapes[] = {phys_shape_box(vec3_make(1, 2, 3)),
                                 pyramid(),
                                 level_field(),
                                 phys_shape_sphere(1),
                                 phys_shape_capsule(0.5f, 1),
                                 phys_shape_cylinder(1, 2),
                                 phys_shape_tapered_cylinder(1, 0, 1),
                                 phys_shape_tapered_capsule(0.2f, 0.8f, 1),
                                 phys_shape_tapered_capsule(1, 0, 0.25f)};
    const uint32_t edge_counts[] = {12, 8, 56};
    const phys_shape ball = phys_shape_sphere(1e-6f);
    test_random random = {1};
    for (int i = 0; i < 9; i++) {
        phys_pose pose = {{3, -2, 1}, random_rotation(&random)};
        drawing d;
        phys_draw_def def = begin(&d);
        cr_assert_eq(phys_shape_draw(&shapes[i], pose, PHYS_DRAW_TRIGGER, &def), PHYS_OK);
        cr_assert(d.kinds == PHYS_DRAW_TRIGGER && (i >= 3 || d.count == edge_counts[i]));
        phys_aabb span = AABB_EMPTY;
        for (uint32_t end = 0; end < 2 * d.count; end++) {
            phys_pose at = {d.ends[end / 2][end % 2], QUAT_IDENTITY};
            phys_closest_points closest;
            cr_assert_eq(phys_shape_closest_points(&shapes[i], pose, &ball, at, &closest), PHYS_OK);
            cr_assert_float_eq(closest.distance, 0, 1e-5, "shape %d", i);
            span = aabb_include(span, pose_unapply(pose, at.position));
        }
        cr_assert(
            aabb_contains(aabb_grow(span, 0.01f), phys_shape_bounds(&shapes[i], POSE_IDENTITY)));
        phys_shape_release(&shapes[i]);
    }
}

Test(draw, a_region_keeps_just_the_lines_that_reach_it) {
    phys_shape field = level_field();
    test_random random = {2};
    uint32_t total = 0;
    for (int trial = 0; trial < 200; trial++) {
        phys_pose pose = {{3, -2, 1}, random_rotation(&random)};
        drawing all, some;
        phys_draw_def whole = begin(&all), part = begin(&some);
        phys_vec3 centre = pose_apply(pose, random_vec3(&random, 0, 1));
        part.region = aabb_around(centre, random_vec3(&random, 0.1f, 1));
        phys_shape_draw(&field, pose, PHYS_DRAW_STATIC, &whole);
        phys_shape_draw(&field, pose, PHYS_DRAW_STATIC, &part);
        uint32_t inside = 0, near = 0;
        for (uint32_t i = 0; i < all.count; i++) {
            phys_vec3 from = all.ends[i][0], to = all.ends[i][1],
                      middle = vec3_lerp(from, to, 0.5f);
            inside += aabb_contains(part.region, (phys_aabb){middle, middle});
            near += aabb_overlaps(part.region, (phys_aabb){vec3_min(from, to), vec3_max(from, to)});
        }
        cr_assert(some.count >= inside && some.count <= near, "trial %d", trial);
        total += inside;
    }
    cr_assert_gt(total, 100);
    phys_shape_release(&field);
}

static phys_body_id add_cube(phys_world *world, phys_body_type type, float half, phys_vec3 at,
                             bool trigger) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = phys_shape_box(vec3_splat(half));
    collider.trigger = trigger;
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = at;
    def.colliders = &collider;
    def.collider_count = 1;
    phys_body_id body;
    cr_assert_eq(phys_body_create(world, &def, &body), PHYS_OK);
    return body;
}

static void draw_world(const phys_world *world, uint32_t kinds, drawing *d) {
    phys_draw_def def = begin(d);
    def.kinds = kinds;
    cr_assert_eq(phys_world_draw(world, &def), PHYS_OK);
}

Test(draw, a_world_shows_its_colliders_contacts_and_joints) {
    phys_world_def settings = phys_world_def_default();
    phys_world *world = NULL;
    cr_assert_eq(phys_world_create(&settings, &world), PHYS_OK);
    add_cube(world, PHYS_BODY_STATIC, 5, vec3_make(0, -5, 0), false);
    add_cube(world, PHYS_BODY_KINEMATIC, 1, vec3_make(20, 0, 0), false);
    add_cube(world, PHYS_BODY_STATIC, 1, vec3_make(30, 0, 0), true);
    add_cube(world, PHYS_BODY_DYNAMIC, 0.5f, vec3_make(0, 0.5f, 0), false);
    phys_joint_def hinge = phys_joint_def_default();
    hinge.type = PHYS_JOINT_HINGE;
    hinge.a = add_cube(world, PHYS_BODY_DYNAMIC, 0.5f, vec3_make(2, 9, 0), false);
    hinge.anchor = vec3_make(0, 9, 0);
    hinge.axis = vec3_make(0, 0, 1);
    cr_assert_eq(phys_joint_create(world, &hinge, NULL), PHYS_OK);
    phys_body_remove(world, add_cube(world, PHYS_BODY_DYNAMIC, 1, vec3_splat(50), false), false);
    for (int step = 0; step < 60; step++) {
        phys_world_step(world);
    }
    drawing d;
    for (uint32_t kind = PHYS_DRAW_STATIC; kind <= PHYS_DRAW_TRIGGER; kind *= 2) {
        draw_world(world, kind, &d);
        cr_assert(d.count == 12 && d.kinds == kind, "kind %u", kind);
    }
    draw_world(world, PHYS_DRAW_CONTACT, &d);
    cr_assert_eq(d.count, 4);
    for (int i = 0; i < 4; i++) {
        cr_assert_lt(vec3_distance(vec3_abs(d.ends[i][0]), vec3_make(0.5f, 0, 0.5f)), 1e-3f);
        cr_assert_float_eq(d.ends[i][1].y, 0.2, 1e-3);
    }
    draw_world(world, PHYS_DRAW_JOINT, &d);
    cr_assert_eq(d.count, 3);
    cr_assert_float_eq(vec3_distance(d.ends[0][0], d.ends[0][1]), 2, 1e-4);
    cr_assert_lt(vec3_distance(d.ends[2][1], vec3_make(0, 9, 0.2f)), 1e-2f);

    phys_draw_def bad[3] = {phys_draw_def_default(), begin(&d), begin(&d)};
    bad[1].region.min.x = NAN;
    bad[2].mark_length = -1;
    for (int i = 0; i < 3; i++) {
        cr_assert_eq(phys_world_draw(world, &bad[i]), PHYS_ERROR_INVALID);
    }
    cr_assert_eq(d.count, 0);
    phys_world_destroy(world);
}
