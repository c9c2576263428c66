// Random shapes, colliders and bodies.
#include "harness/random_parts.h"

enum { MOST_CELLS = 6, MOST_SAMPLES = (MOST_CELLS + 1) * (MOST_CELLS + 1), MOST_COLLIDERS = 3 };

const char *random_name(generator *g, const char *prefix, size_t number) {
    char name[48];
    snprintf(name, sizeof name, "%s%zu", prefix, number);
    const char *kept = arena_string(&g->out->arena, name);
    return kept ? kept : prefix;
}

phys_vec3 random_place(generator *g) {
    phys_vec3 v = rng_vector(&g->rng, -1.5f, 1.5f);
    return (phys_vec3){g->centre.x + v.x, g->centre.y + v.y + 1.75f, g->centre.z + v.z};
}

// A sphere, if the data turns out to be flat.
static scene_shape shape_of(generator *g, const scene_geometry *data) {
    scene_shape shape = scene_collider_default().shape;
    phys_status status = scene_add_geometry(g->out, data, &shape.geometry);
    g->failed |= status == PHYS_ERROR_MEMORY;
    shape.type = status == PHYS_OK ? data->type : PHYS_SHAPE_SPHERE;
    return shape;
}

static scene_shape random_hull(generator *g, float size) {
    phys_vec3 points[12];
    uint32_t count = 5 + rng_below(&g->rng, COUNT_OF(points) - 4);
    for (uint32_t i = 0; i < count; i++) {
        points[i] = rng_vector(&g->rng, -size, size);
    }
    return shape_of(g, &(scene_geometry){PHYS_SHAPE_HULL, points, count, .scale = {1, 1, 1}});
}

// A lopsided octahedron: whole, or a cup or a sheet that is part of one.
static scene_shape random_mesh(generator *g, float size) {
    static const uint32_t indices[] = {0, 1, 2, 1, 3, 2, 3, 4, 2, 4, 0, 2,
                                       1, 0, 5, 3, 1, 5, 4, 3, 5, 0, 4, 5};
    phys_vec3 a = rng_vector(&g->rng, size / 2, size), b = rng_vector(&g->rng, size / 2, size);
    const phys_vec3 points[] = {{a.x, 0, 0},  {0, 0, a.z},  {0, -a.y, 0},
                                {-b.x, 0, 0}, {0, 0, -b.z}, {0, b.y, 0}};
    uint32_t triangles = RNG_PICK(&g->rng, uint32_t, 8, 8, 8, 4, 4, 1);
    scene_shape shape = shape_of(g, &(scene_geometry){PHYS_SHAPE_MESH, points, COUNT_OF(points),
                                                      indices, triangles, .scale = {1, 1, 1}});
    if (rng_one_in(&g->rng, 3)) {
        shape.scale = rng_vector(&g->rng, 0.5f, 1.5f);
        shape.scale.x *= RNG_PICK(&g->rng, float, 1, -1);
    }
    return shape;
}

scene_shape random_terrain(generator *g, phys_shape_type type, uint32_t cells, float cell) {
    float heights[MOST_SAMPLES], bump = RNG_PICK(&g->rng, float, 0, 0.1f, 0.4f);
    phys_vec3 points[MOST_SAMPLES];
    uint32_t indices[6 * MOST_CELLS * MOST_CELLS], side = cells + 1, used = 0;
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side, column = i % side;
        heights[i] = rng_between(&g->rng, -bump, bump);
        points[i] = (phys_vec3){(float)column * cell, heights[i], (float)row * cell};
        if (row < cells && column < cells) {
            const uint32_t corners[] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
            memcpy(indices + used, corners, sizeof corners);
            used += COUNT_OF(corners);
        }
    }
    scene_geometry mesh = {type, points, side * side, indices, used / 3, .scale = {1, 1, 1}};
    scene_geometry field = {type, .heights = heights, side, side, {cell, cell}, {1, 1, 1}};
    return shape_of(g, type == PHYS_SHAPE_MESH ? &mesh : &field);
}

scene_shape random_shape(generator *g, float size, phys_shape_type last) {
    scene_shape shape = scene_collider_default().shape;
    shape.type = (phys_shape_type)rng_below(&g->rng, last + 1);
    phys_vec3 sizes = rng_vector(&g->rng, size / 3, size);
    sizes.y = rng_one_in(&g->rng, 8) ? 0.02f : sizes.y;
    switch (shape.type) {
    case PHYS_SHAPE_SPHERE: shape.radius = sizes.x; break;
    case PHYS_SHAPE_BOX: shape.half_extents = sizes; break;
    case PHYS_SHAPE_HULL: return random_hull(g, size);
    case PHYS_SHAPE_MESH: return random_mesh(g, size);
    default: shape.radius = sizes.x; shape.half_height = sizes.y;
    }
    return shape;
}

scene_collider random_collider(generator *g, scene_shape shape) {
    scene_collider collider = scene_collider_default();
    collider.shape = shape;
    collider.friction = RNG_PICK(&g->rng, float, 0.5f, 0.5f, 0.5f, 0, 0.1f, 1.5f);
    collider.restitution = RNG_PICK(&g->rng, float, 0, 0, 0, 0, 0, 0.3f, 0.8f, 1);
    return collider;
}

scene_body body_with(generator *g, const char *name, scene_collider collider) {
    scene_body body = scene_body_default(name);
    body.colliders = arena_array(&g->out->arena, MOST_COLLIDERS, sizeof collider);
    if (body.colliders) {
        body.colliders[body.collider_count++] = collider;
    }
    return body;
}

static scene_collider random_part(generator *g, float size) {
    scene_collider part = random_collider(g, random_shape(g, size, PHYS_SHAPE_MESH));
    part.trigger = rng_one_in(&g->rng, 10);
    if (rng_one_in(&g->rng, 8)) {
        part.layer = 1 + rng_below(&g->rng, 3);
        part.mask = rng_below(&g->rng, 4);
    }
    return part;
}

static void set_moving(rng *r, scene_body *body) {
    bool dynamic = body->type == PHYS_BODY_DYNAMIC;
    float speed =
        dynamic ? RNG_PICK(r, float, 0, 0, 0, 2, 2, 6, 20, 150) : RNG_PICK(r, float, 0, 1, 4);
    float spin = dynamic ? RNG_PICK(r, float, 0, 0, 0, 3, 10, 40) : RNG_PICK(r, float, 0, 0, 3);
    body->velocity = rng_vector(r, -speed, speed);
    body->angular_velocity = rng_vector(r, -spin, spin);
    body->mass = RNG_PICK(r, float, 1, 1, 1, 0.2f, 3, 20);
    if (dynamic && rng_one_in(r, 4)) {
        body->gravity_scale = RNG_PICK(r, float, 1, 1, 0, -1, 3);
        body->linear_damping = RNG_PICK(r, float, 0, 0, 0.5f, 10);
        body->angular_damping = RNG_PICK(r, float, 0, 0, 0.5f, 10);
        body->max_speed = RNG_PICK(r, float, 1000, 1000, 1000, 3);
        body->lock_rotation = rng_one_in(r, 2) ? rng_below(r, PHYS_AXIS_ALL + 1) : 0;
        body->can_sleep = !rng_one_in(r, 4);
    }
}

scene_body random_body(generator *g, const char *name) {
    rng *r = &g->rng;
    float size = RNG_PICK(r, float, 0.15f, 0.4f, 0.4f, 0.6f, 1);
    scene_body body = body_with(g, name, random_part(g, size));
    while (body.colliders && body.collider_count < MOST_COLLIDERS && rng_one_in(r, 5)) {
        scene_collider *part = &body.colliders[body.collider_count++];
        *part = random_part(g, size);
        part->offset = rng_vector(r, -size, size);
        part->rotation = rng_rotation(r);
    }
    body.type = rng_one_in(r, 4) ? (phys_body_type)rng_below(r, 2) : PHYS_BODY_DYNAMIC;
    body.position = random_place(g);
    body.rotation = rng_rotation(r);
    if (body.type != PHYS_BODY_STATIC) {
        set_moving(r, &body);
    }
    if (body.collider_count == 1 && body.colliders[0].shape.type < PHYS_SHAPE_HULL &&
        rng_one_in(r, 8)) {
        body.density = 20;
    }
    return body;
}
