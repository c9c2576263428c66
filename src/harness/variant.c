#include "harness/variant.h"

#include <float.h>

#include "audit/sample.h"
#include "audit/tolerances.h"
#include "run/run.h"

#define CARRIER "(moving world)"
#define NEIGHBOUR "(idle neighbour)"

// The perturbation, beyond rounding: in m, m/s, rad and rad/s.
#define NUDGE 1e-4

// No body gets this far within a relation's stretch, so such a rope stays slack (m).
#define ROPE_LENGTH 1e5

static const phys_vec3 BOOST = {2, 1, -1.5f};
static const float TURN = 0.65f; // No symmetry of a box or of a grid (rad).

// ---- The plain scene

static bool is_upright(phys_vec3 gravity) { return gravity.x == 0 && gravity.z == 0; }

// Locks are about the world's axes, and only some are the same after a turn.
static bool survives_turn(uint32_t lock, phys_vec3 gravity) {
    return lock == PHYS_AXIS_ALL ||
           (is_upright(gravity) && (lock == PHYS_AXIS_Y || lock == (PHYS_AXIS_X | PHYS_AXIS_Z)));
}

static bool is_push(const scene_action *action) {
    return action->operation >= SCENE_DO_IMPULSE && action->operation <= SCENE_DO_TORQUE;
}

// At a set time: a push at the centre of mass, one radial impulse, or a change to a joint or to a
// vehicle's controls.
static bool is_frame_free(const scene_action *action) {
    if (action->handler || action->condition) {
        return false;
    }
    if (is_push(action)) {
        return action->operation == SCENE_DO_TORQUE || isnan(action->push.point.x);
    }
    if (action->operation == SCENE_DO_RADIAL_IMPULSE) {
        return !action->relative_to && action->frame.from == action->frame.to;
    }
    return action->joint ||
           (action->operation == SCENE_DO_SET && (action->set.given & ~SCENE_SET_CONTROLS) == 0);
}

static const char *copy_name(scene *in, const char *name, uint32_t number) {
    text spelled = {0};
    text_format(&spelled, "%s-%u", name, number);
    const char *kept = spelled.failed ? NULL : arena_string(&in->arena, spelled.data);
    text_free(&spelled);
    return kept;
}

static bool add_copies(scene *plain, const scene_body *source) {
    scene_body body = *source;
    body.grid = (scene_grid){0};
    body.linear_damping = 0;
    body.lock_position = 0;
    body.asleep = false;
    body.max_speed = FLT_MAX;
    body.lock_rotation *= survives_turn(body.lock_rotation, plain->world.gravity);
    if (body.type == PHYS_BODY_STATIC) {
        body.velocity = body.angular_velocity = (phys_vec3){0};
    }
    for (uint32_t copy = 0; copy < scene_grid_size(&source->grid); copy++) {
        if (scene_grid_is_set(&source->grid)) {
            body.name = copy_name(plain, source->name, copy);
            body.position = scene_grid_point(&source->grid, source->position, copy);
        }
        body.colliders = arena_copy(&plain->arena, source->colliders, source->collider_count,
                                    sizeof *source->colliders);
        if (!body.name || plain->arena.failed || !ARRAY_PUSH(plain->bodies, body)) {
            return false;
        }
    }
    return true;
}

static void mask_out(scene_body *body) {
    for (uint32_t i = 0; i < body->collider_count; i++) {
        body->colliders[i].mask = 0;
    }
}

// Removing overlap is no law of motion: it has ties, and by rights it favours static bodies. So a
// body that is loaded inside another meets nothing; of two dynamic ones, the later.
static bool clear_overlaps(scene *plain) {
    diagnostics faults = {0};
    run_options options = run_options_default(plain, "scene");
    runner *run;
    sample start = {0};
    bool room = run_open(&run, plain, &options, &faults) == OUTCOME_OK &&
                sample_take(&start, run_simulation(run)) &&
                sample_find_overlaps(&start, run_world(run), &start);
    for (size_t i = 0; room && i < start.overlaps.count; i++) {
        const sample_overlap *overlap = &start.overlaps.items[i];
        const sample_collider *part = &start.colliders.items[overlap->collider];
        uint64_t own = start.bodies.items[part->body.index].def.user;
        scene_body *body = &plain->bodies.items[own];
        bool yields = plain->bodies.items[overlap->other.body_user].type != PHYS_BODY_DYNAMIC ||
                      overlap->other.body_user < own;
        if (overlap->pushes && yields && body->type == PHYS_BODY_DYNAMIC &&
            overlap->other.penetration > SOFT_DEPTH + rounding_at(body->position)) {
            mask_out(body);
        }
    }
    sample_free(&start);
    run_close(run);
    diagnostics_free(&faults);
    return room;
}

static bool number_bodies(variant *out) {
    out->count = out->source.bodies.count;
    out->numbers = calloc(out->count + 1, sizeof *out->numbers);
    for (uint32_t i = 0; out->numbers && i < out->count; i++) {
        out->numbers[i] = i;
    }
    return out->numbers != NULL;
}

bool variant_make_plain(variant *out, const scene *from, uint32_t frames) {
    *out = (variant){.turn.w = 1};
    scene *plain = &out->source;
    if (!scene_copy(plain, from)) {
        return false;
    }
    plain->frames = frames;
    plain->world.sleep = false;
    plain->expect.count = plain->script.count = 0;
    for (size_t i = 0; i < from->script.count; i++) {
        if (is_frame_free(&plain->script.items[i])) {
            plain->script.items[plain->script.count++] = plain->script.items[i];
        }
    }
    for (size_t i = 0; i < plain->joints.count; i++) {
        // Its default, the origin, would stay behind.
        scene_joint *joint = &plain->joints.items[i];
        joint->anchor_b = !joint->b && isnan(joint->anchor_b.x) ? (phys_vec3){0} : joint->anchor_b;
    }
    scene_body *bodies = plain->bodies.items;
    memset(&plain->bodies, 0, sizeof plain->bodies);
    bool room = true;
    for (size_t i = 0; room && i < from->bodies.count; i++) {
        room = add_copies(plain, &bodies[i]);
    }
    free(bodies);
    return room && clear_overlaps(plain) && number_bodies(out);
}

bool variant_copy(variant *out, const variant *from) {
    *out = (variant){.turn.w = 1};
    return scene_copy(&out->source, &from->source) && number_bodies(out);
}

void variant_free(variant *old) {
    scene_free(&old->source);
    free(old->numbers);
}

// ---- Perturbing

static phys_vec3 nudged(phys_vec3 v, rng *random) {
    dvec3 way = dvec3_of(rng_vector(random, -1, 1));
    return dvec3_narrow(dvec3_add_scaled(dvec3_of(v), way, NUDGE + 0.2 * rounding_at(v)));
}

void variant_perturb(variant *changed, rng *random) {
    scene *in = &changed->source;
    for (size_t i = 0; i < changed->count; i++) {
        scene_body *body = &in->bodies.items[i];
        if (body->type == PHYS_BODY_DYNAMIC) {
            phys_vec3 tilt = nudged((phys_vec3){0}, random);
            body->rotation = quat_compose((phys_quat){tilt.x, tilt.y, tilt.z, 2}, body->rotation);
            body->position = nudged(body->position, random);
            body->velocity = nudged(body->velocity, random);
            body->angular_velocity = nudged(body->angular_velocity, random);
        }
    }
    // Mirroring the list about a random place gives each pair either order.
    uint32_t count = (uint32_t)changed->count, shift = rng_below(random, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = (shift + count - i) % count;
        changed->numbers[i] = place;
        if (i < place) {
            scene_body body = in->bodies.items[i];
            in->bodies.items[i] = in->bodies.items[place];
            in->bodies.items[place] = body;
        }
    }
    // A gear has to come after its joints.
    for (uint32_t i = 1; i < in->joints.count && in->joints.items[i].type != PHYS_JOINT_GEAR; i++) {
        scene_joint *other = &in->joints.items[rng_below(random, i + 1)], joint = *other;
        *other = in->joints.items[i];
        in->joints.items[i] = joint;
    }
}

// ---- The relations

void variant_make_kinematic(variant *changed) {
    for (size_t i = 0; i < changed->source.bodies.count; i++) {
        scene_body *body = &changed->source.bodies.items[i];
        body->type = body->type == PHYS_BODY_STATIC ? PHYS_BODY_KINEMATIC : body->type;
    }
}

// Gives the world's ends of joints to a body, which can then be moved with the rest.
static bool add_carrier(scene *in) {
    bool needed = false;
    for (size_t i = 0; i < in->joints.count; i++) {
        scene_joint *joint = &in->joints.items[i];
        if (joint->a && !joint->b) {
            joint->b = CARRIER;
            needed = true;
        }
    }
    return !needed || ARRAY_PUSH(in->bodies, scene_body_default(CARRIER));
}

static phys_vec3 boosted(phys_vec3 v, double factor) {
    return dvec3_narrow(dvec3_add_scaled(dvec3_of(v), dvec3_of(BOOST), factor));
}

// Wheels start at the speed that their body is loaded with, so a vehicle gets the rest just after.
static bool boost_body(scene *in, scene_body *body) {
    for (uint32_t i = 0; i < body->collider_count; i++) {
        body->colliders[i].fluid.velocity = boosted(body->colliders[i].fluid.velocity, 1);
    }
    if (!body->vehicle) {
        body->velocity = boosted(body->velocity, 1);
        return true;
    }
    scene_action launch = scene_action_default(SCENE_DO_SET);
    launch.body = body->name;
    launch.set.given = SCENE_SET_VELOCITY;
    launch.set.velocity = boosted(body->velocity, 1);
    if (!ARRAY_PUSH(in->script, launch)) {
        return false;
    }
    memmove(in->script.items + 1, in->script.items, (in->script.count - 1) * sizeof launch);
    in->script.items[0] = launch;
    return true;
}

bool variant_boost(variant *changed) {
    scene *in = &changed->source;
    bool room = add_carrier(in);
    variant_make_kinematic(changed);
    for (size_t i = 0; room && i < in->bodies.count; i++) {
        room = boost_body(in, &in->bodies.items[i]);
    }
    for (size_t i = 0; i < in->script.count; i++) {
        scene_action *action = &in->script.items[i];
        if (action->operation == SCENE_DO_RADIAL_IMPULSE) {
            action->blast.centre =
                boosted(action->blast.centre, action->frame.from / (double)in->world.hz);
        }
    }
    changed->velocity = BOOST;
    return room;
}

static void turn_vector(const variant *changed, phys_vec3 *v) {
    *v = dvec3_narrow(dvec3_rotate(changed->turn, dvec3_of(*v)));
}

// One that was left out is NaN, and stays so.
static void turn_point(const variant *changed, phys_vec3 *point) {
    dvec3 lever = dvec3_sub(dvec3_of(*point), changed->pivot);
    *point = dvec3_narrow(dvec3_add(changed->pivot, dvec3_rotate(changed->turn, lever)));
}

static const scene_body *find_plain_body(const variant *changed, size_t number) {
    return &changed->source.bodies.items[changed->numbers[number]];
}

bool variant_turn(variant *changed) {
    scene *in = &changed->source;
    if (!add_carrier(in)) {
        return false;
    }
    phys_vec3 axis = is_upright(in->world.gravity) ? (phys_vec3){0, 1, 0} : in->world.gravity;
    changed->turn = phys_quat_from_axis_angle(axis, TURN);
    changed->pivot = dvec3_of(find_plain_body(changed, changed->count - 1)->position);
    for (size_t i = 0; i < in->bodies.count; i++) {
        scene_body *body = &in->bodies.items[i];
        turn_point(changed, &body->position);
        body->rotation = quat_compose(changed->turn, body->rotation);
        turn_vector(changed, &body->velocity);
        turn_vector(changed, &body->angular_velocity);
        for (uint32_t k = 0; k < body->collider_count; k++) {
            turn_vector(changed, &body->colliders[k].fluid.velocity);
        }
    }
    for (size_t i = 0; i < in->joints.count; i++) {
        turn_point(changed, &in->joints.items[i].anchor);
        turn_point(changed, &in->joints.items[i].anchor_b);
        turn_vector(changed, &in->joints.items[i].axis);
        in->joints.items[i].rotation = quat_compose(changed->turn, in->joints.items[i].rotation);
    }
    for (size_t i = 0; i < in->script.count; i++) {
        scene_action *action = &in->script.items[i];
        if (is_push(action)) {
            turn_vector(changed, &action->push.value);
        } else if (action->operation == SCENE_DO_RADIAL_IMPULSE) {
            turn_point(changed, &action->blast.centre);
        }
    }
    return true;
}

static bool add_rope(scene *in, const char *a, const char *b) {
    scene_joint rope = scene_joint_default(copy_name(in, NEIGHBOUR, (uint32_t)in->joints.count));
    rope.type = PHYS_JOINT_DISTANCE;
    rope.a = a;
    rope.b = b;
    rope.limits = (scene_limits){true, 0, ROPE_LENGTH};
    return rope.name && ARRAY_PUSH(in->joints, rope);
}

// A neighbour that touched could come to bear a load. One on a slack rope cannot, and is in the
// same island all the same. They float in a row, and meet nothing.
bool variant_add_neighbours(variant *changed, uint32_t count) {
    scene *in = &changed->source;
    scene_body idle = scene_body_default(NULL);
    idle.type = PHYS_BODY_DYNAMIC;
    idle.gravity_scale = 0;
    idle.position = find_plain_body(changed, changed->count - 1)->position;
    for (uint32_t i = 0; i < count; i++) {
        const char *last = idle.name;
        idle.name = copy_name(in, NEIGHBOUR, i);
        idle.position.x += 1;
        if (!idle.name || !ARRAY_PUSH(in->bodies, idle) ||
            (last && !add_rope(in, idle.name, last))) {
            return false;
        }
    }
    for (size_t i = 0; count > 0 && i < changed->count; i++) {
        const scene_body *body = find_plain_body(changed, i);
        if (body->type == PHYS_BODY_DYNAMIC &&
            !add_rope(in, body->name, in->bodies.items[changed->count + i % count].name)) {
            return false;
        }
    }
    return true;
}

dvec3 variant_plain_point(const variant *changed, dvec3 point, double time) {
    dvec3 lever =
        dvec3_sub(dvec3_add_scaled(point, dvec3_of(changed->velocity), -time), changed->pivot);
    return dvec3_add(changed->pivot, dvec3_unrotate(changed->turn, lever));
}
