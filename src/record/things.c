// New bodies, colliders and joints. Those that come before any other change go in the scene's own
// lists, and the rest in its script.
#include "record/recorder.h"
#include "util/number.h"

// A limit beyond this binds nothing, and in degrees would not fit a float.
#define FARTHEST_LIMIT 1e36f

static bool is_loading(const scene *recording) {
    return recording->frames == 0 && recording->script.count == 0;
}

static subject next_of(const phys_recorder *recorder, member_kind kind) {
    return (subject){kind, (uint32_t)recorder->cast[kind].members.count};
}

// ---- Colliders

static bool describe_collider(phys_recorder *recorder, const phys_collider_def *def,
                              scene_collider *out) {
    *out = (scene_collider){.offset = def->offset,
                            .rotation = def->rotation,
                            .trigger = def->trigger,
                            .layer = def->layer,
                            .mask = def->mask,
                            .friction = def->friction,
                            .restitution = def->restitution};
    return record_shape(recorder, &def->shape, &out->shape);
}

static bool enter_collider(phys_recorder *recorder, phys_collider_id id, uint32_t body) {
    troupe *colliders = &recorder->cast[OF_COLLIDER];
    if (!troupe_reserve(colliders, id.index)) {
        return recorder_out_of_memory(recorder);
    }
    uint32_t index = recorder->cast[OF_BODY].members.items[body].body.made++;
    troupe_enter(colliders, id.index, (member){id.generation, .collider = {body, index}});
    return true;
}

bool record_collider(phys_recorder *recorder, const phys_edit *edit) {
    uint32_t body = recorder->cast[OF_BODY].by_slot.items[edit->body.index];
    scene_action action = scene_action_default(SCENE_DO_ATTACH);
    return describe_collider(recorder, edit->collider_def, &action.attach) &&
           record_action(recorder, action, (subject){OF_BODY, body}) &&
           enter_collider(recorder, edit->collider, body);
}

// ---- Bodies

static bool describe_body(phys_recorder *recorder, const phys_body_def *def, scene_body *out) {
    *out = (scene_body){.type = def->type,
                        .position = def->position,
                        .rotation = def->rotation,
                        .velocity = def->velocity,
                        .angular_velocity = def->angular_velocity,
                        .mass = def->mass,
                        .density = def->density > 0 ? def->density : 0,
                        .gravity_scale = def->gravity_scale,
                        .linear_damping = def->linear_damping,
                        .angular_damping = def->angular_damping,
                        .max_speed = def->max_speed,
                        .lock_rotation = def->lock_rotation,
                        .can_sleep = def->can_sleep,
                        .collider_count = def->collider_count};
    out->colliders =
        arena_allocate(&recorder->recording.arena, def->collider_count, sizeof *out->colliders);
    if (!out->colliders) {
        return recorder_out_of_memory(recorder);
    }
    bool described = true;
    for (uint32_t i = 0; described && i < def->collider_count; i++) {
        described = describe_collider(recorder, &def->colliders[i], &out->colliders[i]);
    }
    return described;
}

static bool enter_body(phys_recorder *recorder, phys_body_id id, uint32_t count) {
    uint32_t body = troupe_enter(&recorder->cast[OF_BODY], id.index,
                                 (member){id.generation, .body.born_with = count});
    phys_collider_id *colliders = calloc((size_t)count + 1, sizeof *colliders);
    if (!colliders) {
        return recorder_out_of_memory(recorder);
    }
    phys_body_colliders(recorder->world, id, colliders, count);
    bool entered = true;
    for (uint32_t i = 0; entered && i < count; i++) {
        entered = enter_collider(recorder, colliders[i], body);
    }
    free(colliders);
    return entered;
}

bool record_body(phys_recorder *recorder, phys_body_id id, const phys_body_def *def) {
    if (phys_world_get_stats(recorder->world).bodies > SCENE_MAX_BODIES) {
        return recorder_fail(recorder, PHYS_ERROR_LIMIT, "more than the limit of 2 million bodies");
    }
    if (!troupe_reserve(&recorder->cast[OF_BODY], id.index)) {
        return recorder_out_of_memory(recorder);
    }
    scene *recording = &recorder->recording;
    scene_action action = scene_action_default(SCENE_DO_SPAWN);
    if (!describe_body(recorder, def, &action.spawn)) {
        return false;
    }
    bool added =
        is_loading(recording)
            ? ARRAY_PUSH(recording->bodies, action.spawn) || recorder_out_of_memory(recorder)
            : record_action(recorder, action, next_of(recorder, OF_BODY));
    return added && enter_body(recorder, id, def->collider_count);
}

// ---- Joints

static double describe_limit(float limit, phys_joint_type type) {
    if (type == PHYS_JOINT_DISTANCE && limit < 0) {
        return 0;
    }
    limit = limit > FARTHEST_LIMIT ? FARTHEST_LIMIT : limit;
    limit = limit < -FARTHEST_LIMIT ? -FARTHEST_LIMIT : limit;
    if (type == PHYS_JOINT_HINGE || type == PHYS_JOINT_BALL) {
        return scene_degrees(limit);
    }
    char digits[NUMBER_SIZE]; // So that 0.1f is written as 0.1.
    double plain = limit;
    number_print_float(digits, limit);
    number_parse(digits, &plain);
    return plain;
}

scene_limits describe_limits(phys_joint_limits limits, phys_joint_type type) {
    if (!limits.enabled || type == PHYS_JOINT_FIXED) {
        return (scene_limits){0};
    }
    return (scene_limits){true, describe_limit(limits.min, type), describe_limit(limits.max, type)};
}

phys_joint_motor describe_motor(phys_joint_motor motor, phys_joint_type type) {
    return type == PHYS_JOINT_FIXED ? (phys_joint_motor){0} : motor;
}

static scene_joint describe_joint(const phys_joint_def *def) {
    return (scene_joint){.type = def->type,
                         .anchor = def->anchor,
                         .anchor_b = def->anchor_b,
                         .axis = def->axis,
                         .limits = describe_limits(def->limits, def->type),
                         .cone = def->cone < 0 ? -1 : scene_degrees(def->cone),
                         .motor = describe_motor(def->motor, def->type),
                         .spring = def->spring,
                         .break_force = def->break_force > 0 ? def->break_force : 0,
                         .collide = def->collide};
}

bool record_joint(phys_recorder *recorder, phys_joint_id id, const phys_joint_def *def) {
    if (!troupe_reserve(&recorder->cast[OF_JOINT], id.index)) {
        return recorder_out_of_memory(recorder);
    }
    scene *recording = &recorder->recording;
    scene_action action = scene_action_default(SCENE_DO_JOIN);
    action.join = describe_joint(def);
    bool added =
        is_loading(recording)
            ? ARRAY_PUSH(recording->joints, action.join) || recorder_out_of_memory(recorder)
            : record_action(recorder, action, next_of(recorder, OF_JOINT));
    if (added) {
        const uint32_t *bodies = recorder->cast[OF_BODY].by_slot.items;
        uint32_t b = def->b.generation != 0 ? bodies[def->b.index] : NOBODY;
        troupe_enter(&recorder->cast[OF_JOINT], id.index,
                     (member){id.generation, .joint = {def->type, bodies[def->a.index], b}});
    }
    return added;
}
