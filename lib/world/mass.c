#include "world/mass.h"

#include "world/body_extras.h"
#include "world/limits.h"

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

// Adds a part to a whole, each counting as its `volume`. Both inertias are for a mass of 1, each
// about its own centre.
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

static float mass_at(float density, float volume) {
    return float_clamp(density * volume, MIN_MASS, MAX_MAGNITUDE);
}

// Of the solids that have no density of their own.
static float shared_mass(const phys_body *body, float volume) {
    return body->density > 0  ? mass_at(body->density, volume)
           : body->fixed_mass ? mass_at(WATER_DENSITY, volume)
                              : body->mass;
}

// The result's `volume` is a mass.
static phys_shape_mass weigh_solids(const phys_world *world, const phys_body *body) {
    phys_shape_mass own = {0}, shared = {0};
    FOR_COLLIDERS(slot, world, body) {
        phys_shape_mass part = part_of(collider_at(world, slot));
        float density = traits_at(world, slot)->density;
        if (density > 0 && part.volume > 0) {
            part.volume = mass_at(density, part.volume);
            own = combine(own, part);
        } else {
            shared = combine(shared, part);
        }
    }
    if (shared.volume == 0 && own.volume == 0) {
        phys_shape stand_in = phys_shape_sphere(0.5f);
        shared = phys_shape_mass_of(&stand_in);
    }
    shared.volume = shared.volume > 0 ? shared_mass(body, shared.volume) : 0;
    return combine(shared, own);
}

phys_mass_data phys_body_weigh(const phys_world *world, const phys_body *body) {
    phys_shape_mass solids = weigh_solids(world, body);
    const phys_body_extras *given = extras_of_body(world, body);
    float mass = body->fixed_mass ? body->mass : float_min(solids.volume, MAX_MAGNITUDE);
    return (phys_mass_data){
        .mass = mass,
        .centre = body->has_centre_of_mass ? given->centre_of_mass : solids.centre,
        .inertia = vec3_is_zero(given->inertia)
                       ? mat3_scale(solids.inertia, mass)
                       : mat3_turn_tensor(mat3_diagonal(given->inertia), given->inertia_rotation)};
}

bool phys_body_can_carry(unsigned type, float density, const phys_shape *shape, bool trigger) {
    if (shape->type == PHYS_SHAPE_HEIGHTFIELD && type == PHYS_BODY_DYNAMIC) {
        return false;
    }
    return shape_is_convex(shape) || trigger || density == 0 ||
           phys_mesh_is_closed(shape->mesh.data);
}
