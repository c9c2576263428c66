#include "scene/geometry.h"

#include "util/number.h"
#include "util/string_map.h"

struct geometry_store {
    size_t users;
    ARRAY(scene_geometry *) items;
    string_map by_digest;
    arena memory;
};

// The numbers and arrays that tell one geometry from another.
enum { PART_COUNT = 8 };

typedef struct part {
    const void *bytes;
    size_t size;
} part;

static void list_parts(const scene_geometry *data, part out[PART_COUNT]) {
    out[0] = (part){&data->type, sizeof data->type};
    out[1] = (part){data->points, data->point_count * sizeof *data->points};
    out[2] = (part){data->indices, 3 * sizeof *data->indices * data->triangle_count};
    out[3] = (part){data->heights, sizeof *data->heights * data->rows * data->columns};
    out[4] = (part){data->cell, data->type == PHYS_SHAPE_HEIGHTFIELD ? sizeof data->cell : 0};
    out[5] = (part){&data->scale, data->type == PHYS_SHAPE_HULL ? sizeof data->scale : 0};
    out[6] = (part){data->materials, data->material_count * sizeof *data->materials};
    out[7] =
        (part){data->triangle_materials,
               data->triangle_materials ? scene_geometry_triangles(data) * sizeof(uint32_t) : 0};
}

static uint64_t digest_of(const scene_geometry *data) {
    part parts[PART_COUNT];
    list_parts(data, parts);
    uint64_t digest = data->rows;
    for (size_t i = 0; i < PART_COUNT; i++) {
        digest = hash_bytes(digest, parts[i].bytes, parts[i].size);
    }
    return digest;
}

static bool same_data(const scene_geometry *a, const scene_geometry *b) {
    part ours[PART_COUNT];
    part theirs[PART_COUNT];
    list_parts(a, ours);
    list_parts(b, theirs);
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (ours[i].size != theirs[i].size ||
            (ours[i].bytes && theirs[i].bytes &&
             memcmp(ours[i].bytes, theirs[i].bytes, ours[i].size) != 0)) {
            return false;
        }
    }
    return a->rows == b->rows;
}

void geometry_free_arrays(scene_geometry *geometry) {
    free((void *)geometry->points);
    free((void *)geometry->indices);
    free((void *)geometry->heights);
    free((void *)geometry->materials);
    free((void *)geometry->triangle_materials);
    geometry->materials = NULL;
    geometry->triangle_materials = NULL;
    geometry->material_count = 0;
    geometry->points = NULL;
    geometry->indices = NULL;
    geometry->heights = NULL;
    geometry->point_count = geometry->triangle_count = geometry->rows = geometry->columns = 0;
}

static scene_geometry *find_or_add(geometry_store *store, const scene_geometry *data,
                                   bool *is_new) {
    char key[NUMBER_SIZE];
    for (uint64_t digest = digest_of(data);; digest++) { // Data that merely collides moves on.
        const uint32_t *index =
            string_map_find(&store->by_digest, key, number_print_unsigned(key, digest));
        if (!index || !store->items.items) {
            break;
        }
        if (same_data(store->items.items[*index], data)) {
            return store->items.items[*index];
        }
    }
    const char *kept_key = arena_string(&store->memory, key);
    scene_geometry *added = arena_copy(&store->memory, data, 1, sizeof *data);
    *is_new = kept_key && added && ARRAY_RESERVE(store->items, store->items.count + 1) &&
              string_map_add(&store->by_digest, kept_key, (uint32_t)store->items.count);
    if (!*is_new) {
        return NULL;
    }
    added->hull = NULL;
    added->mesh = NULL;
    store->items.items[store->items.count++] = added;
    return added;
}

scene_geometry *geometry_intern(scene *in, scene_geometry *data, bool *is_new) {
    if (!in->store) {
        in->store = geometry_store_retain(calloc(1, sizeof *in->store));
    }
    *is_new = false;
    scene_geometry *found = in->store ? find_or_add(in->store, data, is_new) : NULL;
    if (!*is_new) {
        geometry_free_arrays(data);
    }
    *data = (scene_geometry){0};
    return found;
}

phys_status geometry_build(scene_geometry *geometry) {
    if (geometry->hull || geometry->mesh) {
        return PHYS_OK;
    }
    phys_hull *hull = NULL;
    phys_mesh *mesh = NULL;
    phys_status status = PHYS_ERROR_INVALID;
    if (geometry->type == PHYS_SHAPE_HULL) {
        phys_hull_def def = phys_hull_def_default();
        def.points = geometry->points;
        def.point_count = geometry->point_count;
        def.scale = geometry->scale;
        status = phys_hull_create(&def, &hull);
    } else if (geometry->type == PHYS_SHAPE_MESH) {
        phys_mesh_def def = phys_mesh_def_default();
        def.vertices = geometry->points;
        def.vertex_count = geometry->point_count;
        def.indices = geometry->indices;
        def.triangle_count = geometry->triangle_count;
        def.materials = geometry->materials;
        def.material_count = geometry->material_count;
        def.triangle_materials = geometry->triangle_materials;
        status = phys_mesh_create(&def, &mesh);
    } else if (geometry->type == PHYS_SHAPE_HEIGHTFIELD) {
        phys_heightfield_def def = phys_heightfield_def_default();
        def.heights = geometry->heights;
        def.rows = geometry->rows;
        def.columns = geometry->columns;
        def.cell_x = geometry->cell[0];
        def.cell_z = geometry->cell[1];
        def.materials = geometry->materials;
        def.material_count = geometry->material_count;
        def.triangle_materials = geometry->triangle_materials;
        status = phys_heightfield_create(&def, &mesh);
    }
    geometry->hull = hull;
    geometry->mesh = mesh;
    return status;
}

static void *copy_part(part from, bool *failed) {
    void *copy = from.size > 0 ? malloc(from.size) : NULL;
    *failed |= from.size > 0 && !copy;
    return copy ? memcpy(copy, from.bytes, from.size) : NULL;
}

scene_geometry *geometry_intern_copy(scene *in, const scene_geometry *data) {
    part parts[PART_COUNT];
    list_parts(data, parts);
    bool failed = false;
    scene_geometry copy = *data;
    copy.points = copy_part(parts[1], &failed);
    copy.indices = copy_part(parts[2], &failed);
    copy.heights = copy_part(parts[3], &failed);
    copy.materials = copy_part(parts[6], &failed);
    copy.triangle_materials = copy_part(parts[7], &failed);
    if (failed) {
        geometry_free_arrays(&copy);
        return NULL;
    }
    bool is_new = false;
    return geometry_intern(in, &copy, &is_new);
}

phys_status scene_add_geometry(scene *in, const scene_geometry *data, const scene_geometry **out) {
    scene_geometry *found = geometry_intern_copy(in, data);
    phys_status status = found ? geometry_build(found) : PHYS_ERROR_MEMORY;
    if (status == PHYS_OK) {
        *out = found;
    }
    return status;
}

void scene_drop_sources(scene *in) {
    // A copy that shares the store may still want to be written.
    for (size_t i = 0; in->store && in->store->users == 1 && i < in->store->items.count; i++) {
        geometry_free_arrays(in->store->items.items[i]);
    }
}

geometry_store *geometry_store_retain(geometry_store *store) {
    if (store) {
        store->users++;
    }
    return store;
}

void geometry_store_release(geometry_store *store) {
    if (!store || --store->users > 0) {
        return;
    }
    for (size_t i = 0; i < store->items.count; i++) {
        scene_geometry *geometry = store->items.items[i];
        phys_hull_release(geometry->hull);
        phys_mesh_release(geometry->mesh);
        geometry_free_arrays(geometry);
    }
    free((void *)store->items.items);
    string_map_free(&store->by_digest);
    arena_free(&store->memory);
    free(store);
}
