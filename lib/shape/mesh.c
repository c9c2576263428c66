#include "base/definition.h"
#include "base/float_mode.h"
#include "shape/mesh_build.h"
#include "tree/build.h"

// So that three indices a triangle, and eight slots a node, can be counted in 32 bits.
enum { MOST_TRIANGLES = 1 << 28 };

static bool is_valid_mesh(const phys_mesh_def *def) {
    if (!allocator_is_valid(def->allocator) || def->triangle_count > MOST_TRIANGLES ||
        (def->vertex_count > 0 && !def->vertices) || (def->triangle_count > 0 && !def->indices)) {
        return false;
    }
    for (uint32_t i = 0; i < def->vertex_count; i++) {
        if (!vec3_is_within(def->vertices[i], PHYS_MAX_LENGTH)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < 3 * def->triangle_count; i++) {
        if (def->indices[i] >= def->vertex_count) {
            return false;
        }
    }
    return true;
}

static bool build_tree(phys_mesh *mesh) {
    phys_tree_builder builder = {0};
    bool has_room = phys_tree_builder_begin(&mesh->heap, &builder, mesh->triangle_count);
    if (has_room) {
        const phys_mesh_shape unscaled = {mesh, {1, 1, 1}};
        mesh->bounds = AABB_EMPTY;
        for (uint32_t i = 0; i < mesh->triangle_count; i++) {
            phys_mesh_triangle triangle = mesh_triangle(&unscaled, i);
            phys_aabb box = {triangle.points[0], triangle.points[0]};
            box = aabb_include(aabb_include(box, triangle.points[1]), triangle.points[2]);
            mesh->bounds = aabb_union(mesh->bounds, box);
            tree_builder_add(&builder, i, box);
        }
        phys_tree_builder_plan(&builder);
        has_room = ARRAY_RESERVE(&mesh->heap, mesh->tree, builder.node_count);
    }
    if (has_room) {
        phys_tree_builder_finish(&builder, &mesh->tree);
    }
    phys_tree_builder_free(&mesh->heap, &builder);
    return has_room;
}

static phys_status build(phys_mesh *mesh, const phys_mesh_def *def) {
    if (!phys_mesh_weld(mesh, def)) {
        return PHYS_ERROR_MEMORY;
    }
    if (mesh->triangle_count == 0) {
        return PHYS_ERROR_DEGENERATE;
    }
    bool has_room = true;
    for (uint32_t before = 0; has_room && before != mesh->triangle_count;) {
        before = mesh->triangle_count;
        has_room = build_tree(mesh) && phys_mesh_connect(mesh);
    }
    return has_room && phys_mesh_measure(mesh) ? PHYS_OK : PHYS_ERROR_MEMORY;
}

static void destroy(phys_mesh *mesh) {
    ARRAY_FREE(&mesh->heap, mesh->vertices);
    ARRAY_FREE(&mesh->heap, mesh->indices);
    ARRAY_FREE(&mesh->heap, mesh->opposite);
    ARRAY_FREE(&mesh->heap, mesh->tree);
    ARRAY_FREE(&mesh->heap, mesh->moments);
    phys_heap heap = {.allocator = mesh->heap.allocator, .bytes = sizeof *mesh};
    phys_heap_release(&heap, mesh, sizeof *mesh);
}

phys_status phys_mesh_create(const phys_mesh_def *def, phys_mesh **out) {
    FLOAT_MODE_SCOPE;
    phys_status status = DEFINITION_STATUS(def);
    if (status != PHYS_OK) {
        return status;
    }
    if (!out || !is_valid_mesh(def)) {
        return PHYS_ERROR_INVALID;
    }
    if (def->triangle_count == 0) {
        return PHYS_ERROR_DEGENERATE;
    }
    phys_heap heap = {.allocator = def->allocator};
    phys_mesh *mesh = phys_heap_allocate(&heap, sizeof *mesh);
    if (!mesh) {
        return PHYS_ERROR_MEMORY;
    }
    *mesh = (phys_mesh){.heap = {.allocator = def->allocator}, .references = 1};
    status = build(mesh, def);
    if (status == PHYS_OK) {
        *out = mesh;
    } else {
        destroy(mesh);
    }
    return status;
}

static bool is_valid_cell(float size) { return size > 0 && size <= PHYS_MAX_LENGTH; }

// The heights and the extent are checked later, as vertices.
static bool is_valid_heightfield(const phys_heightfield_def *def) {
    return allocator_is_valid(def->allocator) && def->heights && def->rows >= 2 &&
           def->columns >= 2 &&
           (uint64_t)(def->rows - 1) * (def->columns - 1) <= MOST_TRIANGLES / 2 &&
           is_valid_cell(def->cell_x) && is_valid_cell(def->cell_z);
}

static void triangulate_grid(const phys_heightfield_def *def, phys_vec3 *vertices,
                             uint32_t *indices) {
    for (uint32_t row = 0; row < def->rows; row++) {
        for (uint32_t column = 0; column < def->columns; column++) {
            uint32_t here = row * def->columns + column, below = here + def->columns;
            vertices[here] = vec3_make((float)column * def->cell_x, def->heights[here],
                                       (float)row * def->cell_z);
            if (row + 1 < def->rows && column + 1 < def->columns) {
                const uint32_t cell[6] = {here, below, below + 1, here, below + 1, here + 1};
                memcpy(indices, cell, sizeof cell);
                indices += 6;
            }
        }
    }
}

phys_status phys_heightfield_create(const phys_heightfield_def *def, phys_mesh **out) {
    FLOAT_MODE_SCOPE;
    phys_status status = DEFINITION_STATUS(def);
    if (status != PHYS_OK) {
        return status;
    }
    if (!out || !is_valid_heightfield(def)) {
        return PHYS_ERROR_INVALID;
    }
    phys_mesh_def grid = phys_mesh_def_default();
    grid.allocator = def->allocator;
    grid.vertex_count = def->rows * def->columns;
    grid.triangle_count = 2 * (def->rows - 1) * (def->columns - 1);
    phys_heap heap = {.allocator = def->allocator};
    ARRAY(phys_vec3) vertices = {0};
    phys_index_array indices = {0};
    status = PHYS_ERROR_MEMORY;
    if (ARRAY_RESERVE(&heap, vertices, grid.vertex_count) &&
        ARRAY_RESERVE(&heap, indices, 3 * (size_t)grid.triangle_count)) {
        triangulate_grid(def, vertices.items, indices.items);
        grid.vertices = vertices.items;
        grid.indices = indices.items;
        status = phys_mesh_create(&grid, out);
    }
    if (status == PHYS_OK) {
        (*out)->is_heightfield = true;
    }
    ARRAY_FREE(&heap, vertices);
    ARRAY_FREE(&heap, indices);
    return status;
}

// The count of references is the one part of a mesh that changes.
void phys_mesh_retain(const phys_mesh *mesh) {
    atomic_fetch_add_explicit(&((phys_mesh *)mesh)->references, 1, memory_order_relaxed);
}

void phys_mesh_release(const phys_mesh *mesh) {
    phys_mesh *owned = (phys_mesh *)mesh;
    if (owned && atomic_fetch_sub_explicit(&owned->references, 1, memory_order_acq_rel) == 1) {
        destroy(owned);
    }
}

bool phys_mesh_is_closed(const phys_mesh *mesh) { return mesh && mesh->is_closed; }

phys_mesh_def phys_mesh_source(const phys_mesh *mesh) {
    phys_mesh_def def = phys_mesh_def_default();
    if (mesh) {
        def.vertices = mesh->vertices.items;
        def.vertex_count = mesh->vertices.count;
        def.indices = mesh->indices.items;
        def.triangle_count = mesh->indices.count / 3;
    }
    return def;
}
