// Rigid-body quantities, worked out from a sample in double precision.
#ifndef AUDIT_MECHANICS_H
#define AUDIT_MECHANICS_H

#include "audit/sample.h"

// I v, with the inertia tensor in world axes.
static inline dvec3 apply_inertia(const sample_body *body, dvec3 v) {
    const phys_mat3 *inertia = &body->mass.inertia;
    dvec3 local = dvec3_unrotate(body->def.rotation, v);
    return dvec3_rotate(body->def.rotation, (dvec3){dvec3_dot(dvec3_of(inertia->x), local),
                                                    dvec3_dot(dvec3_of(inertia->y), local),
                                                    dvec3_dot(dvec3_of(inertia->z), local)});
}

// About the centre of mass.
static inline dvec3 angular_momentum(const sample_body *body) {
    return apply_inertia(body, dvec3_of(body->def.angular_velocity));
}

static inline double kinetic_energy(const sample_body *body) {
    dvec3 v = dvec3_of(body->def.velocity), w = dvec3_of(body->def.angular_velocity);
    return 0.5 * (body->mass.mass * dvec3_dot(v, v) + dvec3_dot(angular_momentum(body), w));
}

// Of real solids, no principal moment is over half of their sum, by the triangle inequality.
static inline double most_inertia(const sample_body *body) {
    const phys_mat3 *inertia = &body->mass.inertia;
    phys_vec3 given = body->def.inertia;
    return greater(0.5 * ((double)inertia->x.x + inertia->y.y + inertia->z.z),
                   greater(given.x, greater(given.y, given.z)));
}

// None is under the determinant over the square of that. For a needle, rounding decides.
static inline double least_inertia(const sample_body *body) {
    const phys_mat3 *inertia = &body->mass.inertia;
    double most = most_inertia(body);
    double determinant =
        dvec3_dot(dvec3_of(inertia->x), dvec3_cross(dvec3_of(inertia->y), dvec3_of(inertia->z)));
    return greater(determinant / (most * most), 1e-7 * most);
}

// Of the point of the body that is at `point`.
static inline dvec3 velocity_at(const sample_body *body, dvec3 point) {
    dvec3 lever = dvec3_sub(point, body->centre);
    return dvec3_add(dvec3_of(body->def.velocity),
                     dvec3_cross(dvec3_of(body->def.angular_velocity), lever));
}

// Of its fastest point.
static inline double top_speed(const sample_body *body) {
    return length_of(body->def.velocity) + length_of(body->def.angular_velocity) * body->reach;
}

#endif
