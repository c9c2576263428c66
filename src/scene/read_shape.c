// Reading the data of hulls, meshes and heightfields, and building it.
#include <math.h>

#include "format/mesh_file.h"
#include "scene/reader.h"

static bool read_scale(reader *in, const cJSON *value, phys_vec3 *out) {
    float parts[3] = {1, 1, 1};
    bool sound = false;
    if (cJSON_IsNumber(value)) {
        sound = read_float(in, value, NULL, &parts[0]);
        parts[1] = parts[2] = parts[0];
    } else {
        sound = cJSON_IsArray(value)
                    ? read_floats(in, value, NULL, false, parts, 3)
                    : reader_wrong_type(in, value, "a number or an array of 3 numbers");
    }
    *out = (phys_vec3){parts[0], parts[1], parts[2]};
    return sound && ((parts[0] != 0 && parts[1] != 0 && parts[2] != 0) ||
                     reader_fail(in, value, "a scale cannot be zero"));
}

// Room for the items of an array that has at least `least`. Null after a fault.
static void *allocate_for(reader *in, const cJSON *value, uint32_t least, const char *items,
                          size_t size) {
    if (!cJSON_IsArray(value)) {
        reader_fail(in, value, "expected an array of %s, not %s", items, json_type_name(value));
        return NULL;
    }
    uint32_t count = json_count(&in->json, value);
    if (count < least) {
        reader_fail(in, value, "too few %s: it takes at least %u, not %u", items, least, count);
        return NULL;
    }
    void *room = calloc(count, size);
    if (!room) {
        reader_out_of_memory(in);
    }
    return room;
}

// The slow way through an item, which says what is wrong with it.
static bool read_next_floats(reader *in, json_items *walk, size_t index, const number_range *range,
                             bool nullable, float *out, size_t count) {
    const cJSON *item = json_next(walk);
    reader_enter_index(in, index);
    bool sound =
        item ? read_floats(in, item, range, nullable, out, count) : reader_out_of_memory(in);
    reader_leave(in);
    return sound;
}

static bool read_points(reader *in, const cJSON *value, const scene_shape *shape) {
    static const number_range unscaled_range = {-MESH_FILE_MAX_COORDINATE, MESH_FILE_MAX_COORDINATE,
                                                false};
    bool of_hull = shape->type == PHYS_SHAPE_HULL;
    bool shrinks =
        fabsf(shape->scale.x) < 1 || fabsf(shape->scale.y) < 1 || fabsf(shape->scale.z) < 1;
    const number_range *range = shrinks ? &unscaled_range : &coordinate_range;
    phys_vec3 *points = allocate_for(in, value, of_hull ? 4 : 3, "points", sizeof *points);
    if (!points) {
        return false;
    }
    uint32_t count = json_count(&in->json, value);
    in->geometry.points = points;
    in->geometry.point_count = count;
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    for (uint32_t i = 0; i < count && !in->stopped; i++) {
        uint32_t start = walk.offset;
        double exact[3];
        if (json_next_numbers(&walk, exact, 3) && fabs(exact[0]) <= range->max &&
            fabs(exact[1]) <= range->max && fabs(exact[2]) <= range->max) {
            points[i] = (phys_vec3){(float)exact[0], (float)exact[1], (float)exact[2]};
        } else {
            float unused[3];
            walk.offset = start;
            sound &= read_next_floats(in, &walk, i, range, false, unused, 3);
        }
    }
    return sound;
}

static bool is_index(double number, uint32_t count) {
    return number >= 0 && number < count && number == (uint32_t)number;
}

static void report_triangle(reader *in, const cJSON *triangle, uint32_t vertex_count) {
    if (!read_array_of(in, triangle, 3, "indices")) {
        return;
    }
    json_items walk = json_walk(&in->json, triangle);
    const cJSON *item = NULL;
    for (size_t i = 0; (item = json_next(&walk)); i++) {
        reader_enter_index(in, i);
        if (!cJSON_IsNumber(item)) {
            reader_wrong_type(in, item, "an index");
        } else if (item->valuedouble != floor(item->valuedouble)) {
            reader_fail(in, item, "an index must be a whole number");
        } else if (!is_index(item->valuedouble, vertex_count)) {
            reader_fail(in, item, "index %.10g is out of range: there are %u vertices, from 0",
                        item->valuedouble, in->geometry.point_count);
        }
        reader_leave(in);
    }
}

static bool read_triangles(reader *in, const cJSON *value) {
    uint32_t *indices = allocate_for(in, value, 1, "triangles", 3 * sizeof *indices);
    if (!indices) {
        return false;
    }
    uint32_t count = json_count(&in->json, value);
    uint32_t vertex_count = in->geometry.points ? in->geometry.point_count : UINT32_MAX;
    in->geometry.indices = indices;
    in->geometry.triangle_count = count;
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    for (uint32_t i = 0; i < count && !in->stopped; i++, indices += 3) {
        uint32_t start = walk.offset;
        double corners[3];
        bool plain = json_next_numbers(&walk, corners, 3);
        for (size_t k = 0; plain && k < 3; k++) {
            plain = is_index(corners[k], vertex_count);
            indices[k] = plain ? (uint32_t)corners[k] : 0;
        }
        if (!plain) {
            walk.offset = start;
            const cJSON *item = json_next(&walk);
            if (!item) {
                return reader_out_of_memory(in);
            }
            reader_enter_index(in, i);
            report_triangle(in, item, vertex_count);
            reader_leave(in);
            sound = false;
        }
    }
    return sound;
}

static bool count_triangles(reader *in, const cJSON *value, uint64_t count) {
    if (in->triangle_count + count > SCENE_MAX_TRIANGLES) {
        reader_fail(in, value, "the scene passes the limit of 20 million triangles");
        in->stopped = true;
    }
    return !in->stopped;
}

static uint32_t count_columns(reader *in, const cJSON *value) {
    json_items walk = json_walk(&in->json, value);
    const cJSON *first = cJSON_IsArray(value) ? json_next(&walk) : NULL;
    return cJSON_IsArray(first) ? json_count(&in->json, first) : 0;
}

static bool read_rows(reader *in, const cJSON *value, uint32_t rows, uint32_t columns, float *out) {
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    for (size_t row = 0; row < rows && !in->stopped; row++) {
        sound &=
            read_next_floats(in, &walk, row, &coordinate_range, true, out + row * columns, columns);
    }
    return sound;
}

bool read_patch(reader *in, const cJSON *value, phys_height_patch *out) {
    uint32_t columns = count_columns(in, value);
    if (columns == 0) {
        return reader_fail(in, value, "expected an array of rows of heights");
    }
    uint32_t rows = json_count(&in->json, value);
    if ((uint64_t)rows * columns > SCENE_MAX_VALUES) { // Most rows must then be short.
        return reader_fail(in, value, "expected rows of equal length");
    }
    float *heights = arena_array(&in->scene->arena, (size_t)rows * columns, sizeof *heights);
    if (!heights) {
        return reader_out_of_memory(in);
    }
    *out = (phys_height_patch){heights, out->first_row, out->first_column, rows, columns};
    return read_rows(in, value, rows, columns, heights);
}

static bool read_heights(reader *in, const cJSON *value) {
    uint32_t columns = count_columns(in, value);
    uint32_t rows = columns > 0 ? json_count(&in->json, value) : 0;
    if (rows < 2 || columns < 2) {
        return reader_fail(in, value, "expected an array of at least 2 rows of at least 2 heights");
    }
    if (!count_triangles(in, value, 2 * (uint64_t)(rows - 1) * (columns - 1))) {
        return false;
    }
    float *heights = allocate_for(in, value, 2, "rows", columns * sizeof *heights);
    if (!heights) {
        return false;
    }
    in->geometry.heights = heights;
    in->geometry.rows = rows;
    in->geometry.columns = columns;
    return read_rows(in, value, rows, columns, heights);
}

// Whether a radius may be 0 is known only once the whole shape is read.
static bool read_radius(reader *in, const cJSON *value, float *out) {
    bool zero = cJSON_IsNumber(value) && value->valuedouble == 0;
    return read_float(in, value, zero ? &distance_range : &length_range, out);
}

static bool read_data(reader *in, const cJSON *value, key_kind kind, scene_shape *out) {
    switch (kind) {
    case KEY_SCALE: return read_scale(in, value, &out->scale);
    case KEY_POINTS: return read_points(in, value, out);
    case KEY_TRIANGLES: return read_triangles(in, value);
    case KEY_HEIGHTS: return read_heights(in, value);
    case KEY_RADIUS: return read_radius(in, value, &out->radius);
    case KEY_RADIUS_TOP:
        out->tapered = true;
        return read_float(in, value, &distance_range, &out->radius_top);
    case KEY_MATERIALS: return read_materials(in, value);
    case KEY_TRIANGLE_MATERIALS: return read_triangle_materials(in, value);
    case KEY_CELL: return read_floats(in, value, &length_range, false, in->geometry.cell, 2);
    default:
        in->geometry_file = cJSON_IsString(value) ? value : NULL;
        return in->geometry_file || reader_wrong_type(in, value, "a path");
    }
}

bool read_shape_key(reader *in, const cJSON *value, key_kind kind, scene_shape *out) {
    bool sound = read_data(in, value, kind, out);
    in->geometry_faulty |= !sound;
    return sound;
}

static phys_vec3 reach_of(const scene_geometry *data) {
    phys_vec3 reach = {0, 0, 0};
    if (data->type == PHYS_SHAPE_HEIGHTFIELD) {
        reach.x = data->cell[0] * (float)(data->columns - 1);
        reach.z = data->cell[1] * (float)(data->rows - 1);
    }
    for (const phys_vec3 *point = data->points;
         data->points && point < data->points + data->point_count; point++) {
        reach.x = fabsf(point->x) > reach.x ? fabsf(point->x) : reach.x;
        reach.y = fabsf(point->y) > reach.y ? fabsf(point->y) : reach.y;
        reach.z = fabsf(point->z) > reach.z ? fabsf(point->z) : reach.z;
    }
    return reach;
}

static phys_vec3 scaled(phys_vec3 vector, float factor) {
    return (phys_vec3){vector.x * factor, vector.y * factor, vector.z * factor};
}

// The library limits points before they are scaled. Moving a power of two from them to the scale
// changes no digit of the result.
static float change_unit(scene_geometry *data, phys_vec3 reach) {
    float unit = 1;
    while (reach.x > PHYS_MAX_LENGTH * unit || reach.y > PHYS_MAX_LENGTH * unit ||
           reach.z > PHYS_MAX_LENGTH * unit) {
        unit *= 2;
    }
    for (uint32_t i = 0; unit > 1 && i < data->point_count; i++) {
        ((phys_vec3 *)data->points)[i] = scaled(data->points[i], 1 / unit);
    }
    data->scale = scaled(data->scale, data->type == PHYS_SHAPE_HULL ? unit : 1);
    return unit;
}

// Moves the geometry in hand into the scene, and queues it for building if it is new.
static bool keep_geometry(reader *in, const cJSON *object, known_geometry *out) {
    if (!check_materials(in, object)) {
        return false;
    }
    bool is_new = false;
    out->reach = reach_of(&in->geometry);
    out->unit = in->geometry.points ? change_unit(&in->geometry, out->reach) : 1;
    out->geometry = geometry_intern(in->scene, &in->geometry, &is_new);
    if (!out->geometry || !is_new) {
        return out->geometry || reader_out_of_memory(in);
    }
    const scene_geometry *data = out->geometry;
    uint64_t triangles = scene_geometry_triangles(data);
    if (!count_triangles(in, object, triangles)) {
        return false;
    }
    in->triangle_count += triangles;
    const char *key = data->type == PHYS_SHAPE_HULL ? "points" : "triangles";
    key = in->geometry_file ? "file" : data->heights ? "heights" : key;
    pending_geometry unbuilt = {reader_place_of_key(in, object, key), out->geometry};
    return ARRAY_PUSH(in->unbuilt, unbuilt) || reader_out_of_memory(in);
}

// A file is read once for all the shapes that use it in the same way. One that fails, fails once.
static bool keep_file(reader *in, const cJSON *object, known_geometry *out) {
    phys_vec3 scale = in->geometry.scale;
    const char *path = reader_path_of(in, in->geometry_file);
    const scene_geometry *data = &in->geometry;
    uint64_t surface = hash_bytes(data->material_count, data->materials,
                                  data->material_count * sizeof(phys_material));
    surface = hash_bytes(surface, data->triangle_materials,
                         in->triangle_material_count * sizeof(uint32_t));
    text_format(&in->scratch, "%d %a %a %a %llx %s", (int)data->type, scale.x, scale.y, scale.z,
                (unsigned long long)surface, path);
    const char *key = arena_string(&in->memory, text_string(&in->scratch));
    text_truncate(&in->scratch, 0);
    uint32_t next = (uint32_t)in->loaded.count;
    const uint32_t *index =
        key && ARRAY_RESERVE(in->loaded, next + 1) ? string_map_add(&in->files, key, next) : NULL;
    if (!index) {
        return reader_out_of_memory(in);
    }
    if (*index == next) {
        reader_enter(in, in->geometry_file->string);
        bool read = read_mesh_file(in);
        reader_leave(in);
        bool kept = read && keep_geometry(in, object, out);
        in->loaded.items[in->loaded.count++] = kept ? *out : (known_geometry){0};
    }
    *out = in->loaded.items[*index];
    return out->geometry != NULL;
}

static bool attach_geometry(reader *in, const cJSON *object, scene_shape *out) {
    static const phys_vec3 unscaled = {1, 1, 1};
    phys_vec3 scale = out->scale;
    scene_geometry *data = &in->geometry;
    data->type = out->type;
    data->scale = out->type == PHYS_SHAPE_HULL ? scale : unscaled;
    out->scale = out->type == PHYS_SHAPE_HULL ? unscaled : scale;
    if (data->cell[0] == 0) {
        data->cell[0] = data->cell[1] = 1;
    }
    known_geometry known = {0};
    if (!(in->geometry_file ? keep_file(in, object, &known) : keep_geometry(in, object, &known))) {
        return false;
    }
    out->geometry = known.geometry;
    out->scale = scaled(out->scale, out->type == PHYS_SHAPE_HULL ? 1 : known.unit);
    bool within = known.reach.x * fabsf(scale.x) <= PHYS_MAX_LENGTH &&
                  known.reach.y * fabsf(scale.y) <= PHYS_MAX_LENGTH &&
                  known.reach.z * fabsf(scale.z) <= PHYS_MAX_LENGTH;
    return within ||
           reader_fail_key(in, object, out->type == PHYS_SHAPE_HEIGHTFIELD ? "cell" : "scale",
                           "the shape passes the limit of 1000000 on coordinates");
}

bool finish_shape(reader *in, const cJSON *object, bool sound, scene_shape *out) {
    const scene_geometry *data = &in->geometry;
    bool whole =
        !in->geometry_faulty &&
        (in->geometry_file
             ? !data->points && !data->indices
             : data->heights || (data->points && (out->type == PHYS_SHAPE_HULL || data->indices)));
    if (whole && !in->stopped) {
        sound &= attach_geometry(in, object, out);
    }
    if (out->radius == 0 && !(out->tapered && out->radius_top > 0)) {
        sound = reader_fail_key(in, object, "radius", "must be positive, not 0");
    }
    in->triangle_material_count = 0;
    geometry_free_arrays(&in->geometry);
    in->geometry = (scene_geometry){0};
    in->geometry_file = NULL;
    in->geometry_faulty = false;
    return sound;
}

bool must_be_closed(const scene_collider *collider, const scene_body *body) {
    return collider->shape.type >= PHYS_SHAPE_MESH && collider->shape.geometry &&
           !collider->trigger && (body->density > 0 || collider->density > 0);
}

bool require_closed(reader *in, place at, const scene_shape *mesh) {
    pending_geometry solid = {at, (scene_geometry *)mesh->geometry};
    return ARRAY_PUSH(in->weighed, solid) || reader_out_of_memory(in);
}

void build_geometry(reader *in) {
    for (size_t i = 0; i < in->unbuilt.count && !in->stopped; i++) {
        pending_geometry next = in->unbuilt.items[i];
        phys_status status = geometry_build(next.geometry);
        if (status == PHYS_ERROR_MEMORY) {
            reader_out_of_memory(in);
        } else if (status == PHYS_ERROR_DEGENERATE && next.geometry->type == PHYS_SHAPE_HULL) {
            reader_fail_at(in, next.at, "the hull is flat: its points span no volume");
        } else if (status == PHYS_ERROR_DEGENERATE) {
            reader_fail_at(in, next.at,
                           next.geometry->heights ? SCENE_NO_CELL : "no triangle has any area");
        } else if (status != PHYS_OK) {
            reader_fail_at(in, next.at, "the shape cannot be built: %s", phys_status_text(status));
        }
    }
    for (size_t i = 0; i < in->weighed.count && !in->stopped; i++) {
        pending_geometry next = in->weighed.items[i];
        if (next.geometry->mesh && !phys_mesh_is_closed(next.geometry->mesh)) {
            reader_fail_at(in, next.at, SCENE_OPEN_MESH);
        }
    }
}
