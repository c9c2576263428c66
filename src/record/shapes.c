// From the library's shapes back to data that builds them again, bit for bit.
#include "record/recorder.h"
#include "scene/geometry.h"

static const phys_vec3 unscaled = {1, 1, 1};

static const scene_geometry *keep_hull(scene *recording, const phys_hull *hull) {
    phys_hull_def def = phys_hull_source(hull);
    phys_vec3 *points = calloc(def.point_count, sizeof *points);
    if (!points) {
        return NULL;
    }
    // The library bounds the points once they are scaled, and a scene also before.
    for (uint32_t i = 0; i < def.point_count; i++) {
        points[i] = (phys_vec3){def.points[i].x * def.scale.x, def.points[i].y * def.scale.y,
                                def.points[i].z * def.scale.z};
    }
    scene_geometry data = {PHYS_SHAPE_HULL, points, def.point_count, .scale = unscaled};
    bool is_new;
    return geometry_intern(recording, &data, &is_new);
}

static bool count_triangles(phys_recorder *recorder, const scene_geometry *data) {
    recorder->log.totals.triangles += scene_geometry_triangles(data);
    return recorder->log.totals.triangles <= SCENE_MAX_TRIANGLES ||
           recorder_fail(recorder, PHYS_ERROR_LIMIT, "more than the limit of 20 million triangles");
}

// A scene's heightfield has no scale, so one that has is kept as the mesh that it is. The
// definition then has no heights.
static phys_heightfield_def grid_of(const phys_shape *shape) {
    bool plain = shape->type == PHYS_SHAPE_HEIGHTFIELD && SAME_BITS(shape->mesh.scale, unscaled);
    return plain ? phys_heightfield_source(shape->mesh.data) : phys_heightfield_def_default();
}

static scene_geometry describe_surface(const phys_shape *shape) {
    phys_heightfield_def grid = grid_of(shape);
    if (grid.heights) {
        return (scene_geometry){PHYS_SHAPE_HEIGHTFIELD,
                                .heights = grid.heights,
                                .rows = grid.rows,
                                .columns = grid.columns,
                                .cell = {grid.cell_x, grid.cell_z},
                                .materials = grid.materials,
                                .material_count = grid.material_count,
                                .triangle_materials = grid.triangle_materials};
    }
    phys_mesh_def mesh = phys_mesh_source(shape->mesh.data);
    return (scene_geometry){PHYS_SHAPE_MESH,
                            mesh.vertices,
                            mesh.vertex_count,
                            .indices = mesh.indices,
                            .triangle_count = mesh.triangle_count,
                            .materials = mesh.materials,
                            .material_count = mesh.material_count,
                            .triangle_materials = mesh.triangle_materials};
}

static bool describe_mesh(phys_recorder *recorder, const phys_shape *shape, scene_shape *out) {
    scene_geometry data = describe_surface(shape);
    if (!count_triangles(recorder, &data)) {
        return false;
    }
    out->type = data.type;
    out->scale = shape->mesh.scale;
    out->geometry = geometry_intern_copy(&recorder->recording, &data);
    return out->geometry || recorder_out_of_memory(recorder);
}

bool describe_shape(phys_recorder *recorder, const phys_shape *shape, scene_shape *out) {
    *out = (scene_shape){shape->type, .scale = unscaled};
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE:
    case PHYS_SHAPE_CAPSULE:
    case PHYS_SHAPE_CYLINDER:
        out->radius = shape->round.radius;
        out->half_height = shape->round.half_height;
        out->tapered = shape->type != PHYS_SHAPE_SPHERE && shape->round.tapered;
        out->radius_top = out->tapered ? shape->round.radius_top : 0;
        return true;
    case PHYS_SHAPE_BOX: out->half_extents = shape->half_extents; return true;
    case PHYS_SHAPE_HULL:
        out->geometry = keep_hull(&recorder->recording, shape->hull);
        return out->geometry || recorder_out_of_memory(recorder);
    case PHYS_SHAPE_MESH:
    case PHYS_SHAPE_HEIGHTFIELD: return describe_mesh(recorder, shape, out);
    }
    return recorder_fail(recorder, PHYS_ERROR_VERSION, "a shape that this recorder is too old for");
}

// ---- A collider's new shape

static bool is_same_shape(const phys_shape *a, const phys_shape *b) {
    if (a->type != b->type) {
        return false;
    }
    switch (a->type) {
    case PHYS_SHAPE_BOX: return SAME_BITS(a->half_extents, b->half_extents);
    case PHYS_SHAPE_HULL: return a->hull == b->hull;
    case PHYS_SHAPE_MESH:
    case PHYS_SHAPE_HEIGHTFIELD:
        return a->mesh.data == b->mesh.data && SAME_BITS(a->mesh.scale, b->mesh.scale);
    default:
        return a->round.radius == b->round.radius && a->round.half_height == b->round.half_height &&
               a->round.tapered == b->round.tapered &&
               phys_shape_radius_top(a) == phys_shape_radius_top(b);
    }
}

static bool same_items(const void *a, const void *b, size_t count, size_t size) {
    return a && b ? memcmp(a, b, count * size) == 0 : a == b;
}

static bool differ_only_in_heights(const phys_heightfield_def *a, const phys_heightfield_def *b) {
    return a->heights && b->heights && a->rows == b->rows && a->columns == b->columns &&
           a->cell_x == b->cell_x && a->cell_z == b->cell_z &&
           a->material_count == b->material_count &&
           same_items(a->materials, b->materials, a->material_count, sizeof *a->materials) &&
           same_items(a->triangle_materials, b->triangle_materials,
                      2 * (size_t)(a->rows - 1) * (a->columns - 1), sizeof(uint32_t));
}

// The least rectangle that holds every height that differs, or one height if none does.
static phys_height_patch find_patch(const float *old, const phys_heightfield_def *grid) {
    uint32_t top = grid->rows, bottom = 0, left = grid->columns, right = 0;
    for (uint32_t row = 0; row < grid->rows; row++) {
        for (uint32_t column = 0; column < grid->columns; column++) {
            size_t at = (size_t)row * grid->columns + column;
            if (!SAME_BITS(old[at], grid->heights[at])) {
                top = row < top ? row : top;
                bottom = row;
                left = column < left ? column : left;
                right = column > right ? column : right;
            }
        }
    }
    return top <= bottom ? (phys_height_patch){NULL, top, left, bottom - top + 1, right - left + 1}
                         : (phys_height_patch){.rows = 1, .columns = 1};
}

static phys_height_patch *keep_patch(arena *memory, const float *old,
                                     const phys_heightfield_def *grid) {
    phys_height_patch patch = find_patch(old, grid);
    float *heights = arena_allocate(memory, (size_t)patch.rows * patch.columns, sizeof *heights);
    if (!heights) {
        return NULL;
    }
    for (size_t row = 0; row < patch.rows; row++) {
        memcpy(&heights[row * patch.columns],
               &grid->heights[(patch.first_row + row) * grid->columns + patch.first_column],
               patch.columns * sizeof *heights);
    }
    patch.heights = heights;
    return arena_copy(memory, &patch, 1, sizeof patch);
}

bool describe_new_shape(phys_recorder *recorder, const phys_shape *old, const phys_shape *shape,
                        scene_set *out) {
    if (is_same_shape(old, shape)) {
        return true;
    }
    arena *memory = &recorder->recording.arena;
    phys_heightfield_def before = grid_of(old), after = grid_of(shape);
    if (differ_only_in_heights(&before, &after)) {
        out->given |= SCENE_SET_PATCH;
        out->patch = keep_patch(memory, before.heights, &after);
        return out->patch || recorder_out_of_memory(recorder);
    }
    out->given |= SCENE_SET_GEOMETRY;
    out->geometry = arena_allocate(memory, 1, sizeof *out->geometry);
    return out->geometry ? describe_shape(recorder, shape, out->geometry)
                         : recorder_out_of_memory(recorder);
}
