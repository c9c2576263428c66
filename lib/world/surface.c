#include "world/surface.h"

static float combined(float a, float b, phys_combine mode_a, phys_combine mode_b, float usual) {
    bool b_decides = mode_a == PHYS_COMBINE_DEFAULT || (mode_b != 0 && mode_b < mode_a);
    switch (b_decides ? mode_b : mode_a) {
    case PHYS_COMBINE_AVERAGE: return 0.5f * (a + b);
    case PHYS_COMBINE_MINIMUM: return float_min(a, b);
    case PHYS_COMBINE_MAXIMUM: return float_max(a, b);
    case PHYS_COMBINE_MULTIPLY: return float_min(a * b, FLT_MAX);
    default: return usual;
    }
}

float phys_combine_friction(float a, float b, phys_combine mode_a, phys_combine mode_b) {
    return combined(a, b, mode_a, mode_b, mean_friction(a, b));
}

float phys_combine_restitution(float a, float b, phys_combine mode_a, phys_combine mode_b) {
    return combined(a, b, mode_a, mode_b, float_max(a, b));
}

phys_material phys_surface_at(const phys_world *world, uint32_t slot, phys_pose pose,
                              phys_vec3 point, phys_vec3 normal) {
    const phys_collider *collider = collider_at(world, slot);
    const phys_traits *traits = traits_at(world, slot);
    const phys_material *materials = phys_shape_materials(&collider->shape);
    phys_material surface = {collider->friction, collider->restitution, traits->rolling_resistance,
                             traits->surface_velocity};
    if (materials) {
        phys_facet facet = phys_shape_facet_at(&collider->shape, pose_unapply(pose, point),
                                               quat_unrotate(pose.rotation, normal));
        surface = facet.material == PHYS_NO_INDEX ? surface : materials[facet.material];
    }
    surface.surface_velocity = quat_rotate(
        pose.rotation, quat_unrotate(collider->local.rotation, surface.surface_velocity));
    return surface;
}
