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
    RESET(density);
    RESET(surface_velocity);
    RESET(rolling_resistance);
    RESET(friction_combine);
    RESET(restitution_combine);
    RESET(one_way);
    RESET(group);
    RESET(callbacks);
    switch_off(edit, &own->shape.tapered);
    switch_off(edit, &own->fluid.enabled);
    if (own->fluid.enabled) {
        RESET(fluid.velocity);
    }
}

static void reset_vehicle(editor *edit, scene_vehicle **vehicle) {
    if (*vehicle && edit_here(edit)) {
        *vehicle = NULL;
    }
    scene_vehicle *own = *vehicle;
    if (own && own->bars.count > 0) { // They name wheels by their places.
        KEEP_IF(own->bars.items, own->bars.count, !edit_here(edit));
    } else if (own && own->wheels.count > 1) {
        KEEP_IF(own->wheels.items, own->wheels.count, !edit_here(edit));
        edit->failed |= own->wheels.count == 0;
    }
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
    RESET(lock_position);
    RESET(can_sleep);
    RESET(asleep);
    RESET(disabled);
    RESET(fixed_mass);
    RESET(inertia);
    RESET(inertia_rotation);
    switch_off(edit, &own->centre_of_mass.enabled);
    reset_vehicle(edit, &own->vehicle);
    for (uint32_t i = 0; i < own->collider_count; i++) {
        reset_collider(edit, &own->colliders[i]);
    }
}

static void reset_drive(editor *edit, scene_drive *own) {
    scene_drive usual = scene_drive_default();
    switch_off(edit, &own->enabled);
    if (own->enabled) {
        RESET(speed);
        RESET(stiffness);
        RESET(damping);
        RESET(max_force);
    }
}

static void reset_axes(editor *edit, scene_axes axes) {
    for (scene_axis *axis = axes.items; axes.count > 0; axes.count--, axis++) {
        switch_off(edit, &axis->free);
        if (axis->free) {
            switch_off(edit, &axis->limits.enabled);
            reset_drive(edit, &axis->drive);
        }
    }
}

static void reset_joint(editor *edit, scene_joint *own) {
    scene_joint usual = scene_joint_default(NULL);
    switch_off(edit, &own->limits.enabled);
    switch_off(edit, &own->motor.enabled);
    switch_off(edit, &own->spring.enabled);
    RESET(cone);
    RESET(break_force);
    RESET(break_torque);
    RESET(collide);
    RESET(rotation);
    RESET(ratio);
    switch_off(edit, &own->frame_a.enabled);
    switch_off(edit, &own->frame_b.enabled);
    reset_drive(edit, &own->drive);
    reset_axes(edit, own->linear);
    reset_axes(edit, own->angular);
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
    RESET(sleep_speed);
    RESET(sleep_time);
    RESET(bounce_speed);
    RESET(hit_speed);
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
        edit_round_number(edit, &shape->radius_top);
    }
}

static void round_collider(editor *edit, scene_collider *collider) {
    round_shape(edit, &collider->shape);
    round_vector(edit, &collider->offset);
    round_rotation(edit, &collider->rotation);
    round_vector(edit, &collider->surface_velocity);
    round_vector(edit, &collider->one_way);
    round_vector(edit, &collider->fluid.velocity);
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
    round_vector(edit, &body->centre_of_mass.value);
    round_rotation(edit, &body->inertia_rotation);
    edit_round_number(edit, body->density > 0 ? &body->density : &body->mass);
    for (uint32_t i = 0; i < body->collider_count; i++) {
        round_collider(edit, &body->colliders[i]);
    }
}

static void round_joint(editor *edit, scene_joint *joint) {
    round_vector(edit, &joint->anchor);
    round_vector(edit, &joint->anchor_b);
    round_vector(edit, &joint->axis);
    round_rotation(edit, &joint->rotation);
    round_vector(edit, &joint->frame_a.position);
    round_vector(edit, &joint->frame_b.position);
}

static void round_action(editor *edit, scene_action *action) {
    switch (action->operation) {
    case SCENE_DO_RAYCAST:
    case SCENE_DO_SWEEP:
    case SCENE_DO_OVERLAP:
    case SCENE_DO_POINT:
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
    case SCENE_DO_MOVE_TO:
        round_vector(edit, &action->move.position);
        round_rotation(edit, &action->move.rotation);
        break;
    case SCENE_DO_RADIAL_IMPULSE: round_vector(edit, &action->blast.centre); break;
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
