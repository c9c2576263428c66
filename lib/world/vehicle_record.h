// The records of a vehicle and its wheels.
#ifndef PHYS_WORLD_VEHICLE_RECORD_H
#define PHYS_WORLD_VEHICLE_RECORD_H

#include "physsim/vehicle.h"
#include "solver/couplings.h"

typedef struct phys_wheel {
    phys_wheel_def def;
    uint32_t partner; // Among its vehicle's: the other end of its anti-roll bar, or itself.
    float bar;        // That bar's stiffness.

    float spin, roll, compression;
    float impulses[TYRE_ROWS]; // Of the last sub-step, to start the next step from.
    phys_collider_id ground;   // What its cast met, even if that was just out of reach.
    phys_vec3 point, normal;
    float load, slip_ratio, slip_angle;
} phys_wheel;

// The world keeps them in the order of their bodies' ages, and their wheels in the same order. One
// whose body has been removed is dropped by the next step.
typedef struct phys_vehicle {
    phys_body_id body;
    uint32_t serial; // Its body's.
    uint32_t first_wheel, wheel_count;
    uint32_t mask;
    phys_vec3 up, forward; // Of unit length, and at right angles.
    phys_vehicle_controls controls;
} phys_vehicle;

#endif
