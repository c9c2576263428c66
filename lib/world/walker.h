// What the world keeps for a walker: a kinematic body that has slid since the last step.
#ifndef PHYS_WORLD_WALKER_H
#define PHYS_WORLD_WALKER_H

#include "base/sort.h"
#include "physsim/types.h"

// A body's latest slides, and what the steps between them did to it.
typedef struct phys_stride {
    uint64_t step;     // How many the world had made at its last slide.
    uint64_t order;    // Counts the world's slides from 1; 0 if the body has made none.
    uint64_t followed; // How many the world had made after the last step that carried it.
    uint64_t seen;     // How many slides the world had made by then.

    // Of all of its slides since the last step.
    phys_vec3 moved;
    phys_vec3 wanted, walked; // The velocity that was asked for, and what it made of that.

    // Of the latest.
    float mass, push_force, step_height, max_slope;
    phys_vec3 belt; // The velocity of its support's surface, relative to the support.

    // As the last step left them.
    phys_vec3 carried; // The velocity of the ground under it; in the air, that of its walk.
    phys_vec3 shove;   // What blows have added to its velocity.
    phys_vec3 effort;  // The force of its legs on it, against shoves and what it pushes.
    phys_vec3 load;    // The steady force with which the bodies that it pushes or holds resist it.

    bool grounded; // At its latest slide.
    bool pressed;  // In the last step it bore more than its strength, and could not give way.
    bool crushed;
} phys_stride;

// A walker within a step.
typedef struct phys_walker {
    uint32_t body;
    uint32_t support;    // A body that is able to move, or PHYS_NONE.
    phys_vec3 foot;      // Where it stands on that, from its own centre.
    phys_vec3 base;      // The velocity that it has without walking or being shoved.
    uint32_t first, end; // Its stand-ins.
} phys_walker;

typedef enum phys_stand_in_role {
    STAND_IN_FOOT,    // It bears weight.
    STAND_IN_STRUCK,  // It gives way, and resists as far as the walker's strength goes.
    STAND_IN_PUSHING, // It is the walker's own effort.
    STAND_IN_PINNED,  // The walker has no room to give way.
    STAND_IN_BACKED,  // It gives way together with a body behind the walker,
    STAND_IN_BACKING, // whose contact this is.
} phys_stand_in_role;

// What a walker is to the solver, at one contact with a dynamic body.
typedef struct phys_stand_in {
    uint32_t contact;
    uint32_t state; // The other body's.
    phys_stand_in_role role;
    phys_vec3 normal; // From the other body to the walker.
    phys_vec3 anchor; // From the other's centre.
    float gap;        // Beyond the walker's skin.
    float mass;       // The other's, as a blow at the anchor would feel it if nothing held it.

    // Along the normal, relative to the walker's base (m/s).
    float other_speed, speed, goal;
    float run_up; // How much of `speed` is its own walk.
    float force;  // Its share of the walker's strength.

    // For the solver.
    phys_vec3 velocity, angular_velocity, acceleration;
    float inverse_mass, damping;
} phys_stand_in;

// None of this outlasts a step.
typedef struct phys_walker_scratch {
    ARRAY(phys_walker) list; // Lowest first, so that each comes after any that it stands on.
    ARRAY(phys_stand_in) stand_ins;
    phys_keyed_array order; // In the solver, the stand-ins by contact.
} phys_walker_scratch;

static inline void walker_scratch_free(phys_heap *heap, phys_walker_scratch *scratch) {
    ARRAY_FREE(heap, scratch->list);
    ARRAY_FREE(heap, scratch->stand_ins);
    ARRAY_FREE(heap, scratch->order);
}

#endif
