// Collision filters as layers and masks.
#include "import/importer.h"

// Colliders that every filter treats alike share a layer. The first is for those in no system,
// which all filters accept.
enum { LAYER_COUNT = 32, SYSTEM_BITS = 63 };

// Systems as bits. Those that no filter asks about share the last.
typedef uint64_t systems;
#define OTHER_SYSTEMS (UINT64_C(1) << SYSTEM_BITS)

typedef struct filter {
    systems own, wanted, shunned;
    bool is_choosy; // Whether it has a `collideWithSystems`.
} filter;

static void number_systems(gltf_document *in, const gltf_value *list, string_map *numbers) {
    for (uint32_t i = 0; i < list->count; i++) {
        const char *name = gltf_string(in, &list->items[i], "");
        const uint32_t *number = string_map_add(numbers, name, (uint32_t)numbers->count);
        if (!number) {
            document_out_of_memory(in);
        } else if (*number >= SYSTEM_BITS) {
            document_warn(in, &list->items[i],
                          "no layer is left for \"%.60s\", so it may collide where it should not",
                          name);
        }
    }
}

static systems read_systems(gltf_document *in, const gltf_value *value, const char *key,
                            const string_map *numbers) {
    const gltf_value *list = gltf_list(in, value, key);
    systems bits = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const char *name = gltf_string(in, &list->items[i], "");
        const uint32_t *number = string_map_find(numbers, name, strlen(name));
        bits |= number && *number < SYSTEM_BITS ? UINT64_C(1) << *number : OTHER_SYSTEMS;
    }
    return bits;
}

static filter read_filter(gltf_document *in, const gltf_value *value, const string_map *numbers) {
    document_warn_of_other_keys(in, value,
                                "collisionSystems collideWithSystems notCollideWithSystems");
    return (filter){read_systems(in, value, "collisionSystems", numbers),
                    read_systems(in, value, "collideWithSystems", numbers),
                    read_systems(in, value, "notCollideWithSystems", numbers) & ~OTHER_SYSTEMS,
                    gltf_member(in, value, "collideWithSystems") != NULL};
}

// The extension asks that all of the other's systems be wanted. Its own sample, Filtering.glb, has
// a ground in two systems hold bodies that want one each, and that it wants in turn.
static bool accepts(filter chooser, filter other) {
    bool mutual = (other.own & chooser.wanted) && (chooser.own & other.wanted);
    bool wanted = !chooser.is_choosy || (other.own & ~chooser.wanted) == 0 || mutual;
    return other.own == 0 || (wanted && (other.own & ~chooser.shunned) != 0);
}

// What a filter wants bears on others' choices only if it is in several systems.
static bool are_treated_alike(filter a, filter b) {
    return a.own == b.own && ((a.own & (a.own - 1)) == 0 || a.wanted == b.wanted);
}

void filters_load(importer *job) {
    gltf_document *in = job->in;
    const gltf_value *list = gltf_list(in, job->physics, "collisionFilters");
    filter *filters = document_allocate(in, list->count, sizeof *filters);
    layer_filter *out = document_allocate(in, list->count, sizeof *out);
    string_map numbers = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        number_systems(in, gltf_list(in, &list->items[i], "collideWithSystems"), &numbers);
        number_systems(in, gltf_list(in, &list->items[i], "notCollideWithSystems"), &numbers);
    }
    filter layers[LAYER_COUNT] = {0};
    uint32_t used = 1;
    for (uint32_t i = 0; filters && out && i < list->count; i++) {
        filters[i] = read_filter(in, &list->items[i], &numbers);
        uint32_t layer = 0;
        while (layer < used && !are_treated_alike(layers[layer], filters[i])) {
            layer++;
        }
        if (layer == LAYER_COUNT) {
            document_warn(in, &list->items[i],
                          "no layer is left for it, so it may collide where it should not");
            layer = 0;
        } else if (layer == used) {
            layers[used++] = filters[i];
        }
        out[i].layer = 1U << layer;
    }
    for (uint32_t i = 0; filters && out && i < list->count; i++) {
        out[i].mask = UINT32_MAX;
        for (uint32_t layer = 0; layer < used; layer++) {
            out[i].mask &= ~((uint32_t)!accepts(filters[i], layers[layer]) << layer);
        }
    }
    string_map_free(&numbers);
    job->filters = out;
}
