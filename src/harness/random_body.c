// Random shapes, colliders and bodies.
#include "harness/random_parts.h"

enum { MOST_CELLS = 6, MOST_SAMPLES = (MOST_CELLS + 1) * (MOST_CELLS + 1), MOST_COLLIDERS = 3 };

const char *random_name(maker *m, const char *prefix, size_t number) {
    char name[48];
    snprintf(name, sizeof name, "%s%zu", prefix, number);
    const char *kept = arena_string(&m->out->arena, name);
    return kept ? kept : prefix;
}

phys_vec3 random_place(maker *m) {
    phys_vec3 v = dice_vector(&m->dice, -1.5f, 1.5f);
    return (phys_vec3){m->centre.x + v.x, m->centre.y + v.y + 1.75f, m->centre.z + v.z};
}

// A sphere, if the data turns out to be flat.
static scene_shape shape_of(maker *m, const scene_geometry *data) {
    scene_shape shape = scene_collider_default().shape;
    phys_status status = scene_add_geometry(m->out, data, &shape.geometry);
    m->failed |= status == PHYS_ERROR_MEMORY;
    shape.type = status == PHYS_OK ? data->type : PHYS_SHAPE_SPHERE;
    return shape;
}

static scene_shape random_hull(maker *m, float size) {
    phys_vec3 points[12];
    uint32_t count = 5 + dice_below(&m->dice, COUNT_OF(points) - 4);
    for (uint32_t i = 0; i < count; i++) {
        points[i] = dice_vector(&m->dice, -size, size);
    }
    return shape_of(m, &(scene_geometry){PHYS_SHAPE_HULL, points, count, .scale = {1, 1, 1}});
}

// A lopsided octahedron: whole, or a cup or a sheet that is part of one.
static scene_shape random_mesh(maker *m, float size) {
    static const uint32_t indices[] = {0, 1, 2, 1, 3, 2, 3, 4, 2, 4, 0, 2,
                                       1, 0, 5, 3, 1, 5, 4, 3, 5, 0, 4, 5};
    phys_vec3 a = dice_vector(&m->dice, size / 2, size), b = dice_vector(&m->dice, size / 2, size);
    const phys_vec3 points[] = {{a.x, 0, 0},  {0, 0, a.z},  {0, -a.y, 0},
                                {-b.x, 0, 0}, {0, 0, -b.z}, {0, b.y, 0}};
    uint32_t triangles = DICE_PICK(&m->dice, uint32_t, 8, 8, 8, 4, 4, 1);
    scene_shape shape = shape_of(m, &(scene_geometry){PHYS_SHAPE_MESH, points, COUNT_OF(points),
                                                      indices, triangles, .scale = {1, 1, 1}});
    if (dice_one_in(&m->dice, 3)) {
        shape.scale = dice_vector(&m->dice, 0.5f, 1.5f);
        shape.scale.x *= DICE_PICK(&m->dice, float, 1, -1);
    }
    return shape;
}

scene_shape random_terrain(maker *m, phys_shape_type type, uint32_t cells, float cell) {
    float heights[MOST_SAMPLES], bump = DICE_PICK(&m->dice, float, 0, 0.1f, 0.4f);
    phys_vec3 points[MOST_SAMPLES];
    uint32_t indices[6 * MOST_CELLS * MOST_CELLS], side = cells + 1, used = 0;
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side, column = i % side;
        heights[i] = dice_between(&m->dice, -bump, bump);
        points[i] = (phys_vec3){(float)column * cell, heights[i], (float)row * cell};
        if (row < cells && column < cells) {
            const uint32_t corners[] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
            memcpy(indices + used, corners, sizeof corners);
            used += COUNT_OF(corners);
        }
    }
    scene_geometry mesh = {type, points, side * side, indices, used / 3, .scale = {1, 1, 1}};
    scene_geometry field = {type, .heights = heights, side, side, {cell, cell}, {1, 1, 1}};
    return shape_of(m, type == PHYS_SHAPE_MESH ? &mesh : &field);
}

scene_shape random_shape(maker *m, float size, phys_shape_type last) {
    scene_shape shape = scene_collider_default().shape;
    shape.type = (phys_shape_type)dice_below(&m->dice, last + 1);
    phys_vec3 sizes = dice_vector(&m->dice, size / 3, size);
    sizes.y = dice_one_in(&m->dice, 8) ? 0.02f : sizes.y;
    switch (shape.type) {
    case PHYS_SHAPE_SPHERE: shape.radius = sizes.x; break;
    case PHYS_SHAPE_BOX: shape.half_extents = sizes; break;
    case PHYS_SHAPE_HULL: return random_hull(m, size);
    case PHYS_SHAPE_MESH: return random_mesh(m, size);
    default: shape.radius = sizes.x; shape.half_height = sizes.y;
    }
    return shape;
}

scene_collider random_collider(maker *m, scene_shape shape) {
    scene_collider collider = scene_collider_default();
    collider.shape = shape;
    collider.friction = DICE_PICK(&m->dice, float, 0.5f, 0.5f, 0.5f, 0, 0.1f, 1.5f);
    collider.restitution = DICE_PICK(&m->dice, float, 0, 0, 0, 0, 0, 0.3f, 0.8f, 1);
    return collider;
}

scene_body body_with(maker *m, const char *name, scene_collider collider) {
    scene_body body = scene_body_default(name);
    body.colliders = arena_array(&m->out->arena, MOST_COLLIDERS, sizeof collider);
    if (body.colliders) {
        body.colliders[body.collider_count++] = collider;
    }
    return body;
}

static scene_collider random_part(maker *m, float size) {
    scene_collider part = random_collider(m, random_shape(m, size, PHYS_SHAPE_MESH));
    part.trigger = dice_one_in(&m->dice, 10);
    if (dice_one_in(&m->dice, 8)) {
        part.layer = 1 + dice_below(&m->dice, 3);
        part.mask = dice_below(&m->dice, 4);
    }
    return part;
}

static void set_moving(dice *d, scene_body *body) {
    bool dynamic = body->type == PHYS_BODY_DYNAMIC;
    float speed =
        dynamic ? DICE_PICK(d, float, 0, 0, 0, 2, 2, 6, 20, 150) : DICE_PICK(d, float, 0, 1, 4);
    float spin = dynamic ? DICE_PICK(d, float, 0, 0, 0, 3, 10, 40) : DICE_PICK(d, float, 0, 0, 3);
    body->velocity = dice_vector(d, -speed, speed);
    body->angular_velocity = dice_vector(d, -spin, spin);
    body->mass = DICE_PICK(d, float, 1, 1, 1, 0.2f, 3, 20);
    if (dynamic && dice_one_in(d, 4)) {
        body->gravity_scale = DICE_PICK(d, float, 1, 1, 0, -1, 3);
        body->linear_damping = DICE_PICK(d, float, 0, 0, 0.5f, 10);
        body->angular_damping = DICE_PICK(d, float, 0, 0, 0.5f, 10);
        body->max_speed = DICE_PICK(d, float, 1000, 1000, 1000, 3);
        body->lock_rotation = dice_one_in(d, 2) ? dice_below(d, PHYS_AXIS_ALL + 1) : 0;
        body->can_sleep = !dice_one_in(d, 4);
    }
}

scene_body random_body(maker *m, const char *name) {
    dice *d = &m->dice;
    float size = DICE_PICK(d, float, 0.15f, 0.4f, 0.4f, 0.6f, 1);
    scene_body body = body_with(m, name, random_part(m, size));
    while (body.colliders && body.collider_count < MOST_COLLIDERS && dice_one_in(d, 5)) {
        scene_collider *part = &body.colliders[body.collider_count++];
        *part = random_part(m, size);
        part->offset = dice_vector(d, -size, size);
        part->rotation = dice_rotation(d);
    }
    body.type = dice_one_in(d, 4) ? (phys_body_type)dice_below(d, 2) : PHYS_BODY_DYNAMIC;
    body.position = random_place(m);
    body.rotation = dice_rotation(d);
    if (body.type != PHYS_BODY_STATIC) {
        set_moving(d, &body);
    }
    if (body.collider_count == 1 && body.colliders[0].shape.type < PHYS_SHAPE_HULL &&
        dice_one_in(d, 8)) {
        body.density = 20;
    }
    return body;
}
