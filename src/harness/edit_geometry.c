// Edits of hulls, meshes and heightfields.
#include <math.h>

#include "harness/edit.h"

// A copy of a geometry's data that can be changed.
typedef struct draft {
    scene_geometry data;
    phys_vec3 *points;
    uint32_t *indices;
    float *heights;
    arena memory;
} draft;

typedef void draft_edit(editor *edit, draft *copy);

static void edit_shape(editor *edit, scene_shape *shape, draft_edit *change) {
    if (shape->type < PHYS_SHAPE_HULL) {
        return;
    }
    const scene_geometry *old = shape->geometry;
    draft copy = {.data = *old};
    arena *memory = &copy.memory;
    copy.data.points = copy.points =
        arena_copy(memory, old->points, old->point_count, sizeof *old->points);
    copy.data.indices = copy.indices =
        arena_copy(memory, old->indices, 3 * (size_t)old->triangle_count, sizeof *old->indices);
    copy.data.heights = copy.heights =
        arena_copy(memory, old->heights, (size_t)old->rows * old->columns, sizeof *old->heights);
    size_t first = edit->sites;
    if (!memory->failed) {
        change(edit, &copy);
    }
    bool changed = first < edit->end && edit->sites > edit->first && edit->sites > first;
    edit->failed |= memory->failed || (changed && scene_add_geometry(edit->target, &copy.data,
                                                                     &shape->geometry) != PHYS_OK);
    arena_free(memory);
}

static void edit_shapes(editor *edit, draft_edit *change) {
    const scene *in = edit->target;
    for (size_t i = 0; i < edit_body_places(in); i++) {
        scene_body *body = edit_body_at(in, i);
        for (uint32_t k = 0; body && k < body->collider_count; k++) {
            edit_shape(edit, &body->colliders[k].shape, change);
        }
    }
    for (size_t i = 0; i < in->script.count; i++) {
        scene_action *action = &in->script.items[i];
        if (action->operation == SCENE_DO_ATTACH) {
            edit_shape(edit, &action->attach.shape, change);
        } else if (scene_is_query(action)) {
            edit_shape(edit, &action->query.shape, change);
        }
    }
}

// ---- Removing

static void drop_unused_points(draft *copy) {
    scene_geometry *data = &copy->data;
    uint32_t *places = arena_array(&copy->memory, data->point_count, sizeof *places), kept = 0;
    if (!places) {
        return;
    }
    for (size_t i = 0; i < 3 * (size_t)data->triangle_count; i++) {
        places[copy->indices[i]] = 1;
    }
    for (uint32_t i = 0; i < data->point_count; i++) {
        if (places[i]) {
            copy->points[kept] = copy->points[i];
            places[i] = kept++;
        }
    }
    for (size_t i = 0; i < 3 * (size_t)data->triangle_count; i++) {
        copy->indices[i] = places[copy->indices[i]];
    }
    data->point_count = kept;
}

// How many of a heightfield's rows or columns remain: a site for the far half, and one for the
// last.
static uint32_t cropped(editor *edit, uint32_t count) {
    bool halve = count > 3 && edit_here(edit), trim = count > 2 && edit_here(edit);
    return halve ? count / 2 + 1 : trim ? count - 1 : count;
}

static void crop_heights(editor *edit, draft *copy) {
    uint32_t rows = cropped(edit, copy->data.rows), columns = cropped(edit, copy->data.columns);
    for (size_t row = 0; row < rows; row++) {
        memmove(copy->heights + row * columns, copy->heights + row * copy->data.columns,
                columns * sizeof *copy->heights);
    }
    copy->data.rows = rows;
    copy->data.columns = columns;
}

static void remove_parts(editor *edit, draft *copy) {
    scene_geometry *data = &copy->data;
    uint32_t kept = 0;
    if (data->type == PHYS_SHAPE_HEIGHTFIELD) {
        crop_heights(edit, copy);
    } else if (data->type == PHYS_SHAPE_HULL && data->point_count > 4) {
        for (uint32_t i = 0; i < data->point_count; i++) {
            copy->points[kept] = copy->points[i];
            kept += !edit_here(edit);
        }
        data->point_count = kept;
    } else if (data->type == PHYS_SHAPE_MESH && data->triangle_count > 1) {
        for (size_t i = 0; i < data->triangle_count; i++) {
            memmove(copy->indices + 3 * (size_t)kept, copy->indices + 3 * i, 3 * sizeof(uint32_t));
            kept += !edit_here(edit);
        }
        data->triangle_count = kept;
        drop_unused_points(copy);
    }
}

void edit_remove_triangles(editor *edit) { edit_shapes(edit, remove_parts); }

// ---- Rounding

void edit_round_number(editor *edit, float *value) {
    double scale = 1;
    for (int i = 0; i < edit->decimals; i++) {
        scale *= 10;
    }
    float rounded = (float)(rint(*value * scale) / scale) + 0.0f; // Never a negative zero.
    if (isfinite(*value) && rounded != *value && edit_here(edit)) {
        *value = rounded;
    }
}

static void round_parts(editor *edit, draft *copy) {
    for (uint32_t i = 0; i < copy->data.point_count; i++) {
        edit_round_number(edit, &copy->points[i].x);
        edit_round_number(edit, &copy->points[i].y);
        edit_round_number(edit, &copy->points[i].z);
    }
    for (size_t i = 0; i < (size_t)copy->data.rows * copy->data.columns; i++) {
        edit_round_number(edit, &copy->heights[i]);
    }
}

void edit_round_geometry(editor *edit) { edit_shapes(edit, round_parts); }
