// A recorder's life, and what ends it.
#include "record/recorder.h"

#include <stdio.h>

#include "util/utf8.h"

bool recorder_fail(phys_recorder *recorder, phys_status status, const char *cause) {
    if (recorder->end.status == PHYS_OK) {
        recorder->end.status = status;
        snprintf(recorder->end.fault, FAULT_SIZE, "the recording ends in frame %u: %s",
                 recorder->log.totals.frames, cause);
    }
    return false;
}

bool recorder_out_of_memory(phys_recorder *recorder) {
    return recorder_fail(recorder, PHYS_ERROR_MEMORY, "out of memory");
}

bool recorder_enter(phys_recorder *recorder, member newcomer) {
    if (next_member(recorder) == NOBODY) {
        return recorder_fail(recorder, PHYS_ERROR_LIMIT, "more than 4 billion things were made");
    }
    while (recorder->by_slot[newcomer.kind].count <= newcomer.slot) {
        if (!ARRAY_PUSH(recorder->by_slot[newcomer.kind], NOBODY)) {
            return recorder_out_of_memory(recorder);
        }
    }
    uint32_t *holder = &recorder->by_slot[newcomer.kind].items[newcomer.slot];
    newcomer.displaced = *holder;
    if (!ARRAY_PUSH(recorder->members, newcomer)) {
        return recorder_out_of_memory(recorder);
    }
    *holder = next_member(recorder) - 1;
    return true;
}

static void observe(const phys_world *world, const phys_edit *edit, void *context) {
    phys_recorder *recorder = context;
    if (edit->kind == PHYS_EDIT_END) {
        if (!edit->flag && recorder->world) {
            recorder_fail(recorder, PHYS_ERROR_BUSY, "the world was given another observer");
        }
        recorder->final_hash = phys_world_hash(world);
        recorder->world = NULL;
    } else if (edit->kind == PHYS_EDIT_CHECKPOINT) {
        record_checkpoint(recorder, edit);
    } else if (edit->kind == PHYS_EDIT_ROLLBACK) {
        record_rollback(recorder, edit);
    } else if (recorder->end.status == PHYS_OK) {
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
    recorder->recording.world = (scene_world){.gravity = def.gravity,
                                              .hz = def.hz,
                                              .substeps = def.substeps,
                                              .sleep = def.sleep,
                                              .continuous = def.continuous,
                                              .touch_margin = def.touch_margin,
                                              .sleep_speed = def.sleep_speed,
                                              .sleep_time = def.sleep_time,
                                              .bounce_speed = def.bounce_speed,
                                              .hit_speed = def.hit_speed};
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
    journal_free(&recorder->log);
    free(recorder->members.items);
    for (size_t kind = 0; kind < MEMBER_KINDS; kind++) {
        free(recorder->by_slot[kind].items);
    }
    for (size_t i = 0; i < recorder->bookmarks.count; i++) {
        segment_release(recorder->bookmarks.items[i].head);
    }
    free(recorder->bookmarks.items);
    free(recorder->rulings.items);
    string_map_free(&recorder->ruling_of_pair);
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
    uint32_t number =
        slot < recorder->by_slot[kind].count ? recorder->by_slot[kind].items[slot] : NOBODY;
    if (number == NOBODY || recorder->members.items[number].generation != generation) {
        return PHYS_ERROR_STALE;
    }
    const char *kept = arena_string(&recorder->recording.arena, name);
    if (!kept) {
        return PHYS_ERROR_MEMORY;
    }
    recorder->members.items[number].wanted = kept;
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
    return recorder ? recorder->end.status : PHYS_ERROR_INVALID;
}

const char *phys_recorder_fault(const phys_recorder *recorder) {
    if (!recorder) {
        return "there is no recorder";
    }
    return recorder->output_fault[0] ? recorder->output_fault : recorder->end.fault;
}
