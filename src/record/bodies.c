// Bodies, their colliders and their wheels, in a scene's terms.
#include "record/recorder.h"

// ---- Colliders

static void describe_fluid(phys_fluid fluid, scene_fluid *out) {
    static const phys_fluid none;
    out->enabled = !SAME_BITS(fluid, none);
    out->density = fluid.density;
    out->drag = fluid.drag;
    out->velocity = fluid.velocity;
}

// A file has no zero where the library takes that for none.
static float amount_or_none(float amount) { return amount > 0 ? amount : 0; }

static phys_vec3 vector_or_none(phys_vec3 v) {
    return v.x != 0 || v.y != 0 || v.z != 0 ? v : (phys_vec3){0};
}

static bool describe_collider(phys_recorder *recorder, const phys_collider_def *def,
                              scene_collider *out) {
    *out = (scene_collider){.offset = def->offset,
                            .rotation = def->rotation,
                            .trigger = def->trigger,
                            .layer = def->layer,
                            .mask = def->mask,
                            .friction = def->friction,
                            .restitution = def->restitution,
                            .density = amount_or_none(def->density),
                            .surface_velocity = def->surface_velocity,
                            .rolling_resistance = def->rolling_resistance,
                            .friction_combine = def->friction_combine,
                            .restitution_combine = def->restitution_combine,
                            .one_way = vector_or_none(def->one_way),
                            .group = def->group,
                            .callbacks = def->callbacks};
    describe_fluid(def->fluid, &out->fluid);
    return describe_shape(recorder, &def->shape, &out->shape);
}

static bool enter_collider(phys_recorder *recorder, phys_collider_id id, uint32_t body) {
    return recorder_enter(recorder,
                          (member){OF_COLLIDER, id.index, id.generation, .collider.body = body});
}

bool record_collider(phys_recorder *recorder, const phys_edit *edit) {
    change made;
    change_start(&made, SCENE_DO_ATTACH, MEMBER_OF(recorder, OF_BODY, edit->body));
    return describe_collider(recorder, edit->collider_def, &made.action.attach) &&
           enter_collider(recorder, edit->collider, made.subject) && record_change(recorder, &made);
}

// Only what differs is given, so that a conveyor's new speed does not bring its mesh along.
bool describe_collider_update(phys_recorder *recorder, const phys_edit *edit, scene_set *out) {
    const phys_collider_def *old = edit->old_collider_def, *def = edit->collider_def;
#define TAKE(key, KEY) (SAME_BITS(old->key, def->key) ? 0 : (out->key = def->key, SCENE_SET_##KEY))
    out->given =
        TAKE(offset, OFFSET) | TAKE(rotation, ROTATION) | TAKE(trigger, TRIGGER) |
        TAKE(layer, LAYER) | TAKE(mask, MASK) | TAKE(friction, FRICTION) |
        TAKE(restitution, RESTITUTION) | TAKE(density, DENSITY) |
        TAKE(surface_velocity, SURFACE_VELOCITY) | TAKE(rolling_resistance, ROLLING_RESISTANCE) |
        TAKE(friction_combine, FRICTION_COMBINE) | TAKE(restitution_combine, RESTITUTION_COMBINE) |
        TAKE(one_way, ONE_WAY) | TAKE(group, GROUP) | TAKE(callbacks, CALLBACKS);
#undef TAKE
    out->one_way = vector_or_none(out->one_way);
    if (!SAME_BITS(old->fluid, def->fluid)) {
        out->given |= SCENE_SET_FLUID;
        describe_fluid(def->fluid, &out->fluid);
    }
    if (!describe_new_shape(recorder, &old->shape, &def->shape, out)) {
        return false;
    }
    if (!(out->given & SCENE_SET_COLLIDER_UPDATE)) { // The rest would be replayed by other calls.
        out->given |= SCENE_SET_GROUP;
        out->group = def->group;
    }
    return true;
}

// ---- Bodies

static void describe_centre(const phys_body_def *def, scene_point *out) {
    out->enabled = def->has_centre_of_mass;
    out->value = def->has_centre_of_mass ? def->centre_of_mass : (phys_vec3){0};
}

static bool describe_body(phys_recorder *recorder, const phys_body_def *def, scene_body *out) {
    *out = (scene_body){.type = def->type,
                        .position = def->position,
                        .rotation = def->rotation,
                        .velocity = def->velocity,
                        .angular_velocity = def->angular_velocity,
                        .mass = def->mass,
                        .density = amount_or_none(def->density),
                        .gravity_scale = def->gravity_scale,
                        .linear_damping = def->linear_damping,
                        .angular_damping = def->angular_damping,
                        .max_speed = def->max_speed,
                        .lock_rotation = def->lock_rotation,
                        .lock_position = def->lock_position,
                        .can_sleep = def->can_sleep,
                        .asleep = def->asleep,
                        .disabled = !def->enabled,
                        .fixed_mass = def->fixed_mass,
                        .inertia = vector_or_none(def->inertia),
                        .inertia_rotation = def->inertia_rotation,
                        .collider_count = def->collider_count};
    describe_centre(def, &out->centre_of_mass);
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
    phys_collider_id *colliders = calloc((size_t)count + 1, sizeof *colliders);
    if (!colliders) {
        return recorder_out_of_memory(recorder);
    }
    phys_body_colliders(recorder->world, id, colliders, count);
    uint32_t body = next_member(recorder);
    bool entered = recorder_enter(
        recorder, (member){OF_BODY, id.index, id.generation, .body.born_with = count});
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
    change made;
    change_start(&made, SCENE_DO_SPAWN, next_member(recorder));
    return describe_body(recorder, def, &made.action.spawn) &&
           enter_body(recorder, id, def->collider_count) && record_change(recorder, &made);
}

void describe_body_update(const phys_body_def *def, scene_set *out) {
    out->given = SCENE_SET_BODY_UPDATE | SCENE_SET_MASS | SCENE_SET_DENSITY |
                 SCENE_SET_GRAVITY_SCALE | SCENE_SET_LINEAR_DAMPING | SCENE_SET_ANGULAR_DAMPING;
    out->mass = def->mass;
    out->density = amount_or_none(def->density);
    out->gravity_scale = def->gravity_scale;
    out->linear_damping = def->linear_damping;
    out->angular_damping = def->angular_damping;
    out->max_speed = def->max_speed;
    out->lock_rotation = def->lock_rotation;
    out->lock_position = def->lock_position;
    out->can_sleep = def->can_sleep;
    out->fixed_mass = def->fixed_mass;
    out->inertia = vector_or_none(def->inertia);
    out->inertia_rotation = def->inertia_rotation;
    describe_centre(def, &out->centre_of_mass);
}

bool describe_wheels(phys_recorder *recorder, const phys_vehicle_def *def, scene_set *out) {
    out->given = SCENE_SET_VEHICLE;
    if (def->wheel_count == 0) {
        return true;
    }
    arena *memory = &recorder->recording.arena;
    scene_vehicle vehicle = {
        {arena_copy(memory, def->wheels, def->wheel_count, sizeof *def->wheels), def->wheel_count},
        {NULL, def->bar_count},
        def->up,
        def->forward,
        def->mask};
    if (def->bar_count > 0) {
        vehicle.bars.items = arena_copy(memory, def->bars, def->bar_count, sizeof *def->bars);
    }
    out->vehicle = arena_copy(memory, &vehicle, 1, sizeof vehicle);
    return (out->vehicle && vehicle.wheels.items && (vehicle.bars.items || def->bar_count == 0)) ||
           recorder_out_of_memory(recorder);
}
