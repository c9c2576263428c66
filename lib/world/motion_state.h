// Keeping a body's derived state in step with it: its motion state, and its colliders' poses.
#ifndef PHYS_WORLD_MOTION_STATE_H
#define PHYS_WORLD_MOTION_STATE_H

#include "world/world.h"

// Makes room for one more motion state; then gives one to a static body, asleep and at rest.
bool phys_state_reserve(phys_world *world);
void phys_state_create(phys_world *world, uint32_t body_slot);
void phys_state_destroy(phys_world *world, phys_body *body);

// After a change of colliders, mass or type: the centre of mass, the inertia and each swing.
void phys_body_reweigh(phys_world *world, phys_body *body);

// Takes an inertia in the body's frame. The inverse mass must be set already.
void phys_state_set_inertia(phys_motion_state *state, phys_sym3 inertia, unsigned locks);

// In world axes, the tensor that has these values along a body's principal axes.
static inline phys_mat3 state_turn_tensor(const phys_motion_state *state, phys_vec3 values) {
    phys_mat3 axes = mat3_from_quat(quat_mul(state->rotation, state->principal_axes));
    phys_mat3 scaled = {vec3_scale(axes.x, values.x), vec3_scale(axes.y, values.y),
                        vec3_scale(axes.z, values.z)};
    return mat3_mul(scaled, mat3_transpose(axes));
}

// After a change of pose, velocity, force or setting: what the solver reads, and the prediction.
void phys_state_ready(phys_world *world, const phys_body *body);

// The collider of a body that is one capsule or cylinder about its centre of mass, if a motion of
// that body turns it enough to have a `roll`; or else null.
static inline const phys_collider *body_spindle(const phys_world *world, const phys_body *body,
                                                const phys_delta_pose *motion) {
    if (motion->angle < LEAST_ROLL || body->first_collider != body->last_collider ||
        body->first_collider == PHYS_NONE) {
        return NULL;
    }
    const phys_collider *collider = collider_at(world, body->first_collider);
    float even = EVEN_INERTIA * collider->swing;
    bool is_spindle =
        (collider->shape.type == PHYS_SHAPE_CAPSULE ||
         collider->shape.type == PHYS_SHAPE_CYLINDER) &&
        vec3_length_squared(vec3_sub(collider->local.position, body->local_centre)) <= even * even;
    return is_spindle ? collider : NULL;
}

// Just the prediction, after a change to the acceleration that the solver reads.
void phys_state_predict(phys_world *world, uint32_t slot);

// Puts the body's origin at a pose, or moves its centre of mass. Both carry its colliders along,
// but not their boxes.
void phys_body_put(phys_world *world, phys_body *body, phys_pose pose);
void phys_body_advance(phys_world *world, phys_body *body, const phys_vec3 *translation,
                       const phys_quat *to);

// Sets the pose of one collider from its body's, but not its box.
void phys_collider_place(const phys_world *world, phys_collider *collider);

// Sets the velocities of a body that is not static, as far as its locks allow.
void phys_body_set_motion(phys_world *world, const phys_body *body, phys_vec3 velocity,
                          phys_vec3 angular_velocity);

// How far a unit acceleration moves a body over the sub-steps of one step.
static inline float fall_factor(const phys_world *world) {
    return 0.5f * world->dt * (world->dt + world->solver.settings.substep);
}

// How far free flight would take a motion state in one step beyond its prediction, which leaves out
// the acceleration of a supported body.
phys_vec3 phys_state_drop(const phys_world *world, uint32_t state);

#endif
