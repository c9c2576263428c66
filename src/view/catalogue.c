#include "view/catalogue.h"

#include <math.h>

#include "scene/scene.h"
#include "view/terrain.h"

// Vertices are stored in this many parts of their surface's largest coordinate.
enum { SURFACE_PARTS = 1 << 22 };

// Of a mesh's triangles that move as a conveyor does, about this many are marked.
enum { MOST_BELTS = 32 };

#define NO_SURFACE UINT32_MAX

static float extent_of(const phys_mesh_def *surface) {
    float reach = 0;
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        phys_vec3 vertex = surface->vertices[i];
        const float sizes[] = {fabsf(vertex.x), fabsf(vertex.y), fabsf(vertex.z)};
        for (int k = 0; k < 3; k++) {
            reach = sizes[k] > reach ? sizes[k] : reach;
        }
    }
    return reach;
}

static void add_surface(catalogue *all, const phys_mesh_def *surface) {
    double parts = SURFACE_PARTS / (double)extent_of(surface);
    text *row = table_add(&all->surfaces);
    text_format(row, "[%u,%u,", surface->vertex_count, surface->triangle_count);
    text_add_double(row, parts);
    text_add_char(row, ']');

    bit_channel channels[3] = {0}, index_channel = 0;
    int64_t last[3] = {0};
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        int64_t vertex[3];
        bits_round_vector(vertex, surface->vertices[i], parts);
        bits_add_offset(&all->triangles, channels, vertex, last);
        memcpy(last, vertex, sizeof last);
    }
    for (size_t i = 0; i < 3 * (size_t)surface->triangle_count; i++) {
        int64_t before = i < 3 ? 0 : surface->indices[i - 3];
        bits_add_signed(&all->triangles, &index_channel, surface->indices[i] - before);
    }
}

// Where the surface of a hull or a mesh is noted. It lasts until the next call, and is null if
// memory has run out.
static uint32_t *surface_at(catalogue *all, const phys_shape *shape) {
    text_truncate(&all->shape_row, 0);
    text_format(&all->shape_row, "%p",
                shape->type == PHYS_SHAPE_HULL ? (const void *)shape->hull
                                               : (const void *)shape->mesh.data);
    uint32_t place = table_share(&all->addresses, &all->shape_row);
    if (place >= all->surfaces_met.count &&
        (place > all->surfaces_met.count || !ARRAY_PUSH(all->surfaces_met, NO_SURFACE))) {
        all->surfaces.rows.failed = true;
        return NULL;
    }
    return &all->surfaces_met.items[place];
}

static bool is_grid(const phys_shape *shape) {
    return shape->type == PHYS_SHAPE_HEIGHTFIELD &&
           phys_heightfield_source(shape->mesh.data).heights != NULL;
}

static uint32_t find_surface(catalogue *all, const phys_shape *shape) {
    uint32_t *place = surface_at(all, shape);
    if (!place || *place != NO_SURFACE) {
        return place ? *place : 0;
    }
    *place = all->surfaces.count;
    if (is_grid(shape)) {
        terrain_write(shape->mesh.data, NULL, 0, table_add(&all->surfaces), &all->triangles);
    } else {
        phys_mesh_def surface = shape->type == PHYS_SHAPE_HULL ? phys_hull_surface(shape->hull)
                                                               : phys_mesh_source(shape->mesh.data);
        add_surface(all, &surface);
    }
    return *place;
}

void catalogue_change(catalogue *all, const phys_shape *before, const phys_shape *after) {
    if (!is_grid(after) || (is_grid(before) && before->mesh.data == after->mesh.data)) {
        return;
    }
    uint32_t base = is_grid(before) ? find_surface(all, before) : 0;
    uint32_t *place = surface_at(all, after);
    if (place) {
        *place = all->surfaces.count;
        terrain_write(after->mesh.data, is_grid(before) ? before->mesh.data : NULL, base,
                      table_add(&all->surfaces), &all->triangles);
    }
}

static phys_vec3 size_of(const phys_shape *shape) {
    switch (shape->type) {
    case PHYS_SHAPE_BOX: return shape->half_extents;
    case PHYS_SHAPE_HULL: return (phys_vec3){1, 1, 1};
    case PHYS_SHAPE_MESH:
    case PHYS_SHAPE_HEIGHTFIELD: return shape->mesh.scale;
    default:
        return (phys_vec3){shape->round.radius, shape->round.half_height,
                           phys_shape_radius_top(shape)};
    }
}

uint32_t catalogue_shape(catalogue *all, const phys_shape *shape) {
    uint32_t surface = shape->type >= PHYS_SHAPE_HULL ? find_surface(all, shape) : 0;
    text *row = &all->shape_row;
    text_truncate(row, 0);
    text_format(row, "[\"%s\",%u", scene_shape_name(shape->type), surface);
    row_add_vector(row, size_of(shape));
    text_add_char(row, ']');
    return table_share(&all->shapes, row);
}

static bool is_zero(phys_vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }

static bool is_belt(const phys_mesh_def *mesh, size_t triangle) {
    const uint32_t *corners = &mesh->indices[3 * triangle];
    uint32_t material = mesh->triangle_materials ? mesh->triangle_materials[triangle] : 0;
    return corners[0] != corners[1] && !is_zero(mesh->materials[material].surface_velocity);
}

// A velocity and a point, before scaling, for an even sample of the triangles that convey.
static void add_belts(text *row, const phys_mesh_def *mesh) {
    size_t total = 0, met = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        total += is_belt(mesh, i);
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        if (!is_belt(mesh, i) || met++ % (total / MOST_BELTS + 1) != 0) {
            continue;
        }
        const uint32_t *corners = &mesh->indices[3 * i];
        phys_vec3 a = mesh->vertices[corners[0]], b = mesh->vertices[corners[1]],
                  c = mesh->vertices[corners[2]];
        uint32_t material = mesh->triangle_materials ? mesh->triangle_materials[i] : 0;
        text_add(row, ",[\"conveyor\"");
        row_add_vector(row, mesh->materials[material].surface_velocity);
        row_add_vector(
            row, (phys_vec3){(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3, (a.z + b.z + c.z) / 3});
        text_add_char(row, ']');
    }
}

static void add_direction(text *row, const char *kind, phys_vec3 direction) {
    if (!is_zero(direction)) {
        text_format(row, ",[\"%s\"", kind);
        row_add_vector(row, direction);
        text_add_char(row, ']');
    }
}

// Continues a collider's row with what arrows show of it.
static void add_directions(text *row, const phys_collider_def *def) {
    if (def->trigger) {
        add_direction(row, "flow", def->fluid.velocity);
        return;
    }
    add_direction(row, "oneWay", def->one_way);
    phys_mesh_def mesh = def->shape.type > PHYS_SHAPE_HULL ? phys_mesh_source(def->shape.mesh.data)
                                                           : (phys_mesh_def){0};
    if (mesh.material_count > 0) {
        add_belts(row, &mesh);
    } else {
        add_direction(row, "conveyor", def->surface_velocity);
    }
}

uint32_t catalogue_model(catalogue *all, const phys_world *world, phys_body_id body) {
    text *row = &all->model_row;
    uint32_t count = phys_body_colliders(world, body, NULL, 0);
    if (!ARRAY_RESERVE(all->colliders, count)) {
        all->models.rows.failed = true;
        return 0;
    }
    phys_body_colliders(world, body, all->colliders.items, count);
    text_truncate(row, 0);
    text_add_char(row, '[');
    for (uint32_t i = 0; i < count; i++) {
        phys_collider_def def = phys_collider_def_default();
        phys_collider_get_def(world, all->colliders.items[i], &def);
        bool is_fluid = def.trigger && (def.fluid.density > 0 || def.fluid.drag > 0);
        text_format(row, "%s[%u,%d", i > 0 ? "," : "", catalogue_shape(all, &def.shape),
                    def.trigger + is_fluid);
        row_add_vector(row, def.offset);
        row_add_rotation(row, def.rotation);
        add_directions(row, &def);
        text_add_char(row, ']');
    }
    text_add_char(row, ']');
    return table_share(&all->models, row);
}

void catalogue_write(catalogue *all, text *json) {
    json->failed |= all->addresses.rows.failed;
    table_write(&all->surfaces, "surfaces", json);
    table_write(&all->shapes, "shapes", json);
    table_write(&all->models, "models", json);
    text_add(json, "\"triangles\":");
    bits_write(&all->triangles, json);
    text_add(json, ",\n");
}

void catalogue_free(catalogue *all) {
    table_free(&all->surfaces);
    table_free(&all->shapes);
    table_free(&all->models);
    table_free(&all->addresses);
    free(all->surfaces_met.items);
    text_free(&all->triangles.bytes);
    free(all->colliders.items);
    text_free(&all->shape_row);
    text_free(&all->model_row);
}
