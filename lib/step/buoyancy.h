// What fluids do to one body in one step.
#ifndef PHYS_STEP_BUOYANCY_H
#define PHYS_STEP_BUOYANCY_H

#include "world/world.h"

typedef struct phys_immersion {
    phys_vec3 force, torque; // About the centre of mass.
    float damping;           // Towards `flow` (1/s).
    phys_vec3 flow;
    float ballast; // See phys_motion_state.
} phys_immersion;

// For an awake dynamic body. False if it is in no fluid, and will enter none from above.
bool phys_find_immersion(const phys_world *world, const phys_body *body, phys_immersion *out);

#endif
