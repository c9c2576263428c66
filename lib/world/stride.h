// The world's record of which bodies have slid.
#ifndef PHYS_WORLD_STRIDE_H
#define PHYS_WORLD_STRIDE_H

#include "world/world.h"

// Null if the body has not slid since it last became able to move.
static inline const phys_stride *stride_of(const phys_world *world, const phys_body *body) {
    const phys_stride *stride =
        body->state < world->strides.count ? &world->strides.items[body->state] : NULL;
    return stride && stride->order > 0 ? stride : NULL;
}

// Gives the motion state a record, which is blank if it had none.
static inline bool strides_reserve(phys_world *world, uint32_t state) {
    if (!ARRAY_RESERVE(&world->heap, world->strides, (size_t)state + 1)) {
        return false;
    }
    while (world->strides.count <= state) {
        ARRAY_APPEND(world->strides, (phys_stride){0});
    }
    return true;
}

static inline void strides_forget(phys_world *world, uint32_t state) {
    if (state < world->strides.count) {
        world->strides.items[state] = (phys_stride){0};
    }
}

#endif
