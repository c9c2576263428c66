// A recorder's life, and what ends it.
#include "record/recorder.h"

#include <stdio.h>

#include "util/utf8.h"

bool recorder_fail(phys_recorder *recorder, phys_status status, const char *cause) {
    if (recorder->status == PHYS_OK) {
        recorder->status = status;
        snprintf(recorder->fault, FAULT_SIZE, "the recording ends in frame %u: %s",
                 recorder->recording.frames, cause);
    }
    return false;
}

bool recorder_out_of_memory(phys_recorder *recorder) {
    return recorder_fail(recorder, PHYS_ERROR_MEMORY, "out of memory");
}

bool troupe_reserve(troupe *group, uint32_t slot) {
    while (group->by_slot.count <= slot) {
        if (!ARRAY_PUSH(group->by_slot, NOBODY)) {
            return false;
        }
    }
    return ARRAY_RESERVE(group->members, group->members.count + 1);
}

uint32_t troupe_enter(troupe *group, uint32_t slot, member newcomer) {
    group->members.items[group->members.count] = newcomer;
    return group->by_slot.items[slot] = (uint32_t)group->members.count++;
}

static void observe(const phys_world *world, const phys_edit *edit, void *context) {
    phys_recorder *recorder = context;
    if (edit->kind == PHYS_EDIT_END) {
        if (!edit->flag && recorder->world) {
            recorder_fail(recorder, PHYS_ERROR_BUSY, "the world was given another observer");
        }
        recorder->final_hash = phys_world_hash(world);
        recorder->world = NULL;
    } else if (recorder->status == PHYS_OK) {
        record_edit(recorder, edit);
    }
}

phys_status phys_recorder_create(phys_world *world, phys_recorder **out) {
    if (!out || !phys_world_is_new(world)) {
        return PHYS_ERROR_INVALID;
    }
    phys_recorder *recorder = malloc(sizeof *recorder);
    if (!recorder) {
        return PHYS_ERROR_MEMORY;
    }
    phys_world_def def = phys_world_get_def(world);
    *recorder = (phys_recorder){.world = world, .recording = scene_default()};
    recorder->recording.frames = 0;
    recorder->recording.world = (scene_world){.gravity = def.gravity,
                                              .hz = def.hz,
                                              .substeps = def.substeps,
                                              .sleep = def.sleep,
                                              .continuous = def.continuous,
                                              .touch_margin = def.touch_margin};
    phys_world_observe(world, observe, recorder);
    *out = recorder;
    return PHYS_OK;
}

void phys_recorder_stop(phys_recorder *recorder) {
    if (recorder) {
        phys_world *world = recorder->world;
        recorder->world = NULL; // Which tells observe() that this end was wanted.
        phys_world_observe(world, NULL, NULL);
    }
}

void phys_recorder_destroy(phys_recorder *recorder) {
    if (!recorder) {
        return;
    }
    phys_recorder_stop(recorder);
    scene_free(&recorder->recording);
    for (size_t kind = 0; kind < COUNT_OF(recorder->cast); kind++) {
        free(recorder->cast[kind].members.items);
        free(recorder->cast[kind].by_slot.items);
    }
    free(recorder->subjects.items);
    text_free(&recorder->json);
    free(recorder);
}

static bool is_name(const char *name) {
    if (!name || name[0] == '\0' || name[0] == '$') {
        return false;
    }
    for (const char *at = name; *at; at += utf8_length(at)) {
        if (utf8_length(at) == 0 || utf8_is_control(at) || *at == '*') {
            return false;
        }
    }
    return true;
}

static phys_status give_name(phys_recorder *recorder, member_kind kind, uint32_t slot,
                             uint32_t generation, const char *name) {
    if (!recorder || !is_name(name)) {
        return PHYS_ERROR_INVALID;
    }
    troupe *group = &recorder->cast[kind];
    uint32_t number = slot < group->by_slot.count ? group->by_slot.items[slot] : NOBODY;
    if (number == NOBODY || group->members.items[number].generation != generation) {
        return PHYS_ERROR_STALE;
    }
    const char *kept = arena_string(&recorder->recording.arena, name);
    if (!kept) {
        return PHYS_ERROR_MEMORY;
    }
    group->members.items[number].wanted = kept;
    return PHYS_OK;
}

phys_status phys_recorder_name_body(phys_recorder *recorder, phys_body_id body, const char *name) {
    return give_name(recorder, OF_BODY, body.index, body.generation, name);
}

phys_status phys_recorder_name_joint(phys_recorder *recorder, phys_joint_id joint,
                                     const char *name) {
    return give_name(recorder, OF_JOINT, joint.index, joint.generation, name);
}

phys_status phys_recorder_status(const phys_recorder *recorder) {
    return recorder ? recorder->status : PHYS_ERROR_INVALID;
}

const char *phys_recorder_fault(const phys_recorder *recorder) {
    if (!recorder) {
        return "there is no recorder";
    }
    return recorder->output_fault[0] ? recorder->output_fault : recorder->fault;
}
