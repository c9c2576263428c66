// The public calls that draw: what a world shows, and as which kind.
#include "base/float_mode.h"
#include "draw/outline.h"
#include "physsim/contact.h"
#include "world/compound.h"
#include "world/world.h"

static bool is_valid(const phys_draw_def *def) {
    return def && def->line && aabb_overlaps(def->region, def->region) && def->mark_length >= 0 &&
           def->mark_length <= PHYS_MAX_LENGTH;
}

static phys_draw_kind kind_of(const phys_world *world, const phys_collider *collider) {
    if (collider->trigger) {
        return PHYS_DRAW_TRIGGER;
    }
    if (collider->type != PHYS_BODY_DYNAMIC) {
        return collider->type == PHYS_BODY_STATIC ? PHYS_DRAW_STATIC : PHYS_DRAW_KINEMATIC;
    }
    return state_is_awake(world, body_at(world, collider->body)->state) ? PHYS_DRAW_AWAKE
                                                                        : PHYS_DRAW_ASLEEP;
}

static void draw_colliders(const phys_world *world, const phys_draw_def *def) {
    for (uint32_t slot = 0; slot < world->colliders.count; slot++) {
        const phys_collider *collider = collider_at(world, slot);
        if (generation_is_live(collider->generation) && !body_at(world, collider->body)->disabled) {
            phys_draw_outline(def, &collider->shape, collider_pose(world, slot),
                              kind_of(world, collider));
        }
    }
}

static void draw_mark(const phys_draw_def *def, phys_vec3 point, phys_vec3 direction,
                      phys_draw_kind kind) {
    draw_line(def, point, vec3_add_scaled(point, direction, def->mark_length), kind);
}

static void draw_contacts(const phys_world *world, const phys_draw_def *def) {
    enum { MOST_POINTS = PHYS_MAX_MANIFOLDS * PHYS_MAX_MANIFOLD_POINTS };
    for (uint32_t slot = 0; slot < world->pairs.count; slot++) {
        const phys_pair *pair = pair_at(world, slot);
        if (pair->kind != PAIR_SOLID || !pair->touching) {
            continue;
        }
        phys_contact_point points[MOST_POINTS];
        uint32_t count =
            phys_contact_points(world, collider_id_of(world, pair->colliders[0]),
                                collider_id_of(world, pair->colliders[1]), points, MOST_POINTS);
        for (uint32_t i = 0; i < count && i < MOST_POINTS; i++) {
            draw_mark(def, points[i].point, points[i].normal, PHYS_DRAW_CONTACT);
        }
    }
}

static bool is_disabled(const phys_world *world, uint32_t body) {
    return body != PHYS_NONE && body_at(world, body)->disabled;
}

static void draw_joint(const phys_world *world, const phys_joint_record *joint,
                       const phys_draw_def *def) {
    phys_pose frames[2] = {joint->frames[0], joint->frames[1]};
    for (int side = 0; side < 2; side++) {
        if (joint->bodies[side] != PHYS_NONE) {
            phys_pose pose = body_at(world, joint->bodies[side])->pose;
            frames[side] = pose_mul(pose, frames[side]);
            draw_line(def, pose.position, frames[side].position, PHYS_DRAW_JOINT);
        }
    }
    draw_line(def, frames[0].position, frames[1].position, PHYS_DRAW_JOINT);
    if (joint->type != PHYS_JOINT_FIXED && joint->type != PHYS_JOINT_DISTANCE) {
        draw_mark(def, frames[0].position, quat_rotate(frames[0].rotation, vec3_make(1, 0, 0)),
                  PHYS_DRAW_JOINT);
    }
}

// A gear is nowhere.
static void draw_joints(const phys_world *world, const phys_draw_def *def) {
    for (uint32_t slot = 0; slot < world->joints.count; slot++) {
        const phys_joint_record *joint = &world->joints.items[slot];
        if (generation_is_live(joint->generation) && joint->type != PHYS_JOINT_GEAR &&
            !is_disabled(world, joint->bodies[0]) && !is_disabled(world, joint->bodies[1])) {
            draw_joint(world, joint, def);
        }
    }
}

phys_status phys_world_draw(const phys_world *world, const phys_draw_def *def) {
    FLOAT_MODE_SCOPE;
    if (!world || !is_valid(def)) {
        return PHYS_ERROR_INVALID;
    }
    draw_colliders(world, def);
    if (def->kinds & PHYS_DRAW_CONTACT) {
        draw_contacts(world, def);
    }
    if (def->kinds & PHYS_DRAW_JOINT) {
        draw_joints(world, def);
    }
    return PHYS_OK;
}

phys_status phys_shape_draw(const phys_shape *shape, phys_pose pose, phys_draw_kind kind,
                            const phys_draw_def *def) {
    FLOAT_MODE_SCOPE;
    if (!shape || !phys_shape_is_valid(shape) || !phys_pose_accept(&pose) || !is_valid(def)) {
        return PHYS_ERROR_INVALID;
    }
    phys_draw_outline(def, shape, pose, kind);
    return PHYS_OK;
}
