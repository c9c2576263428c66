// Random joints and script entries.
#include "harness/random_parts.h"

static const scene_body *loose_body(const generator *g, uint32_t number) {
    return &g->out->bodies.items[g->first_loose + number % g->loose_count];
}

static const char *any_body(generator *g) {
    return loose_body(g, rng_below(&g->rng, g->loose_count))->name;
}

// ---- Joints

scene_limits random_limits(rng *r, phys_joint_type type) {
    float reach = type == PHYS_JOINT_BALL || type == PHYS_JOINT_HINGE ? 120 : 1;
    bool lengths = type == PHYS_JOINT_DISTANCE;
    scene_limits limits = {.enabled = true};
    limits.min =
        reach * (lengths ? RNG_PICK(r, float, 0, 0, 0.5f) : RNG_PICK(r, float, 0, -0.25f, -1));
    limits.max = reach * (lengths ? RNG_PICK(r, float, 1, 2, 4) : RNG_PICK(r, float, 0, 0.25f, 1));
    return limits;
}

phys_joint_motor random_motor(rng *r) {
    float speed = rng_between(r, -4, 4);
    return (phys_joint_motor){true, speed, RNG_PICK(r, float, 0.5f, 10, 500)};
}

static phys_joint_spring random_spring(rng *r) {
    float hz = RNG_PICK(r, float, 0.5f, 3, 20);
    return (phys_joint_spring){true, hz, RNG_PICK(r, float, 0, 0.3f, 1)};
}

scene_joint random_joint(generator *g, const char *name) {
    rng *r = &g->rng;
    scene_joint joint = scene_joint_default(name);
    uint32_t first = rng_below(r, g->loose_count), apart = rng_below(r, g->loose_count);
    const scene_body *a = loose_body(g, first);
    joint.type = (phys_joint_type)rng_below(r, PHYS_JOINT_DISTANCE + 1);
    joint.a = a->name;
    joint.b = apart > 0 ? loose_body(g, first + apart)->name : NULL;
    phys_vec3 arm = rng_vector(r, -0.5f, 0.5f);
    if (!rng_one_in(r, 3)) {
        joint.anchor =
            (phys_vec3){a->position.x + arm.x, a->position.y + arm.y, a->position.z + arm.z};
    }
    if (!joint.b) {
        joint.anchor_b = random_place(g);
    }
    joint.axis = rng_direction(r);
    if (joint.type != PHYS_JOINT_FIXED && rng_one_in(r, 3)) {
        joint.limits = random_limits(r, joint.type);
    }
    if (joint.type != PHYS_JOINT_FIXED && rng_one_in(r, 5)) {
        joint.motor = random_motor(r);
    }
    if (rng_one_in(r, 6)) {
        joint.spring = random_spring(r);
    }
    joint.cone = RNG_PICK(r, double, -1, -1, 10, 60);
    joint.break_force = RNG_PICK(r, float, 0, 0, 0, 15, 200);
    joint.collide = rng_one_in(r, 4);
    return joint;
}

// ---- Operations

static void fill_query(generator *g, scene_action *action, const char *target) {
    rng *r = &g->rng;
    scene_query *query = &action->query;
    query->name = random_name(g, "q", g->out->script.count);
    query->shape = random_shape(g, 0.6f, PHYS_SHAPE_HULL);
    action->relative_to = rng_one_in(r, 2) ? target : NULL;
    query->origin = action->relative_to ? rng_vector(r, -1, 1) : random_place(g);
    query->rotation = rng_rotation(r);
    query->direction = rng_direction(r);
    query->all = rng_one_in(r, 2);
    query->triggers = rng_one_in(r, 2);
}

static void fill_joint_set(generator *g, scene_action *action) {
    rng *r = &g->rng;
    const scene_joint *joint = &g->out->joints.items[rng_below(r, (uint32_t)g->out->joints.count)];
    action->joint = joint->name;
    action->set.given =
        joint->type == PHYS_JOINT_FIXED
            ? SCENE_SET_SPRING
            : RNG_PICK(r, uint32_t, SCENE_SET_LIMITS, SCENE_SET_MOTOR, SCENE_SET_SPRING);
    action->set.limits = random_limits(r, joint->type);
    action->set.motor = random_motor(r);
    action->set.spring = random_spring(r);
    action->set.limits.enabled = action->set.given == SCENE_SET_LIMITS && !rng_one_in(r, 4);
    action->set.motor.enabled = action->set.given == SCENE_SET_MOTOR && !rng_one_in(r, 4);
}

static void fill_set(generator *g, scene_action *action, const char *target) {
    rng *r = &g->rng;
    scene_set *set = &action->set;
    if (g->out->joints.count > 0 && rng_one_in(r, 4)) {
        fill_joint_set(g, action);
        return;
    }
    do {
        set->given |= 1u << rng_below(r, 14); // Of those up to SCENE_SET_RESTITUTION.
    } while (rng_one_in(r, 2));
    set->given |= rng_one_in(r, 4) ? SCENE_SET_TYPE : 0;
    action->body = target;
    set->position = random_place(g);
    set->rotation = rng_rotation(r);
    set->velocity = rng_vector(r, -5, 5);
    set->angular_velocity = rng_vector(r, -5, 5);
    set->type = (phys_body_type)rng_below(r, PHYS_BODY_DYNAMIC + 1);
    set->mass = RNG_PICK(r, float, 0.2f, 1, 20);
    set->gravity_scale = RNG_PICK(r, float, 0, -1, 2);
    set->linear_damping = set->angular_damping = rng_between(r, 0, 2);
    set->layer = rng_below(r, 4);
    set->mask = rng_below(r, 4);
    set->trigger = rng_one_in(r, 2);
    set->friction = set->restitution = rng_between(r, 0, 1);
    if (rng_one_in(r, 12)) {
        action->body = NULL;
        set->given = SCENE_SET_GRAVITY;
        set->gravity = rng_vector(r, -10, 10);
    }
}

static void fill_removal(generator *g, scene_action *action, const char *target) {
    rng *r = &g->rng;
    if (g->out->joints.count > 0 && rng_one_in(r, 4)) {
        action->joint = g->out->joints.items[rng_below(r, (uint32_t)g->out->joints.count)].name;
        return;
    }
    bool of_collider = target[0] == '$' && rng_one_in(r, 3);
    *(of_collider ? &action->collider : &action->body) = target;
    action->exit_events = rng_one_in(r, 2);
}

static void fill(generator *g, scene_action *action, const char *target) {
    rng *r = &g->rng;
    switch (action->operation) {
    case SCENE_DO_SET: fill_set(g, action, target); break;
    case SCENE_DO_IMPULSE:
    case SCENE_DO_FORCE:
    case SCENE_DO_TORQUE:
        action->body = target;
        action->push.value = rng_vector(r, -3, 3);
        if (rng_one_in(r, 3) && !action->handler) {
            action->push.point = random_place(g);
        }
        break;
    case SCENE_DO_SPAWN:
        action->spawn = random_body(g, random_name(g, "spawned", g->out->script.count));
        if (rng_one_in(r, 2)) {
            action->relative_to = target;
            action->spawn.position = rng_vector(r, -0.5f, 0.5f);
        }
        break;
    case SCENE_DO_REMOVE: fill_removal(g, action, target); break;
    case SCENE_DO_ATTACH:
        action->body = target;
        action->attach = random_collider(g, random_shape(g, 0.4f, PHYS_SHAPE_HULL));
        action->attach.offset = rng_vector(r, -0.5f, 0.5f);
        break;
    case SCENE_DO_JOIN:
        action->join = random_joint(g, random_name(g, "joined", g->out->script.count));
        break;
    case SCENE_DO_LOG: break;
    default: fill_query(g, action, target);
    }
}

// ---- Times

static scene_window random_window(generator *g, bool repeats) {
    scene_window window = {.from = rng_below(&g->rng, g->out->frames), .every = 1};
    window.to = window.from;
    if (repeats) {
        window.to = g->out->frames;
        window.every = RNG_PICK(&g->rng, uint32_t, 1, 3, 10);
    }
    return window;
}

scene_action random_timed_action(generator *g, scene_operation operation) {
    scene_action action = scene_action_default(operation);
    action.frame = random_window(g, false);
    return action;
}

void add_action(generator *g, scene_action action) {
    g->failed |= !ARRAY_PUSH(g->out->script, action);
}

// What adds to the world on a stay, or for what it added, would soon make the scene large.
static void make_handler(generator *g, scene_action *action, bool adds) {
    rng *r = &g->rng;
    action->handler = true;
    action->on = rng_one_in(r, 2) ? PHYS_EVENT_COLLISION_ENTER
                                  : (phys_event_kind)rng_below(r, PHYS_EVENT_JOINT_BREAK + 1);
    action->self = rng_one_in(r, 2) ? "b*" : any_body(g);
    bool of_triggers =
        action->on >= PHYS_EVENT_TRIGGER_ENTER && action->on <= PHYS_EVENT_TRIGGER_EXIT;
    action->other = of_triggers || rng_one_in(r, 3) ? "b*" : "*";
    action->once = adds || rng_one_in(r, 2);
}

void add_random_action(generator *g) {
    rng *r = &g->rng;
    scene_operation operation =
        RNG_PICK(r, scene_operation, SCENE_DO_RAYCAST, SCENE_DO_SWEEP, SCENE_DO_OVERLAP,
                 SCENE_DO_SET, SCENE_DO_SET, SCENE_DO_SET, SCENE_DO_SET, SCENE_DO_IMPULSE,
                 SCENE_DO_FORCE, SCENE_DO_TORQUE, SCENE_DO_SPAWN, SCENE_DO_SPAWN, SCENE_DO_REMOVE,
                 SCENE_DO_REMOVE, SCENE_DO_LOG, SCENE_DO_ATTACH, SCENE_DO_JOIN);
    bool adds = operation == SCENE_DO_SPAWN || operation >= SCENE_DO_ATTACH;
    scene_action action = scene_action_default(operation);
    const char *target = any_body(g);
    if (operation == SCENE_DO_LOG || rng_one_in(r, 2)) {
        make_handler(g, &action, adds);
        target = rng_one_in(r, 3) ? SCENE_OTHER : SCENE_SELF;
        // The other side could be ground that cannot be dynamic.
        target = operation == SCENE_DO_SET && strcmp(action.other, "*") == 0 ? SCENE_SELF : target;
    } else {
        action.frame = random_window(g, !adds && operation != SCENE_DO_IMPULSE && rng_one_in(r, 3));
    }
    fill(g, &action, target);
    add_action(g, action);
}

void add_random_walks(generator *g, const char *body) {
    for (uint32_t from = 0; from < g->out->frames;) {
        scene_action action = scene_action_default(SCENE_DO_WALK);
        uint32_t to = from + 10 + rng_below(&g->rng, g->out->frames);
        action.frame = (scene_window){from, to < g->out->frames ? to : g->out->frames, 1};
        action.body = body;
        action.walk.velocity = rng_vector(&g->rng, -4, 4);
        action.walk.velocity.y = RNG_PICK(&g->rng, float, -3, -3, -20, 0, 2);
        action.walk.step_height = RNG_PICK(&g->rng, float, 0.3f, 0.3f, 0, 0.8f);
        action.walk.max_slope = RNG_PICK(&g->rng, double, 45, 45, 10, 80);
        add_action(g, action);
        from = to + 1;
    }
}
