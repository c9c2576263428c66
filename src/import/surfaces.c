// Physics materials and collision filters.
#include "import/importer.h"

#define DEFAULT_FRICTION 0.6 // Of a material that states none.
#define MOST_FRICTION 1e30

// Each system that a filter asks about has a layer of its own. The rest share the first.
enum { LAYER_COUNT = 32, SHARED_LAYER = 1 };

static const char *const mode_words[] = {"average", "minimum", "maximum", "multiply"};

static const gltf_value *material_of(importer *job, const gltf_value *collider) {
    return gltf_follow(job->in, gltf_member(job->in, collider, "physicsMaterial"),
                       gltf_list(job->in, job->physics, "physicsMaterials"));
}

static uint32_t read_mode(gltf_document *in, const gltf_value *material, const char *key,
                          uint32_t ours, const char *rule) {
    const gltf_value *value = gltf_member(in, material, key);
    uint32_t mode = gltf_choice(in, value, mode_words, COUNT_OF(mode_words));
    if (mode != NO_INDEX && mode != ours) {
        document_warn(in, value, "\"%s\" is only approximated: a pair uses the %s",
                      mode_words[mode], rule);
    }
    return mode;
}

static surface_material read_material(gltf_document *in, const gltf_value *value) {
    if (!value) {
        scene_collider usual = scene_collider_default();
        return (surface_material){{usual.friction, NO_INDEX}, {usual.restitution, NO_INDEX}};
    }
    document_warn_of_other_keys(
        in, value, "staticFriction dynamicFriction restitution frictionCombine restitutionCombine");
    const gltf_value *at_rest = gltf_member(in, value, "staticFriction");
    double sticking = gltf_amount(in, at_rest, DEFAULT_FRICTION);
    double sliding = gltf_amount(in, gltf_member(in, value, "dynamicFriction"), sticking);
    if (at_rest && sticking != sliding) {
        document_warn(in, at_rest, "left out: a collider has one friction, the dynamic one");
    }
    const gltf_value *restitution = gltf_member(in, value, "restitution");
    double bounce = gltf_amount(in, restitution, 0);
    if (bounce > 1) {
        document_warn(in, restitution, "%g is lowered to 1", bounce);
    }
    surface_material material = {.friction.value = sliding,
                                 .restitution.value = bounce > 1 ? 1 : bounce};
    material.friction.mode = read_mode(in, value, "frictionCombine", NO_INDEX, "geometric mean");
    material.restitution.mode =
        read_mode(in, value, "restitutionCombine", COMBINE_MAXIMUM, "larger");
    return material;
}

static bool same_coefficient(coefficient a, coefficient b) {
    return a.value == b.value && a.mode == b.mode;
}

static void find_scenery(importer *job) {
    bool found = false;
    for (uint32_t i = 0; i < job->node_count; i++) {
        const model_node *node = &job->nodes[i];
        if (!node->collider || !node->in_scene || node->mover != NO_INDEX) {
            continue;
        }
        surface_material material = read_material(job->in, material_of(job, node->collider));
        job->scenery_is_uniform =
            !found || (job->scenery_is_uniform &&
                       same_coefficient(material.friction, job->scenery.friction) &&
                       same_coefficient(material.restitution, job->scenery.restitution));
        job->scenery = material;
        found = true;
    }
}

// What the model asks of a pair. False if neither side has a mode.
static bool combine(coefficient a, coefficient b, double *out) {
    switch (a.mode < b.mode ? a.mode : b.mode) {
    case COMBINE_AVERAGE: *out = (a.value + b.value) / 2; return true;
    case COMBINE_MINIMUM: *out = a.value < b.value ? a.value : b.value; return true;
    case COMBINE_MAXIMUM: *out = a.value > b.value ? a.value : b.value; return true;
    case COMBINE_MULTIPLY: *out = a.value * b.value; return true;
    default: return false;
    }
}

// The values with which the engine's rules give, against the scenery, what the model's modes would.
static void fit_to_scenery(surface_material *material, surface_material scenery) {
    double wanted = 0;
    if (scenery.friction.value > 0 && combine(material->friction, scenery.friction, &wanted)) {
        material->friction.value = wanted * wanted / scenery.friction.value;
    }
    if (combine(material->restitution, scenery.restitution, &wanted) &&
        wanted < material->restitution.value) {
        material->restitution.value = wanted;
    }
}

static void assign_layers(gltf_document *in, const gltf_value *systems, string_map *layers) {
    for (uint32_t i = 0; i < systems->count; i++) {
        const char *name = gltf_string(in, &systems->items[i], "");
        uint32_t next = layers->count + 1 < LAYER_COUNT ? 2U << layers->count : SHARED_LAYER;
        const uint32_t *layer = string_map_add(layers, name, next);
        if (!layer) {
            document_out_of_memory(in);
        } else if (*layer == SHARED_LAYER) {
            document_warn(in, &systems->items[i],
                          "no layer is left for \"%.60s\", so it may collide where it should not",
                          name);
        }
    }
}

static uint32_t layers_of(gltf_document *in, const gltf_value *systems, const string_map *layers) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < systems->count; i++) {
        const char *name = gltf_string(in, &systems->items[i], "");
        const uint32_t *layer = string_map_find(layers, name, strlen(name));
        bits |= layer ? *layer : SHARED_LAYER;
    }
    return bits;
}

static layer_filter read_filter(gltf_document *in, const gltf_value *value,
                                const string_map *layers) {
    document_warn_of_other_keys(in, value,
                                "collisionSystems collideWithSystems notCollideWithSystems");
    uint32_t own = layers_of(in, gltf_list(in, value, "collisionSystems"), layers);
    uint32_t met = layers_of(in, gltf_list(in, value, "collideWithSystems"), layers);
    uint32_t shunned = layers_of(in, gltf_list(in, value, "notCollideWithSystems"), layers);
    met = gltf_member(in, value, "collideWithSystems") ? met : UINT32_MAX;
    return (layer_filter){own != 0 ? own : UINT32_MAX, met & (~shunned | SHARED_LAYER)};
}

static void load_filters(importer *job) {
    gltf_document *in = job->in;
    const gltf_value *list = gltf_list(in, job->physics, "collisionFilters");
    layer_filter *filters = document_allocate(in, list->count, sizeof *filters);
    string_map layers = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        assign_layers(in, gltf_list(in, &list->items[i], "collideWithSystems"), &layers);
        assign_layers(in, gltf_list(in, &list->items[i], "notCollideWithSystems"), &layers);
    }
    for (uint32_t i = 0; filters && i < list->count; i++) {
        filters[i] = read_filter(in, &list->items[i], &layers);
    }
    string_map_free(&layers);
    job->filters = filters;
}

void surfaces_load(importer *job) {
    load_filters(job);
    find_scenery(job);
}

void surface_apply(importer *job, const gltf_value *source, bool moves, scene_collider *out) {
    gltf_document *in = job->in;
    surface_material material = read_material(in, material_of(job, source));
    if (moves && job->scenery_is_uniform && !out->trigger) {
        fit_to_scenery(&material, job->scenery);
    }
    double friction = material.friction.value;
    out->friction = (float)(friction < MOST_FRICTION ? friction : MOST_FRICTION);
    out->restitution = (float)material.restitution.value;

    const gltf_value *filters = gltf_list(in, job->physics, "collisionFilters");
    uint32_t index = gltf_index(in, gltf_member(in, source, "collisionFilter"), filters);
    if (index != NO_INDEX) {
        out->layer = job->filters[index].layer;
        out->mask = job->filters[index].mask;
    } else if (filters->count > 0) {
        out->layer = UINT32_MAX; // It is in no system, so no filter shuts it out.
    }
}
