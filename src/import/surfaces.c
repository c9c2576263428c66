// Physics materials.
#include "import/importer.h"

#define DEFAULT_FRICTION 0.6 // Of a material that states none.
#define MOST_FRICTION 1e30

static phys_combine read_mode(gltf_document *in, const gltf_value *material, const char *key) {
    static const char *const words[] = {"average", "minimum", "maximum", "multiply"};
    static const phys_combine modes[] = {PHYS_COMBINE_AVERAGE, PHYS_COMBINE_MINIMUM,
                                         PHYS_COMBINE_MAXIMUM, PHYS_COMBINE_MULTIPLY};
    uint32_t place = gltf_choice(in, gltf_member(in, material, key), words, COUNT_OF(words));
    return place == NO_INDEX ? PHYS_COMBINE_DEFAULT : modes[place];
}

static void read_material(gltf_document *in, const gltf_value *value, scene_collider *out) {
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
    out->friction = (float)(sliding < MOST_FRICTION ? sliding : MOST_FRICTION);
    out->restitution = (float)(bounce < 1 ? bounce : 1);
    out->friction_combine = read_mode(in, value, "frictionCombine");
    out->restitution_combine = read_mode(in, value, "restitutionCombine");
}

void surface_apply(importer *job, const gltf_value *source, scene_collider *out) {
    gltf_document *in = job->in;
    const gltf_value *material = gltf_follow(in, gltf_member(in, source, "physicsMaterial"),
                                             gltf_list(in, job->physics, "physicsMaterials"));
    if (material) {
        read_material(in, material, out);
    }
    const gltf_value *filters = gltf_list(in, job->physics, "collisionFilters");
    uint32_t index = gltf_index(in, gltf_member(in, source, "collisionFilter"), filters);
    if (index != NO_INDEX) {
        out->layer = job->filters[index].layer;
        out->mask = job->filters[index].mask;
    }
}
