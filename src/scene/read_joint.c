// Reading a joint: the rules that tie its keys together.
#include "scene/reader.h"

const scene_joint *find_joint(const reader *in, const char *name) {
    const name_entry *entry = name ? names_find(&in->joints, name) : NULL;
    if (!entry || (entry->late && entry->twin != NAME_NONE)) {
        return NULL;
    }
    return entry->late ? &in->scene->script.items[entry->index].join
                       : &in->scene->joints.items[entry->index];
}

const char *fault_of_drive(const scene_drive *drive, phys_joint_type type) {
    if (!drive->enabled) {
        return NULL;
    }
    if (!scene_joint_has_one_axis(type)) {
        return SCENE_NO_DRIVE;
    }
    if (type == PHYS_JOINT_BALL) {
        return drive->target.value != 0 ? SCENE_NOT_AN_ANGLE : NULL;
    }
    if (drive->target.is_rotation) {
        return SCENE_NOT_A_ROTATION;
    }
    return type == PHYS_JOINT_DISTANCE && drive->target.value < 0
               ? "a distance joint's target is a length, and cannot be negative"
               : NULL;
}

const char *fault_of_gear(const reader *in, const scene_joint *gear) {
    for (size_t i = 0; i < COUNT_OF(gear->joints); i++) {
        const scene_joint *tied = find_joint(in, gear->joints[i]);
        if (tied && tied->type != PHYS_JOINT_HINGE && tied->type != PHYS_JOINT_SLIDER) {
            return SCENE_NOT_GEARED;
        }
    }
    return strcmp(gear->joints[0], gear->joints[1]) == 0 ? SCENE_NOT_GEARED : NULL;
}

bool read_axis(reader *in, const cJSON *value, bool may_keep, scene_axis *out) {
    out->keep = may_keep && cJSON_IsString(value) && word_same(value->valuestring, FORM_KEEP);
    out->free = cJSON_IsObject(value);
    if (!out->free) {
        return out->keep || cJSON_IsNull(value) ||
               reader_wrong_type(in, value,
                                 may_keep ? "an object, null or \"" FORM_KEEP "\""
                                          : "an object for a free axis, or null for a locked one");
    }
    return read_keys(in, value, &axis_form, out) &&
           (!out->drive.target.is_rotation ||
            reader_fail_key(in, value, "drive", SCENE_NOT_A_ROTATION));
}

static bool check_frames(reader *in, const cJSON *value, const scene_joint *joint) {
    bool sound = true;
    for (size_t i = 0;
         (joint->frame_a.enabled || joint->frame_b.enabled) && i < joint_form.key_count; i++) {
        const form_key *key = &joint_form.keys[i];
        if ((key->flags & KEY_UNFRAMED) && find_member(value, key->name)) {
            sound = reader_fail_key(in, value, key->name, "cannot have both \"%s\" and \"%s\"",
                                    joint->frame_a.enabled ? "frame_a" : "frame_b", key->name);
        }
    }
    return sound;
}

bool read_joint(reader *in, const cJSON *value, scene_joint *out) {
    bool sound = read_keys(in, value, &joint_form, out);
    const char *cause = sound && out->type == PHYS_JOINT_GEAR ? fault_of_gear(in, out) : NULL;
    if (cause) {
        sound = reader_fail_key(in, value, "joints", "%s", cause);
    }
    if (out->a && out->b && out->a[0] && strcmp(out->a, out->b) == 0) {
        sound = reader_fail_key(in, value, "b", "a joint needs two different bodies");
    }
    if (out->type == PHYS_JOINT_DISTANCE && out->limits.min < 0) {
        sound = reader_fail_key(in, value, "limits", SCENE_NEGATIVE_LENGTHS);
    }
    cause = fault_of_drive(&out->drive, out->type);
    if (cause) {
        sound = reader_fail_key(in, value, "drive", "%s", cause);
    }
    return check_frames(in, value, out) && sound;
}
