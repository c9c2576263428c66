// A moving body with many colliders is a *compound*. It is one item of the world's tree, under the
// slot of its first collider, and has a tree of its own over its *parts*, in its own frame.
//
// Only parts that have pairs, or are about to be searched around, are *placed*: their poses and
// boxes are kept up. The rest are *stowed*, and seldom visited. A part's pose and box follow
// from its body's pose and envelope alone, so which are placed never shows in a result.
#ifndef PHYS_WORLD_COMPOUND_H
#define PHYS_WORLD_COMPOUND_H

#include "world/world.h"

// Whether a body is none, and could be made one of at least so many parts.
bool phys_body_may_become_compound(const phys_world *world, const phys_body *body, uint32_t parts);

// The body's colliders are in the moving tree. With no envelope, it gets a new one. False, with
// nothing changed, if out of memory.
bool phys_compound_create(phys_world *world, uint32_t body_slot, const phys_envelope *envelope);

// If the body is one, these make it an ordinary body again: with its colliders in the moving tree,
// which may fail, or in no tree. One of them comes before any change to its parts' shapes.
bool phys_compound_dissolve(phys_world *world, phys_body *body);
void phys_compound_withdraw(phys_world *world, phys_body *body);

// After its envelope has changed: the boxes follow, and the caller then tells the tree.
void phys_compound_rebox(phys_world *world, phys_compound *compound);

// As phys_collider_refit(), but it tells the tree too.
void phys_compound_refit(phys_world *world, const phys_body *body, const phys_delta_pose *delta);
void phys_compound_tell_tree(phys_world *world, const phys_compound *compound);

// Places one stowed part; or stows all that have no pairs.
void phys_part_place(phys_world *world, uint32_t slot);
void phys_compound_stow(phys_world *world, phys_compound *compound);

// Gives a copy of a stowed part its pose, and not its box; or gives its box.
const phys_collider *phys_part_copy(const phys_world *world, uint32_t slot, phys_collider *copy);
phys_aabb phys_part_box(const phys_world *world, const phys_collider *part);

static inline bool collider_is_part(const phys_world *world, const phys_collider *collider) {
    return world->compounds.count > 0 && body_at(world, collider->body)->compound != 0;
}

static inline bool collider_is_stowed(const phys_world *world, const phys_collider *collider) {
    return world->compounds.count > 0 && collider->box.min.x > collider->box.max.x;
}

static inline void place_if_stowed(phys_world *world, uint32_t slot) {
    if (collider_is_stowed(world, collider_at(world, slot))) {
        phys_part_place(world, slot);
    }
}

// A collider that was not reached through a pair may be stowed, and its pose is then out of date.
// These give it as it is now. What the first returns may be in `room`.
static inline const phys_collider *collider_in_place(const phys_world *world, uint32_t slot,
                                                     phys_collider *room) {
    const phys_collider *collider = collider_at(world, slot);
    return collider_is_stowed(world, collider) ? phys_part_copy(world, slot, room) : collider;
}

static inline phys_pose collider_pose(const phys_world *world, uint32_t slot) {
    phys_collider room;
    return collider_in_place(world, slot, &room)->pose;
}

static inline phys_pose collider_pose_from(const phys_world *world, uint32_t slot,
                                           phys_vec3 origin) {
    phys_collider room;
    return collider_pose_about(collider_in_place(world, slot, &room), origin);
}

static inline phys_aabb collider_box(const phys_world *world, uint32_t slot) {
    const phys_collider *collider = collider_at(world, slot);
    return collider_is_stowed(world, collider) ? phys_part_box(world, collider) : collider->box;
}

static inline phys_tree compound_tree(const phys_world *world, const phys_compound *compound) {
    return (phys_tree){world->part_nodes.items + compound->first_node, compound->node_count, 0};
}

#endif
