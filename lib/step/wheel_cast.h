// Finding the ground under a wheel.
#ifndef PHYS_STEP_WHEEL_CAST_H
#define PHYS_STEP_WHEEL_CAST_H

#include "world/vehicle.h"

// In world axes, about the chassis' centre of mass.
typedef struct phys_footing {
    uint32_t collider; // PHYS_NONE if there is none within the wheel's reach in this step.
    phys_vec3 point, normal;
    phys_vec3 centre;  // The wheel's, where it touches.
    float compression; // Negative if it has yet to.
} phys_footing;

phys_footing phys_cast_wheel(const phys_world *world, const phys_vehicle *vehicle,
                             const phys_wheel *wheel);

// Whether anything that is not static is within its reach. It costs less than a whole cast.
bool phys_wheel_meets_a_mover(const phys_world *world, const phys_vehicle *vehicle,
                              const phys_wheel *wheel);

// The normal of the plane that takes the wheel from its footing to where it will stand after the
// step. A tangent would leave a curve, and each new one would squeeze the spring at no cost.
phys_vec3 phys_wheel_chord_normal(const phys_world *world, const phys_vehicle *vehicle,
                                  const phys_wheel *wheel, const phys_footing *from);

#endif
