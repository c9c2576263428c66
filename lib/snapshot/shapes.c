#include "snapshot/shapes.h"

#include "shape/mesh.h"

typedef ARRAY(phys_vec3) point_array;

// What a mesh's definition borrows while it is read.
typedef struct mesh_parts {
    point_array points;
    ARRAY(float) heights;
    ARRAY(phys_material) materials;
    phys_index_array indices, triangle_materials;
} mesh_parts;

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

// A count of triangles, and `each` indices for each.
static void read_indices(phys_reader *reader, phys_heap *heap, size_t each,
                         phys_index_array *indices) {
    uint32_t count = phys_read_count(reader, each * sizeof(uint32_t));
    if (reader_allocated(reader, ARRAY_RESET(heap, *indices, each * count))) {
        phys_read_scalars(reader, SCALAR_U32, indices->items, indices->count);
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

static void write_materials(phys_writer *writer, const phys_mesh_def *def) {
    write_u32(writer, def->material_count);
    for (uint32_t i = 0; i < def->material_count; i++) {
        phys_write_record(writer, RECORD_MATERIAL, &def->materials[i]);
    }
    uint32_t indices = def->triangle_materials ? def->triangle_count : 0;
    write_u32(writer, indices);
    phys_write_scalars(writer, SCALAR_U32, def->triangle_materials, indices);
}

static void read_materials(phys_reader *reader, phys_heap *heap, size_t triangles,
                           mesh_parts *parts) {
    if (!reader_knows(reader, RECORD_MATERIAL)) {
        return;
    }
    uint32_t count = phys_read_count(reader, phys_record_size(reader, RECORD_MATERIAL));
    reader_allocated(reader, ARRAY_RESERVE(heap, parts->materials, count));
    for (; count > 0 && reader_is_sound(reader); count--) {
        phys_material material = phys_material_default();
        phys_read_record(reader, RECORD_MATERIAL, &material);
        ARRAY_APPEND(parts->materials, material);
    }
    phys_index_array *indices = &parts->triangle_materials;
    read_indices(reader, heap, 1, indices);
    reader_expect(reader, indices->count == 0 || indices->count == triangles);
}

// A heightfield is written as its grid. One from an early snapshot has none, and is its triangles.
static void write_mesh(phys_writer *writer, const phys_mesh *mesh) {
    phys_mesh_def def = phys_mesh_source(mesh);
    phys_heightfield_def grid = phys_heightfield_source(mesh);
    if (mesh->is_heightfield) {
        phys_write_record(writer, RECORD_GRID, &grid);
    }
    if (grid.heights) {
        phys_write_scalars(writer, SCALAR_FLOAT, grid.heights, (size_t)grid.rows * grid.columns);
    } else {
        write_points(writer, def.vertices, def.vertex_count);
        write_u32(writer, def.triangle_count);
        phys_write_scalars(writer, SCALAR_U32, def.indices, 3 * (size_t)def.triangle_count);
    }
    write_materials(writer, &def);
}

static phys_mesh *read_grid(phys_reader *reader, phys_heap *heap, phys_heightfield_def def,
                            mesh_parts *parts) {
    uint64_t count = (uint64_t)def.rows * def.columns;
    if (!reader_expect(reader, count > 0 && count <= reader->left / sizeof(float)) ||
        !reader_allocated(reader, ARRAY_RESET(heap, parts->heights, (size_t)count))) {
        return NULL;
    }
    phys_read_scalars(reader, SCALAR_FLOAT, parts->heights.items, parts->heights.count);
    read_materials(reader, heap, 2 * (size_t)(def.rows - 1) * (def.columns - 1), parts);
    def.heights = parts->heights.items;
    def.materials = parts->materials.items;
    def.material_count = parts->materials.count;
    def.triangle_materials = parts->triangle_materials.items;
    def.allocator = heap->allocator;
    phys_mesh *mesh = NULL;
    if (reader_is_sound(reader)) {
        reader_made(reader, phys_heightfield_create(&def, &mesh));
    }
    return mesh;
}

static phys_mesh *read_triangles(phys_reader *reader, phys_heap *heap, mesh_parts *parts) {
    read_points(reader, heap, &parts->points);
    read_indices(reader, heap, 3, &parts->indices);
    read_materials(reader, heap, parts->indices.count / 3, parts);
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = parts->points.items;
    def.vertex_count = parts->points.count;
    def.indices = parts->indices.items;
    def.triangle_count = parts->indices.count / 3;
    def.materials = parts->materials.items;
    def.material_count = parts->materials.count;
    def.triangle_materials = parts->triangle_materials.items;
    def.allocator = heap->allocator;
    phys_mesh *mesh = NULL;
    if (reader_is_sound(reader)) {
        reader_made(reader, phys_mesh_create(&def, &mesh));
    }
    return mesh;
}

static phys_mesh *read_mesh(phys_reader *reader, phys_heap *heap, bool is_heightfield) {
    phys_heightfield_def grid = phys_heightfield_def_default();
    if (is_heightfield) {
        phys_read_record(reader, RECORD_GRID, &grid);
    }
    mesh_parts parts = {0};
    phys_mesh *mesh = grid.rows > 0 ? read_grid(reader, heap, grid, &parts)
                                    : read_triangles(reader, heap, &parts);
    if (mesh) {
        mesh->is_heightfield = is_heightfield;
    }
    ARRAY_FREE(heap, parts.points);
    ARRAY_FREE(heap, parts.heights);
    ARRAY_FREE(heap, parts.materials);
    ARRAY_FREE(heap, parts.indices);
    ARRAY_FREE(heap, parts.triangle_materials);
    return mesh;
}

void phys_write_shape(phys_writer *writer, const phys_shape *shape, uint32_t lender) {
    write_u32(writer, shape->type);
    if (shape->type == PHYS_SHAPE_BOX) {
        phys_write_scalars(writer, SCALAR_FLOAT, &shape->half_extents, 3);
    } else if (!shape_data(shape)) {
        phys_write_scalars(writer, SCALAR_FLOAT, &shape->round, 2);
        phys_write_record(writer, RECORD_TAPER, &shape->round);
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
        phys_read_record(reader, RECORD_TAPER, &shape.round);
    } else {
        shape = read_shared(reader, world, shape.type);
    }
    return shape;
}
