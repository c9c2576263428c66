// Random joints and script entries.
#include "harness/random_parts.h"

static const scene_body *loose_body(const maker *m, uint32_t number) {
    return &m->out->bodies.items[m->first_loose + number % m->loose_count];
}

static const char *any_body(maker *m) {
    return loose_body(m, dice_below(&m->dice, m->loose_count))->name;
}

// ---- Joints

static scene_limits random_limits(dice *d, phys_joint_type type) {
    float reach = type == PHYS_JOINT_BALL || type == PHYS_JOINT_HINGE ? 120 : 1;
    bool lengths = type == PHYS_JOINT_DISTANCE;
    scene_limits limits = {.enabled = true};
    limits.min =
        reach * (lengths ? DICE_PICK(d, float, 0, 0, 0.5f) : DICE_PICK(d, float, 0, -0.25f, -1));
    limits.max =
        reach * (lengths ? DICE_PICK(d, float, 1, 2, 4) : DICE_PICK(d, float, 0, 0.25f, 1));
    return limits;
}

static phys_joint_motor random_motor(dice *d) {
    float speed = dice_between(d, -4, 4);
    return (phys_joint_motor){true, speed, DICE_PICK(d, float, 0.5f, 10, 500)};
}

static phys_joint_spring random_spring(dice *d) {
    float hz = DICE_PICK(d, float, 0.5f, 3, 20);
    return (phys_joint_spring){true, hz, DICE_PICK(d, float, 0, 0.3f, 1)};
}

scene_joint random_joint(maker *m, const char *name) {
    dice *d = &m->dice;
    scene_joint joint = scene_joint_default(name);
    uint32_t first = dice_below(d, m->loose_count), apart = dice_below(d, m->loose_count);
    const scene_body *a = loose_body(m, first);
    joint.type = (phys_joint_type)dice_below(d, PHYS_JOINT_DISTANCE + 1);
    joint.a = a->name;
    joint.b = apart > 0 ? loose_body(m, first + apart)->name : NULL;
    phys_vec3 arm = dice_vector(d, -0.5f, 0.5f);
    if (!dice_one_in(d, 3)) {
        joint.anchor =
            (phys_vec3){a->position.x + arm.x, a->position.y + arm.y, a->position.z + arm.z};
    }
    if (!joint.b) {
        joint.anchor_b = random_place(m);
    }
    joint.axis = dice_direction(d);
    if (joint.type != PHYS_JOINT_FIXED && dice_one_in(d, 3)) {
        joint.limits = random_limits(d, joint.type);
    }
    if (joint.type != PHYS_JOINT_FIXED && dice_one_in(d, 5)) {
        joint.motor = random_motor(d);
    }
    if (dice_one_in(d, 6)) {
        joint.spring = random_spring(d);
    }
    joint.cone = DICE_PICK(d, double, -1, -1, 10, 60);
    joint.break_force = DICE_PICK(d, float, 0, 0, 0, 15, 200);
    joint.collide = dice_one_in(d, 4);
    return joint;
}

// ---- Operations

static void fill_query(maker *m, scene_action *action, const char *target) {
    dice *d = &m->dice;
    scene_query *query = &action->query;
    query->name = random_name(m, "q", m->out->script.count);
    query->shape = random_shape(m, 0.6f, PHYS_SHAPE_HULL);
    action->relative_to = dice_one_in(d, 2) ? target : NULL;
    query->origin = action->relative_to ? dice_vector(d, -1, 1) : random_place(m);
    query->rotation = dice_rotation(d);
    query->direction = dice_direction(d);
    query->all = dice_one_in(d, 2);
    query->triggers = dice_one_in(d, 2);
}

static void fill_joint_set(maker *m, scene_action *action) {
    dice *d = &m->dice;
    const scene_joint *joint = &m->out->joints.items[dice_below(d, (uint32_t)m->out->joints.count)];
    action->joint = joint->name;
    action->set.given =
        joint->type == PHYS_JOINT_FIXED
            ? SCENE_SET_SPRING
            : DICE_PICK(d, uint32_t, SCENE_SET_LIMITS, SCENE_SET_MOTOR, SCENE_SET_SPRING);
    action->set.limits = random_limits(d, joint->type);
    action->set.motor = random_motor(d);
    action->set.spring = random_spring(d);
    action->set.limits.enabled = action->set.given == SCENE_SET_LIMITS && !dice_one_in(d, 4);
    action->set.motor.enabled = action->set.given == SCENE_SET_MOTOR && !dice_one_in(d, 4);
}

static void fill_set(maker *m, scene_action *action, const char *target) {
    dice *d = &m->dice;
    scene_set *set = &action->set;
    if (m->out->joints.count > 0 && dice_one_in(d, 4)) {
        fill_joint_set(m, action);
        return;
    }
    do {
        set->given |= 1u << dice_below(d, 14); // Of those up to SCENE_SET_RESTITUTION.
    } while (dice_one_in(d, 2));
    set->given |= dice_one_in(d, 4) ? SCENE_SET_TYPE : 0;
    action->body = target;
    set->position = random_place(m);
    set->rotation = dice_rotation(d);
    set->velocity = dice_vector(d, -5, 5);
    set->angular_velocity = dice_vector(d, -5, 5);
    set->type = (phys_body_type)dice_below(d, PHYS_BODY_DYNAMIC + 1);
    set->mass = DICE_PICK(d, float, 0.2f, 1, 20);
    set->gravity_scale = DICE_PICK(d, float, 0, -1, 2);
    set->linear_damping = set->angular_damping = dice_between(d, 0, 2);
    set->layer = dice_below(d, 4);
    set->mask = dice_below(d, 4);
    set->trigger = dice_one_in(d, 2);
    set->friction = set->restitution = dice_between(d, 0, 1);
    if (dice_one_in(d, 12)) {
        action->body = NULL;
        set->given = SCENE_SET_GRAVITY;
        set->gravity = dice_vector(d, -10, 10);
    }
}

static void fill_removal(maker *m, scene_action *action, const char *target) {
    dice *d = &m->dice;
    if (m->out->joints.count > 0 && dice_one_in(d, 4)) {
        action->joint = m->out->joints.items[dice_below(d, (uint32_t)m->out->joints.count)].name;
        return;
    }
    bool of_collider = target[0] == '$' && dice_one_in(d, 3);
    *(of_collider ? &action->collider : &action->body) = target;
    action->exit_events = dice_one_in(d, 2);
}

static void fill(maker *m, scene_action *action, const char *target) {
    dice *d = &m->dice;
    switch (action->operation) {
    case SCENE_DO_SET: fill_set(m, action, target); break;
    case SCENE_DO_IMPULSE:
    case SCENE_DO_FORCE:
    case SCENE_DO_TORQUE:
        action->body = target;
        action->push.value = dice_vector(d, -3, 3);
        if (dice_one_in(d, 3) && !action->handler) {
            action->push.point = random_place(m);
        }
        break;
    case SCENE_DO_SPAWN:
        action->spawn = random_body(m, random_name(m, "spawned", m->out->script.count));
        if (dice_one_in(d, 2)) {
            action->relative_to = target;
            action->spawn.position = dice_vector(d, -0.5f, 0.5f);
        }
        break;
    case SCENE_DO_REMOVE: fill_removal(m, action, target); break;
    case SCENE_DO_ATTACH:
        action->body = target;
        action->attach = random_collider(m, random_shape(m, 0.4f, PHYS_SHAPE_HULL));
        action->attach.offset = dice_vector(d, -0.5f, 0.5f);
        break;
    case SCENE_DO_JOIN:
        action->join = random_joint(m, random_name(m, "joined", m->out->script.count));
        break;
    case SCENE_DO_LOG: break;
    default: fill_query(m, action, target);
    }
}

// ---- Times

static scene_window random_window(maker *m, bool repeats) {
    scene_window window = {.from = dice_below(&m->dice, m->out->frames), .every = 1};
    window.to = window.from;
    if (repeats) {
        window.to = m->out->frames;
        window.every = DICE_PICK(&m->dice, uint32_t, 1, 3, 10);
    }
    return window;
}

// What adds to the world on a stay, or for what it added, would soon make the scene large.
static void make_handler(maker *m, scene_action *action, bool adds) {
    dice *d = &m->dice;
    action->handler = true;
    action->on = dice_one_in(d, 2) ? PHYS_EVENT_COLLISION_ENTER
                                   : (phys_event_kind)dice_below(d, PHYS_EVENT_JOINT_BREAK + 1);
    action->self = dice_one_in(d, 2) ? "b*" : any_body(m);
    bool of_triggers =
        action->on >= PHYS_EVENT_TRIGGER_ENTER && action->on <= PHYS_EVENT_TRIGGER_EXIT;
    action->other = of_triggers || dice_one_in(d, 3) ? "b*" : "*";
    action->once = adds || dice_one_in(d, 2);
}

void add_random_action(maker *m) {
    dice *d = &m->dice;
    scene_operation operation =
        DICE_PICK(d, scene_operation, SCENE_DO_RAYCAST, SCENE_DO_SWEEP, SCENE_DO_OVERLAP,
                  SCENE_DO_SET, SCENE_DO_SET, SCENE_DO_SET, SCENE_DO_SET, SCENE_DO_IMPULSE,
                  SCENE_DO_FORCE, SCENE_DO_TORQUE, SCENE_DO_SPAWN, SCENE_DO_SPAWN, SCENE_DO_REMOVE,
                  SCENE_DO_REMOVE, SCENE_DO_LOG, SCENE_DO_ATTACH, SCENE_DO_JOIN);
    bool adds = operation == SCENE_DO_SPAWN || operation >= SCENE_DO_ATTACH;
    scene_action action = scene_action_default(operation);
    const char *target = any_body(m);
    if (operation == SCENE_DO_LOG || dice_one_in(d, 2)) {
        make_handler(m, &action, adds);
        target = dice_one_in(d, 3) ? SCENE_OTHER : SCENE_SELF;
        // The other side could be ground that cannot be dynamic.
        target = operation == SCENE_DO_SET && strcmp(action.other, "*") == 0 ? SCENE_SELF : target;
    } else {
        action.frame =
            random_window(m, !adds && operation != SCENE_DO_IMPULSE && dice_one_in(d, 3));
    }
    fill(m, &action, target);
    m->failed |= !ARRAY_PUSH(m->out->script, action);
}

void add_random_walks(maker *m, const char *body) {
    for (uint32_t from = 0; from < m->out->frames;) {
        scene_action action = scene_action_default(SCENE_DO_WALK);
        uint32_t to = from + 10 + dice_below(&m->dice, m->out->frames);
        action.frame = (scene_window){from, to < m->out->frames ? to : m->out->frames, 1};
        action.body = body;
        action.walk.velocity = dice_vector(&m->dice, -4, 4);
        action.walk.velocity.y = DICE_PICK(&m->dice, float, -3, -3, -20, 0, 2);
        action.walk.step_height = DICE_PICK(&m->dice, float, 0.3f, 0.3f, 0, 0.8f);
        action.walk.max_slope = DICE_PICK(&m->dice, double, 45, 45, 10, 80);
        m->failed |= !ARRAY_PUSH(m->out->script, action);
        from = to + 1;
    }
}
