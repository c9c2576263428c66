// The bodies, joints and overlaps of a world at one moment, read through the public calls.
#ifndef AUDIT_SAMPLE_H
#define AUDIT_SAMPLE_H

#include "audit/dvec3.h"
#include "engine/simulation.h"
#include "util/array.h"

typedef struct sample_body {
    phys_body_id id; // None if the slot is empty.
    phys_body_def def;
    phys_mass_data mass;
    dvec3 centre; // Of mass, in the world.
    double reach; // No solid part or wheel of a dynamic body is further from that.
    bool asleep;
    uint32_t first_collider; // Only those of bodies that can move are listed and counted.
    uint32_t first_overlap, overlap_count; // Likewise.
    uint32_t first_wheel, wheel_count;     // Only of a dynamic body.
    phys_vehicle_controls controls;
} sample_body;

typedef struct sample_wheel {
    phys_wheel_def def;
    phys_wheel_state state;
} sample_wheel;

typedef struct sample_collider {
    phys_collider_id id;
    phys_body_id body;
    phys_collider_def def;
    phys_pose pose;
} sample_collider;

typedef struct sample_joint {
    phys_joint_id id;
    phys_joint_def def;
    phys_joint_state state;
} sample_joint;

// Two colliders that meet and overlap. If both can move, each has an entry.
typedef struct sample_overlap {
    uint32_t collider; // Its place in the sample.
    phys_hit other;
    bool pushes; // Both are solid, and one is dynamic.
    bool sure;   // See sample_must_meet().
} sample_overlap;

// All zeros is an empty one.
typedef struct sample {
    ARRAY(sample_body) bodies; // By the index in a handle.
    ARRAY(sample_collider) colliders;
    ARRAY(sample_joint) joints; // Those that are in force, in the order of their handles.
    ARRAY(sample_wheel) wheels;
    ARRAY(sample_overlap) overlaps;

    ARRAY(phys_body_id) body_ids;
    ARRAY(phys_collider_id) collider_ids;
    ARRAY(phys_joint_id) joint_ids;
    ARRAY(phys_hit) hits;
} sample;

// Each is false if there is no memory. Overlaps leave out the pairs that a joint in `joined` keeps
// from colliding.
bool sample_take(sample *out, const simulation *sim);
bool sample_find_overlaps(sample *out, const phys_world *world, const sample *joined);

void sample_free(sample *old);

// Each reads one thing as it is now. A body's `reach`, `asleep` and lists are left out.
sample_body sample_read_body(const phys_world *world, phys_body_id id);
sample_collider sample_read_collider(const phys_world *world, phys_collider_id id);
sample_joint sample_read_joint(const simulation *sim, phys_joint_id id);

// Null if it does not exist.
const sample_joint *sample_find_joint(const sample *moment, phys_joint_id id);

// Whether filters, groups and joints let two colliders meet.
bool sample_can_meet(const sample *joined, const sample_collider *a, const sample_collider *b);

// Whether two that can meet do so from any side, whatever the host says.
bool sample_must_meet(const sample_collider *a, const sample_collider *b);

// Lists in `room->hits` the colliders that may overlap a shape. False if there is no memory.
bool sample_find_near(sample *room, const phys_world *world, const phys_shape *shape,
                      phys_pose pose);

// A disabled body is of no type.
static inline bool body_is(const sample_body *body, phys_body_type type) {
    return body->id.generation != 0 && body->def.enabled && body->def.type == type;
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

// Of a sphere, capsule or cylinder.
static inline double widest_radius(const phys_shape *shape) {
    return greater(shape->round.radius, phys_shape_radius_top(shape));
}

// A vertex of a mesh shape, scaled.
static inline dvec3 mesh_vertex(const phys_shape *shape, const phys_mesh_def *source, uint32_t i) {
    phys_vec3 v = source->vertices[i], scale = shape->mesh.scale;
    return (dvec3){(double)v.x * scale.x, (double)v.y * scale.y, (double)v.z * scale.z};
}

#endif
