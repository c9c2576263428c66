// The faults of a script that show only once all of it is read.
#include "scene/reader.h"

// Reports a fault of one entry. Entries keep no offset, so this walks to it: quick enough, since
// faults come in order and `walk` carries on from the one before.
typedef struct script_cursor {
    json_items walk;
    size_t passed;
} script_cursor;

static void fail_entry(reader *in, script_cursor *cursor, size_t index, const char *key,
                       const char *message) {
    const cJSON *entry = NULL;
    for (; cursor->passed <= index; cursor->passed++) {
        entry = json_next(&cursor->walk);
    }
    if (entry) {
        reader_enter_index(in, index);
        reader_fail_key(in, entry, key, "%s", message);
        reader_leave(in);
    }
}

// What the target was made as, if the scene's own lists settle that.
static const name_entry *find_listed(const name_set *set, const char *name) {
    const name_entry *entry = name ? names_find(set, name) : NULL;
    return entry && !entry->late ? entry : NULL;
}

static const scene_body *find_body(const reader *in, const char *name) {
    const name_entry *entry = name ? names_find(&in->bodies, name) : NULL;
    if (!entry || !entry->late) {
        return entry ? &in->scene->bodies.items[entry->index] : NULL;
    }
    return entry->twin == NAME_NONE ? &in->scene->script.items[entry->index].spawn : NULL;
}

static bool has_heightfield(const scene_body *body) {
    for (uint32_t i = 0; i < body->collider_count; i++) {
        if (body->colliders[i].shape.type == PHYS_SHAPE_HEIGHTFIELD) {
            return true;
        }
    }
    return false;
}

static bool sets_type(const scene_action *action, phys_body_type type) {
    return action->operation == SCENE_DO_SET && (action->set.given & SCENE_SET_TYPE) &&
           action->set.type == type;
}

static void check_joint_edit(reader *in, script_cursor *cursor, size_t index,
                             const scene_action *action) {
    const name_entry *entry = find_listed(&in->joints, action->joint);
    if (!entry || action->operation != SCENE_DO_SET) {
        return;
    }
    const scene_set *set = &action->set;
    phys_joint_type type = in->scene->joints.items[entry->index].type;
    if (type == PHYS_JOINT_FIXED && (set->limits.enabled || set->motor.enabled)) {
        fail_entry(in, cursor, index, set->limits.enabled ? "limits" : "motor",
                   "a fixed joint has neither limits nor a motor");
    } else if (type == PHYS_JOINT_DISTANCE && set->limits.min < 0) {
        fail_entry(in, cursor, index, "limits", "these are lengths, and cannot be negative");
    }
}

static void check_targets(reader *in, script_cursor cursor) {
    const scene_action *actions = in->scene->script.items;
    bool makes_kinematic = false;
    bool removes_colliders = false;
    for (size_t i = 0; i < in->scene->script.count; i++) {
        makes_kinematic |= sets_type(&actions[i], PHYS_BODY_KINEMATIC);
        removes_colliders |= actions[i].operation == SCENE_DO_REMOVE && actions[i].collider;
    }
    for (size_t i = 0; i < in->scene->script.count && !in->stopped; i++) {
        const scene_body *body = find_body(in, actions[i].body);
        if (!body) {
            check_joint_edit(in, &cursor, i, &actions[i]);
        } else if (actions[i].operation == SCENE_DO_WALK && body->type != PHYS_BODY_KINEMATIC &&
                   !makes_kinematic) {
            fail_entry(in, &cursor, i, "body", "only a kinematic body can walk");
        } else if (sets_type(&actions[i], PHYS_BODY_DYNAMIC) && !removes_colliders &&
                   has_heightfield(body)) {
            fail_entry(in, &cursor, i, "type", "a heightfield cannot be dynamic");
        }
    }
}

static uint32_t timed_queries(const scene_action *action) {
    bool counts = action->operation <= SCENE_DO_OVERLAP && !action->handler;
    return counts ? scene_grid_size(&action->query.grid) : 0;
}

static uint32_t last_frame(const scene *in, const scene_action *action) {
    return action->frame.to < in->frames ? action->frame.to : in->frames;
}

// The first frame with too many queries, or SCENE_FOREVER. `load` has a zero for each frame, and
// one more.
static uint32_t find_crowded_frame(const scene *in, int64_t *load) {
    const scene_action *end = in->script.items + in->script.count;
    // Unbroken windows go in as a rise and a fall, so that long ones cost no more than short ones.
    for (const scene_action *action = in->script.items; action < end; action++) {
        if (action->frame.every == 1 && action->frame.from <= in->frames) {
            load[action->frame.from] += timed_queries(action);
            load[last_frame(in, action) + 1] -= timed_queries(action);
        }
    }
    for (uint32_t frame = 0; frame <= in->frames; frame++) {
        if (load[frame] > SCENE_MAX_QUERIES) {
            return frame;
        }
        load[frame + 1] += load[frame];
    }
    for (const scene_action *action = in->script.items; action < end; action++) {
        uint32_t count = action->frame.every > 1 ? timed_queries(action) : 0;
        for (uint32_t frame = action->frame.from; count > 0 && frame <= last_frame(in, action);
             frame += action->frame.every) {
            load[frame] += count;
            if (load[frame] > SCENE_MAX_QUERIES) {
                return frame;
            }
        }
    }
    return SCENE_FOREVER;
}

static void check_query_load(reader *in, script_cursor cursor) {
    const scene_action *actions = in->scene->script.items;
    uint64_t total = 0;
    for (size_t i = 0; i < in->scene->script.count; i++) {
        total += timed_queries(&actions[i]);
    }
    if (total <= SCENE_MAX_QUERIES) {
        return;
    }
    int64_t *load = calloc((size_t)in->scene->frames + 2, sizeof *load);
    if (!load) {
        reader_out_of_memory(in);
        return;
    }
    uint32_t frame = find_crowded_frame(in->scene, load);
    free(load);
    total = 0;
    for (size_t i = 0; frame != SCENE_FOREVER && i < in->scene->script.count; i++) {
        total += scene_window_holds(actions[i].frame, frame) ? timed_queries(&actions[i]) : 0;
        if (total > SCENE_MAX_QUERIES) {
            char message[80];
            snprintf(message, sizeof message,
                     "frame %u passes the limit of 10 million queries a frame", frame);
            fail_entry(in, &cursor, i, "grid", message);
            return;
        }
    }
}

void check_script(reader *in, const cJSON *list) {
    script_cursor start = {json_walk(&in->json, list), 0};
    check_pending_names(in);
    check_targets(in, start);
    check_query_load(in, start);
}
