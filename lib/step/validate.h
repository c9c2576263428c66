// The parts of phys_world_validate(). Each gives a phrase that says what is wrong, or null, and may
// rely on those before it having passed.
#ifndef PHYS_STEP_VALIDATE_H
#define PHYS_STEP_VALIDATE_H

#include "world/limits.h"
#include "world/world.h"

typedef struct phys_audit {
    const phys_world *world;
    uint32_t *marks; // One for each slot of the largest pool.
    uint32_t mark;   // The last that was used.
    uint32_t joint_edges;
} phys_audit;

// Pools, bodies, motion states and colliders.
const char *phys_audit_bodies(phys_audit *audit);

// Joints, and the bodies' lists of them.
const char *phys_audit_joints(phys_audit *audit);

// Vehicles and their wheels.
const char *phys_audit_vehicles(phys_audit *audit);

// Pairs, contacts and the solver's graph.
const char *phys_audit_pairs(phys_audit *audit);

// Boxes, the trees, and whether any pair is missing.
const char *phys_audit_space(phys_audit *audit);

#define REQUIRE(condition, fault)                                                                  \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return fault;                                                                          \
        }                                                                                          \
    } while (0)

#define AUDIT(call)                                                                                \
    do {                                                                                           \
        const char *audit_fault = (call);                                                          \
        REQUIRE(!audit_fault, audit_fault);                                                        \
    } while (0)

// Whether a slot is in a pool of records with generations, and in use.
#define SLOT_IS_LIVE(pool, slot)                                                                   \
    ((slot) < (pool).count && generation_is_live((pool).items[slot].generation))

static inline bool is_rotation(phys_quat q) { return is_within(quat_dot(q, q), 0.999f, 1.001f); }

static inline bool is_pose(phys_pose pose) {
    return vec3_is_finite(pose.position) && is_rotation(pose.rotation);
}

static inline bool is_direction(phys_vec3 v) {
    return is_within(vec3_length_squared(v), 0.99f, 1.01f);
}

static inline void audit_forget_marks(phys_audit *audit) { audit->mark++; }

static inline bool audit_is_marked(const phys_audit *audit, uint32_t slot) {
    return audit->marks[slot] == audit->mark;
}

// False if it was marked already.
static inline bool audit_mark(phys_audit *audit, uint32_t slot) {
    bool fresh = !audit_is_marked(audit, slot);
    audit->marks[slot] = audit->mark;
    return fresh;
}

// Marks the listed slots and no others. False if one is listed twice, or is not below `count`.
static inline bool audit_mark_only(phys_audit *audit, const phys_index_array *list,
                                   uint32_t count) {
    audit_forget_marks(audit);
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i] >= count || !audit_mark(audit, list->items[i])) {
            return false;
        }
    }
    return true;
}

#endif
