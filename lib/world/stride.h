// The world's record of which bodies have slid.
#ifndef PHYS_WORLD_STRIDE_H
#define PHYS_WORLD_STRIDE_H

#include "world/limits.h"
#include "world/world.h"

#define STEEPEST_SLOPE 1.5707964f

// Null if the body has not slid since it last became able to move.
static inline const phys_stride *stride_of(const phys_world *world, const phys_body *body) {
    const phys_stride *stride =
        body->state < world->strides.count ? &world->strides.items[body->state] : NULL;
    return stride && stride->order > 0 ? stride : NULL;
}

// Whether a stride is of the coming step, or of the one in progress.
static inline bool stride_is_current(const phys_world *world, const phys_stride *stride) {
    return stride && stride->step == world->steps;
}

// Whether the last step carried the body, so that what that left in its stride holds.
static inline bool stride_was_followed(const phys_world *world, const phys_stride *stride) {
    return stride && stride->followed > 0 && stride->followed >= world->steps;
}

// A mass of 0 is that of a stride from an older snapshot.
static inline bool stride_is_valid(const phys_stride *stride) {
    return vec3_is_finite(stride->moved) && vec3_is_finite(stride->wanted) &&
           vec3_is_finite(stride->walked) && vec3_is_finite(stride->belt) &&
           vec3_is_finite(stride->carried) && vec3_is_finite(stride->shove) &&
           vec3_is_finite(stride->effort) && vec3_is_finite(stride->load) &&
           (stride->mass == 0 || is_mass(stride->mass)) && is_amount(stride->push_force) &&
           is_within(stride->step_height, 0, PHYS_MAX_LENGTH) &&
           is_within(stride->max_slope, 0, STEEPEST_SLOPE);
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

// A body that is teleported leaves behind what blows and its ground gave it.
static inline void strides_halt(phys_world *world, uint32_t state) {
    if (state < world->strides.count) {
        phys_stride *stride = &world->strides.items[state];
        stride->belt = stride->carried = stride->shove = stride->effort = stride->load = VEC3_ZERO;
        stride->pressed = stride->crushed = false;
    }
}

static inline void strides_forget(phys_world *world, uint32_t state) {
    if (state < world->strides.count) {
        world->strides.items[state] = (phys_stride){0};
    }
}

#endif
