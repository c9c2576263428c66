// A bridge's life, and its step.
#include "engine/bridge.h"

#include "engine/frames.h"
#include "engine/pipe.h"

#define TURN 6.283185307179586

// ---- Faults

static bool set_fault(bridge *link, outcome kind) {
    bool first = bridge_is_sound(link);
    link->fault_kind = first ? kind : link->fault_kind;
    return first;
}

bool bridge_fail(bridge *link, const char *format, ...) {
    if (set_fault(link, OUTCOME_CRASHED)) {
        text_format(&link->fault, "the engine %s ", link->adapter->name);
        va_list arguments;
        va_start(arguments, format);
        text_vformat(&link->fault, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool bridge_skip(bridge *link, const char *lacking) {
    if (set_fault(link, OUTCOME_SKIPPED)) {
        text_format(&link->fault, "%s lacks %s", link->adapter->name, lacking);
    }
    return false;
}

bool bridge_out_of_memory(bridge *link) {
    if (set_fault(link, OUTCOME_SYSTEM)) {
        text_add(&link->fault, "out of memory");
    }
    return false;
}

static void take_lack(phys_adapter_host *host, const char *what) {
    bridge_skip((bridge *)host, what ? what : "something that it did not name");
}

static void take_failure(phys_adapter_host *host, const char *why) {
    bridge_fail((bridge *)host, "failed: %s", why ? why : "it gave no reason");
}

bool bridge_check_collider(bridge *link, uint32_t collider, const char *in) {
    return (collider < link->colliders.count && link->colliders.items[collider].exists) ||
           bridge_fail(link, "reported a %s with collider %u, which does not exist", in, collider);
}

// ---- Opening and closing

static phys_adapter_settings settings_of(const phys_world_def *def, const scene *source) {
    phys_adapter_settings settings = {.gravity = def->gravity,
                                      .dt = 1 / def->hz,
                                      .substeps = def->substeps,
                                      .sleep = def->sleep,
                                      .continuous = def->continuous,
                                      .touch_margin = def->touch_margin,
                                      .threads = def->threads};
    for (size_t i = 0; i < source->bodies.count; i++) {
        const scene_body *body = &source->bodies.items[i];
        uint32_t copies = scene_grid_size(&body->grid);
        settings.body_count += copies;
        settings.moving_count += body->type == PHYS_BODY_STATIC ? 0 : copies * body->collider_count;
    }
    for (size_t i = 0; i < source->script.count; i++) {
        settings.spawns |= source->script.items[i].operation == SCENE_DO_SPAWN;
    }
    return settings;
}

static bool has_all_for(bridge *link, const scene *source) {
    feature_set missing = features_needed(source) & ~link->engine->features;
    if (missing != 0) {
        text words = {0};
        features_write(missing, &words);
        bridge_skip(link, text_string(&words));
        text_free(&words);
    }
    return missing == 0;
}

phys_status bridge_open(bridge **out, const engine *chosen, phys_world *mirror,
                        const phys_world_def *def, const scene *source) {
    bridge *link = *out = malloc(sizeof *link);
    if (!link) {
        return PHYS_ERROR_MEMORY;
    }
    *link = (bridge){.host = {bridge_take_contact, bridge_take_hit, take_lack, take_failure},
                     .engine = chosen,
                     .adapter = &chosen->adapter,
                     .mirror = mirror,
                     .timer = def->timer};
    if (!has_all_for(link, source)) {
        return PHYS_OK;
    }
    phys_adapter_settings settings = settings_of(def, source);
    double start = bridge_now(link);
    link->remote = chosen->program ? pipe_create(chosen->program, &settings, &link->host)
                                   : link->adapter->create(&settings, &link->host);
    link->edit_seconds = bridge_now(link) - start;
    if (!link->remote) {
        bridge_fail(link, "could not make a world");
    }
    phys_world_observe(mirror, bridge_send_edit, link);
    return PHYS_OK;
}

void bridge_close(bridge *link) {
    if (!link) {
        return;
    }
    if (link->remote) {
        link->adapter->destroy(link->remote);
    }
    void *arrays[] = {
        link->bodies.items,       link->colliders.items,        link->joints.items,
        link->body_numbers.items, link->collider_numbers.items, link->joint_numbers.items,
        link->surfaces.items,     link->touching.items,         link->reported.items,
        link->spare.items,        link->events.items,           link->hits.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        free(arrays[i]);
    }
    arena_free(&link->vertices);
    arena_free(&link->scratch);
    text_free(&link->fault);
    free(link);
}

size_t bridge_bytes(const bridge *link) {
    size_t pairs = link->touching.capacity + link->reported.capacity + link->spare.capacity;
    return link->bodies.count * sizeof(bridge_body) + link->joints.count * sizeof(bridge_joint) +
           link->colliders.count * sizeof(bridge_collider) + pairs * sizeof(bridge_pair) +
           link->events.capacity * sizeof(phys_event);
}

// ---- Bodies

void bridge_cover(bridge *link, uint32_t body, phys_vec3 at) {
    float extent = frame_length(at) + link->bodies.items[body].reach;
    link->extent = extent > link->extent ? extent : link->extent;
}

phys_adapter_state bridge_mirrored_state(const bridge *link, uint32_t body) {
    phys_body_state state = {0};
    phys_body_get_state(link->mirror, link->bodies.items[body].id, &state);
    return (phys_adapter_state){state.position, state.rotation, state.velocity,
                                state.angular_velocity, false};
}

void bridge_fetch_state(bridge *link, uint32_t body) {
    bridge_body *known = &link->bodies.items[body];
    phys_adapter_state before = bridge_mirrored_state(link, body), now = before;
    link->adapter->get_state(link->remote, body, &now);
    known->asleep = now.asleep;
    if (!bridge_is_sound(link) ||
        memcmp(&before, &now, offsetof(phys_adapter_state, asleep)) == 0) {
        return;
    }
    link->copying = true;
    phys_status status =
        phys_body_set_pose(link->mirror, known->id, (phys_pose){now.position, now.rotation});
    if (status == PHYS_OK) {
        status =
            phys_body_set_velocity(link->mirror, known->id, now.velocity, now.angular_velocity);
    }
    link->copying = false;
    if (status == PHYS_ERROR_MEMORY) {
        bridge_out_of_memory(link);
    } else if (status != PHYS_OK) {
        bridge_fail(link, "gave body %u a state that is not finite or is out of range", body);
    }
    bridge_cover(link, body, now.position);
}

// ---- Joints

// Angle and travel are measured from the bodies' poses, so no engine is taken at its word.
phys_joint_state bridge_joint_state(const bridge *link, uint32_t joint) {
    const bridge_joint *known = &link->joints.items[joint];
    phys_joint_state state = {0};
    phys_joint_get_state(link->mirror, known->id, &state);
    state.angle += (float)(TURN * rint((known->angle - state.angle) / TURN));
    state.force = known->force;
    return state;
}

static phys_event_side side_of(const bridge *link, uint32_t body) {
    if (body == PHYS_ADAPTER_WORLD) {
        return (phys_event_side){0};
    }
    phys_body_def def = phys_body_def_default();
    phys_body_get_def(link->mirror, link->bodies.items[body].id, &def);
    return (phys_event_side){.body = link->bodies.items[body].id, .body_user = def.user};
}

static void break_joint(bridge *link, const bridge_joint *joint) {
    phys_joint_def def = phys_joint_def_default();
    phys_joint_get_def(link->mirror, joint->id, &def);
    bridge_raise(link, &(phys_event){.kind = PHYS_EVENT_JOINT_BREAK,
                                     .self = side_of(link, joint->sent.a),
                                     .other = side_of(link, joint->sent.b),
                                     .impulse = frame_length(joint->force) /
                                                phys_world_get_def(link->mirror).hz,
                                     .joint = joint->id,
                                     .joint_user = def.user});
    // To an observer, a break is part of the step and no edit.
    phys_observer *observer = link->observer;
    link->observer = NULL;
    phys_joint_remove(link->mirror, joint->id);
    link->observer = observer;
}

static void follow_joint(bridge *link, uint32_t number) {
    bridge_joint *joint = &link->joints.items[number];
    joint->angle = bridge_joint_state(link, number).angle;
    if (engine_has(link->engine, FEATURE_JOINT_FORCES)) {
        joint->force = link->adapter->get_joint_force(link->remote, number);
    }
    float load = frame_length(joint->force);
    if (!isfinite(load)) {
        bridge_fail(link, "gave joint %u a force that is not finite", number);
    } else if (joint->break_force > 0 && load > joint->break_force) {
        break_joint(link, joint);
    }
}

// ---- The step

phys_status bridge_step(bridge *link) {
    link->events.count = 0;
    if (bridge_is_sound(link)) {
        double start = bridge_now(link);
        link->adapter->step(link->remote);
        link->step_seconds += bridge_now(link) - start;
        link->steps++;
    }
    for (uint32_t i = 0; i < link->bodies.count && bridge_is_sound(link); i++) {
        bridge_body *body = &link->bodies.items[i];
        body->heard = body->heard_next;
        if (body->exists && !body->is_static) {
            bridge_fetch_state(link, i);
        }
    }
    if (bridge_is_sound(link) && engine_has(link->engine, FEATURE_CONTACTS)) {
        bridge_raise_pair_events(link);
    }
    for (uint32_t i = 0; i < link->joints.count && bridge_is_sound(link); i++) {
        if (link->joints.items[i].exists) {
            follow_joint(link, i);
        }
    }
    if (bridge_is_sound(link) && link->observer) {
        link->observer(link->mirror, &(phys_edit){.kind = PHYS_EDIT_STEP}, link->observer_context);
    }
    bridge_deliver_events(link);
    return PHYS_OK;
}

// FNV-1a, which is the same on every machine that physsim runs on.
uint64_t bridge_digest(uint64_t digest, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3u;
    }
    return digest;
}

uint64_t bridge_hash(const bridge *link) {
    uint64_t digest = link->event_digest ^ 0xCBF29CE484222325u;
    for (uint32_t i = 0; i < link->bodies.count; i++) {
        phys_adapter_state state = bridge_mirrored_state(link, i);
        digest = bridge_digest(digest, &state, offsetof(phys_adapter_state, asleep));
    }
    return digest;
}
