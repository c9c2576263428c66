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

// Finds the rows, columns and cell of a heightfield's mesh. False if welding has upset them.
static bool measure_grid(const phys_mesh_def *def, scene_geometry *out) {
    const phys_vec3 *vertices = def->vertices;
    uint32_t columns = 2;
    while (columns < def->vertex_count && vertices[columns].z == 0) {
        columns++;
    }
    uint32_t rows = def->vertex_count / columns;
    if (rows < 2 || rows * columns != def->vertex_count ||
        def->triangle_count != 2 * (rows - 1) * (columns - 1)) {
        return false;
    }
    *out = (scene_geometry){PHYS_SHAPE_HEIGHTFIELD, .rows = rows, .columns = columns,
                            .cell = {vertices[1].x, vertices[columns].z}};
    return true;
}

static const scene_geometry *keep_heights(scene *recording, const phys_mesh_def *def,
                                          scene_geometry grid) {
    float *heights = calloc(def->vertex_count, sizeof *heights);
    if (!heights) {
        return NULL;
    }
    for (uint32_t i = 0; i < def->vertex_count; i++) {
        heights[i] = def->vertices[i].y;
    }
    grid.heights = heights;
    bool is_new;
    return geometry_intern(recording, &grid, &is_new);
}

// A scene's heightfield has no scale, so one that has is kept as the mesh that it is.
static bool record_mesh(phys_recorder *recorder, const phys_shape *shape, scene_shape *out) {
    phys_mesh_def def = phys_mesh_source(shape->mesh.data);
    recorder->triangles += def.triangle_count;
    if (recorder->triangles > SCENE_MAX_TRIANGLES) {
        return recorder_fail(recorder, PHYS_ERROR_LIMIT,
                             "more than the limit of 20 million triangles");
    }
    out->scale = shape->mesh.scale;
    scene_geometry data;
    if (shape->type == PHYS_SHAPE_HEIGHTFIELD &&
        memcmp(&out->scale, &unscaled, sizeof unscaled) == 0 && measure_grid(&def, &data)) {
        out->geometry = keep_heights(&recorder->recording, &def, data);
    } else {
        out->type = PHYS_SHAPE_MESH;
        data = (scene_geometry){PHYS_SHAPE_MESH, def.vertices, def.vertex_count,
                                .indices = def.indices, .triangle_count = def.triangle_count};
        out->geometry = geometry_intern_copy(&recorder->recording, &data);
    }
    return out->geometry || recorder_out_of_memory(recorder);
}

bool record_shape(phys_recorder *recorder, const phys_shape *shape, scene_shape *out) {
    *out = (scene_shape){shape->type, .scale = unscaled};
    switch (shape->type) {
    case PHYS_SHAPE_SPHERE:
    case PHYS_SHAPE_CAPSULE:
    case PHYS_SHAPE_CYLINDER:
        out->radius = shape->round.radius;
        out->half_height = shape->round.half_height;
        return true;
    case PHYS_SHAPE_BOX: out->half_extents = shape->half_extents; return true;
    case PHYS_SHAPE_HULL:
        out->geometry = keep_hull(&recorder->recording, shape->hull);
        return out->geometry || recorder_out_of_memory(recorder);
    case PHYS_SHAPE_MESH:
    case PHYS_SHAPE_HEIGHTFIELD: return record_mesh(recorder, shape, out);
    }
    return recorder_fail(recorder, PHYS_ERROR_VERSION, "a shape that this recorder is too old for");
}
