// The bodies, joints and overlaps of a world at one moment, read through the public calls.
#ifndef AUDIT_CENSUS_H
#define AUDIT_CENSUS_H

#include "audit/space.h"
#include "physsim/physsim.h"
#include "util/array.h"

typedef struct census_body {
    phys_body_id id; // None if the slot is empty.
    phys_body_def def;
    phys_mass_data mass;
    uint32_t first_collider;               // Only colliders of bodies that can move are listed.
    uint32_t first_overlap, overlap_count; // Likewise.
} census_body;

typedef struct census_collider {
    phys_collider_id id;
    phys_body_id body;
    phys_collider_def def;
    phys_pose pose;
} census_collider;

typedef struct census_joint {
    phys_joint_def def;
    phys_joint_state state;
} census_joint;

// Two colliders that meet and overlap. If both can move, each has an entry.
typedef struct census_overlap {
    uint32_t collider; // Its place in the census.
    phys_hit other;
    bool pushes; // Both are solid, and one is dynamic.
} census_overlap;

// All zeros is an empty one.
typedef struct census {
    ARRAY(census_body) bodies; // By the index in a handle.
    ARRAY(census_collider) colliders;
    ARRAY(census_joint) joints;
    ARRAY(census_overlap) overlaps;

    ARRAY(phys_body_id) body_ids;
    ARRAY(phys_collider_id) collider_ids;
    ARRAY(phys_joint_id) joint_ids;
    ARRAY(phys_hit) hits;
} census;

// Each is false if there is no memory. Overlaps leave out the pairs that a joint in `joined` keeps
// from colliding.
bool census_take(census *out, const phys_world *world);
bool census_find_overlaps(census *out, const phys_world *world, const census *joined);

void census_free(census *old);

census_collider census_read_collider(const phys_world *world, phys_collider_id id);

// Whether filters and joints let two colliders meet.
bool census_can_meet(const census *joined, const census_collider *a, const census_collider *b);

// Lists in `room->hits` the colliders that may overlap a shape. False if there is no memory.
bool census_find_near(census *room, const phys_world *world, const phys_shape *shape,
                      phys_pose pose);

static inline bool body_is(const census_body *body, phys_body_type type) {
    return body->id.generation != 0 && body->def.type == type;
}

static inline bool same_collider(phys_collider_id a, phys_collider_id b) {
    return a.index == b.index && a.generation == b.generation;
}

static inline bool same_body(phys_body_id a, phys_body_id b) {
    return a.index == b.index && a.generation == b.generation;
}

static inline bool shape_is_convex(const phys_shape *shape) {
    return shape->type < PHYS_SHAPE_MESH;
}

// A vertex of a mesh shape, scaled.
static inline triple mesh_vertex(const phys_shape *shape, const phys_mesh_def *source, uint32_t i) {
    phys_vec3 v = source->vertices[i], scale = shape->mesh.scale;
    return (triple){(double)v.x * scale.x, (double)v.y * scale.y, (double)v.z * scale.z};
}

#endif
