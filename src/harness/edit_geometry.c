// Edits of hulls, meshes and heightfields.
#include <math.h>

#include "audit/dvec3.h"
#include "harness/edit.h"

// A copy of a geometry's data that can be changed.
typedef struct draft {
    scene_geometry data;
    phys_vec3 *points;
    uint32_t *indices;
    float *heights;
    uint32_t *materials; // One for each triangle, or null.
    dvec3 origin;        // Where the changed data begins, in the frame of the old.
    arena memory;
} draft;

typedef void draft_edit(editor *edit, draft *copy);

// Returns the draft's origin.
static dvec3 edit_shape(editor *edit, scene_shape *shape, draft_edit *change) {
    if (shape->type < PHYS_SHAPE_HULL) {
        return (dvec3){0};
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
    if (old->triangle_materials) {
        copy.data.triangle_materials = copy.materials =
            arena_copy(memory, old->triangle_materials, (size_t)scene_geometry_triangles(old),
                       sizeof *old->triangle_materials);
    }
    size_t first = edit->sites;
    if (!memory->failed) {
        change(edit, &copy);
    }
    bool changed = first < edit->end && edit->sites > edit->first && edit->sites > first;
    edit->failed |= memory->failed || (changed && scene_add_geometry(edit->target, &copy.data,
                                                                     &shape->geometry) != PHYS_OK);
    arena_free(memory);
    return copy.origin;
}

// The offset follows the origin, so that what is left of the shape stays where it was.
static void edit_collider(editor *edit, scene_collider *collider, draft_edit *change) {
    dvec3 origin = edit_shape(edit, &collider->shape, change);
    if (origin.x == 0 && origin.z == 0) {
        return;
    }
    phys_quat q = collider->rotation; // Of any length.
    double squared = dvec3_dot((dvec3){q.x, q.y, q.z}, (dvec3){q.x, q.y, q.z}) + (double)q.w * q.w;
    dvec3 turned =
        dvec3_add_scaled(origin, dvec3_sub(dvec3_rotate(q, origin), origin), 1 / squared);
    collider->offset = dvec3_narrow(dvec3_add_scaled(dvec3_of(collider->offset), turned, 1));
}

static void edit_shapes(editor *edit, draft_edit *change) {
    const scene *in = edit->target;
    for (size_t i = 0; i < edit_body_places(in); i++) {
        scene_body *body = edit_body_at(in, i);
        for (uint32_t k = 0; body && k < body->collider_count; k++) {
            edit_collider(edit, &body->colliders[k], change);
        }
    }
    for (size_t i = 0; i < in->script.count; i++) {
        scene_action *action = &in->script.items[i];
        if (action->operation == SCENE_DO_ATTACH) {
            edit_collider(edit, &action->attach, change);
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

// Sites take 1, 2, 4 and so on rows or columns off each edge, so that a few tries leave any part.
static void crop_heights(editor *edit, draft *copy) {
    scene_geometry *data = &copy->data;
    const uint32_t whole[2] = {data->columns, data->rows};
    uint32_t first[2] = {0, 0}, count[2] = {whole[0], whole[1]};
    for (uint32_t lines = 1; lines + 2 <= whole[0] || lines + 2 <= whole[1]; lines *= 2) {
        for (int edge = 0; edge < 4; edge++) {
            int axis = edge / 2;
            if (!edit_here(edit)) {
                continue;
            }
            if (lines + 2 > count[axis]) {
                edit->failed = true;
                continue;
            }
            count[axis] -= lines;
            first[axis] += edge % 2 == 0 ? lines : 0;
        }
    }
    for (size_t row = 0; row < count[1]; row++) {
        memmove(copy->heights + row * count[0],
                copy->heights + (first[1] + row) * whole[0] + first[0],
                count[0] * sizeof *copy->heights);
    }
    for (size_t row = 0; copy->materials && row + 1 < count[1]; row++) { // Two to a cell.
        memmove(copy->materials + 2 * row * (count[0] - 1),
                copy->materials + 2 * ((first[1] + row) * (whole[0] - 1) + first[0]),
                2 * (size_t)(count[0] - 1) * sizeof *copy->materials);
    }
    data->columns = count[0];
    data->rows = count[1];
    copy->origin = (dvec3){(double)data->cell[0] * first[0], 0, (double)data->cell[1] * first[1]};
}

static void remove_parts(editor *edit, draft *copy) {
    scene_geometry *data = &copy->data;
    uint32_t kept = 0;
    if (data->material_count > 0 && edit_here(edit)) {
        data->material_count = 0;
        data->materials = NULL;
        data->triangle_materials = copy->materials = NULL;
    }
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
            if (copy->materials) {
                copy->materials[kept] = copy->materials[i];
            }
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
