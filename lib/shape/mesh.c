#include "base/float_mode.h"
#include "shape/mesh_build.h"
#include "tree/build.h"

// As for a collider's own surface. It keeps every product in the solver finite.
#define MAX_SURFACE_VALUE 1e30f

static bool is_up_to(float value, float most) { return value >= 0 && value <= most; }

static bool is_valid_material(const phys_material *material) {
    return is_up_to(material->friction, MAX_SURFACE_VALUE) && is_up_to(material->restitution, 1) &&
           is_up_to(material->rolling_resistance, MAX_SURFACE_VALUE) &&
           vec3_is_within(material->surface_velocity, MAX_SURFACE_VALUE);
}

static bool has_valid_materials(const phys_mesh_def *def) {
    for (uint32_t i = 0; i < def->material_count; i++) {
        if (!def->materials || !is_valid_material(&def->materials[i])) {
            return false;
        }
    }
    for (uint32_t i = 0; def->triangle_materials && i < def->triangle_count; i++) {
        if (def->triangle_materials[i] >= def->material_count) {
            return false;
        }
    }
    return true;
}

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
    return has_valid_materials(def);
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

// Most meshes keep every triangle in its place, and need no second list.
static bool list_triangles(phys_mesh *mesh, uint32_t listed_count) {
    mesh->numbers.count = mesh->indices.count / 3;
    if (mesh->triangle_count == listed_count) {
        ARRAY_FREE(&mesh->heap, mesh->numbers);
        return true;
    }
    if (!ARRAY_RESET(&mesh->heap, mesh->listed, 3 * (size_t)listed_count)) {
        return false;
    }
    memset(mesh->listed.items, 0, mesh->listed.count * sizeof *mesh->listed.items);
    for (size_t i = 0; i < mesh->numbers.count; i++) {
        memcpy(&mesh->listed.items[3 * (size_t)mesh->numbers.items[i]], &mesh->indices.items[3 * i],
               3 * sizeof *mesh->indices.items);
    }
    return true;
}

static bool copy_materials(phys_mesh *mesh, const phys_mesh_def *def) {
    return MESH_COPY(mesh, materials, def->materials, def->material_count) &&
           MESH_COPY(mesh, triangle_materials, def->triangle_materials,
                     def->triangle_materials ? def->triangle_count : 0);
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
    has_room = has_room && phys_mesh_measure(mesh) && list_triangles(mesh, def->triangle_count) &&
               copy_materials(mesh, def);
    return has_room ? PHYS_OK : PHYS_ERROR_MEMORY;
}

static void destroy(phys_mesh *mesh) {
    ARRAY_FREE(&mesh->heap, mesh->vertices);
    ARRAY_FREE(&mesh->heap, mesh->indices);
    ARRAY_FREE(&mesh->heap, mesh->opposite);
    ARRAY_FREE(&mesh->heap, mesh->tree);
    ARRAY_FREE(&mesh->heap, mesh->moments);
    ARRAY_FREE(&mesh->heap, mesh->numbers);
    ARRAY_FREE(&mesh->heap, mesh->listed);
    ARRAY_FREE(&mesh->heap, mesh->materials);
    ARRAY_FREE(&mesh->heap, mesh->triangle_materials);
    ARRAY_FREE(&mesh->heap, mesh->grid.heights);
    phys_heap heap = {.allocator = mesh->heap.allocator, .bytes = sizeof *mesh};
    phys_heap_release(&heap, mesh, sizeof *mesh);
}

phys_mesh *phys_mesh_allocate(phys_allocator allocator) {
    phys_heap heap = {.allocator = allocator};
    phys_mesh *mesh = phys_heap_allocate(&heap, sizeof *mesh);
    if (mesh) {
        *mesh = (phys_mesh){.heap = {.allocator = allocator}, .references = 1};
    }
    return mesh;
}

phys_status phys_mesh_create(const phys_mesh_def *def, phys_mesh **out) {
    FLOAT_MODE_SCOPE;
    if (!def || !out || !is_valid_mesh(def)) {
        return PHYS_ERROR_INVALID;
    }
    if (def->triangle_count == 0) {
        return PHYS_ERROR_DEGENERATE;
    }
    phys_mesh *mesh = phys_mesh_allocate(def->allocator);
    if (!mesh) {
        return PHYS_ERROR_MEMORY;
    }
    phys_status status = build(mesh, def);
    if (status == PHYS_OK) {
        *out = mesh;
    } else {
        destroy(mesh);
    }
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
        const phys_index_array *indices = mesh->listed.count > 0 ? &mesh->listed : &mesh->indices;
        def.indices = indices->items;
        def.triangle_count = indices->count / 3;
        def.materials = mesh->materials.items;
        def.material_count = mesh->materials.count;
        def.triangle_materials = mesh->triangle_materials.items;
    }
    return def;
}
