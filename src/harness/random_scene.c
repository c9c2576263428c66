#include "harness/random_scene.h"

#include "harness/random_parts.h"

// One scene in so many has enough bodies for the engine to share the work between threads.
enum { CROWD_RARITY = 64, CROWD_FRAMES = 12 };

// One in so many is left with plain bodies and joints, which take other paths through the engine.
enum { PLAIN_RARITY = 5 };

static void add(generator *g, scene_body body) { g->failed |= !ARRAY_PUSH(g->out->bodies, body); }

static phys_vec3 near_centre(const generator *g, float x, float y, float z) {
    return (phys_vec3){g->centre.x + x, g->centre.y + y, g->centre.z + z};
}

static scene_body static_box(generator *g, const char *name, phys_vec3 half_extents,
                             phys_vec3 place) {
    scene_shape shape = scene_collider_default().shape;
    shape.type = PHYS_SHAPE_BOX;
    shape.half_extents = half_extents;
    scene_body body = body_with(g, name, random_collider(g, shape));
    body.position = place;
    return body;
}

static void choose_world(generator *g) {
    rng *r = &g->rng;
    scene_world *world = &g->out->world;
    g->out->frames = RNG_PICK(r, uint32_t, 20, 40, 40, 60, 120);
    if (rng_one_in(r, 3)) {
        world->gravity.y = RNG_PICK(r, float, -9.81f, -9.81f, 0, -30);
        world->hz = RNG_PICK(r, float, 60, 60, 30, 120);
        world->substeps = RNG_PICK(r, uint32_t, 4, 4, 1, 2, 8);
        world->sleep = !rng_one_in(r, 4);
        world->continuous = !rng_one_in(r, 4);
        world->touch_margin = RNG_PICK(r, float, 0.002f, 0.002f, 0.002f, 0, 0.02f);
    }
    if (rng_one_in(r, 16)) {
        g->centre = (phys_vec3){1000, 0, -500};
    }
}

static void add_ground(generator *g) {
    enum { NONE, SLAB, SHEET, TILES, MESH, FIELD, CELLS = 6 };
    int kind = RNG_PICK(&g->rng, int, NONE, SLAB, SLAB, SLAB, SHEET, TILES, MESH, FIELD);
    if (kind == SLAB || kind == SHEET) {
        float half = kind == SLAB ? 0.5f : 0.01f;
        add(g, static_box(g, "ground", (phys_vec3){20, half, 20}, near_centre(g, 0, -half, 0)));
    } else if (kind == TILES) {
        scene_body tile =
            static_box(g, "ground", (phys_vec3){1, 0.25f, 1}, near_centre(g, -2, -0.25f, -2));
        tile.grid = (scene_grid){{3, 1, 3}, {2, 0, 2}};
        add(g, tile);
    } else if (kind != NONE) {
        phys_shape_type type = kind == MESH ? PHYS_SHAPE_MESH : PHYS_SHAPE_HEIGHTFIELD;
        scene_body land =
            body_with(g, "ground", random_collider(g, random_terrain(g, type, CELLS, 1.5f)));
        land.position = near_centre(g, -4.5f, 0, -4.5f);
        add(g, land);
    }
    for (size_t i = 0; i < 4 && rng_one_in(&g->rng, 2); i++) {
        float half = RNG_PICK(&g->rng, float, 0.01f, 0.25f), at = i < 2 ? 2 : -2;
        add(g, static_box(g, random_name(g, "wall", i),
                          i % 2 ? (phys_vec3){3, 3, half} : (phys_vec3){half, 3, 3},
                          i % 2 ? near_centre(g, 0, 2, at) : near_centre(g, at, 2, 0)));
    }
}

static void add_crowd(generator *g) {
    scene_body body =
        body_with(g, "crowd", random_collider(g, random_shape(g, 0.3f, PHYS_SHAPE_BOX)));
    body.type = PHYS_BODY_DYNAMIC;
    body.position = near_centre(g, -1.5f, 0.3f, -1.5f);
    body.grid = (scene_grid){{6, 4, 6}, rng_vector(&g->rng, 0.35f, 0.45f)};
    add(g, body);
    g->out->frames = CROWD_FRAMES;
}

static void add_walker(generator *g) {
    scene_body body =
        body_with(g, "walker", random_collider(g, random_shape(g, 0.6f, PHYS_SHAPE_HULL)));
    body.type = PHYS_BODY_KINEMATIC;
    body.position = random_place(g);
    body.position.y = g->centre.y + 0.8f;
    add(g, body);
    add_random_walks(g, body.name);
}

bool random_scene(scene *out, uint64_t seed, bool for_adapter) {
    *out = scene_default();
    generator g = {.out = out, .rng = {seed}};
    rng *r = &g.rng;
    choose_world(&g);
    add_ground(&g);
    if (rng_one_in(r, CROWD_RARITY)) {
        add_crowd(&g);
    }
    if (rng_one_in(r, 5)) {
        add_walker(&g);
    }
    g.first_loose = (uint32_t)out->bodies.count;
    g.loose_count = 1 + rng_below(r, 7);
    for (uint32_t i = 0; i < g.loose_count; i++) {
        add(&g, random_body(&g, random_name(&g, "b", i)));
    }
    for (uint32_t left = RNG_PICK(r, uint32_t, 0, 0, 0, 1, 2, 4); left > 0 && !g.failed; left--) {
        scene_joint joint = random_joint(&g, random_name(&g, "j", out->joints.count));
        g.failed |= !ARRAY_PUSH(out->joints, joint);
    }
    for (uint32_t left = RNG_PICK(r, uint32_t, 0, 1, 3, 6); left > 0 && !g.failed; left--) {
        add_random_action(&g);
    }
    if (!for_adapter && !rng_one_in(r, PLAIN_RARITY)) {
        add_random_features(&g);
    }
    return !g.failed && !out->arena.failed;
}
