// A heightfield is the mesh of a grid, which it keeps so that it can be edited.
#include "base/float_mode.h"
#include "shape/mesh_build.h"

static bool is_valid_cell(float size) { return size > 0 && size <= PHYS_MAX_LENGTH; }

// The heights and the extent are checked later, as vertices.
static bool is_valid_heightfield(const phys_heightfield_def *def) {
    return allocator_is_valid(def->allocator) && def->heights && def->rows >= 2 &&
           def->columns >= 2 &&
           (uint64_t)(def->rows - 1) * (def->columns - 1) <= MOST_TRIANGLES / 2 &&
           is_valid_cell(def->cell_x) && is_valid_cell(def->cell_z);
}

static bool is_hole(float height) { return isnan(height); }

// A cell by a hole gets triangles of no area, so that the rest keep their numbers.
static void triangulate_grid(const phys_heightfield_def *def, phys_vec3 *vertices,
                             uint32_t *indices) {
    const float *heights = def->heights;
    for (uint32_t row = 0; row < def->rows; row++) {
        for (uint32_t column = 0; column < def->columns; column++) {
            uint32_t here = row * def->columns + column, below = here + def->columns;
            vertices[here] =
                vec3_make((float)column * def->cell_x, is_hole(heights[here]) ? 0 : heights[here],
                          (float)row * def->cell_z);
            if (row + 1 == def->rows || column + 1 == def->columns) {
                continue;
            }
            const uint32_t cell[6] = {here, below, below + 1, here, below + 1, here + 1};
            bool is_gone = is_hole(heights[here]) || is_hole(heights[here + 1]) ||
                           is_hole(heights[below]) || is_hole(heights[below + 1]);
            for (int i = 0; i < 6; i++) {
                *indices++ = is_gone ? 0 : cell[i];
            }
        }
    }
}

static phys_status create_mesh(const phys_heightfield_def *def, phys_mesh **out) {
    phys_mesh_def grid = {.vertex_count = def->rows * def->columns,
                          .triangle_count = 2 * (def->rows - 1) * (def->columns - 1),
                          .allocator = def->allocator,
                          .materials = def->materials,
                          .material_count = def->material_count,
                          .triangle_materials = def->triangle_materials};
    phys_heap heap = {.allocator = def->allocator};
    uint64_t bytes = (uint64_t)grid.vertex_count * sizeof(phys_vec3) +
                     (uint64_t)grid.triangle_count * 3 * sizeof(uint32_t);
    size_t size = (size_t)bytes;
    phys_vec3 *vertices = size == bytes ? phys_heap_allocate(&heap, size) : NULL;
    if (!vertices) {
        return PHYS_ERROR_MEMORY;
    }
    uint32_t *indices = (uint32_t *)(vertices + grid.vertex_count);
    triangulate_grid(def, vertices, indices);
    grid.vertices = vertices;
    grid.indices = indices;
    phys_status status = phys_mesh_create(&grid, out);
    phys_heap_release(&heap, vertices, size);
    return status;
}

static bool keep_grid(phys_mesh *mesh, const phys_heightfield_def *def) {
    mesh->is_heightfield = true;
    mesh->grid = (phys_mesh_grid){
        .rows = def->rows, .columns = def->columns, .cell_x = def->cell_x, .cell_z = def->cell_z};
    return MESH_COPY(mesh, grid.heights, def->heights, (size_t)def->rows * def->columns);
}

phys_status phys_heightfield_create(const phys_heightfield_def *def, phys_mesh **out) {
    FLOAT_MODE_SCOPE;
    if (!def || !out || !is_valid_heightfield(def)) {
        return PHYS_ERROR_INVALID;
    }
    phys_mesh *mesh;
    phys_status status = create_mesh(def, &mesh);
    if (status != PHYS_OK) {
        return status;
    }
    if (!keep_grid(mesh, def)) {
        phys_mesh_release(mesh);
        return PHYS_ERROR_MEMORY;
    }
    *out = mesh;
    return PHYS_OK;
}

phys_heightfield_def phys_heightfield_source(const phys_mesh *field) {
    if (!field || field->grid.heights.count == 0) {
        return phys_heightfield_def_default();
    }
    return (phys_heightfield_def){.heights = field->grid.heights.items,
                                  .rows = field->grid.rows,
                                  .columns = field->grid.columns,
                                  .cell_x = field->grid.cell_x,
                                  .cell_z = field->grid.cell_z,
                                  .materials = field->materials.items,
                                  .material_count = field->materials.count,
                                  .triangle_materials = field->triangle_materials.items};
}

static bool is_valid_span(uint32_t first, uint32_t count, uint32_t whole) {
    return count > 0 && first < whole && count <= whole - first;
}

static void apply_patch(const phys_height_patch *patch, uint32_t columns, float *heights) {
    for (size_t row = 0; row < patch->rows; row++) {
        memcpy(&heights[(patch->first_row + row) * columns + patch->first_column],
               &patch->heights[row * patch->columns], patch->columns * sizeof *heights);
    }
}

static phys_status build_anew(const phys_mesh *field, const phys_height_patch *patch,
                              phys_mesh **out) {
    phys_heightfield_def def = phys_heightfield_source(field);
    def.allocator = field->heap.allocator;
    phys_heap heap = {.allocator = def.allocator};
    size_t size = field->grid.heights.count * sizeof *def.heights;
    float *heights = phys_heap_allocate(&heap, size);
    if (!heights) {
        return PHYS_ERROR_MEMORY;
    }
    memcpy(heights, field->grid.heights.items, size);
    apply_patch(patch, def.columns, heights);
    def.heights = heights;
    phys_status status = phys_heightfield_create(&def, out);
    phys_heap_release(&heap, heights, size);
    return status;
}

phys_status phys_heightfield_edit(const phys_mesh *field, const phys_height_patch *patch,
                                  phys_mesh **out) {
    FLOAT_MODE_SCOPE;
    if (!field || !patch || !out || !patch->heights ||
        !is_valid_span(patch->first_row, patch->rows, field->grid.rows) ||
        !is_valid_span(patch->first_column, patch->columns, field->grid.columns)) {
        return PHYS_ERROR_INVALID;
    }
    return build_anew(field, patch, out);
}
