#include "harness/fit.h"

#include "harness/edit.h"

// The radius of the sphere that stands in for a shape that the engine lacks.
#define STAND_IN_RADIUS 0.3f

static bool has_all(const engine *chosen, feature_set needs) {
    return (needs & ~chosen->features) == 0;
}

static void fit_collider(scene_collider *collider, phys_body_type type, const engine *chosen) {
    scene_collider plain = scene_collider_default();
    if (!engine_has(chosen, FEATURE_COMPOUNDS)) {
        collider->offset = plain.offset;
        collider->rotation = plain.rotation;
    }
    if (!engine_has(chosen, FEATURE_FILTERS)) {
        collider->layer = plain.layer;
        collider->mask = plain.mask;
    }
    collider->trigger &= engine_has(chosen, FEATURE_TRIGGERS);
    scene_body alone = scene_body_default("");
    alone.type = type;
    alone.colliders = collider;
    alone.collider_count = 1;
    if (!has_all(chosen, features_of_body(&alone))) {
        collider->shape = plain.shape;
        collider->shape.radius = STAND_IN_RADIUS;
    }
}

static void fit_body(scene_body *body, const engine *chosen) {
    scene_body plain = scene_body_default("");
    if (body->type == PHYS_BODY_KINEMATIC && !engine_has(chosen, FEATURE_KINEMATIC)) {
        body->type = PHYS_BODY_STATIC;
        body->velocity = body->angular_velocity = plain.velocity;
    }
    if (!engine_has(chosen, FEATURE_DAMPING)) {
        body->linear_damping = body->angular_damping = 0;
    }
    body->gravity_scale = engine_has(chosen, FEATURE_GRAVITY_SCALE) ? body->gravity_scale : 1;
    body->max_speed = engine_has(chosen, FEATURE_MAX_SPEED) ? body->max_speed : plain.max_speed;
    body->lock_rotation = engine_has(chosen, FEATURE_LOCKS) ? body->lock_rotation : 0;
    if (body->collider_count > 1 && !engine_has(chosen, FEATURE_COMPOUNDS)) {
        body->collider_count = 1;
    }
    for (uint32_t i = 0; i < body->collider_count; i++) {
        fit_collider(&body->colliders[i], body->type, chosen);
    }
}

bool fit_scene(scene *subject, const engine *chosen) {
    if (!chosen) {
        return true;
    }
    for (size_t i = 0; i < edit_body_places(subject); i++) {
        scene_body *body = edit_body_at(subject, i);
        if (body) {
            fit_body(body, chosen);
        }
    }
    KEEP_IF(subject->bodies.items, subject->bodies.count,
            has_all(chosen, features_of_body(&subject->bodies.items[i])));
    KEEP_IF(subject->joints.items, subject->joints.count,
            has_all(chosen, features_of_joint(&subject->joints.items[i])));
    KEEP_IF(subject->script.items, subject->script.count,
            has_all(chosen, features_of_action(&subject->script.items[i])));
    return scene_drop_orphans(subject);
}
