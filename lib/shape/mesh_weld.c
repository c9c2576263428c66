// Merges equal vertices, and sorts out the triangles without area.
#include "shape/mesh_build.h"

static uint32_t hash_vertex(phys_vec3 vertex) {
    // Adding zero makes -0 and 0 alike.
    const float coordinates[3] = {vertex.x + 0.0f, vertex.y + 0.0f, vertex.z + 0.0f};
    uint32_t words[3];
    memcpy(words, coordinates, sizeof words);
    uint64_t hash = 0;
    for (int i = 0; i < 3; i++) {
        hash = (hash ^ hash >> 29 ^ words[i]) * 0x9E3779B97F4A7C15u;
    }
    return (uint32_t)(hash >> 32);
}

// Finds, for each vertex, the first that equals it.
static bool find_firsts(phys_heap *heap, const phys_mesh_def *def, uint32_t *firsts) {
    size_t size = 4;
    while (size < 2 * (size_t)def->vertex_count) {
        size *= 2;
    }
    phys_index_array table = {0};
    if (!ARRAY_RESERVE(heap, table, size)) {
        return false;
    }
    memset(table.items, 0xFF, size * sizeof *table.items);
    for (uint32_t i = 0; i < def->vertex_count; i++) {
        phys_vec3 vertex = def->vertices[i];
        size_t at = hash_vertex(vertex) & (size - 1);
        while (table.items[at] != PHYS_NONE &&
               !vec3_is_zero(vec3_sub(def->vertices[table.items[at]], vertex))) {
            at = (at + 1) & (size - 1);
        }
        if (table.items[at] == PHYS_NONE) {
            table.items[at] = i;
        }
        firsts[i] = table.items[at];
    }
    ARRAY_FREE(heap, table);
    return true;
}

// A height that is lost in the rounding of the longest edge is none.
static bool has_area(const phys_vec3 *vertices, const uint32_t indices[3]) {
    phys_wide_triangle corners = wide_triangle_about(vertices, indices, WIDE3_ZERO);
    double longest = double_max(wide3_length_squared(wide3_sub(corners.b, corners.a)),
                                double_max(wide3_length_squared(wide3_sub(corners.c, corners.b)),
                                           wide3_length_squared(wide3_sub(corners.a, corners.c))));
    double least = longest * (FLT_EPSILON / 2);
    return wide3_length_squared(wide_triangle_normal(&corners)) > least * least;
}

// Those with area go first. Those along a line follow, since they may be what closes the surface.
static void copy_triangles(phys_mesh *mesh, const phys_mesh_def *def, const uint32_t *firsts) {
    uint32_t *indices = mesh->indices.items, *numbers = mesh->numbers.items;
    uint32_t front = 0, end = 3 * def->triangle_count, back = end;
    for (uint32_t number = 0; number < def->triangle_count; number++) {
        const uint32_t *given = &def->indices[3 * (size_t)number];
        const uint32_t welded[3] = {firsts[given[0]], firsts[given[1]], firsts[given[2]]};
        if (has_area(def->vertices, welded)) {
            memcpy(&indices[front], welded, sizeof welded);
            numbers[front / 3] = number;
            front += 3;
        } else if (welded[0] != welded[1] && welded[1] != welded[2] && welded[2] != welded[0]) {
            back -= 3;
            memcpy(&indices[back], welded, sizeof welded);
            numbers[back / 3] = number;
        }
    }
    memmove(&indices[front], &indices[back], (end - back) * sizeof *indices);
    memmove(&numbers[front / 3], &numbers[back / 3], (end - back) / 3 * sizeof *numbers);
    mesh->triangle_count = front / 3;
    mesh->indices.count = front + (end - back);
}

// Copies the vertices that are used, and renumbers the indices to match.
static bool copy_vertices(phys_mesh *mesh, const phys_mesh_def *def, uint32_t *numbers) {
    memset(numbers, 0, def->vertex_count * sizeof *numbers);
    uint32_t used = 0;
    for (uint32_t i = 0; i < mesh->indices.count; i++) {
        used += numbers[mesh->indices.items[i]] == 0;
        numbers[mesh->indices.items[i]] = 1;
    }
    if (!ARRAY_RESERVE(&mesh->heap, mesh->vertices, used)) {
        return false;
    }
    for (uint32_t i = 0; i < def->vertex_count; i++) {
        if (numbers[i] != 0) {
            numbers[i] = mesh->vertices.count;
            ARRAY_APPEND(mesh->vertices, vec3_add(def->vertices[i], VEC3_ZERO));
        }
    }
    for (uint32_t i = 0; i < mesh->indices.count; i++) {
        mesh->indices.items[i] = numbers[mesh->indices.items[i]];
    }
    return true;
}

bool phys_mesh_weld(phys_mesh *mesh, const phys_mesh_def *def) {
    size_t size = def->vertex_count * sizeof(uint32_t);
    uint32_t *per_vertex = phys_heap_allocate(&mesh->heap, size);
    bool has_room = per_vertex && find_firsts(&mesh->heap, def, per_vertex) &&
                    ARRAY_RESERVE(&mesh->heap, mesh->indices, 3 * (size_t)def->triangle_count) &&
                    ARRAY_RESERVE(&mesh->heap, mesh->numbers, def->triangle_count);
    if (has_room) {
        copy_triangles(mesh, def, per_vertex);
        has_room = copy_vertices(mesh, def, per_vertex);
    }
    phys_heap_release(&mesh->heap, per_vertex, size);
    return has_room;
}
