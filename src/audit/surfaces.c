// What a contact's surfaces can do: friction, rolling resistance, conveyors and walkers' feet.
#include "audit/auditor.h"

// Of a mesh with materials, the most of any.
static surface surface_of_collider(const phys_collider_def *def) {
    surface most = {def->friction, def->rolling_resistance, length_of(def->surface_velocity)};
    if (shape_is_convex(&def->shape)) {
        return most;
    }
    phys_mesh_def source = phys_mesh_source(def->shape.mesh.data);
    most = source.material_count > 0 ? (surface){0} : most;
    for (uint32_t i = 0; i < source.material_count; i++) {
        const phys_material *material = &source.materials[i];
        most.friction = greater(most.friction, material->friction);
        most.rolling_resistance = greater(most.rolling_resistance, material->rolling_resistance);
        most.speed = greater(most.speed, length_of(material->surface_velocity));
    }
    return most;
}

static double combine(double a, phys_combine mode_a, double b, phys_combine mode_b) {
    bool by_a =
        mode_a != PHYS_COMBINE_DEFAULT && (mode_b == PHYS_COMBINE_DEFAULT || mode_a < mode_b);
    switch (by_a ? mode_a : mode_b) {
    case PHYS_COMBINE_AVERAGE: return 0.5 * (a + b);
    case PHYS_COMBINE_MINIMUM: return lesser(a, b);
    case PHYS_COMBINE_MAXIMUM: return greater(a, b);
    case PHYS_COMBINE_MULTIPLY: return a * b;
    default: return sqrt(a * b);
    }
}

surface surface_of(const auditor *audit, const constraint *link) {
    phys_collider_def defs[2] = {phys_collider_def_default(), phys_collider_def_default()};
    if (link->wheel) {
        defs[0].friction = link->wheel->def.friction;
        phys_collider_get_def(audit->world, link->wheel->state.ground, &defs[1]);
    } else {
        const phys_event *pair = link->contact ? link->contact : link->old_contact;
        phys_collider_get_def(audit->world, pair->self.collider, &defs[0]);
        phys_collider_get_def(audit->world, pair->other.collider, &defs[1]);
    }
    surface a = surface_of_collider(&defs[0]), b = surface_of_collider(&defs[1]);
    surface host = defs[0].callbacks || defs[1].callbacks ? audit->modified : (surface){0};
    double friction =
        combine(a.friction, defs[0].friction_combine, b.friction, defs[1].friction_combine);
    return (surface){
        greater(friction, host.friction),
        greater(greater(a.rolling_resistance, b.rolling_resistance), host.rolling_resistance),
        greater(a.speed + b.speed, host.speed)};
}

double normal_impulse(const auditor *audit, const constraint *link) {
    return link->wheel     ? link->wheel->state.load * audit->dt
           : link->contact ? link->contact->impulse
                           : 0;
}

double friction_impulse(const auditor *audit, const constraint *link) {
    return FRICTION_MARGIN * surface_of(audit, link).friction * normal_impulse(audit, link);
}

static void add_surface(const auditor *audit, island *whole, const constraint *link) {
    // A conveyor works as a moving floor does, but through friction alone.
    double speed = surface_of(audit, link).speed;
    if (speed > 0) {
        whole->inner_work += speed * friction_impulse(audit, link);
        whole->driven = true;
    }
    // A walker follows what gives way under its weight or its push.
    double force = link->support ? audit->histories.items[link->other.index].given.walk_force : 0;
    if (force > 0 && link->contact) {
        dvec3 point = dvec3_of(link->contact->point), normal = dvec3_of(link->contact->normal);
        double yielding =
            fabs(dvec3_dot(velocity_at(&audit->before.bodies.items[link->body], point), normal));
        whole->inner_work += lesser(force * audit->dt, link->contact->impulse) * yielding;
    }
}

void surfaces_measure(auditor *audit) {
    FOR_ISLANDS(whole, audit) {
        FOR_CONSTRAINTS(link, audit, whole) {
            if (!link->joint) {
                add_surface(audit, whole, link);
            }
        }
    }
}
