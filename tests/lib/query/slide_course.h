// A world for trying slides. Tests describe it with y up about the origin; it is built in a frame
// that may be tilted, gravity and all, or far away.
#ifndef PHYS_TESTS_SLIDE_COURSE_H
#define PHYS_TESTS_SLIDE_COURSE_H

#include "math/rotation.h"
#include "physsim/physsim.h"

#include <criterion/criterion.h>
#include <stdio.h>

typedef enum figure { CAPSULE, BALL, BLOCK, DRUM, GEM, PAIR, SHELL, FIGURES } figure;

// Each figure, on ground of solids and of triangles, in each of three frames.
enum { VARIANTS = FIGURES * 2 * 3 };

// Every figure reaches this far forward and back (m).
#define FIGURE_RADIUS 0.3f

typedef struct course {
    phys_world *world;
    phys_pose frame;
    figure figure;
    bool of_triangles;
    char name[64];
    float half_height;
    phys_body_id walker;
    phys_slide_def def;
    phys_slide_result result;
    phys_body_state state;
    phys_vec3 feet;              // Below its middle, at its lowest.
    uint32_t airborne, on_walls; // Frames.
    uint32_t events[PHYS_EVENT_JOINT_BREAK];
} course;

#define FOR_VARIANTS(c)                                                                            \
    for (int variant = 0; variant < VARIANTS; variant++)                                           \
        for (course c = course_begin(variant); (c).world;                                          \
             phys_world_destroy((c).world), (c).world = NULL)

#define ASSERT_NEAR(c, value, wanted, tolerance)                                                   \
    cr_expect(fabsf((value) - (wanted)) <= (tolerance), "%s: %s is %.4f, not %.4f", (c).name,      \
              #value, (double)(value), (double)(wanted))

#define ASSERT_COUNT(c, value, wanted)                                                             \
    cr_expect_eq(value, wanted, "%s: %s is %d", (c).name, #value, (int)(value))

static inline course course_begin(int variant) {
    static const char *const figures[] = {"capsule", "ball", "block", "drum",
                                          "gem",     "pair", "shell"};
    static const char *const frames[] = {"level", "tilted", "far"};
    int frame = variant / (2 * FIGURES);
    course c = {.frame = POSE_IDENTITY,
                .figure = (figure)(variant % FIGURES),
                .of_triangles = variant / FIGURES % 2,
                .def = phys_slide_def_default()};
    snprintf(c.name, sizeof c.name, "%s/%s/%s", figures[c.figure],
             c.of_triangles ? "mesh" : "solid", frames[frame]);
    if (frame == 1) {
        c.frame.rotation = phys_quat_from_axis_angle((phys_vec3){1, 2, 3}, 2);
    } else if (frame == 2) {
        c.frame.position = (phys_vec3){3000, 64, -2000};
    }
    c.half_height = c.figure == BALL ? FIGURE_RADIUS : 0.9f;
    phys_world_def def = phys_world_def_default();
    def.gravity = quat_rotate(c.frame.rotation, def.gravity);
    cr_assert_eq(phys_world_create(&def, &c.world), PHYS_OK);
    return c;
}

static inline phys_collider_def solid(phys_shape shape) {
    phys_collider_def def = phys_collider_def_default();
    def.shape = shape;
    return def;
}

static inline phys_body_id add_body(course *c, phys_body_type type, phys_vec3 position,
                                    const phys_collider_def *colliders, uint32_t count) {
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = pose_apply(c->frame, position);
    def.rotation = c->frame.rotation;
    def.colliders = colliders;
    def.collider_count = count;
    phys_body_id id;
    cr_assert_eq(phys_body_create(c->world, &def, &id), PHYS_OK);
    return id;
}

static inline phys_body_id add_box(course *c, phys_body_type type, phys_vec3 position,
                                   phys_vec3 half) {
    phys_collider_def collider = solid(phys_shape_box(half));
    return add_body(c, type, position, &collider, 1);
}

static inline void set_motion(course *c, phys_body_id body, phys_vec3 velocity, phys_vec3 spin) {
    phys_body_set_velocity(c->world, body, quat_rotate(c->frame.rotation, velocity),
                           quat_rotate(c->frame.rotation, spin));
}

static inline phys_vec3 position_of(const course *c, phys_body_id body) {
    phys_body_state state;
    cr_assert_eq(phys_body_get_state(c->world, body, &state), PHYS_OK);
    return pose_unapply(c->frame, state.position);
}

static inline phys_hull *hull_of(const phys_vec3 *points, uint32_t count) {
    phys_hull_def def = phys_hull_def_default();
    def.points = points;
    def.point_count = count;
    phys_hull *hull = NULL;
    cr_assert_eq(phys_hull_create(&def, &hull), PHYS_OK);
    return hull;
}

static inline phys_mesh *mesh_of(const phys_vec3 *vertices, uint32_t vertex_count,
                                 const uint32_t *indices, uint32_t triangle_count) {
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = vertices;
    def.vertex_count = vertex_count;
    def.indices = indices;
    def.triangle_count = triangle_count;
    phys_mesh *mesh = NULL;
    cr_assert_eq(phys_mesh_create(&def, &mesh), PHYS_OK);
    return mesh;
}

// From -1 to 1.
static inline phys_mesh *cube_mesh(void) {
    static const uint32_t indices[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                       2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    phys_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = (phys_vec3){i & 1 ? 1.0f : -1.0f, i & 2 ? 1.0f : -1.0f, i & 4 ? 1.0f : -1.0f};
    }
    return mesh_of(corners, 8, indices, 12);
}

static inline void add_walker(course *c, phys_vec3 feet) {
    const float r = FIGURE_RADIUS;
    const phys_vec3 gem[] = {{0.1f, -0.9f, 0.1f},   {-0.1f, -0.9f, 0.1f}, {0.1f, -0.9f, -0.1f},
                             {-0.1f, -0.9f, -0.1f}, {r, -0.7f, r},        {-r, -0.7f, r},
                             {r, -0.7f, -r},        {-r, -0.7f, -r},      {0, 0.9f, 0}};
    phys_hull *hull = hull_of(gem, sizeof gem / sizeof *gem);
    phys_mesh *cube = cube_mesh();
    const phys_shape shapes[] = {phys_shape_capsule(r, 0.6f),
                                 phys_shape_sphere(r),
                                 phys_shape_box((phys_vec3){r, 0.9f, r}),
                                 phys_shape_cylinder(r, 0.9f),
                                 phys_shape_hull(hull),
                                 phys_shape_sphere(r),
                                 phys_shape_mesh(cube, (phys_vec3){r, 0.9f, r})};
    phys_collider_def parts[2] = {solid(shapes[c->figure]),
                                  solid(phys_shape_box((phys_vec3){0.2f, 0.6f, 0.2f}))};
    parts[0].offset.y = c->figure == PAIR ? -0.6f : 0;
    parts[1].offset.y = 0.3f;
    c->feet = feet;
    feet.y += c->half_height;
    c->walker = add_body(c, PHYS_BODY_KINEMATIC, feet, parts, c->figure == PAIR ? 2 : 1);
    phys_mesh_release(cube);
    phys_hull_release(hull);
}

typedef struct station {
    float x, y;
} station;

static inline void add_solid_ground(course *c, const station *profile, uint32_t count) {
    for (uint32_t i = 0; i + 1 < count; i++) {
        phys_vec3 points[8];
        for (uint32_t k = 0; k < 8; k++) {
            station end = profile[i + k % 2];
            points[k] = (phys_vec3){end.x, k & 2 ? end.y : -12, k & 4 ? 8.0f : -8.0f};
        }
        if (profile[i].x < profile[i + 1].x) {
            phys_hull *hull = hull_of(points, 8);
            phys_collider_def collider = solid(phys_shape_hull(hull));
            add_body(c, PHYS_BODY_STATIC, VEC3_ZERO, &collider, 1);
            phys_hull_release(hull);
        }
    }
}

static inline void add_mesh_ground(course *c, const station *profile, uint32_t count) {
    enum { MOST = 64, CUTS = 3, ACROSS = 6 };
    static const float lines[ACROSS] = {-8, -0.4f, 0, 0.25f, 1, 8};
    phys_vec3 vertices[MOST * CUTS * ACROSS];
    uint32_t indices[MOST * CUTS * ACROSS * 6], *next = indices, rows = (count - 1) * CUTS + 1;
    for (uint32_t i = 0; i < rows * ACROSS; i++) {
        uint32_t row = i / ACROSS;
        station from = profile[row / CUTS], to = profile[(row + CUTS - 1) / CUTS];
        float t = (float)(row % CUTS) / CUTS, z = lines[i % ACROSS];
        vertices[i] = vec3_lerp((phys_vec3){from.x, from.y, z}, (phys_vec3){to.x, to.y, z}, t);
        if (row + 1 < rows && i % ACROSS + 1 < ACROSS) {
            const uint32_t cell[] = {i, i + 1, i + ACROSS, i + 1, i + ACROSS + 1, i + ACROSS};
            memcpy(next, cell, sizeof cell);
            next += 6;
        }
    }
    phys_mesh *mesh = mesh_of(vertices, rows * ACROSS, indices, (uint32_t)(next - indices) / 3);
    phys_collider_def collider = solid(phys_shape_mesh(mesh, vec3_splat(1)));
    add_body(c, PHYS_BODY_STATIC, VEC3_ZERO, &collider, 1);
    phys_mesh_release(mesh);
}

// Ground with this outline, seen along z.
static inline void add_ground(course *c, const station *profile, uint32_t count) {
    (c->of_triangles ? add_mesh_ground : add_solid_ground)(c, profile, count);
}

#define ADD_GROUND(c, ...)                                                                         \
    add_ground(c, (const station[]){__VA_ARGS__},                                                  \
               sizeof((const station[]){__VA_ARGS__}) / sizeof(station))

static inline void add_floor(course *c) { ADD_GROUND(c, {-20, 0}, {20, 0}); }

// Each frame is a slide and then a step, so the state and the events are those of the slide.
static inline void walk(course *c, phys_vec3 velocity, int frames) {
    c->def.velocity = quat_rotate(c->frame.rotation, velocity);
    for (int frame = 0; frame < frames; frame++) {
        cr_assert(phys_body_slide(c->world, c->walker, &c->def, &c->result) == PHYS_OK &&
                  phys_world_step(c->world) == PHYS_OK);
        phys_body_get_state(c->world, c->walker, &c->state);
        c->airborne += !c->state.grounded;
        c->on_walls += c->state.on_wall;
        size_t count = 0;
        const phys_event *events = phys_world_events(c->world, &count);
        for (size_t i = 0; i < count; i++) {
            uint32_t walker = c->walker.index;
            c->events[events[i].kind] +=
                events[i].self.body.index == walker || events[i].other.body.index == walker;
        }
    }
    c->feet = pose_unapply(c->frame, c->state.position);
    c->feet.y -= c->half_height;
}

#endif
