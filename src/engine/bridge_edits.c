// Sends each edit of the mirror on to the adapter.
#include "engine/bridge.h"

// Makes a call to the adapter, and counts its time.
#define SEND(link, function, ...)                                                                  \
    do {                                                                                           \
        double start_ = bridge_now(link);                                                          \
        (link)->adapter->function((link)->remote, __VA_ARGS__);                                    \
        (link)->edit_seconds += bridge_now(link) - start_;                                         \
    } while (0)

static bool set_number(bridge *link, bridge_numbers *numbers, uint32_t index, size_t number) {
    while (numbers->count <= index) {
        if (!ARRAY_PUSH(*numbers, 0)) {
            return bridge_out_of_memory(link);
        }
    }
    numbers->items[index] = (uint32_t)number;
    return true;
}

// ---- Bodies and colliders

static bool enter_collider(bridge *link, uint32_t body, phys_collider_id id) {
    phys_body_def owner = phys_body_def_default();
    phys_collider_def def = phys_collider_def_default();
    phys_body_id owner_id = link->bodies.items[body].id;
    phys_body_get_def(link->mirror, owner_id, &owner);
    phys_collider_get_def(link->mirror, id, &def);
    bridge_collider collider = {{owner_id, id, owner.user, def.user}, body, .exists = true};
    return set_number(link, &link->collider_numbers, id.index, link->colliders.count) &&
           (ARRAY_PUSH(link->colliders, collider) || bridge_out_of_memory(link));
}

static bool has_mesh(const phys_adapter_body *body) {
    for (uint32_t i = 0; i < body->collider_count; i++) {
        if (body->colliders[i]->shape->type == PHYS_SHAPE_MESH) {
            return true;
        }
    }
    return false;
}

static void send_body(bridge *link, uint32_t number, bool is_new) {
    phys_adapter_body body;
    if (!bridge_describe_body(link, number, &body)) {
        return;
    }
    link->bodies.items[number].is_static = body.type == PHYS_BODY_STATIC;
    link->bodies.items[number].asleep = false;
    for (uint32_t i = 0; i < body.collider_count; i++) {
        link->colliders.items[body.colliders[i]->id].trigger = body.colliders[i]->trigger;
    }
    bridge_cover(link, number, body.state->position);
    if (body.type == PHYS_BODY_DYNAMIC && has_mesh(&body) &&
        !engine_has(link->engine, FEATURE_DYNAMIC_MESHES)) {
        bridge_skip(link, "dynamic_meshes");
    } else if (is_new) {
        SEND(link, add_body, &body);
    } else {
        SEND(link, set_body, &body);
    }
}

static void add_body(bridge *link, phys_body_id id) {
    uint32_t number = (uint32_t)link->bodies.count;
    uint32_t count = phys_body_colliders(link->mirror, id, NULL, 0);
    phys_collider_id *colliders = arena_array(&link->scratch, count + 1, sizeof *colliders);
    if (!colliders || !set_number(link, &link->body_numbers, id.index, number) ||
        !ARRAY_PUSH(link->bodies, (bridge_body){.id = id, .exists = true})) {
        bridge_out_of_memory(link);
        return;
    }
    phys_body_colliders(link->mirror, id, colliders, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!enter_collider(link, number, colliders[i])) {
            return;
        }
    }
    send_body(link, number, true);
}

static void remove_joint(bridge *link, uint32_t number) {
    link->joints.items[number].exists = false;
    SEND(link, remove_joint, number);
}

static void retire(bridge_collider *collider, bool exit_events) {
    collider->exit_due = exit_events;
    collider->exists = false;
}

static void remove_body(bridge *link, uint32_t number, bool exit_events) {
    for (uint32_t i = 0; i < link->joints.count && bridge_is_sound(link); i++) {
        const bridge_joint *joint = &link->joints.items[i];
        if (joint->exists && (joint->sent.a == number || joint->sent.b == number)) {
            remove_joint(link, i);
        }
    }
    for (size_t i = 0; i < link->colliders.count; i++) {
        if (link->colliders.items[i].body == number && link->colliders.items[i].exists) {
            retire(&link->colliders.items[i], exit_events);
        }
    }
    link->bodies.items[number].exists = false;
    if (bridge_is_sound(link)) {
        SEND(link, remove_body, number);
    }
}

static void send_state(bridge *link, uint32_t body) {
    phys_adapter_state state = bridge_mirrored_state(link, body);
    link->bodies.items[body].asleep = false;
    bridge_cover(link, body, state.position);
    SEND(link, set_state, body, &state);
}

static void send_push(bridge *link, uint32_t body, const phys_edit *edit,
                      phys_adapter_push_kind kind) {
    phys_body_state state = {0};
    phys_body_get_state(link->mirror, edit->body, &state);
    if (state.type != PHYS_BODY_DYNAMIC) {
        return;
    }
    phys_vec3 point = edit->point ? *edit->point : bridge_centre_of_mass(link, edit->body);
    SEND(link, push, &(phys_adapter_push){body, kind, edit->vector, point, !edit->point});
    if (bridge_is_sound(link)) {
        bridge_fetch_state(link, body);
    }
}

static void send_walk(bridge *link, uint32_t body, const phys_slide_def *def) {
    SEND(link, walk, &(phys_adapter_walk){body, def->velocity, def->step_height, def->max_slope});
    if (bridge_is_sound(link)) {
        bridge_fetch_state(link, body);
    }
}

static void edit_body(bridge *link, const phys_edit *edit) {
    uint32_t body = link->body_numbers.items[edit->body.index];
    switch (edit->kind) {
    case PHYS_EDIT_BODY_REMOVE: remove_body(link, body, edit->flag); return;
    case PHYS_EDIT_BODY_POSE:
    case PHYS_EDIT_BODY_VELOCITY: send_state(link, body); return;
    case PHYS_EDIT_BODY_IMPULSE: send_push(link, body, edit, PHYS_ADAPTER_IMPULSE); return;
    case PHYS_EDIT_BODY_FORCE: send_push(link, body, edit, PHYS_ADAPTER_FORCE); return;
    case PHYS_EDIT_BODY_TORQUE: send_push(link, body, edit, PHYS_ADAPTER_TORQUE); return;
    case PHYS_EDIT_BODY_SLIDE: send_walk(link, body, edit->slide_def); return;
    case PHYS_EDIT_COLLIDER_CREATE: enter_collider(link, body, edit->collider); break;
    case PHYS_EDIT_COLLIDER_REMOVE:
        retire(&link->colliders.items[link->collider_numbers.items[edit->collider.index]],
               edit->flag);
        break;
    case PHYS_EDIT_BODY_TYPE:
    case PHYS_EDIT_BODY_MASS:
    case PHYS_EDIT_BODY_GRAVITY_SCALE:
    case PHYS_EDIT_BODY_DAMPING:
    case PHYS_EDIT_BODY_UPDATE:
    case PHYS_EDIT_COLLIDER_FILTER:
    case PHYS_EDIT_COLLIDER_TRIGGER:
    case PHYS_EDIT_COLLIDER_MATERIAL: break;
    default: bridge_skip(link, "an edit that adapters are not told of");
    }
    if (bridge_is_sound(link)) {
        send_body(link, body, false);
    }
}

// ---- Joints

static void add_joint(bridge *link, const phys_edit *edit) {
    uint32_t number = (uint32_t)link->joints.count;
    bridge_joint joint = {edit->joint, true, .break_force = edit->joint_def->break_force};
    if (!set_number(link, &link->joint_numbers, edit->joint.index, number) ||
        !ARRAY_PUSH(link->joints, joint)) {
        bridge_out_of_memory(link);
        return;
    }
    link->joints.items[number].sent = bridge_describe_joint(link, number);
    SEND(link, add_joint, &link->joints.items[number].sent);
}

static void set_joint(bridge *link, phys_joint_id id) {
    phys_adapter_joint *sent = &link->joints.items[link->joint_numbers.items[id.index]].sent;
    phys_joint_def def = phys_joint_def_default();
    phys_joint_get_def(link->mirror, id, &def);
    sent->limits = def.limits;
    sent->motor = def.motor;
    sent->spring = def.spring;
    SEND(link, set_joint, sent);
}

// ---- Any

static void dispatch(bridge *link, const phys_edit *edit) {
    switch (edit->kind) {
    case PHYS_EDIT_GRAVITY: SEND(link, set_gravity, edit->vector); break;
    case PHYS_EDIT_BODY_CREATE: add_body(link, edit->body); break;
    case PHYS_EDIT_JOINT_CREATE: add_joint(link, edit); break;
    case PHYS_EDIT_JOINT_REMOVE:
        remove_joint(link, link->joint_numbers.items[edit->joint.index]);
        break;
    case PHYS_EDIT_JOINT_LIMITS:
    case PHYS_EDIT_JOINT_MOTOR:
    case PHYS_EDIT_JOINT_SPRING: set_joint(link, edit->joint); break;
    case PHYS_EDIT_END: break;
    default: edit_body(link, edit);
    }
}

void bridge_send_edit(const phys_world *world, const phys_edit *edit, void *context) {
    bridge *link = context;
    if (link->copying) {
        return;
    }
    if (bridge_is_sound(link)) {
        arena mark = link->scratch;
        dispatch(link, edit);
        arena_rewind(&link->scratch, mark);
    }
    if (link->observer) {
        link->observer(world, edit, link->observer_context);
    }
}
