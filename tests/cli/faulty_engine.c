// Linked around the library's calls to make physsim_faulty: the real command on an engine with the
// fault that $PHYSSIM_FAULT names. It shows that each check can fail, with no hook in the product.
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "physsim/physsim.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(phys_world_step) __real_phys_world_step, __wrap_phys_world_step;
__typeof__(phys_world_events) __real_phys_world_events, __wrap_phys_world_events;
__typeof__(phys_world_validate) __real_phys_world_validate, __wrap_phys_world_validate;
__typeof__(phys_world_restore) __real_phys_world_restore, __wrap_phys_world_restore;
__typeof__(phys_world_query_stream) __real_phys_world_query_stream, __wrap_phys_world_query_stream;
__typeof__(phys_world_observe) __real_phys_world_observe, __wrap_phys_world_observe;
__typeof__(phys_body_get_state) __real_phys_body_get_state, __wrap_phys_body_get_state;
__typeof__(phys_body_slide) __real_phys_body_slide, __wrap_phys_body_slide;
__typeof__(phys_joint_create) __real_phys_joint_create, __wrap_phys_joint_create;
__typeof__(phys_joint_get_def) __real_phys_joint_get_def, __wrap_phys_joint_get_def;
__typeof__(phys_body_create) __real_phys_body_create, __wrap_phys_body_create;
__typeof__(phys_body_get_def) __real_phys_body_get_def, __wrap_phys_body_get_def;
__typeof__(phys_collider_get_def) __real_phys_collider_get_def, __wrap_phys_collider_get_def;

enum { MOST_BODIES = 1024, FAULTY_STEP = 5 };

static bool planted(const char *fault) {
    const char *chosen = getenv("PHYSSIM_FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

static bool is_due(const phys_world *world) {
    return phys_world_get_stats(world).steps >= FAULTY_STEP;
}

// A fault's own edits are hidden from the observer, so that they seem to be the engine's doing.
static phys_observer *listening;
static bool tampering;

static void relay(const phys_world *world, const phys_edit *edit, void *context) {
    if (!tampering) {
        listening(world, edit, context);
    }
}

void __wrap_phys_world_observe(phys_world *world, phys_observer *observer, void *context) {
    listening = observer ? observer : listening;
    __real_phys_world_observe(world, observer ? relay : NULL, context);
}

static phys_vec3 scaled(phys_vec3 v, float factor) {
    return (phys_vec3){v.x * factor, v.y * factor, v.z * factor};
}

typedef void tamper(phys_world *world, phys_body_id id, const phys_body_def *body, float amount);

static void tamper_with_all(phys_world *world, tamper *change, float amount) {
    phys_body_id bodies[MOST_BODIES];
    uint32_t count = phys_world_bodies(world, bodies, MOST_BODIES);
    tampering = true;
    for (uint32_t i = 0; i < count && i < MOST_BODIES; i++) {
        phys_body_def body = phys_body_def_default();
        __real_phys_body_get_def(world, bodies[i], &body);
        if (body.type == PHYS_BODY_DYNAMIC) {
            change(world, bodies[i], &body, amount);
        }
    }
    tampering = false;
}

static void kick(phys_world *world, phys_body_id id, const phys_body_def *body, float speed) {
    phys_body_apply_impulse(world, id, (phys_vec3){speed * body->mass, 0, 0}, NULL);
}

static void scale(phys_world *world, phys_body_id id, const phys_body_def *body, float factor) {
    phys_body_set_velocity(world, id, scaled(body->velocity, factor),
                           scaled(body->angular_velocity, factor));
}

static void bear(phys_world *world, phys_body_id id, const phys_body_def *body, float share) {
    phys_vec3 gravity = phys_world_get_def(world).gravity;
    phys_body_apply_force(world, id, scaled(gravity, -share * body->mass), NULL);
}

static void kick_all(phys_world *world, float speed) { tamper_with_all(world, kick, speed); }

static bool has_collider(const phys_world *world, bool (*fits)(const phys_collider_def *)) {
    phys_body_id bodies[MOST_BODIES];
    uint32_t count = phys_world_bodies(world, bodies, MOST_BODIES);
    for (uint32_t i = 0; i < count && i < MOST_BODIES; i++) {
        phys_collider_id first = {0};
        phys_collider_def def = phys_collider_def_default();
        phys_body_colliders(world, bodies[i], &first, 1);
        if (phys_collider_get_def(world, first, &def) == PHYS_OK && fits(&def)) {
            return true;
        }
    }
    return false;
}

static bool is_trigger(const phys_collider_def *def) { return def->trigger; }
static bool is_cylinder(const phys_collider_def *def) {
    return def->shape.type == PHYS_SHAPE_CYLINDER;
}

static bool is_far(const phys_world *world) {
    phys_hits hits = {0};
    phys_world_overlap_aabb(world, (phys_aabb){{1e4f, -1e5f, -1e5f}, {1e5f, 1e5f, 1e5f}}, NULL,
                            &hits);
    return hits.count > 0;
}

static bool differs_by_setting(const phys_world *world) {
    static unsigned calls;
    phys_world_def def = phys_world_get_def(world);
    return (planted("rerun") && ++calls % 2 == 0) || (planted("threads") && def.threads > 1) ||
           (planted("lanes") && def.simd == PHYS_SIMD_BASELINE) ||
           (planted("trigger") && has_collider(world, is_trigger)) ||
           (planted("far") && is_far(world));
}

// Of a floor that was static, level and square.
static bool differs_by_relation(const phys_world *world) {
    phys_hit hit;
    phys_hits hits = {&hit, 1, 0};
    phys_body_def floor = phys_body_def_default();
    phys_world_raycast(world, (phys_ray){{5, 10, 5}, {0, -1, 0}, 20}, NULL, &hits);
    if (hits.count > 0) {
        __real_phys_body_get_def(world, hit.body, &floor);
    }
    uint32_t bodies = phys_world_get_stats(world).bodies;
    return (planted("kinematic") && floor.type == PHYS_BODY_KINEMATIC) ||
           (planted("boost") && floor.velocity.x != 0) ||
           (planted("turn") && floor.rotation.y != 0) || (planted("crowd") && bodies > 512) ||
           ((planted("neighbours") || planted("jitter")) && bodies > 32);
}

phys_status __wrap_phys_world_step(phys_world *world) {
    if (is_due(world) && planted("crash") && has_collider(world, is_cylinder)) {
        raise(SIGSEGV);
    }
    while (is_due(world) && planted("hang")) {
        pause();
    }
    if (is_due(world) && planted("energy")) {
        kick_all(world, 3);
    }
    if (is_due(world) && planted("swell")) {
        tamper_with_all(world, scale, 1.01f);
    }
    if (is_due(world) && planted("doze")) {
        tamper_with_all(world, scale, 0);
        tamper_with_all(world, bear, 1);
    }
    if (is_due(world) && (planted("brake") || planted("fade"))) {
        tamper_with_all(world, scale, planted("brake") ? 0.8f : 0.999f);
    }
    if (differs_by_relation(world)) {
        kick_all(world, planted("jitter") ? 1e-6f : 0.1f);
    }
    if (differs_by_setting(world)) {
        kick_all(world, 1e-3f);
    }
    return __real_phys_world_step(world);
}

const phys_event *__wrap_phys_world_events(const phys_world *world, size_t *count) {
    static phys_event doubled[2];
    const phys_event *events = __real_phys_world_events(world, count);
    if (*count == 0) {
        return events;
    }
    if (planted("no hit")) {
        *count -= events[*count - 1].kind == PHYS_EVENT_COLLISION_HIT;
    }
    bool exits = events->kind == PHYS_EVENT_TRIGGER_EXIT;
    if (planted(exits ? "exit twice" : "enter twice")) {
        doubled[0] = doubled[1] = *events;
        *count = 2;
        return doubled;
    }
    *count = planted(exits ? "no exit" : "no enter") ? 0 : *count;
    return events;
}

phys_status __wrap_phys_world_validate(const phys_world *world, const char **fault) {
    if (planted("structure") && is_due(world) && fault) {
        *fault = "a planted fault";
        return PHYS_ERROR_CORRUPT;
    }
    return __real_phys_world_validate(world, fault);
}

phys_status __wrap_phys_world_restore(const phys_world_def *def, const void *bytes, size_t size,
                                      phys_world **out) {
    phys_status status = __real_phys_world_restore(def, bytes, size, out);
    if (status == PHYS_OK && planted("snapshot")) {
        kick_all(*out, 1e-3f);
    }
    return status;
}

phys_status __wrap_phys_world_query_stream(phys_world *world, const phys_batch_def *batch,
                                           phys_ray_source *source, void *context) {
    if (planted("query")) {
        kick_all(world, 1e-3f);
    }
    return __real_phys_world_query_stream(world, batch, source, context);
}

// In these faults a static body's first collider is not in truth what it is said to be.
phys_status __wrap_phys_body_create(phys_world *world, const phys_body_def *def,
                                    phys_body_id *out) {
    if (def->type != PHYS_BODY_STATIC || def->collider_count != 1) {
        return __real_phys_body_create(world, def, out);
    }
    phys_collider_def collider = def->colliders[0];
    collider.mask = planted("blind") ? 1u << 31 : collider.mask;
    collider.trigger |= planted("hollow");
    phys_body_def changed = *def;
    changed.colliders = &collider;
    return __real_phys_body_create(world, &changed, out);
}

phys_status __wrap_phys_collider_get_def(const phys_world *world, phys_collider_id collider,
                                         phys_collider_def *out) {
    phys_status status = __real_phys_collider_get_def(world, collider, out);
    out->mask = planted("blind") ? UINT32_MAX : out->mask;
    out->trigger &= !planted("hollow");
    out->group = planted("no group") ? 1 : out->group;
    return status;
}

phys_status __wrap_phys_body_get_def(const phys_world *world, phys_body_id body,
                                     phys_body_def *out) {
    phys_status status = __real_phys_body_get_def(world, body, out);
    if (planted("finite") && is_due(world) && out->type == PHYS_BODY_DYNAMIC) {
        out->velocity.z = NAN;
    }
    out->lock_position |= planted("no lock") ? PHYS_AXIS_Y : 0;
    out->enabled &= !planted("not off");
    return status;
}

phys_status __wrap_phys_body_get_state(const phys_world *world, phys_body_id body,
                                       phys_body_state *out) {
    phys_status status = __real_phys_body_get_state(world, body, out);
    if (status == PHYS_OK && planted("doze") && phys_world_get_stats(world).steps > FAULTY_STEP) {
        out->asleep = out->type == PHYS_BODY_DYNAMIC;
    }
    return status;
}

phys_status __wrap_phys_body_slide(phys_world *world, phys_body_id body, const phys_slide_def *def,
                                   phys_slide_result *out) {
    if (planted("shove") && is_due(world)) {
        kick_all(world, 5);
    }
    return __real_phys_body_slide(world, body, def, out);
}

// In these faults the scene's one joint lacks the stops that it is said to have, or is a slack
// rope.
static phys_joint_def asked_joint;

phys_status __wrap_phys_joint_create(phys_world *world, const phys_joint_def *def,
                                     phys_joint_id *out) {
    if (!planted("no stop") && !planted("no joint")) {
        return __real_phys_joint_create(world, def, out);
    }
    phys_joint_def changed = asked_joint = *def;
    changed.limits.min -= 100;
    changed.limits.max += 100;
    changed.cone = -1;
    if (planted("no joint")) {
        changed.type = PHYS_JOINT_DISTANCE;
        changed.anchor_b = def->anchor;
        changed.limits = (phys_joint_limits){true, 0, 100};
    }
    return __real_phys_joint_create(world, &changed, out);
}

phys_status __wrap_phys_joint_get_def(const phys_world *world, phys_joint_id joint,
                                      phys_joint_def *out) {
    phys_status status = __real_phys_joint_get_def(world, joint, out);
    if (status == PHYS_OK && (planted("no stop") || planted("no joint"))) {
        out->type = asked_joint.type;
        out->limits = asked_joint.limits;
        out->cone = asked_joint.cone;
    }
    return status;
}
// NOLINTEND(bugprone-reserved-identifier)
