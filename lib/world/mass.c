#include "world/mass.h"

#include "world/limits.h"

// An open mesh weighs as a sheet this thick beside its body's solids (m).
#define SHELL_THICKNESS 0.01f

// The inertia that a unit mass at `offset` adds.
static phys_mat3 inertia_of_point(phys_vec3 offset) {
    phys_mat3 outer = {vec3_scale(offset, -offset.x), vec3_scale(offset, -offset.y),
                       vec3_scale(offset, -offset.z)};
    return mat3_add(mat3_diagonal(vec3_splat(vec3_length_squared(offset))), outer);
}

// In the body's frame, with a volume for a shell too. A trigger has none.
static phys_shape_mass part_of(const phys_collider *collider) {
    if (collider->trigger) {
        return (phys_shape_mass){0};
    }
    phys_shape_mass part = phys_shape_mass_of(&collider->shape);
    part.volume += part.area * SHELL_THICKNESS;
    if (!collider->centred) {
        part.centre = pose_apply(collider->local, part.centre);
        part.inertia = mat3_turn_tensor(part.inertia, collider->local.rotation);
    }
    return part;
}

// Adds a part to a whole. Both inertias are for a mass of 1, each about its own centre.
static phys_shape_mass combine(phys_shape_mass whole, phys_shape_mass part) {
    if (whole.volume == 0 || part.volume == 0) {
        return whole.volume == 0 ? part : whole;
    }
    float volume = whole.volume + part.volume;
    float share = part.volume / volume, rest = whole.volume / volume;
    phys_mat3 apart = inertia_of_point(vec3_sub(part.centre, whole.centre));
    phys_mat3 own = mat3_add(mat3_scale(whole.inertia, rest), mat3_scale(part.inertia, share));
    return (phys_shape_mass){.volume = volume,
                             .centre = vec3_lerp(whole.centre, part.centre, share),
                             .inertia = mat3_add(own, mat3_scale(apart, share * rest))};
}

phys_mass_data phys_body_weigh(const phys_world *world, const phys_body *body) {
    phys_shape_mass whole = {0};
    FOR_COLLIDERS(slot, world, body) { whole = combine(whole, part_of(collider_at(world, slot))); }
    if (whole.volume == 0) {
        phys_shape stand_in = phys_shape_sphere(0.5f);
        whole = phys_shape_mass_of(&stand_in);
    }
    float mass = body->density > 0
                     ? float_clamp(body->density * whole.volume, MIN_MASS, MAX_MAGNITUDE)
                     : body->mass;
    return (phys_mass_data){mass, whole.centre, mat3_scale(whole.inertia, mass)};
}

bool phys_body_can_carry(unsigned type, float density, const phys_shape *shape, bool trigger) {
    if (shape->type == PHYS_SHAPE_HEIGHTFIELD && type == PHYS_BODY_DYNAMIC) {
        return false;
    }
    return shape_is_convex(shape) || trigger || density == 0 ||
           phys_mesh_is_closed(shape->mesh.data);
}
