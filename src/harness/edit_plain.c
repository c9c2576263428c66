// Edits that leave a scene as large, but quicker to read.
#include "harness/edit.h"

// ---- Defaults

static void reset(editor *edit, void *value, const void *usual, size_t size) {
    if (memcmp(value, usual, size) != 0 && edit_here(edit)) {
        memcpy(value, usual, size);
    }
}

#define RESET(member) reset(edit, &own->member, &usual.member, sizeof usual.member)

static void switch_off(editor *edit, bool *enabled) { *enabled = *enabled && !edit_here(edit); }

static void reset_collider(editor *edit, scene_collider *own) {
    scene_collider usual = scene_collider_default();
    RESET(offset);
    RESET(rotation);
    RESET(trigger);
    RESET(layer);
    RESET(mask);
    RESET(friction);
    RESET(restitution);
}

static void reset_body(editor *edit, scene_body *own) {
    scene_body usual = scene_body_default(NULL);
    RESET(rotation);
    RESET(velocity);
    RESET(angular_velocity);
    RESET(mass);
    RESET(density);
    RESET(gravity_scale);
    RESET(linear_damping);
    RESET(angular_damping);
    RESET(max_speed);
    RESET(lock_rotation);
    RESET(can_sleep);
    for (uint32_t i = 0; i < own->collider_count; i++) {
        reset_collider(edit, &own->colliders[i]);
    }
}

static void reset_joint(editor *edit, scene_joint *own) {
    scene_joint usual = scene_joint_default(NULL);
    switch_off(edit, &own->limits.enabled);
    switch_off(edit, &own->motor.enabled);
    switch_off(edit, &own->spring.enabled);
    RESET(cone);
    RESET(break_force);
    RESET(collide);
}

static void reset_action(editor *edit, scene_action *action) {
    if (action->condition && edit_here(edit)) {
        action->condition = NULL;
    }
    uint64_t given = action->operation == SCENE_DO_SET ? action->set.given : 0;
    for (uint64_t bit = 1; bit <= given && (given & (given - 1)) != 0; bit <<= 1) {
        if ((given & bit) && edit_here(edit)) {
            action->set.given &= ~bit;
        }
    }
    if (action->operation == SCENE_DO_ATTACH) {
        reset_collider(edit, &action->attach);
    } else if (action->operation == SCENE_DO_JOIN) {
        reset_joint(edit, &action->join);
    }
}

void edit_use_defaults(editor *edit) {
    scene *in = edit->target;
    scene_world *own = &in->world, usual = scene_default().world;
    RESET(gravity);
    RESET(hz);
    RESET(substeps);
    RESET(sleep);
    RESET(continuous);
    RESET(touch_margin);
    for (size_t i = 0; i < edit_body_places(in); i++) {
        scene_body *body = edit_body_at(in, i);
        if (body && !edit_keeps(edit, body)) {
            reset_body(edit, body);
        }
    }
    for (size_t i = 0; i < in->joints.count; i++) {
        reset_joint(edit, &in->joints.items[i]);
    }
    for (size_t i = 0; i < in->script.count; i++) {
        reset_action(edit, &in->script.items[i]);
    }
}

// ---- Rounding

static void round_vector(editor *edit, phys_vec3 *vector) {
    edit_round_number(edit, &vector->x);
    edit_round_number(edit, &vector->y);
    edit_round_number(edit, &vector->z);
}

// The components of a rotation go together. It is left for the reader to normalise.
static void round_rotation(editor *edit, phys_quat *rotation) {
    editor all = {.end = SIZE_MAX, .decimals = edit->decimals};
    phys_quat rounded = *rotation;
    edit_round_number(&all, &rounded.x);
    edit_round_number(&all, &rounded.y);
    edit_round_number(&all, &rounded.z);
    edit_round_number(&all, &rounded.w);
    if (all.sites > 0 && edit_here(edit)) {
        *rotation = rounded;
    }
}

static void round_shape(editor *edit, scene_shape *shape) {
    if (shape->type == PHYS_SHAPE_BOX) {
        round_vector(edit, &shape->half_extents);
    } else if (shape->type == PHYS_SHAPE_MESH) {
        round_vector(edit, &shape->scale);
    } else if (shape->type < PHYS_SHAPE_HULL) {
        edit_round_number(edit, &shape->radius);
        edit_round_number(edit, &shape->half_height);
    }
}

static void round_collider(editor *edit, scene_collider *collider) {
    round_shape(edit, &collider->shape);
    round_vector(edit, &collider->offset);
    round_rotation(edit, &collider->rotation);
    if (edit->decimals > 0) { // Or the usual friction would become none.
        edit_round_number(edit, &collider->friction);
        edit_round_number(edit, &collider->restitution);
    }
}

static void round_body(editor *edit, scene_body *body) {
    round_vector(edit, &body->position);
    round_rotation(edit, &body->rotation);
    round_vector(edit, &body->velocity);
    round_vector(edit, &body->angular_velocity);
    edit_round_number(edit, body->density > 0 ? &body->density : &body->mass);
    for (uint32_t i = 0; i < body->collider_count; i++) {
        round_collider(edit, &body->colliders[i]);
    }
}

static void round_joint(editor *edit, scene_joint *joint) {
    round_vector(edit, &joint->anchor);
    round_vector(edit, &joint->anchor_b);
    round_vector(edit, &joint->axis);
}

static void round_action(editor *edit, scene_action *action) {
    switch (action->operation) {
    case SCENE_DO_RAYCAST:
    case SCENE_DO_SWEEP:
    case SCENE_DO_OVERLAP:
        round_shape(edit, &action->query.shape);
        round_vector(edit, &action->query.origin);
        round_rotation(edit, &action->query.rotation);
        round_vector(edit, &action->query.direction);
        break;
    case SCENE_DO_SET:
        round_vector(edit, &action->set.position);
        round_rotation(edit, &action->set.rotation);
        round_vector(edit, &action->set.velocity);
        round_vector(edit, &action->set.angular_velocity);
        break;
    case SCENE_DO_IMPULSE:
    case SCENE_DO_FORCE:
    case SCENE_DO_TORQUE:
        round_vector(edit, &action->push.value);
        round_vector(edit, &action->push.point);
        break;
    case SCENE_DO_SPAWN: round_body(edit, &action->spawn); break;
    case SCENE_DO_WALK: round_vector(edit, &action->walk.velocity); break;
    case SCENE_DO_ATTACH: round_collider(edit, &action->attach); break;
    case SCENE_DO_JOIN: round_joint(edit, &action->join); break;
    default: break;
    }
}

void edit_round(editor *edit) {
    const scene *in = edit->target;
    for (size_t i = 0; i < in->bodies.count; i++) {
        round_body(edit, &in->bodies.items[i]);
    }
    for (size_t i = 0; i < in->joints.count; i++) {
        round_joint(edit, &in->joints.items[i]);
    }
    for (size_t i = 0; i < in->script.count; i++) {
        round_action(edit, &in->script.items[i]);
    }
}
