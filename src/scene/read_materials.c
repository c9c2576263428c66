// Reading the materials of a mesh or a heightfield, and which triangle has which.
#include "scene/reader.h"

// Room on the heap for the items of an array that is not empty. Null after a fault.
static void *allocate_items(reader *in, const cJSON *value, const char *items, size_t size) {
    uint32_t count = cJSON_IsArray(value) ? json_count(&in->json, value) : 0;
    if (count == 0) {
        reader_fail(in, value, "expected an array of one or more %s", items);
        return NULL;
    }
    void *room = calloc(count, size);
    if (!room) {
        reader_out_of_memory(in);
    }
    return room;
}

bool read_materials(reader *in, const cJSON *value) {
    phys_material *materials = allocate_items(in, value, "materials", sizeof *materials);
    if (!materials) {
        return false;
    }
    in->geometry.materials = materials;
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    for (const cJSON *item = NULL; !in->stopped && (item = json_next(&walk)); materials++) {
        *materials = phys_material_default();
        reader_enter_index(in, in->geometry.material_count++);
        sound &= read_keys(in, item, &material_form, materials);
        reader_leave(in);
    }
    return sound;
}

bool read_triangle_materials(reader *in, const cJSON *value) {
    uint32_t count = in->geometry.material_count;
    if (count == 0) { // Unless "materials" was itself at fault.
        return !in->geometry_faulty &&
               reader_fail(in, value, "there are no \"materials\" to choose from");
    }
    uint32_t *indices = allocate_items(in, value, "indices", sizeof *indices);
    if (!indices) {
        return false;
    }
    in->geometry.triangle_materials = indices;
    bool sound = true;
    json_items walk = json_walk(&in->json, value);
    for (const cJSON *item = NULL; !in->stopped && (item = json_next(&walk)); indices++) {
        reader_enter_index(in, in->triangle_material_count++);
        sound &= read_whole(in, item, &index_range, indices) &&
                 (*indices < count ||
                  reader_fail(in, item, "index %u is out of range: there are %u materials, from 0",
                              *indices, count));
        reader_leave(in);
    }
    return sound;
}

bool check_materials(reader *in, const cJSON *object) {
    const scene_geometry *data = &in->geometry;
    unsigned long long triangles = scene_geometry_triangles(data);
    return !data->triangle_materials || in->triangle_material_count == triangles ||
           reader_fail_key(in, object, "triangle_materials",
                           "expected an index for each of the %llu triangles%s, not %u", triangles,
                           data->heights ? ", two to a cell" : "", in->triangle_material_count);
}
