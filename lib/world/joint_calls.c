// Making, changing and reading joints.
#include "base/float_mode.h"
#include "math/trig.h"
#include "world/joint.h"
#include "world/limits.h"

static phys_joint_record *joint_find(const phys_world *world, phys_joint_id id) {
    return world ? POOL_FIND(world->joints, id) : NULL;
}

static phys_status refusal(const phys_joint_record *record) {
    return record ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
}

static bool limits_are_valid(phys_joint_limits limits, unsigned type) {
    return !limits.enabled ||
           (float_is_finite(limits.min) && float_is_finite(limits.max) &&
            limits.min <= limits.max && (type != PHYS_JOINT_DISTANCE || limits.max >= 0));
}

static bool motor_is_valid(phys_joint_motor motor) {
    return !motor.enabled ||
           (float_is_finite(motor.speed) && is_within(motor.max_force, 0, FLT_MAX));
}

static bool spring_is_valid(phys_joint_spring spring) {
    return !spring.enabled || (spring.hz > 0 && is_amount(spring.hz) && is_amount(spring.damping));
}

static bool is_none(phys_body_id id) { return id.index == 0 && id.generation == 0; }

static phys_status check(const phys_world *world, const phys_joint_def *def) {
    if (!world || !def || (unsigned)def->type > PHYS_JOINT_DISTANCE || is_none(def->a) ||
        !vec3_is_within(def->anchor, PHYS_MAX_LENGTH) ||
        !vec3_is_within(def->anchor_b, PHYS_MAX_LENGTH) || !vec3_is_finite(def->axis) ||
        vec3_is_zero(def->axis) || !limits_are_valid(def->limits, def->type) ||
        !motor_is_valid(def->motor) || !spring_is_valid(def->spring) ||
        !is_within(def->cone, -FLT_MAX, PHYS_PI) || !is_within(def->break_force, 0, FLT_MAX)) {
        return PHYS_ERROR_INVALID;
    }
    if (!body_find(world, def->a) || (!is_none(def->b) && !body_find(world, def->b))) {
        return PHYS_ERROR_STALE;
    }
    if (!is_none(def->b) && def->a.index == def->b.index) {
        return PHYS_ERROR_INVALID;
    }
    return world->next_joint_serial < UINT32_MAX ? PHYS_OK : PHYS_ERROR_LIMIT;
}

static phys_pose pose_of(const phys_world *world, uint32_t body) {
    return body == PHYS_NONE ? POSE_IDENTITY : body_at(world, body)->pose;
}

// Some rotation that takes x to a unit vector. One that points back starts from half a turn.
static phys_quat frame_along(phys_vec3 axis) {
    if (axis.x >= 0) {
        return quat_normalize((phys_quat){0, -axis.z, axis.y, 1 + axis.x});
    }
    return quat_normalize((phys_quat){axis.y, 1 - axis.x, 0, -axis.z});
}

phys_status phys_joint_create(phys_world *world, const phys_joint_def *def, phys_joint_id *out) {
    FLOAT_MODE_SCOPE;
    phys_status status = check(world, def);
    if (status != PHYS_OK) {
        return status;
    }
    if (!phys_joint_reserve(world)) {
        return PHYS_ERROR_MEMORY;
    }
    uint32_t slot = POOL_TAKE(world->joints);
    uint32_t a = def->a.index, b = is_none(def->b) ? PHYS_NONE : def->b.index;
    phys_quat frame = frame_along(vec3_direction(def->axis));
    phys_vec3 anchor_b = def->type == PHYS_JOINT_DISTANCE ? def->anchor_b : def->anchor;
    phys_joint_record *record = joint_at(world, slot);
    *record = (phys_joint_record){
        .user = def->user,
        .generation = record->generation + 1,
        .serial = world->next_joint_serial++,
        .bodies = {a, b},
        .frames = {pose_relative(pose_of(world, a), (phys_pose){def->anchor, frame}),
                   pose_relative(pose_of(world, b), (phys_pose){anchor_b, frame})},
        .limits = def->limits,
        .motor = def->motor,
        .spring = def->spring,
        .cone = def->cone,
        .break_force = def->break_force,
        .length = vec3_distance(def->anchor, anchor_b),
        .type = (uint8_t)def->type,
        .collide = def->collide,
    };
    phys_joint_insert(world, slot);
    phys_joint_id id = joint_id_of(world, slot);
    if (out) {
        *out = id;
    }
    return world_report(
        world, &(phys_edit){.kind = PHYS_EDIT_JOINT_CREATE, .joint = id, .joint_def = def});
}

phys_status phys_joint_remove(phys_world *world, phys_joint_id id) {
    FLOAT_MODE_SCOPE;
    if (!joint_find(world, id)) {
        return PHYS_ERROR_STALE;
    }
    phys_joint_destroy(world, id.index);
    return world_report(world, &(phys_edit){.kind = PHYS_EDIT_JOINT_REMOVE, .joint = id});
}

bool phys_joint_exists(const phys_world *world, phys_joint_id id) {
    return joint_find(world, id) != NULL;
}

static phys_pose frame_in_world(const phys_world *world, const phys_joint_record *record,
                                uint32_t side) {
    return pose_mul(pose_of(world, record->bodies[side]), record->frames[side]);
}

static phys_vec3 axis_of(phys_pose frame) {
    return quat_rotate(frame.rotation, vec3_make(1, 0, 0));
}

// The turn about x, with the whole turns that bring it nearest to `near`.
static float twist_of(phys_quat turn, float near) {
    float twist = 2 * phys_atan2(turn.x, turn.w);
    return twist + 2 * PHYS_PI * floorf((near - twist) / (2 * PHYS_PI) + 0.5f);
}

phys_status phys_joint_get_state(const phys_world *world, phys_joint_id id, phys_joint_state *out) {
    FLOAT_MODE_SCOPE;
    const phys_joint_record *record = joint_find(world, id);
    if (!record || !out) {
        return refusal(record);
    }
    const phys_joint *joint = solver_joint_at(world, id.index);
    phys_pose apart =
        pose_relative(frame_in_world(world, record, 1), frame_in_world(world, record, 0));
    *out = (phys_joint_state){.force = vec3_scale(joint->memory.step_linear, world->def.hz),
                              .torque = vec3_scale(joint->memory.step_angular, world->def.hz)};
    switch (record->type) {
    case PHYS_JOINT_BALL:
    case PHYS_JOINT_HINGE: out->angle = twist_of(apart.rotation, joint->memory.angle); break;
    case PHYS_JOINT_SLIDER: out->travel = apart.position.x; break;
    case PHYS_JOINT_DISTANCE: out->travel = vec3_length(apart.position) - record->length; break;
    default: break;
    }
    return PHYS_OK;
}

phys_status phys_joint_get_def(const phys_world *world, phys_joint_id id, phys_joint_def *out) {
    FLOAT_MODE_SCOPE;
    const phys_joint_record *record = joint_find(world, id);
    phys_status status = record && out ? PHYS_OK : refusal(record);
    if (status == PHYS_OK) {
        phys_pose a = frame_in_world(world, record, 0), b = frame_in_world(world, record, 1);
        bool to_world = record->bodies[1] == PHYS_NONE;
        *out = (phys_joint_def){.type = (phys_joint_type)record->type,
                                .a = body_id_of(world, record->bodies[0]),
                                .b = to_world ? (phys_body_id){0}
                                              : body_id_of(world, record->bodies[1]),
                                .anchor = a.position,
                                .anchor_b = b.position,
                                .axis = axis_of(b),
                                .limits = record->limits,
                                .motor = record->motor,
                                .spring = record->spring,
                                .cone = record->cone,
                                .break_force = record->break_force,
                                .collide = record->collide,
                                .user = record->user};
    }
    return status;
}

uint32_t phys_world_joints(const phys_world *world, phys_joint_id *out, uint32_t capacity) {
    if (!world) {
        return 0;
    }
    for (uint32_t slot = 0, count = 0; out && slot < world->joints.count && count < capacity;
         slot++) {
        if (generation_is_live(joint_at(world, slot)->generation)) {
            out[count++] = joint_id_of(world, slot);
        }
    }
    return POOL_LIVE(world->joints);
}

static phys_status finish(phys_world *world, const phys_edit *edit) {
    phys_joint_retune(world, edit->joint.index);
    return world_report(world, edit);
}

phys_status phys_joint_set_limits(phys_world *world, phys_joint_id id, phys_joint_limits limits) {
    FLOAT_MODE_SCOPE;
    phys_joint_record *record = joint_find(world, id);
    if (!record || !limits_are_valid(limits, record->type)) {
        return refusal(record);
    }
    record->limits = limits;
    return finish(world,
                  &(phys_edit){.kind = PHYS_EDIT_JOINT_LIMITS, .joint = id, .limits = limits});
}

phys_status phys_joint_set_motor(phys_world *world, phys_joint_id id, phys_joint_motor motor) {
    FLOAT_MODE_SCOPE;
    phys_joint_record *record = joint_find(world, id);
    if (!record || !motor_is_valid(motor)) {
        return refusal(record);
    }
    record->motor = motor;
    return finish(world, &(phys_edit){.kind = PHYS_EDIT_JOINT_MOTOR, .joint = id, .motor = motor});
}

phys_status phys_joint_set_spring(phys_world *world, phys_joint_id id, phys_joint_spring spring) {
    FLOAT_MODE_SCOPE;
    phys_joint_record *record = joint_find(world, id);
    if (!record || !spring_is_valid(spring)) {
        return refusal(record);
    }
    record->spring = spring;
    return finish(world,
                  &(phys_edit){.kind = PHYS_EDIT_JOINT_SPRING, .joint = id, .spring = spring});
}
