// Walkers in a step. A walker is a kinematic body that has slid since the last one.
//
// Its slide has already made its own move, as far as the bodies around it allowed. In the solver it
// acts on dynamic bodies through stand-ins: one for each contact, each a point of finite mass that
// moves as the walker would. Afterwards the walker takes the impulses that they met, and is moved
// by those and with its support, by collide and slide again.
#ifndef PHYS_STEP_WALK_H
#define PHYS_STEP_WALK_H

#include "query/slider.h"
#include "step/phases.h"

// Before the refresh: lists the walkers, and predicts their motion.
phys_status phys_walkers_predict(phys_world *world);

// Just before the solver: makes their stand-ins.
phys_status phys_walkers_stand_in(phys_world *world);

// Parts of that. The first leaves the last walker so far one foot on each body. The second has the
// feet share its mass and its weight, and pass on the reaction to its last effort.
void phys_walker_merge_feet(const phys_slider *slider, phys_walker *walker);
void phys_walker_plan_foot(const phys_slider *slider, const phys_walker *walker, phys_stand_in *in,
                           float feet);

// The solver's hook. The context is the world.
void phys_walker_stand_in(void *context, uint32_t contact, float substep, phys_motion_state *copy);

// After the other bodies have moved: moves the walkers, and adds that to their deltas.
phys_status phys_walkers_follow(phys_world *world);

static inline phys_stride *walker_stride(const phys_world *world, const phys_walker *walker) {
    return &world->strides.items[body_at(world, walker->body)->state];
}

static inline phys_slider walker_slider(phys_world *world, const phys_walker *walker) {
    const phys_stride *stride = walker_stride(world, walker);
    phys_slider slider = phys_slider_begin(world, body_at(world, walker->body), stride->step_height,
                                           stride->max_slope);
    slider.support = walker->support;
    slider.foot = walker->foot;
    return slider;
}

// In the air it has nothing to brace against, and resists only while it is being steered.
static inline float walker_strength(const phys_slider *slider, const phys_stride *stride) {
    bool steered = vec3_length(slider_level(slider, stride->wanted)) >
                   -1e-4f * slider_height(slider, stride->wanted);
    return stride->grounded || steered ? stride->push_force : 0;
}

// The part of a vector that the walker is free to follow. On the ground, that is the level part.
static inline phys_vec3 walker_free_part(const phys_slider *slider, const phys_stride *stride,
                                         phys_vec3 v) {
    return slider_unlocked(slider, stride->grounded ? slider_level(slider, v) : v);
}

// The velocity of the other body at a stand-in's contact.
static inline phys_vec3 stand_in_other_velocity(const phys_world *world, const phys_stand_in *in) {
    const phys_motion_state *other = state_at(world, in->state);
    return vec3_add(other->velocity, vec3_cross(other->angular_velocity, in->anchor));
}

static inline phys_stand_in *stand_in_at(const phys_world *world, uint32_t index) {
    return &world->scratch.walkers.stand_ins.items[index];
}

#endif
