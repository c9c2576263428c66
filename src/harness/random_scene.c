#include "harness/random_scene.h"

#include "harness/random_parts.h"

// One scene in so many has enough bodies for the engine to share the work between threads.
enum { CROWD_RARITY = 64, CROWD_FRAMES = 12 };

static void add(maker *m, scene_body body) { m->failed |= !ARRAY_PUSH(m->out->bodies, body); }

static phys_vec3 near_centre(const maker *m, float x, float y, float z) {
    return (phys_vec3){m->centre.x + x, m->centre.y + y, m->centre.z + z};
}

static scene_body static_box(maker *m, const char *name, phys_vec3 half_extents, phys_vec3 place) {
    scene_shape shape = scene_collider_default().shape;
    shape.type = PHYS_SHAPE_BOX;
    shape.half_extents = half_extents;
    scene_body body = body_with(m, name, random_collider(m, shape));
    body.position = place;
    return body;
}

static void choose_world(maker *m) {
    dice *d = &m->dice;
    scene_world *world = &m->out->world;
    m->out->frames = DICE_PICK(d, uint32_t, 20, 40, 40, 60, 120);
    if (dice_one_in(d, 3)) {
        world->gravity.y = DICE_PICK(d, float, -9.81f, -9.81f, 0, -30);
        world->hz = DICE_PICK(d, float, 60, 60, 30, 120);
        world->substeps = DICE_PICK(d, uint32_t, 4, 4, 1, 2, 8);
        world->sleep = !dice_one_in(d, 4);
        world->continuous = !dice_one_in(d, 4);
        world->touch_margin = DICE_PICK(d, float, 0.002f, 0.002f, 0.002f, 0, 0.02f);
    }
    if (dice_one_in(d, 16)) {
        m->centre = (phys_vec3){1000, 0, -500};
    }
}

static void add_ground(maker *m) {
    enum { NONE, SLAB, SHEET, TILES, MESH, FIELD, CELLS = 6 };
    int kind = DICE_PICK(&m->dice, int, NONE, SLAB, SLAB, SLAB, SHEET, TILES, MESH, FIELD);
    if (kind == SLAB || kind == SHEET) {
        float half = kind == SLAB ? 0.5f : 0.01f;
        add(m, static_box(m, "ground", (phys_vec3){20, half, 20}, near_centre(m, 0, -half, 0)));
    } else if (kind == TILES) {
        scene_body tile =
            static_box(m, "ground", (phys_vec3){1, 0.25f, 1}, near_centre(m, -2, -0.25f, -2));
        tile.grid = (scene_grid){{3, 1, 3}, {2, 0, 2}};
        add(m, tile);
    } else if (kind != NONE) {
        phys_shape_type type = kind == MESH ? PHYS_SHAPE_MESH : PHYS_SHAPE_HEIGHTFIELD;
        scene_body land =
            body_with(m, "ground", random_collider(m, random_terrain(m, type, CELLS, 1.5f)));
        land.position = near_centre(m, -4.5f, 0, -4.5f);
        add(m, land);
    }
    for (size_t i = 0; i < 4 && dice_one_in(&m->dice, 2); i++) {
        float half = DICE_PICK(&m->dice, float, 0.01f, 0.25f), at = i < 2 ? 2 : -2;
        add(m, static_box(m, random_name(m, "wall", i),
                          i % 2 ? (phys_vec3){3, 3, half} : (phys_vec3){half, 3, 3},
                          i % 2 ? near_centre(m, 0, 2, at) : near_centre(m, at, 2, 0)));
    }
}

static void add_crowd(maker *m) {
    scene_body body =
        body_with(m, "crowd", random_collider(m, random_shape(m, 0.3f, PHYS_SHAPE_BOX)));
    body.type = PHYS_BODY_DYNAMIC;
    body.position = near_centre(m, -1.5f, 0.3f, -1.5f);
    body.grid = (scene_grid){{6, 4, 6}, dice_vector(&m->dice, 0.35f, 0.45f)};
    add(m, body);
    m->out->frames = CROWD_FRAMES;
}

static void add_walker(maker *m) {
    scene_body body =
        body_with(m, "walker", random_collider(m, random_shape(m, 0.6f, PHYS_SHAPE_HULL)));
    body.type = PHYS_BODY_KINEMATIC;
    body.position = random_place(m);
    body.position.y = m->centre.y + 0.8f;
    add(m, body);
    add_random_walks(m, body.name);
}

bool random_scene(scene *out, uint64_t seed) {
    *out = scene_default();
    maker m = {.out = out, .dice = {seed}};
    dice *d = &m.dice;
    choose_world(&m);
    add_ground(&m);
    if (dice_one_in(d, CROWD_RARITY)) {
        add_crowd(&m);
    }
    if (dice_one_in(d, 5)) {
        add_walker(&m);
    }
    m.first_loose = (uint32_t)out->bodies.count;
    m.loose_count = 1 + dice_below(d, 7);
    for (uint32_t i = 0; i < m.loose_count; i++) {
        add(&m, random_body(&m, random_name(&m, "b", i)));
    }
    for (uint32_t left = DICE_PICK(d, uint32_t, 0, 0, 0, 1, 2, 4); left > 0 && !m.failed; left--) {
        scene_joint joint = random_joint(&m, random_name(&m, "j", out->joints.count));
        m.failed |= !ARRAY_PUSH(out->joints, joint);
    }
    for (uint32_t left = DICE_PICK(d, uint32_t, 0, 1, 3, 6); left > 0 && !m.failed; left--) {
        add_random_action(&m);
    }
    return !m.failed && !out->arena.failed;
}
