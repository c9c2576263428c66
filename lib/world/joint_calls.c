// Making, changing and reading joints.
#include "base/float_mode.h"
#include "world/gear.h"
#include "world/joint_check.h"
#include "world/limits.h"

static bool is_none(phys_body_id id) { return id.index == 0 && id.generation == 0; }

static phys_status check_gear(const phys_world *world, const phys_joint_def *def) {
    const phys_joint_record *first = joint_find(world, def->joints[0]);
    const phys_joint_record *second = joint_find(world, def->joints[1]);
    if (!first || !second) {
        return PHYS_ERROR_STALE;
    }
    return first != second && joint_may_be_geared(first) && joint_may_be_geared(second)
               ? PHYS_OK
               : PHYS_ERROR_INVALID;
}

static phys_status check_bodies(const phys_world *world, const phys_joint_def *def) {
    if (is_none(def->a)) {
        return PHYS_ERROR_INVALID;
    }
    if (!body_find(world, def->a) || (!is_none(def->b) && !body_find(world, def->b))) {
        return PHYS_ERROR_STALE;
    }
    return !is_none(def->b) && def->a.index == def->b.index ? PHYS_ERROR_INVALID : PHYS_OK;
}

static phys_status check(const phys_world *world, const phys_joint_def *def) {
    if (!world || !def || !phys_joint_def_is_valid(def)) {
        return PHYS_ERROR_INVALID;
    }
    phys_status status =
        def->type == PHYS_JOINT_GEAR ? check_gear(world, def) : check_bodies(world, def);
    return status != PHYS_OK || world->next_joint_serial < UINT32_MAX ? status : PHYS_ERROR_LIMIT;
}

// Some rotation that takes x to a unit vector. One that points back starts from half a turn.
static phys_quat frame_along(phys_vec3 axis) {
    if (axis.x >= 0) {
        return quat_normalize((phys_quat){0, -axis.z, axis.y, 1 + axis.x});
    }
    return quat_normalize((phys_quat){axis.y, 1 - axis.x, 0, -axis.z});
}

static void take_frames(phys_joint_record *record, phys_pose a, phys_pose b) {
    record->has_frames = true;
    record->frames[0] = a;
    record->frames[1] = b;
    phys_pose_accept(&record->frames[0]);
    phys_pose_accept(&record->frames[1]);
}

static void set_frames(const phys_world *world, phys_joint_record *record,
                       const phys_joint_def *def) {
    if (def->has_frames) {
        take_frames(record, def->frame_a, def->frame_b);
        float apart = vec3_distance(joint_frame_in_world(world, record, 0).position,
                                    joint_frame_in_world(world, record, 1).position);
        record->length = def->type == PHYS_JOINT_DISTANCE ? apart : 0;
        return;
    }
    phys_quat frame =
        def->type == PHYS_JOINT_GENERIC ? QUAT_IDENTITY : frame_along(vec3_direction(def->axis));
    phys_vec3 anchor_b = def->type == PHYS_JOINT_DISTANCE ? def->anchor_b : def->anchor;
    record->frames[0] =
        pose_relative(joint_body_pose(world, record->bodies[0]), (phys_pose){def->anchor, frame});
    record->frames[1] =
        pose_relative(joint_body_pose(world, record->bodies[1]), (phys_pose){anchor_b, frame});
    record->length = vec3_distance(def->anchor, anchor_b);
}

static bool takes_drive(unsigned type) {
    return type != PHYS_JOINT_FIXED && type <= PHYS_JOINT_DISTANCE;
}

// What is switched off is kept as zeros, since it need not be in range.
static phys_joint_drive accepted_drive(phys_joint_drive drive, unsigned type) {
    if (type != PHYS_JOINT_BALL || !phys_quat_accept(&drive.rotation)) {
        drive.rotation = QUAT_IDENTITY;
    }
    return drive.enabled ? drive : (phys_joint_drive){0};
}

static phys_joint_axis accepted_axis(phys_joint_axis axis) {
    axis.drive = accepted_drive(axis.drive, PHYS_JOINT_GENERIC);
    axis.limits = axis.limits.enabled ? axis.limits : (phys_joint_limits){0};
    return axis.free ? axis : (phys_joint_axis){0};
}

static void assemble(phys_world *world, uint32_t slot, const phys_joint_def *def) {
    phys_joint_record *record = joint_at(world, slot);
    record->bodies[0] = def->a.index;
    record->bodies[1] = is_none(def->b) ? PHYS_NONE : def->b.index;
    record->limits = def->limits;
    record->motor = def->motor;
    record->spring = def->spring;
    record->cone = def->cone;
    record->collide = def->collide;
    record->has_drive = def->drive.enabled && takes_drive(def->type);
    set_frames(world, record, def);
    if (joint_has_axes(record)) {
        phys_joint_axes *axes = joint_axes_at(world, slot);
        *axes = (phys_joint_axes){.axes[0].drive = accepted_drive(def->drive, def->type),
                                  .goal = QUAT_IDENTITY};
        for (unsigned k = 0; def->type == PHYS_JOINT_GENERIC && k < PHYS_JOINT_AXES; k++) {
            axes->axes[k] = accepted_axis(def->axes[k]);
        }
    }
    phys_joint_insert(world, slot);
}

static bool reserve(phys_world *world, const phys_joint_def *def) {
    const phys_index_array *vacant = &world->joints.vacant;
    uint32_t slot = vacant->count > 0 ? vacant->items[vacant->count - 1] : world->joints.count;
    bool has_axes =
        def->type == PHYS_JOINT_GENERIC || (def->drive.enabled && takes_drive(def->type));
    return phys_joint_reserve(world) && (!has_axes || phys_joint_reserve_axes(world, slot)) &&
           ARRAY_RESERVE_MORE(&world->heap, world->gears, def->type == PHYS_JOINT_GEAR);
}

phys_status phys_joint_create(phys_world *world, const phys_joint_def *def, phys_joint_id *out) {
    FLOAT_MODE_SCOPE;
    phys_status status = check(world, def);
    if (status != PHYS_OK) {
        return status;
    }
    if (!reserve(world, def)) {
        return PHYS_ERROR_MEMORY;
    }
    uint32_t slot = POOL_TAKE(world->joints);
    phys_joint_record *record = joint_at(world, slot);
    *record = (phys_joint_record){.user = def->user,
                                  .generation = record->generation + 1,
                                  .serial = world->next_joint_serial++,
                                  .bodies = {PHYS_NONE, PHYS_NONE},
                                  .type = (uint8_t)def->type,
                                  .frames = {POSE_IDENTITY, POSE_IDENTITY},
                                  .break_force = def->break_force,
                                  .break_torque = def->break_torque};
    if (def->type == PHYS_JOINT_GEAR) {
        record->geared[0] = def->joints[0].index;
        record->geared[1] = def->joints[1].index;
        record->ratio = def->ratio;
        phys_gear_insert(world, slot);
    } else {
        assemble(world, slot, def);
    }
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

static phys_vec3 axis_of(phys_pose frame) {
    return quat_rotate(frame.rotation, vec3_make(1, 0, 0));
}

static phys_body_id id_or_none(const phys_world *world, uint32_t body) {
    return body == PHYS_NONE ? (phys_body_id){0} : body_id_of(world, body);
}

phys_status phys_joint_get_def(const phys_world *world, phys_joint_id id, phys_joint_def *out) {
    FLOAT_MODE_SCOPE;
    const phys_joint_record *record = joint_find(world, id);
    if (!record || !out) {
        return joint_refusal(record);
    }
    phys_pose a = joint_frame_in_world(world, record, 0),
              b = joint_frame_in_world(world, record, 1);
    *out = (phys_joint_def){.type = (phys_joint_type)record->type,
                            .a = id_or_none(world, record->bodies[0]),
                            .b = id_or_none(world, record->bodies[1]),
                            .anchor = a.position,
                            .anchor_b = b.position,
                            .axis = axis_of(b),
                            .limits = record->limits,
                            .motor = record->motor,
                            .spring = record->spring,
                            .cone = record->cone,
                            .break_force = record->break_force,
                            .collide = record->collide,
                            .user = record->user,
                            .break_torque = record->break_torque,
                            .has_frames = record->has_frames,
                            .frame_a = record->frames[0],
                            .frame_b = record->frames[1],
                            .ratio = 1};
    if (record->has_drive) {
        out->drive = joint_axes_at(world, id.index)->axes[0].drive;
    } else if (record->type == PHYS_JOINT_GENERIC) {
        memcpy(out->axes, joint_axes_at(world, id.index)->axes, sizeof out->axes);
    } else if (record->type == PHYS_JOINT_GEAR) {
        out->joints[0] = joint_id_of(world, record->geared[0]);
        out->joints[1] = joint_id_of(world, record->geared[1]);
        out->ratio = record->ratio;
    }
    return PHYS_OK;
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
    if (joint_at(world, edit->joint.index)->type != PHYS_JOINT_GEAR) {
        phys_joint_retune(world, edit->joint.index);
    }
    return world_report(world, edit);
}

phys_status phys_joint_set_limits(phys_world *world, phys_joint_id id, phys_joint_limits limits) {
    FLOAT_MODE_SCOPE;
    phys_joint_record *record = joint_find(world, id);
    if (!record || !phys_joint_limits_are_valid(limits, record->type)) {
        return joint_refusal(record);
    }
    record->limits = limits;
    return finish(world,
                  &(phys_edit){.kind = PHYS_EDIT_JOINT_LIMITS, .joint = id, .limits = limits});
}

phys_status phys_joint_set_motor(phys_world *world, phys_joint_id id, phys_joint_motor motor) {
    FLOAT_MODE_SCOPE;
    phys_joint_record *record = joint_find(world, id);
    if (!record || !phys_joint_motor_is_valid(motor)) {
        return joint_refusal(record);
    }
    record->motor = motor;
    return finish(world, &(phys_edit){.kind = PHYS_EDIT_JOINT_MOTOR, .joint = id, .motor = motor});
}

phys_status phys_joint_set_spring(phys_world *world, phys_joint_id id, phys_joint_spring spring) {
    FLOAT_MODE_SCOPE;
    phys_joint_record *record = joint_find(world, id);
    if (!record || !phys_joint_spring_is_valid(spring)) {
        return joint_refusal(record);
    }
    record->spring = spring;
    return finish(world,
                  &(phys_edit){.kind = PHYS_EDIT_JOINT_SPRING, .joint = id, .spring = spring});
}

phys_status phys_joint_set_drive(phys_world *world, phys_joint_id id, phys_joint_drive drive) {
    FLOAT_MODE_SCOPE;
    phys_joint_record *record = joint_find(world, id);
    if (!record || !takes_drive(record->type) || !phys_joint_drive_is_valid(drive, record->type)) {
        return joint_refusal(record);
    }
    if (drive.enabled) {
        if (!phys_joint_reserve_axes(world, id.index)) {
            return PHYS_ERROR_MEMORY;
        }
        *joint_axes_at(world, id.index) =
            (phys_joint_axes){.axes[0].drive = accepted_drive(drive, record->type)};
    }
    record->has_drive = drive.enabled;
    return finish(world, &(phys_edit){.kind = PHYS_EDIT_JOINT_DRIVE,
                                      .joint = id,
                                      .axis = &(phys_joint_axis){.drive = drive}});
}

phys_status phys_joint_set_axis(phys_world *world, phys_joint_id id, uint32_t axis,
                                phys_joint_axis settings) {
    FLOAT_MODE_SCOPE;
    const phys_joint_record *record = joint_find(world, id);
    if (!record || record->type != PHYS_JOINT_GENERIC || axis >= PHYS_JOINT_AXES ||
        !phys_joint_axis_is_valid(&settings)) {
        return joint_refusal(record);
    }
    joint_axes_at(world, id.index)->axes[axis] = accepted_axis(settings);
    return finish(
        world,
        &(phys_edit){.kind = PHYS_EDIT_JOINT_AXIS, .joint = id, .count = axis, .axis = &settings});
}

phys_status phys_joint_set_strength(phys_world *world, phys_joint_id id, float force,
                                    float torque) {
    FLOAT_MODE_SCOPE;
    phys_joint_record *record = joint_find(world, id);
    if (!record || !is_within(force, 0, FLT_MAX) || !is_within(torque, 0, FLT_MAX)) {
        return joint_refusal(record);
    }
    record->break_force = force;
    record->break_torque = torque;
    return finish(
        world,
        &(phys_edit){.kind = PHYS_EDIT_JOINT_STRENGTH, .joint = id, .values = {force, torque}});
}

phys_status phys_joint_set_frames(phys_world *world, phys_joint_id id, phys_pose frame_a,
                                  phys_pose frame_b) {
    FLOAT_MODE_SCOPE;
    phys_joint_record *record = joint_find(world, id);
    if (!record || record->type == PHYS_JOINT_GEAR ||
        !phys_joint_frames_are_valid(frame_a, frame_b)) {
        return joint_refusal(record);
    }
    take_frames(record, frame_a, frame_b);
    phys_joint_reframe(world, id.index);
    return world_report(world, &(phys_edit){.kind = PHYS_EDIT_JOINT_FRAMES,
                                            .joint = id,
                                            .pose = frame_a,
                                            .other_pose = frame_b});
}
