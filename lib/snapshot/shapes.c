#include "snapshot/shapes.h"

#include "shape/mesh.h"

typedef ARRAY(phys_vec3) point_array;

static void write_points(phys_writer *writer, const phys_vec3 *points, uint32_t count) {
    write_u32(writer, count);
    phys_write_scalars(writer, SCALAR_FLOAT, points, 3 * (size_t)count);
}

static void read_points(phys_reader *reader, phys_heap *heap, point_array *points) {
    uint32_t count = phys_read_count(reader, sizeof(phys_vec3));
    if (reader_allocated(reader, ARRAY_RESET(heap, *points, count))) {
        phys_read_scalars(reader, SCALAR_FLOAT, points->items, 3 * (size_t)count);
    }
}

static void write_hull(phys_writer *writer, const phys_hull *hull) {
    phys_hull_def def = phys_hull_source(hull);
    phys_write_scalars(writer, SCALAR_FLOAT, &def.scale, 3);
    write_points(writer, def.points, def.point_count);
}

static phys_hull *read_hull(phys_reader *reader, phys_heap *heap) {
    phys_hull_def def = phys_hull_def_default();
    point_array points = {0};
    phys_hull *hull = NULL;
    phys_read_scalars(reader, SCALAR_FLOAT, &def.scale, 3);
    read_points(reader, heap, &points);
    def.points = points.items;
    def.point_count = points.count;
    def.allocator = heap->allocator;
    if (reader_is_sound(reader)) {
        reader_made(reader, phys_hull_create(&def, &hull));
    }
    ARRAY_FREE(heap, points);
    return hull;
}

static void write_mesh(phys_writer *writer, const phys_mesh *mesh) {
    phys_mesh_def def = phys_mesh_source(mesh);
    write_points(writer, def.vertices, def.vertex_count);
    write_u32(writer, def.triangle_count);
    phys_write_scalars(writer, SCALAR_U32, def.indices, 3 * (size_t)def.triangle_count);
}

static phys_mesh *read_mesh(phys_reader *reader, phys_heap *heap, bool is_heightfield) {
    phys_mesh_def def = phys_mesh_def_default();
    point_array points = {0};
    phys_index_array indices = {0};
    phys_mesh *mesh = NULL;
    read_points(reader, heap, &points);
    def.triangle_count = phys_read_count(reader, 3 * sizeof(uint32_t));
    if (reader_allocated(reader, ARRAY_RESET(heap, indices, 3 * (size_t)def.triangle_count))) {
        phys_read_scalars(reader, SCALAR_U32, indices.items, indices.count);
    }
    def.vertices = points.items;
    def.vertex_count = points.count;
    def.indices = indices.items;
    def.allocator = heap->allocator;
    if (reader_is_sound(reader) && reader_made(reader, phys_mesh_create(&def, &mesh))) {
        mesh->is_heightfield = is_heightfield;
    }
    ARRAY_FREE(heap, points);
    ARRAY_FREE(heap, indices);
    return mesh;
}

void phys_write_shape(phys_writer *writer, const phys_shape *shape, uint32_t lender) {
    write_u32(writer, shape->type);
    if (shape->type == PHYS_SHAPE_BOX) {
        phys_write_scalars(writer, SCALAR_FLOAT, &shape->half_extents, 3);
    } else if (!shape_data(shape)) {
        phys_write_scalars(writer, SCALAR_FLOAT, &shape->round, 2);
    } else if (shape->type == PHYS_SHAPE_HULL) {
        write_u32(writer, lender);
        if (lender == PHYS_NONE) {
            write_hull(writer, shape->hull);
        }
    } else {
        write_u32(writer, lender);
        if (lender == PHYS_NONE) {
            write_mesh(writer, shape->mesh.data);
        }
        phys_write_scalars(writer, SCALAR_FLOAT, &shape->mesh.scale, 3);
    }
}

// A collider that has not been read yet has a sphere, so it cannot lend.
static phys_shape read_shared(phys_reader *reader, phys_world *world, phys_shape_type type) {
    uint32_t lender = read_u32(reader);
    phys_shape shape = {.type = type};
    if (lender == PHYS_NONE && type == PHYS_SHAPE_HULL) {
        shape.hull = read_hull(reader, &world->heap);
    } else if (lender == PHYS_NONE) {
        shape.mesh.data = read_mesh(reader, &world->heap, type == PHYS_SHAPE_HEIGHTFIELD);
    } else if (reader_expect(reader, lender < world->colliders.count &&
                                         collider_at(world, lender)->shape.type == type)) {
        shape = collider_at(world, lender)->shape;
        phys_shape_retain(&shape);
    }
    if (!reader_is_sound(reader)) {
        return (phys_shape){0};
    }
    if (type != PHYS_SHAPE_HULL) {
        phys_read_scalars(reader, SCALAR_FLOAT, &shape.mesh.scale, 3);
    }
    return shape;
}

phys_shape phys_read_shape(phys_reader *reader, phys_world *world) {
    uint32_t type = read_u32(reader);
    if (!reader_expect(reader, type <= PHYS_SHAPE_HEIGHTFIELD)) {
        return (phys_shape){0};
    }
    phys_shape shape = {.type = (phys_shape_type)type};
    if (type == PHYS_SHAPE_BOX) {
        phys_read_scalars(reader, SCALAR_FLOAT, &shape.half_extents, 3);
    } else if (type < PHYS_SHAPE_HULL) {
        phys_read_scalars(reader, SCALAR_FLOAT, &shape.round, 2);
    } else {
        shape = read_shared(reader, world, shape.type);
    }
    return shape;
}
