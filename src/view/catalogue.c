#include "view/catalogue.h"

#include <math.h>

#include "scene/scene.h"

// Vertices are stored in this many parts of their surface's largest coordinate.
enum { SURFACE_PARTS = 1 << 22 };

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

static uint32_t find_surface(catalogue *all, const phys_shape *shape) {
    bool is_hull = shape->type == PHYS_SHAPE_HULL;
    text_truncate(&all->shape_row, 0);
    text_format(&all->shape_row, "%p",
                is_hull ? (const void *)shape->hull : (const void *)shape->mesh.data);
    uint32_t place = table_share(&all->addresses, &all->shape_row);
    if (place == all->surfaces.count) {
        phys_mesh_def surface =
            is_hull ? phys_hull_surface(shape->hull) : phys_mesh_source(shape->mesh.data);
        add_surface(all, &surface);
    }
    return place;
}

static phys_vec3 size_of(const phys_shape *shape) {
    switch (shape->type) {
    case PHYS_SHAPE_BOX: return shape->half_extents;
    case PHYS_SHAPE_HULL: return (phys_vec3){1, 1, 1};
    case PHYS_SHAPE_MESH:
    case PHYS_SHAPE_HEIGHTFIELD: return shape->mesh.scale;
    default: return (phys_vec3){shape->round.radius, shape->round.half_height, shape->round.radius};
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
        text_format(row, "%s[%u,%d", i > 0 ? "," : "", catalogue_shape(all, &def.shape),
                    def.trigger);
        row_add_vector(row, def.offset);
        row_add_rotation(row, def.rotation);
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
    text_free(&all->triangles.bytes);
    free(all->colliders.items);
    text_free(&all->shape_row);
    text_free(&all->model_row);
}
