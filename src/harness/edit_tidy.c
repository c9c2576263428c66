// What must follow an edit, if the scene is still to be read.
#include "harness/edit.h"
#include "scene/names.h"

// ---- Frames

// False if nothing is left of the window.
static bool cut_window(scene_window *window, uint32_t frames) {
    if (window->to != SCENE_FOREVER && window->to > frames) {
        window->to = frames;
    }
    return window->from <= frames;
}

void scene_cut_frames(scene *in, uint32_t frames) {
    in->frames = frames;
    KEEP_IF(in->script.items, in->script.count, cut_window(&in->script.items[i].frame, frames));
    KEEP_IF(in->expect.items, in->expect.count, cut_window(&in->expect.items[i].frame, frames));
}

// ---- Names

typedef struct known_names {
    name_set bodies, joints, queries;
} known_names;

static bool add_name(name_set *set, const char *name, const scene_grid *grid, bool late,
                     const scene_body *body) {
    return names_add(
        set, (name_entry){.name = name,
                          .copies = grid && scene_grid_is_set(grid) ? scene_grid_size(grid) : 0,
                          .late = late,
                          .colliders = body ? body->colliders : NULL,
                          .collider_count = body ? body->collider_count : 0});
}

static bool gather_names(known_names *known, const scene *in) {
    bool whole = true;
    for (size_t i = 0; whole && i < edit_body_places(in); i++) {
        const scene_body *body = edit_body_at(in, i);
        whole =
            !body || add_name(&known->bodies, body->name, &body->grid, i >= in->bodies.count, body);
    }
    for (size_t i = 0; whole && i < in->joints.count; i++) {
        whole = add_name(&known->joints, in->joints.items[i].name, NULL, false, NULL);
    }
    for (size_t i = 0; whole && i < in->script.count; i++) {
        const scene_action *action = &in->script.items[i];
        if (scene_is_query(action)) {
            whole = add_name(&known->queries, action->query.name, &action->query.grid, false, NULL);
        } else if (action->operation == SCENE_DO_JOIN) {
            whole = add_name(&known->joints, action->join.name, NULL, true, NULL);
        } else if (action->operation == SCENE_DO_ATTACH) {
            whole = names_add_attached(&known->bodies, action->attach.name);
        }
    }
    return whole;
}

static void free_names(known_names *known) {
    names_free(&known->bodies);
    names_free(&known->joints);
    names_free(&known->queries);
}

static bool fits(name_set *set, const char *name, bool colliders) {
    return !name || name[0] == '$' || names_fit(set, name, colliders);
}

static bool fits_side(known_names *known, const char *name) {
    return strcmp(name, "*") == 0 || fits(&known->bodies, name, true) ||
           fits(&known->joints, name, false);
}

static bool joint_fits(known_names *known, const scene_joint *joint) {
    return fits(&known->bodies, joint->a, false) && fits(&known->bodies, joint->b, false) &&
           fits(&known->joints, joint->joints[0], false) &&
           fits(&known->joints, joint->joints[1], false);
}

static bool expect_fits(known_names *known, const scene_expect *entry) {
    name_set *sets[] = {[SCENE_SELECT_BODY] = &known->bodies,
                        [SCENE_SELECT_QUERY] = &known->queries,
                        [SCENE_SELECT_JOINT] = &known->joints,
                        [SCENE_SELECT_WHEELS] = &known->bodies};
    if (scene_selects_pairs(entry)) {
        return fits_side(known, entry->between[0]) && fits_side(known, entry->between[1]);
    }
    return fits(sets[entry->selector], entry->name, false) &&
           fits(&known->bodies, entry->relative_to, false);
}

static void drop_unknown(name_set *known, scene_strings *patterns) {
    KEEP_IF(patterns->items, patterns->count, fits(known, patterns->items[i], false));
    patterns->items = patterns->count > 0 ? patterns->items : NULL;
}

static bool action_fits(known_names *known, scene_action *action) {
    if (scene_is_query(action)) {
        drop_unknown(&known->bodies, &action->query.ignore);
    }
    return fits(&known->bodies, action->body, false) &&
           fits(&known->bodies, action->collider, true) &&
           fits(&known->joints, action->joint, false) &&
           fits(&known->bodies, action->relative_to, false) && fits_side(known, action->self) &&
           fits_side(known, action->other) &&
           (!action->condition || expect_fits(known, action->condition)) &&
           (action->operation != SCENE_DO_PAIR ||
            (fits(&known->bodies, action->pair.between[0], true) &&
             fits(&known->bodies, action->pair.between[1], true))) &&
           (action->operation != SCENE_DO_JOIN || joint_fits(known, &action->join));
}

bool scene_drop_orphans(scene *in) {
    bool whole = true;
    // What is dropped may leave orphans of its own.
    for (size_t before = SIZE_MAX; whole && in->joints.count + in->script.count < before;) {
        before = in->joints.count + in->script.count;
        known_names known = {0};
        whole = gather_names(&known, in);
        if (whole) {
            KEEP_IF(in->joints.items, in->joints.count, joint_fits(&known, &in->joints.items[i]));
            KEEP_IF(in->script.items, in->script.count, action_fits(&known, &in->script.items[i]));
            KEEP_IF(in->expect.items, in->expect.count, expect_fits(&known, &in->expect.items[i]));
            drop_unknown(&known.bodies, &in->log.bodies);
            drop_unknown(&known.bodies, &in->log.wheels);
            drop_unknown(&known.joints, &in->log.joints);
        }
        free_names(&known);
    }
    return whole;
}

bool scene_has_body(const scene *in, const char *pattern) {
    known_names known = {0};
    bool found = !gather_names(&known, in) || names_fit(&known.bodies, pattern, true);
    free_names(&known);
    return found;
}
