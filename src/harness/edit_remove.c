// Edits that take whole things out of a scene.
#include "harness/edit.h"
#include "util/word.h"

// A grid is unrolled only if it has at most this many copies.
enum { MOST_UNROLLED = 100000 };

scene_body *edit_body_at(const scene *in, size_t index) {
    if (index < in->bodies.count) {
        return &in->bodies.items[index];
    }
    scene_action *action = &in->script.items[index - in->bodies.count];
    return action->operation == SCENE_DO_SPAWN ? &action->spawn : NULL;
}

static bool keeps_name(const editor *edit, const char *name) {
    size_t length = strlen(name);
    for (uint32_t i = 0; i < edit->keep.count; i++) {
        // It may name one of the body's colliders, or a later spawn of it.
        const char *pattern = edit->keep.items[i];
        if (word_matches(pattern, name) || (strncmp(pattern, name, length) == 0 &&
                                            (pattern[length] == '.' || pattern[length] == '#'))) {
            return true;
        }
    }
    return false;
}

static bool keeps_copy_from(const editor *edit, const scene_body *body, uint32_t first) {
    text name = {0};
    bool kept = false;
    for (uint32_t i = first; i < scene_grid_size(&body->grid) && edit->keep.count && !kept; i++) {
        text_truncate(&name, 0);
        text_format(&name, "%s-%u", body->name, i);
        kept = keeps_name(edit, text_string(&name));
    }
    text_free(&name);
    return kept;
}

bool edit_keeps(const editor *edit, const scene_body *body) {
    return scene_grid_is_set(&body->grid) ? keeps_copy_from(edit, body, 0)
                                          : keeps_name(edit, body->name);
}

// Each item of a list is a site, unless it is `kept`.
#define REMOVE_FROM(edit, items, count, kept) KEEP_IF(items, count, (kept) || !edit_here(edit))

void edit_remove_bodies(editor *edit) {
    scene_body *bodies = edit->target->bodies.items;
    REMOVE_FROM(edit, bodies, edit->target->bodies.count, edit_keeps(edit, &bodies[i]));
}

void edit_remove_joints(editor *edit) {
    REMOVE_FROM(edit, edit->target->joints.items, edit->target->joints.count, false);
}

void edit_remove_script(editor *edit) {
    scene_action *script = edit->target->script.items;
    REMOVE_FROM(edit, script, edit->target->script.count,
                script[i].operation == SCENE_DO_SPAWN && edit_keeps(edit, &script[i].spawn));
}

void edit_remove_expectations(editor *edit) {
    REMOVE_FROM(edit, edit->target->expect.items, edit->target->expect.count, false);
}

// A collider with no name goes by its index, which a removal would change. If it is one to keep,
// that index becomes its name.
static void pin_indices(editor *edit, scene_body *body) {
    for (uint32_t i = 0; i < edit->keep.count; i++) {
        const char *pattern = edit->keep.items[i], *dot = strrchr(pattern, '.');
        if (!dot || dot[1] < '1' || dot[1] > '9' ||
            strncmp(pattern, body->name, strlen(body->name)) != 0) {
            continue;
        }
        char *end;
        unsigned long index = strtoul(dot + 1, &end, 10);
        if (*end == '\0' && index < body->collider_count && !body->colliders[index].name) {
            body->colliders[index].name = arena_string(&edit->target->arena, dot + 1);
        }
    }
}

// A body is left its last collider.
void edit_remove_colliders(editor *edit) {
    for (size_t place = 0; place < edit_body_places(edit->target); place++) {
        scene_body *body = edit_body_at(edit->target, place);
        if (body && body->collider_count > 1) {
            pin_indices(edit, body);
            REMOVE_FROM(edit, body->colliders, body->collider_count, false);
            edit->failed |= body->collider_count == 0;
        }
    }
}

// ---- Grids

// Only the slowest axis can be cut without renaming the copies that remain.
static scene_grid halved(scene_grid grid) {
    int axis = grid.count[2] > 1 ? 2 : grid.count[1] > 1 ? 1 : 0;
    grid.count[axis] = (grid.count[axis] + 1) / 2;
    return grid;
}

void edit_halve_grids(editor *edit) {
    const scene *in = edit->target;
    for (size_t i = 0; i < edit_body_places(in); i++) {
        scene_body *body = edit_body_at(in, i);
        if (!body || scene_grid_size(&body->grid) == 1) {
            continue;
        }
        scene_grid half = halved(body->grid);
        if (!keeps_copy_from(edit, body, scene_grid_size(&half)) && edit_here(edit)) {
            body->grid = half;
        }
    }
    for (size_t i = 0; i < in->script.count; i++) {
        scene_action *action = &in->script.items[i];
        if (scene_is_query(action) && scene_grid_size(&action->query.grid) > 1 && edit_here(edit)) {
            action->query.grid = halved(action->query.grid);
        }
    }
}

// How many entries one with this grid becomes: 0 if it stays as it is.
static uint32_t unrolled_count(editor *edit, const scene_grid *grid) {
    uint32_t size = scene_grid_size(grid);
    return scene_grid_is_set(grid) && size <= MOST_UNROLLED && edit_here(edit) ? size : 0;
}

static void make_copy(editor *edit, uint32_t copy, const char **name, phys_vec3 *place,
                      scene_grid *grid) {
    text spelled = {0};
    text_format(&spelled, "%s-%u", *name, copy);
    *name = arena_string(&edit->target->arena, text_string(&spelled));
    *place = scene_grid_point(grid, *place, copy);
    *grid = (scene_grid){0};
    edit->failed |= spelled.failed || !*name;
    text_free(&spelled);
}

static void unroll_action(editor *edit, const scene_action *old) {
    bool spawns = old->operation == SCENE_DO_SPAWN;
    uint32_t copies = spawns || scene_is_query(old)
                          ? unrolled_count(edit, spawns ? &old->spawn.grid : &old->query.grid)
                          : 0;
    for (uint32_t copy = 0; copy == 0 || copy < copies; copy++) {
        scene_action action = *old;
        if (copies > 0 && spawns) {
            make_copy(edit, copy, &action.spawn.name, &action.spawn.position, &action.spawn.grid);
        } else if (copies > 0) {
            make_copy(edit, copy, &action.query.name, &action.query.origin, &action.query.grid);
        }
        edit->failed |= !ARRAY_PUSH(edit->target->script, action);
    }
}

void edit_unroll_grids(editor *edit) {
    scene *in = edit->target, old = *in;
    memset(&in->bodies, 0, sizeof in->bodies);
    memset(&in->script, 0, sizeof in->script);
    for (size_t i = 0; i < old.bodies.count; i++) {
        uint32_t copies = unrolled_count(edit, &old.bodies.items[i].grid);
        for (uint32_t copy = 0; copy == 0 || copy < copies; copy++) {
            scene_body body = old.bodies.items[i];
            if (copies > 0) {
                make_copy(edit, copy, &body.name, &body.position, &body.grid);
            }
            edit->failed |= !ARRAY_PUSH(in->bodies, body);
        }
    }
    for (size_t i = 0; i < old.script.count; i++) {
        unroll_action(edit, &old.script.items[i]);
    }
    free(old.bodies.items);
    free(old.script.items);
}
