// Keeping a body from gaining energy from static solids, where the solver cannot be trusted to: as
// it strikes one in a fast spin, or is jammed in one between contacts that fight.
#ifndef PHYS_STEP_RECOIL_H
#define PHYS_STEP_RECOIL_H

#include "step/phases.h"

// A step's contacts use the arms and the inertia that it began with. Those hold up to this turn
// (rad).
#define FAITHFUL_TURN 0.1f

static inline bool recoil_is_suspect(const phys_world *world, const phys_outcome *outcome) {
    return vec3_length_squared(outcome->angular_velocity) * world->dt * world->dt >
           FAITHFUL_TURN * FAITHFUL_TURN;
}

// Static solids do no work. If nothing else acted on a dynamic body, this scales its outcome down
// to the energy that it had, plus the work of gravity and forces. Call it before the mover changes.
void phys_limit_recoil(const phys_world *world, const phys_body *body, const phys_travel *travel,
                       phys_outcome *outcome);

#endif
