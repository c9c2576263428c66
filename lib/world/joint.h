// Joints in the world: their records, and their place in the solver's graph.
#ifndef PHYS_WORLD_JOINT_H
#define PHYS_WORLD_JOINT_H

#include "world/world.h"

// Makes room for one more joint; or for the joint in a slot to have a drive or axes.
bool phys_joint_reserve(phys_world *world);
bool phys_joint_reserve_axes(phys_world *world, uint32_t slot);

// Puts a filled-in record on its bodies' lists; or on those, and in the solver.
void phys_joint_enlist(phys_world *world, uint32_t slot);
void phys_joint_insert(phys_world *world, uint32_t slot);

// Frees a joint and wakes its bodies. It raises no event.
void phys_joint_destroy(phys_world *world, uint32_t slot);

// After a change of its settings, or of its frames. Both wake the bodies.
void phys_joint_retune(phys_world *world, uint32_t slot);
void phys_joint_reframe(phys_world *world, uint32_t slot);

// Its edge in the graph, whose side b is dynamic if either body is.
phys_edge phys_joint_edge(const phys_world *world, uint32_t slot);

// An active joint is in the solver's graph, and on the watched list if it belongs there. Only one
// that has a colour may be activated.
void phys_joint_activate(phys_world *world, uint32_t slot);
void phys_joint_deactivate(phys_world *world, uint32_t slot);

// Around a change of a body's type or centre of mass: its joints give up their colours, and then
// read their sides again. Binding unbinds first if need be.
void phys_body_unbind_joints(phys_world *world, const phys_body *body);
void phys_body_bind_joints(phys_world *world, const phys_body *body);

// Whether a joint keeps the solids of two bodies from meeting.
bool phys_bodies_are_joined(const phys_world *world, uint32_t first, uint32_t second);

// Whether neither of its bodies is disabled.
bool phys_joint_is_enabled(const phys_world *world, uint32_t slot);

// Whether its motor, or a kinematic body, is keeping an active joint on the move.
bool phys_joint_is_driven(const phys_world *world, uint32_t slot);

static inline phys_joint_record *joint_at(const phys_world *world, uint32_t slot) {
    return &world->joints.items[slot];
}

// Null for a stale handle, or no world.
static inline phys_joint_record *joint_find(const phys_world *world, phys_joint_id id) {
    return world ? POOL_FIND(world->joints, id) : NULL;
}

static inline phys_status joint_refusal(const phys_joint_record *record) {
    return record ? PHYS_ERROR_INVALID : PHYS_ERROR_STALE;
}

static inline phys_joint *solver_joint_at(const phys_world *world, uint32_t slot) {
    return &world->solver.graph.joints.items[slot];
}

// Either of a joint's bodies, of which the second may be none.
static inline phys_pose joint_body_pose(const phys_world *world, uint32_t body) {
    return body == PHYS_NONE ? POSE_IDENTITY : body_at(world, body)->pose;
}

static inline phys_pose joint_frame_in_world(const phys_world *world,
                                             const phys_joint_record *record, uint32_t side) {
    return pose_mul(joint_body_pose(world, record->bodies[side]), record->frames[side]);
}

// After every pair, and by age among joints.
static inline uint64_t joint_key(const phys_joint_record *record) {
    return (uint64_t)UINT32_MAX << 32 | record->serial;
}

static inline bool joint_has_axes(const phys_joint_record *record) {
    return record->has_drive || record->type == PHYS_JOINT_GENERIC;
}

// Only if it has them.
static inline phys_joint_axes *joint_axes_at(const phys_world *world, uint32_t slot) {
    return &world->solver.graph.axes.items[slot];
}

static inline phys_joint_id joint_id_of(const phys_world *world, uint32_t slot) {
    return (phys_joint_id){slot, joint_at(world, slot)->generation};
}

// The motion state at the far end of a joint from one of its bodies.
static inline uint32_t joint_far_state(const phys_world *world, uint32_t end) {
    return solver_joint_at(world, end_pair(end))->sides[1 - end_side(end)].state;
}

#define FOR_JOINT_ENDS(end, world, body)                                                           \
    for (uint32_t end = (body)->first_joint; (end) != PHYS_NONE;                                   \
         (end) = joint_at(world, end_pair(end))->next[end_side(end)])

#endif
