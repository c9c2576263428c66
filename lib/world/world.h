// A world's insides.
#ifndef PHYS_WORLD_WORLD_H
#define PHYS_WORLD_WORLD_H

#include "physsim/observer.h"
#include "physsim/world.h"
#include "solver/solver.h"
#include "tree/dynamic_tree.h"
#include "world/compound_record.h"
#include "world/course.h"
#include "world/edit_log.h"
#include "world/scratch.h"
#include "world/vehicle_record.h"

// An event that waits to be sorted, with its colliders' ages.
typedef struct phys_raised {
    uint64_t key;
    phys_event event;
} phys_raised;

struct phys_world {
    phys_heap heap;
    phys_world_def def;
    float dt;
    float margin; // Contacts are kept for shapes this close.
    phys_vec3 up;
    phys_team *team;
    phys_solver solver;

    POOL(phys_body) bodies;
    POOL(phys_body_extras) body_extras;
    POOL(phys_collider) colliders;
    ARRAY(phys_course) courses; // By collider slot.
    POOL(phys_pair) pairs;
    ARRAY(phys_pair_link) pair_links;  // By end.
    ARRAY(phys_pair_turns) pair_turns; // By the slot of the first contact, since most have none.
    POOL(phys_joint_record) joints;
    POOL(phys_listener_record) listeners;
    phys_index_array gears; // Their slots among the joints, the oldest first.
    ARRAY(phys_vehicle) vehicles;
    ARRAY(phys_wheel) wheels;
    ARRAY(phys_activity) activities;    // By motion state.
    ARRAY(phys_delta_pose) predictions; // By motion state: the motion expected in the next step.
    uint32_t next_serial, next_joint_serial;
    ARRAY(phys_traits) traits; // By collider slot, as far as the last that has had any.
    phys_edit_log *edit_log;   // Null unless the world has checkpoints.
    uint64_t checkpoints;      // How many have been made.

    // Their items are collider slots. Which tree a collider is in follows its body's type.
    phys_dynamic_tree static_tree, moving_tree;
    ARRAY(phys_compound) compounds;
    phys_tree part_nodes;          // The compounds' trees, one after another.
    phys_index_array placed_parts; // Likewise, the colliders that they keep up.

    phys_index_array active_pairs;   // Those that the step visits. It has room for all.
    phys_index_array watched_joints; // Active ones that may break, move bodies or keep them awake.
    phys_index_array edited;         // Bodies whose `edits` are set, and vacant slots that were.
    ARRAY(phys_touch_note) touch_notes;
    ARRAY(phys_stride) strides; // By motion state, as far as the last that has slid.
    uint64_t slides;
    uint32_t disorder;  // How many pairs have joined or left the active list since it was in order.
    bool has_intrusion; // Whether an active pair may.
    bool has_fluids;    // Whether any collider is one, or ever was.
    bool has_callbacks; // Whether any has asked for them.
    bool scenery_edited; // Within a step: a static body has changed since the last.
    bool interrupted;    // The last step was cut short, so nothing that it keeps up can be trusted.

    ARRAY(phys_raised) raised; // For the next array of events.
    ARRAY(phys_event) events;
    phys_keyed_array delivery; // One an event: its `detail` has a bit for each side that is gone.
    bool list_stays;
    bool list_changes;
    ARRAY(phys_body_change) changes;
    uint32_t stay_listeners;
    uint32_t touching;
    uint64_t steps, events_raised, event_hash;

    bool delivering; // Inside a callback.
    bool doomed;     // A callback destroyed the world.
    uint32_t
        next_listener; // The one that delivery calls next, kept here so that it can be removed.
    phys_observer *observer;
    void *observer_context;
    phys_contact_callbacks callbacks;

    phys_scratch scratch;
    double seconds[PHYS_PHASE_COUNT], shared_seconds;
};

static inline phys_body *body_at(const phys_world *world, uint32_t slot) {
    return &world->bodies.items[slot];
}

static inline phys_collider *collider_at(const phys_world *world, uint32_t slot) {
    return &world->colliders.items[slot];
}

// Only for a body that is one.
static inline phys_compound *compound_of(const phys_world *world, const phys_body *body) {
    return &world->compounds.items[body->compound - 1];
}

static inline phys_pair *pair_at(const phys_world *world, uint32_t slot) {
    return &world->pairs.items[slot];
}

static inline phys_pair_link *link_at(const phys_world *world, uint32_t end) {
    return &world->pair_links.items[end];
}

static inline phys_motion_state *state_at(const phys_world *world, uint32_t slot) {
    return &world->solver.graph.states.items[slot];
}

static inline phys_activity *activity_at(const phys_world *world, uint32_t state) {
    return &world->activities.items[state];
}

static inline phys_contact *contact_at(const phys_world *world, uint32_t slot) {
    return &world->solver.graph.contacts.items[slot];
}

// Null for a stale handle, or no world.
static inline phys_body *body_find(const phys_world *world, phys_body_id id) {
    return world ? POOL_FIND(world->bodies, id) : NULL;
}

static inline phys_collider *collider_find(const phys_world *world, phys_collider_id id) {
    return world ? POOL_FIND(world->colliders, id) : NULL;
}

static inline phys_body_id body_id_of(const phys_world *world, uint32_t slot) {
    return (phys_body_id){slot, body_at(world, slot)->generation};
}

static inline phys_collider_id collider_id_of(const phys_world *world, uint32_t slot) {
    return (phys_collider_id){slot, collider_at(world, slot)->generation};
}

static inline bool state_is_awake(const phys_world *world, uint32_t state) {
    return activity_at(world, state)->awake_index != PHYS_NONE;
}

static inline phys_dynamic_tree *tree_for(phys_world *world, unsigned body_type) {
    return body_type == PHYS_BODY_STATIC ? &world->static_tree : &world->moving_tree;
}

// In world axes about a nearby origin, where a float has its full precision.
static inline phys_pose collider_pose_about(const phys_collider *collider, phys_vec3 origin) {
    return (phys_pose){vec3_add(vec3_sub(collider->centre, origin), collider->arm),
                       collider->pose.rotation};
}

// Of a capsule or a cylinder.
static inline phys_vec3 collider_axis(const phys_collider *collider) {
    return mat3_from_quat(collider->pose.rotation).y;
}

static inline const phys_traits *traits_at(const phys_world *world, uint32_t collider) {
    static const phys_traits none;
    return collider < world->traits.count ? &world->traits.items[collider] : &none;
}

// For these two, the collider must be the world's own record, and no copy.
static inline const phys_traits *traits_of(const phys_world *world, const phys_collider *collider) {
    return traits_at(world, (uint32_t)(collider - world->colliders.items));
}

static inline phys_course *course_of(const phys_world *world, const phys_collider *collider) {
    return &world->courses.items[collider - world->colliders.items];
}

static inline bool filters_meet(const phys_collider *a, const phys_collider *b) {
    return (a->layer & b->mask) != 0 && (b->layer & a->mask) != 0;
}

static inline uint8_t facing_of(const phys_world *world, phys_vec3 normal) {
    float cosine = vec3_dot(normal, world->up);
    return cosine > 0.7f ? FACING_UP : cosine < -0.7f ? FACING_DOWN : FACING_SIDEWAYS;
}

static inline phys_status status_of_allocation(bool allocated) {
    return allocated ? PHYS_OK : PHYS_ERROR_MEMORY;
}

// Tells the observer of a call that succeeded, and gives that call's status.
static inline phys_status world_report(const phys_world *world, const phys_edit *edit) {
    if (world->edit_log) {
        phys_edit_log_add(world->edit_log, edit);
    }
    if (world->observer) {
        world->observer(world, edit, world->observer_context);
    }
    return PHYS_OK;
}

// Whether every setting of a definition is in range.
bool phys_world_def_is_valid(const phys_world_def *def);

// Frees the world now, even from a callback's step.
void phys_world_free(phys_world *world);

#define FOR_COLLIDERS(slot, world, body)                                                           \
    for (uint32_t slot = (body)->first_collider; (slot) != PHYS_NONE;                              \
         (slot) = collider_at(world, slot)->next)

// For FOR_PLACED_FROM. `listed` is the next on the body's own list.
static inline uint32_t next_placed(const phys_world *world, const phys_body *body, uint32_t listed,
                                   uint32_t index) {
    if (body->compound == 0) {
        return listed;
    }
    const phys_compound *compound = compound_of(world, body);
    return index < compound->placed_count ? world->placed_parts.items[compound->first_part + index]
                                          : PHYS_NONE;
}

// Leaves out a compound's stowed parts, which have no pairs, and is in no meaningful order. Of any
// other body, it gives the colliders from `first` on.
#define FOR_PLACED_FROM(slot, world, body, first)                                                  \
    for (uint32_t slot##_index = 0, (slot) = next_placed(world, body, first, 0);                   \
         (slot) != PHYS_NONE;                                                                      \
         (slot) = next_placed(world, body, collider_at(world, slot)->next, ++slot##_index))

#define FOR_PLACED_COLLIDERS(slot, world, body)                                                    \
    FOR_PLACED_FROM(slot, world, body, (body)->first_collider)

#define FOR_PAIR_ENDS(end, world, collider)                                                        \
    for (uint32_t end = (collider)->first_pair; (end) != PHYS_NONE;                                \
         (end) = link_at(world, end)->next)

#define FOR_CONTACTS(slot, world, pair)                                                            \
    for (uint32_t slot = (pair)->first_contact; (slot) != PHYS_NONE;                               \
         (slot) = contact_at(world, slot)->next)

#endif
