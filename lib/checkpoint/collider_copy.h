// A collider as a checkpoint keeps it.
#ifndef PHYS_CHECKPOINT_COLLIDER_COPY_H
#define PHYS_CHECKPOINT_COLLIDER_COPY_H

#include "world/world.h"

// It holds a reference to the shape's hull or mesh, as the world's own record does.
typedef struct phys_collider_copy {
    phys_collider record;
    phys_course course;
    phys_traits traits;
    uint32_t slot;
    uint32_t place; // In its tree; PHYS_NONE if its body is disabled.
} phys_collider_copy;

static inline uint32_t place_in_tree(const phys_dynamic_tree *tree, uint32_t slot) {
    return slot < tree->places.count ? tree->places.items[slot] : PHYS_NONE;
}

static inline void collider_copy_take(phys_collider_copy *copy, const phys_world *world,
                                      const phys_dynamic_tree *tree, uint32_t slot) {
    copy->record = *collider_at(world, slot);
    copy->course = world->courses.items[slot];
    copy->traits = *traits_at(world, slot);
    copy->slot = slot;
    copy->place = place_in_tree(tree, slot);
    phys_shape_retain(&copy->record.shape);
}

// Whatever the slot held has given up its shape. The trees are left to the caller.
static inline void collider_copy_put(const phys_collider_copy *copy, phys_world *world) {
    *collider_at(world, copy->slot) = copy->record;
    world->courses.items[copy->slot] = copy->course;
    if (copy->slot < world->traits.count) {
        world->traits.items[copy->slot] = copy->traits;
    }
    phys_shape_retain(&copy->record.shape);
}

static inline void collider_copies_release(const phys_collider_copy *copies, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        phys_shape_release(&copies[i].record.shape);
    }
}

#endif
