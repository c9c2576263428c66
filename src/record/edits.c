// From a world's edits to script entries. What a callback does in step N becomes an entry of frame
// N: the library gives the same bits for a call inside a callback as for one after the step.
#include "record/recorder.h"

enum { MOST_JOURNAL_BYTES = 1 << 30 };

bool record_change(phys_recorder *recorder, const change *made) {
    if (recorder->log.totals.bytes > MOST_JOURNAL_BYTES) {
        return recorder_fail(recorder, PHYS_ERROR_LIMIT, "more than the limit of 1 GiB of changes");
    }
    return journal_add(&recorder->log, made) || recorder_out_of_memory(recorder);
}

static bool record_step(phys_recorder *recorder) {
    if (recorder->log.totals.frames == SCENE_MAX_FRAMES) {
        return recorder_fail(recorder, PHYS_ERROR_LIMIT,
                             "more than the limit of 10 million frames");
    }
    if (phys_world_get_stats(recorder->world).pairs > phys_world_def_default().max_pairs) {
        return recorder_fail(recorder, PHYS_ERROR_LIMIT, "more than the limit of 20 million pairs");
    }
    return journal_end_frame(&recorder->log) || recorder_out_of_memory(recorder);
}

static uint32_t subject_of(const phys_recorder *recorder, const phys_edit *edit) {
    if (edit->joint.generation != 0) {
        return MEMBER_OF(recorder, OF_JOINT, edit->joint);
    }
    if (edit->collider.generation != 0) {
        return MEMBER_OF(recorder, OF_COLLIDER, edit->collider);
    }
    return MEMBER_OF(recorder, OF_BODY, edit->body);
}

// ---- Sets. Each of these gives nothing for an edit that is not its own.

#define GIVE(key, KEY, value) (out->given |= SCENE_SET_##KEY, out->key = (value))

static void describe_body_edit(const phys_edit *edit, scene_set *out) {
    switch (edit->kind) {
    case PHYS_EDIT_GRAVITY: GIVE(gravity, GRAVITY, edit->vector); break;
    case PHYS_EDIT_BODY_POSE:
        GIVE(position, POSITION, edit->pose.position);
        GIVE(rotation, ROTATION, edit->pose.rotation);
        break;
    case PHYS_EDIT_BODY_VELOCITY:
        GIVE(velocity, VELOCITY, edit->vector);
        GIVE(angular_velocity, ANGULAR_VELOCITY, edit->angular);
        break;
    case PHYS_EDIT_BODY_TYPE: GIVE(type, TYPE, edit->type); break;
    case PHYS_EDIT_BODY_MASS: GIVE(mass, MASS, edit->values[0]); break;
    case PHYS_EDIT_BODY_GRAVITY_SCALE: GIVE(gravity_scale, GRAVITY_SCALE, edit->values[0]); break;
    case PHYS_EDIT_BODY_DAMPING:
        GIVE(linear_damping, LINEAR_DAMPING, edit->values[0]);
        GIVE(angular_damping, ANGULAR_DAMPING, edit->values[1]);
        break;
    case PHYS_EDIT_BODY_ENABLED: GIVE(enabled, ENABLED, edit->flag); break;
    case PHYS_EDIT_BODY_ASLEEP: GIVE(asleep, ASLEEP, edit->flag); break;
    case PHYS_EDIT_BODY_UPDATE: describe_body_update(edit->body_def, out); break;
    case PHYS_EDIT_VEHICLE_CONTROLS:
        GIVE(steer, STEER, scene_degrees(edit->controls->steer));
        GIVE(torque, TORQUE, edit->controls->torque);
        GIVE(brake, BRAKE, edit->controls->brake);
        GIVE(handbrake, HANDBRAKE, edit->controls->handbrake);
        break;
    default: break;
    }
}

static void describe_collider_edit(const phys_edit *edit, scene_set *out) {
    switch (edit->kind) {
    case PHYS_EDIT_COLLIDER_FILTER:
        GIVE(layer, LAYER, edit->layer);
        GIVE(mask, MASK, edit->mask);
        break;
    case PHYS_EDIT_COLLIDER_TRIGGER: GIVE(trigger, TRIGGER, edit->flag); break;
    case PHYS_EDIT_COLLIDER_MATERIAL:
        GIVE(friction, FRICTION, edit->values[0]);
        GIVE(restitution, RESTITUTION, edit->values[1]);
        break;
    default: break;
    }
}

static bool describe_set(phys_recorder *recorder, const phys_edit *edit, change *out) {
    scene_set *set = &out->action.set;
    if (edit->kind == PHYS_EDIT_COLLIDER_UPDATE) {
        return describe_collider_update(recorder, edit, set);
    }
    if (edit->kind == PHYS_EDIT_VEHICLE_WHEELS) {
        return describe_wheels(recorder, edit->vehicle_def, set);
    }
    if (edit->joint.generation != 0) {
        describe_joint_edit(edit, recorder->members.items[out->subject].joint.type, out);
    } else if (edit->collider.generation != 0) {
        describe_collider_edit(edit, set);
    } else {
        describe_body_edit(edit, set);
    }
    return set->given != 0 || recorder_fail(recorder, PHYS_ERROR_VERSION,
                                            "a change that this recorder is too old for");
}

// A set of the world has one key. All that a call does besides is to wake every body, so four
// calls in a row do what one does.
static bool record_thresholds(phys_recorder *recorder, const phys_world_def *def) {
    bool recorded = true;
    for (int key = 0; recorded && key < 4; key++) {
        change made;
        change_start(&made, SCENE_DO_SET, NOBODY);
        scene_set *out = &made.action.set;
        switch (key) {
        case 0: GIVE(sleep_speed, SLEEP_SPEED, def->sleep_speed); break;
        case 1: GIVE(sleep_time, SLEEP_TIME, def->sleep_time); break;
        case 2: GIVE(bounce_speed, BOUNCE_SPEED, def->bounce_speed); break;
        default: GIVE(hit_speed, HIT_SPEED, def->hit_speed);
        }
        recorded = record_change(recorder, &made);
    }
    return recorded;
}

// ---- All changes to what exists

static scene_operation operation_of(phys_edit_kind kind) {
    switch (kind) {
    case PHYS_EDIT_BODY_IMPULSE: return SCENE_DO_IMPULSE;
    case PHYS_EDIT_BODY_FORCE: return SCENE_DO_FORCE;
    case PHYS_EDIT_BODY_TORQUE: return SCENE_DO_TORQUE;
    case PHYS_EDIT_BODY_SLIDE: return SCENE_DO_WALK;
    case PHYS_EDIT_BODY_MOVE_TO: return SCENE_DO_MOVE_TO;
    case PHYS_EDIT_RADIAL_IMPULSE: return SCENE_DO_RADIAL_IMPULSE;
    case PHYS_EDIT_BODY_REMOVE:
    case PHYS_EDIT_COLLIDER_REMOVE:
    case PHYS_EDIT_JOINT_REMOVE: return SCENE_DO_REMOVE;
    default: return SCENE_DO_SET;
    }
}

static void describe_walk(const phys_slide_def *def, scene_walk *out) {
    out->velocity = def->velocity;
    out->step_height = def->step_height;
    out->max_slope = scene_degrees(def->max_slope);
    out->mass = def->mass;
    out->push_force = def->push_force;
}

static bool describe_change(phys_recorder *recorder, const phys_edit *edit, change *out) {
    change_start(out, operation_of(edit->kind), subject_of(recorder, edit));
    scene_action *action = &out->action;
    switch (action->operation) {
    case SCENE_DO_SET: return describe_set(recorder, edit, out);
    case SCENE_DO_WALK: describe_walk(edit->slide_def, &action->walk); break;
    case SCENE_DO_MOVE_TO:
        action->move =
            (scene_move){edit->pose.position, edit->pose.rotation, (uint32_t)edit->count};
        break;
    case SCENE_DO_RADIAL_IMPULSE: action->blast = *edit->radial_impulse_def; break;
    case SCENE_DO_REMOVE: action->exit_events = edit->flag; break;
    default:
        action->push.value = edit->vector;
        action->push.point = edit->point ? *edit->point : action->push.point;
    }
    return true;
}

bool record_edit(phys_recorder *recorder, const phys_edit *edit) {
    change made;
    switch (edit->kind) {
    case PHYS_EDIT_STEP: return record_step(recorder);
    case PHYS_EDIT_STEP_FAILED:
        return recorder_fail(recorder, edit->status,
                             edit->status == PHYS_ERROR_DIVERGED
                                 ? "a body's state stopped being finite, and a replay stops there"
                                 : "the next step was cut short, which no scene can repeat");
    case PHYS_EDIT_WORLD_UPDATE: return record_thresholds(recorder, edit->world_def);
    case PHYS_EDIT_BODY_CREATE: return record_body(recorder, edit->body, edit->body_def);
    case PHYS_EDIT_COLLIDER_CREATE: return record_collider(recorder, edit);
    case PHYS_EDIT_JOINT_CREATE: return record_joint(recorder, edit->joint, edit->joint_def);
    case PHYS_EDIT_PAIR_FILTER:
    case PHYS_EDIT_PAIR_MODIFY: return record_ruling(recorder, edit);
    default: return describe_change(recorder, edit, &made) && record_change(recorder, &made);
    }
}
