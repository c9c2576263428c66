// Physics materials.
#include "import/importer.h"

#define DEFAULT_FRICTION 0.6 // Of a material that states none.
#define MOST_FRICTION 1e30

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
    double sliding = gltf_amount(in, gltf_member(in, value, "dynamicFriction"), DEFAULT_FRICTION);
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

void surfaces_load(importer *job) {
    filters_load(job);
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
    }
}
