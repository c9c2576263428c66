// Fluids act through the acceleration and damping that the solver reads. Moving a body sets those
// anew, so nothing of this outlasts the step.
#include "step/buoyancy.h"
#include "step/phases.h"
#include "world/edit.h"
#include "world/motion_state.h"
#include "world/traits.h"
#include "world/wake.h"

enum { SWIMMER_GRAIN = 16 };

static void immerse(phys_world *world, uint32_t slot) {
    phys_motion_state *state = state_at(world, slot);
    const phys_body *body = body_at(world, state->body);
    phys_immersion in;
    if (body->type != PHYS_BODY_DYNAMIC || !phys_find_immersion(world, body, &in)) {
        return;
    }
    // dv/dt = a + c (flow - v) is taken implicitly, so a strong drag gives the speed of the flow
    // and no more. That mean is the same in any frame of reference, as what reads it needs.
    phys_vec3 gain =
        vec3_add_scaled(vec3_scale(in.force, state->inverse_mass), in.flow, in.damping);
    state->linear_damping += in.damping;
    gain = vec3_add_scaled(gain, state->velocity, -state->linear_damping);
    state->acceleration =
        vec3_scale(vec3_add(state->acceleration, vec3_unlocked(body->position_locks, gain)),
                   1 / (1 + state->linear_damping * world->dt));
    state->afloat = true;
    state->angular_acceleration =
        vec3_add(state->angular_acceleration, sym3_apply(state->inverse_inertia, in.torque));
    state->angular_damping += in.damping;
    state->ballast = in.ballast;
}

static void immerse_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    phys_world *world = context;
    for (uint32_t i = begin; i < end; i++) {
        immerse(world, world->solver.awake.items[i]);
    }
}

// A fluid that moves keeps what is in it awake.
static void stir(phys_world *world, const phys_motion_state *state) {
    if (vec3_is_zero(state->velocity) && vec3_is_zero(state->angular_velocity)) {
        return;
    }
    FOR_PLACED_COLLIDERS(slot, world, body_at(world, state->body)) {
        if (fluid_of(world, collider_at(world, slot))) {
            phys_collider_wake_neighbours(world, collider_at(world, slot));
        }
    }
}

phys_status phys_apply_fluids(phys_world *world) {
    const phys_index_array *awake = &world->solver.awake;
    if (!world->has_fluids) {
        return PHYS_OK;
    }
    for (uint32_t i = 0; i < awake->count; i++) {
        stir(world, state_at(world, awake->items[i]));
    }
    uint32_t count = awake->count;
    phys_team_share(world->team, count, SWIMMER_GRAIN, immerse_loop, world);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = awake->items[i];
        if (state_at(world, slot)->afloat && !activity_at(world, slot)->supported) {
            phys_state_predict(world, slot); // The first was made with no thought of fluids.
            phys_body_list(world, state_at(world, slot)->body, BODY_EDITED);
        }
    }
    world->scratch.immersed = count;
    return world->edited.count > 0 ? phys_refresh(world) : PHYS_OK;
}

void phys_apply_fluids_to_woken(phys_world *world) {
    if (world->has_fluids) {
        immerse_loop(world, world->scratch.immersed, world->solver.awake.count, 0);
        world->scratch.immersed = world->solver.awake.count;
    }
}
