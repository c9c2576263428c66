// The most that fluids bear bodies up and drag them, and the work that they do.
#include "audit/auditor.h"

#define DISC_AREA 3.1416 // Of radius 1, rounded up.

// An open mesh displaces as a sheet this thick (m).
#define SHEET_THICKNESS 0.01

// No less than the shape displaces.
static double volume_of(const phys_shape *shape) {
    if (shape->type == PHYS_SHAPE_BOX) {
        return 8.0 * shape->half_extents.x * shape->half_extents.y * shape->half_extents.z;
    }
    if (shape->type < PHYS_SHAPE_HULL) {
        double radius = widest_radius(shape), length = 2.0 * shape->round.half_height;
        length += shape->type == PHYS_SHAPE_CYLINDER ? 0 : radius * 4 / 3;
        return DISC_AREA * radius * radius * length;
    }
    bool hull = shape->type == PHYS_SHAPE_HULL;
    phys_mesh_def source =
        hull ? phys_hull_surface(shape->hull) : phys_mesh_source(shape->mesh.data);
    bool closed = hull || phys_mesh_is_closed(shape->mesh.data);
    double volume = 0;
    for (size_t i = 0; i < source.triangle_count; i++) {
        dvec3 corners[3];
        for (size_t k = 0; k < 3; k++) {
            uint32_t index = source.indices[3 * i + k];
            corners[k] =
                hull ? dvec3_of(source.vertices[index]) : mesh_vertex(shape, &source, index);
        }
        dvec3 area = dvec3_scale(
            dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0])), 0.5);
        volume +=
            closed ? fabs(dvec3_dot(area, corners[0])) / 3 : dvec3_length(area) * SHEET_THICKNESS;
    }
    return volume;
}

static bool is_fluid(const phys_collider_def *def) {
    return def->trigger && def->fluid.density + def->fluid.drag > 0;
}

static void immerse(auditor *audit, phys_collider_id solid_id, phys_collider_id fluid_id) {
    sample_collider fluid = sample_read_collider(audit->world, fluid_id);
    if (!is_fluid(&fluid.def)) {
        return;
    }
    sample_collider solid = sample_read_collider(audit->world, solid_id);
    if (solid.def.trigger ||
        !body_is(&audit->after.bodies.items[solid.body.index], PHYS_BODY_DYNAMIC)) {
        return;
    }
    island *own = &audit->islands.items[solid.body.index];
    own->buoyancy +=
        fluid.def.fluid.density * volume_of(&solid.def.shape) * length_of(audit->settings.gravity);
    own->fluid_drag += fluid.def.fluid.drag;
    own->flow = greater(own->flow, length_of(fluid.def.fluid.velocity));
}

// Buoyancy works as the wet part rises, from wherever the removal of overlap put it. A drag of k
// toward a flow of u has a power of m k v . (u - v), which is at most m k u^2 / 4.
static void add_work(auditor *audit, island *whole, size_t slot) {
    const sample_body *before = &audit->before.bodies.items[slot];
    const sample_body *after = &audit->after.bodies.items[slot];
    const island *own = &audit->islands.items[slot];
    if (own->buoyancy + own->fluid_drag == 0) {
        return;
    }
    double spin =
        greater(length_of(before->def.angular_velocity), length_of(after->def.angular_velocity));
    dvec3 gravity = dvec3_of(audit->settings.gravity);
    double rise = own->buoyancy > 0 ? dvec3_dot(dvec3_sub(before->centre, after->centre), gravity) /
                                          dvec3_length(gravity)
                                    : 0;
    whole->inner_work +=
        own->buoyancy * (greater(rise + whole->overlap, 0) + before->reach * spin * audit->dt) +
        0.25 * before->mass.mass * own->fluid_drag * own->flow * own->flow * audit->dt;
    whole->driven = true;
}

// A fluid may act from the start of the step on a solid that is on course to reach it.
static bool immerse_in_near(auditor *audit, const sample_collider *solid) {
    const sample_body *before = &audit->before.bodies.items[solid->body.index];
    const sample_body *after = &audit->after.bodies.items[solid->body.index];
    double fall =
        dvec3_length(applied_force(audit, solid->body.index)) / before->mass.mass * audit->dt;
    double travel = dvec3_distance(before->centre, after->centre) +
                    (top_speed(before) + top_speed(after) + fall) * audit->dt + SOFT_DEPTH;
    phys_shape ball = phys_shape_sphere((float)lesser(after->reach + travel, PHYS_MAX_LENGTH));
    phys_pose place = {dvec3_narrow(after->centre), {0, 0, 0, 1}};
    if (!sample_find_near(&audit->after, audit->world, &ball, place)) {
        return audit_out_of_memory(audit);
    }
    for (size_t i = 0; i < audit->after.hits.count; i++) {
        sample_collider fluid =
            sample_read_collider(audit->world, audit->after.hits.items[i].collider);
        if (is_fluid(&fluid.def) && !events_touch(&audit->touched, solid->id, fluid.id) &&
            sample_can_meet(&audit->before, solid, &fluid) &&
            separation(&fluid, &solid->def.shape, solid->pose) <= travel) {
            immerse(audit, solid->id, fluid.id);
        }
    }
    return true;
}

bool fluids_measure(auditor *audit) {
    for (size_t i = 0; i < audit->touched.count; i++) {
        const tracked_pair *old = &audit->touched.items[i];
        if (!old->removed) {
            immerse(audit, old->pair.self.collider, old->pair.other.collider);
            immerse(audit, old->pair.other.collider, old->pair.self.collider);
        }
    }
    for (size_t i = 0; i < audit->after.colliders.count; i++) {
        const sample_collider *solid = &audit->after.colliders.items[i];
        if (body_is(&audit->after.bodies.items[solid->body.index], PHYS_BODY_DYNAMIC) &&
            !immerse_in_near(audit, solid)) {
            return false;
        }
    }
    FOR_ISLANDS(whole, audit) {
        FOR_MEMBERS(slot, audit, whole) { add_work(audit, whole, slot); }
    }
    return true;
}
