// What games need beyond plain rigid bodies. Each scene gets a few of these, and gets them more
// than once, so that they meet each other (swarm testing: Groce and others, 2012).
#include <math.h>

#include "harness/random_parts.h"

static scene_body *any_loose(generator *g) {
    return &g->out->bodies.items[g->first_loose + rng_below(&g->rng, g->loose_count)];
}

// The ground, which comes first, is what most things touch.
static scene_body *any_owner(generator *g) {
    return rng_one_in(&g->rng, 3) ? &g->out->bodies.items[0] : any_loose(g);
}

static scene_collider *any_part(generator *g, scene_body *body) {
    return &body->colliders[rng_below(&g->rng, body->collider_count)];
}

// A body's only collider goes by the body's name.
static const char *name_part(generator *g, const scene_body *body, const scene_collider *part) {
    text name = {0};
    text_format(&name, "%s%s", body->name, scene_grid_is_set(&body->grid) ? "-0" : "");
    if (body->collider_count > 1) {
        text_format(&name, ".%d", (int)(part - body->colliders));
    }
    const char *kept = name.failed ? NULL : arena_string(&g->out->arena, name.data);
    g->failed |= !kept;
    text_free(&name);
    return kept ? kept : body->name;
}

static void *keep(generator *g, const void *items, size_t count, size_t size) {
    void *copy = arena_copy(&g->out->arena, items, count, size);
    g->failed |= !copy;
    return copy;
}

// One time in three, what was to be loaded is set by the script instead.
static bool set_later(generator *g, const scene_body *body, uint64_t given, scene_set set) {
    if (scene_grid_is_set(&body->grid) || !rng_one_in(&g->rng, 3)) {
        return false;
    }
    scene_action action = random_timed_action(g, SCENE_DO_SET);
    action.body = body->name;
    action.set = set;
    action.set.given = given;
    add_action(g, action);
    return true;
}

static scene_set no_set(void) { return scene_action_default(SCENE_DO_SET).set; }

// ---- Surfaces

static void add_conveyor(generator *g) {
    scene_body *body = any_owner(g);
    scene_set set = no_set();
    set.surface_velocity = rng_vector(&g->rng, -3, 3);
    if (!set_later(g, body, SCENE_SET_SURFACE_VELOCITY, set)) {
        any_part(g, body)->surface_velocity = set.surface_velocity;
    }
}

static void add_rolling_resistance(generator *g) {
    scene_body *body = any_owner(g);
    scene_set set = no_set();
    set.rolling_resistance = RNG_PICK(&g->rng, float, 0.01f, 0.1f, 1);
    if (!set_later(g, body, SCENE_SET_ROLLING_RESISTANCE, set)) {
        any_part(g, body)->rolling_resistance = set.rolling_resistance;
    }
}

static void add_combine_modes(generator *g) {
    scene_collider *part = any_part(g, any_owner(g));
    part->friction_combine = (phys_combine)rng_below(&g->rng, PHYS_COMBINE_MULTIPLY + 1);
    part->restitution_combine = (phys_combine)rng_below(&g->rng, PHYS_COMBINE_MULTIPLY + 1);
}

static void add_one_way(generator *g) {
    scene_body *body = any_owner(g);
    scene_set set = no_set();
    set.one_way = rng_one_in(&g->rng, 2) ? (phys_vec3){0, 1, 0} : rng_direction(&g->rng);
    if (!set_later(g, body, SCENE_SET_ONE_WAY, set)) {
        any_part(g, body)->one_way = set.one_way;
    }
}

static void add_group(generator *g) {
    scene_set set = no_set();
    set.group = 1 + rng_below(&g->rng, 2);
    for (int member = 0; member < 3; member++) {
        scene_body *body = any_owner(g);
        if (!set_later(g, body, SCENE_SET_GROUP, set)) {
            any_part(g, body)->group = set.group;
        }
    }
}

static void add_pair_entry(generator *g) {
    rng *r = &g->rng;
    scene_body *first = any_owner(g), *second = any_loose(g);
    if (first == second) {
        return;
    }
    scene_action action = random_timed_action(g, SCENE_DO_PAIR);
    action.pair.between[0] = name_part(g, first, any_part(g, first));
    action.pair.between[1] = name_part(g, second, any_part(g, second));
    action.pair.meet = !rng_one_in(r, 4);
    action.pair.enabled = !rng_one_in(r, 4);
    action.pair.friction = RNG_PICK(r, float, NAN, 0, 1.5f);
    action.pair.restitution = RNG_PICK(r, float, NAN, NAN, 0.8f);
    if (rng_one_in(r, 3)) {
        action.pair.surface_velocity = rng_vector(r, -3, 3);
    }
    add_action(g, action);
}

// ---- Shapes

static void taper(rng *r, scene_shape *shape) {
    if (shape->type == PHYS_SHAPE_CAPSULE || shape->type == PHYS_SHAPE_CYLINDER) {
        shape->tapered = true;
        shape->radius_top = shape->radius * RNG_PICK(r, float, 0, 0.5f, 1.5f);
    }
}

static void add_tapers(generator *g) {
    for (size_t i = 0; i < g->out->bodies.count; i++) {
        taper(&g->rng, &any_part(g, &g->out->bodies.items[i])->shape);
    }
}

static void add_reshaping(generator *g) {
    scene_body *body = any_loose(g);
    scene_action action = random_timed_action(g, SCENE_DO_SET);
    action.collider = name_part(g, body, any_part(g, body));
    scene_shape shape = random_shape(g, 0.5f, PHYS_SHAPE_HULL);
    taper(&g->rng, &shape);
    action.set.given = SCENE_SET_GEOMETRY | (rng_one_in(&g->rng, 3) ? SCENE_SET_OFFSET : 0);
    action.set.geometry = keep(g, &shape, 1, sizeof shape);
    action.set.offset = rng_vector(&g->rng, -0.3f, 0.3f);
    add_action(g, action);
}

static void add_patch(generator *g, scene_body *land) {
    float heights[4];
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        heights[i] = rng_one_in(&g->rng, 6) ? NAN : rng_between(&g->rng, -0.4f, 0.4f);
    }
    phys_height_patch patch = {keep(g, heights, COUNT_OF(heights), sizeof *heights), .rows = 2,
                               .columns = 2};
    patch.first_row = 2 + rng_below(&g->rng, 2);
    patch.first_column = 2 + rng_below(&g->rng, 2);
    scene_action action = random_timed_action(g, SCENE_DO_SET);
    action.collider = name_part(g, land, land->colliders);
    action.set.given = SCENE_SET_PATCH;
    action.set.patch = keep(g, &patch, 1, sizeof patch);
    add_action(g, action);
}

// Materials by triangle, and for a heightfield, holes and edits.
static void vary_terrain(generator *g) {
    rng *r = &g->rng;
    scene_body *land = &g->out->bodies.items[0];
    scene_shape *shape = &land->colliders[0].shape;
    if (shape->type < PHYS_SHAPE_MESH) {
        return;
    }
    const scene_geometry *old = shape->geometry;
    phys_material materials[] = {
        phys_material_default(),
        phys_material_default(),
        {.friction = 1.5f, .restitution = 0.5f, .rolling_resistance = 0.1f}};
    materials[1].friction = 0.1f;
    materials[1].surface_velocity.x = RNG_PICK(r, float, 0, 2);
    size_t count = (size_t)scene_geometry_triangles(old);
    uint32_t *chosen = arena_array(&g->out->arena, count, sizeof *chosen);
    for (size_t i = 0; chosen && i < count; i++) {
        chosen[i] = rng_below(r, COUNT_OF(materials));
    }
    scene_geometry data = *old;
    data.materials = materials;
    data.material_count = COUNT_OF(materials);
    data.triangle_materials = chosen;
    if (shape->type == PHYS_SHAPE_HEIGHTFIELD) {
        float *heights = keep(g, old->heights, (size_t)old->rows * old->columns, sizeof *heights);
        if (heights && rng_one_in(r, 2)) {
            heights[old->rows * old->columns / 2 + rng_below(r, 2)] = NAN;
        }
        data.heights = heights;
        add_patch(g, land);
    }
    g->failed = g->failed || scene_add_geometry(g->out, &data, &shape->geometry) != PHYS_OK;
}

// ---- Bodies

static void add_mass_layout(generator *g) {
    rng *r = &g->rng;
    scene_body *body = any_loose(g);
    scene_set set = no_set();
    set.centre_of_mass = (scene_point){true, rng_vector(r, -0.2f, 0.2f)};
    if (rng_one_in(r, 2) && !set_later(g, body, SCENE_SET_CENTRE_OF_MASS, set)) {
        body->centre_of_mass = set.centre_of_mass;
    }
    phys_vec3 share = rng_vector(r, 0.02f, 0.2f);
    set.inertia = (phys_vec3){share.x * body->mass, share.y * body->mass, share.z * body->mass};
    set.inertia_rotation = rng_rotation(r);
    if (rng_one_in(r, 2) &&
        !set_later(g, body, SCENE_SET_INERTIA | SCENE_SET_INERTIA_ROTATION, set)) {
        body->inertia = set.inertia;
        body->inertia_rotation = set.inertia_rotation;
    }
    scene_collider *part = any_part(g, body);
    if (part->shape.type < PHYS_SHAPE_HULL && rng_one_in(r, 2)) {
        part->density = RNG_PICK(r, float, 10, 50);
        body->fixed_mass = body->density == 0 && rng_one_in(r, 2);
    }
}

static void add_position_lock(generator *g) {
    scene_body *body = any_loose(g);
    scene_set set = no_set();
    set.lock_position = 1 + rng_below(&g->rng, PHYS_AXIS_ALL);
    if (!set_later(g, body, SCENE_SET_LOCK_POSITION, set)) {
        body->lock_position = set.lock_position;
    }
}

static void add_disabling(generator *g) {
    scene_body *body = any_owner(g);
    scene_set set = no_set();
    set.enabled = false;
    body->disabled |= !set_later(g, body, SCENE_SET_ENABLED, set);
    set.enabled = true;
    for (int tries = 0; tries < 4 && !set_later(g, body, SCENE_SET_ENABLED, set); tries++) {
        // Most come back.
    }
}

static void add_sleeper(generator *g) {
    scene_body *body = any_loose(g);
    scene_set set = no_set();
    set.asleep = true;
    body->asleep |= !set_later(g, body, SCENE_SET_ASLEEP, set) && body->type == PHYS_BODY_DYNAMIC;
}

// ---- The world, and what acts on many bodies

static void add_thresholds(generator *g) {
    rng *r = &g->rng;
    scene_world *world = &g->out->world;
    world->sleep_speed = RNG_PICK(r, float, 0.05f, 0.01f, 0.3f);
    world->sleep_time = RNG_PICK(r, float, 0.5f, 0.3f);
    world->bounce_speed = RNG_PICK(r, float, 0, 1);
    world->hit_speed = RNG_PICK(r, float, 0.5f, 3);
    scene_action action = scene_action_default(SCENE_DO_LOG);
    action.handler = true;
    action.on = PHYS_EVENT_COLLISION_HIT;
    action.self = "b*";
    add_action(g, action);
}

static scene_body *add_box(generator *g, const char *prefix, phys_vec3 half_extents) {
    scene_shape shape = scene_collider_default().shape;
    shape.type = PHYS_SHAPE_BOX;
    shape.half_extents = half_extents;
    scene_body body =
        body_with(g, random_name(g, prefix, g->out->bodies.count), random_collider(g, shape));
    body.position = random_place(g);
    g->failed = g->failed || !body.colliders || !ARRAY_PUSH(g->out->bodies, body);
    return g->failed ? NULL : &g->out->bodies.items[g->out->bodies.count - 1];
}

static void add_fluid(generator *g) {
    rng *r = &g->rng;
    scene_body *pool = add_box(g, "pool", (phys_vec3){4, 1, 4});
    if (pool) {
        pool->position.y = g->centre.y + rng_between(r, 0, 1);
        pool->colliders[0].trigger = true;
        scene_fluid *fluid = &pool->colliders[0].fluid;
        *fluid = scene_fluid_default();
        fluid->density = RNG_PICK(r, float, 2, 10, 50, 1000);
        fluid->drag = RNG_PICK(r, float, 0, 1, 10);
        fluid->velocity = rng_one_in(r, 2) ? rng_vector(r, -2, 2) : (phys_vec3){0};
    }
}

static void add_platform(generator *g) {
    rng *r = &g->rng;
    scene_body *platform = add_box(g, "platform", (phys_vec3){1, 0.1f, 1});
    for (int move = 0; platform && move < 2; move++) {
        platform->type = PHYS_BODY_KINEMATIC;
        scene_action action = random_timed_action(g, SCENE_DO_MOVE_TO);
        action.body = platform->name;
        action.move.position = random_place(g);
        action.move.rotation = rng_rotation(r);
        action.move.frames = RNG_PICK(r, uint32_t, 10, 30, 60);
        add_action(g, action);
    }
}

static void add_blast(generator *g) {
    scene_action action = random_timed_action(g, SCENE_DO_RADIAL_IMPULSE);
    action.blast.centre = random_place(g);
    action.blast.radius = RNG_PICK(&g->rng, float, 1, 3, 10);
    action.blast.impulse = RNG_PICK(&g->rng, float, 1, 5, -3);
    add_action(g, action);
}

static void add_car(generator *g) {
    enum { WHEELS = 4 };
    rng *r = &g->rng;
    scene_body *car = add_box(g, "car", (phys_vec3){0.9f, 0.15f, 0.5f});
    if (!car) {
        return;
    }
    car->type = PHYS_BODY_DYNAMIC;
    car->mass = RNG_PICK(r, float, 10, 10, 100);
    car->position.y = g->centre.y + rng_between(r, 0.6f, 1.2f);
    car->velocity.x = RNG_PICK(r, float, 0, 2, 10);
    phys_wheel_def wheels[WHEELS], wheel = phys_wheel_def_default();
    wheel.width = RNG_PICK(r, float, 0.2f, 0);
    wheel.stiffness = car->mass * RNG_PICK(r, float, 30, 300);
    wheel.damping = car->mass * RNG_PICK(r, float, 3, 3, 0);
    wheel.inertia = car->mass / 1000;
    for (int i = 0; i < WHEELS; i++) {
        wheels[i] = wheel;
        wheels[i].position = (phys_vec3){i < 2 ? 0.7f : -0.7f, -0.3f, i % 2 ? 0.5f : -0.5f};
        *(i < 2 ? &wheels[i].steering : &wheels[i].drive) = 1;
    }
    phys_anti_roll_bar bar = {{0, 1}, wheel.stiffness};
    scene_vehicle vehicle = scene_vehicle_default();
    vehicle.wheels.items = keep(g, wheels, WHEELS, sizeof wheel);
    vehicle.wheels.count = WHEELS;
    vehicle.bars.items = keep(g, &bar, 1, sizeof bar);
    vehicle.bars.count = rng_below(r, 2);
    car->vehicle = keep(g, &vehicle, 1, sizeof vehicle);
    for (int change = 0; change < 2; change++) {
        scene_action action = random_timed_action(g, SCENE_DO_SET);
        action.body = car->name;
        action.set.given = SCENE_SET_STEER | SCENE_SET_TORQUE | SCENE_SET_BRAKE;
        action.set.steer = RNG_PICK(r, double, 0, 10, -30);
        action.set.torque = car->mass * RNG_PICK(r, float, 0, 0.5f, -2);
        action.set.brake = car->mass * RNG_PICK(r, float, 0, 0, 2);
        add_action(g, action);
    }
}

// Changes the walks and the queries that the script has.
static void vary_script(generator *g) {
    rng *r = &g->rng;
    float mass = RNG_PICK(r, float, 1, 20, 80), strength = RNG_PICK(r, float, 0, 20, 1000);
    for (size_t i = 0; i < g->out->script.count; i++) {
        scene_action *action = &g->out->script.items[i];
        if (action->operation == SCENE_DO_WALK) {
            action->walk.mass = mass;
            action->walk.push_force = strength;
        } else if (action->operation == SCENE_DO_SWEEP) {
            action->query.initial_overlaps = rng_one_in(r, 2);
        }
    }
    scene_action test = random_timed_action(g, SCENE_DO_POINT);
    test.query.name = random_name(g, "q", g->out->script.count);
    test.query.origin = random_place(g);
    add_action(g, test);
}

void add_random_features(generator *g) {
    static void (*const features[])(generator *) = {add_conveyor,      add_rolling_resistance,
                                                    add_combine_modes, add_one_way,
                                                    add_group,         add_pair_entry,
                                                    add_tapers,        add_reshaping,
                                                    vary_terrain,      add_mass_layout,
                                                    add_position_lock, add_disabling,
                                                    add_sleeper,       add_thresholds,
                                                    add_fluid,         add_platform,
                                                    add_blast,         add_car,
                                                    vary_script,       add_driven_joint,
                                                    add_generic_joint, add_gear,
                                                    add_framed_joint};
    for (uint32_t kinds = 1 + rng_below(&g->rng, 5); kinds > 0; kinds--) {
        void (*add)(generator *) = features[rng_below(&g->rng, COUNT_OF(features))];
        for (uint32_t times = 1 + rng_below(&g->rng, 2); times > 0; times--) {
            g->failed |= g->out->arena.failed;
            if (!g->failed) {
                add(g);
            }
        }
    }
}
