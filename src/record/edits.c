// From a world's edits to script entries. What a callback does in step N becomes an entry of frame
// N: the library gives the same bits for a call inside a callback as for one after the step.
#include "record/recorder.h"

// About what fits in a scene file.
enum { MAX_ENTRIES = 1000000 };

bool record_action(phys_recorder *recorder, scene_action action, subject about) {
    scene *recording = &recorder->recording;
    if (recording->script.count == MAX_ENTRIES) {
        return recorder_fail(recorder, PHYS_ERROR_LIMIT,
                             "more than the limit of a million changes");
    }
    action.frame = (scene_window){recording->frames, recording->frames, 1};
    return (ARRAY_RESERVE(recording->script, recording->script.count + 1) &&
            ARRAY_PUSH(recorder->subjects, about) && ARRAY_PUSH(recording->script, action)) ||
           recorder_out_of_memory(recorder);
}

// ---- Steps

static bool same_bits(const void *a, const void *b, size_t size) { return memcmp(a, b, size) == 0; }

// For the changes that programs make in every frame.
static bool same_change(const scene_action *a, const scene_action *b) {
    switch (a->operation) {
    case SCENE_DO_IMPULSE:
    case SCENE_DO_FORCE:
    case SCENE_DO_TORQUE: return same_bits(&a->push, &b->push, sizeof a->push);
    case SCENE_DO_WALK: return same_bits(&a->walk, &b->walk, sizeof a->walk);
    case SCENE_DO_SET:
        return a->set.given == b->set.given &&
               a->set.given == (SCENE_SET_VELOCITY | SCENE_SET_ANGULAR_VELOCITY) &&
               same_bits(&a->set.velocity, &b->set.velocity, sizeof(phys_vec3)) &&
               same_bits(&a->set.angular_velocity, &b->set.angular_velocity, sizeof(phys_vec3));
    default: return false;
    }
}

static bool repeats_last_frame(const phys_recorder *recorder) {
    const scene_action *script = recorder->recording.script.items;
    size_t count = recorder->recording.script.count - recorder->this_frame_at;
    bool same = count == recorder->this_frame_at - recorder->last_frame_at;
    for (size_t i = recorder->last_frame_at; same && i < recorder->this_frame_at; i++) {
        same = script[i].operation == script[i + count].operation &&
               same_change(&script[i], &script[i + count]) &&
               recorder->subjects.items[i].number == recorder->subjects.items[i + count].number;
    }
    return same;
}

// A frame that only does again what the last one did lengthens that one's windows.
static void close_frame(phys_recorder *recorder) {
    scene *recording = &recorder->recording;
    if (repeats_last_frame(recorder)) {
        for (size_t i = recorder->last_frame_at; i < recorder->this_frame_at; i++) {
            recording->script.items[i].frame.to = recording->frames;
        }
        recording->script.count = recorder->subjects.count = recorder->this_frame_at;
    } else {
        recorder->last_frame_at = recorder->this_frame_at;
        recorder->this_frame_at = recording->script.count;
    }
}

static bool record_step(phys_recorder *recorder) {
    if (recorder->recording.frames == SCENE_MAX_FRAMES) {
        return recorder_fail(recorder, PHYS_ERROR_LIMIT,
                             "more than the limit of 10 million frames");
    }
    if (phys_world_get_stats(recorder->world).pairs > phys_world_def_default().max_pairs) {
        return recorder_fail(recorder, PHYS_ERROR_LIMIT, "more than the limit of 20 million pairs");
    }
    close_frame(recorder);
    recorder->recording.frames++;
    return true;
}

// ---- Changes

static subject subject_of(const phys_recorder *recorder, const phys_edit *edit) {
    const troupe *cast = recorder->cast;
    if (edit->joint.generation != 0) {
        return (subject){OF_JOINT, cast[OF_JOINT].by_slot.items[edit->joint.index]};
    }
    if (edit->collider.generation != 0) {
        return (subject){OF_COLLIDER, cast[OF_COLLIDER].by_slot.items[edit->collider.index]};
    }
    if (edit->body.generation != 0) {
        return (subject){OF_BODY, cast[OF_BODY].by_slot.items[edit->body.index]};
    }
    return (subject){OF_WORLD, NOBODY};
}

// With nothing `given` if the edit is not one that `set` makes.
static scene_set describe_set(const phys_edit *edit, phys_joint_type joint_type) {
    switch (edit->kind) {
    case PHYS_EDIT_GRAVITY: return (scene_set){SCENE_SET_GRAVITY, .gravity = edit->vector};
    case PHYS_EDIT_BODY_POSE:
        return (scene_set){SCENE_SET_POSITION | SCENE_SET_ROTATION, .position = edit->pose.position,
                           .rotation = edit->pose.rotation};
    case PHYS_EDIT_BODY_VELOCITY:
        return (scene_set){SCENE_SET_VELOCITY | SCENE_SET_ANGULAR_VELOCITY,
                           .velocity = edit->vector, .angular_velocity = edit->angular};
    case PHYS_EDIT_BODY_TYPE: return (scene_set){SCENE_SET_TYPE, .type = edit->type};
    case PHYS_EDIT_BODY_MASS: return (scene_set){SCENE_SET_MASS, .mass = edit->values[0]};
    case PHYS_EDIT_BODY_GRAVITY_SCALE:
        return (scene_set){SCENE_SET_GRAVITY_SCALE, .gravity_scale = edit->values[0]};
    case PHYS_EDIT_BODY_DAMPING:
        return (scene_set){SCENE_SET_LINEAR_DAMPING | SCENE_SET_ANGULAR_DAMPING,
                           .linear_damping = edit->values[0], .angular_damping = edit->values[1]};
    case PHYS_EDIT_COLLIDER_FILTER:
        return (scene_set){SCENE_SET_LAYER | SCENE_SET_MASK, .layer = edit->layer,
                           .mask = edit->mask};
    case PHYS_EDIT_COLLIDER_TRIGGER: return (scene_set){SCENE_SET_TRIGGER, .trigger = edit->flag};
    case PHYS_EDIT_COLLIDER_MATERIAL:
        return (scene_set){SCENE_SET_FRICTION | SCENE_SET_RESTITUTION, .friction = edit->values[0],
                           .restitution = edit->values[1]};
    case PHYS_EDIT_JOINT_LIMITS:
        return (scene_set){SCENE_SET_LIMITS, .limits = describe_limits(edit->limits, joint_type)};
    case PHYS_EDIT_JOINT_MOTOR:
        return (scene_set){SCENE_SET_MOTOR, .motor = describe_motor(edit->motor, joint_type)};
    case PHYS_EDIT_JOINT_SPRING: return (scene_set){SCENE_SET_SPRING, .spring = edit->spring};
    default: return (scene_set){0};
    }
}

static bool record_set(phys_recorder *recorder, const phys_edit *edit) {
    subject about = subject_of(recorder, edit);
    const member *joints = recorder->cast[OF_JOINT].members.items;
    scene_action action = scene_action_default(SCENE_DO_SET);
    action.set = describe_set(edit, about.kind == OF_JOINT ? joints[about.number].joint.type
                                                           : PHYS_JOINT_FIXED);
    if (action.set.given == 0) {
        return recorder_fail(recorder, PHYS_ERROR_VERSION,
                             "a change that this recorder is too old for");
    }
    return record_action(recorder, action, about);
}

static bool record_push(phys_recorder *recorder, const phys_edit *edit, scene_operation operation) {
    scene_action action = scene_action_default(operation);
    action.push.value = edit->vector;
    if (edit->point) {
        action.push.point = *edit->point;
    }
    return record_action(recorder, action, subject_of(recorder, edit));
}

static bool record_slide(phys_recorder *recorder, const phys_edit *edit) {
    const phys_slide_def *def = edit->slide_def;
    scene_action action = scene_action_default(SCENE_DO_WALK);
    action.walk = (scene_walk){def->velocity, def->step_height, scene_degrees(def->max_slope),
                               def->mass, def->push_force};
    return record_action(recorder, action, subject_of(recorder, edit));
}

static bool record_removal(phys_recorder *recorder, const phys_edit *edit) {
    scene_action action = scene_action_default(SCENE_DO_REMOVE);
    action.exit_events = edit->flag;
    return record_action(recorder, action, subject_of(recorder, edit));
}

bool record_edit(phys_recorder *recorder, const phys_edit *edit) {
    switch (edit->kind) {
    case PHYS_EDIT_STEP: return record_step(recorder);
    case PHYS_EDIT_STEP_FAILED:
        return recorder_fail(recorder, edit->status,
                             edit->status == PHYS_ERROR_DIVERGED
                                 ? "a body's state stopped being finite, and a replay stops there"
                                 : "the next step was cut short, which no scene can repeat");
    case PHYS_EDIT_BODY_CREATE: return record_body(recorder, edit->body, edit->body_def);
    case PHYS_EDIT_COLLIDER_CREATE: return record_collider(recorder, edit);
    case PHYS_EDIT_JOINT_CREATE: return record_joint(recorder, edit->joint, edit->joint_def);
    case PHYS_EDIT_BODY_IMPULSE: return record_push(recorder, edit, SCENE_DO_IMPULSE);
    case PHYS_EDIT_BODY_FORCE: return record_push(recorder, edit, SCENE_DO_FORCE);
    case PHYS_EDIT_BODY_TORQUE: return record_push(recorder, edit, SCENE_DO_TORQUE);
    case PHYS_EDIT_BODY_SLIDE: return record_slide(recorder, edit);
    case PHYS_EDIT_BODY_REMOVE:
    case PHYS_EDIT_COLLIDER_REMOVE:
    case PHYS_EDIT_JOINT_REMOVE: return record_removal(recorder, edit);
    default: return record_set(recorder, edit);
    }
}
