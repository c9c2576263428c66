// The faults of a script that show only once all of it is read.
#include "scene/reader.h"

// The place of one key of an entry.
static place place_in_entry(reader *in, size_t index, const char *key) {
    arena mark = in->json.nodes;
    item_source item = in->actions.items[index];
    const cJSON *entry = json_value_at(&in->json, item.offset);
    reader_enter_item(in, LIST_SCRIPT, item);
    place found = entry ? reader_place_of_key(in, entry, key) : reader_place(in, item.offset);
    reader_leave_item(in);
    arena_rewind(&in->json.nodes, mark);
    return found;
}

static void fail_entry(reader *in, size_t index, const char *key, const char *message) {
    reader_fail_at(in, place_in_entry(in, index, key), "%s", message);
}

// ---- What an entry acts on

// Null if the name fits none, or if several entries could make it.
static const name_entry *find_sole(const name_set *set, const char *name) {
    const name_entry *entry = name ? names_find(set, name) : NULL;
    return entry && (!entry->late || entry->twin == NAME_NONE) ? entry : NULL;
}

static const scene_body *find_body(const reader *in, const char *name) {
    const name_entry *entry = find_sole(&in->bodies, name);
    if (!entry) {
        return NULL;
    }
    return entry->late ? &in->scene->script.items[entry->index].spawn
                       : &in->scene->bodies.items[entry->index];
}

// What the script does to a body, whenever that may be.
enum {
    MAY_GET_MASS = 1 << 0,
    MAY_LOSE_COLLIDERS = 1 << 1,
    MAY_STOP_BEING_DYNAMIC = 1 << 2,
    MAY_BECOME_KINEMATIC = 1 << 3,
    WILL_BECOME_DYNAMIC = 1 << 4,
    MAY_GET_WHEELS = 1 << 5,
};

typedef struct body_changes {
    string_map by_name;
    uint32_t of_any; // Those that could be any body's.
    uint32_t of_all; // Those of every entry together.
} body_changes;

static bool sets_type(const scene_action *action, phys_body_type type) {
    return action->operation == SCENE_DO_SET && (action->set.given & SCENE_SET_TYPE) &&
           action->set.type == type;
}

static uint32_t changes_made_by(const scene_action *action) {
    if (action->operation != SCENE_DO_SET) {
        return action->operation == SCENE_DO_REMOVE && action->collider ? MAY_LOSE_COLLIDERS : 0;
    }
    uint32_t changes = action->set.given & (SCENE_SET_MASS | SCENE_SET_DENSITY) ? MAY_GET_MASS : 0;
    changes |= action->set.given & SCENE_SET_GEOMETRY ? MAY_LOSE_COLLIDERS : 0;
    changes |= action->set.given & SCENE_SET_VEHICLE ? MAY_GET_WHEELS : 0;
    if (sets_type(action, PHYS_BODY_DYNAMIC)) {
        changes |= action->handler || action->condition ? 0 : WILL_BECOME_DYNAMIC;
    } else if (action->set.given & SCENE_SET_TYPE) {
        changes |= MAY_STOP_BEING_DYNAMIC;
        changes |= action->set.type == PHYS_BODY_KINEMATIC ? MAY_BECOME_KINEMATIC : 0;
    }
    return changes;
}

static bool gather_changes(body_changes *out, const scene *in) {
    for (size_t i = 0; i < in->script.count; i++) {
        const scene_action *action = &in->script.items[i];
        uint32_t changes = changes_made_by(action);
        uint32_t *sum = changes && action->body && action->body[0] != '$'
                            ? string_map_add(&out->by_name, action->body, 0)
                            : &out->of_any;
        if (!sum) {
            return false;
        }
        *sum |= changes;
        out->of_all |= changes;
    }
    return true;
}

static uint32_t changes_of(const body_changes *all, const char *name) {
    const uint32_t *own = string_map_find(&all->by_name, name, strlen(name));
    return all->of_any | (own ? *own : 0);
}

// ---- Operations that cannot succeed

static bool has_heightfield(const scene_body *body) {
    for (uint32_t i = 0; i < body->collider_count; i++) {
        if (body->colliders[i].shape.type == PHYS_SHAPE_HEIGHTFIELD) {
            return true;
        }
    }
    return false;
}

static void check_attachment(reader *in, size_t index, const scene_body *body, uint32_t changes) {
    const scene_collider *collider = &in->scene->script.items[index].attach;
    bool dynamic = body->type == PHYS_BODY_DYNAMIC ||
                   ((changes & WILL_BECOME_DYNAMIC) && !(changes & MAY_LOSE_COLLIDERS));
    if (collider->shape.type == PHYS_SHAPE_HEIGHTFIELD && dynamic &&
        !(changes & MAY_STOP_BEING_DYNAMIC)) {
        fail_entry(in, index, "collider", SCENE_DYNAMIC_HEIGHTFIELD);
    } else if (must_be_closed(collider, body) && !(changes & MAY_GET_MASS)) {
        require_closed(in, place_in_entry(in, index, "collider"), &collider->shape);
    }
}

static void check_body_edit(reader *in, size_t index, const body_changes *all) {
    const scene_action *action = &in->scene->script.items[index];
    const scene_body *body = find_body(in, action->body);
    if (!body) {
        return;
    }
    bool walks = action->operation == SCENE_DO_WALK;
    if (action->operation == SCENE_DO_ATTACH) {
        check_attachment(in, index, body, changes_of(all, action->body));
    } else if ((walks || action->operation == SCENE_DO_MOVE_TO) &&
               body->type != PHYS_BODY_KINEMATIC && !(all->of_all & MAY_BECOME_KINEMATIC)) {
        fail_entry(in, index, "body",
                   walks ? "only a kinematic body can walk"
                         : "only a kinematic body can be moved to a pose");
    } else if (action->operation == SCENE_DO_SET && (action->set.given & SCENE_SET_CONTROLS) &&
               !body->vehicle && !(all->of_all & MAY_GET_WHEELS)) {
        fail_entry(in, index, "body", SCENE_NO_WHEELS);
    } else if (sets_type(action, PHYS_BODY_DYNAMIC) && !(all->of_any & MAY_LOSE_COLLIDERS) &&
               has_heightfield(body)) {
        fail_entry(in, index, "type", SCENE_DYNAMIC_HEIGHTFIELD);
    }
}

// Only a collider that goes by its body's name is looked at; the run finds the faults of the rest.
static void check_collider_edit(reader *in, size_t index, const body_changes *all) {
    const scene_action *action = &in->scene->script.items[index];
    const scene_body *body = find_body(in, action->collider);
    if (!body || body->collider_count == 0 || action->operation != SCENE_DO_SET) {
        return;
    }
    const scene_shape *own = &body->colliders[0].shape, *given = action->set.geometry;
    const phys_height_patch *patch = action->set.patch;
    if (given && given->type == PHYS_SHAPE_HEIGHTFIELD && body->type == PHYS_BODY_DYNAMIC &&
        !(all->of_all & MAY_STOP_BEING_DYNAMIC)) {
        fail_entry(in, index, "geometry", SCENE_DYNAMIC_HEIGHTFIELD);
    }
    if (!patch || (all->of_any & MAY_LOSE_COLLIDERS)) {
        return;
    }
    const scene_geometry *field = own->geometry;
    if (own->type != PHYS_SHAPE_HEIGHTFIELD) {
        fail_entry(in, index, "patch", SCENE_PATCH_MISPLACED);
    } else if (field && ((uint64_t)patch->first_row + patch->rows > field->rows ||
                         (uint64_t)patch->first_column + patch->columns > field->columns)) {
        fail_entry(in, index, "patch", SCENE_PATCH_OUTSIDE);
    }
}

static void check_joint_edit(reader *in, size_t index) {
    scene_action *action = &in->scene->script.items[index];
    const scene_joint *joint = find_joint(in, action->joint);
    if (!joint || action->operation != SCENE_DO_SET) {
        return;
    }
    scene_set *set = &action->set;
    phys_joint_type type = joint->type;
    // A joint that the script makes is held only to what the engine refuses.
    bool late = names_find(&in->joints, action->joint)->late;
    double length = late ? set->limits.max : set->limits.min;
    const char *drive_fault = fault_of_drive(&set->drive, type);
    if (!scene_joint_has_one_axis(type) && !late && (set->limits.enabled || set->motor.enabled)) {
        char message[80];
        snprintf(message, sizeof message, "%s has neither limits nor a motor",
                 trait_noun(FIRST_JOINT_TRAIT + (unsigned)type));
        fail_entry(in, index, set->limits.enabled ? "limits" : "motor", message);
    } else if (type == PHYS_JOINT_DISTANCE && length < 0) {
        fail_entry(in, index, "limits", SCENE_NEGATIVE_LENGTHS);
    } else if (drive_fault) {
        fail_entry(in, index, "drive", drive_fault);
    } else if (type != PHYS_JOINT_GENERIC &&
               (set->given & (SCENE_SET_LINEAR | SCENE_SET_ANGULAR))) {
        fail_entry(in, index, set->given & SCENE_SET_LINEAR ? "linear" : "angular", SCENE_NO_AXES);
    } else if (type == PHYS_JOINT_GEAR && (set->frame_a.enabled || set->frame_b.enabled)) {
        fail_entry(in, index, set->frame_a.enabled ? "frame_a" : "frame_b", SCENE_NO_FRAMES);
    } else if (!joint->b) { // Only now is it known that these are in the world's space.
        const placement *holder = &in->placements.items[in->actions.items[index].placement];
        pose_place_world_side(&holder->pose, &set->frame_b, &set->drive);
    }
}

static void check_targets(reader *in) {
    body_changes changes = {0};
    if (!gather_changes(&changes, in->scene)) {
        reader_out_of_memory(in);
    }
    for (size_t i = 0; i < in->scene->script.count && !in->stopped; i++) {
        if (in->scene->script.items[i].body) {
            check_body_edit(in, i, &changes);
        } else if (in->scene->script.items[i].collider) {
            check_collider_edit(in, i, &changes);
        } else {
            check_joint_edit(in, i);
        }
    }
    string_map_free(&changes.by_name);
}

// ---- Queries a frame

static uint32_t timed_queries(const scene_action *action) {
    bool counts = scene_is_query(action) && !action->handler;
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

static void check_query_load(reader *in) {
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
            fail_entry(in, i, "grid", message);
            return;
        }
    }
}

void check_script(reader *in) {
    check_pending_names(in);
    check_targets(in);
    check_query_load(in);
}
