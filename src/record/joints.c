// Joints in a scene's terms, without what a joint of its type ignores.
#include "record/recorder.h"
#include "util/number.h"

// An angle beyond this binds nothing, and in degrees would not fit a float.
#define FARTHEST_LIMIT 1e36f

enum { AXES_A_KIND = PHYS_ANGULAR_X };

// An angle in degrees, or a length with no more digits than its float needs.
static double describe_coordinate(float value, phys_joint_type type) {
    if (type == PHYS_JOINT_HINGE || type == PHYS_JOINT_BALL) {
        return scene_degrees(value);
    }
    char digits[NUMBER_SIZE];
    double plain = value;
    number_print_float(digits, value);
    number_parse(digits, &plain);
    return plain;
}

static double describe_limit(float limit, phys_joint_type type) {
    if (type == PHYS_JOINT_DISTANCE && limit < 0) {
        return 0;
    }
    limit = limit > FARTHEST_LIMIT ? FARTHEST_LIMIT : limit;
    return describe_coordinate(limit < -FARTHEST_LIMIT ? -FARTHEST_LIMIT : limit, type);
}

// These fill in what starts as zeros.

static void describe_limits(phys_joint_limits limits, phys_joint_type type, scene_limits *out) {
    if (limits.enabled && scene_joint_has_one_axis(type)) {
        out->enabled = true;
        out->min = describe_limit(limits.min, type);
        out->max = describe_limit(limits.max, type);
    }
}

static void describe_motor(phys_joint_motor motor, phys_joint_type type, phys_joint_motor *out) {
    if (motor.enabled && scene_joint_has_one_axis(type)) {
        out->enabled = true;
        out->speed = motor.speed;
        out->max_force = motor.max_force;
    }
}

static void describe_spring(phys_joint_spring spring, phys_joint_type type,
                            phys_joint_spring *out) {
    if (spring.enabled && type <= PHYS_JOINT_DISTANCE) {
        out->enabled = true;
        out->hz = spring.hz;
        out->damping = spring.damping;
    }
}

static void describe_drive(const phys_joint_drive *drive, phys_joint_type type, scene_drive *out) {
    if (!drive->enabled || !scene_joint_has_one_axis(type)) {
        return;
    }
    out->enabled = true;
    if (type == PHYS_JOINT_BALL) {
        out->target.is_rotation = true;
        out->target.rotation = drive->rotation;
    } else {
        out->target.value = describe_coordinate(drive->target, type);
    }
    out->speed = drive->speed;
    out->stiffness = drive->stiffness;
    out->damping = drive->damping;
    out->max_force = drive->max_force;
}

static void describe_axis(const phys_joint_axis *axis, uint64_t index, scene_axis *out) {
    phys_joint_type like = index < PHYS_ANGULAR_X ? PHYS_JOINT_SLIDER : PHYS_JOINT_HINGE;
    if (axis->free) {
        out->free = true;
        describe_limits(axis->limits, like, &out->limits);
        describe_drive(&axis->drive, like, &out->drive);
    }
}

static void describe_frame(phys_pose frame, scene_frame *out) {
    out->enabled = true;
    out->position = frame.position;
    out->rotation = frame.rotation;
}

static float describe_strength(float limit) { return limit > 0 ? limit : 0; }

static void describe_joint(const phys_joint_def *def, change *made) {
    scene_joint *out = &made->action.join;
    out->type = def->type;
    out->break_force = describe_strength(def->break_force);
    out->break_torque = describe_strength(def->break_torque);
    if (def->type == PHYS_JOINT_GEAR) {
        out->ratio = def->ratio;
        return;
    }
    if (def->has_frames) {
        describe_frame(def->frame_a, &out->frame_a);
        describe_frame(def->frame_b, &out->frame_b);
    } else {
        out->anchor = def->anchor;
        out->anchor_b = def->anchor_b;
        out->axis = def->axis;
    }
    out->cone = def->cone < 0 ? -1 : scene_degrees(def->cone);
    out->collide = def->collide;
    describe_limits(def->limits, def->type, &out->limits);
    describe_motor(def->motor, def->type, &out->motor);
    describe_spring(def->spring, def->type, &out->spring);
    describe_drive(&def->drive, def->type, &out->drive);
    for (uint32_t i = 0; def->type == PHYS_JOINT_GENERIC && i < PHYS_JOINT_AXES; i++) {
        describe_axis(&def->axes[i], i, &made->axes[i]);
        if (def->axes[i].free) {
            (i < PHYS_ANGULAR_X ? &out->linear : &out->angular)->count = AXES_A_KIND;
        }
    }
}

bool record_joint(phys_recorder *recorder, phys_joint_id id, const phys_joint_def *def) {
    member joint = {OF_JOINT, id.index, id.generation, .joint.type = def->type};
    if (def->type == PHYS_JOINT_GEAR) {
        joint.joint.a = MEMBER_OF(recorder, OF_JOINT, def->joints[0]);
        joint.joint.b = MEMBER_OF(recorder, OF_JOINT, def->joints[1]);
    } else {
        joint.joint.a = MEMBER_OF(recorder, OF_BODY, def->a);
        joint.joint.b = MEMBER_OF(recorder, OF_BODY, def->b);
    }
    change made;
    change_start(&made, SCENE_DO_JOIN, next_member(recorder));
    describe_joint(def, &made);
    return recorder_enter(recorder, joint) && record_change(recorder, &made);
}

static void describe_axis_edit(const phys_edit *edit, change *out) {
    bool linear = edit->count < PHYS_ANGULAR_X;
    scene_set *set = &out->action.set;
    set->given = linear ? SCENE_SET_LINEAR : SCENE_SET_ANGULAR;
    (linear ? &set->linear : &set->angular)->count = AXES_A_KIND;
    for (uint32_t i = 0, first = linear ? PHYS_LINEAR_X : PHYS_ANGULAR_X; i < AXES_A_KIND; i++) {
        out->axes[first + i].keep = first + i != edit->count;
    }
    describe_axis(edit->axis, edit->count, &out->axes[edit->count]);
}

void describe_joint_edit(const phys_edit *edit, phys_joint_type type, change *out) {
    scene_set *set = &out->action.set;
    switch (edit->kind) {
    case PHYS_EDIT_JOINT_LIMITS:
        set->given = SCENE_SET_LIMITS;
        describe_limits(edit->limits, type, &set->limits);
        break;
    case PHYS_EDIT_JOINT_MOTOR:
        set->given = SCENE_SET_MOTOR;
        describe_motor(edit->motor, type, &set->motor);
        break;
    case PHYS_EDIT_JOINT_SPRING:
        set->given = SCENE_SET_SPRING;
        describe_spring(edit->spring, type, &set->spring);
        break;
    case PHYS_EDIT_JOINT_DRIVE:
        set->given = SCENE_SET_DRIVE;
        describe_drive(&edit->axis->drive, type, &set->drive);
        break;
    case PHYS_EDIT_JOINT_AXIS: describe_axis_edit(edit, out); break;
    case PHYS_EDIT_JOINT_STRENGTH:
        set->given = SCENE_SET_BREAK_FORCE | SCENE_SET_BREAK_TORQUE;
        set->break_force = describe_strength(edit->values[0]);
        set->break_torque = describe_strength(edit->values[1]);
        break;
    case PHYS_EDIT_JOINT_FRAMES:
        set->given = SCENE_SET_FRAME_A | SCENE_SET_FRAME_B;
        describe_frame(edit->pose, &set->frame_a);
        describe_frame(edit->other_pose, &set->frame_b);
        break;
    default: break;
    }
}
